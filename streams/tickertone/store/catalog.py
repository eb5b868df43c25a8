"""What a database remembers about itself: its settings, its scorers and the names it blocks.

Two meanings never mix in one series. A change that bears on writers starts a new generation, and
a writer checks the generation each time that it takes a shard.
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple
from uuid import uuid4

import orjson
import polars as pl

from tickertone.errors import DatabaseUnavailable, TickertoneError
from tickertone.store.schema import columns_of, metadata
from tickertone.store.state import put_state
from tickertone.store.transaction import Transaction

# An older version is listed only while it has rows.
SCORERS = """
SELECT name, version, location, position, retired_at FROM scorers
WHERE retired_at IS NULL OR EXISTS (SELECT 1 FROM series WHERE scorer = scorers.name)
ORDER BY position"""
ADD_SCORER = """
INSERT INTO scorers (name, version, location, position)
SELECT :name, :version, :location, COALESCE(max(position) + 1, 0) FROM scorers WHERE true
ON CONFLICT (name) DO UPDATE SET location = excluded.location"""
# A restore adds the keys last.
PRIMARY_KEYS = """
SELECT count(*) FROM pg_index WHERE indisprimary AND indrelid = ANY(CAST(:tables AS regclass[]))"""
BLOCKED = "SELECT kind, name FROM blocked"
REBUILT = ("resolutions", "baseline_days")


class Catalog(NamedTuple):
    """All that a writer must agree with, as of one generation."""

    generation: str = ""
    settings: Mapping[str, Any] = {}
    scorers: Mapping[str, tuple[str, str]] = {}
    """The version and location of each scorer that is still fed."""
    blocked: Mapping[str, Collection[str]] = {}
    """Names by kind: `source` or `author`."""


class CatalogChanged(Exception):
    """The rows at hand were made for an earlier generation, and must be made again."""


def read_catalog(tx: Transaction, private: bool = True) -> Catalog:
    """Without `private`, only the settings and scorers, which the read-only role can see."""
    generation = tx.generation() if private else ""  # First, so that it is never the newer.
    if private and tx.connection.dialect.name == "postgresql":
        keyed = [name for name, table in metadata.tables.items() if table.primary_key]
        if tx.scalar(PRIMARY_KEYS, tables=keyed) < len(keyed):
            raise DatabaseUnavailable("the database lacks some of its keys: is it being restored?")
    scorers = tx.query(SCORERS, columns_of("scorers")).filter(pl.col("retired_at").is_null())
    blocked: dict[str, set[str]] = {}
    for kind, name in tx.query(BLOCKED, columns_of("blocked")).rows() if private else []:
        blocked.setdefault(kind, set()).add(name)
    located = {name: (version, location) for name, version, location, *_ in scorers.rows()}
    return Catalog(generation, recorded_settings(tx), located, blocked)


def check_generation(tx: Transaction, catalog: Catalog) -> None:
    if tx.generation() != catalog.generation:
        raise CatalogChanged


def new_generation(tx: Transaction) -> None:
    put_state(tx, "generation", uuid4().hex)


def recorded_settings(tx: Transaction) -> dict[str, Any]:
    """The settings that the stored rows were made with; empty before the first write."""
    rows = tx.query("SELECT name, value FROM settings", columns_of("settings"))
    return {name: orjson.loads(value) for name, value in rows.iter_rows()}


def record_setting(tx: Transaction, name: str, value: object) -> None:
    row = pl.DataFrame({"name": name, "value": orjson.dumps(value).decode()})
    tx.upsert("settings", row, key=["name"])


def record_settings(tx: Transaction, wanted: Mapping[str, object], database: str) -> None:
    """Record settings at their first use, and refuse other values later."""
    recorded = recorded_settings(tx)
    for name, value in wanted.items():
        if name not in recorded:
            record_setting(tx, name, value)
        elif recorded[name] != orjson.loads(orjson.dumps(value)):
            was, given = (orjson.dumps(each).decode() for each in (recorded[name], value))
            way = "run `tickertone rebuild`" if name in REBUILT else "use a new database"
            raise TickertoneError(
                f"{database} was written with {name} = {was}, not {given}: "
                f"leave that setting out, or {way}"
            )


def recorded_scorers(tx: Transaction) -> dict[str, str]:
    """Each stored scorer's version, by name, in the order of their first use."""
    return dict(tx.query(SCORERS, columns_of("scorers")).select("name", "version").iter_rows())


def record_scorers(tx: Transaction, scorers: Sequence[tuple[str, str, str]], database: str) -> None:
    """Record each name, version and location. Running writers take up a scorer that is new."""
    catalog = read_catalog(tx, private=False)
    check_versions(catalog, {name: version for name, version, _ in scorers}, database)
    for name, version, location in scorers:
        if catalog.scorers.get(name) != (version, location):
            tx.execute(ADD_SCORER, name=name, version=version, location=location)
        if name not in catalog.scorers:
            new_generation(tx)


def check_versions(catalog: Catalog, versions: Mapping[str, str], database: str) -> None:
    for name, version in versions.items():
        stored, location = catalog.scorers.get(name, (version, ""))
        if stored != version:
            raise TickertoneError(
                f"{database} holds version {stored} of {name}, not {version}: "
                f"run `tickertone rescore --scorer {location}` to move its series over"
            )


def is_demo(tx: Transaction) -> bool:
    return bool(recorded_settings(tx).get("generated"))


def mark_demo(tx: Transaction) -> None:
    record_setting(tx, "generated", True)


def pruned_before(settings: Mapping[str, Any]) -> date:
    """Posts from before this day are dropped: without their copies they could count twice."""
    return date.fromisoformat(settings.get("pruned_before", date.min.isoformat()))
