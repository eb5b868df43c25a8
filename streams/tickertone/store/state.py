"""Small durable values: the database's id, recorded settings, the prune date, feed cursors."""

from typing import Any

import orjson
import polars as pl

from tickertone.store.transaction import Transaction


def get_state(tx: Transaction, key: str) -> Any:
    """The value stored under `key`, or None."""
    return orjson.loads(tx.scalar("SELECT value FROM state WHERE key = :key", key=key) or "null")


def put_state(tx: Transaction, key: str, value: object) -> None:
    row = pl.DataFrame({"key": [key], "value": [orjson.dumps(value).decode()]})
    tx.upsert("state", row, key=["key"])
