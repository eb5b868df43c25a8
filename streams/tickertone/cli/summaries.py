"""Report a run of the pipeline."""

from typing import TYPE_CHECKING

import click

from tickertone.cli.output import note, print_json
from tickertone.pipeline.summary import Summary
from tickertone.progress import progress

if TYPE_CHECKING:
    from tickertone.ingest import Ingest


def print_summary(summary: Summary, as_json: bool) -> None:
    if as_json:
        print_json(summary.as_dict())
        return
    click.echo(f"{summary.read:>12,} read")
    click.echo(f"{summary.kept:>12,} kept, as {summary.mentions:,} mentions")
    for reason, count in summary.dropped.most_common():
        click.echo(f"{count:>12,} dropped: {reason}")


def finish_scoring(ingest: Ingest) -> bool:
    """Run the costly scorers and refresh z. Returns whether every mention has its scores."""
    from tickertone.ingest.rescore import catch_up, unscored

    with progress("Scoring", sum(unscored(ingest).values()) or None) as advance:
        catch_up(ingest, advance)
    failed = unscored(ingest)
    for name, count in failed.items():
        note(f"{name} left {count:,} mentions unscored; `tickertone rescore` with it tries again")
    return not failed
