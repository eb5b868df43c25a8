"""The student's examples: the same knowledge in each epoch, in new wordings and combinations."""

import re
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import polars as pl

from training.tone import written
from training.tone.written import Example

CASHTAG = re.compile(r"\$([A-Za-z][A-Za-z.]*)\b")
WORDINGS = {
    "drills.txt": 90,
    "templates.txt": 11,
    "idioms.txt": 25,
    "sentences.txt": 2,
    "voices.txt": 2,
}
PAIRS = 3000
SHORT = 70
LABEL_SHARE = 0.4
"""How far a trader's own tag counts against the teacher's opinion. The tags are noisy."""
NEUTRAL_SHARE = 0.7
"""How much of the teacher's belief in neutral is kept for a post whose author took a side."""


class Course(NamedTuple):
    shares: list[float]
    """Per epoch, how much of the added material is used. Real labels get the last word."""
    wordings: dict[str, int]
    """How often each line of our files is used in an epoch."""
    repeats: dict[str, int]
    """How often a source's rows are used in an epoch, where that is more than once."""
    pace: float
    """A factor on the learning rates."""


FIRST = Course([1.0] * 8 + [0.45] * 5, WORDINGS, {"finentity": 2}, 1.0)
SECOND = Course(
    [0.5] * 3 + [0.3] * 4,
    WORDINGS | {"verbs.txt": 150},
    {"finentity": 3, "sentfin": 2, "tfns": 2},
    0.6,
)


def epochs(
    labelled: pl.DataFrame, judged: pl.DataFrame, course: Course, random: Random
) -> list[pl.DataFrame]:
    """Draw each epoch's examples. `goal` is the teacher's opinion, which `labelled` may lack."""
    return [
        pl.DataFrame(
            [
                *_public(labelled, course.repeats, random),
                *(
                    each
                    for each in _added(judged, course.wordings, random)
                    if random.random() < share
                ),
            ],
            written.SCHEMA,
            orient="row",
        )
        for share in course.shares
    ]


def _added(judged: pl.DataFrame, wordings: dict[str, int], random: Random) -> Iterator[Example]:
    ours = [
        example
        for file, times in wordings.items()
        for template in written.templates(file) * times
        for example in written.examples(template, random)
    ]
    yield from (_vary_target(_dress(each, random), random) for each in ours)
    yield from _pairs(ours, random)
    for tagged, goal in judged.select("tagged", "goal").iter_rows():
        yield _vary_target(Example(tagged, None, None, goal, _sign(goal)), random)


def _public(labelled: pl.DataFrame, repeats: dict[str, int], random: Random) -> Iterator[Example]:
    others = dict(labelled.group_by("text").agg(pl.col("target").drop_nulls()).iter_rows())
    times = pl.col("set").replace_strict(repeats, default=1)
    repeated = labelled.with_columns(times=pl.int_ranges(times)).explode("times")
    for row in repeated.iter_rows(named=True):
        goals = _goals(row["label"], row["sign_only"], row["goal"])
        example = Example(row["tagged"], row["tag"], row["target"], *goals)
        if row["tag"] != "TARGET":
            yield _vary_target(example, random)
            continue
        # A watchlist may or may not know these entities as companies.
        if random.random() < 0.15:
            example = example._replace(tagged=example.tagged.replace("$TARGET", "$X"), tag="X")
            for other in others[row["text"]]:
                tagged = re.sub(rf"(?<![\w$]){re.escape(other)}\b", "$Z", example.tagged)
                example = example._replace(tagged=tagged)
        yield example


def _goals(
    label: int, sign_only: bool, judged: list[float] | None
) -> tuple[list[float], float | None]:
    """Blend a label with the teacher's opinion. A two-class label bears only on the sign."""
    goal = written.GOALS[label]
    if judged is None:
        return goal, None
    if not sign_only:
        return [(ours + theirs) / 2 for ours, theirs in zip(goal, judged, strict=True)], None
    sign = LABEL_SHARE * (label > 0) + (1 - LABEL_SHARE) * _sign(judged)
    neutral = NEUTRAL_SHARE * judged[1]
    return [(1 - neutral) * (1 - sign), neutral, (1 - neutral) * sign], sign


def _sign(goal: list[float]) -> float:
    return goal[2] / (goal[0] + goal[2])


def _vary_target(example: Example, random: Random) -> Example:
    """A text about one company has the same tone whether or not that company is the target."""
    tags = set(CASHTAG.findall(example.tagged)) - {"Z", "W", "V"}
    if len(tags) != 1 or example.tag == "TARGET":
        return example
    return example._replace(tag=tags.pop() if random.random() < 0.6 else None)


def _dress(example: Example, random: Random) -> Example:
    """Add what people add to a post without changing its tone."""
    text = example.tagged
    if random.random() < 0.2:
        text = f"{written.fill('<opener>', random)} {text}"
    while random.random() < 0.35:
        text = f"{text} {written.fill('<closer>', random)}"
    case = random.choices([str, str.lower, str.upper, str.title], [14, 4, 1, 1])[0]
    return example._replace(tagged=case(text))


def _pairs(examples: list[Example], random: Random) -> Iterator[Example]:
    """A remark on the target, next to one on another company or to a neutral one on the target."""
    short = [each for each in examples if each.tag == "X" and len(each.tagged) < SHORT]
    neutral = [each for each in short if each.goal == written.GOALS[0]]
    for _ in range(PAIRS):
        example = random.choice(short)
        if random.random() < 0.7:
            other = random.choice(short).tagged.replace("$X", "$Z")
        else:
            other = random.choice(neutral).tagged.replace("$X", random.choice(["$X", "it"]))
        joint = random.choice([". ", ". ", ". ", "\n", "; ", "! ", "... ", ", but "])
        yield example._replace(tagged=joint.join(random.sample([example.tagged, other], 2)))
