"""Read what `tickertone aspects` is given: a text, a web page, or rows of texts."""

import re
from collections.abc import Iterator

from tickertone.errors import TickertoneError
from tickertone.reading import parse_article
from tickertone.reading.chunks import MAX_RECORD_BYTES
from tickertone.reading.files import DOCUMENT, JSON_LINE, MARKUP, opened
from tickertone.reading.formats.base import joined
from tickertone.reading.news import FEED, SITEMAP
from tickertone.reading.streams import OR_CP1252, Part, as_utf8, is_url
from tickertone.scorers.rows import Report, read_rows
from tickertone.settings.reading import ReadingSettings

MAX_TEXT_BYTES = 2 * 2**20
ROWS = re.compile(r"(?i)\.(json|jsonl|ndjson|csv|tsv|parquet|xlsx?|ods)(\.\w+)?$")


def read_documents(
    path: str, settings: ReadingSettings, report: Report
) -> Iterator[list[tuple[str, str | None]]]:
    """Yield batches of (text, target). A file named as JSON or a table holds rows, not one text."""
    if ROWS.search(path) and not is_url(path):
        for rows in read_rows([path], settings, report):
            yield [(row.text, row.target) for row in rows]
        return
    with opened(path) as part:
        text = _text(as_utf8(part))
    yield [(text, None)]


def _text(part: Part) -> str:
    head = part.head()
    if b"\0" in head or head.startswith(b"%PDF"):
        raise ValueError("not text: give plain text, a web page, JSON Lines or CSV")
    if DOCUMENT.match(head) or JSON_LINE.match(head):
        raise ValueError("this is JSON: name the file .jsonl, or use `score --scorer aspect`")
    if MARKUP.match(head):
        return _article(part)
    data = part.read_all(MAX_TEXT_BYTES)
    text = "\n".join(data.decode(errors=OR_CP1252).replace("\0", "").splitlines())
    if not text.strip():
        raise ValueError("the document is empty")
    return text


def _article(part: Part) -> str:
    if FEED.search(start := part.head()[:1024]) or SITEMAP.search(start):
        raise ValueError("a feed, not an article: use `replay --scorer aspect`")
    try:
        article = parse_article(part.read_all(MAX_RECORD_BYTES))
    except TickertoneError as error:
        raise ValueError(error) from None
    return joined(article.title, article.text)
