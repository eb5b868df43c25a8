"""Which group a worker joins, and how it reports on itself."""

from typing import Annotated, Literal

from msgspec import Meta

from tickertone.settings.sections import Section


class WorkerSettings(Section, frozen=True):
    """Which group a worker joins, and how it reports on itself."""

    group: Annotated[
        str | None, Meta(description="The consumer group; by default, one named for the database.")
    ] = None
    session_timeout: Annotated[
        float, Meta(ge=1, description="Seconds before a dead worker's partitions move to others.")
    ] = 10
    stall_timeout: Annotated[
        float, Meta(ge=1, description="The same for a live worker that cannot store its posts.")
    ] = 300
    host: Annotated[str, Meta(description="Where metrics and health checks listen.")] = "127.0.0.1"
    port: Annotated[
        Annotated[int, Meta(ge=0, le=65535)] | None,
        Meta(description="Their port; by default the first free one from 9464."),
    ] = None
    log_format: Annotated[Literal["text", "json"], Meta(description="Logs go to stderr.")] = "text"
    silence: Annotated[
        float, Meta(gt=0, description="Seconds with no record before the feed is called silent.")
    ] = 300
