"""Kafka apart from the worker: connecting, creating the topic, measuring lag and publishing."""

from tickertone.broker.admin import consumer_lag, ensure_topic
from tickertone.broker.connection import client_options
from tickertone.broker.publisher import MAX_RECORD_BYTES, Publisher

__all__ = ["MAX_RECORD_BYTES", "Publisher", "client_options", "consumer_lag", "ensure_topic"]
