"""The least that a generator could do: parse the runs and write one plain Jinja page a result.

Usage: python benchmarks/floor.py RUNS OUT
"""

import sys
from datetime import datetime
from pathlib import Path

import jinja2
import pydantic

PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{{ case.id }} · {{ run.model }}</title>
<h1>{{ case.input }}</h1>
<p>{{ "Passed" if case.passed else "Failed" }} · {{ run.model }} · {{ run.started_at }}</p>
<dl>{% for name, value in case %}<dt>{{ name }}</dt><dd>{{ value }}</dd>{% endfor %}</dl>
</html>
"""


class Case(pydantic.BaseModel):
    id: str
    category: str
    input: str
    expected: str
    output: str
    passed: bool
    latency_ms: float
    input_tokens: int
    output_tokens: int


class Run(pydantic.BaseModel):
    model: str
    started_at: datetime
    cases: list[Case]


def main(runs: Path, out: Path) -> None:
    template = jinja2.Environment(autoescape=True).from_string(PAGE)
    for path in sorted(runs.glob("*.json")):
        run = Run.model_validate_json(path.read_bytes())
        (folder := out / path.stem).mkdir(parents=True)
        for case in run.cases:
            (folder / f"{case.id}.html").write_text(template.render(run=run, case=case), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
