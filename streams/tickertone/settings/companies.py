"""One company of the watchlist."""

from datetime import date
from typing import Annotated

from msgspec import Meta

from tickertone.settings.sections import Section

Phrases = tuple[Annotated[str, Meta(pattern=r"\w", max_length=200)], ...]


class FormerSymbol(Section, frozen=True):
    """A symbol that the company gave up."""

    symbol: str
    until: Annotated[date, Meta(description="The first day under the next symbol.")]


class Company(Section, frozen=True, omit_defaults=True, gc=False):
    """One company of the watchlist."""

    names: Annotated[Phrases, Meta(description="Always a mention, in any letter case.")] = ()
    ambiguous_names: Annotated[
        Phrases, Meta(description="A mention when capitalised, in news or financial text.")
    ] = ()
    common_names: Annotated[
        Phrases, Meta(description="An ordinary word: a mention only where it reads as a name.")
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
    yahoo: (
        Annotated[
            str,
            Meta(
                pattern=r"^[\w.^=&-]{1,32}$",
                description="Its symbol at Yahoo, if that differs, such as UNI7083-USD or ^GSPC.",
            ),
        ]
        | None
    ) = None
    name: Annotated[str, Meta(description="Its legal name, which is shown but not matched.")] = ""
    cik: Annotated[int, Meta(ge=1, lt=10**10, description="The SEC's permanent id.")] | None = None
    distinct_symbol: Annotated[
        bool, Meta(description="Its symbol is no word or abbreviation, and so needs no `$`.")
    ] = False
    small: Annotated[
        bool, Meta(description="Little known, so that its names and symbol need more context.")
    ] = False
    broker: Annotated[
        bool, Meta(description="It rates other companies, and is then not a post's subject.")
    ] = False

    @property
    def all_names(self) -> tuple[str, ...]:
        """The names of every kind, the most distinctive first."""
        return self.names + self.ambiguous_names + self.common_names
