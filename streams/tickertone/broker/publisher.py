"""Send raw records to the topic, and know that they arrived.

librdkafka sends them, because it batches, checksums and writes in threads of its own.
"""

from collections.abc import Iterable
from typing import Any, Self

from confluent_kafka import KafkaError, KafkaException, Producer

from tickertone.broker.admin import ensure_topic
from tickertone.broker.connection import librdkafka_options
from tickertone.errors import TickertoneError
from tickertone.settings.kafka import KafkaSettings

MAX_RECORD_BYTES = 1_000_000  # With its envelope, just under what a broker accepts by default.
BATCH_BYTES = 512 * 1024
UNCONFIRMED_BYTES = 32 * 2**20


class Publisher:
    """Delivers at least once, to all in-sync replicas. Creates the topic. For one thread."""

    def __init__(self, settings: KafkaSettings) -> None:
        ensure_topic(settings)
        self.settings = settings
        self.delivered = 0
        """How many records had been confirmed at the last `flush` or failure."""
        self._queued = 0
        self._failed: list[Any] = []
        self._batch_bytes = BATCH_BYTES
        self._producer = self._connect()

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
        oversized, topic = [], self.settings.topic
        for position, record in enumerate(records):
            if len(record) > MAX_RECORD_BYTES:
                oversized.append(position)
            elif record and not record.isspace():
                while True:
                    try:
                        self._producer.produce(topic, record)
                        break
                    except BufferError:
                        self._poll(0.005)
                    except KafkaException as error:
                        raise TickertoneError(f"Kafka refused: {error.args[0].str()}") from error
                self._queued += 1
        self._poll(0)
        return oversized

    def flush(self) -> None:
        """Wait until every queued record is delivered, or raise `TickertoneError`."""
        while self._producer.flush(0.1) and not self._failed:  # In steps, to notice Ctrl-C.
            pass
        if self._failed:
            self._recover()
        self.delivered = self._queued

    def close(self) -> None:
        """Give up on whatever is unconfirmed."""
        self._producer.purge()
        self._producer.flush(1)

    def _poll(self, seconds: float) -> None:
        self._producer.poll(seconds)
        if self._failed:
            self._recover()

    def _recover(self) -> None:
        """Send failed records again in smaller batches if the topic wants those, or else raise."""
        cause = self._failed[0].error()
        self.close()
        records, unanswered = [each.value() for each in self._failed], len(self._producer)
        self.delivered = self._queued = self._queued - len(records) - unanswered
        too_large = cause.code() == KafkaError.MSG_SIZE_TOO_LARGE
        retry = too_large and self._batch_bytes > 1 and not unanswered
        self._batch_bytes = max(1, self._batch_bytes // 16) if retry else BATCH_BYTES
        self._failed = []
        self._producer = self._connect()  # The purge could reach what the old one is given next.
        if not retry:
            raise TickertoneError(
                f"Kafka confirmed {self.delivered:,} records and not another "
                f"{len(records) + unanswered:,}: {cause.str()}"
            )
        self.send(records)
        self.flush()

    def _connect(self) -> Producer:
        failed = self._failed  # A callback that held `self` would keep the producer alive.
        options = {
            **librdkafka_options(self.settings),
            "acks": "all",
            "batch.size": self._batch_bytes,
            "linger.ms": 20,
            "message.max.bytes": 2**20,
            "queue.buffering.max.kbytes": UNCONFIRMED_BYTES // 1024,
            "delivery.timeout.ms": int(self.settings.delivery_timeout * 1000),
            "reconnect.backoff.max.ms": 2000,
            "delivery.report.only.error": True,
            "on_delivery": lambda error, message: failed.append(message),
        }
        try:
            return Producer(options)
        except KafkaException as error:
            raise TickertoneError(f"cannot use Kafka: {error.args[0].str()}") from error
