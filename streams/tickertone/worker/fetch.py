"""The agent's event: everything that was waiting, from all of a worker's partitions."""

from dataclasses import dataclass, field

from tickertone.store.positions import Progress

MAX_BYTES = 32 * 2**20
MAX_RECORDS = 20_000


@dataclass
class Fetch:
    """Records in the order read, with the origin of each, and the offsets that they cover."""

    progress: Progress
    """Its spans pass over transaction markers, which yield no record."""
    seek: int = 0
    """How many times the consumer had sought its stored positions."""
    values: list[bytes | None] = field(default_factory=list)
    partitions: list[int] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    size: int = 0
    produced_at: float = float("inf")
    """When the record that has waited longest was produced."""
    caught_up: bool = False

    @property
    def full(self) -> bool:
        return self.size >= MAX_BYTES or len(self.values) >= MAX_RECORDS

    @property
    def positions(self) -> dict[int, int]:
        """Each partition's next offset."""
        return {partition: span.end for partition, span in self.progress.spans.items()}

    def extend(self, later: Fetch) -> None:
        """Take in the next fetch after the same seek."""
        self.values += later.values
        self.partitions += later.partitions
        self.offsets += later.offsets
        self.size += later.size
        self.produced_at = min(self.produced_at, later.produced_at)
        self.caught_up = later.caught_up
        spans = {p: self.progress.spans[p]._replace(end=end) for p, end in later.positions.items()}
        self.progress = self.progress._replace(spans=spans)

    def origin(self, index: int) -> str:
        """
        >>> Fetch(Progress("", "posts", "id", {}), 1, [b"{}"], [3], [1207]).origin(0)
        'posts/3@1207'
        """
        return f"{self.progress.topic}/{self.partitions[index]}@{self.offsets[index]}"
