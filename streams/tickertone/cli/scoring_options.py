"""The flags of commands that read rows of text."""

import click

from tickertone.cli.options import setting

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
