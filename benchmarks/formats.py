"""CPU time per post for each format: `python -m benchmarks.formats [FILE...]`.

With no files, it times the tests' small records, which show a format's fixed cost. Real records
add the time that it takes to skip their other fields.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from tests.reading.samples import FORMATS, OWN, WHEN, line
from tickertone.reading import Chunk, decode, read_chunks
from tickertone.settings.reading import ReadingSettings

POSTS = 50_000
RUNS = 5


def generated(folder: Path) -> Iterator[Path]:
    for name, record in FORMATS.items():
        (folder / name).write_bytes((line(record) + b"\n") * POSTS)
        yield folder / name
    number = pl.int_range(POSTS)
    table = pl.DataFrame([OWN] * POSTS).with_columns(
        id=number, text=pl.format("{} {}", "text", number)
    )
    table.write_csv(folder / "csv")
    table.write_parquet(folder / "parquet")
    local = (pl.lit(WHEN) + pl.duration(seconds=number)).dt.to_string("%F %T")
    table.select(date=local, headline="text").write_csv(folder / "csv with no ids or zones")
    yield from (folder / "csv", folder / "parquet", folder / "csv with no ids or zones")


def microseconds(path: Path) -> tuple[float, float]:
    """Time each post from the file to chunks, and from chunks to columns."""
    settings, start = ReadingSettings(), time.process_time()
    chunks = [chunk for chunk in read_chunks([str(path)], settings) if isinstance(chunk, Chunk)]
    read = time.process_time()
    posts = sum(len(decode(chunk.lines, settings).posts) for chunk in chunks) or float("nan")
    return (read - start) / posts * 1e6, (time.process_time() - read) / posts * 1e6


def main() -> None:
    print("| Input | Read, µs | Decode, µs |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for path in list(map(Path, sys.argv[1:])) or generated(Path(folder)):
            reading, decoding = min((microseconds(path) for _ in range(RUNS)), key=sum)
            print(f"| {path.name} | {reading:.1f} | {decoding:.1f} |")


if __name__ == "__main__":
    main()
