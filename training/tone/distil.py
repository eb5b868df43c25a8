"""Choose the texts that the teacher judges for the student."""

from random import Random

import polars as pl

from training.tone.corpus import WORDING

SPLICES = {"news": 14_000, "traders": 14_000}
EXCERPTS = 24_000
TRADERS = ("stocktwits-amoooma", "stocktwits-rao", "wsbs", "surge", "thakoor", "stocknet")


def texts(labelled: pl.DataFrame, tweets: pl.DataFrame) -> dict[str, pl.Series]:
    """Return the `posts` that have a label, and `new` texts, which use no held-out one."""
    known = labelled.filter(~pl.col("held_out")).unique("text", maintain_order=True)
    unlabelled = (
        pl.concat([labelled.select("text", new=False), tweets.select("text", new=True)])
        .unique(
            WORDING.str.replace_all("[^a-z]", "").str.head(40), maintain_order=True, keep="first"
        )
        .filter("new", pl.col("text").str.count_matches("$", literal=True) <= 3)
    )
    traders = known.filter(pl.col("set").is_in(TRADERS))
    sources = {
        "news": _words(known.filter(set="tfns")),
        "traders": _words(
            traders.filter(pl.col("target").ne_missing("BTC.X") | (pl.col("key") % 3 == 0))
        ),
    }
    anything = [*sources["news"], *sources["traders"], *_words(known.filter(set="finentity")) * 3]
    random = Random(0)
    new = [
        *unlabelled["text"],
        *known.filter(set="sentfin")["text"].head(5000),
        *(_splice(sources[name], random) for name, n in SPLICES.items() for _ in range(n)),
        *(_excerpt(random.choice(anything), random) for _ in range(EXCERPTS)),
    ]
    posts = labelled.filter(pl.col("sign_only") | pl.col("set").is_in(["wsbs", "thakoor"]))
    return {
        "posts": posts["text"].unique(maintain_order=True),
        "new": pl.Series("text", new).unique(maintain_order=True),
    }


def _words(rows: pl.DataFrame) -> list[list[str]]:
    return [text.split() for text in rows["text"].str.replace_all(r"http\S+", "")]


def _splice(texts: list[list[str]], random: Random) -> str:
    """Join the start of one text to the middle of another."""
    first, second = random.sample(texts, 2)
    return " ".join(first[: random.randint(2, 8)] + second[random.randint(1, 5) :][:8])


def _excerpt(words: list[str], random: Random) -> str:
    """Cut out a few words, from which the student learns which part of a text has its tone."""
    size = random.randint(3, 9)
    start = random.randint(0, max(len(words) - size, 0))
    excerpt = " ".join(words[start : start + size])
    return excerpt if "$" in excerpt or random.random() < 0.5 else f"$X {excerpt}"
