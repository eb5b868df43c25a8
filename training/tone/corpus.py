"""The public texts that may be trained on. No test file and no price is read here."""

import html
import zlib
from pathlib import Path

import polars as pl

from tickertone.scorers.base import LABELS
from tickertone.tickers import Watchlist, bundled_companies
from training.tone.lexicon import WRITTEN

THREE_CLASS = ("tfns", "sentfin", "finentity", "wsbs", "thakoor")
TWO_CLASS = ("stocktwits-amoooma", "stocktwits-rao", "stocktwits-russell", "surge")
"""These have no neutral label, so they teach the sign alone."""
LEFT_OUT = "stocktwits-russell"
"""The source that stands for unseen text when choices are made."""
WORDING = pl.col("text").str.to_lowercase().str.replace_all(r"http\S+|[$@][\w.]+|^rt |[\s\d]", "")


def labelled(data: Path) -> pl.DataFrame:
    """Read the training files and the tweets that we labelled.

    All of `LEFT_OUT` is `held_out`, and so is a tenth of the other texts.
    """
    signs = {name: sign for sign, name in LABELS.items()}
    schema = dict.fromkeys(("text", "target", "label"), pl.String)
    parts = [
        pl.read_ndjson(data / "labelled" / f"{name}.train.jsonl.gz", schema=schema).with_columns(
            pl.col("label").replace_strict(signs), set=pl.lit(name)
        )
        for name in THREE_CLASS + TWO_CLASS
    ]
    ours = pl.read_csv(WRITTEN / "stocknet_labels.csv").with_columns(set=pl.lit("stocknet"))
    parts.append(ours.join(tweets(data), on="id", maintain_order="left"))
    rows = pl.concat(parts, how="diagonal").select("set", "text", "target", "label")
    rows = rows.with_columns(sign_only=pl.col("set").is_in(TWO_CLASS), key=checksums(rows["text"]))
    rows = rows.filter(~pl.col("sign_only") | WORDING.is_first_distinct())
    return tag(rows).with_columns(held_out=(pl.col("key") % 10 == 0) | (pl.col("set") == LEFT_OUT))


def tweets(data: Path) -> pl.DataFrame:
    """Read the `id` and `text` of StockNet's English tweets."""
    posts = pl.read_ndjson(
        data / "stocknet" / "tweets-2014.jsonl.zst",
        schema={"id": pl.Int64, "text": pl.String, "lang": pl.String},
    )
    posts = posts.filter(lang="en").unique("id", keep="first", maintain_order=True)
    return posts.select("id", pl.col("text").map_elements(html.unescape, pl.String))


def checksums(texts: pl.Series) -> pl.Series:
    return pl.Series([zlib.crc32(text.encode()) for text in texts])


def tag(rows: pl.DataFrame) -> pl.DataFrame:
    return Watchlist(bundled_companies()).tag_targets(rows)
