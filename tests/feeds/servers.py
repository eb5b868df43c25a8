"""Loopback stand-ins for X, Jetstream and news sites, written to their published behaviour."""

import json
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain, count
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

TOKEN = "AAAA%2Bsecret-token"
STREAM = "/2/tweets/search/stream"
HANG = object()  # In a body: say nothing more, and keep the connection open.
CUT = object()  # In a body: drop the connection without ending the reply.


class Reply(NamedTuple):
    status: int = 200
    body: tuple = ()
    headers: dict = {}  # noqa: RUF012


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: object
    body: bytes


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        url, size = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
        query, body = dict(parse_qsl(url.query)), self.rfile.read(size)
        request = Request(self.command, url.path, query, self.headers, body)
        self.server.requests.append(request)
        status, parts, headers = self.server.answer(request)
        self.send_response(status)
        for name, value in {**headers, "Connection": "close"}.items():
            self.send_header(name, str(value))
        if status == 304:
            return self.end_headers()
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        with suppress(OSError):
            for part in chain(parts, [b""]):
                if part is HANG:
                    self.server.closing.wait()
                if part in (HANG, CUT):
                    break
                self.wfile.write(b"%x\r\n%b\r\n" % (len(part), part))
        return None

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


class Site(ThreadingHTTPServer):
    """Gives each path's `replies` in turn, and repeats the last. Honours `If-None-Match`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = defaultdict(lambda: [Reply(404)])
        self.requests, self.closing = [], threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def add(self, path, *replies):
        self.replies[path] = list(replies)
        return self.url + path

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    def answer(self, request):
        replies = self.replies[request.path]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        same = request.headers.get("If-None-Match", "none") == reply.headers.get("ETag")
        return Reply(304) if same else reply


class X(Site):
    """Keeps rules, lists them two to a page, and refuses a value that it has already."""

    def __init__(self):
        super().__init__()
        self.rules, self._ids = [], map(str, count(100))

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return as_json({"title": "Unauthorized", "got": request.headers["Authorization"]}, 401)
        if request.path == STREAM or request.path in self.replies:
            return super().answer(request)
        if request.method == "GET":
            start = int(request.query.get("pagination_token", 0))
            meta = {"next_token": str(start + 2)} if self.rules[start + 2 :] else {}
            page = self.rules[start : start + 2]
            return as_json({"meta": meta} | ({"data": page} if page else {}))
        change = json.loads(request.body)
        if "delete" in change:
            self.rules = [rule for rule in self.rules if rule["id"] not in change["delete"]["ids"]]
            return as_json({"meta": {}})
        if {rule["value"] for rule in change["add"]} & {rule["value"] for rule in self.rules}:
            return as_json({"errors": [{"title": "DuplicateRule"}]})
        added = [rule | {"id": next(self._ids)} for rule in change["add"]]
        self.rules += added
        return as_json({"data": added}, 201)


def as_json(value, status=200):
    return Reply(status, [json.dumps(value).encode()])


def x_line(number, text=None):
    text = text or f"$ACME looks good {number}"
    data = {"id": str(number), "created_at": "2024-03-05T15:00:00.000Z", "text": text}
    data |= {"author_id": "77", "lang": "en", "edit_history_tweet_ids": [str(number)]}
    return json.dumps({"data": data}, ensure_ascii=False).encode() + b"\r\n"


def rss(*numbers, link="/story", **headers):
    items = "".join(
        f"<item><guid>n{number}</guid><title>$ACME gains {number}</title><link>{link}</link>"
        "<description>A summary</description><pubDate>Tue, 05 Mar 2024 15:00 GMT</pubDate></item>"
        for number in numbers
    )
    return Reply(200, [f'<rss version="2.0"><channel>{items}</channel></rss>'.encode()], headers)


START = 1_709_650_800_000_000


def event(number, operation="create", rkey=None):
    """Events are ten seconds apart."""
    commit = {
        "collection": "app.bsky.feed.post",
        "operation": operation,
        "rkey": f"{rkey or number}",
    }
    if operation == "create":
        commit["record"] = {"text": f"$ACME looks good {number}", "langs": ["en"]}
    time = START + number * 10_000_000
    return {"did": "did:plc:ann", "time_us": time, "kind": "commit", "commit": commit}


class Jetstream:
    """Plays `events` from an inclusive cursor, and then says nothing.

    Each connection takes one of `faults`: a `Reply` refuses it, and a number ends it after so
    many events.
    """

    def __init__(self):
        self.events, self.faults, self.queries = [], [], []

    @contextmanager
    def serving(self):
        with serve(self._play, "127.0.0.1", 0, process_request=self._greet) as server:
            self.url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}/subscribe"
            threading.Thread(target=server.serve_forever, daemon=True).start()
            yield self

    def _greet(self, socket, request):
        self.queries.append(dict(parse_qsl(urlsplit(request.path).query)))
        socket.fault = self.faults.pop(0) if self.faults else None
        if not isinstance(socket.fault, Reply):
            return None
        response = socket.respond(socket.fault.status, "no")
        response.headers.update(socket.fault.headers)
        return response

    def _play(self, socket):
        cursor = int(self.queries[-1].get("cursor", 0))
        with suppress(ConnectionClosed):
            for each in [each for each in self.events if each["time_us"] >= cursor][: socket.fault]:
                socket.send(json.dumps(each))
            if socket.fault is None:
                socket.recv()
