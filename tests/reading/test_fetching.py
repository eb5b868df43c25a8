"""Every request here goes to a server that the test starts on loopback."""

import contextlib
import gzip
import socket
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
        self.server.paths.append(self.path)
        if url.path == "/robots.txt":
            self.send_response(self.server.robots)
            self.end_headers()
            self.wfile.write(b"User-agent: tickertone\nDisallow: /*private\n")
            return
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

    def do_CONNECT(self):
        self.server.paths.append(self.path)
        self.send_error(403)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.paths, server.robots = [], 200
        fetching._robots.cache_clear()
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


def test_robots_txt_is_read_once_and_obeyed_at_every_redirect(server):
    assert fetch(f"{server.url}/200", typed=True, obey_robots=True).body == lines(100)
    for path in ("/200?private", "/302?Location=/200%3Fp%2572ivate"):
        with pytest.raises(FetchError, match=r"robots\.txt does not allow"):
            fetch(server.url + path, typed=True, obey_robots=True)
    assert server.paths == ["/robots.txt", "/200", path]


def test_a_missing_robots_txt_allows_all_and_a_failing_one_nothing(server):
    server.robots = 503
    with pytest.raises(FetchError, match="503"):
        fetch(f"{server.url}/200", typed=True, obey_robots=True)
    server.robots = 404
    assert fetch(f"{server.url}/200?private", typed=True, obey_robots=True).status == 200


@pytest.fixture
def proxy(server, monkeypatch):
    """The server is the proxy, and no name but `localhost` can be looked up without it."""
    look_up = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        if host not in ("127.0.0.1", b"localhost"):
            raise socket.gaierror("no name server")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(name, server.url)
    return server


def test_a_link_goes_through_the_proxy_by_its_name(proxy):
    assert fetch("http://news.example/200").body == lines(100)
    with pytest.raises(FetchError, match="403"):
        fetch("https://news.example/200")
    assert proxy.paths == ["http://news.example/200", "news.example:443"]


def test_a_proxy_is_no_way_to_a_private_address(proxy):
    with pytest.raises(FetchError, match="private address"):
        fetch(f"http://localhost:{proxy.server_port}/200")
    assert not proxy.paths
