"""Every post and deletion on Bluesky, from a Jetstream's `/subscribe`."""

import logging
import time
from collections.abc import Iterator
from urllib.parse import urlencode

import msgspec
from httpx import Headers
from websockets.exceptions import InvalidStatus, InvalidURI, WebSocketException
from websockets.sync.client import connect
from websockets.uri import parse_uri

from tickertone.errors import TickertoneError
from tickertone.feeds import Context, Delivery
from tickertone.logs import printable
from tickertone.reading.fetching import USER_AGENT, may_pass, retry_after
from tickertone.reading.formats.bluesky import POSTS, Event
from tickertone.reading.streams import without_secrets

log = logging.getLogger(__name__)

KEY = "bluesky"
SILENCE = 60  # Posts never pause for so long, even where pings are still answered.
REWIND = 5_000_000  # Microseconds; Jetstream advises it for gapless playback.
LOOKBACK_HOURS = 36
FIRST_PAUSE, LONGEST_PAUSE = 0.25, 30
MAX_EVENT_BYTES = 1_000_000


def jetstream(url: str, context: Context) -> Iterator[Delivery]:
    """Yield each event at least once. The cursor is the newest one's time, in microseconds."""
    try:
        parse_uri(url)
    except InvalidURI, ValueError:
        raise TickertoneError(f"{without_secrets(url)} is not a WebSocket address") from None
    cursor: int = context.saved(KEY) or 0
    pause, backoff = 0.0, FIRST_PAUSE
    while not context.wait(pause):
        asked = 0.0
        try:
            for event in _events(url, cursor):
                if (at := _time_of(event)) > cursor:
                    cursor, backoff = at, FIRST_PAUSE
                yield Delivery([event], KEY, cursor, replayable=True)
        except InvalidStatus as error:
            cause = f"HTTP {error.response.status_code}"
            if not may_pass(error.response.status_code):
                raise TickertoneError(f"{without_secrets(url)} answered {cause}") from None
            asked = retry_after(Headers(list(error.response.headers.raw_items())))
        except (WebSocketException, OSError) as error:
            cause = printable(error)
        pause, backoff = max(backoff, asked), min(2 * backoff, LONGEST_PAUSE)
        log.warning("no connection to Jetstream (%s); trying again in %g s", cause, pause)


def _events(url: str, cursor: int) -> Iterator[bytes]:
    """Yield the events of one connection, which ends only by raising."""
    query = {"wantedCollections": POSTS, "maxMessageSizeBytes": MAX_EVENT_BYTES}
    if cursor:
        query["cursor"] = cursor - REWIND
    address = f"{url}?{urlencode(query)}"
    with connect(address, user_agent_header=USER_AGENT, close_timeout=1) as socket:
        log.info("connected to %s", without_secrets(url))
        if cursor and (hours := (time.time() - cursor / 1e6) / 3600) > LOOKBACK_HOURS:
            message = "the last event is %d hours old and Jetstream keeps about %d: expect a gap"
            log.warning(message, hours, LOOKBACK_HOURS)
        while True:
            yield socket.recv(SILENCE, decode=False)


def _time_of(event: bytes) -> int:
    """Return an event's time, or 0 if it cannot be read and will become a dead letter."""
    try:
        return msgspec.json.decode(event, type=Event).time_us
    except ValueError, RecursionError:
        return 0
