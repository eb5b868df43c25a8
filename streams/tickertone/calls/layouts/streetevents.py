"""Thomson Reuters, Refinitiv and LSEG StreetEvents text: `Name,  Firm - Role    [n]` opens a turn.

A "Brief" has an editor's outline in place of the presentation. The outline stands in for it.
"""

import re
from collections import Counter

from tickertone.calls.layouts.draft import QA_HEADING, Draft, Speech, lines_of, list_role, name_key
from tickertone.calls.layouts.header import read_header
from tickertone.calls.transcript import Participant, Role

TURN = re.compile(r"(?P<name>[^,]{1,120}?) ?(?:,(?P<title>.{0,300}))? \[\d{1,4}\]")
FIRST_TURN = re.compile(r"(?m)[ \t]\[[12]\][ \t\r]*$")
RULE = re.compile(r"[-=]{5,}")
AUDIO_MARK = re.compile(r"<Sync [^<>]*>")
BANNER = re.compile(r"StreetEvents|V E R S I O N")
BODY_HEADING = re.compile(r"(?i)presentation|transcript|overview|financial data")
FOOTER = re.compile(r"(?i)definitions|disclaimer")
OUTLINE_HEADING = "PRESENTATION SUMMARY"
OUTLINE_SUBPOINT = re.compile(r"[\r\n] {8,}\d+\.")
COMPANY = re.compile(r"\b20\d\d (.+?) (?:Earnings|Results|Sales|Conference)\b")


def recognises(text: str) -> bool:
    return FIRST_TURN.search(text) is not None


def read(text: str) -> Draft:
    if OUTLINE_HEADING in text:
        text = OUTLINE_SUBPOINT.sub("", text)  # A point and those under it are one paragraph.
    lines = [line for line in lines_of(AUDIO_MARK.sub("", text)) if not RULE.fullmatch(line)]
    lists = next((n for n, line in enumerate(lines) if list_role(line) or _opens_body(line)), 0)
    body = next((n for n, line in enumerate(lines) if _opens_body(line)), 0)
    draft = read_header([line for line in lines[:lists] if not BANNER.search(line)])
    draft.symbol = None  # The layout states none: brackets are part of the company's name.
    draft.company = company[1] if (company := COMPANY.search(draft.title)) else ""
    draft.listed = _participants(lines[lists:body])
    firms = Counter(_firm(each.title) for each in draft.listed if each.role == "executive")
    own_firm = max(filter(None, firms), key=firms.__getitem__, default=name_key(draft.company))
    for line in lines[body:]:
        if line.endswith("]") and (turn := TURN.fullmatch(line)):
            name, title = _name_and_title(turn["name"], turn["title"] or "")
            draft.speeches.append(Speech(name, title, _role(title, own_firm)))
        elif line == OUTLINE_HEADING:
            draft.speeches.append(Speech("", role="executive"))
        elif QA_HEADING.fullmatch(line):
            draft.open_qa()
        elif draft.speeches:
            if FOOTER.fullmatch(line):
                break
            draft.speeches[-1].paragraphs.append(line)
    return draft


def _opens_body(line: str) -> bool:
    return any(pattern.fullmatch(line) for pattern in (BODY_HEADING, QA_HEADING, TURN))


def _participants(lines: list[str]) -> list[Participant]:
    listed = []
    role: Role | None = None
    for line, below in zip(lines, [*lines[1:], ""], strict=False):
        role = list_role(line) or role
        if role and line.startswith("* "):
            untitled = below.startswith("* ") or list_role(below)
            name, title = _name_and_title(line[2:], "" if untitled else below)
            listed.append(Participant(name, role, title))
    return listed


def _name_and_title(name: str, title: str) -> tuple[str, str]:
    """People unknown to the publisher are written `Name;Firm;Role`, with an empty title."""
    name, *details = name.split(";")
    return name.strip(), title.strip(" -") or " - ".join(part.strip() for part in details)


def _firm(title: str) -> str:
    firm, dash, _ = title.partition(" - ")
    return name_key(firm) if dash else ""


def _role(title: str, own_firm: str) -> Role | None:
    """The firm outranks the lists, which now and then hold someone on the wrong side."""
    if own_firm and _firm(title) == own_firm:
        return "executive"
    return "analyst" if title.endswith("- Analyst") or "Research Division" in title else None
