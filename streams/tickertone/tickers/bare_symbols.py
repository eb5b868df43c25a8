"""Symbols without a dollar sign, as in "GME calls" and "Alcoa (AA)"."""

import re

from tickertone.tickers import cues
from tickertone.tickers.cashtags import read_cashtag
from tickertone.tickers.context import TRADING, Hit
from tickertone.tickers.spellings import Name
from tickertone.tickers.texts import fold

# The rest of a longer symbol or code: BA.L, ETH/USD, F-35.
RUNS_ON = re.compile(rb"(?:\.[A-Z]{1,3}\b|-[A-Z]{1,2}\b|[-/]USD[TC]?\b|-\d+|:[A-Z]{2}\b)+")
RUNS_FROM = re.compile(rb"\w[.:^=-]\Z|[A-Z]{2}: \Z|\^\Z")
LOWER_CASE = re.compile(rb"(?<![!-~])(?!http|www|[@#])[!-~]*?[a-z]")
WORD = re.compile(rb"[\w&]+")
OPTION = re.compile(rb" \$?\d+(?:\.\d+)?[cp]\b| \d\d?/\d\d? ")


def bare_symbol(name: Name, hit: Hit) -> tuple[int, str] | None:
    """Return where a bare symbol ends, and how it is stored, if these words are one."""
    symbol, data, start, end = name.written, hit.data, hit.start, hit.end
    if hit.written != symbol or RUNS_FROM.search(data, start - 4, start):
        return None
    bracketed = data[start - 1] in b"(<["
    if rest := RUNS_ON.match(data, end, hit.high):
        whole, unread = read_cashtag(f"${symbol}{rest[0].decode()}")
        if not whole or unread or data[end] != ord("."):
            return None
        if bracketed:  # As Reuters writes: (BA.N), <BA.L>.
            return rest.end(), whole
        symbol, end = whole, rest.end()
    elif bracketed and data[end] in b")>]":
        if _follows_own_name(name, hit):
            return end, symbol
        if not hit.post & TRADING and (name.company.small or len(symbol) < 4):
            return None  # It abbreviates the words before it.
    if symbol.lower() in cues.NOT_SYMBOLS or len(symbol) < 2:
        return None
    if not LOWER_CASE.search(data, hit.low, hit.high):
        return None  # Capitals say nothing in a post that is all in capitals.
    if hit.is_exception(name):
        return None
    return (end, symbol) if _has_context(name, hit) else None


def _has_context(name: Name, hit: Hit) -> bool:
    """Judge a symbol by its context. NVDA needs none, and a word such as SNAP needs most."""
    company, long = name.company, len(name.written) > 3
    if company.distinct_symbol and long and not company.small:
        return True
    if company.small and hit.data[hit.start - 1] == ord("#"):
        return False  # A hashtag is as often a coin or a campaign.
    if company.distinct_symbol:
        if hit.post & TRADING or (hit.post and (long or not company.small)):
            return True
        if not hit.post and hit.near(cues.TRADING if company.small else cues.TRADERS_TALK):
            return True
    word, previous = hit.next_words()[1], hit.previous_word()
    if not company.distinct_symbol and len(previous) > 1 and previous.isupper():
        return False  # A few words are shouted.
    if word in cues.TRADED or OPTION.match(hit.data, hit.end, hit.high):
        return True
    if word.lower() in cues.FOLLOWING and not word.isupper():
        return not company.small or (company.distinct_symbol and long)
    return company.distinct_symbol and not company.small and word.lower() in cues.DOES


def _follows_own_name(name: Name, hit: Hit) -> bool:
    """Say whether the first word of one of the company's names comes shortly before, as a name."""
    before = hit.data[max(hit.low, hit.start - 60) : hit.start]
    written = {word.lower() for word in WORD.findall(before) if not word.islower()}
    names = (name.company.name, *name.company.all_names)
    return any(word in written for each in names for word in fold(each).split()[:1])
