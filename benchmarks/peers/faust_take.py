"""An ordinary Faust agent: `python -m benchmarks.peers.faust_take BROKER TOPIC COUNT URL`."""

import os
import sys
import uuid

import faust
import orjson
import uvloop

from benchmarks.peers.per_post import earliest_copies, mentions_of
from benchmarks.peers.sink import Sink

broker, topic, count, url = sys.argv[1:]
sink = Sink(url)


async def consume(stream):
    left = int(count)
    async for values in stream.take(20_000, within=1):
        sink.write(earliest_copies(m for value in values for m in mentions_of(orjson.loads(value))))
        left -= len(values)
        if not left:
            sink.finish()
            os._exit(0)  # It is not charged for shutting down.


async def main():
    app = faust.App(
        uuid.uuid4().hex,
        broker=f"kafka://{broker}",
        store="memory://",
        web_enabled=False,
        topic_disable_leader=True,
        cython_optimizations=True,
        stream_buffer_maxsize=40_000,
        broker_max_poll_records=5000,
        consumer_max_fetch_size=8 * 2**20,
    )
    app.agent(app.topic(topic, value_serializer="raw"), name="consume")(consume)
    await app.start()
    await app.wait_until_stopped()


uvloop.run(main())
