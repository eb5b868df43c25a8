"""Print the figures of docs/tone.md. Speeds are CPU time on one thread.

    python benchmarks/tone.py DATA

DATA holds labelled/NAME.test.jsonl.gz, stocknet/tweets-2014.jsonl.zst and stocknet/prices/.
"""

import os
import subprocess
import sys
import time
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ["POLARS_MAX_THREADS"] = "1"

import click
import polars as pl
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from tickertone.scorers import tone
from tickertone.scorers.evaluation import evaluate_scorer
from tickertone.scorers.labelled import read_labelled
from tickertone.settings import Settings
from tickertone.tickers import Watchlist, bundled_companies

CASHTAG = r"\$([A-Z]+)"
SETTINGS = Settings()
WATCHLIST = Watchlist(bundled_companies())


def accuracy(folder):
    for name in ("tfns", "sentfin", "finentity", "pyfin"):
        path = str(folder / f"{name}.test.jsonl.gz")
        rows = read_labelled([path], None, SETTINGS.reading, WATCHLIST, print)
        result = evaluate_scorer(tone.load(SETTINGS), rows, print)
        print(
            f"{name}: accuracy {100 * result.accuracy:.1f}, macro-F1 {100 * result.f1:.1f}, "
            f"calibration error {100 * result.calibration_error:.1f}"
        )


def correlation(tweets, prices):
    """A trading day's mean score against its return: 3 posts or more, centred per ticker."""
    with TemporaryDirectory() as folder:

        def run(*arguments):
            command = [sys.executable, "-m", "tickertone", *map(str, arguments)]
            return subprocess.check_output([*command, "--db", f"{folder}/stocknet.db"])

        run("replay", tweets, "--scorer", "bing", "--scorer", "tone")
        run("prices", "import", *prices.glob("*.csv"))
        days = pl.read_csv(BytesIO(run("export", "sentiment_prices")), infer_schema_length=None)
    both = pl.col("mean", "day_return")
    days = days.filter(pl.col("posts") >= 3).drop_nulls("day_return")
    days = days.with_columns(both - both.mean().over("ticker", "scorer"))
    found = days.group_by("scorer").agg(pl.corr("mean", "day_return"), pl.len()).sort("scorer")
    for scorer, r, count in found.iter_rows():
        print(f"StockNet, {scorer}: r = {r:.3f} over {count:,} ticker-days")


def seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def speed(tweets):
    """Each run has a newly loaded scorer. Neither side's loading is counted."""
    texts = pl.read_ndjson(tweets, schema={"text": pl.String})
    rows = WATCHLIST.tag_targets(texts.with_columns(target=pl.col("text").str.extract(CASHTAG)))
    cases = {
        "All the tweets, in order": rows,
        "5,000 distinct tweets": rows.unique("text", maintain_order=True).sample(5_000, seed=0),
    }
    vader = SentimentIntensityAnalyzer().polarity_scores
    for name, case in cases.items():
        runs = [
            (
                seconds(list, map(tone.load(SETTINGS).score, case.iter_slices(5_000))),
                seconds(list, map(vader, case["text"])),
            )
            for _ in range(5)
        ]
        ours, theirs = (case.height / min(times) for times in zip(*runs, strict=True))
        print(f"{name}: {ours:,.0f} a second, {ours / theirs:.1f} times VADER's {theirs:,.0f}")
    size = Path(tone.__file__).with_name("weights.npz").stat().st_size
    print(f"{size / 1e6:.1f} MB, loaded in {seconds(tone.load, SETTINGS):.2f} s")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data):
    tweets = data / "stocknet" / "tweets-2014.jsonl.zst"
    accuracy(data / "labelled")
    correlation(tweets, data / "stocknet" / "prices")
    speed(tweets)


if __name__ == "__main__":
    main()
