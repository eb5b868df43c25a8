"""The prefilter changes no stored mention."""

import json
import re
from datetime import UTC, datetime
from random import Random

import pytest

from tests.support.data import DATA
from tests.support.posts import delete_notice, post, write_dump
from tickertone.ingest import replay
from tickertone.ingest.rules import load_rules
from tickertone.pipeline.batch import process
from tickertone.pipeline.mentions import KEY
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
    Settings(companies={"JP": Company(names=("任天堂",))}),
]
SUBJECTS = [
    *("$BA", "$ba", "$$T", "$FB", "$brk-b", "$BRKB", "$BTC", "$FRD", "$005930.KS", "&dollar;BA"),
    *("Boeing", "#BOEING", "AT&T", "AT&amp;T", "AT&amp;amp;T", "Amex", "(NYSE: BA)", "McDonald’s"),
    *("Nestlé", "Nestle\u0301", "Nestl&eacute;", "&fjlig;ord", "任天堂", "Bank of America"),
]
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
    tail = random.choice(
        [{}, {"lang": "en"}, {"lang": "en-GB"}, {"lang": "es", "timestamp_ms": "1"}]
    )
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
    whole, thinned = (process(c.records(), str, rules, datetime.now(UTC)) for c in (chunk, sifted))

    assert thinned.mentions.drop("post").sort(KEY).equals(whole.mentions.drop("post").sort(KEY))
    assert thinned.deletes.equals(whole.deletes)
    assert thinned.dropped.total() + skipped == whole.dropped.total()
    return skipped, whole.mentions.height


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("settings", SETTINGS[:3], ids=["names", "cashtags", "some tickers"])
def test_no_spelling_hides_a_mention(settings, seed):
    skipped, mentions = check(firehose(seed), settings)
    assert skipped > 1500
    assert mentions > 100


def test_a_name_with_no_latin_letter_turns_it_off():
    assert check(firehose(0), SETTINGS[3])[0] == 0


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("posts/v1_sample_2017-01-26_1600.json.bz2", SETTINGS[0]),
        ("stocknet/tweets-2014.jsonl.zst", Settings(tickers=("BA", "T"))),
    ],
)
def test_real_tweets(file, settings):
    chunks = read_chunks([str(DATA / file)], settings.reading)
    skipped, mentions = check([line for chunk in chunks for line in chunk.records()], settings)
    assert skipped > 2000
    assert mentions > 5


def test_replay_still_accounts_for_every_line_and_places_broken_ones(cli, tmp_path, monkeypatch):
    dump = write_dump(tmp_path / "in.jsonl", firehose(0)[::-1])
    exact = json.loads(cli("replay", dump, "--json", "--db", "exact.db").stdout)
    monkeypatch.setattr(replay, "DECODE_ALL_OF", 0)
    quick = json.loads(cli("replay", dump, "--json").stdout)

    assert (quick["read"], quick["mentions"]) == (3003, exact["mentions"])
    assert quick["dropped"]["no_ticker"] > exact["dropped"]["no_ticker"]
    assert "in.jsonl:3001 " in cli("dead-letters", "list").stdout
