"""Give dead letters another try."""

from collections.abc import Iterator, Sequence

import polars as pl

from tickertone.ingest.ingest import Ingest
from tickertone.ingest.summary import Summary
from tickertone.store.dead_letters import forget, letter_rows


def retry(ingest: Ingest, pages: Iterator[pl.DataFrame]) -> Summary:
    """A letter is forgotten once its record is stored, and kept if it is set aside again."""
    summary = Summary()
    for letters in pages:
        origins: Sequence[str] = letters["origin"].to_list()
        batch = ingest.prepare(letters["raw"].to_list(), origins.__getitem__)
        summary += ingest.store(batch)
        with ingest.db.write() as tx:
            forget(tx, letters.select("id").join(letter_rows(batch.dead_letters), "id", "anti"))
    return summary
