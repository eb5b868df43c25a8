"""HTTP GET within limits of time and size, and when to ask a server again.

A stranger's link cannot aim a request at this network.
"""

import ipaddress
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from urllib.request import getproxies, proxy_bypass
from urllib.robotparser import RobotFileParser

import httpx
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from tickertone.errors import TickertoneError
from tickertone.reading.streams import without_secrets

MAX_BYTES = 32 * 2**20
MAX_SECONDS = 30.0
MAX_REDIRECTS = 5
USER_AGENT = f"tickertone/{version('tickertone')}"
LONGEST_WAIT = 24 * 3600
NAT64 = ipaddress.ip_network("64:ff9b::/96")


class FetchError(TickertoneError):
    """`status` and `headers` are the server's, if it answered: 410 is gone, 429 says when."""

    def __init__(
        self, message: str, status: int | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers or {}


@dataclass(frozen=True)
class Fetched:
    """`status` 304 has no body. `moved_to` is the address to use after permanent redirects."""

    status: int
    body: bytes
    headers: Mapping[str, str]
    moved_to: str | None


def fetch(
    url: str,
    *,
    typed: bool = False,
    obey_robots: bool = False,
    etag: str | None = None,
    modified: str | None = None,
    user_agent: str = USER_AGENT,
    max_seconds: float = MAX_SECONDS,
    max_bytes: int = MAX_BYTES,
) -> Fetched:
    """GET a URL, following redirects. Raises FetchError, also for a status of 400 or more.

    Only the host of a URL that the user `typed` may have a private address. `etag` and `modified`
    are the last reply's `ETag` and `Last-Modified`.
    """
    optional = {"If-None-Match": etag, "If-Modified-Since": modified}
    headers = {"User-Agent": user_agent, "Accept-Encoding": "gzip"}
    headers |= {name: value for name, value in optional.items() if value}
    name, deadline = without_secrets(url), time.monotonic() + max_seconds
    try:
        address, moved_to, permanent = httpx.URL(url), None, True
        trusted_host = address.host if typed else None
        for _ in range(MAX_REDIRECTS + 1):
            if address.scheme not in ("http", "https") or not address.host:
                raise ValueError("only http and https addresses are fetched")
            trusted = address.host == trusted_host
            if obey_robots:
                file, day = str(address.join("/robots.txt")), int(time.time() // 86400)
                if not _robots(file, trusted, user_agent, day).can_fetch(user_agent, str(address)):
                    raise ValueError("the site's robots.txt does not allow fetching this page")
            with _get(address, headers, trusted, deadline - time.monotonic()) as reply:
                if not reply.has_redirect_location:
                    if reply.status_code != httpx.codes.NOT_MODIFIED:
                        reply.raise_for_status()
                    body = _body(reply, max_bytes)
                    return Fetched(reply.status_code, body, reply.headers, moved_to)
            address = address.join(reply.headers["Location"])
            permanent = permanent and reply.status_code in (301, 308)
            moved_to = str(address) if permanent else moved_to
        raise ValueError(f"more than {MAX_REDIRECTS} redirects")
    except httpx.HTTPStatusError as error:
        reply = error.response
        message = f"{name}: the server answered {reply.status_code} {reply.reason_phrase}"
        raise FetchError(message, reply.status_code, reply.headers) from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, RuntimeError) as error:
        late = time.monotonic() >= deadline
        cause = f"no whole reply within {max_seconds:g} s" if late else error
        raise FetchError(f"{name}: {cause}") from None


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        inner = ipaddress.IPv4Address(ip.packed[-4:]) if ip in NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or inner or ip
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


@contextmanager
def _get(
    url: httpx.URL, headers: dict[str, str], trusted: bool, seconds: float
) -> Iterator[httpx.Response]:
    """Make one request, through the proxy that the environment names for it, if there is one."""
    proxies = {} if proxy_bypass(url.netloc.decode()) else getproxies()
    target, proxy = url, proxies.get(url.scheme) or proxies.get("all")
    if not trusted and proxy:
        # The proxy needs the name, and may be the only one that can look it up.
        with suppress(*[socket.gaierror] * ("." in url.host)):
            _public_address(url)
    elif not trusted:
        target = url.copy_with(host=_public_address(url))
    transport = httpx.HTTPTransport(
        proxy=proxy and (proxy if "://" in proxy else f"http://{proxy}")
    )
    tls = {} if proxy else {"sni_hostname": url.raw_host.decode()}
    headers = headers | {"Host": url.netloc.decode()}
    with httpx.Client(transport=transport, headers=headers, timeout=max(seconds, 0.001)) as client:
        # A timeout bounds each wait, and not a server that sends a byte now and then.
        alarm = threading.Timer(seconds, client.close)
        alarm.daemon = True
        alarm.start()
        try:
            with client.stream("GET", target, extensions=tls) as reply:
                yield reply
        finally:
            alarm.cancel()


@lru_cache(256)
def _robots(url: str, typed: bool, user_agent: str, day: int) -> RobotFileParser:
    """Read a site's rules once a day. By RFC 9309, a site that fails to answer allows nothing."""
    rules = RobotFileParser()
    try:
        body = fetch(url, typed=typed, user_agent=user_agent, max_bytes=2**20).body
    except FetchError as error:
        if not error.status or error.status >= 500 or error.status == 429:
            raise
        body = b""
    rules.parse(body.decode("utf-8-sig", "replace").splitlines())
    return rules


def _public_address(url: httpx.URL) -> str:
    """Return the address to connect to: a second look-up could give another, unchecked one."""
    found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    addresses = [str(entry[4][0]) for entry in found]
    if not all(map(is_public, addresses)):
        raise ValueError(f"{url.host} is a private address, which a link may not lead to")
    return addresses[0]


def _body(reply: httpx.Response, max_bytes: int) -> bytes:
    if "," in reply.headers.get("Content-Encoding", ""):  # Each layer can grow a thousandfold.
        raise ValueError("the reply is compressed more than once")
    body = bytearray()
    for block in reply.iter_bytes():
        body += block
        if len(body) > max_bytes:
            raise ValueError(f"the reply is larger than the limit of {max_bytes:,} bytes")
    return bytes(body)


def retry_after(headers: Mapping[str, str]) -> float:
    """Return the seconds for which a server asks to be left alone, as a number or a date.

    >>> [retry_after({"Retry-After": each}) for each in ("30", "soon", "-5", "9" * 30)]
    [30, 0, 0, 86400]
    """
    try:
        return Retry(retry_after_max=LONGEST_WAIT).parse_retry_after(
            headers.get("Retry-After", "0")
        )
    except InvalidHeader, ValueError:
        return 0


def may_pass(status: int) -> bool:
    """Return whether a request that got this status could succeed later."""
    return status in (408, 429) or status >= 500
