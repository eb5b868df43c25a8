"""One tweet to its mentions, in plain Python. The loop, Quix Streams and Faust peers share it."""

import html
import re
from datetime import datetime

from xxhash import xxh3_64_intdigest

from benchmarks.peers import rules

CASHTAG, NOT_WORDS, WORD, DRESSING = map(
    re.compile, [rules.CASHTAG, rules.NOT_WORDS, rules.WORD, rules.DRESSING]
)
LEXICON, RENAMES = rules.LISTS["lexicon"], rules.LISTS["renames"]
ACCOUNTS = set(rules.LISTS["accounts"])
MONTHS = {datetime(2000, n, 1).strftime("%b"): f"{n:02}" for n in range(1, 13)}


def mentions_of(tweet):
    if tweet.get("lang", "en") != "en" or "id_str" not in tweet:
        return []
    body = tweet.get("retweeted_status") or tweet
    text = body["extended_tweet"]["full_text"] if "extended_tweet" in body else body["text"]
    symbols = {
        symbol.upper().replace("-", ".").replace("_", ".") for symbol in CASHTAG.findall(text)
    }
    if not 0 < len(symbols) <= rules.MAX_CASHTAGS:
        return []
    text = html.unescape(text)
    lower, user, at = text.lower(), tweet["user"], tweet["created_at"]
    fingerprint = xxh3_64_intdigest(DRESSING.sub("", lower).encode()) >> 1
    score = sum(
        LEXICON[word] for word in set(WORD.findall(NOT_WORDS.sub(" ", lower))) & LEXICON.keys()
    )
    day = f"{at[26:]}-{MONTHS[at[4:7]]}-{at[8:10]}"
    post = (
        f"{day} {at[11:19]}",
        tweet["id_str"],
        user["id_str"],
        user["followers_count"],
        user["statuses_count"],
        text,
        score,
    )
    tickers = {RENAMES.get(symbol, symbol) for symbol in symbols}
    handle = user["screen_name"].lower()
    return [(t, day, fingerprint, *post) for t in tickers if f"{t} {handle}" not in ACCOUNTS]


def earliest_copies(mentions):
    kept = {}
    for mention in mentions:
        key = mention[:3]
        if key not in kept or mention < kept[key]:
            kept[key] = mention
    return list(kept.values())
