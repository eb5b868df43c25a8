"""Split CSV as people save it: any usual separator, titles above the header, stray quotes."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

from tickertone.reading.chunks import MAX_RECORD_BYTES, whole_lines
from tickertone.reading.formats.layout import simple
from tickertone.reading.streams import OR_CP1252, Part

SEPARATORS = ",\t;|"
MAX_TITLE_ROWS = 30
MAX_LINES_READ_AGAIN = 10**6
TIME_LIKE = re.compile(
    r'^[" ]*(\w{3},? )?(\d+[/.-]\d\d?[/.-]\d|\d{9}'
    r"|[A-Z]\w{2,8} \d\d?\b|\d\d?[ -][A-Z]\w{2,8}[ -]\d)"
)
NUMBER = re.compile(r"[\d.]+")

Cells = Sequence[str | None]
CsvRow = tuple[Cells, bytes, str | None]  # Its cells, its bytes, and why it has no cells, if so.


def read_csv(
    part: Part, columns: Collection[str], encoding: str | None
) -> tuple[tuple[str, ...], int, Iterator[CsvRow]]:
    """Return the header that names the most of `columns`, the next row's number, and the rows."""
    csv.field_size_limit(MAX_RECORD_BYTES)
    if not encoding or "\n".encode(encoding) != b"\n":
        encoding = "utf-8"  # `as_utf8` has converted UTF-16 already.
    # Old Macs end a line with a bare CR.
    lines = chain.from_iterable(b"".join(some).splitlines(True) for some, _ in whole_lines(part))
    top = list(islice(lines, MAX_TITLE_ROWS))
    texts = [line[: 2**16].decode(encoding, OR_CP1252) for line in top] or [""]
    choices = [
        (_split(text, separator), index, separator)
        for index, text in enumerate(texts)
        for separator in SEPARATORS
    ]
    row, index, separator = max(choices, key=lambda each: header_rank(each[0], each[1], columns))
    header = header_names(row)
    skipped = index + bool(header)
    header = header or ("",) * max(len(row), 1)
    return header, skipped + 1, _rows(chain(top[skipped:], lines), encoding, separator, header)


def header_rank(row: Cells, index: int, columns: Collection[str]) -> tuple[int, int, int]:
    """Rank a row as the header: by the names that are known, then by coming first."""
    return len({simple(cell or "") for cell in row} & set(columns)), -index, len(row)


def header_names(row: Cells) -> tuple[str, ...]:
    """Return the names in a header, or none if the row is all numbers and so is no header."""
    names = tuple((cell or "").strip().lstrip("\ufeff") for cell in row)
    return () if all(map(NUMBER.fullmatch, names)) else names


def _rows(
    lines: Iterator[bytes], encoding: str, separator: str, header: tuple[str, ...]
) -> Iterator[CsvRow]:
    """Yield each row. After a stray quote, the lines that it swallowed are read again."""
    taken: list[bytes] = []
    again: list[bytes] = []  # Last first.
    width, wasted = len(header), 0

    def texts() -> Iterator[str]:
        held = 0
        while line := again.pop() if again else next(lines, b""):
            held = held + len(line) if taken else 0
            taken.append(line)
            if held > MAX_RECORD_BYTES or (len(taken) == 2 and both_are_rows()):
                return
            yield line.decode(encoding, OR_CP1252)

    def both_are_rows() -> bool:
        """Say whether two lines each have a row's cells, with a time in the same one."""
        first, second = (line.decode(encoding, OR_CP1252).split(separator) for line in taken)
        timed = (all(map(TIME_LIKE.search, pair)) for pair in zip(first, second, strict=False))
        return min(len(first), len(second)) >= width > 1 and any(timed)

    while True:
        try:
            # If not strict, a quote left open would swallow the rows after it without a word.
            for row in csv.reader(texts(), delimiter=separator, skipinitialspace=True, strict=True):
                raw = b"".join(taken)
                taken.clear()
                yield (row, raw, None) if len(row) == width else _fitted(row, raw, width)
            return
        except csv.Error:
            raw, *swallowed = taken
        taken.clear()
        again += reversed(swallowed)
        if (wasted := wasted + max(len(swallowed) - 1000, 0)) > MAX_LINES_READ_AGAIN:
            raise ValueError("too many quotes are left open")
        text = raw.decode(encoding, OR_CP1252)
        literal, row = text.rstrip("\r\n").split(separator), _split(text, separator)
        if text.count('"') % 2 == 0:
            yield _fitted(row, raw, width)
        elif text[-1] in "\r\n" and width in (len(literal), len(row)):
            yield literal if len(literal) == width else row, raw, None
        else:
            yield (None,) * width, raw, "a quote is not closed"


def _fitted(row: list[str], raw: bytes, width: int) -> CsvRow:
    if "".join(row[width:]).strip():
        return (None,) * width, raw, f"the row has {len(row)} cells, but the header has {width}"
    return [*row, *[None] * width][:width], raw, None


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True), [])
