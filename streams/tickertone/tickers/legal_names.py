"""Turn a directory's legal names into companies that do not flood everyday text."""

import re
from collections.abc import Iterable
from pathlib import Path

from tickertone.settings.companies import Company
from tickertone.tickers.watchlist import Watchlist

SYMBOL = re.compile(r"[A-Z]{1,5}(?:\.[ABC])?")
NOISE = re.compile(r"(?i)\s*[/\\](?!S\b).*|\s*\(.*?\)|^the\s|[,.]$|[^\w\s&',./-]")
# These make a company of any word before them. "Group" and "Limited" do not.
LEGAL_FORM = re.compile(r"(?i)(.*?),? (inc|incorporated|corp|corporation|ltd|plc|llc)")
ENDING = re.compile(
    r"(?i)[\s,&]+(?:and )?(?:inc|incorporated|corp|corporation|ltd|limited|p\.?l\.?c|l\.?l\.?c"
    r"|co|company|companies|cos|holdings?|group"
    r"|l\.?p|s\.?a|n\.?v|ag|se|ab|asa|s\.?p\.?a|a[ /]s)\.?$"
)
SAME_FORM = {"corp": "Corporation", "corporation": "Corp", "incorporated": "Inc"}


def new_companies(listings: Iterable[tuple[str, str]], known: Watchlist) -> dict[str, Company]:
    """A company for each issuer that is not known yet, under the first of its symbols."""
    issuers: dict[str, list[str]] = {}
    for symbol, title in listings:
        ticker, name = known.latest(symbol), " ".join(NOISE.sub("", title).split()).rstrip(".")
        if SYMBOL.fullmatch(ticker) and 0 < len(name) < 150:
            issuers.setdefault(name, []).append(ticker)

    # "Bancorp Inc" ends a hundred other names, and would match with every one of them.
    taken = {tail for name in issuers for each in (name, _bare(name)) for tail in _tails(each)}

    def claim(*names: str) -> tuple[str, ...]:
        free = [each for each in names if _key(each) not in taken and not known.ticker_named(each)]
        taken.update(map(_key, free))
        return tuple(free)

    ordinary = set(Path(__file__).with_name("ordinary_words.txt").read_text("utf-8").split())
    companies: dict[str, Company] = {}
    # Five letters mark an over-the-counter line: an exchange listing has first claim on a name.
    for name, tickers in sorted(issuers.items(), key=lambda each: len(each[1][0]) == 5):
        if any(each in known.companies for each in tickers) or tickers[0] in companies:
            continue
        full, bare = claim(*_full_names(name)), _bare(name)
        if " " in bare:
            companies[tickers[0]] = Company(names=full, ambiguous_names=claim(bare))
        else:
            distinct = len(bare) > 3 and bare.lower() not in ordinary
            short = [bare] if distinct else [name] if name != bare else []
            companies[tickers[0]] = Company(names=full, common_names=claim(*short))
    return companies


def _full_names(name: str) -> list[str]:
    """The spellings that end in a legal form.

    >>> _full_names("GAP, INC"), _full_names("News Corp"), _full_names("On Holding AG")
    (['GAP, INC'], ['News Corp', 'News Corporation'], [])
    """
    if not (found := LEGAL_FORM.fullmatch(name)):
        return []
    other = SAME_FORM.get(found[2].lower())
    return [name, f"{found[1]} {other}"] if other else [name]


def _bare(name: str) -> str:
    """The name without its endings.

    >>> _bare("Sany Heavy Industries Co., Ltd")
    'Sany Heavy Industries'
    """
    while (shorter := ENDING.sub("", name)) != name:
        name = shorter
    return name


def _key(name: str) -> str:
    return " ".join(re.findall(r"\w+", name.lower()))


def _tails(name: str) -> list[str]:
    words = _key(name).split()
    return [" ".join(words[start:]) for start in range(1, len(words))]
