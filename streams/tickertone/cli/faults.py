"""Bad rows and files, which are named as they are met while the rest of the work goes on."""

import click

from tickertone.cli.output import note


class Faults:
    """Names the first `shown` of them, and fails the command once its work is done."""

    def __init__(self, shown: float = 10) -> None:
        self.count, self.shown = 0, shown

    def report(self, message: str) -> None:
        self.count += 1
        if self.count <= self.shown:
            note(f"Error: {message}")

    def finish(self) -> None:
        if self.count > self.shown:
            note(f"... and {self.count - self.shown:,} more")
        if self.count:
            click.get_current_context().exit(1)
