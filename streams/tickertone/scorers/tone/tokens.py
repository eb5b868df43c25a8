"""Text to tokens, each with the word that the vocabulary lists it under."""

import re
from collections.abc import Iterator

UNKNOWN = "<unknown>"
COMPANY = "<company>"
LINK = "<link>"
LINKS = ("https://", "http://", "pic.twitter.com/", "www.")
SENTENCE_ENDS = ("<stop>", "<shout>", "<question>", "<dots>", "<line>")
NUMBERS = ("<minus>", "<plus>", "<percent>", "<money>", "<number>")

_DIGITS = r"\.?[0-9]+(?:[.,][0-9]+)*"
# The first pattern to match names the token, as `<name>`. What matches none is dropped.
_KINDS = {
    "link": rf"(?:{'|'.join(map(re.escape, LINKS))}).*",
    "code": r"<[\w.=]+>|\[n[A-Z0-9]+\]|&\w+;",  # Reuters' codes, and HTML entities
    "word": r"(?:[A-Z]\.){2,}|(?:Inc|Corp|Co|Ltd|Rs|[Vv]s|[Ee]st|Mr)\."
    r"|[^\W\d_]+(?:['’][tT]\b)?|['’](?:s|m|d|re|ve|ll)\b"
    r"|:-?[()]|[,;:&%←-⯿\U0001f300-\U0001f3fa\U0001f400-\U0001faff]",
    "company": r"\$(?:[A-Za-z][A-Za-z0-9]*|[0-9]+\.[A-Z]{1,2})(?:[.=-][A-Z]{1,4}\b)*",
    "user": r"@\w+:?",
    "minus": rf"(?<![\w%-])(?:[-−–][$€£]?|[$€£]-){_DIGITS}%?",
    "plus": rf"(?<!\w)\+[$€£]?{_DIGITS}%?",
    "percent": rf"{_DIGITS}%",
    "call": rf"\$?{_DIGITS}[cC]\b",
    "put": rf"\$?{_DIGITS}[pP]\b",
    "money": rf"[$€£]{_DIGITS}",
    "year": r"(?:19|20)[0-9]{2}\b(?![.,][0-9])",
    "number": _DIGITS,
    "question": r"\?[?!]*",
    "shout": r"!+",
    "dots": r"\.{2,}|…",
    "stop": r"\.",
    "line": r"¶",
    "dash": r"[—–|]|--+|^-$",
}
_TOKEN = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _KINDS.items()))
_STRETCHED = re.compile(r"(.)\1\1+")


def chunks(text: str) -> list[str]:
    """The runs between spaces. No token spans two of them, so each can be read once."""
    return text.replace("\n", " ¶ ").split()


def tokens(chunk: str) -> Iterator[tuple[str, str]]:
    """Each token as written, and its word.

    >>> [word for chunk in chunks("Don’t buy $ACME (-4.5%)!!") for _, word in tokens(chunk)]
    ['dont', 'buy', '<company>', '<minus>', '<shout>']
    """
    for found in _TOKEN.finditer(chunk):
        if found.lastgroup == "word":
            yield found[0], found[0].lower().replace("’", "'").replace(".", "").replace("'t", "t")
        elif found.lastgroup != "code":
            yield found[0], f"<{found.lastgroup}>"


def unstretched(word: str) -> list[str]:
    """What a word may be without its repeated letters.

    >>> unstretched("mooooon")
    ['moon', 'mon']
    """
    if not _STRETCHED.search(word):
        return []
    return [_STRETCHED.sub(r"\1\1", word), _STRETCHED.sub(r"\1", word)]
