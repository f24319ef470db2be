"""A run's numbers, case by case: all that following a long series needs, and quick to load."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from evalpress.analysis.measures import readings
from evalpress.analysis.outcome import Outcome
from evalpress.analysis.summary import Summary

LATENCY, COST = "latency_ms", "cost"
AMOUNTS = (LATENCY, COST)  # what an answer took, which no checker affects


@dataclass
class Columns:
    """Each list has an item for each answered case. Errors and skipped cases are left out."""

    cases: list[str]
    asked: list[int]  # equal where the case, its input and its expectation are
    checked: list[int]  # equal where its checks and its worth are too
    values: dict[str, list[float | None]] = field(default_factory=dict)  # by measure
    weights: dict[str, list[float]] = field(default_factory=dict)  # where they are not all 1


def columns_of(summary: Summary) -> Columns:
    """Return the measures that the run has for single cases."""
    outcomes = summary.outcomes.values()
    answered = [outcome for outcome in outcomes if outcome.status not in ("error", "skipped")]
    columns = Columns(
        cases=[o.id for o in answered],
        asked=[number_of(o.id, o.case_key) for o in answered],
        checked=[number_of(o.id, o.case_key, o.checker, float(o.max or 1)) for o in answered],
    )
    for key in summary.measures:
        kind, by_case = readings(key, outcomes)
        if kind == "ratio":
            _add_ratios(columns, key, [by_case.get(case, (0, 0)) for case in columns.cases])
        elif kind == "number" and by_case:
            columns.values[key] = [by_case.get(case) for case in columns.cases]
    _add_amounts(columns, answered)
    return columns


def sharing_names(series: Iterable[Columns]) -> list[Columns]:
    """Return the same columns in a third of the memory: most runs have the cases of the last."""
    kept: list[Columns] = []
    for own in series:
        if kept and own.checked == kept[-1].checked:
            own = replace(kept[-1], values=own.values, weights=own.weights)
        kept.append(own)
    return kept


def number_of(*parts: object) -> int:
    """Return a hash of these values that is the same in every process."""
    return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), digest_size=6).digest())


def _add_ratios(columns: Columns, key: str, ratios: Sequence[tuple[float, float]]) -> None:
    columns.values[key] = [part / whole if whole else None for part, whole in ratios]
    if any(whole not in (0, 1) for _, whole in ratios):
        columns.weights[key] = [whole for _, whole in ratios]


def _add_amounts(columns: Columns, answered: Sequence[Outcome]) -> None:
    amounts = {LATENCY: [o.latency_ms for o in answered], COST: [o.cost for o in answered]}
    for key, values in amounts.items():
        if any(value is not None for value in values):
            columns.values[key] = values
