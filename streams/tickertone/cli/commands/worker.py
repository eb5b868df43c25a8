"""`tickertone worker`: Kafka to the database."""

import os

import click

from tickertone.cli import options
from tickertone.settings import Settings


@click.command()
@options.setting("--db", "db", metavar="URL|PATH", help="Postgres URL or SQLite file.  [required]")
@options.kafka
@options.setting(
    "--group", "worker.group", metavar="NAME", help="[default: named for the database]"
)
@options.pipeline
@options.setting(
    "--port",
    "worker.port",
    type=click.IntRange(0, 65535),
    help="For /metrics, /healthz and /readyz.  [default: first free from 9464]",
)
@options.log_format
@click.option("--until-caught-up", is_flag=True, help="Exit once there is nothing left to read.")
@options.pass_settings
def worker(settings: Settings, until_caught_up: bool) -> None:
    """Store posts from Kafka as they arrive.

    Start more workers on the same database to share the topic's partitions. Any of them can be
    killed at any moment: no post is lost or counted twice.

    \b
    Example:
      tickertone worker --db postgresql://localhost/tickertone --brokers localhost:9092
    """
    if not settings.db:
        raise click.UsageError("A worker must be given a database: pass --db or set TICKERTONE_DB.")
    # A worker's stages have a thread each. Polars' own threads would only add CPU time.
    os.environ.setdefault("POLARS_MAX_THREADS", "1")
    from tickertone.alerts import alert_jobs
    from tickertone.worker import run_worker

    run_worker(settings, alert_jobs, until_caught_up=until_caught_up)
