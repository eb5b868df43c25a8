"""Each command as a whole process, on a small and a large input: `python -m benchmarks.commands`.

It needs the public data sets. The database is SQLite.
"""

import contextlib
import subprocess
import tarfile
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.corpus import corpus
from benchmarks.timing import module, timed
from tests.support.data import DATA

COMMANDS = [
    "replay posts.jsonl",
    *(f"replay posts.jsonl.{ending} --dry-run" for ending in ("zst", "gz", "bz2")),
    *(f"replay posts.jsonl --dry-run --scorer {s}" for s in ("lm", "vader", "tone", "aspect")),
    "export mentions -o mentions.csv",
    "export mentions -o mentions.parquet",
    "export sentiment -o sentiment.csv",
    "score mentions.csv",
    "prices import prices",
    "correlate",
    "forecast",
    "report",
    "signals -o signals.csv",
    "export sentiment --as-of 2100-01-01 -o then.csv",
    "status",
    "rebuild",
    "forget --tickers BA --yes",
    "rescore --scorer tone",
    "prune --before 2014-07-01",
    "aspects texts.jsonl --json",
    "call calls --json",
]


def lay_out(posts, files):
    """Write the inputs here: this many tweets, and at most this many price files and calls."""
    with corpus("dense", 100_000).open("rb") as lines:
        Path("posts.jsonl").write_bytes(b"".join(islice(lines, posts)))
    with corpus("dense", 1).open("rb") as lines:
        Path("texts.jsonl").write_bytes(b"".join(islice(lines, posts // 10)))
    for packer in "zstd", "gzip", "bzip2":
        subprocess.run([packer, "-q", "-k", "-1", "posts.jsonl"], check=True)
    with tarfile.open(DATA / "calls" / "calls.tar.xz") as calls:
        calls.extractall("unpacked", filter="data")
    sources = {
        "prices": DATA.glob("stocknet/prices/*"),
        "calls": Path.cwd().glob("unpacked/streetevents/*"),
    }
    for folder, paths in sources.items():
        chosen = sorted(paths)[:files]
        Path(folder).mkdir()
        for path in chosen:
            Path(folder, path.name).symlink_to(path)
        print(f"{len(chosen)} files of {folder}", end="; ")
    print(f"{posts:,} tweets, and a tenth of them as texts")


def times(posts, files):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        lay_out(posts, files)
        return [timed(module("tickertone", *command.split())) for command in COMMANDS]


if __name__ == "__main__":
    for command, small, large in zip(COMMANDS, times(1000, 1), times(100_000, 999), strict=True):
        seconds = f"{small.seconds:.1f} s | {large.seconds:.1f} s"
        print(f"| `{command}` | {seconds} | {large.megabytes:.0f} MB |")
