"""Examples from our own sentences and templates. Their labels are model-labelled."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from random import Random
from typing import NamedTuple

import polars as pl

from training.tone.lexicon import WRITTEN

SIGNS = {"+": 1, "0": 0, "-": -1}
GOALS = {-1: [1.0, 0.0, 0.0], 0: [0.0, 1.0, 0.0], 1: [0.0, 0.0, 1.0]}
SCHEMA = {
    **dict.fromkeys(["tagged", "tag", "target"], pl.String()),
    "goal": pl.Array(pl.Float32, 3),
    "sign": pl.Float32(),
}
MEASURES = (r"\*(.+?)\*", r"(?<!\w)_(.+?)_(?!\w)")


class Example(NamedTuple):
    tagged: str
    tag: str | None
    target: str | None
    goal: list[float]
    """The probabilities of negative, neutral and positive."""
    sign: float | None = None
    """The probability of positive if the text is not neutral, where that is known apart."""


class Template(NamedTuple):
    labels: list[int]
    text: str


def templates(file: str) -> list[Template]:
    lines = (WRITTEN / file).read_text(encoding="utf-8").splitlines()
    parts = (line.split(" ", 1) for line in lines if line and not line.startswith("#"))
    return [Template([SIGNS[sign] for sign in signs], text) for signs, text in parts]


@cache
def slots() -> dict[str, list[str]]:
    found = tomllib.loads((WRITTEN / "slots.toml").read_text(encoding="utf-8"))
    return {name: choices.split("|") for name, choices in found.items()}


def fill(text: str, random: Random) -> str:
    """Make a choice for every `{a|b}` and `<slot>`.

    >>> fill("$X {soars|soars} {|}", Random(0))
    '$X soars'
    """
    changes = 1
    while changes:
        text, choices = re.subn(r"\{([^{}]*)\}", lambda m: random.choice(m[1].split("|")), text)
        text, filled = re.subn(r"<([a-z_]+)>", lambda m: random.choice(slots()[m[1]]), text)
        changes = choices + filled
    return " ".join(text.split())


def examples(template: Template, random: Random) -> Iterator[Example]:
    """One wording of a template, once for each target that it labels."""
    mirrored = "[" in template.text and random.random() < 0.5
    text = re.sub(r"\[([^][/]*)/([^][/]*)\]", r"\2" if mirrored else r"\1", template.text)
    text = fill(text, random)
    for label, tag, measure in zip(template.labels, "XY", MEASURES, strict=False):
        goal = GOALS[-label if mirrored else label]
        found = re.search(measure, text)
        if found and (f"${tag}" not in text or random.random() < 0.4):
            yield Example(_plain(text.replace(found[0], "$TARGET", 1)), "TARGET", found[1], goal)
            if len(template.labels) == 1:
                yield Example(_plain(text), None, None, goal)
        else:
            yield Example(_plain(text), tag, tag, goal)


def _plain(text: str) -> str:
    return text.replace("*", "").replace("_", "")
