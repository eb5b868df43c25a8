"""What a database remembers about itself: its settings and its scorers."""

from typing import Any

from tickertone.store.state import get_state, put_state
from tickertone.store.transaction import Transaction


def recorded_settings(tx: Transaction) -> dict[str, Any]:
    """The settings that the stored rows were made with; empty before the first write."""
    return get_state(tx, "settings") or {}


def recorded_scorers(tx: Transaction) -> dict[str, str]:
    """Each stored scorer's version, by name, in the order of their first use."""
    return get_state(tx, "scorers") or {}


def is_demo(tx: Transaction) -> bool:
    return bool(get_state(tx, "generated"))


def mark_demo(tx: Transaction) -> None:
    put_state(tx, "generated", True)


def record_setting(tx: Transaction, name: str, value: object) -> None:
    put_state(tx, "settings", recorded_settings(tx) | {name: value})
