"""Compare two databases, and query one as a user would."""

import sqlite3
from contextlib import closing

from tests.support.databases import run_sql

RELATIONS = ["sentiment", "sentiment_by_channel", "mentions", "sentiment_prices"]


def assert_same(ours, theirs, relations=RELATIONS, **filters):
    for relation in relations:
        rows = theirs.rows(relation, **filters).rows()
        assert rows, relation
        assert ours.rows(relation, **filters).rows() == rows, relation


def select(url, statement):
    """Run one statement on either database, and return its rows in a fixed order."""
    if url.startswith("postgresql"):
        return sorted(run_sql(url, statement) or [], key=repr)
    with closing(sqlite3.connect(url, autocommit=True)) as connection:
        return sorted(connection.execute(statement), key=repr)
