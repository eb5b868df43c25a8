"""Small durable values: the database's id, recorded settings, the prune date, feed cursors."""

from typing import Any

import orjson

from tickertone.store.transaction import Transaction


def get_state(tx: Transaction, key: str) -> Any:
    """The value stored under `key`, or None."""
    return orjson.loads(tx.scalar("SELECT value FROM state WHERE key = :key", key=key) or "null")


def put_state(tx: Transaction, key: str, value: object) -> None:
    tx.execute(
        """INSERT INTO state (key, value) VALUES (:key, :value)
        ON CONFLICT (key) DO UPDATE SET value = excluded.value""",
        key=key,
        value=orjson.dumps(value).decode(),
    )
