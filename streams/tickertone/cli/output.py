"""How commands talk: data on stdout, progress and notes on stderr."""

import codecs
import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

import click
import orjson

from tickertone.logs import plain as plain

# Every control character but a tab, a line feed, and a carriage return that ends a line.
TERMINAL_CODE = re.compile(r"(?!\r\n)[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@contextmanager
def guarded_terminal() -> Iterator[None]:
    """Spell out control characters on stderr, and on stdout if that is a terminal.

    This surrounds every command, so no post can move the cursor, set the title or write to the
    clipboard, however it is printed. Data for a file or a pipe stays exact.
    """
    stdout = _guarded(sys.stdout) if sys.stdout.isatty() else sys.stdout
    with redirect_stdout(stdout), redirect_stderr(_guarded(sys.stderr)):
        yield


def _guarded(stream: TextIO) -> TextIO:
    guard: Any = _Guard(stream)
    return io.TextIOWrapper(guard, "utf-8", "backslashreplace", write_through=True)


def _unguarded(stream: TextIO) -> TextIO:
    guard: object = getattr(stream, "buffer", None)
    return guard.stream if isinstance(guard, _Guard) else stream


class _Guard(io.RawIOBase):
    """Passes UTF-8 on to a text stream, with its control characters spelled out."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def write(self, data: Any) -> int:
        self.stream.write(_spelled_out(self._decoder.decode(bytes(data))))
        self.stream.flush()
        return len(data)

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self.stream.isatty()

    def fileno(self) -> int:
        return self.stream.fileno()


def _spelled_out(text: str) -> str:
    """Write control characters as JSON does, so that JSON keeps its meaning."""
    return TERMINAL_CODE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def print_json(value: object) -> None:
    """Print one line of JSON. Times are ISO 8601 UTC, and NaN is null."""
    line = orjson.dumps(value, option=orjson.OPT_UTC_Z | orjson.OPT_SERIALIZE_NUMPY)
    click.echo(_spelled_out(line.decode()).encode())


def print_styled(text: str) -> None:
    """Print text with our own colours. Users' text within it must have gone through `plain`."""
    click.echo(text, _unguarded(sys.stdout))


def note(message: str) -> None:
    click.echo(plain(message), err=True)


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None
) -> None:
    """Print a table. Numbers align right, floats get three decimals and None is blank."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    rows = list(rows)
    table = Table(
        title=title and plain(title), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False
    )
    for index, column in enumerate(columns):
        numeric = any(isinstance(row[index], int | float) for row in rows)
        table.add_column(plain(column), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    width = None if sys.stdout.isatty() else 200
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    with console.capture() as drawn:  # Left to print it, rich would exit with 1 at a closed pipe.
        console.print(table)
    print_styled("\n".join(line.rstrip() for line in drawn.get().splitlines()))


def _cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.3f}" if isinstance(value, float) else plain(str(value))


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
