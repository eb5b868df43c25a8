"""How right and how fast ticker matching is: `python -m benchmarks.matching [--show]`.

`--show` prints the posts behind each judged figure, so that the judgements can be checked.
"""

import random
import re
import sys
import time
from collections.abc import Callable
from functools import partial

import polars as pl

from tests.support.data import DATA
from tickertone.reading import Chunk, decode, read_chunks
from tickertone.settings.reading import ReadingSettings
from tickertone.tickers import Watchlist, bundled_companies
from tickertone.tickers.directory import read_directory
from tickertone.tickers.legal_names import new_companies

BATCH = 2500  # About what one chunk of raw tweets holds.
JUDGED = 150
DOW = """AAPL AMGN AMZN AXP BA CAT CRM CSCO CVX DIS GS HD HON IBM JNJ JPM KO MCD MMM MRK MSFT NKE
NVDA PG SHW TRV UNH V VZ WMT"""
SAME_COMPANY = {"GOOG": "GOOGL", "BRK.A": "BRK.B"}

# Model-labelled, as (post id, ticker). A match is right if its words mean the company or its
# brand. When the rules change, so do the posts to judge: read them again with `--show`.
WRONG = {("494016701412155393", "GLDI"), ("501331223646851072", "GLDI")}
MISSED = {
    ("824648103101751296", "META"),
    ("824648128305377280", "KO"),
    ("824648140858929152", "AMZN"),
    ("824648174409306113", "NFLX"),
    ("824648270899142656", "META"),
    ("824648275076808705", "CMG"),
    ("824648338020663296", "META"),
}

Pairs = set[tuple[int, str]]


def read_posts(name: str) -> pl.DataFrame:
    """English posts, each text once."""
    settings = ReadingSettings()
    chunks = [each for each in read_chunks([str(DATA / name)], settings) if isinstance(each, Chunk)]
    posts = pl.concat(decode(chunk.records(), settings).posts for chunk in chunks)
    return posts.filter("english").unique("text", keep="first", maintain_order=True).rechunk()


def pairs(watchlist: Watchlist, posts: pl.DataFrame) -> Pairs:
    mentions = watchlist.match(posts).mentions
    return set(mentions.select("row", pl.col("ticker").replace(SAME_COMPANY)).iter_rows())


def spelt_out(watchlist: Watchlist, posts: pl.DataFrame) -> Pairs:
    """Every whole-word occurrence of a name, whatever it means: the most that names can find."""
    found: Pairs = set()
    for ticker, company in watchlist.companies.items():
        names = "|".join(
            map(re.escape, company.names + company.ambiguous_names + company.common_names)
        )
        rows = posts["text"].str.contains(rf"(?i)(?:^|[^\w@$])(?:{names})\b").arg_true()
        found |= {(row, ticker) for row in rows}
    return found


def count_labelled(
    title: str, some: Pairs, posts: pl.DataFrame, labels: set[tuple[str, str]]
) -> int:
    if "--show" in sys.argv:
        print(f"--- {title}")
        for row, ticker in sorted(some):
            print(posts["post_id"][row], ticker, repr(posts["text"][row]))
    return sum((posts["post_id"][row], ticker) in labels for row, ticker in some)


def report(title: str, part: int, whole: int) -> None:
    print(f"{title}: {part:,} of {whole:,} ({part / whole:.1%})")


def precision(title: str, found: Pairs, posts: pl.DataFrame) -> int:
    judged = set(random.Random(0).sample(sorted(found), min(JUDGED, len(found))))
    right = len(judged) - count_labelled(title, judged, posts, WRONG)
    report(f"{title}, precision", right, len(judged))
    return right


def hidden_cashtags(bundled: Watchlist, everything: Watchlist, posts: pl.DataFrame) -> None:
    """The rules were tuned on the first half of the year, and are measured on the second."""
    posts = posts.filter(pl.col("posted_at").dt.month() > 6)
    plain = Watchlist(bundled.companies, names=False)
    posts = posts.filter(plain.match(posts).cashtags <= 3)
    truth = {pair for pair in pairs(plain, posts) if pair[1] in bundled.companies}
    hidden = posts.with_columns(pl.col("text").str.replace_all(r"\$[A-Za-z][\w.]*", ""))
    found, named = pairs(bundled, hidden), truth & spelt_out(bundled, hidden)
    precision("StockNet", found, hidden)
    report("StockNet, matches that a hidden cashtag confirms", len(found & truth), len(found))
    report("StockNet, recall of hidden cashtags", len(found & truth), len(truth))
    report("StockNet, recall where a name is in the text", len(found & named), len(named))
    precision("StockNet, added by the SEC directory", pairs(everything, hidden) - found, hidden)


def firehose(bundled: Watchlist, everything: Watchlist, posts: pl.DataFrame) -> None:
    found = pairs(bundled, posts)
    right = precision(f"1% sample ({posts.height:,} texts)", found, posts)
    missed = count_labelled("not matched", spelt_out(bundled, posts) - found, posts, MISSED)
    report("1% sample, recall", right, right + missed)
    added = pairs(everything, posts) - found
    wrong = count_labelled("1% sample, added", added, posts, WRONG)
    print(f"1% sample, added by the SEC directory: {len(added)}, of which {wrong} wrong")


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def speed(watchlists: dict[str, Watchlist], corpora: dict[str, pl.DataFrame]) -> None:
    """CPU time on all threads: the best of seven interleaved runs."""

    def match_all(watchlist: Watchlist, posts: pl.DataFrame) -> None:
        for batch in posts.iter_slices(BATCH):
            watchlist.match(batch)

    for corpus, posts in corpora.items():
        runs = [
            [cpu_seconds(partial(match_all, each, posts)) for each in watchlists.values()]
            for _ in range(7)
        ]
        for title, *times in zip(watchlists, *runs, strict=True):
            print(f"{corpus}, {title}: {min(times) / posts.height * 1e6:.1f} µs a post")
    for title, watchlist in watchlists.items():
        build = cpu_seconds(partial(lambda each: Watchlist(each).needles(), watchlist.companies))
        one = min(cpu_seconds(partial(watchlist.match, corpora["StockNet"][:1])) for _ in range(7))
        print(f"{title}: {build * 1e3:.0f} ms to build with names, {one * 1e3:.1f} ms for one post")


def main() -> None:
    companies = bundled_companies()
    bundled = Watchlist(companies)
    listings = read_directory(str(DATA / "prices" / "sec_company_tickers.json.gz"))
    everything = Watchlist({**companies, **new_companies(listings, bundled)})
    stocknet = read_posts("stocknet/tweets-2014.jsonl.zst")
    sample = read_posts("posts/v1_sample_2017-01-26_1600.json.bz2")
    hidden_cashtags(bundled, everything, stocknet)
    firehose(bundled, everything, sample)
    watchlists = {
        "cashtags only": Watchlist(companies, names=False),
        "30 companies": Watchlist({each: companies[each] for each in DOW.split()}),
        f"{len(companies)} companies": bundled,
        f"{len(everything.companies):,} companies": everything,
    }
    speed(watchlists, {"StockNet": stocknet, "1% sample": pl.concat([sample] * 20, rechunk=True)})


if __name__ == "__main__":
    main()
