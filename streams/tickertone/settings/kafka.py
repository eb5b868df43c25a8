"""How to reach Kafka."""

from typing import Annotated, Literal

from msgspec import Meta

from tickertone.settings.sections import Section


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
    username: Annotated[str | None, Meta(description="The SASL user, or OAuth client id.")] = None
    password: Annotated[str | None, Meta(description="Its password, or client secret.")] = None
    sasl_mechanism: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"],
        Meta(description="How to log in."),
    ] = "PLAIN"
    oauth_token_url: (
        Annotated[str, Meta(pattern=r"^https?://[^\s\[]+$", description="Where to get tokens.")]
        | None
    ) = None
    oauth_scope: Annotated[str | None, Meta(description="The scope to ask for there.")] = None
    oauth_token_file: Annotated[
        str | None, Meta(description="A token that something else keeps current.")
    ] = None
    oauth_extensions: Annotated[
        tuple[Annotated[str, Meta(pattern=r"^[A-Za-z]+=[ -~]+$")], ...],
        Meta(description="SASL extensions, each NAME=VALUE, such as logicalCluster=lkc-1."),
    ] = ()
    allow_plaintext: Annotated[
        bool, Meta(description="Send a password or token without TLS, even to another machine.")
    ] = False

    def __post_init__(self) -> None:
        if (self.username is None) != (self.password is None):
            raise ValueError("username and password go together")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        sources = [each for each in (self.oauth_token_url, self.oauth_token_file) if each]
        if self.sasl_mechanism != "OAUTHBEARER":
            if sources or self.oauth_scope or self.oauth_extensions:
                raise ValueError("the oauth settings need sasl_mechanism OAUTHBEARER")
        elif len(sources) != 1:
            raise ValueError("OAUTHBEARER needs either oauth_token_url or oauth_token_file")
        elif self.oauth_token_url and not self.username:
            raise ValueError("oauth_token_url needs username and password: a client id and secret")

    @property
    def uses_tls(self) -> bool:
        return bool(self.tls or self.ca_file or self.cert_file)

    @property
    def uses_sasl(self) -> bool:
        return self.username is not None or self.sasl_mechanism == "OAUTHBEARER"
