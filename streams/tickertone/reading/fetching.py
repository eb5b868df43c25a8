"""HTTP GET within limits of time and size, which a stranger's link cannot aim at this network."""

import ipaddress
import socket
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass

import httpx

from tickertone.errors import TickertoneError
from tickertone.reading.streams import without_secrets

MAX_BYTES = 32 * 2**20
MAX_SECONDS = 30.0
MAX_REDIRECTS = 5
USER_AGENT = "tickertone"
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
    with httpx.Client(headers=headers, timeout=max_seconds) as client:
        # A timeout bounds each wait, and not a server that sends a byte now and then.
        alarm = threading.Timer(max_seconds, client.close)
        alarm.daemon = True
        alarm.start()
        try:
            return _follow(client, httpx.URL(url), typed, max_bytes)
        except httpx.HTTPStatusError as error:
            reply = error.response
            message = f"{name}: the server answered {reply.status_code} {reply.reason_phrase}"
            raise FetchError(message, reply.status_code, reply.headers) from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, RuntimeError) as error:
            late = time.monotonic() >= deadline
            cause = f"no whole reply within {max_seconds:g} s" if late else error
            raise FetchError(f"{name}: {cause}") from None
        finally:
            alarm.cancel()


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        inner = ipaddress.IPv4Address(ip.packed[-4:]) if ip in NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or inner or ip
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def _follow(client: httpx.Client, url: httpx.URL, typed: bool, max_bytes: int) -> Fetched:
    trusted_host, moved_to, permanent = url.host if typed else None, None, True
    for _ in range(MAX_REDIRECTS + 1):
        if url.scheme not in ("http", "https") or not url.host:
            raise ValueError("only http and https addresses are fetched")
        target = url if url.host == trusted_host else url.copy_with(host=_public_address(url))
        host, tls = {"Host": url.netloc.decode()}, {"sni_hostname": url.raw_host.decode()}
        with client.stream("GET", target, headers=host, extensions=tls) as reply:
            if not reply.has_redirect_location:
                if reply.status_code != httpx.codes.NOT_MODIFIED:
                    reply.raise_for_status()
                return Fetched(reply.status_code, _body(reply, max_bytes), reply.headers, moved_to)
            url = url.join(reply.headers["Location"])
            permanent = permanent and reply.status_code in (301, 308)
            moved_to = str(url) if permanent else moved_to
    raise ValueError(f"more than {MAX_REDIRECTS} redirects")


def _public_address(url: httpx.URL) -> str:
    """The address to connect to. Looking the name up again could give another, unchecked one."""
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
