"""Small posts, another producer, and what a user would query."""

import asyncio
import json

from tests.support.databases import run_sql
from tickertone.broker import Publisher, ensure_topic


def post(number, **fields):
    shape = {"id": str(number), "created_at": "2024-03-01T15:00:00Z", "text": f"$ACME up {number}"}
    return json.dumps(shape | fields).encode()


def publish(topic, *records):
    with Publisher(topic) as publisher:
        publisher.send(records)


def produce(topic, script, **options):
    """Run `await script(producer)` on aiokafka's producer, which has every codec."""
    from aiokafka import AIOKafkaProducer

    async def run():
        async with AIOKafkaProducer(bootstrap_servers=list(topic.brokers), **options) as producer:
            await script(producer)

    ensure_topic(topic)
    asyncio.run(run())


def stored_ids(url):
    return sorted(int(each) for (each,) in run_sql(url, "SELECT post_id FROM mentions"))
