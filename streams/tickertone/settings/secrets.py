"""Keep secrets off unencrypted networks, and out of the files that outlive a run."""

import ipaddress
from base64 import urlsafe_b64encode
from hashlib import sha256
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


def is_loopback(host: str) -> bool:
    """Return whether a host is this machine. No name is looked up, as its address could change.

    >>> [is_loopback(each) for each in ("LocalHost", "127.0.0.2", "::1", "127.0.0.1.example")]
    [True, True, True, False]
    """
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def is_exposed(url: str) -> bool:
    """Return whether a request to this URL would cross a network without TLS."""
    address = urlsplit(url)
    return address.scheme != "https" and not is_loopback(address.hostname or "")


def stays_local(url: str) -> bool:
    """Return whether a URL is plain HTTP to this machine, which must not go through a proxy."""
    return urlsplit(url).scheme == "http" and not is_exposed(url)


def cipher(secret: str) -> Fernet:
    """Return a cipher whose output can be read only by someone who already knows `secret`.

    What is derived from a secret is stored this way, so that the stored copy gives nothing away.
    """
    from cryptography.fernet import Fernet

    return Fernet(urlsafe_b64encode(sha256(secret.encode()).digest()))
