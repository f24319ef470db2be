"""Intervals and paired tests."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist, fmean

Z95 = NormalDist().inv_cdf(0.975)
ALPHA = 0.05
Interval = tuple[float, float]


def wilson(successes: float, trials: float) -> Interval:
    rate, spread = successes / trials, Z95**2 / trials
    centre = (rate + spread / 2) / (1 + spread)
    half = math.sqrt(spread * rate * (1 - rate) + spread**2 / 4) / (1 + spread)
    return (0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half)


def share_interval(parts: Sequence[float], wholes: Sequence[float]) -> Interval:
    """Wilson's for points: the trials are the cases (Kish's effective number), not the points."""
    cases = sum(wholes) ** 2 / sum(whole**2 for whole in wholes)
    return wilson(min(max(sum(parts) / sum(wholes), 0), 1) * cases, cases)


def mcnemar_exact(only_first: int, only_second: int) -> float:
    flips = only_first + only_second
    tail = sum(math.comb(flips, k) for k in range(min(only_first, only_second) + 1))
    return min(1.0, 2 * tail / (1 << flips))


def bonett_price(only_first: int, only_second: int, pairs: int) -> Interval:
    """For the second pass rate less the first."""
    first, second = (only_first + 1) / (pairs + 2), (only_second + 1) / (pairs + 2)
    half = Z95 * math.sqrt((first + second - (second - first) ** 2) / (pairs + 2))
    return max(-1.0, second - first - half), min(1.0, second - first + half)


def sign_flip(differences: Sequence[float]) -> float:
    """Two-sided paired permutation test: exact when small, else seeded."""
    moved = [d for d in differences if d]
    observed = abs(sum(moved)) - 1e-9
    if len(moved) <= 14:
        sums = [0.0]
        for d in moved:
            sums = [s + d for s in sums] + [s - d for s in sums]
        return sum(abs(s) >= observed for s in sums) / len(sums)
    import numpy as np

    signs = np.random.default_rng(0).choice((-1.0, 1.0), (1999, len(moved)))
    return (int((abs(signs @ np.array(moved)) >= observed).sum()) + 1) / 2000


def t_interval(values: Sequence[float]) -> Interval | None:
    """For a mean; None for fewer than two values."""
    if len(values) < 2:
        return None
    mean, df = fmean(values), len(values) - 1
    t = Z95 + (Z95**3 + Z95) / (4 * df) + (5 * Z95**5 + 16 * Z95**3 + 3 * Z95) / (96 * df**2)
    half = t * math.sqrt(sum((v - mean) ** 2 for v in values) / df / len(values))
    return mean - half, mean + half


def percentile(values: Sequence[float], percent: float) -> float:
    ordered = sorted(values)
    below, share = divmod((len(ordered) - 1) * percent / 100, 1)
    low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return low + (high - low) * share


def macro_scores(pairs: Sequence[tuple[str, str | None]]) -> tuple[float, float, float]:
    """Macro precision, recall and F1 of (expected, predicted). None is wrong, and not a class."""
    expected = Counter(want for want, _ in pairs)
    predicted = Counter(got for _, got in pairs if got is not None)
    right = Counter(want for want, got in pairs if want == got)
    classes = sorted(expected | predicted)
    return (
        fmean(right[c] / predicted[c] if predicted[c] else 0.0 for c in classes),
        fmean(right[c] / expected[c] if expected[c] else 0.0 for c in classes),
        fmean(2 * right[c] / (expected[c] + predicted[c]) for c in classes),
    )
