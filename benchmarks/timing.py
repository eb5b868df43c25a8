"""Time whole processes side by side, and check that they did the same job."""

import os
import re
import select
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.support.databases import run_sql

LEAST_AGREEMENT = 0.98
BUCKETS = """SELECT ticker, resolution, bucket, posts, round(mean::numeric, 4),
round(z::numeric, 4), round(volume_z::numeric, 4) FROM sentiment WHERE posts > 0"""


class Run(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    server_cpu: float


def module(name, *arguments):
    return [sys.executable, "-m", name, *map(str, arguments)]


def timed(command, server=None):
    """Run a command to its end. `server` is the Postgres whose CPU time it is charged with."""
    before, started = server_cpu(server), time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        megabytes = peak_megabytes(process.pid)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read().decode()}")
    time.sleep(0.2 if server else 0)  # A backend's time is counted once it has exited.
    return Run(seconds, usage.ru_utime + usage.ru_stime, megabytes, server_cpu(server) - before)


def peak_megabytes(pid):
    """Watch a process until it ends. `ru_maxrss` would include the memory of its parent."""
    ended, peak = os.pidfd_open(pid), 0
    while not select.select([ended], [], [], 0.05)[0]:
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            peak = int(found[1]) / 1024
    os.close(ended)
    return peak


def server_cpu(server):
    """The CPU seconds of a Postgres's finished backends, from Linux's /proc."""
    if server is None:
        return 0
    pid = (server.data / "postmaster.pid").read_text().split()[0]
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def race(title, runs, contenders):
    """Call each contender in turn, `runs` times over; print and return the medians."""
    rounds = [[contender() for contender in contenders.values()] for _ in range(runs)]
    medians = {}
    print(f"\n{title}")
    for name, results in zip(contenders, zip(*rounds, strict=True), strict=True):
        run = medians[name] = Run(*map(median, zip(*results, strict=True)))
        postgres = f", Postgres {run.server_cpu:.1f} s CPU" if run.server_cpu else ""
        cpu = f"{run.cpu:.1f} s CPU{postgres}"
        print(f"  {name:14}{run.seconds:7.2f} s ({cpu}), {run.megabytes:.0f} MB", flush=True)
    return medians


def check_agreement(name, ours, theirs):
    """Stop unless a peer stored nearly the same buckets: posts, mean, z and volume_z alike.

    The peers leave out our rarest rules (exchange suffixes, signs in duplicates), and one differing
    post moves the z of the next 20 days, so z is compared where the counts all agree.
    """
    a, b = set(run_sql(ours, BUCKETS)), set(run_sql(theirs, BUCKETS))
    sums = [{row[:5] for row in rows} for rows in (a, b)]
    share = len(sums[0] & sums[1]) / max(map(len, sums))
    differing = {row[0] for row in sums[0] ^ sums[1]}
    a, b = ({row for row in rows if row[0] not in differing} for rows in (a, b))
    z_share = len(a & b) / len(a)
    print(f"  {name} agrees on {share:.2%} of buckets, and on {z_share:.2%} of comparable z")
    if min(share, z_share) < LEAST_AGREEMENT:
        sys.exit(f"{name} did not do the same job")
