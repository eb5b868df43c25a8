"""Quix Streams with a batching sink: `python -m benchmarks.peers.quix BROKER TOPIC COUNT URL`."""

import sys
import tempfile
import uuid

from quixstreams import Application
from quixstreams.sinks import BatchingSink

from benchmarks.peers.per_post import earliest_copies, mentions_of
from benchmarks.peers.sink import Sink

broker, topic, count, url = sys.argv[1:]
sink = Sink(url)


class Postgres(BatchingSink):
    def write(self, batch):
        sink.write(earliest_copies(mention for item in batch for mention in item.value))


with tempfile.TemporaryDirectory() as state:
    app = Application(
        broker,
        consumer_group=uuid.uuid4().hex,
        auto_offset_reset="earliest",
        commit_interval=1.0,
        state_dir=state,
        loglevel="ERROR",
        consumer_extra_config={"fetch.queue.backoff.ms": 10},
    )
    posts = app.dataframe(app.topic(topic, value_deserializer="json"))
    posts.apply(mentions_of).sink(Postgres())
    app.run(count=int(count))
sink.finish()
