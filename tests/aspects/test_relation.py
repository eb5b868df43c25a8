"""The `aspects` relation, on SQLite and on Postgres."""

import re
from datetime import date

import polars as pl
import pytest

from tests.aspects.asking import COMPANIES
from tests.support.data import ROOT
from tests.support.posts import delete_notice, post, tweet
from tickertone.errors import TickertoneError
from tickertone.settings.aspects import AspectSettings
from tickertone.store.prune import prune

TEXT = "Acme's revenue rose 12%, but its costs soared 30%. Bolt Motors' \"é\\\" debt soared."


@pytest.fixture
def pipeline(db_url, make_pipeline):
    return make_pipeline(db_url, scorers=("bing", "aspect"), companies=COMPANIES)


def measures(pipeline, *columns):
    return pipeline.rows("aspects").filter(pl.col("class") != "Company").select(columns).rows()


def test_each_ticker_gets_its_own_aspects(pipeline):
    pipeline.feed(post(1, TEXT))
    assert measures(pipeline, "ticker", "aspect", "class", "polarity", "words") == [
        ("ACME", "costs", "Burden", "negative", "but its costs soared 30%."),
        ("ACME", "revenue", "Performance", "positive", "Acme's revenue rose 12%,"),
        ("BOLT", "debt", "Burden", "negative", 'Bolt Motors\' "é\\" debt soared.'),
    ]
    assert pipeline.rows("sentiment", scorer="aspect", resolution="1d")["posts"].to_list() == [1, 1]


def test_both_databases_give_the_same_rows(postgres_url, tmp_path, make_pipeline):
    found = []
    for db in postgres_url, tmp_path / "own.db":
        pipeline = make_pipeline(db, scorers=("aspect",), companies=COMPANIES)
        pipeline.feed(post(1, TEXT), post(2, "$ACME"), post(3, "Hello", tickers=["ACME"]))
        found.append(pipeline.rows("aspects").rows())
    assert found[0] == found[1] != []


def test_a_repeated_text_counts_once_as_its_earliest_copy(pipeline):
    pipeline.feed(post("late", TEXT, at="2024-03-05T18:00:00Z"))
    pipeline.feed(post("early", TEXT), post("early", TEXT))
    assert measures(pipeline, "post_id") == [("early",)] * 3


def test_erasing_or_pruning_a_post_takes_its_words_too(pipeline):
    pipeline.feed(tweet(1, TEXT), tweet(2, "Acme cut its dividend"))
    pipeline.feed(delete_notice(1))
    assert measures(pipeline, "aspect") == [("dividend",)]
    prune(pipeline.db, date(2024, 3, 6))
    assert pipeline.rows("aspects").is_empty()


def test_the_manual_s_query_finds_what_was_negative(pipeline):
    (sql,) = re.findall(r"(?s)```sql\n(.*?);\n```", (ROOT / "docs" / "aspects.md").read_text())
    pipeline.feed(post(1, "Boeing's deliveries rose 12%, but its costs soared 30%."))
    with pipeline.db.read() as tx:
        found = tx.query(sql, {"aspect": pl.String, "posts": pl.Int64, "example": pl.String})
    assert ("costs", 1, "but its costs soared 30%.") in found.rows()
    assert "deliveries" not in found["aspect"]


def test_other_weights_cannot_join_a_series(tmp_path, make_pipeline):
    make_pipeline(tmp_path / "own.db", scorers=("aspect",))
    with pytest.raises(TickertoneError, match=r"holds version .* of aspect"):
        make_pipeline(
            tmp_path / "own.db", scorers=("aspect",), aspects=AspectSettings(weights="LLL")
        )
