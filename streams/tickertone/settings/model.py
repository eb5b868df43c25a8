"""Every setting and its default."""

from typing import Annotated

from msgspec import Meta, field

from tickertone.settings.alerts import AlertSettings
from tickertone.settings.aspects import AspectSettings
from tickertone.settings.base import Section
from tickertone.settings.companies import Company
from tickertone.settings.feeds import FeedSettings
from tickertone.settings.kafka import KafkaSettings
from tickertone.settings.reading import ReadingSettings
from tickertone.settings.scoring import ScoringSettings
from tickertone.settings.worker import WorkerSettings

DEFAULT_DB = "tickertone.db"


class Settings(Section, frozen=True):
    """The whole of `tickertone.toml`."""

    db: Annotated[str, Meta(description="A SQLAlchemy URL, or a SQLite file's path.")] | None = None
    tickers: Annotated[tuple[str, ...], Meta(description="Keep only these; empty keeps all.")] = ()
    cashtags_only: Annotated[bool, Meta(description="Do not match company names.")] = False
    max_cashtags: Annotated[
        int, Meta(ge=1, description="A social post with more distinct cashtags is stuffed.")
    ] = 3
    scorers: Annotated[tuple[str, ...], Meta(min_length=1)] = ("bing",)
    resolutions: Annotated[
        tuple[str, ...], Meta(description="Bucket sizes that divide a day; 1d is always kept.")
    ] = ("1h", "1d")
    companies: dict[str, Company] = field(default_factory=dict)
    reading: ReadingSettings = field(default_factory=ReadingSettings)
    scoring: ScoringSettings = field(default_factory=ScoringSettings)
    kafka: KafkaSettings = field(default_factory=KafkaSettings)
    worker: WorkerSettings = field(default_factory=WorkerSettings)
    feeds: FeedSettings = field(default_factory=FeedSettings)
    alerts: AlertSettings = field(default_factory=AlertSettings)
    aspects: AspectSettings = field(default_factory=AspectSettings)
