"""No record stops the stream or fills the disk, and no bug empties the topic into dead letters."""

import json
from itertools import product
from string import ascii_uppercase

import pytest

from tests.store.helpers import select
from tests.support.posts import post, tweet
from tickertone.errors import TickertoneError
from tickertone.pipeline import batch
from tickertone.store.positions import Progress, Span

SYMBOLS = ["Q" + "".join(letters) for letters in product(ascii_uppercase, repeat=3)]


def news(id, tickers):
    return post(id, " ".join(f"${each}" for each in SYMBOLS[:tickers]), news=True)


def test_a_text_is_stored_once_for_all_its_tickers_and_scorers(db_url, make_pipeline, twin):
    pipeline = make_pipeline(db_url, scorers=("bing",))
    assert pipeline.feed(news(1, 20)).mentions == 20
    make_pipeline(db_url, scorers=("bing", "twin")).feed(news(1, 20))

    assert select(db_url, "SELECT count(*), count(text) FROM mentions") == [(40, 40)]
    assert select(db_url, "SELECT count(*) FROM posts") == [(1,)]


def test_even_news_has_a_limit_on_its_tickers(make_pipeline, tmp_path):
    listed = post(4, "Movers", news=True, tickers=SYMBOLS[: batch.MOST_TICKERS + 1])
    records = [news(1, batch.MOST_TICKERS), news(2, batch.MOST_TICKERS + 1), news(3, 8000), listed]

    summary = make_pipeline(tmp_path / "test.db").write(*records)

    assert (summary.kept, summary.mentions) == (1, batch.MOST_TICKERS)
    assert summary.dropped["stuffed"] == 3


def test_a_repost_of_an_overlong_id_does_not_stop_its_batch(pipeline):
    original = {"id_str": "".join(str(n**7) for n in range(300)), "text": "$A good"}
    pipeline.feed(tweet(1, "RT $A good", retweeted_status=original), post(2, "$B good"))
    assert "B" in pipeline.rows("mentions")["ticker"]


def refuse(url, pattern):
    if url.startswith("postgresql"):
        select(url, f"ALTER TABLE posts ADD CONSTRAINT picky CHECK (text NOT LIKE '{pattern}')")
        return "ALTER TABLE posts DROP CONSTRAINT picky"
    select(
        url,
        f"""CREATE TRIGGER picky BEFORE INSERT ON posts WHEN new.text LIKE '{pattern}'
        BEGIN SELECT RAISE(ABORT, 'refused'); END""",
    )
    return "DROP TRIGGER picky"


def from_kafka(pipeline, records, start=0):
    progress = Progress("", "posts", "id", {0: Span(start, start + len(records), not start)})
    return pipeline.ingest.store(pipeline.ingest.prepare(records, str), progress)


def test_a_row_that_the_database_refuses_is_set_aside_and_can_be_retried(pipeline, db_url, cli):
    relent = refuse(db_url, "%odd%")
    records = [post(n, f"$A $B AT&amp;T {'odd' if n == 5 else n}", author="me") for n in range(8)]

    summary = from_kafka(pipeline, records)

    assert (summary.read, summary.kept, summary.dropped["failed"]) == (8, 7, 1)
    assert select(db_url, "SELECT next_offset FROM positions") == [(8,)]
    assert json.loads(cli("dead-letters", "list", "--json", "--db", db_url).stdout)["raw"]
    select(db_url, relent)
    cli("dead-letters", "retry", "--db", db_url)
    retried = select(db_url, "SELECT DISTINCT text, author FROM mentions WHERE post_id = '5'")
    assert retried == [("$A $B AT&T odd", "me")]
    assert not select(db_url, "SELECT id FROM dead_letters")


@pytest.mark.parametrize("step", ["filter", "store"])
def test_when_every_record_fails_writing_stops_without_moving_on(
    make_pipeline, tmp_path, monkeypatch, step
):
    url = str(tmp_path / "test.db")
    pipeline, fingerprints = make_pipeline(url), batch.fingerprints
    if step == "store":
        refuse(url, "%")
    else:
        monkeypatch.setattr(batch, "fingerprints", lambda t: 1 / 0 if len(t) else fingerprints(t))

    with pytest.raises(TickertoneError, match="most records fail"):
        from_kafka(pipeline, [post(n, f"$A {n}") for n in range(12)])
    assert not select(url, "SELECT 1 FROM positions UNION SELECT 1 FROM dead_letters")

    with pytest.raises(TickertoneError, match="most records fail"):
        for n in range(12):
            from_kafka(pipeline, [post(n, f"$A {n}")], start=n)
    assert select(url, "SELECT next_offset FROM positions") == [(9,)]
