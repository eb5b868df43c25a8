"""The endpoints of X's filtered stream. No message from here holds the token."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
import msgspec

from tickertone.errors import TickertoneError
from tickertone.logs import printable
from tickertone.reading.fetching import USER_AGENT, may_pass, retry_after
from tickertone.settings.secrets import stays_local
from tickertone.settings.sections import FeedSettings

TOKEN_VARIABLE = "TICKERTONE_FEEDS_X_BEARER_TOKEN"
STREAM = "/2/tweets/search/stream"
RULES = f"{STREAM}/rules"
# X's schema has `post.fields` and `note_post` for its other endpoints, but these for the stream.
FIELDS = {
    "tweet.fields": "created_at,lang,author_id,entities,referenced_tweets,note_tweet",
    "expansions": "referenced_tweets.id",  # Not authors: a user costs twice what a post does.
}
SILENCE = 21  # X sends a blank line every 20 seconds.
MAX_LINE_BYTES = 2**20
WINDOW = 15 * 60


class Interrupted(TickertoneError):
    """A failure that may pass. A network fault has no `status`; `asked` is X's wish, in seconds."""

    def __init__(self, message: str, status: int | None = None, asked: float = 0) -> None:
        super().__init__(message)
        self.status, self.asked = status, asked


class Rule(msgspec.Struct):
    id: str
    value: str
    tag: str | None = None


class Reply(msgspec.Struct):
    data: list[Rule] = []
    meta: dict[str, Any] = {}
    errors: list[Any] = []


class Api:
    def __init__(self, settings: FeedSettings) -> None:
        self._url, self._token = settings.x_url.rstrip("/"), settings.x_bearer_token.strip()
        if not re.fullmatch(r"[\w%+/=.~-]+", self._token, re.ASCII):
            raise TickertoneError(f"set {TOKEN_VARIABLE} to your X app's bearer token, alone")

    def rules(self) -> list[Rule]:
        reply = self._call("GET")
        rules = reply.data
        while following := reply.meta.get("next_token"):
            reply = self._call("GET", params={"pagination_token": following})
            rules += reply.data
        return rules

    def change_rules(self, change: dict[str, Any]) -> None:
        if errors := self._call("POST", json=change).errors:
            raise TickertoneError(f"X refused a rule: {self.quote(msgspec.json.encode(errors[0]))}")

    def lines(self) -> Iterator[bytes]:
        """Yield one connection's whole lines, keep-alives included. It ends only by raising."""
        with self._request("GET", STREAM, params=FIELDS) as response:
            begun = b""
            # `iter_lines` would also cut at the Unicode line separators within a post.
            for block in response.iter_bytes():
                *whole, begun = (begun + block).split(b"\n")
                yield from map(bytes.strip, whole)
                if len(begun) > MAX_LINE_BYTES:
                    raise Interrupted("X sent a line without an end")
        raise Interrupted("X closed the stream")

    def quote(self, said: bytes) -> str:
        return printable(said.decode(errors="replace").replace(self._token, "[token]"))

    def _call(self, method: str, **options: Any) -> Reply:
        with self._request(method, RULES, **options) as response:
            try:
                return msgspec.json.decode(response.read(), type=Reply)
            except ValueError:
                raise Interrupted("X's reply is no list of rules", response.status_code) from None

    @contextmanager
    def _request(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        headers = {"Authorization": f"Bearer {self._token}", "User-Agent": USER_AGENT}
        url = self._url + path
        options |= {"headers": headers, "timeout": SILENCE, "trust_env": not stays_local(url)}
        try:
            with httpx.stream(method, url, **options) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except httpx.TimeoutException:
            raise Interrupted(f"nothing from X for {SILENCE:g} s") from None
        except httpx.HTTPError as error:
            raise Interrupted(f"no connection to X: {self.quote(str(error).encode())}") from None

    def _refusal(self, response: httpx.Response) -> TickertoneError:
        status, headers = response.status_code, response.headers
        message = f"X answered {status}: {self.quote(next(response.iter_bytes(2**16), b''))}"
        if not may_pass(status):
            return TickertoneError(message + (f"; check {TOKEN_VARIABLE}" if status == 401 else ""))
        asked, reset = retry_after(headers), headers.get("x-rate-limit-reset", "")
        # Every reply says when the window ends, which matters only once it is used up.
        used_up = status == 429 and headers.get("x-rate-limit-remaining", "0") == "0"
        if used_up and reset.isdecimal():
            asked = max(asked, min(float(reset) - time.time(), WINDOW))
        return Interrupted(message, status, asked)
