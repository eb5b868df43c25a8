"""Brokers' names for their grades, on the five-class scale."""

import re

CLASSES = ("strong buy", "buy", "hold", "sell", "strong sell")
_NAMES = {
    "strong buy": "top pick, conviction buy, action list buy, strong outperform",
    "buy": (
        "outperform, outperformer, overweight, positive, accumulate, add, above average,"
        " attractive, moderate buy, speculative buy, long-term buy, trading buy"
    ),
    "hold": (
        "neutral, perform, performer, weight, equal weight, in-line, fair value, mixed, average"
    ),
    "sell": (
        "underperform, underperformer, underweight, negative, reduce, below average, cautious,"
        " moderate sell, trading sell, weak hold, avoid"
    ),
    "strong sell": "conviction sell",
}


def _key(grade: str) -> str:
    """What a grade is measured against makes no difference: Sector Perform is Market Perform."""
    return re.sub(r"^(market|mkt|sector|peer|industry)|[^a-z]", "", grade.strip().lower())


_RANKS = {
    _key(name): rank
    for rank, label in enumerate(CLASSES)
    for name in (label, *_NAMES[label].split(","))
}


def rank_of(grade: str) -> int | None:
    """The grade's index in `CLASSES`, or None if it is unknown.

    >>> [CLASSES[rank_of(each)] for each in ("Top Pick", "Sector Outperform", "Equal-Weight")]
    ['strong buy', 'buy', 'hold']
    """
    return _RANKS.get(_key(grade))
