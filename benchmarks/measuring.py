"""Timing a command, and sizing what it wrote. Linux only."""

import gzip
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from threading import Event, Thread
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
EVALPRESS = [sys.executable, "-P", "-m", "evalpress"]
# An installed package has its bytecode, and a checkout must be let to write it.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the command and its workers together
    processor: float  # their seconds, added up

    def then(self, other):
        megabytes = max(self.megabytes, other.megabytes)
        return Cost(self.seconds + other.seconds, megabytes, self.processor + other.processor)


def run(*command, cwd=None, codes=(0,)):
    os.sync()  # so that no command pays for the files of the one before
    peak, done = [0], Event()
    used, start = _processor_seconds(), time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )

    def watch():
        while not done.wait(0.5):  # a look costs some ms, and a parallel build has no spare core
            peak[0] = max(peak[0], _kilobytes(process.pid))

    Thread(target=watch).start()
    errors = process.communicate()[1]
    seconds = time.perf_counter() - start
    done.set()
    if process.returncode not in codes:
        sys.exit(f"{command} failed:\n{errors.decode()}")
    return Cost(seconds, peak[0] * 1024 / 1e6, _processor_seconds() - used)


def _processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _kilobytes(pid):
    """Proportional set size, which counts the pages that forked workers share only once."""
    try:
        own = Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [child for path in lists for child in path.read_text().split()]
    except (OSError, IndexError):  # it has just ended
        return 0
    return int(own) + sum(map(_kilobytes, children))


def middle(costs):
    return Cost(*map(median, zip(*costs, strict=True)))


def workload(out, runs, cases, models=1, kind="plain"):
    options = ["--runs", runs, "--cases", cases, "--models", models, "--format", kind]
    if not out.exists():
        run(sys.executable, HERE / "workload.py", *options, "--out", out)
    return sorted(out.iterdir())


def size(folder):
    """Megabytes and files."""
    sizes = [path.stat().st_size for path in folder.rglob("*") if path.is_file()]
    return sum(sizes) / 1e6, len(sizes)


def heaviest_page(folder):
    """Kilobytes, gzipped."""
    pages = sorted(folder.rglob("*.html"), key=lambda path: -path.stat().st_size)
    most = 0
    for path in pages:
        if path.stat().st_size <= most:
            break
        most = max(most, len(gzip.compress(path.read_bytes(), 6)))
    return most / 1000


def table(*rows):
    head, *body = (f"| {' | '.join(map(str, row))} |" for row in rows)
    print(head, "|" + "---|" * len(rows[0]), *body, "", sep="\n", flush=True)


def verdict(met):
    return "met" if met else "**missed**"


def targets_table(targets):
    """Each target is a name, the measured figure, "≤" or "≥", and the aim."""
    rows = []
    for name, got, sign, aim in targets:
        met = got >= aim if sign == "≥" else got <= aim
        rows.append((name, f"{got:.3g}", f"{sign} {aim}", verdict(met)))
    table(("figure", "measured", "target", "outcome"), *rows)
