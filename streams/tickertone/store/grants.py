"""Postgres roles: one that can only read, and everyone's rights across an upgrade."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from psycopg2 import sql
from psycopg2.extensions import encrypt_password

from tickertone.errors import TickertoneError
from tickertone.store.database import Database
from tickertone.store.migrations import VERSION_TABLE
from tickertone.store.relations import RELATIONS
from tickertone.store.schema import metadata
from tickertone.store.transaction import Transaction
from tickertone.store.views import views

# Beside the relations, what dashboards and signals need. Feed state, Kafka positions, blocked
# names and dead letters stay private.
READABLE = [
    *RELATIONS,
    *["mention_history", "activity", "sources", "series", "trading_days", "settings", "scorers"],
    "recent_mentions",
    VERSION_TABLE,
]

# A row for each relation, role and privilege. A role of NULL is PUBLIC.
PRIVILEGES = """
SELECT c.relname, pg_get_userbyid(c.relowner), r.rolname, a.privilege_type
FROM pg_class c
CROSS JOIN aclexplode(COALESCE(c.relacl, acldefault('r', c.relowner))) a
LEFT JOIN pg_roles r ON r.oid = a.grantee
WHERE c.relnamespace = CAST(quote_ident(current_schema()) AS regnamespace)"""


def grant_reading(db: Database, role: str, password: str | None) -> None:
    """Create the role if need be. The password is hashed here, so no server log can show it."""
    if not db.is_postgres:
        raise TickertoneError("roles need Postgres; a SQLite file is opened read-only as it is")
    with db.write() as tx:
        if not tx.scalar("SELECT count(*) FROM pg_roles WHERE rolname = :role", role=role):
            _run(tx, "CREATE ROLE {} LOGIN", role)
            _run(tx, "ALTER ROLE {} SET statement_timeout = '60s'", role)
        if password:
            cursor: Any = tx.connection.connection.cursor()
            hashed = sql.Literal(encrypt_password(password, role, cursor, "scram-sha-256"))
            _run(tx, "ALTER ROLE {} PASSWORD {}", role, hashed)
        _run(tx, "GRANT USAGE ON SCHEMA {} TO {}", tx.scalar("SELECT current_schema()"), role)
        for relation in READABLE:
            _run(tx, "GRANT SELECT ON {} TO {}", relation, role)


@contextmanager
def privileges_carried_over(tx: Transaction) -> Iterator[None]:
    """Give what an upgrade creates the old owner, and open it to the old writers and readers."""
    if tx.connection.dialect.name != "postgresql":
        yield
        return
    before = tx.connection.exec_driver_sql(PRIVILEGES).all()
    yield
    owner = next(owner for name, owner, *_ in before if name == "buckets")
    held = {(name, privilege, role) for name, _, role, privilege in before}
    for relation in [*metadata.tables, *views("postgresql"), "post_ids"]:
        _run(tx, "ALTER TABLE {} OWNER TO {}", relation, owner)
    for role in {role for *_, role in held} - {owner}:
        grantee = role or sql.SQL("PUBLIC")
        if ("buckets", "INSERT", role) in held:
            for relation in [*metadata.tables, *views("postgresql")]:
                _run(tx, "GRANT SELECT, INSERT, UPDATE, DELETE ON {} TO {}", relation, grantee)
            _run(tx, "GRANT USAGE ON SEQUENCE dirty_id_seq, post_ids TO {}", grantee)
        elif {("mentions", "SELECT", role), (VERSION_TABLE, "SELECT", role)} <= held:
            _run(tx, "REVOKE SELECT ON state FROM {}", grantee)
            for relation in READABLE:
                _run(tx, "GRANT SELECT ON {} TO {}", relation, grantee)


def _run(tx: Transaction, statement: str, *names: str | sql.Composable) -> None:
    quoted = (sql.Identifier(name) if isinstance(name, str) else name for name in names)
    cursor: Any = tx.connection.connection.cursor()
    cursor.execute(sql.SQL(statement).format(*quoted))
