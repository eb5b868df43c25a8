"""The prefilter changes no stored mention."""

import json
import re
from datetime import UTC, datetime
from random import Random

import pytest

from tests.support.data import DATA
from tests.support.posts import delete_notice, post
from tickertone.ingest.rules import load_rules
from tickertone.pipeline.batch import process
from tickertone.pipeline.prefilter import Prefilter
from tickertone.reading import Chunk, read_chunks
from tickertone.settings import Settings
from tickertone.settings.companies import Company

COMPANIES = {
    "NSRGY": Company(names=("Nestlé",)),
    "FJ": Company(names=("fjord",), cashtags=("FRD",)),
}
SETTINGS = [
    Settings(companies=COMPANIES),
    Settings(cashtags_only=True),
    Settings(companies=COMPANIES, tickers=("BA", "T", "META", "BRK.B", "BTC", "FJ", "NSRGY")),
]
SUBJECTS = [
    *("$BA", "$ba", "$$T", "$FB", "$brk-b", "$BRKB", "$BTC", "$FRD", "$005930.KS", "&dollar;BA"),
    *("Boeing", "#BOEING", "AT&T", "AT&amp;T", "AT&amp;amp;T", "Amex", "(NYSE: BA)", "McDonald’s"),
    *("Nestlé", "Nestle\u0301", "Nestl&eacute;", "&fjlig;ord", "任天堂", "Bank of America"),
]
FOREIGN = [{"lang": "es", "timestamp_ms": "1"}, {"lang": "ja"}]
AROUND = ["", " ", "\n", "\t", '"', "\\ ", "🚀", "…", "&gt;", "\ud83d", "/"]


def tweet(random, number, text):
    """Somewhere in a tweet, with random characters written as escapes or entities."""
    if random.random() < 0.3:
        at = random.randrange(len(text))
        code = ord(text[at])
        other = random.choice([f"&#{code};", f"&#X{code:X};", f"\0{text[at]}"])
        text = text[:at] + other + text[at + 1 :]
    body = random.choice(
        [
            {"text": text},
            {"full_text": text},
            {"text": "cut…", "extended_tweet": {"full_text": text}},
            {"text": "RT cut…", "retweeted_status": {"text": text, "lang": "fr"}},
        ]
    )
    tail = random.choice([{}, {"lang": "en"}, {"lang": "en-GB"}, {"lang": "qct"}, *FOREIGN * 4])
    line = json.dumps(
        {"created_at": "Tue Mar 05 15:00:00 +0000 2019", "id_str": str(number), **body, **tail},
        ensure_ascii=random.random() < 0.5 or "\ud83d" in text,
        separators=random.choice([(",", ":"), (", ", ": ")]),
    )
    if random.random() < 0.3:
        letter = random.choice("$&BAaeilnotx")
        line = line[:55] + re.sub(
            r"\\u....|\\.|(.)",
            lambda c: f"\\u{ord(letter):04x}" if c[1] == letter else c[0],
            line[55:],
        )
    return line.encode()


def firehose(seed):
    random, lines = Random(seed), [delete_notice(1), post(1, "no cashtag", tickers=["BA"]), b"{no"]
    for number in range(3000):
        said = f"{random.choice(AROUND)}{random.choice(SUBJECTS)}{random.choice(AROUND)} {number}"
        lines.append(tweet(random, number, said if random.random() < 0.25 else "mild weather"))
    return lines


def check(lines, settings):
    """Returns how many lines were skipped, and how many mentions there are."""
    rules, chunk = load_rules(settings), Chunk("test", 1, lines)
    sifted, skipped = Prefilter(rules).sift(chunk)
    whole, thinned = (process(c.lines, str, rules, datetime.now(UTC)) for c in (chunk, sifted))

    assert thinned.mentions.drop("row").equals(whole.mentions.drop("row"))
    assert thinned.deletes.equals(whole.deletes)
    assert thinned.dropped.total() + skipped.total() == whole.dropped.total()
    return skipped.total(), whole.mentions.height


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("settings", SETTINGS, ids=["names", "cashtags", "some tickers"])
def test_no_spelling_hides_a_mention(settings, seed):
    skipped, mentions = check(firehose(seed), settings)
    assert skipped > 1000
    assert mentions > 20


def reddit(number, text):
    fields = {"id": f"c{number}", "created_utc": 1709650800, "subreddit": "a", "body": text}
    return fields | ({"_meta": {"was_deleted_later": True}} if number % 97 == 0 else {})


def jetstream(number, text):
    commit = {"collection": "app.bsky.feed.post", "rkey": str(number), "record": {"text": text}}
    commit["operation"] = "delete" if number % 97 == 0 else "create"
    return {"did": "did:plc:a", "time_us": 1709650800000000, "commit": commit}


def native(number, text):
    return json.loads(post(number, text, **({"tickers": ["BA"]} if number % 97 == 3 else {})))


def unknown(number, text):
    rare = {"Related": "BA"} if number % 97 == 3 else {}
    return {"uuid": str(number), "published": "2024-03-05T15:00Z", "content": text} | rare


@pytest.mark.parametrize("shape", [reddit, jetstream, native, unknown])
def test_any_format_is_sifted_and_keeps_its_notices_and_ticker_fields(shape):
    random = Random(1)
    texts = [random.choice([*SUBJECTS, *["mild weather"] * 200]) for _ in range(1000)]
    lines = [json.dumps(shape(n, f"{text} {n}")).encode() for n, text in enumerate(texts)]

    skipped, mentions = check([*lines, b"\xff not UTF-8"], Settings(cashtags_only=True))

    assert skipped > 850
    assert mentions > 20


def test_a_language_that_a_format_does_not_read_skips_nothing():
    lines = [json.dumps(reddit(n, f"$BA {n}") | {"lang": "es"}).encode() for n in range(1, 90)]
    assert check(lines, Settings()) == (0, 89)


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("posts/v1_sample_2017-01-26_1600.json.bz2", SETTINGS[0]),
        ("posts/v1_sample_2017-01-26_1600.json.bz2", SETTINGS[1]),
    ],
)
def test_real_tweets(file, settings):
    chunks = read_chunks([str(DATA / file)], settings.reading)
    skipped, mentions = check([line for chunk in chunks for line in chunk.records()], settings)
    assert skipped > 2000
    assert mentions > 3
