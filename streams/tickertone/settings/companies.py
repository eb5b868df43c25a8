"""One company of the watchlist."""

from datetime import date
from typing import Annotated

from msgspec import Meta

from tickertone.settings.base import Section

Phrases = tuple[Annotated[str, Meta(pattern=r"\w", max_length=200)], ...]


class FormerSymbol(Section, frozen=True):
    """A symbol that the company gave up."""

    symbol: str
    until: Annotated[date, Meta(description="The first day under the next symbol.")]


class Company(Section, frozen=True):
    """One company of the watchlist."""

    names: Annotated[Phrases, Meta(description="Always a mention, in any letter case.")] = ()
    ambiguous_names: Annotated[
        Phrases, Meta(description="A mention when capitalised, with a business word nearby.")
    ] = ()
    common_names: Annotated[
        Phrases, Meta(description="A mention when capitalised, with a business word next to it.")
    ] = ()
    context: Annotated[
        Phrases, Meta(description="Single words that confirm an ambiguous or common name nearby.")
    ] = ()
    not_names: Annotated[
        Phrases, Meta(description="Phrases that hold one of the names and mean something else.")
    ] = ()
    accounts: Annotated[Phrases, Meta(description="Its own handles or author ids.")] = ()
    cashtags: Annotated[Phrases, Meta(description="Other symbols that count as this one.")] = ()
    former: Annotated[
        tuple[FormerSymbol, ...], Meta(description="Old symbols, matched by the post's date.")
    ] = ()
    exchange: Annotated[str, Meta(description="The MIC of its exchange, such as XLON.")] | None = (
        None
    )
