"""Open a database, and create or upgrade its schema on the way."""

from tickertone.errors import TickertoneError
from tickertone.progress import progress
from tickertone.settings import DEFAULT_DB
from tickertone.store import migrations
from tickertone.store.database import Database


def open_database(location: str | None, *, write: bool = False, create: bool = True) -> Database:
    """Open a URL or a SQLite path. Opening to write may `create` the schema.

    An older schema is upgraded, except by a reader of Postgres, where workers may depend on it.
    """
    db = Database(location or DEFAULT_DB, write and create)
    with db.read() as tx:
        found = migrations.revision(tx)
    if found == migrations.latest():
        return db
    if found is None and not (write and create):
        raise TickertoneError(f"{db.name} has no tickertone tables: replay some posts first")
    if db.is_postgres and not write:
        raise TickertoneError(f"{db.name} has an older schema: run `tickertone migrate`")
    try:
        _upgrade(db) if found else _create(db)
    except TickertoneError as error:
        if "permission denied" in str(error) or "must be owner" in str(error):
            raise TickertoneError(f"{error}: run `tickertone migrate` as its owner first") from None
        raise
    return db


def _create(db: Database) -> None:
    with db.write_all() as tx:
        if migrations.revision(tx) is None:  # Of several that start together, one gets here first.
            migrations.create(tx)


def _upgrade(db: Database) -> None:
    """Upgrade in one transaction, so that a kill leaves the older database as it was."""
    from tickertone.store.grants import privileges_carried_over
    from tickertone.store.refresh import refresh

    with progress("Upgrading the database", 1) as advance:
        with db.write_all() as tx:
            if migrations.revision(tx) == migrations.latest():
                return
            with privileges_carried_over(tx):
                migrations.upgrade(tx, lambda share: advance(0.8 * share))
        with db.connect() as connection:
            # SQLite's free pages may hold text that an older release erased.
            connection.exec_driver_sql("ANALYZE" if db.is_postgres else "VACUUM")
            connection.commit()
        advance(0.1)
        refresh(db)
        db.scrub()
