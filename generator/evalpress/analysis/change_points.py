"""Where a table of cases by runs changed for good. docs/statistics.md explains the method.

There is one test: a row of yes and no has changed where two rates explain it far better than one.
It is put to each case, and to whether whole runs lie above a level. Only the order of the runs
enters it, so noise that a whole run shares can't pass for evidence from many cases.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[Any]

LEAST_RUNS = 4  # on each side of a change
_CASE_HORIZONS = (4, 6, 9, 14, 22, 32)  # how many runs after a split are looked at
_RUN_HORIZONS = (*_CASE_HORIZONS, 48, 72, 110, 170, 260, 400)
# Each is added to the logarithm of the number of tests. benchmarks/shifts.py measures them.
_CASE_BAR, _RUN_BAR = 4.5, 7.0
_RETURN_BAR = 5.5  # going back to the old level is one test, and not one of many
_PLAUSIBLE = 3.7  # a run whose log likelihood is this near the best may be the true one
_SAME_CHANGE = 5.0  # a case that fits a run this well changed with the others that do
_WIDEST_STEP = 8  # runs; a change that can't be placed within so many is put down to no run
_MOST_RUNS_AVERAGED = 30
_LEAST_STEPS_OF_A_DRIFT = 4
_LEAST_DAYS = 16  # to test days in place of runs
_SHORTEST_SLIDE = 16  # runs over which a single case must fade, for that to be no flip


@dataclass(frozen=True)
class Table:
    """One measure. A row is a case as long as it is asked and checked alike."""

    values: Array  # NaN where a case has none in a run
    weights: Array  # of each row
    days: Array  # of each run, since the runs of one day may share their luck
    is_amount: bool = False  # a time or a cost: it changes by a factor, and for the run as a whole

    @cached_property
    def day_count(self) -> int:
        return len(np.unique(self.days))


@dataclass(frozen=True)
class Change:
    run: int  # the first run after it; of a drift, the first that it reached
    earliest: int  # a step came at one of the runs from here to `latest`, and a drift over them
    latest: int
    sign: int
    is_drift: bool = False
    rows: tuple[int, ...] = ()  # the cases that changed beyond their own noise
    # The runs that stand for the level before and after it, and the rows that both have.
    before: range = range(0)
    after: range = range(0)
    shared: tuple[int, ...] = ()
    has_flips: bool = False  # whether single cases show it, however little the whole run moved


@dataclass(frozen=True)
class _Flip:
    """One case that went from mostly yes to mostly no, or back."""

    row: int
    run: int
    sign: int
    fit: Array  # for each run, the log likelihood that it flipped there, less the best


def find_changes(table: Table, tables: int = 1) -> list[Change]:
    """Return the changes, oldest first. The chance of a false one is shared among `tables`."""
    if table.values.shape[1] < 2 * LEAST_RUNS:
        return []
    flips = [] if table.is_amount else list(_flips(table, tables))
    steps = list(_flips_together(flips))
    rest = _cut_rows_at(table, flips)
    for start, stop in _connected_stretches(table.values):
        for change in _whole_run_changes(rest, start, stop, tables):
            _add_change(steps, change)
    changes = _small_steps_as_drifts(sorted(steps, key=lambda change: change.run), table)
    return [_with_evidence(change, changes, table) for change in changes]


def mean_of_known(values: Array) -> Array:
    """Return `np.nanmean` along the last axis, whose checks cost more than a small table's sums."""
    known = ~np.isnan(values)
    return np.asarray(np.where(known, values, 0).sum(axis=-1) / known.sum(axis=-1))


# The test


def _gain(ones: Array, seen: Array, ones_after: Array, seen_after: Array) -> Array:
    """Return the log likelihood ratio of two rates against one, for counts before and after."""
    n_log_n = _n_log_n(int((seen + seen_after).max(initial=0)))

    def fit(yes: Array, of: Array) -> Array:
        return np.asarray(n_log_n[yes] + n_log_n[of - yes] - n_log_n[of])

    apart = fit(ones, seen) + fit(ones_after, seen_after)
    return np.asarray(apart - fit(ones + ones_after, seen + seen_after))


@cache
def _n_log_n(most: int) -> Array:
    counts = np.arange(most + 1)
    return np.asarray(counts * np.log(np.maximum(counts, 1)))


def _running_counts(rows: Array) -> tuple[Array, Array]:
    """Return how many are yes, and how many are known, before each place and at the end."""
    padded = np.concatenate([np.full((len(rows), 1), np.nan), rows], axis=1)
    return np.cumsum(padded == 1, axis=1), np.cumsum(~np.isnan(padded), axis=1)


def _first_evidence(
    rows: Array,
    horizons: tuple[int, ...],
    bar: float,
    least_gap: float = 0,
    lengths: Array | None = None,
) -> tuple[Array, Array]:
    """Return for each row how many runs it took to show a change (0 if none), and its sign.

    `lengths` are those of rows that were padded with NaN.
    """
    ones, seen = _running_counts(rows)
    runs = rows.shape[1]
    ends, signs = np.zeros(len(rows), int), np.zeros(len(rows), int)
    rate_before = ones / np.maximum(seen, 1)
    for horizon in horizons[: bisect_left(horizons, runs) + 1]:
        stop = np.minimum(np.arange(runs + 1) + horizon, runs)
        ones_after, seen_after = ones[:, stop] - ones, seen[:, stop] - seen
        gap = ones_after / np.maximum(seen_after, 1) - rate_before
        # No gain exceeds the chi-squared statistic, which is quicker and rules out most splits.
        spread = ones[:, stop] * (seen[:, stop] - ones[:, stop])
        could_show = gap**2 * (seen * seen_after * seen[:, stop]) > bar * spread
        row, split = np.nonzero(could_show & (seen >= LEAST_RUNS) & (np.abs(gap) >= least_gap))
        yes, of = ones_after[row, split], seen_after[row, split]
        lasts = np.where(gap[row, split] > 0, yes, of - yes) >= LEAST_RUNS
        row, split = row[lasts], split[lasts]
        if not len(row):
            continue
        gain = _gain(*(counts[row, split] for counts in (ones, seen, ones_after, seen_after)))
        # The bar rises with the length of the row, which pays for looking after every run.
        shown = gain >= bar + np.log(seen[row, stop[split]])
        found, first = np.unique(row[shown], return_index=True)
        split = split[shown][first]
        end = stop[split] if lengths is None else np.minimum(stop[split], lengths[found])
        sooner = (ends[found] == 0) | (end < ends[found])
        ends[found[sooner]] = end[sooner]
        signs[found[sooner]] = np.sign(gap[found[sooner], split[sooner]])
    return ends, signs


def _gains_by_split(rows: Array, sign: int) -> Array:
    """Return the gain of a change in this direction at each place of each row."""
    ones, seen = _running_counts(rows)
    ones_after, seen_after = ones[:, -1:] - ones, seen[:, -1:] - seen
    is_that_way = sign * (ones_after * seen - ones * seen_after) > 0
    return np.where(is_that_way, _gain(ones, seen, ones_after, seen_after), 0)


def _return_of(row: Array, state: int) -> tuple[int, int] | None:
    """Return where a row that had just taken `state` left it again, and where that was clear."""
    known = np.flatnonzero(~np.isnan(row))
    start = strays = 0
    for has_left, stretch in groupby((row[known] != state).tolist()):
        length = len(list(stretch))
        could_be = has_left and min(start, length) >= LEAST_RUNS and strays <= start / 10
        if could_be and _gain(*np.array([strays, start, length, length])) >= _RETURN_BAR:
            return int(known[start]), int(known[start + length - 1]) + 1
        start += length
        strays += length * has_left
    return None


# Single cases


def _flips(table: Table, tables: int) -> Iterator[_Flip]:
    """Yield each case's lasting changes. A graded case is yes above the middle of its range."""
    values = table.values
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    swing = high - low
    moving = np.flatnonzero((swing > 0) & (swing >= (high.max() - low.min()) / 5))
    rows = _above(values[moving], (low + swing / 2)[moving, None])
    # Cases with the same record are one test.
    bar = _CASE_BAR + np.log(tables * max(len({row.tobytes() for row in rows}), 1))
    for case, flips in zip(moving, _flips_by_row(moving, rows, bar), strict=True):
        bounds = [0, *(flip.run for flip in flips), values.shape[1]]
        for place, flip in enumerate(flips):
            if _is_sudden(values[case], bounds[place], flip, bounds[place + 2]):
                yield flip


def _flips_by_row(cases: Array, rows: Array, bar: float) -> list[list[_Flip]]:
    """Return each row's flips. Each round tests what follows the last flip, in all rows at once."""
    runs = rows.shape[1]
    flips: list[list[_Flip]] = [[] for _ in rows]
    starts = dict.fromkeys(range(len(rows)), 0)
    while starts:
        lengths = runs - np.array(list(starts.values()))
        rests = np.full((len(starts), lengths.max()), np.nan)
        for rest, (at, start) in zip(rests, starts.items(), strict=True):
            rest[: runs - start] = rows[at, start:]
        ends, signs = _first_evidence(rests, _CASE_HORIZONS, bar, 0.5, lengths)
        following = {}
        evidence = zip(ends.tolist(), signs.tolist(), strict=True)
        for (at, start), (end, sign) in zip(starts.items(), evidence, strict=True):
            row = rows[at]
            back = _return_of(row[start:], int(flips[at][-1].sign > 0)) if flips[at] else None
            if back and (not end or back[0] < end):
                end, sign = back[1], -flips[at][-1].sign
            if end:
                run = start + int(_gains_by_split(row[None, start : start + end], sign).argmax())
                run += int(np.isnan(row[run:]).argmin())
                fit = _fit_by_run(row, start, run, start + end)
                flips[at].append(_Flip(int(cases[at]), run, sign, fit))
                following[at] = run
        starts = following
    return flips


def _fit_by_run(row: Array, start: int, run: int, end: int) -> Array:
    yes, no = row == 1, row == 0
    fits = []
    for side in (slice(start, run), slice(run, end)):
        ones = np.count_nonzero(yes[side])
        rate = (ones + 0.5) / (ones + np.count_nonzero(no[side]) + 1)
        fits.append(yes * np.log(rate) + no * np.log(1 - rate))
    total = np.concatenate([[0], np.cumsum(fits[0] - fits[1])])
    fit = np.full(len(row), -np.inf)
    fit[start + 1 : end] = total[start + 1 : end]
    return np.asarray(fit - fit.max())


def _is_sudden(values: Array, start: int, flip: _Flip, stop: int) -> bool:
    """Whether the case jumped, since one that fades also crosses the middle of its range."""
    runs = np.arange(max(start, flip.run - 100), min(stop, flip.run + 100))
    runs = runs[~np.isnan(values[runs])]
    is_after, levels = runs >= flip.run, values[runs]
    before = len(runs) - np.count_nonzero(is_after)
    if min(before, len(runs) - before) < LEAST_RUNS:
        return False
    was, now = levels[:before], levels[before:]
    if (was == was[0]).all() and (now == now[0]).all() and flip.sign * (now[0] - was[0]) > 0:
        return True  # a clean jump, as most are
    misfit = _misfits(is_after[None], levels, flip.sign)[0]
    if misfit <= 0.05 * levels.var() * len(runs):
        return True
    width = min(_SHORTEST_SLIDE, len(runs) // 2)
    return bool(misfit < _best_ramp(runs, levels, flip.run, flip.sign, width)[2])


def _flips_together(flips: list[_Flip]) -> Iterator[Change]:
    """Yield one change for the cases that flipped the same way at what may be the same run."""
    for sign in (-1, 1):
        left = [flip for flip in flips if flip.sign == sign]
        while left:
            fits = np.array([flip.fit for flip in left])
            support = np.maximum(fits + _SAME_CHANGE, 0).sum(axis=0)
            best = int(np.argmax(support))
            together = [flip for flip in left if flip.fit[best] > -_SAME_CHANGE]
            left = [flip for flip in left if flip.fit[best] <= -_SAME_CHANGE]
            fit = np.sum([flip.fit for flip in together], axis=0)
            yield _placed(fit, sign, tuple(flip.row for flip in together))


def _placed(fit: Array, sign: int, rows: tuple[int, ...] = ()) -> Change:
    """Return the change that has this log likelihood at each run."""
    # Where runs tie, the earlier ones had no value to show it.
    run = int(np.flatnonzero(fit >= fit.max() - 1e-9)[-1])
    plausible = np.flatnonzero(fit >= fit.max() - _PLAUSIBLE)
    earliest, latest = int(plausible[0]), int(plausible[-1])
    if latest - earliest >= _WIDEST_STEP:
        return Change(earliest, earliest, latest, sign, is_drift=True, rows=rows)
    return Change(run, earliest, latest, sign, rows=rows)


def _cut_rows_at(table: Table, flips: list[_Flip]) -> Table:
    """Return the table less what the flips explain: no stretch of such a case keeps a level."""
    values = table.values.copy()
    for row, its_flips in groupby(flips, key=lambda flip: flip.row):
        for stretch in np.split(values[row], [flip.run for flip in its_flips]):
            stretch -= mean_of_known(stretch)
    return replace(table, values=values)


# Whole runs


def _connected_stretches(values: Array) -> Iterator[tuple[int, int]]:
    """Yield the stretches of runs that have no case in common with each other."""
    known = ~np.isnan(values)
    runs = known.shape[1]
    first, last = known.argmax(axis=1), runs - 1 - known[:, ::-1].argmax(axis=1)
    reach = np.zeros(runs, int)
    np.maximum.at(reach, first, last)
    stops = np.flatnonzero(np.maximum.accumulate(reach) <= np.arange(runs)) + 1
    for start, stop in pairwise([0, *stops.tolist()]):
        if stop - start >= 2 * LEAST_RUNS:
            yield start, stop


def _levels(table: Table, start: int, stop: int, around: int | None = None) -> Array:
    """Return how far each run's cases lie from their own usual values, on average.

    `around` keeps only the cases found on both sides of that run, so that no edit can move it.
    """
    values, weights = table.values[:, start:stop], table.weights
    known = ~np.isnan(values)
    kept = known.any(axis=1)
    if around is not None:
        split = around - start
        kept = known[:, max(split - LEAST_RUNS, 0) : split].any(axis=1)
        kept &= known[:, split : split + LEAST_RUNS].any(axis=1)
    values, known, weights = values[kept], known[kept], weights[kept, None]
    usual = np.nansum(values, axis=1, keepdims=True) / known.sum(axis=1, keepdims=True)
    weight = (known * weights).sum(axis=0)
    levels = np.nansum((values - usual) * weights, axis=0) / np.where(weight, weight, np.nan)
    if around is not None:
        levels[weight < weights.sum() / 2] = np.nan
    # Runs that are equal but for the last digits must tie.
    grain = 1e-9 * (np.nanmax(np.abs(values), initial=0) or 1)
    return np.asarray(np.round(levels / grain) * grain)


def _above(values: Array, level: Array | float) -> Array:
    return np.where(np.isnan(values), np.nan, values > level)


def _above_each_level(levels: Array) -> Array:
    """Return a row of yes and no for each of some levels, from nearly all runs to only a few."""
    ordered = np.sort(levels[~np.isnan(levels)])
    if len(ordered) < 2 * LEAST_RUNS:
        return np.empty((0, len(levels)))
    ranks = np.geomspace(LEAST_RUNS, len(ordered) / 2, 16).round().astype(int)
    widest_gap = np.diff(ordered)[LEAST_RUNS - 1 : 1 - LEAST_RUNS].argmax() + LEAST_RUNS
    places = np.concatenate([ranks, len(ordered) - ranks, [widest_gap]]) - 1
    return _above(levels[None], np.unique(ordered[places])[:, None])


def _by_occasion(table: Table, levels: Array, start: int) -> tuple[Array, Array]:
    """Return the level of each day or run, and the run that each starts with, then the end."""
    runs = len(levels)
    if not _LEAST_DAYS <= table.day_count < len(table.days):
        return levels, np.arange(runs + 1)
    firsts = np.unique(table.days[start : start + runs], return_index=True)[1]
    known = ~np.isnan(levels)
    sums, counts = (np.add.reduceat(part, firsts) for part in (np.nan_to_num(levels), known * 1))
    return sums / np.where(counts, counts, np.nan), np.append(firsts, runs)


def _run_bar(table: Table, tables: int) -> float:
    """Return the evidence that whole runs need: more where a few days have several runs each."""
    bar = _RUN_BAR + float(np.log(tables))
    if 2 < table.day_count < _LEAST_DAYS:
        return bar * min(len(table.days) / table.day_count, 2.5)
    return bar


def _next_cut(table: Table, start: int, stop: int, bar: float) -> tuple[int, int] | None:
    """Return the first run after `start` from which whole runs lie higher or lower, and which."""
    levels, firsts = _by_occasion(table, _levels(table, start, stop), start)
    rows = _above_each_level(levels)
    ends, signs = _first_evidence(rows, _RUN_HORIZONS, bar)
    if not ends.any():
        return None
    end = ends[ends > 0].min()
    sign = int(signs[ends == end][0])
    split = _gains_by_split(rows[:, :end], sign).max(axis=0).argmax()
    return start + int(firsts[split]), sign


def _cuts(table: Table, start: int, stop: int, bar: float) -> list[tuple[int, int]]:
    cuts: list[tuple[int, int]] = []
    earlier = at = start
    while stop - at >= 2 * LEAST_RUNS:
        cut = _next_cut(table, at, stop, bar)
        back = _way_back(table, earlier, at, stop, cuts[-1][1]) if cuts else None
        if back and (cut is None or back < cut[0]):
            cut = back, -cuts[-1][1]
        if cut is None:
            break
        cuts.append(cut)
        earlier, at = at, cut[0]
    return cuts


def _way_back(table: Table, start: int, cut: int, stop: int, sign: int) -> int | None:
    """Return the run at which the level went back to what it was before `cut`, if it did."""
    before, after = np.split(_levels(table, start, stop, cut), [cut - start])
    if np.isnan(before).all() or np.isnan(after[:LEAST_RUNS]).all():
        return None
    middle = (np.nanmedian(before) + np.nanmedian(after[:LEAST_RUNS])) / 2
    back = _return_of(_above(after, middle), int(sign > 0))
    return cut + back[0] if back else None


def _holds(table: Table, start: int, cut: int, stop: int, sign: int, bar: float) -> bool:
    """Whether the cases found on both sides of a cut show it too, over all the runs around it."""
    levels, firsts = _by_occasion(table, _levels(table, start, stop, cut), start)
    gains = _gains_by_split(_above_each_level(levels), sign)
    return bool(gains[:, np.searchsorted(firsts, cut - start)].max(initial=0) >= bar)


def _whole_run_changes(table: Table, start: int, stop: int, tables: int) -> Iterator[Change]:
    bar = _run_bar(table, tables)
    cuts = _cuts(table, start, stop, bar)
    place = 0
    while place < len(cuts):
        bounds = [start, *(run for run, _ in cuts), stop]
        is_return = place > 0 and cuts[place - 1][1] != cuts[place][1]
        least = _RETURN_BAR if is_return or place + 1 < len(cuts) else bar + 1.5
        before, cut, after = bounds[place : place + 3]
        if _holds(table, before, cut, after, cuts[place][1], least):
            place += 1
        else:
            del cuts[place]
            place = max(place - 1, 0)
    bounds = [start, *(run for run, _ in cuts), stop]
    for sign, group in groupby(range(len(cuts)), key=lambda place: cuts[place][1]):
        places = list(group)
        yield from _steps_or_drift(table, bounds[places[0] : places[-1] + 3], sign)


def _steps_or_drift(table: Table, bounds: list[int], sign: int) -> Iterator[Change]:
    """Yield the cuts inside `bounds`, all one way, as steps; or as drifts, if those fit better."""
    start, cuts, stop = bounds[0], bounds[1:-1], bounds[-1]
    if len(cuts) > 1:
        runs, levels = _without_spikes(_levels(table, start, stop), start)
        stairs = np.split(levels, np.searchsorted(runs, cuts))
        misfit = sum(stair.var() * len(stair) for stair in stairs if len(stair))
        first, last, ramp_misfit = _best_ramp(runs, levels, cuts[0], sign)
        # Each further step is chosen to fit, which gains about this much from noise alone.
        allowance = 12 * (len(cuts) - 1) * misfit / len(runs)
        if ramp_misfit <= misfit + allowance and last - first >= _WIDEST_STEP:
            yield Change(first, first, last, sign, is_drift=True)
            return
    for place, cut in enumerate(cuts):
        yield _step_or_drift(table, bounds[place], cut, bounds[place + 2], sign)


def _step_or_drift(table: Table, start: int, cut: int, stop: int, sign: int) -> Change:
    whole = _levels(table, start, stop, cut)
    runs, levels = _without_spikes(whole, start)
    step_misfits = _misfits(runs[None] >= runs[1:, None], levels, sign)
    first, last, ramp_misfit = _best_ramp(runs, levels, cut, sign)
    split = int(step_misfits.argmin()) + 1
    was, now = np.median(levels[:split]), np.median(levels[split:])
    left_over = levels - np.where(runs < runs[split], was, now)
    noise = max(1.25 * np.abs(left_over).mean(), 1e-4 * levels.std())  # a standard deviation
    fits = [_likelihood((whole[runs - start] - at) / noise, table.is_amount) for at in (was, now)]
    fit = np.full(stop, -np.inf)
    fit[runs[1:]] = np.cumsum(fits[0] - fits[1])[:-1]
    step = _placed(fit, sign)
    is_clear = not step.is_drift and sign * (now - was) >= 2 * noise
    if is_clear and step_misfits.min() - ramp_misfit < 12 * noise**2:
        return step
    first, last = min(first, step.earliest), max(last, step.latest)
    if is_clear and last - first < _WIDEST_STEP:
        return replace(step, earliest=first, latest=last)
    return Change(first, first, last, sign, is_drift=True)


def _likelihood(deviations: Array, is_amount: bool) -> Array:
    """Return its logarithm by Student's t, so that an odd day doesn't draw a step to itself.

    A day is often far slower than usual, and seldom far quicker.
    """
    freedom = np.where(deviations > 0, 3, 30) if is_amount else 5
    return np.asarray(-(freedom + 1) / 2 * np.log1p(deviations**2 / freedom))


def _without_spikes(levels: Array, start: int) -> tuple[Array, Array]:
    """Return the runs that have a level, and those levels with slow days and the like capped."""
    runs = np.flatnonzero(~np.isnan(levels))
    levels = levels[runs]
    nearby = np.median(sliding_window_view(np.pad(levels, 3, mode="reflect"), 7), axis=1)
    room = 2 * np.median(np.abs(np.diff(levels)))  # about two standard deviations
    lowest, highest = np.percentile(nearby, [10, 90])
    floor, ceiling = np.minimum(nearby, lowest) - room, np.maximum(nearby, highest) + room
    return runs + start, np.clip(levels, floor, ceiling)


def _best_ramp(
    runs: Array, levels: Array, cut: int, sign: int, shortest: int = 1
) -> tuple[int, int, float]:
    """Return the first and last run of the slope that fits best, and its misfit."""
    spread = np.linspace(runs[0], runs[-1], 25).round().astype(int)
    ends = np.unique(np.clip([*spread, *range(cut - 6, cut + 6)], runs[0], runs[-1]))
    foot, top = (ends[side] for side in np.nonzero(ends - ends[:, None] >= shortest))
    misfits = _misfits(np.clip((runs - foot[:, None]) / (top - foot)[:, None], 0, 1), levels, sign)
    best = misfits.argmin()
    return int(foot[best]) + 1, int(top[best]), float(misfits[best])


def _misfits(shapes: Array, levels: Array, sign: int) -> Array:
    """Return the squared error left by each shape, stretched in the given direction to fit."""
    shapes = shapes - shapes.mean(axis=1, keepdims=True)
    centred = levels - levels.mean()
    along = np.maximum(sign * (shapes * centred).sum(axis=1), 0)
    return np.asarray((centred**2).sum() - along**2 / (shapes**2).sum(axis=1))


# Putting them together


def _add_change(changes: list[Change], new: Change) -> None:
    """Add what whole runs show, unless single cases have shown it, and more exactly."""
    same = [
        change
        for change in changes
        if change.sign == new.sign
        and change.earliest <= new.latest + 1
        and new.earliest <= change.latest + 1
    ]
    if not new.is_drift:
        if all(change.is_drift for change in same):
            changes[:] = [change for change in changes if change not in same] + [new]
        return
    for change in same:
        if change.is_drift or len(change.rows) == 1:
            changes.remove(change)
            new = _joined([change, new])
    changes.append(new)


def _joined(changes: list[Change]) -> Change:
    first = min(change.earliest for change in changes)
    rows = tuple(dict.fromkeys(row for change in changes for row in change.rows))
    return Change(first, first, max(c.latest for c in changes), changes[0].sign, True, rows)


def _small_steps_as_drifts(changes: list[Change], table: Table) -> list[Change]:
    """Join many small steps in a row and one way: cases that break one by one are a drift too."""
    few = max(1, int(np.count_nonzero(~np.isnan(table.values), axis=0).max()) // 20)

    def kind(change: Change) -> tuple[int, bool]:
        return change.sign, change.is_drift or 0 < len(change.rows) <= few

    joined = []
    for (_, is_small), group in groupby(changes, key=kind):
        members = list(group)
        if is_small and len(members) >= _LEAST_STEPS_OF_A_DRIFT:
            members = [_joined(members)]
        joined += members
    return joined


def _with_evidence(change: Change, changes: list[Change], table: Table) -> Change:
    """Return the change with the runs and cases that show how large it is."""
    first, last = (change.earliest, change.latest) if change.is_drift else (change.run,) * 2
    steps = [other.run for other in changes if not other.is_drift]
    start = max([0, first - _MOST_RUNS_AVERAGED, *(run for run in steps if run < first)])
    runs = table.values.shape[1]
    stop = min([runs, last + _MOST_RUNS_AVERAGED, *(run for run in steps if run > last)])
    if change.is_drift:
        # It may have begun with the history, or not be over: its own ends must then serve.
        wanted = min(10, (last - first) // 4)
        first, last = max(first, start + wanted), min(last, stop - wanted)
    known = ~np.isnan(table.values)
    shared = known[:, start:first].any(axis=1) & known[:, last:stop].any(axis=1)
    before, after = table.values[shared, start:first], table.values[shared, last:stop]
    rows = np.flatnonzero(shared)
    moves = change.sign * (mean_of_known(after) - mean_of_known(before))
    is_listed = moves > 4 * _standard_errors(before, after)
    for row in change.rows:
        is_listed |= rows == row
    by_size = np.argsort(-moves.round(9), kind="stable")
    return replace(
        change,
        rows=tuple(rows[by_size[is_listed[by_size]]].tolist()),
        before=range(start, first),
        after=range(last, stop),
        shared=tuple(rows.tolist()),
        has_flips=bool(change.rows),
    )


def _standard_errors(before: Array, after: Array) -> Array:
    """Return that of each row's move. It is infinite where a side has too few values to tell."""
    was, now = (np.count_nonzero(~np.isnan(side), axis=1) for side in (before, after))
    squares = _sum_of_squares(before) + _sum_of_squares(after)
    errors = np.sqrt(squares / np.maximum(was + now - 2, 1) * (1 / was + 1 / now))
    rounding = 1e-9 * np.abs(mean_of_known(before))
    return np.asarray(np.where(np.minimum(was, now) >= LEAST_RUNS, errors + rounding, np.inf))


def _sum_of_squares(values: Array) -> Array:
    return np.asarray(np.nansum((values - mean_of_known(values)[:, None]) ** 2, axis=1))
