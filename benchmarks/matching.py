"""How right and how fast ticker matching is: `python -m benchmarks.matching [--show]`.

`--show` prints the posts behind each judged figure, so that the judgements can be checked.
"""

import gzip
import json
import pickle
import random
import sys
import time
from collections.abc import Callable
from functools import partial

import polars as pl

from tests.support.data import DATA
from tickertone.reading import Chunk, decode, read_chunks
from tickertone.settings.reading import ReadingSettings
from tickertone.tickers import Watchlist, bundled_companies

JUDGED = 200
BATCH = 5000

# Model-labelled, as (row, ticker). A match is right if its words mean that company, its stock or
# its brand, and the company is not merely a speaker's employer. When the rules change, so do the
# posts to judge: read them again with `--show`.
WRONG: dict[str, set[tuple[int, str]]] = {
    "Reuters": {(54, "GS"), (173, "PS")},
    "CNBC": {(21, "BX"), (99, "WFC")},
    "r/wallstreetbets": {(1297, "APO"), (1394, "WBS")},
    "1% sample": set(),
}
# Names that, capitalised in a business headline, hardly ever mean anything else.
WELL_KNOWN = {
    **{"Apple": "AAPL", "Amazon": "AMZN", "Google": "GOOGL", "Facebook": "META", "Uber": "UBER"},
    **{"Microsoft": "MSFT", "Tesla": "TSLA", "Netflix": "NFLX", "Disney": "DIS", "Boeing": "BA"},
    **{"Walmart": "WMT", "Nike": "NKE", "Intel": "INTC", "Ford": "F", "Twitter": "TWTR"},
    **{"eBay": "EBAY", "Toyota": "TM", "Spotify": "SPOT", "Starbucks": "SBUX", "Chevron": "CVX"},
}


def read_posts(name: str) -> pl.DataFrame:
    settings = ReadingSettings()
    chunks = [each for each in read_chunks([str(DATA / name)], settings) if isinstance(each, Chunk)]
    return pl.concat(decode(chunk.records(), settings).posts for chunk in chunks).rechunk()


def english(name: str) -> pl.DataFrame:
    """The English posts of a file, each text once."""
    return read_posts(name).filter("english").unique("text", keep="first", maintain_order=True)


def labelled(name: str, channel: str) -> pl.DataFrame:
    with gzip.open(DATA / "labelled" / f"{name}.train.jsonl.gz") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    return pl.DataFrame({"text": texts, "channel": channel})


def held_out(posts: pl.DataFrame, first: int = 1) -> pl.DataFrame:
    """Every second post. The rules were tuned on the others."""
    return posts.gather_every(2, first).unique("text", keep="first", maintain_order=True)


def pairs(watchlist: Watchlist, posts: pl.DataFrame) -> set[tuple[int, str]]:
    return set(watchlist.match(posts).mentions.select("row", "ticker").iter_rows())


def report(title: str, part: int, whole: int) -> None:
    print(f"{title}: {part:,} of {whole:,} ({part / whole:.1%})")


def precision(title: str, watchlist: Watchlist, posts: pl.DataFrame) -> None:
    """Judge a random sample of the mentions that no cashtag gives."""
    found = pairs(watchlist, posts) - pairs(Watchlist(watchlist.companies, names=False), posts)
    judged = sorted(random.Random(0).sample(sorted(found), min(JUDGED, len(found))))
    if "--show" in sys.argv:
        tagged = watchlist.match(posts).tagged
        for row, ticker in judged:
            text, at = posts["text"][row], tagged[row].index(f"${ticker}")
            # Tagging shortens a text, so the words are at or after the place of their cashtag.
            end = at + 60 + len(text) - len(tagged[row])
            print(row, ticker, repr(text[max(0, at - 40) : max(end, at + 50)]))
    report(f"Precision, {title}", len(set(judged) - WRONG[title]), len(judged))


def recall(watchlist: Watchlist, headlines: pl.DataFrame) -> None:
    named = {
        (row, ticker)
        for name, ticker in WELL_KNOWN.items()
        for row in headlines["text"].str.contains(rf"(?:^|[^\w@#$/]){name}\b").arg_true()
    }
    report("Recall, well-known names", len(named & pairs(watchlist, headlines)), len(named))

    # These headlines begin with their subject's cashtag, which is then hidden.
    subject = r"^\$([A-Z]+)(?: -|:) "
    parts = headlines.select(
        pl.col("text").str.replace(subject, ""),
        "channel",
        ticker=pl.col("text").str.extract(subject),
    )
    truth = {
        (row, watchlist.latest(ticker))
        for row, ticker in enumerate(parts["ticker"])
        if ticker and watchlist.latest(ticker) in watchlist.companies
    }
    found = pairs(watchlist, parts.drop("ticker"))
    report("Recall, hidden cashtags, named or not", len(truth & found), len(truth))


def cpu_seconds(work: Callable[[], object]) -> float:
    """The least CPU time of seven runs, on all threads."""
    times = []
    for _ in range(7):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def speed(corpora: dict[str, pl.DataFrame]) -> None:
    def match_all(watchlist: Watchlist, posts: pl.DataFrame) -> None:
        for batch in posts.iter_slices(BATCH):
            watchlist.match(batch, skip_stuffed_over=3)

    def load(names: bool) -> Watchlist:
        watchlist = Watchlist(bundled_companies(), names=names)
        watchlist.match(one)
        return watchlist

    one = corpora["StockNet"][:1]
    for title, names in ("Cashtags only", False), ("Default", True):
        watchlist = load(names)
        for corpus, posts in corpora.items():
            seconds = cpu_seconds(partial(match_all, watchlist, posts))
            print(f"{title}, {corpus}: {seconds / posts.height * 1e6:.1f} µs a post")
        for what, work in {
            "one post": partial(watchlist.match, one),
            "loading": partial(load, names),
            "unpickling": partial(pickle.loads, pickle.dumps(watchlist)),
        }.items():
            print(f"{title}, {what}: {cpu_seconds(work) * 1e3:.1f} ms")


def main() -> None:
    watchlist = Watchlist(bundled_companies())
    reuters = read_posts("posts/kaggle_reuters_headlines.csv.gz")
    cnbc = read_posts("posts/kaggle_cnbc_headlines.csv.gz")
    sample = english("posts/v1_sample_2017-01-26_1600.json.bz2")
    judged = {
        "Reuters": held_out(reuters, first=0),
        "CNBC": held_out(cnbc),
        "r/wallstreetbets": held_out(labelled("wsbs", "social")),
        "1% sample": held_out(sample),
    }
    for title, posts in judged.items():
        precision(title, watchlist, posts)
    headline = pl.col("text").str.extract("(.*)")
    headlines = [judged["Reuters"], judged["CNBC"], held_out(labelled("tfns", "news"))]
    recall(watchlist, pl.concat(each.select(headline, "channel") for each in headlines))
    if "--show" not in sys.argv:
        speed(
            {
                "StockNet": english("stocknet/tweets-2014.jsonl.zst"),
                "1% sample": pl.concat([sample] * 20, rechunk=True),
                "news": pl.concat([reuters, cnbc] * 10, rechunk=True),
            }
        )


if __name__ == "__main__":
    main()
