"""Turn the settings into a client's options, and a client's failure into one line."""

import logging
import ssl
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import filterfalse
from typing import Any
from urllib.parse import urlsplit

from kafka.errors import BrokerResponseError, KafkaError, KafkaTimeoutError

from tickertone.errors import TickertoneError
from tickertone.settings.kafka import KafkaSettings
from tickertone.settings.secrets import is_exposed, is_loopback


def client_options(settings: KafkaSettings, *, asynchronous: bool = False) -> dict[str, Any]:
    """Return the address and credentials for kafka-python, or if `asynchronous` for aiokafka."""
    refuse_plaintext(settings, (urlsplit(f"//{each}").hostname or "" for each in settings.brokers))
    options: dict[str, Any] = {
        "bootstrap_servers": list(settings.brokers),
        "client_id": "tickertone",
        "security_protocol": "PLAINTEXT",
    }
    if settings.uses_tls:
        options.update(security_protocol="SSL", ssl_context=_tls_context(settings))
    if settings.uses_sasl:
        options.update(
            security_protocol=f"SASL_{options['security_protocol']}",
            sasl_mechanism=settings.sasl_mechanism,
        )
    if settings.sasl_mechanism == "OAUTHBEARER":
        options.update(sasl_oauth_token_provider=_token_provider(settings, asynchronous))
    elif settings.uses_sasl:
        options.update(sasl_plain_username=settings.username, sasl_plain_password=settings.password)
    return options


def librdkafka_options(settings: KafkaSettings) -> dict[str, Any]:
    """Return the same as librdkafka spells it."""
    common = client_options(settings)
    options = {
        "bootstrap.servers": ",".join(settings.brokers),
        "client.id": common["client_id"],
        "security.protocol": common["security_protocol"],
        "ssl.ca.location": settings.ca_file or ssl.get_default_verify_paths().cafile,
        "ssl.certificate.location": settings.cert_file,
        "ssl.key.location": settings.key_file or settings.cert_file,
        "sasl.mechanism": common.get("sasl_mechanism"),
        "sasl.username": common.get("sasl_plain_username"),
        "sasl.password": common.get("sasl_plain_password"),
        "log_level": 0,  # Its failures are raised too.
    }
    if provider := common.get("sasl_oauth_token_provider"):
        options["oauth_cb"] = provider.for_librdkafka
    return {name: value for name, value in options.items() if value is not None}


def refuse_plaintext(settings: KafkaSettings, hosts: Iterable[str]) -> None:
    """Refuse to show another machine's network a password or token. SCRAM sends neither."""
    sends_secret = settings.uses_sasl and not settings.sasl_mechanism.startswith("SCRAM")
    if sends_secret and not settings.uses_tls and not settings.allow_plaintext:
        for host in filterfalse(is_loopback, hosts):
            raise TickertoneError(
                f"Kafka's credentials would travel to {host} unencrypted: "
                "set kafka.tls, or kafka.allow_plaintext"
            )


def _token_provider(settings: KafkaSettings, asynchronous: bool) -> object:
    from tickertone.broker.oauth import AsyncProvider, Provider, shared_tokens

    url = settings.oauth_token_url
    if url and is_exposed(url) and not settings.allow_plaintext:
        raise TickertoneError(
            "the client secret would travel unencrypted: "
            "use https in kafka.oauth_token_url, or set kafka.allow_plaintext"
        )
    tokens = shared_tokens(settings)
    if asynchronous:
        return AsyncProvider(tokens)
    tokens.current()  # Fails here with its cause, where the client would only time out.
    return Provider(tokens)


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
        raise TickertoneError(f"cannot use Kafka at {brokers}: {_describe(cause)}") from error
    finally:
        log.removeHandler(causes)


def _describe(error: BaseException) -> str:
    """Give a broker's refusal by name alone, because its text repeats the whole request."""
    if not isinstance(error, BrokerResponseError) or isinstance(error, KafkaTimeoutError):
        return str(error)
    name = type(error).__name__
    if name == "TopicAuthorizationFailedError":
        return f"{name}: the topic is absent or hidden, and this user may not create it"
    return name


class _Causes(logging.Handler):
    """A wrong password, a bad certificate and a closed port all end in the same time-out.

    Only kafka-python's log tells them apart.
    """

    first: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        errors = (each for each in record.args or () if isinstance(each, BaseException))
        self.first = self.first or next(errors, None)
