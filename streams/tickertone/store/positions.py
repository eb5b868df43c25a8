"""How far each Kafka partition has been stored. Kept with the rows, a position is restored,
copied and lost in a crash together with them."""

import logging
from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from tickertone.store.schema import columns_of
from tickertone.store.transaction import Transaction

log = logging.getLogger(__name__)

POSITIONS = """
SELECT part, next_offset FROM positions WHERE consumer = :consumer AND topic_id = :topic_id"""
LOST = "SELECT topic, sum(lost) FROM positions GROUP BY topic HAVING sum(lost) > 0 ORDER BY topic"


class Span(NamedTuple):
    """The offsets of one partition that a batch covers: from `start` to just before `end`."""

    start: int
    end: int
    from_oldest: bool = False
    """The stored position was not in the partition, so reading began at its oldest record."""


class Progress(NamedTuple):
    """What a batch adds to the positions of one consumer in one topic."""

    consumer: str
    """The name given to `--group`, or else empty."""
    topic: str
    topic_id: str
    spans: Mapping[int, Span]


class PositionBehind(Exception):
    """The database has less than it once confirmed, so reading must go back to what it has."""


def stored_positions(tx: Transaction, consumer: str, topic_id: str) -> dict[int, int]:
    """The next offset to read, by partition."""
    columns = columns_of("positions", "part next_offset")
    return dict(tx.query(POSITIONS, columns, consumer=consumer, topic_id=topic_id).iter_rows())


def advance_positions(tx: Transaction, progress: Progress) -> None:
    """Move the positions past a batch, whose rows are committed or in this transaction."""
    stored = stored_positions(tx, progress.consumer, progress.topic_id)
    rows = []
    for partition, (start, end, from_oldest) in sorted(progress.spans.items()):
        position, lost = stored.get(partition), 0
        if from_oldest:
            if position is not None and (lost := max(0, start - position)):
                message = "%d records of %s/%d were deleted from Kafka before they were read"
                log.error(message, lost, progress.topic, partition)
        elif position is None or position < start:
            raise PositionBehind
        elif position >= end:
            continue
        rows.append((*progress[:3], partition, end, lost))
    columns = columns_of("positions", "consumer topic topic_id part next_offset lost")
    changed = pl.DataFrame(rows, dict(columns), orient="row")
    tx.upsert("positions", changed, key=["consumer", "topic_id", "part"], add=["lost"])


def lost_records(tx: Transaction) -> dict[str, int]:
    """For each topic that has any, how many offsets retention deleted before they were read."""
    return dict(tx.query(LOST, columns_of("positions", "topic lost")).iter_rows())
