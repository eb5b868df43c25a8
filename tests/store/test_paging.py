import polars as pl

from tests.support.posts import post
from tickertone.store import transaction
from tickertone.store.relations import read_relation, stream_relation


def test_a_relation_streams_in_full_pages(pipeline, monkeypatch):
    monkeypatch.setattr(transaction, "PAGE_ROWS", 10)
    pipeline.feed(*(post(n, f"$A good {n}", "2024-07-03T15:00:00Z") for n in range(25)))

    pages = list(stream_relation(pipeline.db, "mentions"))

    assert [page.height for page in pages] == [10, 10, 5]
    assert pl.concat(pages).equals(read_relation(pipeline.db, "mentions"))
