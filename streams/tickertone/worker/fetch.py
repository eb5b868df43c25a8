"""The agent's event: everything that was waiting, from all of a worker's partitions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

MAX_BYTES = 32 * 2**20
MAX_RECORDS = 20_000


class Place(NamedTuple):
    """Where reading stood, under one assignment of partitions."""

    generation: int = -1
    positions: Mapping[int, int] = {}
    """Each partition's next offset. It passes transaction markers, which yield no record."""
    caught_up: bool = False


@dataclass
class Fetch:
    """Records in the order read, with the origin of each, and where reading then stood."""

    topic: str
    values: list[bytes | None] = field(default_factory=list)
    partitions: list[int] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    size: int = 0
    produced_at: float = float("inf")
    """When the record that has waited longest was produced."""
    place: Place = field(default_factory=Place)

    @property
    def full(self) -> bool:
        return self.size >= MAX_BYTES or len(self.values) >= MAX_RECORDS

    def extend(self, later: Fetch) -> None:
        self.values += later.values
        self.partitions += later.partitions
        self.offsets += later.offsets
        self.size += later.size
        self.produced_at = min(self.produced_at, later.produced_at)
        self.place = later.place

    def origin(self, index: int) -> str:
        """
        >>> Fetch("posts", [b"{}"], [3], [1207]).origin(0)
        'posts/3@1207'
        """
        return f"{self.topic}/{self.partitions[index]}@{self.offsets[index]}"
