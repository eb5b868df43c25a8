"""Dumps of Twitter v1.1 lines to time: real tweets scaled up, or generated ones without them."""

import re
from datetime import datetime
from itertools import groupby
from random import Random
from string import ascii_lowercase

import orjson

from tests.support.data import CACHE, DATA
from tickertone.demo import market
from tickertone.reading import read_chunks
from tickertone.settings import Settings

REAL = {
    "dense": DATA / "stocknet" / "tweets-2014.jsonl.zst",
    "firehose": DATA / "posts" / "v1_sample_2017-01-26_1600.json.bz2",
}
TIME = "%a %b %d %H:%M:%S +0000 %Y"
ID = re.compile(rb'(?<="id":)\d{15,}|(?<="id_str":")\d{15,}')
END_OF_TEXT = re.compile(rb'"(?:full_)?text":"(?:[^"\\]|\\.)*(?=","(?:source|display_text_range))')


def corpus(kind, posts):
    """A cached file of at least `posts` lines, in order of day.

    Each line is repeated with new ids and one more word, so ids and texts stay distinct while the
    original's own duplicates remain.
    """
    real = REAL[kind].exists()
    path = CACHE / f"{kind}-{'real' if real else 'generated'}-{posts}.jsonl"
    if path.exists():
        return path
    lines = _real_lines(kind) if real else _generated_lines(kind)
    CACHE.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".part").open("wb") as file:
        for _, day in groupby(sorted(lines, key=_day), _day):
            templates = [_template(line) for line in day]
            for copy in range(-(-posts // len(lines))):
                letters = "".join(ascii_lowercase[int(digit)] for digit in f"{copy:04}")
                values = {b"word": b" q" + letters.encode(), b"id": b"%04d" % copy}
                file.writelines(template % values for template in templates)
    return path.with_suffix(".part").rename(path)


def _template(line):
    line = END_OF_TEXT.sub(rb"\g<0>%(word)b", line.replace(b"%", b"%%"))
    return ID.sub(lambda found: found[0][:-4] + b"%(id)b", line) + b"\n"


def _day(line):
    written = orjson.loads(line).get("created_at", "Thu Jan 26 16:00:00 +0000 2017")
    return datetime.strptime(written, TIME).date()


def _real_lines(kind):
    chunks = read_chunks([str(REAL[kind])], Settings().reading)
    return [line.rstrip() for chunk in chunks for line in chunk.records() if line.strip()]


def _generated_lines(kind):
    """The demo's posts, padded to the size of real tweets. In a firehose, few keep their ticker."""
    random, lines = Random(0), []
    for post in market.posts(
        market.sessions(0, days=100 if kind == "dense" else 10, posts_a_day=40), 0
    ):
        post_id, text = 10**17 + int(post["id"]) * 10**6, post["text"]
        if kind == "firehose" and random.random() > 0.005:
            text = text.replace("$", "")
        user = {
            "id_str": post["author"],
            "screen_name": post["author"],
            "followers_count": 1,
            "statuses_count": 1,
        }
        tweet = {
            "created_at": post["created_at"].strftime(TIME),
            "id": post_id,
            "id_str": str(post_id),
            "text": text,
            "source": "generated",
            "user": user | {f"setting_{n}": random.randbytes(12).hex() for n in range(70)},
            "lang": post["lang"],
        }
        lines.append(orjson.dumps(tweet))
    return lines
