"""Where a text names companies, worked out from the watchlist's tagged copy of it."""

import re
from collections.abc import Iterator

from tickertone.aspects.ontology import Concept
from tickertone.aspects.terms import Span
from tickertone.tickers.cashtags import CANDIDATE, read_cashtag

COMPANY = "Company"
TARGET = "TARGET"
"""The tag of a target that is no company of the watchlist."""

CASHTAG = re.compile(rf"(?<!\w){CANDIDATE.pattern}")


def company_spans(text: str, tagged: str) -> Iterator[Span]:
    """What stands in `text` in place of each cashtag of `tagged`. The rest of them is the same.

    >>> spans = company_spans("Acme Corp beat $bolt.", "$ACME beat $BOLT.")
    >>> [(start, end, concept.name) for start, end, concept in spans]
    [(0, 9, 'ACME'), (15, 20, 'BOLT')]
    """
    tags = list(_cashtags(tagged))
    start = tags[0][0] if tags else 0
    for at, (tag_start, tag_end, symbol) in enumerate(tags):
        if at + 1 == len(tags):
            end, between = len(text) - (len(tagged) - tag_end), ""
        else:
            between = tagged[tag_end : tags[at + 1][0]]
            as_written = text.startswith(tagged[tag_start:tag_end], start)
            end = text.find(between, start + (tag_end - tag_start if as_written else 1))
        if end <= start:
            return
        yield Span(start, end, Concept(symbol, COMPANY, symbol))
        start = end + len(between)


def _cashtags(tagged: str) -> Iterator[tuple[int, int, str]]:
    for found in CASHTAG.finditer(tagged):
        symbol, rest = read_cashtag(found[0])
        if symbol:
            yield found.start(), found.end() - len(rest), symbol
