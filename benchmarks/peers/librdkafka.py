"""Send a file's lines with librdkafka, in batches as large as ours, to all in-sync replicas."""

import sys
from pathlib import Path

from confluent_kafka import Producer


def main(address, topic, path):
    failures = []
    producer = Producer(
        {
            "bootstrap.servers": address,
            "acks": "all",
            "batch.size": 512 * 1024,
            "linger.ms": 20,
            "delivery.report.only.error": True,
            "on_delivery": lambda error, message: failures.append(error),
        }
    )
    with Path(path).open("rb", buffering=2**20) as lines:
        for line in lines:
            while True:
                try:
                    producer.produce(topic, line)
                    break
                except BufferError:
                    producer.poll(0.005)
    producer.flush()
    sys.exit(str(failures[0]) if failures else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
