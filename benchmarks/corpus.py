"""Dumps of Twitter v1.1 lines to time: real tweets scaled up, or generated ones without them."""

import bz2
import re
import tarfile
from compression import zstd
from datetime import datetime
from itertools import groupby
from random import Random
from string import ascii_lowercase

import orjson
import polars as pl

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
    lines = _lines(kind)
    CACHE.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".part").open("wb") as file:
        for _, day in groupby(sorted(lines, key=_day), _day):
            templates = [_template(line) for line in day]
            for copy in range(-(-posts // len(lines))):
                letters = "".join(ascii_lowercase[int(digit)] for digit in f"{copy:04}")
                values = {b"word": b" q" + letters.encode(), b"id": b"%04d" % copy}
                file.writelines(template % values for template in templates)
    return path.with_suffix(".part").rename(path)


def reddit_dump(posts):
    """The firehose's texts as Reddit comments in zstd, with 55 more fields, as real ones have."""
    path = CACHE / f"reddit-{posts}.ndjson.zst"
    if not path.exists():
        random = Random(0)
        texts = [each["text"] for each in map(orjson.loads, _lines("firehose")) if "text" in each]
        words = [
            word for text in texts if text.isascii() for word in text.split() if word.isalpha()
        ]
        others = {f"field_{n}": [None, False, 0, "", "public"][n % 5] for n in range(55)}
        with zstd.open(path.with_suffix(".part"), "wb") as file:
            for number in range(posts):
                start, name = random.randrange(len(words)), random.randbytes(5).hex()
                comment = {"id": f"{number:x}", "created_utc": 1_700_000_000 + number // 50}
                comment |= {"subreddit": "all", "author": name, "permalink": f"/r/all/{name}"}
                comment["body"] = " ".join(words[start : start + random.randrange(5, 60)])
                file.write(orjson.dumps(comment | others) + b"\n")
        path.with_suffix(".part").rename(path)
    return path


def tar_of_bz2(posts):
    """A tar of one-minute files, as archive.org has them, and a folder of the same files."""
    path, folder = CACHE / f"minutes-{posts}.tar", CACHE / f"minutes-{posts}"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        lines = _lines("firehose")
        minute = bz2.compress(b"\n".join(lines))
        for number in range(-(-posts // len(lines))):
            (folder / f"{number:04}.json.bz2").write_bytes(minute)
        with tarfile.open(path, "w") as tar:
            tar.add(folder, "minutes")
    return path, folder


def tables(posts):
    """The dense corpus as CSV and as Parquet."""
    paths = CACHE / f"dense-{posts}.csv", CACHE / f"dense-{posts}.parquet"
    if not paths[1].exists():
        fields = dict.fromkeys(["id_str", "created_at", "text"], pl.String)
        schema = fields | {"user": pl.Struct({"screen_name": pl.String})}
        rows = pl.scan_ndjson(corpus("dense", posts), schema=schema).select(
            "created_at", "text", id="id_str", author=pl.col("user").struct.field("screen_name")
        )
        frame = rows.collect()
        frame.write_csv(paths[0])
        frame.write_parquet(paths[1])
    return paths


def _lines(kind):
    return _real_lines(kind) if REAL[kind].exists() else _generated_lines(kind)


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
