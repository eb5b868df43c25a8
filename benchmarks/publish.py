"""`publish` beside librdkafka from Python, sending the same file to the same broker.

Run as `python -m benchmarks.publish [--posts N] [--runs N]`.
"""

import argparse
import sys

from benchmarks.corpus import corpus
from benchmarks.timing import module, race, timed
from tests.support.kafka import Kafka, fresh_topic
from tickertone.broker import consumer_lag, ensure_topic
from tickertone.broker.admin import admin_client


def publishing(posts, runs):
    dump = corpus("dense", posts)
    with dump.open("rb") as lines:
        total = sum(1 for _ in lines)

    def ours(address, topic):
        return module("tickertone", "publish", dump, "--brokers", address, "--topic", topic)

    def peer(address, topic):
        return module("benchmarks.peers.librdkafka", address, topic, dump)

    def send(command):
        topic = fresh_topic(kafka.address)
        ensure_topic(topic)
        run = timed(command(kafka.address, topic.topic))
        if (arrived := sum(consumer_lag(topic, "new").values())) != total:
            sys.exit(f"{command.__name__} delivered {arrived:,} of {total:,} records")
        with admin_client(topic) as admin:
            admin.delete_topics([topic.topic])
        return run

    with Kafka(properties={"log.segment.delete.delay.ms": 0}) as kafka:
        send(peer)  # So that the broker's code is compiled before either is timed.
        contenders = {"tickertone": lambda: send(ours), "librdkafka": lambda: send(peer)}
        times = race(f"Publish {total:,} posts", runs, contenders)
    return {"publish_vs_librdkafka": times["librdkafka"].seconds / times["tickertone"].seconds}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    print(publishing(**vars(parser.parse_args())))
