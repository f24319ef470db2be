"""What `Project` returns: the commands' JSON, as dicts whose keys are attributes too."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

from evalpress.analysis.comparison import MOVES
from evalpress.analysis.measures import PASS_RATE
from evalpress.analysis.score_format import ScoreFormat
from evalpress.export import (
    comparison_record,
    differences_record,
    result_records,
    run_record,
    shift_record,
)
from evalpress.gate.standing import State, standing_of
from evalpress.i18n import DASH, ENGLISH

if TYPE_CHECKING:
    from evalpress.analysis import comparison
    from evalpress.analysis.differences import Differences
    from evalpress.analysis.shifts import Shift
    from evalpress.analysis.summary import Summary
    from evalpress.catalog import Catalog
    from evalpress.gate.report import Report
    from evalpress.schema import Status

_MOST_MEASURES = 12
_MOST_CASES = 8
_LONGEST_CELL = 200


class Fields(dict[str, Any]):
    """A JSON object, so that `run.id` is `run["id"]`, and `json.dumps` and pandas take it."""

    def __init__(self, record: Mapping[str, Any]) -> None:
        super().__init__(_as_json(record))

    if not TYPE_CHECKING:  # a type checker would accept any misspelt name

        def __getattr__(self, name: str) -> Any:
            if name in self:
                return self[name]
            raise AttributeError(
                f"{type(self).__name__} has no field {name!r}", name=name, obj=self
            )

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self]


class Result(Fields):
    """One case of a run, as in `show --json`."""

    id: str
    status: Status
    input: str | None
    expected: str | None
    output: str | None
    metrics: dict[str, float]
    url: str
    name: str | None
    category: str | None
    tags: list[str]
    score: float | None
    max: float | None
    checks: list[dict[str, Any]]
    error: str | None
    latency_ms: float | None
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    withheld: list[str]
    metric_errors: dict[str, str]
    known: dict[str, str | None] | None
    current_id: str  # after `renamed_cases`
    steps: list[dict[str, Any]]
    step_count: int | None
    tool_calls: list[dict[str, Any]]
    tool_call_count: int | None
    stop_reason: str | None
    attachments: list[dict[str, Any]]
    attempts: list[dict[str, Any]]


class Run(Fields):
    """A stored run, with the fields of `list --json`."""

    id: str
    suite: str
    model: str
    started_at: str
    cases: int
    passed: int
    failed: int
    errors: int
    pass_rate: float | None
    metrics: dict[str, float]
    url: str
    skipped: int
    unscored: int
    judge_failures: int
    known_failures: int
    points: dict[str, float] | None
    headline: str | None
    intervals: dict[str, list[float]]
    variant: str | None
    prompt_version: str | None
    commit: str | None
    branch: str | None
    set_aside: str | None
    supersedes: str | None
    superseded_by: str | None
    latency_median_ms: float | None
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    steps_per_case: float | None
    pass_at_k: dict[str, float]
    pass_hat_k: dict[str, float]
    notices: list[str]
    gate: State

    def __init__(self, catalog: Catalog, summary: Summary) -> None:
        gate = standing_of(catalog, summary).state
        super().__init__(run_record(catalog, summary) | {"gate": gate})
        self.catalog, self.summary = catalog, summary

    @cached_property
    def results(self) -> list[Result]:
        """Each case's result, read when first asked for."""
        return [Result(record) for record in result_records(self.catalog, self.summary)]

    def __repr__(self) -> str:
        headline, score = self.summary.headline, ""
        if headline:
            score = f", {headline.key} {ScoreFormat().value(headline)}"
        return f"<Run {self.id}: {self.suite!r}, {self.model!r}, {self.cases} cases{score}>"

    def _repr_html_(self) -> str:
        spell, measures = ScoreFormat(), list(self.summary.measures.values())
        rows: list[Sequence[str]] = [
            (spell.label(m.key), spell.value(m), spell.counts(m), spell.interval(m))
            for m in measures[:_MOST_MEASURES]
        ]
        notes = [f"{self.id}. Cases: {self.cases}. Errors: {self.errors}."]
        if len(measures) > _MOST_MEASURES:
            notes.append(f"{len(measures) - _MOST_MEASURES} more measures are in .metrics.")
        if self.set_aside:
            notes.append(f"Set aside ({self.set_aside}): it sets no baseline or rank.")
        title = f"{self.suite} · {self.summary.series}"
        return _table(title, ("Measure", "Value", "Of", "95% interval"), rows, notes)


class Change(Fields):
    """A lasting shift, as in `changes --json`."""

    suite: str
    model: str
    variant: str | None
    measure: str
    kind: str
    verdict: str
    run: str
    commit: str | None
    started_at: str
    before: float
    after: float
    cases: list[str]
    shared: int | None
    runs_before: int
    runs_after: int
    previous_run: str
    last_run: str

    def __init__(self, catalog: Catalog, shift: Shift) -> None:
        super().__init__(shift_record(shift))
        self.catalog, self.shift = catalog, shift


class Comparison(Fields):
    """From run `a` to run `b`, with the fields of `compare --json`."""

    a: str
    b: str
    metric: str | None
    shared: int
    a_value: float | None
    b_value: float | None
    delta: float | None
    interval: list[float] | None
    test: str | None
    p_value: float | None
    verdict: comparison.Verdict
    reason: str | None
    fixed: list[str]
    broken: list[str]
    improved: list[str]
    worsened: list[str]
    added: list[str]
    removed: list[str]
    edited: list[str]
    rechecked: list[str]
    errored: list[str]
    skipped: list[str]
    differences: dict[str, Any]

    def __init__(self, analysis: comparison.Comparison, differs: Differences) -> None:
        super().__init__(comparison_record(analysis) | {"differences": differences_record(differs)})
        self.analysis, self.differs = analysis, differs

    def __repr__(self) -> str:
        return f"<Comparison from {self.a} to {self.b}: {self.verdict}>"

    def _repr_html_(self) -> str:
        spell, before, after = ScoreFormat(), self.analysis.before, self.analysis.after
        like = after.measure(self.metric)
        rows = [
            ("A", f"{before.series} ({self.a})", spell.amount(self.a_value, like)),
            ("B", f"{after.series} ({self.b})", spell.amount(self.b_value, like)),
            ("Change", f"shared cases: {self.shared}", spell.delta(self.delta, like)),
        ]
        moved = ("fixed", "broken") if self.metric == PASS_RATE else ("improved", "worsened")
        for name in (*moved, "added", "removed", "edited", "rechecked", "errored", "skipped"):
            if cases := self[name]:
                named = cases if len(cases) <= _MOST_CASES else [*cases[:_MOST_CASES], "…"]
                label = MOVES.get(name, name) if self.analysis.assumed else name
                rows.append((label.capitalize(), ", ".join(named), str(len(cases))))
        notes = [self.reason] if self.reason else []
        if self.interval:
            low, high = (spell.delta(end, like) for end in self.interval)
            notes.append(f"95% interval of the change: {low} to {high}.")
        if self.p_value is not None:
            notes.append(f"Paired test: {ENGLISH.p_value(self.p_value)}.")
        header = ("", "", spell.label(self.metric) if self.metric else DASH)
        return _table(f"B against A: {self.verdict}", header, rows, notes)


class GateResult:
    """The gate's answer, with the fields of `gate --json`. It is true only if the gate passed."""

    def __init__(self, reports: Sequence[Report]) -> None:
        from evalpress.gate.report import all_pass, ruling_record

        self.reports = reports
        self.passed = all_pass(reports)
        self.runs = [Fields(ruling_record(report)) for report in reports]

    def __repr__(self) -> str:
        states = ", ".join(f"{run['id']} {run['state']}" for run in self.runs)
        return f"<GateResult passed={self.passed}: {states or 'no runs'}>"

    def __bool__(self) -> bool:
        return self.passed

    def markdown(self) -> str:
        """The report for a pull request or a job summary."""
        from evalpress.gate.markdown import as_markdown

        return as_markdown(self.reports)

    def junit(self) -> str:
        """The report as JUnit XML."""
        from evalpress.gate.junit import as_junit

        return as_junit(self.reports)


class Ingested(list[Run]):
    """The runs of what was ingested, oldest first, whether new or already stored."""

    def __init__(self, runs: Iterable[Run], added: set[str], remarks: list[str]) -> None:
        super().__init__(runs)
        self.added = [run for run in self if run.id in added]
        self.remarks = remarks  # what was assumed, scored or masked


@dataclass(frozen=True)
class Exported:
    rows: int  # or runs, for Every Eval Ever
    data: bytes  # UTF-8; empty for Every Eval Ever, which has many files
    warnings: tuple[str, ...] = ()


def _as_json(value: Any) -> Any:
    """Tuples become lists, so that a record equals the command's JSON when that is parsed."""
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Mapping):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    return value


def _table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[str]], notes: Sequence[str]
) -> str:
    def cells(tag: str, texts: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{_text(text)}</{tag}>" for text in texts) + "</tr>"

    body = "".join(cells("td", row) for row in rows)
    below = "".join(f"<p>{_text(note)}</p>" for note in notes)
    # The classes keep a notebook from reading `$5 or $6` as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><caption>{_text(title)}</caption>'
        f"<thead>{cells('th', header)}</thead><tbody>{body}</tbody></table>{below}</div>"
    )


def _text(text: str) -> str:
    return escape(text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…")
