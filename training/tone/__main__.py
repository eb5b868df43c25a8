"""Rebuild the weights of `tone`. Run it from the project's root, with torch and transformers.

DATA holds labelled/{tfns,sentfin,finentity}.train.jsonl.gz and stocknet/tweets-2014.jsonl.zst.
"""

import zlib
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from random import Random
from typing import Any

import click
import numpy as np
import polars as pl
import torch

from tickertone.scorers import tone
from tickertone.scorers.evaluation import compare
from tickertone.scorers.tone.features import Reader
from training.tone import corpus, distil, lessons, vectors
from training.tone.fit import fit
from training.tone.student import Student
from training.tone.teacher import Teacher


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    default=".cache/tone",
    show_default=True,
    help="Keeps the slow stages. Empty it after changing the teacher or its examples.",
)
@click.option("--validate", is_flag=True, help="Score on a held-out tenth, and write no weights.")
def main(data: Path, cache: Path, validate: bool) -> None:
    torch.set_num_threads(1)  # The order of a sum, and so the result, depends on the threads.
    torch.set_flush_denormal(True)
    labelled, tweets = corpus.labelled(data), corpus.tweets(data)
    words = vectors.vocabulary(labelled["text"], tweets["text"])
    pretrained = cached(cache / f"vectors-{key(words)}.pt", lambda: vectors.pretrained(words))
    judged = teachers_labels(labelled, tweets, cache)

    torch.manual_seed(0)
    student = Student(torch.cat([pretrained, vectors.classes(words)], 1))
    taught = labelled.filter(~pl.col("held_out")) if validate else labelled
    fit(student, lessons.epochs(taught, judged, Random(0)), Reader(words))

    weights, vocabulary = BytesIO(), np.frombuffer("\n".join(words).encode(), np.uint8)
    np.savez_compressed(weights, allow_pickle=False, vocabulary=vocabulary, **student.export())
    if validate:
        scorer = tone.Tone(weights.getvalue())
        for (name,), rows in labelled.filter("held_out").group_by("set", maintain_order=True):
            result = compare(scorer.name, rows["label"], scorer.score(rows)["label"])
            click.echo(f"{name}: macro-F1 {100 * result.f1:.1f} on {rows.height} rows")
    else:
        Path(tone.__file__).with_name("weights.npz").write_bytes(weights.getvalue())


def teachers_labels(labelled: pl.DataFrame, tweets: pl.DataFrame, cache: Path) -> pl.DataFrame:
    texts = distil.unlabelled(labelled, tweets)

    def judge() -> torch.Tensor:
        state = cached(cache / "teacher.pt", lambda: distil.teach(labelled).state_dict())
        teacher = Teacher()
        teacher.load_state_dict(state)
        torch.manual_seed(0)
        return teacher.judge(texts)

    goals = cached(cache / f"judged-{key(texts.to_list())}.pt", judge)
    return corpus.tag(texts.to_frame()).with_columns(goal=goals.numpy())


def key(texts: list[str]) -> int:
    return zlib.crc32("\n".join(texts).encode())


def cached(path: Path, make: Callable[[], Any]) -> Any:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.save(make(), path)
    return torch.load(path)


if __name__ == "__main__":
    main()
