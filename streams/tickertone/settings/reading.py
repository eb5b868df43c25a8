"""How records become posts."""

from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from msgspec import Meta

from tickertone.settings.sections import Section

Field = Annotated[str, Meta(description="A column, or a dotted path into a JSON record.")]


class ReadingSettings(Section, frozen=True):
    """How records become posts. A `*_field` is needed only where a file's own name is unusual."""

    timezone: Annotated[str, Meta(description="The zone of times that state none.")] = "UTC"
    date_order: (
        Annotated[Literal["dmy", "mdy"], Meta(description="How to read 01/02/2024.")] | None
    ) = None
    encoding: (
        Annotated[str, Meta(description="Of CSV, if not UTF-8, UTF-16 or Windows-1252.")] | None
    ) = None
    text_field: Annotated[
        tuple[Field, ...], Meta(description="Several, such as a title and a summary, are joined.")
    ] = ()
    time_field: Annotated[
        tuple[Field, ...], Meta(description="Several, such as a date and a time, are joined.")
    ] = ()
    id_field: Field | None = None
    author_field: Field | None = None
    lang_field: Field | None = None
    tickers_field: Field | None = None
    source: (
        Annotated[
            str, Meta(min_length=1, max_length=100, description="Replaces every post's source.")
        ]
        | None
    ) = None
    channel: (
        Annotated[Literal["social", "news"], Meta(description="Replaces every post's channel.")]
        | None
    ) = None

    def __post_init__(self) -> None:
        try:
            if self.timezone != "UTC":
                ZoneInfo(self.timezone)
        except KeyError, ValueError, OSError:
            raise ValueError(
                f"unknown time zone {self.timezone!r}: give a name such as America/New_York"
            ) from None
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(f"unknown encoding {self.encoding!r}") from None
