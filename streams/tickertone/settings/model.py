"""Every setting and its default."""

from typing import Annotated, Any

from msgspec import Meta, field

from tickertone.settings.aspects import AspectSettings
from tickertone.settings.companies import Company
from tickertone.settings.kafka import KafkaSettings
from tickertone.settings.reading import ReadingSettings
from tickertone.settings.sections import (
    AlertSettings,
    FeedSettings,
    ScoringSettings,
    Section,
    WorkerSettings,
)

DEFAULT_DB = "tickertone.db"
DEFAULTS: dict[str, Any] = {
    "cashtags_only": False,
    "max_cashtags": 3,
    "resolutions": ("1h", "1d"),
    "baseline_days": 20,
}
"""A database records these settings at its first write. Left out later, they stay as recorded."""


class Settings(Section, frozen=True):
    """The whole of `tickertone.toml`."""

    db: Annotated[str, Meta(description="A SQLAlchemy URL, or a SQLite file's path.")] | None = None
    tickers: Annotated[tuple[str, ...], Meta(description="Keep only these; empty keeps all.")] = ()
    cashtags_only: Annotated[bool, Meta(description="Do not match company names.")] | None = None
    max_cashtags: (
        Annotated[int, Meta(ge=1, description="A social post with more cashtags is stuffed; 3.")]
        | None
    ) = None
    scorers: Annotated[
        tuple[str, ...], Meta(description="By default the database's, or bing.")
    ] = ()
    resolutions: (
        Annotated[tuple[str, ...], Meta(description="Bucket sizes that divide a day; 1h and 1d.")]
        | None
    ) = None
    baseline_days: (
        Annotated[int, Meta(ge=2, le=365, description="The days that z compares with; 20.")] | None
    ) = None
    companies: dict[str, Company] = field(default_factory=dict)
    reading: ReadingSettings = field(default_factory=ReadingSettings)
    scoring: ScoringSettings = field(default_factory=ScoringSettings)
    kafka: KafkaSettings = field(default_factory=KafkaSettings)
    worker: WorkerSettings = field(default_factory=WorkerSettings)
    feeds: FeedSettings = field(default_factory=FeedSettings)
    alerts: AlertSettings = field(default_factory=AlertSettings)
    aspects: AspectSettings = field(default_factory=AspectSettings)
