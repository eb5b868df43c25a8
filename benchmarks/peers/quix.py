"""Quix Streams with a batching sink: `python -m benchmarks.peers.quix BROKER TOPIC COUNT URL`.

With a fifth argument, the sink is tickertone's own batch function and store, which shows what the
worker gains from its way of reading Kafka alone.
"""

import sys
import tempfile
import uuid

from quixstreams import Application
from quixstreams.sinks import BatchingSink

from benchmarks.peers.per_post import earliest_copies, mentions_of
from benchmarks.peers.sink import Sink

broker, topic, count, url, *ours = sys.argv[1:]


class Postgres(BatchingSink):
    def setup(self):
        self.sink = Sink(url)

    def write(self, batch):
        self.sink.write(earliest_copies(mention for item in batch for mention in item.value))

    def finish(self):
        self.sink.finish()


class Tickertone(BatchingSink):
    def setup(self):
        from tickertone.ingest import Ingest
        from tickertone.settings import Settings

        self.ingest = Ingest(Settings(db=url, cashtags_only=True))

    def write(self, batch):
        self.ingest.store(self.ingest.prepare([item.value for item in batch], str))

    def finish(self):
        from tickertone.ingest.rescore import catch_up

        catch_up(self.ingest)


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
    posts = app.dataframe(app.topic(topic, value_deserializer="bytes" if ours else "json"))
    sink = Tickertone() if ours else Postgres()
    (posts if ours else posts.apply(mentions_of)).sink(sink)
    app.run(count=int(count))
sink.finish()
