"""Whether a name means its company, from the kind of post, its capitals and its sentence."""

import re

from msgspec import Struct

from tickertone.tickers import cues
from tickertone.tickers.spellings import AMBIGUOUS, NAME, Name

# The flags that say what kind of post a text is.
HAS_SYMBOLS, NEWS, FINANCE_FORUM = 1, 2, 4
TRADING = HAS_SYMBOLS | FINANCE_FORUM

# The possessive, if there is one, and the next two words. They are not folded.
NEXT_WORDS = re.compile(
    r"((?:'|’)[sS]?(?!\w))?(?:(?: +|,? (?=I[Nn][Cc]\b))([\w&$]+)(?: ([\w$]+))?)?".encode()
)
PREVIOUS_WORD = re.compile(rb"([A-Za-z][\w-]*) +\Z")
SENTENCE_CASE = re.compile(rb" (?!http|with|from|into|over|than|amid|after|that)[a-z]{4}")
LIST_GOES_ON = re.compile(rb"(?:,| and| &| vs\.?) [A-Z]")
NOT_THE_COMPANY = cues.VENUE | cues.VENUE_PARTS | cues.OTHER_THINGS | cues.BEFORE_SURNAME
INITIALS = re.compile(rb"(?:\b[A-Z]|\bMrs?|\bMs|\bDr|\bSt|\bSen|\bRep|\bGov)\. \Z")


class Hit(Struct, gc=False):
    """Some words that spell a name or a symbol, and what is near them."""

    written: str
    before: bytes
    """The folded text before them."""
    after: bytes
    data: bytes
    """The whole batch as written, in which they run from `start` to `end`."""
    start: int
    end: int
    low: int
    high: int
    post: int
    """The flags for the kind of post."""

    def neighbours(self) -> tuple[bytes, bytes]:
        """Return the folded word on either side, or none if more than a space comes between."""
        return self.before[:-1].rpartition(b" ")[2], self.after[1:].partition(b" ")[0]

    def is_exception(self, name: Name) -> bool:
        """Say whether the words are part of one of the company's `not_names`."""
        before, after = self.before, self.after
        return any(before.endswith(one) and after.startswith(two) for one, two in name.exceptions)

    def near(self, words: frozenset[bytes]) -> bool:
        """Say whether one of these folded words is on either side."""
        return not (words.isdisjoint(self.after.split()) and words.isdisjoint(self.before.split()))

    def next_words(self) -> tuple[bytes, bytes, bytes]:
        """Any possessive ending, and the two words that follow within the same phrase."""
        return NEXT_WORDS.match(self.data, self.end, self.high).groups(b"")  # type: ignore[union-attr,return-value]

    def previous_word(self) -> bytes:
        """Return the word before, as written, unless punctuation comes between."""
        found = PREVIOUS_WORD.search(self.data, max(self.low, self.start - 20), self.start)
        return found[1] if found else b""

    def starts_sentence(self) -> bool:
        """Say whether it begins the post, or follows a full stop, a colon, a tag or the like."""
        before = self.data[max(self.low, self.start - 24) : self.start].rstrip(b" \"'#*")
        last = before.rpartition(b" ")[2]
        if last[-1:].isalnum():
            return last.startswith((b"$", b"@")) or last.lower() in cues.OPENING
        return not last.endswith((b",", b"&", b"(", b"/")) and not INITIALS.search(before + b" ")

    def in_sentence_case(self) -> bool:
        """Say whether the words around are in lower case, so that a capital marks a name."""
        low, high = max(self.low, self.start - 40), min(self.high, self.end + 30)
        return bool(SENTENCE_CASE.search(self.data, low, high))


def doubts(name: Name) -> frozenset[bytes] | None:
    """A shortcut for most hits: the only neighbours that can make `means_company` false.

    It holds for a name written in its usual way in a financial post, and for the surest kind of
    name anywhere. Other names have no such shortcut.
    """
    if name.company.broker or name.kind > AMBIGUOUS:
        return None
    if name.kind == NAME:
        return name.doubts
    return None if name.company.small else name.doubts | NOT_THE_COMPANY


def means_company(name: Name, hit: Hit) -> bool:
    """Say whether a name means its company. The more ordinary the name, the more it needs."""
    previous, following = hit.neighbours()
    if (previous in name.doubts or following in name.doubts) and hit.is_exception(name):
        return False
    if name.kind == NAME:
        return True
    if hit.written != name.written and (
        not hit.written.isupper() if name.initials else hit.written.rpartition(" ")[2].islower()
    ):
        return _lower_case_name(name, hit, previous)
    if name.kind == AMBIGUOUS and not name.company.small:
        return _well_known_name(name, hit, previous, following)
    symbol = b"(%s)" % name.ticker.encode()
    if hit.data.find(symbol, hit.end, min(hit.high, hit.end + 40)) > 0:
        return True
    return _ordinary_name(name, hit) or hit.near(name.context)


def _lower_case_name(name: Name, hit: Hit, previous: bytes) -> bool:
    """Traders write "apple stock" and "bought netflix", but "price target" is no company."""
    if name.kind != AMBIGUOUS or (name.company.small and " " in hit.written):
        owned = cues.LEGAL_FORMS if name.company.small else cues.OWNED
        return hit.next_words()[1].lower() in owned and previous not in cues.DETERMINERS
    if hit.next_words()[1].lower() in cues.OWNED:
        return True
    plain = name.company.small or name.initials or " " in hit.written
    if plain or previous in cues.DETERMINERS or previous in cues.VENUE:
        return False
    return bool(hit.post & TRADING) or hit.near(cues.TRADING)


def _well_known_name(name: Name, hit: Hit, previous: bytes, following: bytes) -> bool:
    """A name such as Apple or Facebook is the company, unless it is where one posts or shops."""
    if following in cues.VENUE_PARTS or previous in cues.BEFORE_SURNAME:
        return False
    if following in cues.OTHER_THINGS and hit.next_words()[1][:1].isupper():
        return False
    if previous in cues.VENUE:
        if cues.POSTED_ON.search(hit.before[-30:]):
            return False
        return bool(hit.post) or following in cues.BUSINESS or hit.near(cues.TRADING)
    if hit.post or hit.before.endswith(cues.PRECEDING):
        return True
    _, word, second = map(bytes.lower, hit.next_words())
    if _is_news_verb(word, second):
        return True
    if hit.starts_sentence() and (_may_be_verb(word) or _starts_list(hit)):
        return True
    return hit.near(cues.NEARBY) or hit.near(name.context)


def _ordinary_name(name: Name, hit: Hit) -> bool:
    """A word such as Target, or a name that few know, must read as the whole of a proper name."""
    possessive, written, second = hit.next_words()
    word, second = written.lower(), second.lower()
    first, sentence_case = hit.starts_sentence(), hit.in_sentence_case()
    previous = b"" if first else hit.previous_word()
    distinct, small = name.kind == AMBIGUOUS, name.company.small
    if sentence_case and previous[:1].isupper() and previous.lower() not in cues.DESCRIBING:
        return distinct and word in cues.BUSINESS  # The end of a longer name: Harrison Ford.
    if hit.before.endswith(cues.PRECEDING) and not (written[:1].isupper() and sentence_case):
        return distinct or not small or word in cues.LEGAL_FORMS or sentence_case
    if word in cues.LEGAL_FORMS:
        return distinct or not small or not previous[:1].isupper()
    if not distinct and previous.lower() in cues.DETERMINERS:
        return False
    if word in cues.FOLLOWING:
        # "Growth Stock" and "Quantum Earnings" are as likely to be themes.
        return distinct or not small or first or (sentence_case and word == written)
    if written in cues.COMPANY_WORDS and (distinct or not small):
        return True
    if sentence_case and written[:1].isupper() and not possessive:
        return False  # The start of a longer name: Delta Force.
    if first and _is_news_verb(word, second) and (distinct or not small):
        return True
    if not (hit.post or hit.near(cues.NEARBY)):
        return False
    if distinct:
        return True
    if small:
        phrase = " " in hit.written and sentence_case
        return phrase or (first and _is_news_verb(word, second))
    if not first:
        return sentence_case and not INITIALS.search(hit.data[hit.start - 6 : hit.start])
    if possessive or word in cues.OTHER_VERBS or _may_be_verb(word) or _starts_list(hit):
        return True
    return word not in cues.PREPOSITIONS and not cues.NEARBY.isdisjoint(hit.after.split()[:4])


def _is_news_verb(word: bytes, second: bytes) -> bool:
    """Say whether the next words are like "cuts", "to cut" or "will cut"."""
    return word in cues.DOES or (word in cues.AUXILIARIES and second in cues.VERBS)


def _may_be_verb(word: bytes) -> bool:
    """Say whether a word has the form of a verb after its subject, whatever the verb."""
    inflected = len(word) > 3 and word.endswith((b"s", b"ed")) and not word.endswith(b"ss")
    return inflected or word in cues.AUXILIARIES


def _starts_list(hit: Hit) -> bool:
    return bool(LIST_GOES_ON.match(hit.data, hit.end, hit.high))
