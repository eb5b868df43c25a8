"""How to reach Kafka."""

from tickertone.settings.base import Section


class KafkaSettings(Section, frozen=True):
    """How to reach Kafka."""

    brokers: tuple[str, ...] = ("127.0.0.1:9092",)
    topic: str = "tickertone-posts"
