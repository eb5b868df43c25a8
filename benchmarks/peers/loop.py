"""orjson and a loop: `python -m benchmarks.peers.loop FILE URL`."""

import sys
from itertools import islice
from pathlib import Path

import orjson

from benchmarks.peers.per_post import earliest_copies, mentions_of
from benchmarks.peers.sink import Sink

sink = Sink(sys.argv[2])
with Path(sys.argv[1]).open("rb") as file:
    while lines := list(islice(file, 50_000)):
        sink.write(earliest_copies(m for line in lines for m in mentions_of(orjson.loads(line))))
sink.finish()
