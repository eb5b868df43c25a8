"""An export as of an earlier moment equals the one that was made then."""

from datetime import UTC, date, datetime
from random import Random

import polars as pl
import pytest

from tests.support.posts import delete_notice, post, random_posts
from tickertone.ingest import Ingest
from tickertone.ingest.rescore import catch_up, rescore, score_waiting
from tickertone.settings import Settings
from tickertone.store import unscored
from tickertone.store.erasures import PERSONAL
from tickertone.store.prune import prune
from tickertone.store.refresh import refresh
from tickertone.store.relations import WITH_HISTORY, read_relation


class Stopped(Exception):
    pass


def stop(count):
    raise Stopped


def exports(db, **filters):
    return {name: read_relation(db, name, **filters) for name in WITH_HISTORY}


def test_every_earlier_export_can_be_made_again(db_url, make_pipeline, twin, monkeypatch):
    random = Random(db_url.startswith("postgresql"))
    posts = [each | {"source": "twitter"} for each in random_posts(seed=5, count=400, days=14)]
    posts = random.sample(posts, len(posts))  # So that earlier copies come later.
    twin.costly = True
    pipeline = make_pipeline(db_url, scorers=("bing", "twin"))
    db, erased, made = pipeline.db, set(), {}

    def write():
        pipeline.write(*(posts.pop() for _ in range(70)))

    def score_some():
        score_waiting(pipeline.ingest, twin, datetime.now(UTC))

    def erase():
        ids = random.sample(range(400), 30)
        erased.update(map(str, ids))
        pipeline.write(*map(delete_notice, ids))

    def begin_a_new_version():
        twin.version, twin.sign = "2", -1
        monkeypatch.setattr(unscored, "PAGE_ROWS", 150)
        with Ingest(Settings(db=db_url), new_versions=True) as ingest, pytest.raises(Stopped):
            rescore(ingest, stop)

    def finish_it():
        with Ingest(Settings(db=db_url), new_versions=True) as ingest:
            rescore(ingest, lambda count: None)
            catch_up(ingest)

    steps = [write, write, score_some, erase]
    for step in [write, *random.sample(steps, 4), begin_a_new_version, write, finish_it, write]:
        step()
        refresh(db)
        made[datetime.now(UTC)] = exports(db)

    def since_erased(rows):
        gone = pl.col("post_id").is_in(erased)
        return rows.with_columns(pl.when(~gone).then(c).alias(c) for c in PERSONAL if c in rows)

    with db.read() as tx:
        assert tx.scalar("SELECT count(*) FROM replaced_mentions WHERE scorer = 'bing'") > 5
    for moment, then in made.items():
        for name, rows in exports(db, as_of=moment).items():
            expected = since_erased(then[name]) if name == "mentions" else then[name]
            assert rows.rows() == expected.rows(), (name, list(made).index(moment))

    prune(db, date(2024, 11, 6))
    for moment in random.sample(list(made), 2):
        left = since_erased(made[moment]["mentions"]).filter(pl.col("posted_at").dt.day() >= 6)
        assert read_relation(db, "mentions", as_of=moment).rows() == left.rows()
    for name, rows in exports(db, as_of=max(made)).items():
        assert name == "mentions" or rows.rows() == made[max(made)][name].rows(), name


def test_export_takes_a_time_and_the_usual_filters(pipeline, db_url, cli):
    pipeline.feed(post(2, "$A good", "2024-03-05T15:00:00Z"), post(3, "$B bad"))
    export = ["export", "sentiment", "--db", db_url, "--tickers", "a", "--resolution", "1h"]
    then, moment = cli(*export).stdout, datetime.now(UTC).isoformat()
    pipeline.feed(post(1, "$A good", "2024-03-05T09:00:00Z"))

    assert cli(*export, "--as-of", moment).stdout == then != cli(*export).stdout
    assert cli(*export, "--as-of", "2020-01-01").stdout.count("\n") == 1
    assert "not a time" in cli(*export, "--as-of", "noon", code=1).stderr
    assert "cannot be" in cli("export", "prices", "--db", db_url, "--as-of", moment, code=1).stderr
