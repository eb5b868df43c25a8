"""What `score`, `evaluate` and `train` share."""

import click

from tickertone.cli.options import setting
from tickertone.cli.output import note

SHOWN = 10

text_field = setting(
    "--text-field",
    "reading.text_field",
    metavar="NAME",
    multiple=True,
    help="The field or column of the text; several are joined.  [default: text]",
)
label_field = click.option(
    "--label-field", metavar="NAME", help="The same for the label.  [default: label]"
)


class Faults:
    """Reports bad rows as they are met, and fails the command once the rest of its work is done."""

    def __init__(self) -> None:
        self.count = 0

    def report(self, message: str) -> None:
        self.count += 1
        if self.count <= SHOWN:
            note(message)

    def finish(self) -> None:
        if self.count > SHOWN:
            note(f"... and {self.count - SHOWN:,} more")
        if self.count:
            click.get_current_context().exit(1)
