"""Every request here goes to a server that the test starts on loopback."""

import contextlib
import gzip
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.reading.samples import lines, read, read_whole
from tickertone.reading import fetching
from tickertone.reading.fetching import FetchError, fetch, is_public


class Handler(BaseHTTPRequestHandler):
    """`/301?Location=/200` answers with that status and those headers."""

    def do_GET(self):
        self.server.seen.append(self.headers)
        url = urlsplit(self.path)
        if url.path == "/drip":
            with contextlib.suppress(OSError):
                for byte in b"HTTP/1.1 200 OK\r\nX: " + b"x" * 100:
                    self.wfile.write(bytes([byte]))
                    time.sleep(0.02)
                self.wfile.write(b"\r\n\r\n")
            return
        status = 304 if self.headers["If-None-Match"] == "v1" else int(url.path[1:])
        self.send_response(status)
        for name, value in [*parse_qsl(url.query), ("Content-Encoding", "gzip")]:
            self.send_header(name, value)
        self.end_headers()
        if status == 200:
            self.wfile.write(gzip.compress(lines(100)))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_typed_url_is_read_like_a_file(server):
    assert len(read_whole(f"{server.url}/302?Location=/200")) == 100


def test_a_refusal_gives_the_status_and_hides_the_key(server):
    with pytest.raises(FetchError) as raised:
        fetch(f"{server.url}/429?Retry-After=7&key=SECRET", typed=True)

    assert (raised.value.status, raised.value.headers["retry-after"]) == (429, "7")
    assert "SECRET" not in str(raised.value)
    assert read(f"{server.url}/410")[2] == ["the server answered 410 Gone"]


def test_both_validators_are_sent_back(server):
    reply = fetch(f"{server.url}/200", typed=True, etag="v1", modified="then")
    assert (reply.status, reply.body, server.seen[0]["If-Modified-Since"]) == (304, b"", "then")


@pytest.mark.parametrize(("status", "moved"), [(301, True), (302, False)])
def test_only_a_permanent_redirect_moves_the_address(server, status, moved):
    reply = fetch(f"{server.url}/{status}?Location=/200", typed=True)
    assert reply.moved_to == (f"{server.url}/200" if moved else None)


@pytest.mark.parametrize(
    ("path", "limit", "cause"),
    [
        ("200", {"max_bytes": 5000}, "larger than the limit"),
        ("200?Content-Encoding=gzip", {}, "compressed more than once"),
        ("drip", {"max_seconds": 0.2}, "no whole reply within"),
        ("302?Location=%23again", {}, "redirects"),
    ],
)
def test_limits(server, path, limit, cause):
    with pytest.raises(FetchError, match=cause):
        fetch(f"{server.url}/{path}", typed=True, **limit)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_link_may_not_lead_to_a_private_address(server, host):
    with pytest.raises(FetchError, match="private address"):
        fetch(f"http://{host}:{server.server_port}/200")
    assert not server.seen


def test_a_typed_url_may_not_redirect_to_another_private_host_or_a_file(server, saved):
    elsewhere = f"http://localhost:{server.server_port}/200"
    for target, cause in ((elsewhere, "private address"), (saved("x").as_uri(), "only http")):
        with pytest.raises(FetchError, match=cause):
            fetch(f"{server.url}/302?Location={target}", typed=True)
    assert len(server.seen) == 2


def test_a_link_is_fetched_from_the_checked_address_under_its_own_name(server, monkeypatch):
    monkeypatch.setattr(fetching, "_public_address", lambda url: "127.0.0.1")

    assert fetch(f"http://localhost:{server.server_port}/200").body == lines(100)
    assert server.seen[0]["Host"] == f"localhost:{server.server_port}"


def test_which_addresses_are_public():
    private = "0.0.0.0 10.0.0.1 100.64.0.1 169.254.0.1 192.168.0.1 224.0.0.1 ::1 fd00::1 fe80::1"
    disguised = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert not any(map(is_public, f"{private} {disguised}".split()))
    assert all(map(is_public, ["93.184.216.34", "2606:2800::1"]))
