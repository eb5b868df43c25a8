"""Aspect sentiment."""

from tickertone.settings.base import Section


class AspectSettings(Section, frozen=True):
    """Aspect sentiment."""

