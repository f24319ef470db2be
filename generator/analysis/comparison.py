"""From one run to another, over the cases that both answered alike."""

from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

from generator import stats
from generator.analysis.changes import change_of
from generator.analysis.measures import PASS_RATE, POINTS, measure
from generator.analysis.outcome import Outcome
from generator.analysis.summary import Summary
from generator.phrases import phrase
from generator.schema import Phrase

Verdict = Literal["better", "worse", "unclear", "incomparable"]


@dataclass
class Comparison:
    before: Summary
    after: Summary
    key: str | None  # the measure that was compared
    shared: int = 0  # how many cases the delta and the test rest on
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
    delta: float | None = None
    interval: stats.Interval | None = None
    p_value: float | None = None
    test: Literal["mcnemar", "permutation"] | None = None
    verdict: Verdict = "incomparable"
    reason: Phrase | None = None  # why there is no test, or why it gives no verdict


def compare(before: Summary, after: Summary, key: str | None = None) -> Comparison:
    found = Comparison(before, after, key or _common_key(before, after))
    found.removed = [case for case in before.outcomes if case not in after.outcomes]
    pairs = []
    for case, now in after.outcomes.items():
        change = change_of(before.outcomes.get(case), now)
        if change != "same":
            getattr(found, change).append(case)
        if change in ("fixed", "broken", "same"):
            pairs.append((before.outcomes[case], now))
    _test(found, pairs)
    found.reason = _obstacle(found)
    if found.reason is None and found.p_value is not None and found.delta is not None:
        sign = -1 if after.scorer(found.key or "").direction == "lower" else 1
        significant = found.p_value < stats.ALPHA
        found.verdict = (
            ("better" if sign * found.delta > 0 else "worse") if significant else "unclear"
        )
    return found


def case_value(outcome: Outcome, key: str) -> float | None:
    """What one case brings to a measure."""
    if key == PASS_RATE and outcome.judged:
        return float(outcome.status == "pass")
    if key == POINTS and outcome.points:
        return outcome.points[0]
    if key in outcome.ratios and outcome.ratios[key][1]:
        return outcome.ratios[key][0] / outcome.ratios[key][1]
    return outcome.metrics.get(key)


def _common_key(before: Summary, after: Summary) -> str | None:
    if {before.headline_key, after.headline_key} == {POINTS, PASS_RATE}:
        return POINTS
    keys = (after.headline_key, before.headline_key, *after.measures)
    return next((key for key in keys if before.measure(key) and after.measure(key)), None)


def _test(found: Comparison, pairs: list[tuple[Outcome, Outcome]]) -> None:
    if (key := found.key) is None:
        return
    moves = {
        b.id: now - was
        for a, b in pairs
        if (was := case_value(a, key)) is not None and (now := case_value(b, key)) is not None
    }
    first = measure(key, [a for a, _ in pairs if a.id in moves])
    second = measure(key, [b for _, b in pairs if b.id in moves])
    if first is None or second is None:
        return
    found.shared, found.delta = len(moves), second.value - first.value
    sign = -1 if found.after.scorer(key).direction == "lower" else 1
    by_size = sorted(moves, key=lambda case: -abs(moves[case]))
    found.improved = [case for case in by_size if sign * moves[case] > 0]
    found.worsened = [case for case in by_size if sign * moves[case] < 0]
    if key == PASS_RATE:
        flips = len(found.broken), len(found.fixed)
        found.test, found.p_value = "mcnemar", stats.mcnemar_exact(*flips)
        found.interval = stats.bonett_price(*flips, found.shared)
    else:
        worth = fmean(b.points[1] for _, b in pairs if b.points) if key == POINTS else 1
        found.test, found.p_value = "permutation", stats.sign_flip(list(moves.values()))
        found.interval = stats.t_interval([move / worth for move in moves.values()])


def _obstacle(found: Comparison) -> Phrase | None:
    if found.before.run.suite != found.after.run.suite:
        return phrase("compare.suites")
    if {found.before.set_aside, found.after.set_aside} & {"partial", "incomplete"}:
        return phrase("compare.incomplete")
    return None if found.shared else phrase("compare.nothing_shared")
