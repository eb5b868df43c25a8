"""Alert rules and where they are delivered."""

from tickertone.settings.base import Section


class AlertSettings(Section, frozen=True):
    """Alert rules and where they are delivered."""

