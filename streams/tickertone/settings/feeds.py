"""Live feeds."""

from typing import Annotated

from msgspec import Meta

from tickertone.settings.base import Section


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
