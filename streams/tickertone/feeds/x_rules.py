"""The filtered stream's rules: one for each ticker, tagged as ours."""

import logging
import re
from collections.abc import Mapping

from tickertone.errors import TickertoneError
from tickertone.feeds.x_api import Api
from tickertone.settings import Settings
from tickertone.settings.companies import Company
from tickertone.tickers import Watchlist

log = logging.getLogger(__name__)

TAG = "tickertone:"
MAX_RULES, MAX_LENGTH = 1000, 1024
CASHTAG = re.compile(r"[A-Z]{1,6}(\.[A-Z]{1,2})?")  # What X takes for one.
ACCOUNT = re.compile(r"@?(\w{1,15}|\d+)", re.ASCII)


def build_rules(settings: Settings, watchlist: Watchlist) -> dict[str, str]:
    """Return each rule by its tag. The rules leave out what would be paid for and then dropped."""
    tickers = sorted({*map(watchlist.latest, settings.tickers)})
    if len(tickers) > MAX_RULES:
        raise TickertoneError(
            f"X allows {MAX_RULES:,} rules, and there are {len(tickers):,} tickers"
        )
    return {
        TAG + ticker: _rule(ticker, watchlist.companies.get(ticker, Company()), settings)
        for ticker in tickers
    }


def _rule(ticker: str, company: Company, settings: Settings) -> str:
    terms = [_cashtag(symbol) for symbol in (ticker, *company.cashtags)]
    if not settings.cashtags_only:
        terms += map(_phrase, company.names)
    accounts = filter(None, (ACCOUNT.fullmatch(each.strip()) for each in company.accounts))
    parts = [f"({' OR '.join(dict.fromkeys(terms))})", *(f"-from:{each[1]}" for each in accounts)]
    rule = " ".join([*parts, "lang:en" if settings.feeds.x_reposts else "lang:en -is:retweet"])
    if len(rule) > MAX_LENGTH:
        raise TickertoneError(
            f"the rule for {ticker} is over X's {MAX_LENGTH:,} characters: give it fewer names"
        )
    return rule


def _cashtag(symbol: str) -> str:
    symbol = symbol.lstrip("$").upper().removesuffix("-USD")
    return f"${symbol}" if CASHTAG.fullmatch(symbol) else _phrase(f"${symbol}")


def _phrase(text: str) -> str:
    return '"{}"'.format(re.sub(r'[\s"\\]+', " ", text).strip())


def set_rules(api: Api, wanted: Mapping[str, str]) -> int:
    """Make our rules exactly `wanted`, touching no others. Returns how many were removed."""
    rules = api.rules()
    ours = [rule for rule in rules if (rule.tag or "").startswith(TAG)]
    if others := len(rules) - len(ours):
        log.warning("the app has %d other rules; their posts arrive and are billed too", others)
    if stale := [rule.id for rule in ours if rule.value not in wanted.values()]:
        api.change_rules({"delete": {"ids": stale}})
    # X refuses a second rule with the same value, whatever its tag.
    tags = {value: tag for tag, value in wanted.items()}
    missing = tags.keys() - {rule.value for rule in rules}
    if missing:
        api.change_rules({"add": [{"value": each, "tag": tags[each]} for each in sorted(missing)]})
    return len(stale)
