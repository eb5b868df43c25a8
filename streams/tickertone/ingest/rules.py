"""The rules for a run: what the user names, and for the rest what the database remembers."""

import logging

from msgspec.structs import replace

from tickertone.aggregates.buckets import kept_resolutions
from tickertone.errors import TickertoneError
from tickertone.pipeline.batch import Rules
from tickertone.scorers.base import Scorer
from tickertone.scorers.registry import scorers_by_location
from tickertone.settings import DEFAULTS, Settings
from tickertone.store import Database
from tickertone.store.catalog import Catalog, read_catalog
from tickertone.store.companies import load_watchlist

log = logging.getLogger(__name__)


def load_rules(settings: Settings, db: Database | None = None) -> Rules:
    """Rules for a command that stores nothing."""
    catalog = Catalog()
    if db is not None:
        with db.read() as tx:
            catalog = read_catalog(tx, private=False)
    settings = completed(settings, catalog)
    scorers = chosen_scorers(settings, catalog)
    locations = {scorer.name: location for location, scorer in scorers.items()}
    watchlist = load_watchlist(settings, db)
    return Rules(settings, watchlist, list(scorers.values()), locations=locations)


def completed(settings: Settings, catalog: Catalog) -> Settings:
    """Fill in each setting that was left out from the database, or else from its default."""
    values = {
        name: catalog.settings.get(name, default) if given is None else given
        for name, default in DEFAULTS.items()
        for given in [getattr(settings, name)]
    }
    return replace(
        settings, **values | {"resolutions": tuple(kept_resolutions(values["resolutions"]))}
    )


def chosen_scorers(settings: Settings, catalog: Catalog) -> dict[str, Scorer]:
    """The scorers that the settings name, or else all of the database's, by their locations."""
    if settings.scorers or not catalog.scorers:
        return scorers_by_location(settings)
    if not (scorers := remembered_scorers(settings, catalog)):
        raise TickertoneError("none of the database's scorers could be loaded: pass --scorer")
    return scorers


def remembered_scorers(settings: Settings, catalog: Catalog) -> dict[str, Scorer]:
    """Those of the catalog's scorers that this machine can load."""
    scorers: dict[str, Scorer] = {}
    for name, (_, location) in catalog.scorers.items():
        try:
            scorers |= scorers_by_location(replace(settings, scorers=(location,)))
        except TickertoneError as error:
            log.warning("%s is left out, and will show as behind in `status`: %s", name, error)
    return scorers
