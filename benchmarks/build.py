"""evalpress beside Allure 3, Inspect AI's bundle and a floor, on M: 20 synthetic runs of 500 cases.

Usage: python benchmarks/build.py WORK [--repeats 3]
WORK is a scratch folder; the peers are installed there, with npm and pip. Prints Markdown.
"""

import argparse
import json
import shutil
import sys
from functools import reduce
from pathlib import Path

import peers
from first_view import first_view
from measuring import EVALPRESS, HERE, Cost, middle, run, size, table, targets_table, workload

RUNS, CASES, LINKED = 20, 500, 375


def evalpress_round(work, runs):
    """A cold build of M, then one more run and a warm build. M's own site is left in `cold`."""
    project = work / "evalpress"
    shutil.rmtree(project, ignore_errors=True)
    project.mkdir()
    run(*EVALPRESS, "ingest", *runs[:RUNS], cwd=project)
    shutil.rmtree(project / ".evalpress-cache")
    cold = run(*EVALPRESS, "build", cwd=project)
    shutil.copytree(project / "public", project / "cold")
    return cold, run(*EVALPRESS, "ingest", runs[RUNS], "--build", cwd=project)


def floor_round(work):
    shutil.rmtree(work / "floor", ignore_errors=True)
    return run(sys.executable, HERE / "floor.py", work / "M", work / "floor")


def allure_round(work, days):
    *first, one_more = peers.allure_reports(work / "peers", days, work / "allure")
    shutil.rmtree(work / "allure/site" / days[-1].name)
    return reduce(Cost.then, first), one_more


def views(work, last_run, repeats):
    case = json.loads(last_run.read_bytes())["cases"][LINKED]
    ours, theirs = work / "evalpress/cold", work / "allure/site"
    page = max(ours.glob(f"*/runs/*/{case['id']}.html")).relative_to(ours).as_posix()
    links = (ours, page), (theirs, peers.allure_link(theirs, last_run.stem, case["id"]))
    return [first_view(*link, case["output"][-45:], repeats) for link in links]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=lambda name: Path(name).resolve())
    parser.add_argument("--repeats", type=int, default=3)
    work, repeats = vars(parser.parse_args()).values()
    allure_name, inspect_name = peers.install(work / "peers")
    runs = workload(work / "M+1", RUNS + 1, CASES)
    workload(work / "M", RUNS, CASES)
    days = workload(work / "M+1-allure", RUNS + 1, CASES, kind="allure")
    # In turns, so that a slow minute of the machine slows all alike.
    rounds = [
        (
            *evalpress_round(work, runs),
            floor_round(work),
            *allure_round(work, days),
            peers.inspect_bundle(work / "peers", runs[:RUNS], work / "inspect"),
        )
        for _ in range(repeats)
    ]
    cold, warm, floor, allure, allure_warm, inspect = map(middle, zip(*rounds, strict=True))
    sites = {
        "evalpress": (cold, warm, work / "evalpress/cold"),
        allure_name: (allure, allure_warm, work / "allure/site"),
        f"{inspect_name} bundle": (inspect, inspect, work / "inspect/site"),
        "floor": (floor, floor, work / "floor"),
    }
    table(
        ("tool", "cold build", "one more run", "memory", "site"),
        *(
            (
                name,
                f"{first.seconds:.1f} s",
                f"{again.seconds:.1f} s",
                f"{first.megabytes:.0f} MB",
                "{:.0f} MB in {:,} files".format(*size(site)),
            )
            for name, (first, again, site) in sites.items()
        ),
    )
    ours, theirs = views(work, runs[RUNS - 1], repeats)
    table(
        ("a link to one result", "gzipped", "requests", "at 1.6 Mbit/s and 150 ms"),
        *(
            (name, f"{view.kilobytes:,.1f} kB", f"{view.requests:.0f}", f"{view.seconds:.2f} s")
            for name, view in (("evalpress", ours), (allure_name, theirs))
        ),
    )
    targets_table(
        [
            ("cold build, times faster than Allure 3", allure.seconds / cold.seconds, "≥", 7),
            ("one more run, times Allure 3", warm.seconds / allure_warm.seconds, "≤", 0.8),
            ("site, MB", size(work / "evalpress/cold")[0], "≤", 85),
            ("a link, kB gzipped", ours.kilobytes, "≤", 10),
            ("a link, requests", ours.requests, "≤", 3),
            ("a link, times faster than Allure 3", theirs.seconds / ours.seconds, "≥", 10),
        ]
    )


if __name__ == "__main__":
    main()
