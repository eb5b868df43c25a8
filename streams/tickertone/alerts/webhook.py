"""POST one message to a webhook. Its URL is its secret, so no error or log may show it."""

import logging
import re
from contextlib import suppress
from typing import Any, NamedTuple

import httpx
import orjson

from tickertone.logs import printable
from tickertone.reading.fetching import USER_AGENT, retry_after

TIMEOUT_SECONDS = 5
DISCORD_PATH = re.compile(r"/api/(v\d+/)?webhooks/\d+/[^/]+/?")


class Reply(NamedTuple):
    error: str | None
    """Why the message was not accepted, or None if it was."""
    pause: float = 0
    """The seconds for which the server asks to be sent nothing."""


def post(webhook: str, payload: dict[str, Any], key: str) -> Reply:
    """Send the payload as JSON, with `key` as its idempotency key."""
    logging.getLogger("httpx").setLevel(logging.WARNING)
    body = orjson.dumps(payload, option=orjson.OPT_UTC_Z)
    headers = {"Content-Type": "application/json", "Idempotency-Key": key, "User-Agent": USER_AGENT}
    try:
        url = httpx.URL(webhook)
        if DISCORD_PATH.fullmatch(url.path):  # Or it would answer 204 before it saves the message.
            url = url.copy_set_param("wait", "true")
        with httpx.stream(
            "POST", url, content=body, headers=headers, timeout=TIMEOUT_SECONDS
        ) as reply:
            if reply.is_success:
                return Reply(None, _pause(reply.headers))
            error = f"the alert webhook answered {reply.status_code}: {_reason(reply)}"
            return Reply(error, _pause(reply.headers))
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        return Reply(f"the alert webhook failed: {type(error).__name__}")


def _pause(headers: httpx.Headers) -> float:
    """Read `Retry-After`, and Discord's notice that its allowance is used up."""
    reset = headers.get("X-RateLimit-Reset-After", "")
    used_up = headers.get("X-RateLimit-Remaining") == "0" and re.fullmatch(
        r"\d{1,4}(\.\d+)?", reset
    )
    return max(retry_after(headers), float(reset) if used_up else 0)


def _reason(reply: httpx.Response) -> str:
    """Return Slack's one word or Discord's `message`: a whole body might repeat the posts."""
    said = next(reply.iter_bytes(2**16), b"").decode(errors="replace")
    with suppress(orjson.JSONDecodeError):
        if isinstance(fields := orjson.loads(said), dict):
            said = str(fields.get("message") or fields.get("error") or "")
    for part in re.findall(r"[^/?&=]{4,}", reply.url.raw_path.decode()):
        said = re.sub(rf"(?<!\w){re.escape(part)}(?!\w)", "***", said)
    return printable(said.partition("{")[0])[:120] or reply.reason_phrase
