"""Cold builds of long, wide and many-model synthetic histories, against M.

Usage: python benchmarks/scale.py WORK
WORK is a scratch folder, which needs about 3 GB. Prints Markdown.
"""

import shutil
import sys
from pathlib import Path

from measuring import EVALPRESS, heaviest_page, middle, run, size, table, verdict, workload

M, LONG = "20 runs of 500 cases (M)", "200 runs of 500"
SHAPES = {
    M: (20, 500, 1),
    LONG: (200, 500, 1),
    "1,000 runs of 41": (1000, 41, 1),
    "1 run of 50,000": (1, 50_000, 1),
    "50 models on 500": (1, 500, 50),
}


def cold_build(work, shape, repeats):
    name = "x".join(map(str, shape))
    workload(work / name, *shape)
    project = work / "project"
    shutil.rmtree(project, ignore_errors=True)
    project.mkdir()
    run(*EVALPRESS, "ingest", work / name, cwd=project)
    costs = []
    for _ in range(repeats):
        for made in (".evalpress-cache", "public"):
            shutil.rmtree(project / made, ignore_errors=True)
        costs.append(run(*EVALPRESS, "build", cwd=project))
    return middle(costs), size(project / "public"), heaviest_page(project / "public")


def main(work):
    found = {name: cold_build(work, shape, 3 if name == M else 1) for name, shape in SHAPES.items()}
    base, rows = found[M][0], []
    for name, (runs, cases, models) in SHAPES.items():
        cost, (megabytes, files), page = found[name]
        time = cost.seconds / base.seconds
        each, memory = time * 10_000 / (runs * cases * models), cost.megabytes / base.megabytes
        bounded = each <= 2 and cost.megabytes < 1000 and page <= 150
        rows.append(
            (
                name,
                f"{cost.seconds:.1f} s",
                f"{each:.2f}",
                f"{cost.megabytes:.0f} MB ({memory:.2f})",
                f"{megabytes:,.0f} MB in {files:,} files",
                f"{page:.0f} kB",
                verdict(bounded and (name != LONG or (time <= 11 and memory <= 1.5))),
            )
        )
    heads = ("time a result, M = 1", "memory (M = 1)", "site", "heaviest page, gzipped", "targets")
    table(("history", "cold build", *heads), *rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
