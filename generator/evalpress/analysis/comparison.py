"""From one run to another, over the cases that both answered alike.

site_src/js/compare-runs.js repeats these rules for the page on which a reader picks two runs.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, Literal, NamedTuple

from evalpress import stats
from evalpress.analysis.measures import MACRO, PASS_RATE, POINTS, readings, worst_readings
from evalpress.analysis.outcome import Outcome
from evalpress.analysis.summary import Summary
from evalpress.phrases import phrase
from evalpress.schema import Phrase

# `rose` and `fell`: beyond noise, but nothing says which way the measure is better.
Verdict = Literal["better", "worse", "rose", "fell", "unclear", "incomparable"]
Change = Literal["fixed", "broken", "same", "added", "edited", "rechecked", "errored", "skipped"]
# `verdict`: the same answer got another verdict, from a checker that left no signature.
# `same_calls`: so did an agent's same calls, but its tools or its user may have answered otherwise.
Cause = Literal[
    "answer",
    "case",
    "checker",
    "answer_and_checker",
    "steps",
    "steps_and_checker",
    "same_calls",
    "verdict",
    "unknown",
]
# What the lists of cases are called when the direction is only assumed.
MOVES = {"improved": "rose", "worsened": "fell"}


class Paired(NamedTuple):
    first: float
    second: float
    moves: list[float]  # of each case: above zero where the second run scored more
    test: Literal["mcnemar", "permutation"]
    p_value: float
    interval: stats.Interval | None


@dataclass
class Comparison:
    before: Summary
    after: Summary
    key: str | None  # the measure that was compared
    tested: list[str] = field(default_factory=list)  # the cases that the delta and test rest on
    fixed: list[str] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)
    improved: list[str] = field(default_factory=list)  # by the measure, most first
    worsened: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    rechecked: list[str] = field(default_factory=list)
    errored: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    was: float | None = None  # the measure in each run, over the shared cases
    now: float | None = None
    interval: stats.Interval | None = None
    p_value: float | None = None
    test: Literal["mcnemar", "permutation"] | None = None
    reason: Phrase | None = None  # why there is no test, or why its p alone gives no winner
    comparable: bool = True
    on_shared: Paired | None = None  # the test over `tested` alone
    contradicted: bool = False  # the model ahead on the shared cases is behind on its whole run

    @property
    def shared(self) -> int:
        return len(self.tested)

    @property
    def delta(self) -> float | None:
        return None if self.was is None or self.now is None else self.now - self.was

    @property
    def sign(self) -> int:
        """-1 where lower is better."""
        return -1 if self.after.scorer(self.key or "").direction == "lower" else 1

    @property
    def assumed(self) -> bool:
        """Whether "higher is better" is only assumed. `improved` then lists what rose."""
        return self.after.scorer(self.key or "").is_assumed

    @property
    def verdict(self) -> Verdict:
        return self.verdict_at(self.p_value)

    @property
    def broken_known(self) -> list[str]:
        """Those of `broken` that the suite marks as known failures."""
        return [case for case in self.broken if self.after.outcomes[case].known == "known"]

    @property
    def is_too_few(self) -> bool:
        """Whether cases broke and none was fixed, and only their number keeps the test unclear."""
        is_one_way = self.key == PASS_RATE and bool(self.broken) and not self.fixed
        return is_one_way and self.verdict == "unclear" and self.reason is None

    def verdict_at(self, p_value: float | None) -> Verdict:
        """By its own p, or by one that is corrected for other comparisons."""
        if not self.comparable:
            return "incomparable"
        if p_value is None or p_value >= stats.ALPHA or not self.delta or self.contradicted:
            return "unclear"
        if self.assumed:
            return "rose" if self.delta > 0 else "fell"
        return "better" if self.sign * self.delta > 0 else "worse"


def compare(before: Summary, after: Summary, key: str | None = None) -> Comparison:
    found = Comparison(before, after, key or _common_key(before, after))
    alike = _sort_cases(found)
    found.reason = _unlike_measures(found)
    if found.reason:
        found.comparable = False
        return found
    tested = _measure(found, alike)
    found.reason = _incomplete(before, after) or setup_difference(before, after)
    if found.reason is None and found.delta is None:
        found.reason = phrase("compare.nothing_shared")
    if found.reason:
        found.comparable = False
    elif tested is None:
        found.reason = phrase("compare.totals")
    elif after.scorer(found.key or "").direction == "none":
        found.reason = phrase("compare.no_direction", measure=found.key)
    else:
        found.on_shared = tested
        found.test, found.p_value, found.interval = tested.test, tested.p_value, tested.interval
        if found.verdict != "unclear":
            _challenge_the_winner(found, tested.p_value)
    return found


def _challenge_the_winner(found: Comparison, p_value: float) -> None:
    """A win on the shared cases stands only if it can't be owed to the cases that were left out."""
    after_won = found.verdict in ("better", "rose")
    winner, loser = (found.after, found.before) if after_won else (found.before, found.after)
    if gaps := unanswered(found, winner):
        tested = worst_case(found, winner)
        still_ahead = tested and (tested.second - tested.first) * (found.delta or 0) > 0
        found.p_value = max(p_value, tested.p_value) if tested and still_ahead else 1.0
        if found.p_value >= stats.ALPHA:
            found.reason = phrase("compare.unanswered", cases=len(gaps))
            return
    ahead, behind = winner.measure(found.key), loser.measure(found.key)
    two_models = winner.series != loser.series
    if two_models and ahead and behind and found.sign * (ahead.value - behind.value) <= 0:
        found.contradicted = True
        found.reason = phrase("compare.contradicted")


def unanswered(found: Comparison, run: Summary) -> list[str]:
    """The cases that the other run scored and `run` did not: errors, failed judges, and gaps.

    The cases and checks that a series gained later are no gap in its earlier run.
    """
    other = found.before if run is found.after else found.after
    scored = readings(found.key or "", other.outcomes.values()).by_case
    own = readings(found.key or "", run.outcomes.values()).by_case
    is_earlier = run.series == other.series and _comes_first(run, other, found)
    cases = []
    for case in scored:
        theirs, ours = other.outcomes[case], run.outcomes.get(case)
        if theirs.status in ("error", "skipped"):
            continue
        if ours is None:
            is_gap = not is_earlier
        elif ours.status in ("error", "skipped"):
            is_gap = True
        else:
            checked_later = is_earlier and ours.checker != theirs.checker
            is_gap = case not in own and ours.case_key == theirs.case_key and not checked_later
        if is_gap:
            cases.append(case)
    return cases


def _comes_first(run: Summary, other: Summary, found: Comparison) -> bool:
    if run.started_at == other.started_at:
        return run is found.before
    return run.started_at < other.started_at


def worst_case(found: Comparison, run: Summary) -> Paired | None:
    """The test again, with the worst score for each case that `run` left unanswered."""
    key, scorer = found.key or "", found.after.scorer(found.key or "")
    first, second = (readings(key, side.outcomes.values()) for side in (found.before, found.after))
    if first.kind != second.kind:
        return None
    own, other = (second, first) if run is found.after else (first, second)
    worst = worst_readings(other, scorer, own.by_case.values()).by_case
    gaps = unanswered(found, run)
    own.by_case.update({case: worst[case] for case in gaps})
    # A sampled p depends on the order of the cases, so the gaps must not change that order.
    wanted = {*found.tested, *gaps}
    cases = [case for case in other.by_case if case in wanted]
    was, now = ([side.by_case[case] for case in cases] for side in (first, second))
    return paired(key, first.kind, was, now, scorer.scale)


def regression(found: Comparison) -> Paired | None:
    """For the gate: the test that shows the second run to be worse, if one does.

    Its unanswered cases count against it, and the first run's don't excuse it.
    """
    if found.test is None:
        return None
    for tested in (found.on_shared, worst_case(found, found.after)):
        dropped = tested and found.sign * (tested.second - tested.first) < 0
        if tested and dropped and tested.p_value < stats.ALPHA:
            return tested
    return None


def change_of(before: Outcome | None, after: Outcome) -> Change:
    """Only `fixed`, `broken` and `same` compare like with like."""
    if before is None:
        return "added"
    if "error" in (before.status, after.status):
        return "errored"
    if "skipped" in (before.status, after.status):
        return "skipped"
    if before.case_key != after.case_key:
        return "edited"
    if before.checker != after.checker or (before.max or 1) != (after.max or 1):
        return "rechecked"
    if (before.status, after.status) == ("fail", "pass"):
        return "fixed"
    return "broken" if (before.status, after.status) == ("pass", "fail") else "same"


def cause_of(before: Outcome, after: Outcome) -> Cause:
    """Why a case's verdict or score differs between two runs."""
    if before.case_key != after.case_key:
        return "case"
    known = before.answer_key is not None and after.answer_key is not None
    answer_changed = before.answer_key != after.answer_key
    checker_changed = before.checker != after.checker
    if answer_changed:
        return "answer_and_checker" if checker_changed else "answer"
    if before.steps_key != after.steps_key:
        return "steps_and_checker" if checker_changed else "steps"
    if checker_changed:
        return "checker"
    if after.steps_key is not None:
        return "same_calls"
    return "verdict" if known else "unknown"


def setup_difference(first: Summary, second: Summary) -> Phrase | None:
    """Why two models can't be set against each other. Within a series, a change is the subject."""
    if first.series == second.series:
        return None
    one, other = first.run, second.run
    if one.dataset_version != other.dataset_version:
        return phrase("compare.datasets")
    if one.prompt_version != other.prompt_version and first.series.model != second.series.model:
        return phrase("compare.prompts")
    if changed := [name for name in one.scorers if _rescored(first, second, name)]:
        return phrase("compare.scorers", scorers=sorted(changed)[:3])
    if (key := first.headline_key) and _rescaled(first, second, key):
        return phrase("compare.scales", measure=key)
    if one.judge_model and other.judge_model and one.judge_model != other.judge_model:
        return phrase("compare.judges")
    return None


def _rescored(first: Summary, second: Summary, name: str) -> bool:
    if name not in first.run.scorers or name not in second.run.scorers:
        return False
    return first.scorer(name).signature != second.scorer(name).signature


def _rescaled(first: Summary, second: Summary, key: str) -> bool:
    """Whether two runs give a metric in different units, or on different scales."""
    one, other = first.scorer(key), second.scorer(key)
    was, now = first.measure(key), second.measure(key)
    if was is None or now is None:
        return False
    if one.unit and other.unit and one.unit != other.unit:
        return True
    if one.scale == other.scale:
        return False
    if one.scale and other.scale:
        return True
    # The one known scale may be a guess from that run's values, so a near miss proves nothing.
    low, high = one.scale or other.scale or (0, 1)
    width = high - low
    return not all(low - width <= score.value <= high + width for score in (was, now))


def _common_key(before: Summary, after: Summary) -> str | None:
    if {before.headline_key, after.headline_key} == {POINTS, PASS_RATE}:
        return POINTS
    if after.headline_key and after.headline is None:  # lost to a failing judge
        return after.headline_key
    keys = (after.headline_key, before.headline_key, *after.measures)
    return next((key for key in keys if before.measure(key) and after.measure(key)), None)


def _sort_cases(found: Comparison) -> list[str]:
    """Fills in the lists of what changed, and returns the cases that compare like with like."""
    before, after = found.before.outcomes, found.after.outcomes
    if not before or not after:  # a source that gives only totals adds and removes nothing
        return []
    found.removed = [case for case in before if case not in after]
    alike = []
    for case, now in after.items():
        change = change_of(before.get(case), now)
        if change != "same":
            getattr(found, change).append(case)
        if change in ("same", "fixed", "broken"):
            alike.append(case)
    return alike


def _unlike_measures(found: Comparison) -> Phrase | None:
    """Why not even a delta would mean anything."""
    before, after, key = found.before, found.after, found.key
    if before.run.suite != after.run.suite:
        return phrase("compare.suites")
    if key is None or not before.measure(key) or not after.measure(key):
        return _incomplete(before, after) or phrase("compare.no_measure")
    if key != PASS_RATE and (before.run.incomparable or after.run.incomparable):
        return phrase("compare.misfit")
    if _rescored(before, after, key):
        return phrase("compare.scorers", scorers=[key])
    if _rescaled(before, after, key):
        return phrase("compare.scales", measure=key)
    return None


def _incomplete(*runs: Summary) -> Phrase | None:
    broken_off = any(run.set_aside in ("partial", "incomplete") for run in runs)
    if broken_off:
        return phrase("compare.incomplete")
    return phrase("compare.misfit") if any(run.run.incomparable for run in runs) else None


def _measure(found: Comparison, alike: list[str]) -> Paired | None:
    key, runs = found.key or "", (found.before, found.after)
    first, second = (readings(key, run.outcomes.values()) for run in runs)
    if not first.by_case or not second.by_case:
        found.was, found.now = (total.value if (total := r.measure(key)) else None for r in runs)
        return None
    if first.kind != second.kind:
        return None
    cases = [case for case in alike if case in first.by_case and case in second.by_case]
    was, now = ([side.by_case[case] for case in cases] for side in (first, second))
    if tested := paired(key, first.kind, was, now, found.after.scorer(key).scale):
        found.tested, found.was, found.now = cases, tested.first, tested.second
        sign = found.sign
        gains = {case: sign * move for case, move in zip(cases, tested.moves, strict=True) if move}
        by_size = sorted(gains, key=lambda case: -abs(gains[case]))
        found.improved = [case for case in by_size if gains[case] > 0]
        found.worsened = [case for case in by_size if gains[case] < 0]
    return tested


def paired(
    key: str, kind: str, first: Sequence[Any], second: Sequence[Any], scale: stats.Interval | None
) -> Paired | None:
    """Two runs' readings of the same cases. None if either has nothing to measure there."""
    if not first:
        return None
    if kind == "choice":
        return _macro(MACRO.index(key), first, second)
    if kind == "number":
        return _means(first, second, scale)
    return _verdicts(first, second) if key == PASS_RATE else _ratios(first, second)


def _verdicts(first: stats.Ratios, second: stats.Ratios) -> Paired:
    was, now = [part for part, _ in first], [part for part, _ in second]
    moves = [b - a for a, b in zip(was, now, strict=True)]
    flips = moves.count(-1), moves.count(1)
    interval = stats.bonett_price(*flips, len(moves))
    return Paired(fmean(was), fmean(now), moves, "mcnemar", stats.mcnemar_exact(*flips), interval)


def _ratios(first: stats.Ratios, second: stats.Ratios) -> Paired | None:
    (won, possible), (won_now, possible_now) = (
        map(sum, zip(*side, strict=True)) for side in (first, second)
    )
    if not possible or not possible_now:
        return None
    level = (won + won_now) / (possible + possible_now)
    pairs = zip(first, second, strict=True)
    moves = [_move(a[0], b[0]) - level * (b[1] - a[1]) for a, b in pairs]
    p_value, interval = stats.ratio_flip(first, second), stats.ratio_gap_interval(first, second)
    return Paired(won / possible, won_now / possible_now, moves, "permutation", p_value, interval)


def _means(first: Sequence[float], second: Sequence[float], scale: stats.Interval | None) -> Paired:
    moves = [_move(a, b) for a, b in zip(first, second, strict=True)]
    interval: stats.Interval | None
    if {*first, *second} <= {0, 1} and scale in (None, (0, 1)):
        interval = stats.bonett_price(moves.count(-1), moves.count(1), len(moves))
    else:
        interval = stats.t_interval(moves, scale and (scale[0] - scale[1], scale[1] - scale[0]))
    p_value = stats.sign_flip(moves)
    return Paired(fmean(first), fmean(second), moves, "permutation", p_value, interval)


def _move(was: float, now: float) -> float:
    """Two ways of adding up one score differ in the last digits, and that is no move."""
    return now - was if abs(now - was) > 1e-12 * abs(was) else 0.0


def _macro(which: int, first: stats.Choices, second: stats.Choices) -> Paired:
    moves = [float(b[0] == b[1]) - (a[0] == a[1]) for a, b in zip(first, second, strict=True)]
    was, now = stats.macro_scores(first)[which], stats.macro_scores(second)[which]
    return Paired(was, now, moves, "permutation", stats.macro_flip(first, second, which), None)
