"""How records become posts."""

from tickertone.settings.base import Section


class ReadingSettings(Section, frozen=True):
    """How records become posts."""

    timezone: str = "UTC"
