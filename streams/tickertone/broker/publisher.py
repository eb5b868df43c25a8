"""Send raw records to the topic, and know that they arrived."""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Self

from kafka import KafkaProducer
from kafka.errors import KafkaError, KafkaTimeoutError

from tickertone.broker.admin import ensure_topic
from tickertone.broker.connection import client_options, describe, explained
from tickertone.errors import TickertoneError
from tickertone.settings.kafka import KafkaSettings

MAX_RECORD_BYTES = 1_000_000  # With its envelope, just under what a broker accepts by default.
BATCH_BYTES = 512 * 1024
UNCONFIRMED_BYTES = 16 * 2**20
RECEIPT_BYTES = 1024  # Roughly what kafka-python holds for each record, besides the record.


class Publisher:
    """Delivers at least once, to all in-sync replicas. Creates the topic. For one thread."""

    def __init__(self, settings: KafkaSettings) -> None:
        ensure_topic(settings)
        self.settings = settings
        self.delivered = 0
        self._unconfirmed: deque[tuple[Any, int]] = deque()
        self._unconfirmed_bytes = 0
        timeout = settings.delivery_timeout * 1000
        with explained(settings):
            self._producer = KafkaProducer(
                **client_options(settings),
                bootstrap_timeout_ms=settings.connect_timeout * 1000,
                delivery_timeout_ms=timeout,
                max_block_ms=timeout,
                request_timeout_ms=int(min(30_000, timeout / 2)),
                reconnect_backoff_max_ms=2000,
                acks="all",
                # Repeats are harmless, and an idempotent producer is useless after one refusal.
                enable_idempotence=False,
                batch_size=BATCH_BYTES,
                linger_ms=20,
                metrics_enabled=False,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None:
                self.flush()
        finally:
            self.close()

    def send(self, records: Iterable[bytes]) -> list[int]:
        """Queue each record that is not blank, waiting while too much is unconfirmed.

        Returns the positions of those over `MAX_RECORD_BYTES`, which are left out. Raises
        `TickertoneError` on learning that an earlier record was not delivered.
        """
        oversized = []
        send, topic = self._producer.send, self.settings.topic
        with explained(self.settings):
            for position, record in enumerate(records):
                if len(record) > MAX_RECORD_BYTES:
                    oversized.append(position)
                elif record and not record.isspace():
                    size = len(record) + RECEIPT_BYTES
                    self._unconfirmed.append((send(topic, record), size))
                    self._unconfirmed_bytes += size
                    self._confirm(down_to=UNCONFIRMED_BYTES)
        return oversized

    def flush(self) -> None:
        """Wait until every queued record is delivered, or raise `TickertoneError`."""
        self._confirm(down_to=0)

    def close(self) -> None:
        """Give up on whatever is unconfirmed."""
        with suppress(KafkaTimeoutError):
            self._producer.close(timeout=1)

    def _confirm(self, down_to: int) -> None:
        while self._unconfirmed_bytes > down_to:
            receipt, size = self._unconfirmed.popleft()
            self._unconfirmed_bytes -= size
            try:
                if not receipt.succeeded():
                    receipt.get(self.settings.delivery_timeout)
            except KafkaError as error:
                rest = sum(not each.succeeded() for each, _ in self._unconfirmed)
                self.delivered += len(self._unconfirmed) - rest
                self._unconfirmed.clear()
                self._unconfirmed_bytes = 0
                raise TickertoneError(
                    f"Kafka confirmed {self.delivered:,} records and not the next {rest + 1:,}: "
                    f"{describe(error)}"
                ) from error
            self.delivered += 1
