"""What the stored rows mean: the settings and scorer versions that made them."""

from collections.abc import Sequence

import orjson
from msgspec.structs import replace

from tickertone.errors import TickertoneError
from tickertone.pipeline.buckets import kept_resolutions
from tickertone.scorers.base import Scorer
from tickertone.settings import Settings
from tickertone.store.database import Database, open_database
from tickertone.store.state import get_state, put_state


def record_meaning(db: Database, settings: Settings, scorers: Sequence[Scorer]) -> None:
    """Record them at first use and refuse others later, so that two meanings never mix."""
    wanted = {
        "cashtags_only": settings.cashtags_only,
        "max_cashtags": settings.max_cashtags,
        "resolutions": kept_resolutions(settings.resolutions),
    }
    with db.write() as tx:
        recorded = get_state(tx, "settings") or wanted
        for name, value in wanted.items():
            if recorded[name] != value:
                raise TickertoneError(
                    f"{db.name} was written with {name} = {orjson.dumps(recorded[name]).decode()}, "
                    f"not {orjson.dumps(value).decode()}: use that setting, or a new database"
                )
        put_state(tx, "settings", wanted)
        versions = get_state(tx, "scorers") or {}
        for scorer in scorers:
            if versions.setdefault(scorer.name, scorer.version) != scorer.version:
                raise TickertoneError(
                    f"{db.name} holds version {versions[scorer.name]} of {scorer.name}, not "
                    f"{scorer.version}: go back to that version, or replay into a new database"
                )
        put_state(tx, "scorers", versions)


def with_recorded_settings(settings: Settings) -> Settings:
    """For commands that continue earlier work, and so have no meaning of their own to offer."""
    with open_database(settings.db) as db, db.read() as tx:
        recorded = get_state(tx, "settings")
    if recorded is None:
        raise TickertoneError(f"{db.name} holds no posts yet: replay some first")
    return replace(settings, **recorded | {"resolutions": tuple(recorded["resolutions"])})
