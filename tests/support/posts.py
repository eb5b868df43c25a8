"""Small posts, and a pipeline to put them through."""

from datetime import UTC, datetime, timedelta
from random import Random

import orjson
import pytest

START = datetime(2024, 11, 1, tzinfo=UTC)


def post(id, text, at="2024-03-05T15:00:00Z", **fields):
    return orjson.dumps({"id": str(id), "created_at": at, "text": text, **fields})


def tweet(id, text, at="Tue Mar 05 15:00:00 +0000 2024", handle="fan", **fields):
    user = {"id_str": "77", "screen_name": handle, "followers_count": 5, "statuses_count": 9}
    return orjson.dumps({"id_str": str(id), "created_at": at, "text": text, "user": user, **fields})


def delete_notice(id):
    return orjson.dumps({"delete": {"status": {"id_str": str(id)}}})


def write_dump(path, records):
    path.write_bytes(b"\n".join(records) + b"\n")
    return path


def random_posts(seed, count, days=45):
    """Texts that repeat, over a span with a holiday, a half day and a change of clocks."""
    random = Random(seed)
    words = ["good", "great", "win", "love", "bad", "loss", "fail", "weak", "chart", "today"]
    posts = []
    for number in range(count):
        tags = random.choices(
            ["$AAA", "$BBB", "$CCC", "$DDD"], [20, 8, 2, 1], k=random.choice([1, 1, 2])
        )
        said = " ".join(tags + random.choices(words, k=random.choice([1, 1, 1, 2, 6])))
        at = START + timedelta(minutes=random.randrange(days * 48) * 30)
        posts.append(
            {
                "id": str(number),
                "created_at": at.date().isoformat() if random.random() < 0.05 else at.isoformat(),
                "text": random.choice([said, said.upper(), f"RT @fan: {said}!"]),
                "author": f"fan{number % 7}",
                "news": "$AAA" in tags and number % 3 == 0,
            }
        )
    return posts


class Pipeline:
    """Feeds records to a database, as replay and the worker do."""

    def __init__(self, db, **settings):
        from tickertone.ingest import Ingest
        from tickertone.settings import Settings

        self.ingest = Ingest(Settings(db=db, **settings))
        self.db = self.ingest.db

    def write(self, *records):
        records = [orjson.dumps(each) if isinstance(each, dict) else each for each in records]
        return self.ingest.store(self.ingest.prepare(records, str))

    def feed(self, *records):
        from tickertone.ingest.rescore import catch_up

        summary = self.write(*records)
        catch_up(self.ingest)
        return summary

    def rows(self, relation, **filters):
        from tickertone.store.relations import read_relation

        return read_relation(self.db, relation, **filters).drop("stored_at", strict=False)


@pytest.fixture
def make_pipeline():
    made = []

    def make(db, **settings):
        made.append(Pipeline(str(db), **settings))
        return made[-1]

    yield make
    for each in made:
        each.ingest.close()


@pytest.fixture
def pipeline(db_url, make_pipeline):
    """Runs a test on SQLite and on Postgres."""
    return make_pipeline(db_url)
