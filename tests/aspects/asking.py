"""Ask the scorer about texts on two fictional companies."""

from functools import cache

import orjson
import polars as pl

from tickertone.aspects.scorer import AspectScorer
from tickertone.settings import Settings
from tickertone.settings.aspects import AspectSettings
from tickertone.settings.companies import Company
from tickertone.tickers import Watchlist

COMPANIES = {"ACME": Company(names=("Acme", "Acme Corp")), "BOLT": Company(names=("Bolt Motors",))}
WATCHLIST = Watchlist(COMPANIES)
FILLER = "The meeting was held in the main hall on Tuesday. " * 20
PREFIXES = """
@prefix : <urn:example:mine#> .
@prefix fin: <urn:tickertone:finance#> .
@prefix ticker: <urn:tickertone:ticker:> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""


@cache
def scorer(**aspects):
    return AspectScorer(Settings(aspects=AspectSettings(**aspects)))


def rows(*pairs):
    """A batch from (text, target) pairs."""
    columns = {"text": pl.String, "target": pl.String}
    return WATCHLIST.tag_targets(pl.DataFrame(list(pairs), columns, orient="row"))


def verdict(text, target=None, **settings):
    return scorer(**settings).score(rows((text, target))).row(0, named=True)


def aspects(text, target=None, **settings):
    return orjson.loads(verdict(text, target, **settings)["detail"])["aspects"]


def owned(text, target=None, **settings):
    """Each aspect but the companies themselves, as "ACME revenue", or "gold" if it is nobody's."""
    found = (each for each in aspects(text, target, **settings) if each["class"] != "Company")
    return [f"{each['company'] or ''} {each['aspect']}".strip() for each in found]


def polarities(text, target=None, **settings):
    return {each["aspect"]: each["polarity"] for each in aspects(text, target, **settings)}


def ontology(folder, turtle):
    """The setting for a file of these statements."""
    path = folder / f"{len(list(folder.iterdir()))}.ttl"
    path.write_text(PREFIXES + turtle)
    return (str(path),)
