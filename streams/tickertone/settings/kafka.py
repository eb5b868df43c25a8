"""How to reach Kafka."""

from typing import Annotated, Literal

from msgspec import Meta

from tickertone.settings.base import Section


class KafkaSettings(Section, frozen=True):
    """How to reach Kafka."""

    brokers: Annotated[
        tuple[Annotated[str, Meta(pattern=r"^([\w.-]+|\[[\w:]+\])(:\d{1,5})?$")], ...],
        Meta(min_length=1, description="Bootstrap servers, each HOST:PORT."),
    ] = ("127.0.0.1:9092",)
    topic: Annotated[
        str, Meta(pattern=r"^[A-Za-z0-9._-]{1,249}$", description="The topic of raw posts.")
    ] = "tickertone-posts"
    partitions: Annotated[
        int, Meta(ge=1, description="How many the topic gets if it has to be created.")
    ] = 6
    connect_timeout: Annotated[
        float, Meta(gt=0, description="Seconds to wait for the first answer from a broker.")
    ] = 5
    delivery_timeout: Annotated[
        float, Meta(ge=1, description="Seconds after which an unconfirmed record is undelivered.")
    ] = 120
    tls: Annotated[bool, Meta(description="Use TLS; implied by either file below.")] = False
    ca_file: Annotated[
        str | None, Meta(description="PEM certificates to trust, in place of the system's.")
    ] = None
    cert_file: Annotated[
        str | None, Meta(description="This client's PEM certificate, for mutual TLS.")
    ] = None
    key_file: Annotated[
        str | None, Meta(description="That certificate's key, if it is in a file of its own.")
    ] = None
    username: Annotated[str | None, Meta(description="Log in with SASL as this user.")] = None
    password: Annotated[str | None, Meta(description="The SASL password.")] = None
    sasl_mechanism: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"], Meta(description="How to log in.")
    ] = "PLAIN"

    def __post_init__(self) -> None:
        if (self.username is None) != (self.password is None):
            raise ValueError("username and password go together")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
