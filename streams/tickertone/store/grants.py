"""A Postgres role that can read and do nothing else."""

from typing import Any

from psycopg2 import sql
from psycopg2.extensions import encrypt_password

from tickertone.errors import TickertoneError
from tickertone.store.database import Database
from tickertone.store.migrations import VERSION_TABLE
from tickertone.store.relations import RELATIONS

# Beside the relations, what the dashboard needs. Dead letters hold raw records and stay private.
READABLE = [*RELATIONS, "series", "trading_days", "companies", "state", VERSION_TABLE]


def grant_reading(db: Database, role: str, password: str | None) -> None:
    """Create the role if need be. The password is hashed here, so no server log can show it."""
    if not db.is_postgres:
        raise TickertoneError("roles need Postgres; a SQLite file is opened read-only as it is")
    with db.write() as tx:
        cursor: Any = tx.connection.connection.cursor()
        name = sql.Identifier(role)
        if not tx.scalar("SELECT count(*) FROM pg_roles WHERE rolname = :role", role=role):
            cursor.execute(sql.SQL("CREATE ROLE {} LOGIN").format(name))
            cursor.execute(sql.SQL("ALTER ROLE {} SET statement_timeout = '60s'").format(name))
        if password:
            hashed = sql.Literal(encrypt_password(password, role, cursor, "scram-sha-256"))
            cursor.execute(sql.SQL("ALTER ROLE {} PASSWORD {}").format(name, hashed))
        schema = sql.Identifier(tx.scalar("SELECT current_schema()"))
        tables = sql.SQL(", ").join(map(sql.Identifier, READABLE))
        cursor.execute(sql.SQL("GRANT USAGE ON SCHEMA {} TO {}").format(schema, name))
        cursor.execute(sql.SQL("GRANT SELECT ON {} TO {}").format(tables, name))
