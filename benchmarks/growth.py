"""How the cost of a deploy, and of `list`, `show` and `gate`, grows with a synthetic history.

Usage: python benchmarks/growth.py WORK
WORK is a scratch folder, which needs about 2 GB. Prints Markdown.
"""

import os
import shutil
import sys
from functools import reduce
from pathlib import Path
from statistics import fmean

from measuring import EVALPRESS, Cost, run, table, targets_table, workload

CASES, SHORT, LONG, LONGEST = 200, 20, 200, 1000
ROUNDS = 10  # one deploy in ten also renders the cases' earlier pages, so the mean counts that
READINGS = {"list": ["list"], "show": ["show", "latest"], "gate": ["gate", "--dry-run"]}
GATED = (0, 1)  # a failed gate costs what a passed one does


def new_project(work, files):
    project = work / f"history-{len(files)}"
    shutil.rmtree(project, ignore_errors=True)
    project.mkdir()
    run(*EVALPRESS, "ingest", *files, cwd=project)
    run(*EVALPRESS, "gate", cwd=project, codes=GATED)
    return project


def deploy(project, file):
    """As in CI, where a checkout has given every file of the history a new time."""
    for path in (project / "runs").rglob("*.json"):
        os.utime(path)
    steps = (["ingest", file], ["gate"], ["build"])
    costs = [run(*EVALPRESS, *step, cwd=project, codes=GATED) for step in steps]
    return reduce(Cost.then, costs).processor


def main(work):
    files = workload(work / f"{LONGEST}x{CASES}", LONGEST, CASES)
    projects = {length: new_project(work, files[:length]) for length in (SHORT, LONG, LONGEST)}
    # The short and the long history take turns, so that a slow minute slows both alike.
    seconds = {}
    for name, command in READINGS.items():
        for _ in range(ROUNDS):
            for length in (SHORT, LONGEST):
                cost = run(*EVALPRESS, *command, cwd=projects[length], codes=GATED)
                seconds.setdefault(f"`{name}`", {}).setdefault(length, []).append(cost.processor)
    new_files = {length: iter(files[length:]) for length in (SHORT, LONG)}
    for length in new_files:
        run(*EVALPRESS, "build", cwd=projects[length])
    for _ in range(ROUNDS):
        for length, later in new_files.items():
            cost = deploy(projects[length], next(later))
            seconds.setdefault("a deploy", {}).setdefault(length, []).append(cost)

    rows, targets = [], []
    for name, by_length in seconds.items():
        short, long = map(fmean, by_length.values())
        rows.append((name, f"{short:.2f} s", f"{long:.2f} s at {max(by_length):,} runs"))
        targets.append((f"{name}, long against short", long / short, "≤", 1.5))
    table(("processor time of", f"at {SHORT} runs", "in a long history"), *rows)
    targets_table(targets)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
