"""Seeking Alpha text: lists of participants, then turns that open with a name alone on a line."""

import re
from itertools import pairwise

from tickertone.calls.layouts.draft import QA_HEADING, Draft, Speech, lines_of, list_role, name_key
from tickertone.calls.layouts.header import read_header
from tickertone.calls.transcript import Participant, Role

LABEL = re.compile(
    r"(?:(?P<side>[QA]) ?[-–—] ?)?(?P<name>.{1,60}?)(?:(?: [-–—]+ ?|[-–—]+ |[–—])(?P<title>.+))?"
)
SIDES: dict[str | None, Role] = {"Q": "analyst", "A": "executive"}
PARTICLE = re.compile(r"al|bin|d[aeiu]|de[lnr]|l[ae]|v[ao]n|for")  # "Analyst for NAME".
NAME_WORD = re.compile(r"[^\W\d][\w'’-]*|(?:\w\.)+|(?:Dr|Jr|Mrs?|Ms|Sr|St)\.|\(\w+\)")
NOT_SPEECH = re.compile(r"(?i)presentation|prepared remarks|end of q ?& ?a|call (start|end):.*")
PAGE_FOOTER = re.compile(r"(?im)^1\s+V\. Bearish\s*$|^Copyright policy:")
LONGEST_LABEL = 200


def read(text: str) -> Draft:
    lines = lines_of(PAGE_FOOTER.split(text, maxsplit=1)[0])
    start = next((n for n, line in enumerate(lines) if list_role(line) or line == "Operator"), 0)
    draft = read_header(lines[: start or 1])
    draft.listed, length = _participants(lines[start:])
    known = {"operator", *(name_key(each.name) for each in draft.listed)}
    for line in lines[start + length :]:
        awaited = bool(draft.speeches) and not draft.speeches[-1].paragraphs
        if QA_HEADING.fullmatch(line):
            draft.open_qa()
        elif NOT_SPEECH.fullmatch(line):
            continue
        elif speech := _speaker(line, known, strangers=not awaited):
            draft.speeches.append(speech)
        elif draft.speeches:
            draft.speeches[-1].paragraphs.append(line)
    return draft


def _participants(lines: list[str]) -> tuple[list[Participant], int]:
    """The lists, and their length in lines. They end where someone starts to speak."""
    listed: dict[str, Participant] = {}
    role: Role | None = None
    length = 0
    for line, below in pairwise([*lines, ""]):
        if heading := list_role(line):
            role = heading
        elif role and (entry := _entry(line, role)):
            # A name again, or without a title, opens a turn if speech follows it.
            if (name_key(entry.name) in listed or not entry.title) and _is_prose(below):
                break
            listed[name_key(entry.name)] = entry
        else:
            break
        length += 1
    return list(listed.values()), length


def _entry(line: str, role: Role) -> Participant | None:
    label = LABEL.fullmatch(line)
    if not label or line == "Operator" or NOT_SPEECH.fullmatch(line) or QA_HEADING.fullmatch(line):
        return None
    name, _, title = (label["name"], "", label["title"]) if label["title"] else line.partition(", ")
    return Participant(name, role, title.strip())


def _is_prose(line: str) -> bool:
    label = LABEL.fullmatch(line)
    if list_role(line) or line == "Operator" or NOT_SPEECH.fullmatch(line):
        return False
    return not (label and _is_name(label["name"].partition(", ")[0]))


def _speaker(line: str, known: set[str], *, strangers: bool) -> Speech | None:
    """The turn that this line opens. A name that no list has must at least look like one."""
    label = LABEL.fullmatch(line.removesuffix(":")) if len(line) <= LONGEST_LABEL else None
    if not label:
        return None
    name, title = label["name"], (label["title"] or "").strip()
    if title and not _is_title(title):
        return None
    if name_key(name) in known:
        if name[-1] in "?!," or (name.endswith(".") and not _is_name(name)):
            return None  # "Operator?" and a name with a full stop are things that people say.
    elif not (_is_name(name) and (strangers or label["side"])):
        return None
    return Speech(name, title, SIDES.get(label["side"]))


def _is_name(text: str) -> bool:
    """Whether this has the shape of a person's name.

    >>> [_is_name(each) for each in ("Ann B. de Lee", "AnnLee", "Thanks Ann.", "Okay", "Thank you")]
    [True, True, False, False, False]
    """
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).replace(", Jr", " Jr").split()
    return 2 <= len(words) <= 6 and all(
        PARTICLE.fullmatch(word) or (NAME_WORD.fullmatch(word) and not word[0].islower())
        for word in words
    )


def _is_title(text: str) -> bool:
    """Firms and positions are mostly capitalised, and sentences are not."""
    words = [word for word in text.split() if len(word) > 3]
    return not text.endswith("?") and 2 * sum(word.islower() for word in words) <= len(words)
