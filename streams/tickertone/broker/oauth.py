"""Bearer tokens for SASL/OAUTHBEARER, from a file or from an OAuth 2 token endpoint."""

import asyncio
import re
import threading
import time
from functools import cache
from pathlib import Path
from urllib.parse import quote_plus

import aiokafka.abc
import httpx
import kafka.errors
import kafka.net.sasl.oauth
import msgspec

from tickertone.errors import TickertoneError
from tickertone.logs import printable
from tickertone.reading.fetching import USER_AGENT
from tickertone.settings.kafka import KafkaSettings
from tickertone.settings.secrets import stays_local

RENEW_AT = 0.8  # The share of a token's life after which it is replaced, as in Kafka's own client.
TIMEOUT_SECONDS = 10
ASK_AGAIN_SECONDS = 10
BEARER_TOKEN = re.compile(r"[\w.~+/-]+=*", re.ASCII)


class Grant(msgspec.Struct):
    """A token endpoint's reply (RFC 6749, section 5)."""

    access_token: str = ""
    expires_in: float = 60
    error: str = ""


class Tokens:
    """Gives a current token for each new connection. No error from here shows a secret."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._token, self._renew_at = "", 0.0

    def current(self) -> str:
        with self._lock:
            if path := self._settings.oauth_token_file:
                self._token = _read(path)
            elif time.time() >= self._renew_at:
                grant = _request(self._settings)
                self._token = grant.access_token
                self._renew_at = time.time() + RENEW_AT * grant.expires_in
            return self._token

    def extensions(self) -> dict[str, str]:
        return dict(each.split("=", 1) for each in self._settings.oauth_extensions)


@cache
def shared_tokens(settings: KafkaSettings) -> Tokens:
    """Return the one source for these settings, so that a process's clients share a token."""
    return Tokens(settings)


def _read(path: str) -> str:
    try:
        token = Path(path).expanduser().read_text("utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise TickertoneError(f"cannot read kafka.oauth_token_file: {error}") from None
    if not BEARER_TOKEN.fullmatch(token):
        raise TickertoneError(f"{path} must hold one bearer token, alone")
    return token


def _request(settings: KafkaSettings) -> Grant:
    """Ask for a token with the client credentials grant."""
    url, scope = settings.oauth_token_url or "", settings.oauth_scope
    try:
        reply = httpx.post(
            url,
            data={"grant_type": "client_credentials", **({"scope": scope} if scope else {})},
            auth=(quote_plus(settings.username or ""), quote_plus(settings.password or "")),
            headers={"Accept": "application/json", "User-Agent": USER_AGENT},
            timeout=TIMEOUT_SECONDS,
            trust_env=not stays_local(url),
        )
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise TickertoneError(f"no answer from kafka.oauth_token_url: {printable(error)}") from None
    try:
        grant = msgspec.json.decode(reply.content, type=Grant, strict=False)
    except ValueError:
        grant = Grant()
    if not BEARER_TOKEN.fullmatch(grant.access_token):
        cause = f"{reply.status_code} {printable(grant.error)}".strip()
        raise TickertoneError(f"kafka.oauth_token_url gave no token: it answered {cause}")
    return grant


class Provider(kafka.net.sasl.oauth.AbstractTokenProvider):  # type: ignore[misc]
    """Tokens for kafka-python and librdkafka. Without one, a connection is tried again."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens, self.extensions = tokens, tokens.extensions

    def token(self) -> str:
        try:
            return self._tokens.current()
        except TickertoneError as error:
            raise kafka.errors.KafkaConnectionError(error) from None

    def for_librdkafka(self, config: str) -> tuple[str, float, str, dict[str, str]]:
        """Give a token that is said to expire soon, for librdkafka asks again only by the clock."""
        return self._tokens.current(), time.time() + ASK_AGAIN_SECONDS, "", self.extensions()


class AsyncProvider(aiokafka.abc.AbstractTokenProvider):  # type: ignore[misc]
    """Tokens for aiokafka. Without one, the connection fails and is tried again."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens, self.extensions = tokens, tokens.extensions

    async def token(self) -> str:
        try:
            return await asyncio.to_thread(self._tokens.current)
        except TickertoneError as error:
            raise ConnectionError(error) from None
