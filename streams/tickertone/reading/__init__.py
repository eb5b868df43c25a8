"""Turn what users have into posts: inputs into chunks of records, and records into a frame.

`tickertone.reading.fetching` is left to be imported where it is needed, for it loads httpx.
"""

from tickertone.reading.chunks import Chunk, Problem
from tickertone.reading.columns import POST_SCHEMA, Reject
from tickertone.reading.decoding import PostTable, decode, portable
from tickertone.reading.files import Input, expand, input_size, read_files, read_text
from tickertone.reading.formats.base import DELETE_NOTICE
from tickertone.reading.formats.native import Post
from tickertone.reading.news import parse_article
from tickertone.reading.rows import read_chunks
from tickertone.reading.small_tables import parse_dates, read_table

__all__ = [
    "DELETE_NOTICE",
    "POST_SCHEMA",
    "Chunk",
    "Input",
    "Post",
    "PostTable",
    "Problem",
    "Reject",
    "decode",
    "expand",
    "input_size",
    "parse_article",
    "parse_dates",
    "portable",
    "read_chunks",
    "read_files",
    "read_table",
    "read_text",
]
