"""`tickertone listen`: live feeds to Kafka, or straight to a database."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from tickertone.cli import options, output
from tickertone.errors import TickertoneError
from tickertone.settings import Settings
from tickertone.settings.kafka import KafkaSettings

if TYPE_CHECKING:
    from tickertone.feeds import Source
    from tickertone.tickers import Watchlist

shared = options.together(
    options.kafka,
    options.setting("--db", "db", metavar="URL|PATH", help="Write here, and not to Kafka."),
    options.pipeline,
    options.log_format,
)


@click.group()
def listen() -> None:
    """Send a live feed to Kafka, or with --db straight to a database.

    A flag decides where posts go. Without one they go to Kafka, unless the settings name a
    database and neither brokers nor a topic.

    \b
    Example:
      tickertone listen bluesky --db tickertone.db
    """


@listen.command()
@options.setting(
    "--max-posts",
    "feeds.x_max_posts",
    type=click.IntRange(1),
    metavar="N",
    help="Stop after this many in a UTC day, over all runs.  [default: 1000]",
)
@options.setting("--reposts", "feeds.x_reposts", is_flag=True, help="Pay for reposts too.")
@click.option("--dry-run", is_flag=True, help="Print the rules, without contacting X.")
@click.option("--remove-rules", is_flag=True, help="Remove tickertone's rules from X, and exit.")
@shared
@options.pass_settings
def x(settings: Settings, dry_run: bool, remove_rules: bool) -> None:
    """Stream posts about --tickers from X, which charges for each.

    Needs an app's bearer token in TICKERTONE_FEEDS_X_BEARER_TOKEN. Sets one rule for each ticker,
    and leaves the app's other rules alone.

    \b
    Example:
      tickertone listen x --tickers AAPL,BA --dry-run
      tickertone listen x --tickers AAPL,BA --max-posts 200 --db tickertone.db
    """
    from tickertone.feeds.x import x_stream
    from tickertone.feeds.x_api import Api
    from tickertone.feeds.x_rules import build_rules, set_rules

    settings = _with_one_sink(settings)
    if dry_run and remove_rules:
        raise click.UsageError("Pass --dry-run or --remove-rules, not both.")
    if not settings.tickers and not remove_rules:
        raise click.UsageError("X charges for each post: choose what to pay for with --tickers.")
    if remove_rules:
        click.echo(f"Removed {set_rules(Api(settings.feeds), {}):,} rules.")
    elif dry_run:
        for tag, rule in build_rules(settings, _watchlist(settings)).items():
            click.echo(f"{output.plain(tag)}\t{output.plain(rule)}")
    else:
        api, rules = Api(settings.feeds), build_rules(settings, _watchlist(settings))
        _run(settings, "x", partial(x_stream, api, rules, settings.feeds.x_max_posts))


@listen.command()
@options.setting("--url", "feeds.bluesky_url", metavar="URL", help="Another Jetstream's address.")
@shared
@options.pass_settings
def bluesky(settings: Settings) -> None:
    """Stream every post from Bluesky, which is free and needs no account.

    After a restart it catches up from where it stopped.

    \b
    Example:
      tickertone listen bluesky --brokers localhost:9092
    """
    from tickertone.feeds.bluesky import jetstream

    _run(_with_one_sink(settings), "bluesky", partial(jetstream, settings.feeds.bluesky_url))


@listen.command()
@click.argument("urls", nargs=-1, metavar="URL...")
@options.setting(
    "--every",
    "feeds.rss_every",
    type=options.duration(1),
    metavar="TIME",
    help="Such as 90s.  [default: 5m]",
)
@click.option("--once", is_flag=True, help="Poll each feed once; exit 1 if any failed.")
@options.setting(
    "--full-text", "feeds.rss_full_text", is_flag=True, help="Fetch each new item's article."
)
@options.setting(
    "--contact", "feeds.contact", metavar="TEXT", help="Your name and e-mail, which EDGAR requires."
)
@click.option("--afresh", is_flag=True, help="Forget what was seen of these feeds.")
@shared
@options.pass_settings
def rss(settings: Settings, urls: tuple[str, ...], once: bool, afresh: bool) -> None:
    """Poll RSS and Atom feeds: those given, or else those in feeds.rss_urls.

    \b
    Example:
      tickertone listen rss https://news.example/markets.xml --once --db tickertone.db
    """
    urls = urls or settings.feeds.rss_urls
    if not urls:
        raise click.UsageError("Name a feed's URL, or set feeds.rss_urls.")
    from tickertone.feeds.rss import Feed
    from tickertone.feeds.web import Web

    web = Web(settings.feeds.contact)
    feeds = (
        Feed(url, web, settings, once, afresh, number)
        for number, url in enumerate(dict.fromkeys(urls), 1)
    )
    _run(_with_one_sink(settings), "rss", *feeds)


def _with_one_sink(settings: Settings) -> Settings:
    """Return the settings, with `db` set only if posts go straight there."""
    flags = click.get_current_context().meta.get("settings", {})
    if "db" in flags:
        if flags.keys() & {"kafka.brokers", "kafka.topic"}:
            raise click.UsageError(
                "Posts have one destination: pass --db or Kafka's flags, not both."
            )
        return settings
    given, default = settings.kafka, KafkaSettings()
    # By identity, so that brokers which were set to the default address count as set.
    unset = given.brokers is default.brokers and given.topic is default.topic
    return settings if unset else replace(settings, db=None)


def _watchlist(settings: Settings) -> Watchlist:
    """Load the watchlist, with the database's companies if it exists already."""
    from tickertone.store import open_database
    from tickertone.store.companies import load_watchlist

    if settings.db:
        with suppress(TickertoneError), open_database(settings.db) as db:
            return load_watchlist(settings, db)
    return load_watchlist(settings)


def _run(settings: Settings, feed: str, *sources: Source) -> None:
    from tickertone.alerts import alert_jobs
    from tickertone.feeds.run import run_listener
    from tickertone.logs import start_logging

    flags = click.get_current_context().meta.get("settings", {}).keys()
    unused = {"scorers", "max_cashtags", *(() if feed == "x" else ("tickers", "cashtags_only"))}
    if not settings.db and flags & unused:
        raise click.UsageError("With Kafka, filters and scorers are the worker's flags.")
    start_logging(settings.worker.log_format)
    run_listener(settings, feed, sources, alert_jobs)
