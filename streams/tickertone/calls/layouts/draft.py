"""What a layout states about a call, and the wording that the layouts share."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime

from tickertone.calls.transcript import Participant, Role

QA_HEADING = re.compile(r"(?i)(questions?|q)\W{0,3}(and|&)\W{0,3}(answers?|a)(\W{0,3}session)?:?")
EXECUTIVES_HEADING = re.compile(
    r"(?i)(executives?|(company|corporate) (participi?ants?|representatives?)):?"
)
ANALYSTS_HEADING = re.compile(r"(?i)(analysts|conference (call )?participi?ants?):?")
OFFICER = re.compile(r"(?i)\b(chief|chair(man|woman)?|C[EFOT]O|investor relations|treasurer)\b")


@dataclass
class Speech:
    """One turn. `role` is set only where the layout states it beside the name."""

    name: str
    title: str = ""
    role: Role | None = None
    paragraphs: list[str] = field(default_factory=list)


@dataclass
class Draft:
    title: str = ""
    company: str = ""
    symbol: str | None = None
    when: datetime | date | None = None
    listed: list[Participant] = field(default_factory=list)
    speeches: list[Speech] = field(default_factory=list)
    qa_start: int | None = None
    """How many speeches come before the Q&A heading, if there is one."""

    def open_qa(self) -> None:
        if self.qa_start is None:
            self.qa_start = len(self.speeches)


def lines_of(text: str) -> list[str]:
    """The lines that hold something, with single spaces."""
    return [" ".join(words) for line in text.splitlines() if (words := line.split())]


def list_role(line: str) -> Role | None:
    """The role of the people under this line, if it heads a list of participants."""
    if EXECUTIVES_HEADING.fullmatch(line):
        return "executive"
    return "analyst" if ANALYSTS_HEADING.fullmatch(line) else None


def name_key(name: str) -> str:
    """A name without the spacing, case and punctuation that vary within one transcript.

    >>> name_key("Ann O’Neil") == name_key("AnnO'Neil")
    True
    """
    return "".join(filter(str.isalnum, name.casefold()))
