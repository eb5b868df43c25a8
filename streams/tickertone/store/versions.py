"""Move a scorer's series to an old version's name, such as `tone@1`, to make way for a new one."""

from itertools import count

from tickertone.store.catalog import new_generation, read_catalog
from tickertone.store.database import Database

KEEP_AS_HISTORY = """
INSERT INTO replaced_mentions (ticker, day, fingerprint, scorer, post, posted_at, date_only,
                               channel, score, label, stored_at, scored_at, replaced_at)
SELECT ticker, day, fingerprint, scorer, post, posted_at, date_only,
       channel, score, label, stored_at, scored_at, :now
FROM current_mentions WHERE scorer = :name"""
RENAME_MENTIONS = """
UPDATE current_mentions SET scorer = :old, stored_at = :now, scored_at = NULL
WHERE scorer = :name"""
# A retired version cannot be loaded, so its location is the name that it had.
RETIRE = """
INSERT INTO scorers (name, version, location, position, retired_at)
SELECT :old, version, name, (SELECT max(position) + 1 FROM scorers), :now
FROM scorers WHERE name = :name"""
SET_VERSION = "UPDATE scorers SET version = :version WHERE name = :name"


def start_version(db: Database, name: str, version: str) -> None:
    """Leave `name` empty and at `version`, in one transaction. `rescore` then moves rows back."""
    with db.write_all() as tx:
        stored, _ = read_catalog(tx).scorers.get(name, (version, ""))
        if stored == version:
            return
        # A version that was left before, and then gone back to, needs a second name.
        candidates = (f"{name}@{stored}" + (f"-{n}" if n > 1 else "") for n in count(1))
        old = next(
            each
            for each in candidates
            if not tx.scalar("SELECT count(*) FROM scorers WHERE name = :name", name=each)
        )
        tx.execute(KEEP_AS_HISTORY, name=name, now=tx.now())
        tx.execute(RENAME_MENTIONS, name=name, old=old, now=tx.now())
        for table in ["details", "buckets", "series", "dirty"]:
            tx.execute(f"UPDATE {table} SET scorer = :old WHERE scorer = :name", name=name, old=old)
        tx.execute(RETIRE, name=name, old=old, now=tx.now())
        tx.execute(SET_VERSION, name=name, version=version)
        new_generation(tx)
