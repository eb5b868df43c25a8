"""`tickertone replay`."""

import sys

import click

from tickertone.cli import options
from tickertone.cli.options import reading
from tickertone.cli.output import note
from tickertone.progress import progress
from tickertone.settings import Settings


@click.command()
@click.argument("files", nargs=-1, required=True)
@options.db
@options.pipeline
@reading
@click.option("--dry-run", is_flag=True, help="Do everything up to the database; store nothing.")
@click.option("--jobs", type=click.IntRange(1, 256), help="Processes.  [default: one per core]")
@options.as_json
@options.pass_settings
def replay(
    settings: Settings, files: tuple[str, ...], dry_run: bool, jobs: int | None, as_json: bool
) -> None:
    """Score archived posts into the database.

    FILES are files, folders, globs, feed URLs, or - for standard input. Posts that are already
    stored change nothing, so an interrupted replay is simply run again.

    \b
    Example:
      tickertone replay tweets.jsonl.zst --tickers BA,T --scorer bing --scorer tone
    """
    from tickertone.cli.summaries import finish_scoring, print_summary
    from tickertone.reading import input_size
    from tickertone.replay import replay as replay_files

    size, scored = input_size(files), True
    if dry_run:
        with progress("Reading", size) as advance:
            run = replay_files(files, settings, jobs, advance)
    else:
        from tickertone.alerts import alert_jobs
        from tickertone.feeds.files import erase_spooled
        from tickertone.ingest import Ingest
        from tickertone.ingest.upkeep import run_to_the_end

        with Ingest(settings) as ingest:
            alerting = alert_jobs(ingest)
            with progress("Replaying", size) as advance, ingest.upkeep(*alerting, every=15):
                run = replay_files(files, ingest, jobs, advance)
            scored = finish_scoring(ingest)
            erase_spooled(ingest)
            run_to_the_end(alerting)

    unreadable = run.problems and not run.understood
    if as_json or not unreadable:
        print_summary(run.summary, as_json)
    if run.set_aside and not unreadable:
        where = "" if dry_run else " (`tickertone dead-letters list` shows them)"
        note(f"Set aside {run.set_aside:,}{where}. The first: {run.first_set_aside}")
    for problem in run.problems:
        note(f"Error: {problem.origin}: {problem.message}")
    if run.problems or not scored:
        sys.exit(1)
