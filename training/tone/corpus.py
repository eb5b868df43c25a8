"""The public texts that may be trained on. No test file and no price is read here."""

import html
import zlib
from pathlib import Path

import polars as pl

from tickertone.scorers.base import LABELS
from tickertone.tickers import Watchlist, bundled_companies
from training.tone.lexicon import WRITTEN

SETS = ("tfns", "sentfin", "finentity")


def labelled(data: Path) -> pl.DataFrame:
    """The training files and the tweets that we labelled. A tenth of the texts is `held_out`."""
    signs = {name: sign for sign, name in LABELS.items()}
    parts = [
        pl.read_ndjson(data / "labelled" / f"{name}.train.jsonl.gz").with_columns(
            pl.col("label").replace_strict(signs), set=pl.lit(name)
        )
        for name in SETS
    ]
    ours = pl.read_csv(WRITTEN / "stocknet_labels.csv").with_columns(set=pl.lit("stocknet"))
    parts.append(ours.join(tweets(data), on="id", maintain_order="left"))
    rows = pl.concat(parts, how="diagonal").select("set", "text", "target", "label")
    held_out = [zlib.crc32(text.encode()) % 10 == 0 for text in rows["text"]]
    return tag(rows).with_columns(held_out=pl.Series(held_out))


def tweets(data: Path) -> pl.DataFrame:
    """StockNet's English tweets: `id` and `text`."""
    posts = pl.read_ndjson(
        data / "stocknet" / "tweets-2014.jsonl.zst",
        schema={"id": pl.Int64, "text": pl.String, "lang": pl.String},
    )
    posts = posts.filter(lang="en").unique("id", keep="first", maintain_order=True)
    return posts.select("id", pl.col("text").map_elements(html.unescape, pl.String))


def tag(rows: pl.DataFrame) -> pl.DataFrame:
    return Watchlist(bundled_companies()).tag_targets(rows)
