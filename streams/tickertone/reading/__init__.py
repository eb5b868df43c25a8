"""Turn what users have into posts: files into chunks of JSON lines, and records into a frame.

`tickertone.reading.fetching` is left to be imported where it is needed, for it loads httpx.
"""

from tickertone.reading.chunks import Chunk, Problem
from tickertone.reading.columns import POST_SCHEMA, Decoded, Reject
from tickertone.reading.decoding import decode
from tickertone.reading.files import expand, input_size, read_chunks
from tickertone.reading.formats.base import DELETE_NOTICE
from tickertone.reading.formats.own import Post
from tickertone.reading.news import Article, feed_records, parse_article, read_article
from tickertone.reading.publishing import portable
from tickertone.reading.tables import parse_dates, read_table
from tickertone.reading.text import read_bytes, read_text

__all__ = [
    "DELETE_NOTICE",
    "POST_SCHEMA",
    "Article",
    "Chunk",
    "Decoded",
    "Post",
    "Problem",
    "Reject",
    "decode",
    "expand",
    "feed_records",
    "input_size",
    "parse_article",
    "parse_dates",
    "portable",
    "read_article",
    "read_bytes",
    "read_chunks",
    "read_table",
    "read_text",
]
