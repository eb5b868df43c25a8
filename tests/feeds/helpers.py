"""Run a source without sleeping, and look at what a listener stored."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tickertone.feeds import Context


def drive(source, waits, saved=None):
    """The records, cursors and pauses of a source that is stopped at its `waits`th pause."""
    pauses = []

    def wait(seconds):
        pauses.append(seconds)
        return len(pauses) >= waits

    deliveries = list(source(Context(lambda key: saved, wait)))
    records = [json.loads(record) for each in deliveries for record in each.records]
    return records, [each.cursor for each in deliveries], pauses


def query(sql, db="live.db"):
    """The first column of each row; nothing while the database is still being made."""
    try:
        with closing(sqlite3.connect(f"file:{Path(db).resolve()}?mode=ro", uri=True)) as connection:
            return [row[0] for row in connection.execute(sql)]
    except sqlite3.OperationalError:
        return []


def stored():
    return query("SELECT post_id FROM mentions ORDER BY post_id")
