import sqlite3
from contextlib import closing
from threading import Timer

from tickertone.store import open_database


def test_sqlite_waits_for_a_writer_that_is_still_creating_the_file(tmp_path):
    path = tmp_path / "new.db"
    with closing(sqlite3.connect(path, check_same_thread=False)) as first:
        first.execute("BEGIN IMMEDIATE")
        Timer(0.3, first.commit).start()
        with open_database(str(path), write=True) as db, db.read() as tx:
            assert tx.scalar("PRAGMA journal_mode") == "wal"
