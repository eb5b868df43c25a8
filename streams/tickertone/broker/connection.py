"""Turn the settings into a client's options, and a client's failure into one line."""

import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kafka.errors import BrokerResponseError, KafkaError, KafkaTimeoutError

from tickertone.errors import TickertoneError
from tickertone.settings.kafka import KafkaSettings


def client_options(settings: KafkaSettings) -> dict[str, Any]:
    """The address and credentials, as both kafka-python and aiokafka spell them."""
    options: dict[str, Any] = {
        "bootstrap_servers": list(settings.brokers),
        "client_id": "tickertone",
        "security_protocol": "PLAINTEXT",
    }
    if settings.tls or settings.ca_file or settings.cert_file:
        options.update(security_protocol="SSL", ssl_context=_tls_context(settings))
    if settings.username is not None:
        options.update(
            security_protocol=f"SASL_{options['security_protocol']}",
            sasl_mechanism=settings.sasl_mechanism,
            sasl_plain_username=settings.username,
            sasl_plain_password=settings.password,
        )
    return options


def _tls_context(settings: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
        if settings.cert_file:
            # Without a password, OpenSSL would prompt for an encrypted key's.
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")
    except OSError as error:
        files = ", ".join(filter(None, [settings.ca_file, settings.cert_file, settings.key_file]))
        raise TickertoneError(f"cannot load Kafka's TLS files ({files}): {error}") from error
    return context


@contextmanager
def explained(settings: KafkaSettings) -> Iterator[None]:
    """Raise Kafka's errors as one line that names the brokers and the cause."""
    causes = _Causes()
    log = logging.getLogger("kafka.net.manager")
    log.addHandler(causes)
    try:
        yield
    except KafkaError as error:
        cause = causes.first if isinstance(error, KafkaTimeoutError) and causes.first else error
        brokers = ",".join(settings.brokers)
        raise TickertoneError(f"cannot use Kafka at {brokers}: {describe(cause)}") from error
    finally:
        log.removeHandler(causes)


def describe(error: BaseException) -> str:
    """A broker's refusal is given by name alone, because its text repeats the whole request."""
    if isinstance(error, BrokerResponseError) and not isinstance(error, KafkaTimeoutError):
        return type(error).__name__
    return str(error)


class _Causes(logging.Handler):
    """A wrong password, a bad certificate and a closed port all end in the same time-out.

    Only kafka-python's log tells them apart.
    """

    first: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        errors = (each for each in record.args or () if isinstance(each, BaseException))
        self.first = self.first or next(errors, None)
