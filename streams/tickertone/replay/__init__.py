"""Archives to the database, on every core."""

from tickertone.replay.loader import Outcome
from tickertone.replay.run import replay

__all__ = ["Outcome", "replay"]
