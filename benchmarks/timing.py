"""Time whole processes side by side, and check that they did the same job."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.support.databases import run_sql

LEAST_AGREEMENT = 0.98
BUCKETS = """
SELECT ticker, resolution, bucket, posts, round(mean::numeric, 4) FROM sentiment WHERE posts > 0"""


class Run(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    server_cpu: float
    parent_cpu: float = 0


def module(name, *arguments):
    return [sys.executable, "-m", name, *map(str, arguments)]


def timed(command, server=None):
    """Run a command to its end. `server` is the Postgres whose CPU time it is charged with."""
    before, started = server_cpu(server), time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        megabytes, parent_cpu = watch(process.pid)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read().decode()}")
    time.sleep(0.2 if server else 0)  # A backend's time is counted once it has exited.
    cpu = usage.ru_utime + usage.ru_stime
    return Run(seconds, cpu, megabytes, server_cpu(server) - before, parent_cpu)


def watch(pid):
    """Follow a process to its end. Gives the peak megabytes of it or any child, and its own CPU.

    `ru_maxrss` would include the memory of its parent.
    """
    peak = 0
    while not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        with suppress(OSError):
            for each in [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]:
                if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{each}/status").read_text()):
                    peak = max(peak, int(found[1]) / 1024)
        time.sleep(0.02)
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return peak, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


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
        cpu = f"{run.cpu:.1f} s CPU, {run.parent_cpu:.1f} in the first process{postgres}"
        print(f"  {name:14}{run.seconds:7.2f} s ({cpu}), {run.megabytes:.0f} MB", flush=True)
    return medians


def check_agreement(name, ours, theirs):
    """Stop unless a peer stored nearly the same buckets, by their posts and their mean.

    The peers leave out our rarest rules, such as exchange suffixes and signs in duplicates.
    """
    a, b = set(run_sql(ours, BUCKETS)), set(run_sql(theirs, BUCKETS))
    share = len(a & b) / max(len(a), len(b))
    print(f"  {name} agrees on {share:.2%} of buckets", flush=True)
    if share < LEAST_AGREEMENT:
        sys.exit(f"{name} did not do the same job")
