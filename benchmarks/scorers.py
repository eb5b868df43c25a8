"""Print the figures of docs/scorers.md. Everything runs on one thread, timed in CPU seconds.

    python benchmarks/scorers.py DATA [SCORER]...
    python benchmarks/scorers.py DATA --pipeline PYTHON_WITH_TRANSFORMERS MODEL

DATA holds tfns, sentfin and finentity as NAME.{train,test}.jsonl.gz, and pyfin.test.jsonl.gz.
"""

import json
import os
import subprocess
import time
from pathlib import Path

os.environ.update(POLARS_MAX_THREADS="1", OMP_NUM_THREADS="1", TICKERTONE_SCORING_THREADS="1")

import click
import polars as pl
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from tickertone.scorers.evaluation import compare, majority
from tickertone.scorers.finbert import load_named
from tickertone.scorers.labelled import read_labelled
from tickertone.scorers.probabilities import SIGNS
from tickertone.scorers.registry import load_scorer
from tickertone.scorers.trained.fit import fit
from tickertone.scorers.trained.model import Trained
from tickertone.settings import load_settings
from tickertone.store.companies import load_watchlist

SETS = ["tfns", "sentfin", "finentity", "pyfin"]
SETTINGS = load_settings()
PIPELINE = """
import json, sys, time, transformers
run, texts = transformers.pipeline("text-classification", sys.argv[1]), json.load(sys.stdin)
run(texts[:4])
started = time.process_time()
labels = [each["label"].lower() for each in run(texts)]
alone = time.process_time()
run(sorted(texts, key=len), batch_size=16)
print(json.dumps([labels, alone - started, time.process_time() - alone]))
"""


def read(*paths):
    files = list(map(str, paths))
    return read_labelled(files, None, SETTINGS.reading, load_watchlist(SETTINGS), print)


def timed(work, *arguments, repeats=1):
    """The result, and the least CPU time that it took."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        result = work(*arguments)
        times.append(time.process_time() - started)
    return result, min(times)


def print_row(name, results, speed):
    cells = [f"{100 * each.accuracy:.1f} / {100 * each.f1:.1f}" for each in results]
    print("|", " | ".join([name, *cells, speed]), "|")


def table(data, names):
    tests = [read(data / f"{name}.test.jsonl.gz") for name in SETS]
    training = read(*(data / f"{name}.train.jsonl.gz" for name in SETS[:3]))
    scorers = [load_scorer(name, SETTINGS) for name in names]
    scorers += [Trained(f"train: {each}", fit(training, each)) for each in ("study", "finance")]
    print("| Scorer |", " | ".join(SETS), "| Tweets a second |\n|" + "---|" * 6)
    print_row("Majority class", [majority(rows["label"]) for rows in tests], "")
    tweets = tests[-1]
    for scorer in scorers:
        runs = [timed(scorer.score, rows, repeats=1 if scorer.costly else 5) for rows in tests]
        results = [
            compare(scorer.name, rows["label"], scores["label"])
            for rows, (scores, _) in zip(tests, runs, strict=True)
        ]
        print_row(f"`{scorer.name}`", results, f"{tweets.height / runs[-1][1]:,.0f}")

    library, ours = SentimentIntensityAnalyzer().polarity_scores, load_scorer("vader", SETTINGS)
    _, seconds = timed(lambda: list(map(library, tweets["text"])), repeats=5)
    print(f"\nThe VADER library: {tweets.height / seconds:,.0f} tweets a second.")
    emoji = pl.DataFrame({"text": ["😁" * 2000]})
    theirs, mine = timed(library, emoji["text"][0])[1], timed(ours.score, emoji)[1]
    print(f"2,000 emoji: {theirs:.2f} s in the library, {mine:.2f} s in `vader`.")


def against_pipeline(data, python, model):
    rows = read(*(data / f"{name}.test.jsonl.gz" for name in SETS))
    rows = rows.unique("text", maintain_order=True).sample(1000, seed=0)
    scorer, loading = timed(load_named, model, SETTINGS)
    scores, ours = timed(scorer.score, rows)
    texts = json.dumps(rows["text"].to_list()).encode()
    labels, alone, batched = json.loads(
        subprocess.check_output([python, "-c", PIPELINE, model], input=texts)
    )
    same = sum(SIGNS[label] == sign for label, sign in zip(labels, scores["label"], strict=True))
    print(f"Labels unchanged: {same} of {rows.height}. Loading: {loading:.1f} s. Texts a second:")
    for name, seconds in {"pipeline": alone, "sorted, by 16": batched, "ours": ours}.items():
        print(f"  {name}: {rows.height / seconds:.1f}")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("scorers", nargs=-1)
@click.option("--pipeline", nargs=2, metavar="PYTHON MODEL")
def main(data, scorers, pipeline):
    if pipeline:
        against_pipeline(data, *pipeline)
    else:
        table(data, scorers or ["bing", "vader", "lm", "tone"])


if __name__ == "__main__":
    main()
