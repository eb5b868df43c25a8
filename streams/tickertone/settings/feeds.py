"""Live feeds."""

from tickertone.settings.base import Section


class FeedSettings(Section, frozen=True):
    """Live feeds."""

