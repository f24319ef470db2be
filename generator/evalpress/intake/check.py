"""Validating suite files, and testing each checker with the suite's example answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalpress.analysis.coverage import dimensions_of
from evalpress.catalog import Catalog
from evalpress.config import Config
from evalpress.errors import UserError
from evalpress.files.values import snake_case
from evalpress.resources import ProjectDir
from evalpress.schema import Run
from evalpress.scoring.engine import Scoring
from evalpress.scoring.examples import doubt_about_expected, try_examples, unknown_measures
from evalpress.scoring.suite import Suite, require_suite, suite_names
from evalpress.scoring.suite.loading import load_suite

_IDS_SHOWN = 5


@dataclass(frozen=True)
class SuiteCheck:
    """What `check` found in one suite."""

    path: str
    cases: int = 0
    examples: int = 0
    faults: list[str] = field(default_factory=list)  # examples that got the wrong verdict
    doubts: list[str] = field(default_factory=list)
    has_source: bool = False  # more cases are in a published sheet, which is not fetched
    error: UserError | None = None  # the file is not valid

    @property
    def passed(self) -> bool:
        return not (self.faults or self.error)


def check_suites(names: Sequence[str], project: ProjectDir, config: Config) -> Iterator[SuiteCheck]:
    """The named suites, or all. A fault in one doesn't hide those of the next."""
    for name in names or suite_names(project):
        try:
            yield _check(_load(name, project), project, config)
        except UserError as error:
            yield SuiteCheck(name, error=error)


def _load(name: str, project: ProjectDir) -> Suite:
    path = Path(name)
    if not (path.is_file() or (path.is_dir() and len(path.parts) > 1)):
        return require_suite(project, name)
    if path.resolve().parent == project.suites.resolve():
        return require_suite(project, path.stem if path.is_file() else path.name)
    return load_suite(path.stem, [path], project.root)


def _check(suite: Suite, project: ProjectDir, config: Config) -> SuiteCheck:
    scoring = Scoring(suite, project, config)
    unknown = unknown_measures(suite, config, _stored_metrics(suite, project, config))
    has_rubric = any(case.rules("rubric") for case in suite.all_cases)
    if has_rubric and config.judge is None:
        cause, fix = "a `rubric` needs a judge", "Add [judge] to evalpress.toml."
        unknown.append(UserError(cause, file=suite.path, fix=fix))
    examples = [example for case in suite.cases for example in try_examples(scoring, case)]
    return SuiteCheck(
        path=str(suite.path),
        cases=len(suite.cases),
        examples=len(examples),
        faults=[str(example.fault) for example in examples if example.fault],
        doubts=[*map(str, unknown), *_doubts(suite, scoring)],
        has_source=bool(suite.source),
    )


def _stored_metrics(suite: Suite, project: ProjectDir, config: Config) -> set[str]:
    """Return the metrics that the suite's runs have, if any of its checks reads a metric."""
    names: set[str] = set()
    if any(case.measures for case in suite.all_cases):
        for summary in Catalog(project, config).summaries:
            if snake_case(summary.run.suite) == snake_case(suite.name):
                names.update(summary.measures)
    return names


def _doubts(suite: Suite, scoring: Scoring) -> Iterator[str]:
    for case in suite.cases:
        if doubt := doubt_about_expected(scoring, case):
            yield str(doubt)
    if idle := [case.id for case in suite.cases if not scoring.has_scorer(case)]:
        if len(idle) > _IDS_SHOWN:
            idle = [*idle[:_IDS_SHOWN], "..."]
        yield f"{suite.path}: these cases have no check and no metric: {', '.join(idle)}"
    if not suite.cases:
        return
    blanks = [case.blank() for case in suite.cases]
    facts: dict[str, Any] = {"cases": blanks, "coverage": suite.keys.coverage}
    for dimension in dimensions_of(Run.model_construct(**facts)):
        if dimension.holes:
            yield f"{suite.path}: no case covers {dimension.name}: {', '.join(dimension.holes)}"
