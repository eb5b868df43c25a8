"""Publish archives, leaving out the files that `replay` would refuse."""

from collections.abc import Iterable, Iterator
from itertools import batched, groupby
from operator import attrgetter

from tickertone.broker.publisher import MAX_RECORD_BYTES, Publisher
from tickertone.reading import Chunk, Problem, decode, portable
from tickertone.settings.reading import ReadingSettings

HOLD_BYTES = 64 * 2**20  # How much of a file is held back while no post has been found in it.
DECODE_AT_ONCE = 500


def publish_chunks(
    publisher: Publisher, chunks: Iterable[Chunk | Problem], settings: ReadingSettings
) -> list[Problem]:
    """Send the records of each file, and return what went wrong."""
    problems = []
    for _, of_one_file in groupby(chunks, attrgetter("origin")):
        for chunk in _if_readable(of_one_file, settings):
            if isinstance(chunk, Problem):
                problems.append(chunk)
                continue
            for at in publisher.send(portable(chunk.records(), settings)):
                message = f"not sent, over {MAX_RECORD_BYTES:,} bytes"
                problems.append(Problem(f"{chunk.origin}:{chunk.first + at}", message))
    return problems


def _if_readable(
    chunks: Iterator[Chunk | Problem], settings: ReadingSettings
) -> Iterator[Chunk | Problem]:
    """Pass on a file's chunks once one of them is seen to hold a post or a delete notice."""
    held: list[Chunk] = []
    size, problem = 0, None
    for chunk in chunks:
        if isinstance(chunk, Problem):
            problem = chunk
            continue
        held.append(chunk)
        for records in batched(chunk.records(), DECODE_AT_ONCE, strict=False):
            decoded = decode(records, settings)
            if decoded.posts.height or decoded.deletes.height:
                yield from held
                yield from chunks
                return
            if decoded.rejects and not problem:
                problem = Problem(chunk.origin, f"no readable post ({decoded.rejects[0].detail})")
        if (size := size + chunk.size) > HOLD_BYTES:  # Posts may yet come, and must not be lost.
            yield from held
            held = []
    if problem:
        yield problem
