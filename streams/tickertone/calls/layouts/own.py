"""Tickertone's own JSON shape, for calls from any other source."""

from datetime import date, datetime
from typing import Annotated

import msgspec

from tickertone.calls.layouts.draft import Draft, Speech, lines_of
from tickertone.calls.transcript import Role
from tickertone.errors import TickertoneError


class JsonTurn(msgspec.Struct):
    """What one speaker says. Each line of `text` is a paragraph."""

    speaker: str
    role: Role
    text: str
    title: str = ""


class JsonCall(msgspec.Struct):
    """One earnings call."""

    qa: list[JsonTurn]
    presentation: list[JsonTurn] = []
    title: str = ""
    ticker: str | None = None
    day: date | None = None
    held_at: Annotated[datetime, msgspec.Meta(tz=True)] | None = None


def read(text: str) -> Draft:
    try:
        call = msgspec.json.decode(text, type=JsonCall)
    except (msgspec.DecodeError, RecursionError) as error:
        raise TickertoneError(f"not a call in tickertone's JSON shape: {error}") from error
    return Draft(
        title=call.title,
        symbol=call.ticker,
        when=call.held_at or call.day,
        speeches=[
            Speech(turn.speaker, turn.title, turn.role, lines_of(turn.text))
            for turn in call.presentation + call.qa
        ],
        qa_start=len(call.presentation),
    )
