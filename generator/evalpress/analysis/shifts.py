"""The runs at which a series' score, metrics, time or cost changed for good, and slow drifts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from evalpress.analysis.columns import AMOUNTS, COST, LATENCY, Columns, number_of
from evalpress.analysis.measures import PASS_RATE, POINTS
from evalpress.analysis.summary import Summary
from evalpress.analysis.timeline import Timeline

if TYPE_CHECKING:
    from evalpress.analysis.change_points import Array, Change

# `rose` and `fell` where nothing says which way the measure is better.
Verdict = Literal["better", "worse", "rose", "fell"]
FEWEST_RUNS = 10  # no shorter series can hold the evidence, so it is spared importing numpy
# A smaller change is not worth a reader's time, however sure: as a share of the earlier value.
_LEAST_CHANGE = {LATENCY: 0.1, COST: 0.05}
_LEAST_CHANGE_OF_A_SCORE = 0.01  # unless single cases flipped
# A longer series is searched in windows that overlap, so that a new run changes only the last.
_WINDOW, _OVERLAP = 500, 100


@dataclass(frozen=True)
class Finding:
    """A shift within one window, with its runs as places in it, so that it can be cached."""

    measure: str
    kind: Literal["step", "drift"]
    places: tuple[int, int, int]  # of a shift's `previous`, `run` and `last`
    span: int  # how many runs that have the measure follow `previous`, up to `last`
    before: float  # over the `shared` cases, in the `runs_before` nearest runs
    after: float
    runs_before: int
    runs_after: int
    shared: int | None  # None for a measure that is known only for whole runs
    cases: tuple[str, ...]  # those that moved beyond their own noise, furthest first


@dataclass(frozen=True)
class Shift(Finding):
    """A step came with one of the runs after `previous`, up to `last`. A drift took them all."""

    previous: Summary
    run: Summary  # the likeliest first run after a step, or the first that a drift reached
    last: Summary

    @property
    def rose(self) -> bool:
        return self.after > self.before

    @property
    def verdict(self) -> Verdict:
        better = _better_way(self.measure, self.last)
        if better is None:
            return "rose" if self.rose else "fell"
        return "better" if self.rose == (better > 0) else "worse"


@dataclass(frozen=True)
class ShiftGroup:
    """The measures of a series that shifted together."""

    shifts: list[Shift]

    @property
    def kind(self) -> Literal["step", "drift"]:
        return self.shifts[0].kind

    @property
    def run(self) -> Summary:
        return self.shifts[0].run

    @property
    def previous(self) -> Summary:
        return min((shift.previous for shift in self.shifts), key=lambda run: run.started_at)

    @property
    def last(self) -> Summary:
        return max((shift.last for shift in self.shifts), key=lambda run: run.started_at)

    @property
    def is_exact(self) -> bool:
        """Whether one run alone can have brought it."""
        return all(shift.span == 1 for shift in self.shifts)


def group_shifts(shifts: Sequence[Shift]) -> list[ShiftGroup]:
    """Return one group for each step's run and each drift's stretch, in the same order."""
    groups: dict[tuple[Summary, Summary | None], ShiftGroup] = {}
    for shift in shifts:
        end = shift.last if shift.kind == "drift" else None
        groups.setdefault((shift.run, end), ShiftGroup([])).shifts.append(shift)
    return list(groups.values())


def _better_way(key: str, run: Summary) -> int | None:
    """Return 1 where higher is better, -1 where lower is, and None where that is not known."""
    if key in AMOUNTS:
        return -1
    scorer = run.scorer(key)
    if scorer.is_assumed or scorer.direction == "none":
        return None
    return 1 if scorer.direction == "higher" else -1


def find_shifts(
    timeline: Timeline, search: Callable[[Sequence[Summary]], list[Finding]]
) -> list[Shift]:
    """Return the shifts of a suite, oldest first. `search` is `search_window`, perhaps cached."""
    shifts: list[Shift] = []
    for series in timeline.series.values():
        found: list[Shift] = []
        for runs in _windows([run for run in series if not run.set_aside]):
            earlier = list(found)
            for finding in search(runs):
                previous, run, last = (runs[place] for place in finding.places)
                shift = Shift(**vars(finding), previous=previous, run=run, last=last)
                if not any(_repeats(shift, other, timeline) for other in earlier):
                    found.append(shift)
        shifts += found
    return sorted(shifts, key=lambda shift: timeline.order(shift.last))


def _windows(runs: Sequence[Summary]) -> Iterator[Sequence[Summary]]:
    if len(runs) >= FEWEST_RUNS:
        for start in range(0, max(len(runs) - _OVERLAP, 1), _WINDOW - _OVERLAP):
            yield runs[start : start + _WINDOW]


def _repeats(shift: Shift, earlier: Shift, timeline: Timeline) -> bool:
    """Whether the window before found this shift too. A drift that goes on further is news."""
    if (shift.measure, shift.rose) != (earlier.measure, earlier.rose):
        return False
    order = timeline.order
    if shift.kind == "drift":
        return order(shift.last) <= order(earlier.last)
    if earlier.kind != "step":
        return False
    starts_before_its_end = order(shift.previous) < order(earlier.last)
    return starts_before_its_end and order(earlier.previous) < order(shift.last)


def search_window(runs: Sequence[Summary], columns: Sequence[Columns]) -> list[Finding]:
    """Return the shifts of every measure in some consecutive runs of a series."""
    keys = dict.fromkeys(key for run in reversed(runs) for key in (*run.measures, *AMOUNTS))
    followed = [_Followed(key, runs, columns) for key in keys]
    followed = [measure for measure in followed if len(measure.runs) >= FEWEST_RUNS]
    return [shift for measure in followed for shift in measure.shifts(len(followed))]


class _Followed:
    """One measure of one series, in the runs that have it."""

    def __init__(self, key: str, runs: Sequence[Summary], columns: Sequence[Columns]) -> None:
        self.key = key
        self.runs: list[Summary] = []
        self.columns: list[Columns] = []
        self.places: list[int] = []
        for place, (run, own) in enumerate(zip(runs, columns, strict=True)):
            if found := _columns_with(key, run, own):
                self.places.append(place)
                self.runs.append(run)
                self.columns.append(found)

    def shifts(self, measures: int) -> list[Finding]:
        """Return its shifts. The chance of a false one is shared among so many measures."""
        import numpy as np

        from evalpress.analysis.change_points import Table, find_changes

        values, weights, cases = self._table()
        if not len(values):
            return []
        days = np.array([run.started_at.toordinal() for run in self.runs])
        # Times vary by a factor, and one very slow answer should not speak for its run.
        tested = np.log1p(np.maximum(values, 0)) if self.key == LATENCY else values
        table = Table(tested, weights, days, is_amount=self.key in AMOUNTS)
        shifts = []
        for change in find_changes(table, measures):
            if shift := self._shift(change, values, weights, cases):
                shifts.append(shift)
        return shifts

    def _table(self) -> tuple[Array, Array, list[str]]:
        """Return the values by row and run, and each row's weight and case.

        A case starts a new row when it is edited or checked otherwise, so that is never a shift.
        """
        import numpy as np

        key, names, values, weights = self.key, [], [], []
        for columns, setup in zip(self.columns, _setups(key, self.runs), strict=True):
            names.append(np.asarray(columns.asked if key in AMOUNTS else columns.checked) ^ setup)
            values.append(np.asarray(columns.values[key], dtype=float))
            weights.append(columns.weights.get(key) or np.ones(len(columns.cases)))
        every_value = np.concatenate(values)
        places = np.flatnonzero(np.abs(every_value) < 1e100)  # known, and safe to square
        run = np.repeat(np.arange(len(values)), [len(own) for own in values])[places]
        _, first, row, count = np.unique(
            np.concatenate(names)[places],
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        # A case that was asked once can show no change. The rest keep the order first seen.
        kept = np.flatnonzero(count > 1)
        kept = kept[np.argsort(first[kept])]
        number = np.full(len(count), len(kept))
        number[kept] = np.arange(len(kept))
        table = np.full((len(kept) + 1, len(values)), np.nan)
        table[number[row], run] = every_value[places]
        weight = np.bincount(row, np.abs(np.concatenate(weights))[places]) / count
        cases = [case for columns in self.columns for case in columns.cases]
        return table[:-1], weight[kept], [cases[place] for place in places[first[kept]]]

    def _shift(
        self, change: Change, values: Array, weights: Array, cases: list[str]
    ) -> Finding | None:
        """Return the change in the measure's own terms, unless it is too small to show there."""
        if not (rows := list(change.shared)):
            return None
        before, after = (
            _level(self.key, values[rows, side.start : side.stop], weights[rows])
            for side in (change.before, change.after)
        )
        least = _LEAST_CHANGE.get(self.key, _LEAST_CHANGE_OF_A_SCORE)
        if change.has_flips:
            least = 1e-9
        if change.sign * (after - before) <= least * abs(before):
            return None
        listed = list(change.rows)
        if _better_way(self.key, self.runs[change.latest]) != -change.sign:
            listed = [row for row in listed if self._stands(change, values, weights, [row])]
            if not (listed if change.has_flips else self._stands(change, values, weights, rows)):
                return None
        is_total = cases[rows[0]] == _WHOLE_RUN
        places = self.places
        return Finding(
            measure=self.key,
            kind="drift" if change.is_drift else "step",
            places=(places[change.earliest - 1], places[change.run], places[change.latest]),
            span=change.latest - change.earliest + 1,
            before=before,
            after=after,
            runs_before=len(change.before),
            runs_after=len(change.after),
            shared=None if is_total else len({cases[row] for row in rows}),
            cases=() if is_total else tuple(dict.fromkeys(cases[row] for row in listed)),
        )

    def _stands(self, change: Change, values: Array, weights: Array, rows: list[int]) -> bool:
        """Whether half of a gain is left once each missing answer is taken at its worst.

        Otherwise failures that turned into errors, or slow answers that timed out, would be one.
        """
        import numpy as np

        own = values[rows]
        known, tables = ~np.isnan(own), [own]
        if not known.all():
            # Before its first answer and after its last, a case may not have been in the suite.
            has_begun = known.cumsum(axis=1) > 0
            goes_on = known[:, ::-1].cumsum(axis=1)[:, ::-1] > 0
            worst_of = np.nanmin if change.sign > 0 else np.nanmax
            is_amount = self.key in AMOUNTS
            worst = worst_of(own, axis=1, keepdims=True) if is_amount else worst_of(values)
            tables.append(np.where(has_begun & goes_on & ~known, worst, own))
        gains = []
        for table in tables:
            before, after = (
                _level(self.key, table[:, side.start : side.stop], weights[rows])
                for side in (change.before, change.after)
            )
            gains.append(change.sign * (after - before))
        return gains[-1] >= gains[0] / 2


_WHOLE_RUN = ""  # no case has this id


def _columns_with(key: str, run: Summary, columns: Columns) -> Columns | None:
    """Return columns that have the measure. A total is one case, while it covers the same ones."""
    if key == POINTS and key not in columns.values and PASS_RATE in columns.values:
        values = {POINTS: columns.values[PASS_RATE]}
        return Columns(columns.cases, columns.asked, columns.checked, values)
    if key in columns.values:
        return columns if columns.cases else None
    if key not in run.measures:
        return None
    covered = sum(columns.checked), run.cases, run.counts["error"], run.run.dataset_version
    name = number_of(covered)
    return Columns([_WHOLE_RUN], [name], [name], {key: [run.measures[key].value]})


def _setups(key: str, runs: Sequence[Summary]) -> list[int]:
    """Return for each run a number that changes when a metric is computed in another way."""
    if key in (PASS_RATE, POINTS, *AMOUNTS):
        return [0] * len(runs)
    scorers = [run.scorer(key) for run in runs]
    # A run that states no scale is taken to keep the last that was stated.
    scale = next((scorer.scale for scorer in scorers if scorer.scale), None)
    setups = []
    for run, scorer in zip(runs, scorers, strict=True):
        scale = scorer.scale or scale
        setups.append(number_of(scorer.signature, scorer.unit, scale, run.run.judge_model))
    return setups


def _level(key: str, values: Array, weights: Array) -> float:
    """Return the median time, the cost of a run, or the mean score, of some cases in some runs."""
    import numpy as np

    from evalpress.analysis.change_points import mean_of_known

    if key == LATENCY:
        return float(np.median(np.nanmedian(values, axis=1)))
    means = mean_of_known(values)
    return float(means.sum() if key == COST else (means * weights).sum() / weights.sum())
