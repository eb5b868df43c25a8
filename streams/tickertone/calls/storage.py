"""Write results to the `calls` relation."""

from collections.abc import Sequence

import orjson
import polars as pl

from tickertone.calls.results import Result
from tickertone.store import Database
from tickertone.store.relations import RELATIONS


def store_calls(db: Database, results: Sequence[Result]) -> int:
    """Replace the rows with the same ticker, tones and day, and return how many were written."""
    relation = RELATIONS["calls"]
    rows = [
        {name: each[name] for name in relation.columns}
        | {name: orjson.dumps(each[name]).decode() for name in ("winning", "losing")}
        for each in results
    ]
    key = list(relation.key)
    frame = pl.DataFrame(rows, relation.columns).unique(key, keep="last")
    with db.write() as tx:
        tx.upsert("calls", frame, key=key)
    return frame.height
