"""Rebuild the weights of `tone`. Run it from the project's root, with torch and transformers.

DATA holds labelled/NAME.train.jsonl.gz and stocknet/tweets-2014.jsonl.zst. The student is first
trained without the held-out texts, which measure it and give the temperature that calibrates it.
Then it is trained further, on everything.
"""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from random import Random
from typing import Any

import click
import numpy as np
import polars as pl
import torch

from tickertone.scorers import tone
from tickertone.scorers.tone.features import Reader
from training.tone import corpus, distil, lessons, validation, vectors
from training.tone.fit import fit
from training.tone.student import Student
from training.tone.teacher import Teacher, teach


@dataclass(frozen=True)
class Material:
    """All that a student learns from. `goal` columns hold the teacher's probabilities."""

    labelled: pl.DataFrame
    judged: pl.DataFrame
    words: list[str]
    known: torch.Tensor

    def train(self, student: Student, labelled: pl.DataFrame, course: lessons.Course) -> None:
        epochs = lessons.epochs(labelled, self.judged, course, Random(0))
        fit(student, epochs, Reader(self.words), course.pace)

    def weights(self, student: Student, temperature: float = 1.0) -> bytes:
        file, vocabulary = BytesIO(), np.frombuffer("\n".join(self.words).encode(), np.uint8)
        np.savez(file, allow_pickle=False, vocabulary=vocabulary, **student.export(temperature))
        return file.getvalue()


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    default=".cache/tone",
    show_default=True,
    help="Keeps the slow stages. Empty it after changing the teacher or its examples.",
)
@click.option("--validate", is_flag=True, help="Stop after the measurements, and write nothing.")
def main(data: Path, cache: Path, validate: bool) -> None:
    torch.set_num_threads(1)  # The order of a sum, and so the result, depends on the threads.
    torch.set_flush_denormal(True)
    material = prepare(data, cache)
    labelled = material.labelled
    torch.manual_seed(0)
    student = Student(material.known)
    material.train(student, labelled.filter(~pl.col("held_out")), lessons.FIRST)
    temperature = validation.temperature(tone.Tone(material.weights(student)), labelled)
    click.echo(f"temperature: {temperature}")
    for line in validation.report(tone.Tone(material.weights(student, temperature)), labelled):
        click.echo(line)
    if not validate:
        torch.manual_seed(0)
        material.train(student, labelled, lessons.SECOND)
        weights = material.weights(student, temperature)
        Path(tone.__file__).with_name("weights.npz").write_bytes(weights)


def prepare(data: Path, cache: Path) -> Material:
    labelled, tweets = corpus.labelled(data), corpus.tweets(data)
    state = cached(cache / "teacher.pt", lambda: teach(labelled).state_dict())
    teacher = Teacher()
    teacher.load_state_dict(state)

    def judge(texts: pl.Series) -> pl.DataFrame:
        goals = cached(cache / f"judged-{key(texts)}.pt", lambda: teacher.judge(texts))
        return texts.to_frame().with_columns(goal=goals.numpy())

    texts = distil.texts(labelled, tweets)
    posts, new = judge(texts["posts"]), judge(texts["new"])
    words = vectors.vocabulary(labelled["text"], tweets["text"])
    known = cached(cache / f"vectors-{key(words)}.pt", lambda: vectors.pretrained(words, teacher))
    return Material(
        labelled.join(posts, on="text", how="left", maintain_order="left"),
        corpus.tag(new),
        words,
        torch.cat([known, vectors.classes(words)], 1),
    )


def key(texts: Iterable[str]) -> int:
    return zlib.crc32("\n".join(texts).encode())


def cached(path: Path, make: Callable[[], Any]) -> Any:
    """Run a stage once. Each starts from the same seed, whichever stages ran before it."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(0)
        torch.save(make(), path)
    return torch.load(path)


if __name__ == "__main__":
    main()
