"""What every HTTP client here shares: its name, and when it may ask a server again."""

from collections.abc import Mapping
from importlib.metadata import version

from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

USER_AGENT = f"tickertone/{version('tickertone')}"
LONGEST_WAIT = 24 * 3600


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
