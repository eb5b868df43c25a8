"""The figures in docs/calls.md: `python -m benchmarks.calls`."""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from tests.support.data import DATA

EXAMPLE = "streetevents/2012-04-19-MSFT.txt"
PAPERS_WINNERS = {"q5": "a few years ago", "q42": "gross margin", "q11": "Skype", "q45": "Gartner"}
SCORES = ("global_tone", "majority_tone", "weighted_tone")


def run(folder: Path, command: str, **environment: str) -> list[dict]:
    output = subprocess.check_output(
        [sys.executable, "-m", "tickertone", *command.split(), "--json"],
        cwd=folder,
        env=os.environ | environment,
    )
    return [json.loads(line) for line in output.splitlines()]


def speed(folder: Path) -> None:
    wall, before = time.perf_counter(), os.times()
    calls = run(folder, "call streetevents seekingalpha motleyfool")
    wall, after = time.perf_counter() - wall, os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    print(f"{len(calls)} calls: {len(calls) / wall:.0f} a second, {len(calls) / cpu:.0f} by CPU")
    paragraphs = sum(each["questions"] for each in calls)
    turns = sum(each["question_turns"] for each in calls)
    print(f"{paragraphs - turns} of {paragraphs} questions are not their turn's last paragraph")


def papers_example(folder: Path) -> None:
    (folder / "stop.txt").write_text("question\nquestions\n")
    for environment in ({}, {"TICKERTONE_SCORING_LM_STOP_WORDS": "stop.txt"}):
        (call,) = run(folder, f"call {EXAMPLE}", **environment)
        print(f"\n{EXAMPLE} {environment}")
        print({name: round(call[name], 3) for name in SCORES})
        print(f"{len(call['winning'])} of {call['questions']} win, {len(call['losing'])} lose")
        for name, words in PAPERS_WINNERS.items():
            found = [each for each in call["winning"] + call["losing"] if words in each["text"]]
            print(
                f"the paper's {name}:", [(each["id"], round(each["degree"], 2)) for each in found]
            )


def recommendations(folder: Path) -> None:
    for label in ("median", "first"):
        print(f"\n--label {label}", flush=True)
        for row in run(folder, f"recommend evaluate streetevents --ratings labels --label {label}"):
            figures = (
                f"{100 * row[f'{split}_accuracy']:.1f} / {100 * row[f'{split}_f1']:.1f}"
                for split in ("split", "cv", "time")
            )
            cells = (row["classifier"], row["features"], *figures, str(row["cv_classes"]))
            print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        with tarfile.open(DATA / "calls" / "calls.tar.xz") as archive:
            archive.extractall(name, filter="data")
        for measure in (speed, papers_example, recommendations):
            measure(Path(name))
