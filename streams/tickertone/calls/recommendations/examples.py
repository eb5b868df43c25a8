"""Calls joined to the recommendation that followed each."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, date, datetime, time
from typing import Annotated

import msgspec

from tickertone.calls.analysis import Analysis
from tickertone.calls.recommendations.grades import CLASSES
from tickertone.calls.recommendations.ratings import Rating, recommendation
from tickertone.errors import TickertoneError

FEWEST = 10
Tone = Annotated[float, msgspec.Meta(ge=-1, le=1)]


class Features(msgspec.Struct, frozen=True):
    """A call in which no question wins has 0 for the two majority tones."""

    argumentation: tuple[Tone, Tone, Tone]
    baseline: tuple[Tone]

    @classmethod
    def of(cls, analysis: Analysis) -> Features:
        overall, majority, weighted, baseline = (each or 0.0 for each in analysis.scores.values())
        return cls((overall, majority, weighted), (baseline,))


class Example(msgspec.Struct, frozen=True):
    ticker: str
    day: date
    features: Features
    rank: Annotated[int, msgspec.Meta(ge=0, lt=len(CLASSES))]


def label_calls(
    analyses: Iterable[Analysis], ratings: Iterable[Rating], days: int, label: str
) -> list[Example]:
    """The calls that ratings follow, oldest first.

    A call given twice counts once, or it could be tested on after being trained on. The copy with
    the lower scores is kept, so that the order of the files does not matter.
    """
    by_ticker = defaultdict(list)
    for rating in ratings:
        by_ticker[rating.ticker].append(rating)
    examples = []
    for analysis in analyses:
        call = analysis.transcript
        if call.ticker and call.day:
            after = call.held_at or datetime.combine(call.day, time.max, UTC)
            rank = recommendation(by_ticker[call.ticker], after, days, label)
            if rank is not None:
                examples.append(Example(call.ticker, call.day, Features.of(analysis), rank))
    distinct: dict[tuple[date, str], Example] = {}
    for each in sorted(examples, key=lambda e: (e.day, e.ticker, e.features.argumentation)):
        distinct.setdefault((each.day, each.ticker), each)
    if len(distinct) < FEWEST:
        raise TickertoneError(
            f"only {len(distinct)} calls have a rating for their ticker within {days} days:"
            f" at least {FEWEST} are needed"
        )
    return list(distinct.values())
