"""Decide who is an executive, who an analyst and who the operator.

Transcripts misspell names and list people wrongly or not at all, so evidence is taken in order:
what the turn's label says, whom the operator puts through and who presents, the lists of
participants, and last who spoke before.
"""

import re
from difflib import get_close_matches

from tickertone.calls.layouts.draft import OFFICER, Draft, Speech, name_key
from tickertone.calls.transcript import Participant, Role, Turn

OPERATOR = re.compile(r"(conference)?(call)?(operator|moderator|facilitator)|editor")
NAMELESS = re.compile(r"unidentified|unknown|unverified|analyst")
FROM_COMPANY = re.compile(r"company|corporate|executive|representative|management")
FROM_OUTSIDE = re.compile(r"analyst|attendee|audience|caller|participant|shareholder")
CALLS_ON_ANALYST = re.compile(
    r"(?i)\b(first|next|last|final|another) (question|caller|person)|\bquestion (comes |is )?from"
    r"|\bline of\b"
)
HANDS_BACK = re.compile(r"(?i)\b(closing|concluding|no (further|more)|(back|over) to)\b")
MOST_SPEAKERS = 200
"""Misspellings are sought among this many people, so that time stays linear."""


class _Floor:
    """Follows the conversation, to tell whether a new voice has been invited to ask."""

    def __init__(self) -> None:
        self.in_qa = False
        self._open = False
        self._announcement = ""

    def hear(self, turn: Turn, *, opening: bool) -> None:
        ending, role = " ".join(turn.paragraphs)[-300:], turn.speaker.role
        announces = role == "operator" and not opening and not HANDS_BACK.search(ending)
        calls = role != "analyst" and not opening and CALLS_ON_ANALYST.search(ending)
        self.in_qa |= role == "analyst"
        self._open = bool(calls) or (announces and self.in_qa)
        if role != "executive":
            self._announcement = ending.casefold() if announces else ""

    def announced(self, name: str) -> bool:
        """Whether the operator has just put this person through."""
        in_full = name_key(name) in name_key(self._announcement)
        return in_full or _surname(name) in re.findall(r"[\w-]+", self._announcement)

    def invites(self, name: str) -> bool:
        return self._open or self.announced(name)


def assign_roles(draft: Draft) -> tuple[list[Participant], list[Turn]]:
    """Everyone who is listed or speaks, and a turn for each of the draft's speeches."""
    people = {name_key(each.name): each for each in draft.listed}
    heard: set[str] = set()
    floor = _Floor()
    turns: list[Turn] = []
    for number, speech in enumerate(draft.speeches):
        floor.in_qa |= number == draft.qa_start
        key, invited = name_key(speech.name), floor.invites(speech.name)
        if OPERATOR.fullmatch(key) or speech.role == "operator":
            speaker = Participant(speech.name, "operator")
        elif NAMELESS.match(key):
            speaker = Participant(speech.name, speech.role or _nameless(key, invited), speech.title)
        else:
            key = key if key in people or speech.role else _same_person(speech, people, invited)
            known = people.get(key, Participant(speech.name, "analyst" if invited else "executive"))
            role = known.role
            if key not in heard and floor.announced(speech.name) and floor.in_qa:
                role = role if OFFICER.search(known.title) else "analyst"
            elif key not in heard and not invited and number < (draft.qa_start or 0):
                role = "executive"
            speaker = Participant(known.name, speech.role or role, known.title or speech.title)
            people[key] = speaker
            heard.add(key)
        turns.append(Turn(speaker, tuple(speech.paragraphs)))
        floor.hear(turns[-1], opening=number == 0 and not floor.in_qa)
    everyone = dict.fromkeys(
        people.get(name_key(each.name), each)
        for each in (*draft.listed, *(turn.speaker for turn in turns))
        if each.name and each.role != "operator" and not OPERATOR.fullmatch(name_key(each.name))
    )
    return list(everyone), turns


def _nameless(key: str, invited: bool) -> Role:
    if FROM_COMPANY.search(key):
        return "executive"
    return "analyst" if invited or FROM_OUTSIDE.search(key) else "executive"


def _same_person(speech: Speech, people: dict[str, Participant], invited: bool) -> str:
    """The key of whoever this is another spelling of, or else the name's own key."""
    key = name_key(speech.name)
    if len(people) > MOST_SPEAKERS:
        return key
    candidates = [each for each in people if not invited or people[each].role == "analyst"]
    if close := get_close_matches(key, candidates, 1, cutoff=0.85):
        return close[0]
    namesakes = [
        each for each in candidates if _surname(people[each].name) == _surname(speech.name)
    ]
    return namesakes[0] if len(namesakes) == 1 else key


def _surname(name: str) -> str:
    return "".join(re.findall(r"[\w-]+", name.casefold())[-1:])
