"""Turn what users have into posts: files into chunks of JSON lines, and records into a frame."""

from tickertone.reading.chunks import Chunk, Problem
from tickertone.reading.columns import POST_SCHEMA, Decoded, Reject
from tickertone.reading.decoding import decode
from tickertone.reading.files import input_size, read_chunks
from tickertone.reading.formats.own import Post

__all__ = [
    "POST_SCHEMA",
    "Chunk",
    "Decoded",
    "Post",
    "Problem",
    "Reject",
    "decode",
    "input_size",
    "read_chunks",
]
