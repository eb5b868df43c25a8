"""How a worker reports on itself."""

from tickertone.settings.base import Section


class WorkerSettings(Section, frozen=True):
    """How a worker reports on itself."""

