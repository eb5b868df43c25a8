"""Accuracy and speed of aspect sentiment: `python -m benchmarks.aspects [--grid]`.

`--grid` adds the paper's two methods, which need NLTK's data. Each is tuned on a training file
and then measured on the test file.
"""

import sys
import time
from random import Random

import polars as pl

from tests.support.data import DATA
from tickertone.aspects.grid import run_grid
from tickertone.aspects.ontology import load_labels
from tickertone.aspects.questions import ask
from tickertone.aspects.terms import Terms
from tickertone.scorers.evaluation import compare
from tickertone.scorers.labelled import read_labelled
from tickertone.scorers.registry import load_scorer
from tickertone.settings import Settings, load_settings
from tickertone.store.companies import load_watchlist

SETS = ("sentfin", "finentity", "tfns")
ARTICLES, WORDS = 1000, 500
WATCHLIST = load_watchlist(Settings())


def labelled(name, part):
    path = str(DATA / "labelled" / f"{name}.{part}.jsonl.gz")
    return read_labelled([path], None, Settings().reading, WATCHLIST, print)


def measure(name, scorer, title, **aspects):
    rows = labelled(name, "test")
    settings = load_settings({f"aspects.{key}": value for key, value in aspects.items()})
    labels = load_scorer(scorer, settings).score(rows)["label"]
    result = compare(scorer, rows["label"], labels)
    neutral = (labels == 0).mean()
    print(f"{name:10} {title:32} {result.accuracy:.1%} / {result.f1:.1%}, {neutral:.1%} neutral")


def measure_paper(name, method):
    rows = labelled(name, "train")
    cells = run_grid(ask(rows, Terms(load_labels())), rows["label"], method, lambda done: None)
    weights, window, *_ = max(cells, key=lambda cell: cell.accuracy)
    title = f"{method} {weights} {window}"
    measure(name, "aspect", title, method=method, weights=weights, window=window)


def articles():
    """Paragraphs of real news, drawn until there are enough words. They are dense with aspects."""
    random, paragraphs = Random(0), labelled("finentity", "train")["text"].unique().sort().to_list()
    for _ in range(ARTICLES):
        words = "\n".join(random.sample(paragraphs, 40)).split(" ")
        yield " ".join(words[:WORDS])


def measure_speed():
    """CPU time, from the plain text to the JSON of every aspect in it."""
    scorer, rows = load_scorer("aspect", Settings()), pl.DataFrame({"text": list(articles())})
    rows = rows.with_columns(target=pl.lit(None, pl.String))
    started = time.process_time()
    for batch in rows.iter_slices(100):
        scorer.score(WATCHLIST.tag_targets(batch))
    print(f"{ARTICLES / (time.process_time() - started):.0f} articles of {WORDS} words a second")


if __name__ == "__main__":
    measure_speed()
    for name in SETS:
        measure(name, "tone", "tone alone")
        measure(name, "aspect", "default")
        for method in ("paper", "paper-polar") if "--grid" in sys.argv else ():
            measure_paper(name, method)
