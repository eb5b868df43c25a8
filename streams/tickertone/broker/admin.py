"""Create the topic, and measure how far a consumer group is behind."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import OffsetSpec
from kafka.errors import RetriableError, TopicAlreadyExistsError
from kafka.net.compat import KafkaNetClient
from kafka.protocol.consumer import IsolationLevel
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from tickertone.broker.connection import client_options, explained, refuse_plaintext
from tickertone.settings.kafka import KafkaSettings

REPLICAS = 3


@contextmanager
def admin_client(settings: KafkaSettings) -> Iterator[KafkaAdminClient]:
    """Connect, and close the network client too: a failed admin would leave its thread running."""
    with explained(settings), ExitStack() as stack:
        admin = KafkaAdminClient(
            **client_options(settings),
            bootstrap_timeout_ms=settings.connect_timeout * 1000,
            kafka_client=lambda **config: stack.enter_context(closing(KafkaNetClient(**config))),
        )
        # A broker on this machine may send its clients on to others.
        refuse_plaintext(settings, (each.host for each in admin._client.cluster.brokers()))
        yield admin


def ensure_topic(settings: KafkaSettings) -> None:
    """Create the topic, unless it exists."""
    with admin_client(settings) as admin:
        if settings.topic not in admin.list_topics():
            with suppress(TopicAlreadyExistsError):
                spec = {"num_partitions": settings.partitions}
                spec["replication_factor"] = _replicas(admin, settings.topic)
                admin.create_topics({settings.topic: spec})
            admin.wait_for_topics([settings.topic])


def _replicas(admin: KafkaAdminClient, topic: str) -> int:
    """Return three, or one for each broker of a smaller cluster, unless its default is higher."""
    (by_default,) = admin.create_topics([topic], validate_only=True)["topics"]
    brokers = sum(not each.get("is_fenced") for each in admin.describe_cluster()["brokers"])
    return int(max(by_default.get("replication_factor", 1), min(brokers, REPLICAS)))


def consumer_lag(settings: KafkaSettings, group: str) -> dict[int, int]:
    """Return for each partition the offsets that `group` could read and has not committed."""
    with admin_client(settings) as admin:
        (topic,) = admin.describe_topics([settings.topic])
        partitions = [
            TopicPartition(settings.topic, each["partition_index"]) for each in topic["partitions"]
        ]
        # A new cluster has no group coordinator until one is first asked for.
        committed = Retrying(
            retry=retry_if_exception_type(RetriableError),
            wait=wait_fixed(0.2),
            stop=stop_after_delay(settings.connect_timeout),
            reraise=True,
        )(admin.list_group_offsets, group)[group]
        first, end = (
            admin.list_partition_offsets(
                dict.fromkeys(partitions, spec), IsolationLevel.READ_COMMITTED
            )
            for spec in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
        )
    return {
        tp.partition: end[tp].offset - max(first[tp].offset, committed.get(tp, first[tp]).offset)
        for tp in sorted(partitions)
    }
