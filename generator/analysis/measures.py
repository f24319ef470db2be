"""A number over some cases, with the counts behind it and its interval."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from generator import stats
from generator.analysis.outcome import Outcome
from generator.schema import Scorer

PASS_RATE, POINTS = "pass_rate", "points"
MACRO = ("macro_precision", "macro_recall", "macro_f1")


@dataclass(frozen=True, slots=True)
class Measure:
    key: str
    # share: `part` of `whole`. mean: over `cases`. total: known only for the run as a whole.
    kind: Literal["share", "mean", "total"]
    value: float
    cases: int | None = None
    interval: stats.Interval | None = None
    part: float | None = None
    whole: float | None = None


def measure(
    key: str, outcomes: Collection[Outcome], scorer: Scorer | None = None
) -> Measure | None:
    """`pass_rate`, `points` or a metric over these cases; None if it was not measured."""
    if key == PASS_RATE and any(o.judged for o in outcomes):
        counted = (o for o in outcomes if o.judged or o.status == "error")
        return _share(key, [(float(o.status == "pass"), 1.0) for o in counted])
    if key == POINTS and any(o.status != "error" and o.points for o in outcomes):
        return _share(key, [points for o in outcomes if (points := o.points)])
    if key in MACRO and (choices := [o.choice for o in outcomes if o.choice]):
        return Measure(key, "total", stats.macro_scores(choices)[MACRO.index(key)], len(choices))
    if ratios := [o.ratios[key] for o in outcomes if key in o.ratios]:
        return _share(key, ratios)
    if values := [o.metrics[key] for o in outcomes if key in o.metrics]:
        return Measure(key, "mean", fmean(values), len(values), _mean_interval(values, scorer))
    return None


def metric_keys(outcomes: Iterable[Outcome]) -> list[str]:
    """The metrics that any of these cases has, in the order first seen."""
    keys: dict[str, None] = {}
    for o in outcomes:
        if o.metrics or o.ratios or o.choice:
            keys.update(dict.fromkeys([*o.ratios, *o.metrics, *(MACRO if o.choice else ())]))
    return list(keys)


def _share(key: str, pairs: list[tuple[float, float]]) -> Measure | None:
    parts, wholes = zip(*pairs, strict=True)
    if not sum(wholes):
        return None
    interval = stats.share_interval(parts, wholes)
    part, whole = sum(parts), sum(wholes)
    return Measure(key, "share", part / whole, len(pairs), interval, part, whole)


def _mean_interval(values: list[float], scorer: Scorer | None) -> stats.Interval | None:
    if set(values) <= {0, 1} and (scorer is None or scorer.scale in (None, (0, 1))):
        return stats.wilson(sum(values), len(values))
    interval = stats.t_interval(values)
    if interval and scorer and scorer.scale:
        return max(interval[0], scorer.scale[0]), min(interval[1], scorer.scale[1])
    return interval
