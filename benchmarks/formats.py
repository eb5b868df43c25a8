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

from tests.reading.samples import FORMATS, OWN, line
from tickertone.reading import Chunk, decode, read_chunks
from tickertone.settings.reading import ReadingSettings

POSTS = 50_000
RUNS = 5


def generated(folder: Path) -> Iterator[Path]:
    for name, record in FORMATS.items():
        (folder / name).write_bytes((line(record) + b"\n") * POSTS)
        yield folder / name
    table = pl.DataFrame([OWN] * POSTS)
    table.write_csv(folder / "csv")
    table.write_parquet(folder / "parquet")
    yield from (folder / "csv", folder / "parquet")


def microseconds(path: Path) -> tuple[float, float]:
    """Per post: from the file to records, and from records to columns."""
    settings, start = ReadingSettings(), time.process_time()
    chunks = read_chunks([str(path)], settings)
    records = [record for chunk in chunks if isinstance(chunk, Chunk) for record in chunk.records()]
    read = time.process_time()
    posts = len(decode(records, settings).posts) or float("nan")
    return (read - start) / posts * 1e6, (time.process_time() - read) / posts * 1e6


def main() -> None:
    print("| Input | Read, µs | Decode, µs |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for path in list(map(Path, sys.argv[1:])) or generated(Path(folder)):
            reading, decoding = min((microseconds(path) for _ in range(RUNS)), key=sum)
            print(f"| {path.name} | {reading:.1f} | {decoding:.1f} |")


if __name__ == "__main__":
    main()
