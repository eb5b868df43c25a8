"""Alert rules and where they are delivered."""

from typing import Annotated

from msgspec import Meta

from tickertone.settings.base import Section


class Rule(Section, frozen=True):
    """A bucket alerts when it reaches every threshold that is set."""

    name: str = "default"
    z: Annotated[float, Meta(gt=0, description="The least |z|.")] | None = None
    volume_z: Annotated[float, Meta(gt=0, description="The least volume_z.")] | None = None
    min_authors: Annotated[int, Meta(ge=1, description="The fewest distinct authors.")] = 3
    resolution: str = "1h"
    scorer: Annotated[str, Meta(description="By default, the first scorer.")] | None = None
    tickers: Annotated[tuple[str, ...], Meta(description="Empty watches all.")] = ()

    def __post_init__(self) -> None:
        if self.z is None and self.volume_z is None:
            raise ValueError("a rule needs z, volume_z or both")


class AlertSettings(Section, frozen=True):
    """Alert rules and where they are delivered."""

    webhook: (
        Annotated[str, Meta(pattern="^https?://", description="Without one, alerts are logged.")]
        | None
    ) = None
    expire_after: Annotated[
        float, Meta(gt=0, le=10**9, description="Seconds after which an unsent alert is given up.")
    ] = 6 * 3600
    rules: Annotated[
        tuple[Rule, ...], Meta(description="With a webhook and no rule, |z| of 3 alerts.")
    ] = ()
