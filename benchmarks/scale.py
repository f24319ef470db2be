"""Cold builds of long, wide, many-model and agents' synthetic histories, against M.

Usage: python benchmarks/scale.py WORK
WORK is a scratch folder, which needs about 3 GB. Prints Markdown.
"""

import shutil
import sys
from pathlib import Path

import agents
from measuring import EVALPRESS, heaviest_page, middle, run, size, table, verdict, workload

M, LONG = "20 runs of 500 cases (M)", "200 runs of 500"
SHAPES = {
    M: (20, 500, 1),
    LONG: (200, 500, 1),
    "1,000 runs of 41": (1000, 41, 1),
    "1 run of 50,000": (1, 50_000, 1),
    "50 models on 500": (1, 500, 50),
}
AGENT_SHAPE = 20, 100, 30  # runs, cases and steps
IMAGES = {
    "cases": lambda case, step: case % 10 == 0 and step == 20,
    "steps": lambda case, step: (case + step) % 10 == 0,
}


def cold_build(work, sources, repeats):
    project = work / "project"
    shutil.rmtree(project, ignore_errors=True)
    project.mkdir()
    run(*EVALPRESS, "ingest", sources, cwd=project)
    costs = []
    for _ in range(repeats):
        for made in (".evalpress-cache", "public"):
            shutil.rmtree(project / made, ignore_errors=True)
        costs.append(run(*EVALPRESS, "build", cwd=project))
    return middle(costs), size(project / "public"), heaviest_page(project / "public")


def row(name, built, base, each, also_met=True):
    """`each` is the time for a unit of work, as a multiple of M's."""
    cost, (megabytes, files), page = built
    return (
        name,
        f"{cost.seconds:.1f} s",
        f"{each:.2f}",
        f"{cost.megabytes:.0f} MB ({cost.megabytes / base.megabytes:.2f})",
        f"{megabytes:,.0f} MB in {files:,} files",
        f"{page:.0f} kB",
        verdict(each <= 2 and cost.megabytes < 1000 and page <= 150 and also_met),
    )


def main(work):
    sources, found = {}, {}
    for name, shape in SHAPES.items():
        sources[name] = work / "x".join(map(str, shape))
        workload(sources[name], *shape)
        found[name] = cold_build(work, sources[name], 3 if name == M else 1)
    base, rows = found[M][0], []
    for name, (runs, cases, models) in SHAPES.items():
        cost = found[name][0]
        time, memory = cost.seconds / base.seconds, cost.megabytes / base.megabytes
        each = time * 10_000 / (runs * cases * models)
        rows.append(
            row(name, found[name], base, each, name != LONG or (time <= 11 and memory <= 1.5))
        )
    heads = ("memory (M = 1)", "site", "heaviest page, gzipped", "targets")
    table(("history", "cold build", "time a result, M = 1", *heads), *rows)

    rows = []
    for share, has_image in IMAGES.items():
        folder = work / f"agents-{share}"
        if not folder.exists():
            agents.write_runs(folder, *AGENT_SHAPE, has_image)
        built, megabytes = cold_build(work, folder, 3), size(folder)[0]
        each = (built[0].seconds / megabytes) / (base.seconds / size(sources[M])[0])
        name = f"an image in a tenth of the {share}: {megabytes:.0f} MB"
        rows.append(row(name, built, base, each))
    table(("agents' history", "cold build", "time a MB, M = 1", *heads), *rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
