"""The schema, as Alembic migrations named `NNNN_subject.py`."""

from io import StringIO
from pathlib import Path
from uuid import uuid4

from sqlalchemy import inspect

from tickertone.errors import TickertoneError
from tickertone.store.state import get_state, put_state
from tickertone.store.transaction import Transaction

FOLDER = Path(__file__).parent
VERSION_TABLE = "tickertone_version"


def latest() -> str:
    """Read off the file names, because importing Alembic would slow every command's start."""
    return max(path.name[:4] for path in (FOLDER / "versions").glob("[0-9]*.py"))


def revision(tx: Transaction) -> str | None:
    if not inspect(tx.connection).has_table(VERSION_TABLE):
        return None
    found = str(tx.scalar(f"SELECT version_num FROM {VERSION_TABLE}"))
    if found > latest():
        raise TickertoneError("this database was written by a newer tickertone: upgrade to open it")
    return found


def upgrade(tx: Transaction) -> None:
    """Bring the schema up to date. Under the write lock, so a second starter finds it done."""
    if tx.connection.dialect.name == "postgresql":
        encoding = tx.scalar("SHOW server_encoding")
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise TickertoneError(f"a {encoding} database cannot hold emoji: create it as UTF8")
    _run_alembic(connection=tx.connection)
    if get_state(tx, "id") is None:
        put_state(tx, "id", uuid4().hex)


def schema_sql() -> str:
    """What the migrations run on an empty Postgres."""
    script = StringIO()
    _run_alembic(script, dialect_name="postgresql")
    return script.getvalue()


def _run_alembic(script: StringIO | None = None, **attributes: object) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes=attributes, output_buffer=script)
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, "head", sql=script is not None)
