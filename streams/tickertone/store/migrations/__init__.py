"""Create the schema, or bring an older one up to date with the migrations in `versions/`."""

from collections.abc import Callable
from pathlib import Path
from uuid import uuid4

from sqlalchemy import create_mock_engine, inspect

from tickertone.errors import TickertoneError
from tickertone.store.transaction import Transaction

FOLDER = Path(__file__).parent
VERSION_TABLE = "tickertone_version"
CREATE_VERSION_TABLE = f"""CREATE TABLE {VERSION_TABLE} (
    version_num VARCHAR(32) NOT NULL, CONSTRAINT {VERSION_TABLE}_pkc PRIMARY KEY (version_num))"""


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


def create(tx: Transaction) -> None:
    """Create the declared schema in a database that has none."""
    dialect = tx.connection.dialect.name
    if dialect == "postgresql":
        encoding = tx.scalar("SHOW server_encoding")
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise TickertoneError(f"a {encoding} database cannot hold emoji: create it as UTF8")
    for statement in [*schema_sql(dialect), CREATE_VERSION_TABLE]:
        tx.connection.exec_driver_sql(statement)
    tx.execute(f"INSERT INTO {VERSION_TABLE} VALUES (:latest)", latest=latest())
    tx.execute("INSERT INTO state VALUES ('id', :id)", id=f'"{uuid4().hex}"')


def upgrade(tx: Transaction, advance: Callable[[float], None]) -> None:
    """Run the missing migrations, which report the share of their work done to `advance`.

    A migration renames a table that it replaces to `retired_*`, since Postgres cannot drop it
    before the views have moved off it.
    """
    from alembic import command
    from alembic.config import Config

    from tickertone.store.views import views

    config = Config(attributes={"connection": tx.connection, "advance": advance})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    dialect = tx.connection.dialect.name
    if dialect == "sqlite":  # Or a rename would check users' views while their tables are away.
        tx.execute("PRAGMA legacy_alter_table = ON")
    command.upgrade(config, "head")
    for name, query in views(dialect).items():
        if dialect == "sqlite":
            tx.execute(f"DROP VIEW IF EXISTS {name}")
        replace = "OR REPLACE" if dialect == "postgresql" else ""  # This keeps its grants.
        tx.connection.exec_driver_sql(f"CREATE {replace} VIEW {name} AS {query}")
    tx.execute("DROP TABLE IF EXISTS retired_mentions")


def schema_sql(dialect: str) -> list[str]:
    """The statements that create every table, index and view."""
    from sqlalchemy.schema import CreateIndex, CreateSequence, CreateTable

    from tickertone.store.schema import POST_IDS, metadata
    from tickertone.store.views import views

    target = create_mock_engine(
        "postgresql+psycopg2://" if dialect == "postgresql" else "sqlite://", print
    ).dialect
    statements = [str(CreateSequence(POST_IDS))] if target.supports_sequences else []
    for table in metadata.tables.values():
        indexes = sorted(table.indexes, key=lambda index: str(index.name))
        statements.append(str(CreateTable(table).compile(dialect=target)).strip())
        statements += [str(CreateIndex(index).compile(dialect=target)) for index in indexes]
    return statements + [f"CREATE VIEW {name} AS{query}" for name, query in views(dialect).items()]
