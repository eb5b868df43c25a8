"""Fetch feeds and articles as a good guest: named, unhurried, and heeding a request to wait."""

import logging
import threading
import time
from typing import Any
from urllib.parse import urljoin

import httpx

from tickertone.errors import TickertoneError
from tickertone.logs import printable
from tickertone.reading import parse_article
from tickertone.reading.fetching import USER_AGENT, Fetched, FetchError, fetch, retry_after
from tickertone.reading.streams import without_secrets

log = logging.getLogger(__name__)

SPACING = 0.125  # Seconds between requests. EDGAR allows ten a second.
MAX_PAGE_BYTES = 8 * 2**20
MAX_ARTICLE_CHARACTERS = 100_000


class Web:
    """Shared by the threads of all feeds."""

    def __init__(self, contact: str) -> None:
        self._contact = contact
        self._turn, self._parsing = threading.Lock(), threading.Lock()
        self._busy_until: dict[str, float] = {}

    def check(self, url: str) -> None:
        """Refuse an address that could never be fetched."""
        if f".{host_of(url)}".endswith(".sec.gov") and "@" not in self._contact:
            raise TickertoneError("EDGAR requires --contact, such as 'Your Name you@example.com'")

    def get(self, url: str, **options: Any) -> Fetched:
        self.check(url)
        with self._turn:
            time.sleep(SPACING)
        return fetch(url, user_agent=f"{USER_AGENT} {self._contact}".strip(), **options)

    def article(self, link: str, base: str) -> str | None:
        """Return the text behind a stranger's link, which may not lead to a private address."""
        try:
            page = self._page(urljoin(base, link))
            with self._parsing:  # trafilatura shares one lxml parser.
                return parse_article(page).text[:MAX_ARTICLE_CHARACTERS]
        except Exception as error:  # No page may hold up the items after it.
            log.warning("keeping an item's summary: %s", printable(error))
            return None

    def _page(self, link: str) -> bytes:
        host = host_of(link)
        if time.monotonic() < self._busy_until.get(host, 0):
            raise TickertoneError(f"{host} has asked for a pause")
        try:
            return self.get(link, max_bytes=MAX_PAGE_BYTES, obey_robots=True).body
        except FetchError as error:
            if pause := retry_after(error.headers) or (60 if error.status == 429 else 0):
                self._busy_until[host] = time.monotonic() + pause
            raise


def host_of(url: str) -> str:
    try:
        address = httpx.URL(url)
        if address.scheme in ("http", "https") and address.host:
            return address.host
    except httpx.InvalidURL, ValueError:
        pass
    raise TickertoneError(f"{without_secrets(url)!r} is not an http or https address")
