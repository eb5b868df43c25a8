"""Where scorers find their models and word lists."""

from tickertone.settings.base import Section


class ScoringSettings(Section, frozen=True):
    """Where scorers find their models and word lists."""

