"""The student's examples: the same knowledge in each epoch, in new wordings and combinations."""

import re
from collections.abc import Iterator
from random import Random

import polars as pl

from training.tone import written
from training.tone.written import Example

CASHTAG = re.compile(r"\$([A-Za-z][A-Za-z.]*)\b")
WORDINGS = {"drills.txt": 90, "templates.txt": 11, "sentences.txt": 2, "voices.txt": 2}
"""How often each line of ours is used in an epoch."""
PAIRS = 3000
SHORT = 70
SHARES = [1.0] * 9 + [0.45] * 7
"""Per epoch, how much of the added material is used. Real labels get the last word."""


def epochs(labelled: pl.DataFrame, judged: pl.DataFrame, random: Random) -> list[pl.DataFrame]:
    """`labelled` rows have a `label`, and `judged` rows the teacher's probabilities as `goal`."""
    return [
        pl.DataFrame(
            [
                *_public(labelled, random),
                *(each for each in _added(judged, random) if random.random() < share),
            ],
            written.SCHEMA,
            orient="row",
        )
        for share in SHARES
    ]


def _added(judged: pl.DataFrame, random: Random) -> Iterator[Example]:
    ours = [
        example
        for file, times in WORDINGS.items()
        for template in written.templates(file) * times
        for example in written.examples(template, random)
    ]
    yield from (_vary_target(_dress(each, random), random) for each in ours)
    yield from _pairs(ours, random)
    for tagged, goal in judged.select("tagged", "goal").iter_rows():
        yield _vary_target(Example(tagged, None, None, goal), random)


def _public(labelled: pl.DataFrame, random: Random) -> Iterator[Example]:
    others = dict(labelled.group_by("text").agg(pl.col("target").drop_nulls()).iter_rows())
    for row in labelled.iter_rows(named=True):
        example = Example(row["tagged"], row["tag"], row["target"], written.GOALS[row["label"]])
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
