"""An earnings call, whatever layout it came in."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

Role = Literal["executive", "analyst", "operator"]


@dataclass(frozen=True)
class Participant:
    name: str
    role: Role
    title: str = ""
    """An executive's position or an analyst's firm, as the transcript gives it."""


@dataclass(frozen=True)
class Turn:
    speaker: Participant
    paragraphs: tuple[str, ...]


@dataclass(frozen=True)
class Transcript:
    """The operator's turns are gone, and `qa` opens with an analyst."""

    title: str
    ticker: str | None
    day: date | None
    held_at: datetime | None
    participants: tuple[Participant, ...]
    presentation: tuple[Turn, ...]
    qa: tuple[Turn, ...]
