"""The base of every table of `tickertone.toml`, and the tables that are only lists of values."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """One table of `tickertone.toml`."""


class ScoringSettings(Section, frozen=True):
    """Where scorers find their models and word lists."""

    lm_dictionary: Annotated[
        str, Meta(description="A Loughran-McDonald Master Dictionary CSV; else the lm extra's.")
    ] = ""
    lm_stop_words: Annotated[
        str, Meta(description="A file of words that lm leaves out, one a line.")
    ] = ""
    finbert_model: Annotated[
        str, Meta(min_length=1, description="The Hugging Face id or folder that finbert runs.")
    ] = "ProsusAI/finbert"
    threads: Annotated[
        int, Meta(ge=0, description="Threads for a transformer; 0 is one for each core.")
    ] = 0
    llm_url: Annotated[
        str, Meta(pattern="^https?://", description="An OpenAI-compatible API; Ollama by default.")
    ] = "http://127.0.0.1:11434/v1"
    llm_model: Annotated[str, Meta(description="The model that llm asks for.")] = ""
    llm_api_key: Annotated[
        str, Meta(description="Sent as a bearer token. Prefer the environment to a file.")
    ] = ""
    llm_allow_plaintext: Annotated[
        bool, Meta(description="Send the key without TLS, even to another machine.")
    ] = False
    llm_concurrency: Annotated[int, Meta(ge=1, le=256, description="Requests in flight.")] = 4
    llm_attempts: Annotated[int, Meta(ge=1, le=10, description="Tries for each post.")] = 3
    llm_timeout: Annotated[float, Meta(gt=0, description="Seconds to wait for an answer.")] = 120
    llm_temperature: Annotated[
        float, Meta(ge=0, le=2, description="Left out for a model that refuses it.")
    ] = 0
    llm_max_characters: Annotated[
        int, Meta(ge=1, description="How much of a text is sent; fit it to the model's context.")
    ] = 8000
    llm_cache: Annotated[
        str, Meta(description="A file that keeps answers between runs; else they last for one.")
    ] = ""


class FeedSettings(Section, frozen=True):
    """Live feeds."""

    x_bearer_token: Annotated[
        str, Meta(description="The X app's token. Prefer the environment to a file.")
    ] = ""
    x_max_posts: Annotated[
        int, Meta(ge=1, description="X charges per post: stop after this many in one UTC day.")
    ] = 1000
    x_reposts: Annotated[
        bool, Meta(description="Pay for reposts too, though most are dropped as duplicates.")
    ] = False
    x_url: Annotated[
        str,
        Meta(
            pattern=r"^(https://[\w.-]+|http://(127\.0\.0\.1|localhost))(:\d{1,5})?(/[!-~]*)?$",
            description="X's API. The token travels only over TLS or loopback.",
        ),
    ] = "https://api.x.com"
    bluesky_url: Annotated[
        str, Meta(pattern=r"^wss?://[^\s?#]+$", description="A Jetstream's /subscribe endpoint.")
    ] = "wss://jetstream2.us-east.bsky.network/subscribe"
    rss_urls: Annotated[
        tuple[str, ...], Meta(description="The feeds to poll when the command names none.")
    ] = ()
    rss_every: Annotated[float, Meta(ge=1, description="Seconds between polls of a feed.")] = 300
    rss_full_text: Annotated[
        bool, Meta(description="Fetch each new item's article, in place of its summary.")
    ] = False
    contact: Annotated[
        str,
        Meta(
            pattern=r"^([!-~]([ -~]*[!-~])?)?$",
            description="Your name and e-mail address in ASCII, sent to feeds. EDGAR requires it.",
        ),
    ] = ""
    state_dir: Annotated[
        str, Meta(description="For cursors and unsent records; by default the user's state folder.")
    ] = ""


class Rule(Section, frozen=True):
    """A bucket alerts when it reaches every threshold that is set."""

    name: str = "default"
    z: Annotated[float, Meta(gt=0, description="The least |z|.")] | None = None
    volume_z: Annotated[float, Meta(gt=0, description="The least volume_z.")] | None = None
    min_authors: Annotated[int, Meta(ge=1, description="The fewest distinct authors.")] = 3
    resolution: str = "1h"
    scorer: Annotated[str, Meta(description="By default, the first scorer.")] | None = None
    tickers: Annotated[tuple[str, ...], Meta(description="Empty watches all.")] = ()

    def __post_init__(self) -> None:
        if self.z is None and self.volume_z is None:
            raise ValueError("a rule needs z, volume_z or both")


class AlertSettings(Section, frozen=True):
    """Alert rules and where they are delivered."""

    webhook: (
        Annotated[str, Meta(pattern="^https?://", description="Without one, alerts are logged.")]
        | None
    ) = None
    expire_after: Annotated[
        float, Meta(gt=0, le=10**9, description="Seconds after which an unsent alert is given up.")
    ] = 6 * 3600
    rules: Annotated[
        tuple[Rule, ...], Meta(description="With a webhook and no rule, |z| of 3 alerts.")
    ] = ()


class WorkerSettings(Section, frozen=True):
    """Which group a worker joins, and how it reports on itself."""

    group: Annotated[
        str | None, Meta(description="The consumer group; by default, one named for the database.")
    ] = None
    session_timeout: Annotated[
        float, Meta(ge=1, description="Seconds before a dead worker's partitions move to others.")
    ] = 10
    stall_timeout: Annotated[
        float, Meta(ge=1, description="The same for a live worker that cannot store its posts.")
    ] = 300
    host: Annotated[str, Meta(description="Where metrics and health checks listen.")] = "127.0.0.1"
    port: Annotated[
        Annotated[int, Meta(ge=0, le=65535)] | None,
        Meta(description="Their port; by default the first free one from 9464."),
    ] = None
    log_format: Annotated[Literal["text", "json"], Meta(description="Logs go to stderr.")] = "text"
    silence: Annotated[
        float, Meta(gt=0, description="Seconds with no record before the feed is called silent.")
    ] = 300
