"""Read a transcript in any layout."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PurePath

from tickertone.calls.layouts import read_draft
from tickertone.calls.roles import assign_roles
from tickertone.calls.transcript import Transcript, Turn
from tickertone.errors import TickertoneError
from tickertone.tickers import Watchlist

STAGE_DIRECTION = re.compile(r"[\[(][^\])]{1,40}[\])]\.?")
NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1b\x7f]")
LEGAL_FORM = re.compile(r"\b(the|inc|corp|corporation|co|company|plc|ltd|com)\b|\W")
SYMBOL_IN_NAME = re.compile(r"(?<![^\W_])[A-Z]{1,5}(?:\.[A-Z]{1,2})?(?![^\W_])")
MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"
NOT_SYMBOLS = {"CALL", "COPY", "FINAL", "FY", "QA", "HTML", "JSON", "TXT", *MONTHS.split()}
YEARS = range(1900, 2200)
"""A date outside these is taken as unstated."""


class Reader:
    def __init__(self, watchlist: Watchlist) -> None:
        self._latest = watchlist.latest
        self._by_name: Mapping[str, str] = {
            _bare(name): ticker
            for ticker, company in watchlist.companies.items()
            for name in company.all_names
        }

    def read(self, text: str, file: str = "") -> Transcript:
        """Raise `TickertoneError` unless the text is a call in which an analyst gets an answer."""
        draft = read_draft(NOT_TEXT.sub("", text))
        if not draft.speeches:
            raise TickertoneError(
                "no speakers found: expected a Seeking Alpha, StreetEvents, Motley Fool or JSON"
                " transcript of an earnings call"
            )
        participants, turns = assign_roles(draft)
        asking = [
            n for n, turn in enumerate(turns) if turn.speaker.role == "analyst" and _said(turn)
        ]
        # A heading that is missing, or below the last question, leaves the first analyst to tell.
        after_heading = [n for n in asking if n >= (draft.qa_start or 0)]
        start = min(after_heading or asking, default=len(turns))
        qa = _spoken(turns[start:])
        if not any(turn.speaker.role == "executive" for turn in qa):
            raise TickertoneError("no Q&A: no analyst asks a question that is answered")
        when = draft.when if draft.when and draft.when.year in YEARS else None
        return Transcript(
            title=draft.title,
            ticker=self._ticker(draft.symbol or self._by_name.get(_bare(draft.company)), file),
            day=when.date() if isinstance(when, datetime) else when,
            held_at=when.astimezone(UTC) if isinstance(when, datetime) else None,
            participants=tuple(participants),
            presentation=_spoken(turns[:start]),
            qa=qa,
        )

    def _ticker(self, stated: str | None, file: str) -> str | None:
        """The file's name fills a gap, or picks the share class: GOOGL where the text says GOOG."""
        named = symbol_in_name(file)
        symbol = named if not stated or (named and named[:-1] == stated) else stated
        return self._latest(symbol) if symbol else None


def symbol_in_name(file: str) -> str | None:
    """The one word of a file's name that is written like a symbol.

    >>> [symbol_in_name(each) for each in ("2020-Apr-30-ACME.txt", "BRK.B_Q1.txt", "call.txt")]
    ['ACME', 'BRK.B', None]
    """
    symbols = set(SYMBOL_IN_NAME.findall(PurePath(file).name)) - NOT_SYMBOLS
    return symbols.pop() if len(symbols) == 1 else None


def _bare(company: str) -> str:
    return LEGAL_FORM.sub("", company.casefold())


def _said(turn: Turn) -> tuple[str, ...]:
    return tuple(each for each in turn.paragraphs if each and not STAGE_DIRECTION.fullmatch(each))


def _spoken(turns: list[Turn]) -> tuple[Turn, ...]:
    kept = (replace(each, paragraphs=_said(each)) for each in turns)
    return tuple(each for each in kept if each.paragraphs and each.speaker.role != "operator")
