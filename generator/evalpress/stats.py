"""Intervals, paired tests and agreement. compare-stats.js repeats the paired tests."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from statistics import NormalDist, fmean
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]
    Bits = NDArray[np.uint8]

ALPHA = 0.05
Z95 = NormalDist().inv_cdf(1 - ALPHA / 2)
Interval = tuple[float, float]
Ratios = Sequence[tuple[float, float]]  # each case's part and whole
Choices = Sequence[tuple[str, str | None]]  # each case's expected and predicted class

_TOLERANCE = 1e-9  # relative: closer than this is a tie
_MOST_ENUMERATED = 16  # cases
_MOST_COUNTED = 10_000_000  # cases times possible sums
_SAMPLES = 9999
_ENOUGH_HITS = 700  # p is then well above ALPHA, and sampling stops
_BATCH_CELLS = 1_000_000


def wilson(successes: float, trials: float) -> Interval:
    rate, spread = successes / trials, Z95**2 / trials
    centre = (rate + spread / 2) / (1 + spread)
    half = math.sqrt(spread * rate * (1 - rate) + spread**2 / 4) / (1 + spread)
    return (0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half)


def share_interval(parts: Sequence[float], wholes: Sequence[float]) -> Interval:
    """Wilson's for points: the trials are the cases (Kish's effective number), not the points."""
    cases = (sum(wholes) / math.hypot(*wholes)) ** 2
    return wilson(min(max(sum(parts) / sum(wholes), 0), 1) * cases, cases)


def sum_interval(share: float, below: Sequence[float], above: Sequence[float]) -> Interval:
    """For a sum of independent parts, from how far each part's interval reaches (MOVER)."""
    return max(share - math.hypot(*below), 0.0), min(share + math.hypot(*above), 1.0)


def bonett_price(only_first: int, only_second: int, pairs: int) -> Interval:
    """For the second pass rate less the first."""
    first, second = (only_first + 1) / (pairs + 2), (only_second + 1) / (pairs + 2)
    half = Z95 * math.sqrt((first + second - (second - first) ** 2) / (pairs + 2))
    return max(-1.0, second - first - half), min(1.0, second - first + half)


def t_interval(values: Sequence[float], scale: Interval | None = None) -> Interval | None:
    """For a mean, within the scale. None for one value, or for equal values on no known scale."""
    count = len(values)
    if count < 2:
        return None
    mean, least, most = fmean(values), min(values), max(values)
    if scale and not scale[0] <= least <= most <= scale[1]:
        scale = None
    if most - least <= _TOLERANCE * abs(mean):
        # No spread was seen, yet this share of all cases could lie anywhere on the scale.
        unseen = wilson(0, count)[1]
        return scale and (mean - unseen * (mean - scale[0]), mean + unseen * (scale[1] - mean))
    half = t_quantile(count - 1) * math.dist(values, [mean] * count) / math.sqrt(count**2 - count)
    low, high = scale or (-math.inf, math.inf)
    return max(mean - half, low), min(mean + half, high)


@cache
def t_quantile(df: int) -> float:
    """Student's two-sided 95% point, by Newton's method."""
    peak = math.exp(math.lgamma((df + 1) / 2) - math.lgamma(df / 2)) / math.sqrt(df * math.pi)
    t, step = Z95, 1.0
    while abs(step) > _TOLERANCE:
        density = peak * (1 + t * t / df) ** (-(df + 1) / 2)
        step = (1 - ALPHA - _t_within(t, df)) / (2 * density)
        t += step
    return t


def _t_within(t: float, df: int) -> float:
    """P(|T| < t): a finite series in the cosine, since the degrees of freedom are whole."""
    angle, odd = math.atan(t / math.sqrt(df)), df % 2
    cosine = math.cos(angle)
    term, total = cosine if odd else 1.0, 0.0
    for power in range(odd, df - 1, 2):
        total += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) * 2 / math.pi if odd else total


def ratio_gap_interval(first: Ratios, second: Ratios) -> Interval | None:
    """For the second ratio of sums less the first: a t interval on each case's influence."""
    gaps = [b - a for a, b in zip(_influences(first), _influences(second), strict=True)]
    interval = t_interval([round(gap, 12) for gap in gaps])
    if interval is None:
        return t_interval(gaps, (-1, 1))
    return (max(interval[0], -1), min(interval[1], 1)) if abs(fmean(gaps)) <= 1 else interval


def _influences(ratios: Ratios) -> list[float]:
    """One value a case, whose mean is the ratio of sums."""
    parts, wholes = map(sum, zip(*ratios, strict=True))
    ratio, worth = parts / wholes, wholes / len(ratios)
    return [ratio + (part - ratio * whole) / worth for part, whole in ratios]


def mcnemar_exact(only_first: int, only_second: int) -> float:
    flips, fewer = only_first + only_second, min(only_first, only_second)
    term, tail = math.comb(flips, fewer) / (1 << flips), 0.0
    for k in range(fewer, -1, -1):
        tail += term
        term = term * k / (flips - k + 1)
    return 1.0 if flips - 2 * fewer <= 1 else 2 * tail


def sign_flip(differences: Sequence[float]) -> float:
    """Two-sided paired permutation test of a mean: exact where feasible, else seeded."""
    largest = max(map(abs, differences), default=0)
    moved = [d / largest for d in differences if abs(d) > _TOLERANCE * largest]
    if all(abs(d) > 1 - _TOLERANCE for d in moved):
        return mcnemar_exact(sum(d < 0 for d in moved), sum(d > 0 for d in moved))
    if steps := _whole_steps(moved):
        return _count_sums(steps)
    total = sum(moved)
    # Sampling can't resolve a tiny p, which Holm's correction needs; Hoeffding's bound can.
    bound = 2 * math.exp(-((total / math.hypot(*moved)) ** 2) / 2)
    if len(moved) > _MOST_ENUMERATED and bound < 1 / (_SAMPLES + 1):
        return bound
    return _permute(moved, lambda swapped: total - 2 * swapped[:, 0])


def _whole_steps(moved: Sequence[float]) -> list[int] | None:
    """The differences as multiples of one unit, if that makes their sums few enough to count."""
    unit, finest = 1.0, len(moved) * sum(map(abs, moved)) / _MOST_COUNTED
    for difference in moved:
        rest = abs(difference)
        while rest > _TOLERANCE:  # Euclid's algorithm
            unit, rest = rest, abs(unit - rest * round(unit / rest))
        if unit < max(finest, 1e-4):
            return None
        unit = 1 / round(1 / unit)  # the largest difference is 1, so this sheds rounding errors
    return [round(d / unit) for d in moved]


def _count_sums(steps: Sequence[int]) -> float:
    import numpy as np

    lesser = min(sum(s for s in steps if s > 0), -sum(s for s in steps if s < 0))
    chances = np.zeros(lesser + 1)  # of each sum of the flipped steps, up to the one observed
    chances[0] = 1
    for step in map(abs, steps):
        chances[step:] += chances[:-step]
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def ratio_flip(first: Ratios, second: Ratios) -> float:
    """Paired permutation test of two ratios of sums."""
    pairs = list(zip(first, second, strict=True))
    if all(a[1] == b[1] for a, b in pairs):
        return sign_flip([b[0] - a[0] for a, b in pairs])
    before, after = ([sum(column) for column in zip(*s, strict=True)] for s in (first, second))

    def ratio(sums: "Floats") -> "Floats":
        return _divide(sums[:, 0], sums[:, 1])

    moves = [[b[0] - a[0], b[1] - a[1]] for a, b in pairs if a != b]
    return _permute(moves, lambda swapped: ratio(after - swapped) - ratio(before + swapped))


def macro_scores(pairs: Choices) -> tuple[float, float, float]:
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


def macro_flip(first: Choices, second: Choices, which: int) -> float:
    """Paired permutation test of one of `macro_scores`, recomputed for every swap."""
    import numpy as np

    seen = dict.fromkeys(c for pair in (*first, *second) for c in pair if c is not None)
    column = {name: n for n, name in enumerate(seen)}

    def tally(pairs: Choices) -> "Floats":
        counts = np.zeros((3, len(column)))
        for want, got in pairs:
            counts[0, column[want]] += want == got
            counts[1, column[want]] += 1
            if got is not None:
                counts[2, column[got]] += 1
        return counts.ravel()

    def score(counts: "Floats") -> "Floats":
        right, expected, predicted = np.split(counts, 3, axis=1)
        whole = (predicted, expected, (expected + predicted) / 2)[which]
        return _divide(_divide(right, whole).sum(1), (expected + predicted > 0).sum(1) * 1.0)

    before, after = tally(first), tally(second)
    moves = [tally([b]) - tally([a]) for a, b in zip(first, second, strict=True) if a != b]
    return _permute(moves, lambda swapped: score(after - swapped) - score(before + swapped))


def _divide(parts: "Floats", wholes: "Floats") -> "Floats":
    import numpy as np

    shares: Floats = np.divide(parts, wholes, np.zeros_like(parts), where=wholes > _TOLERANCE)
    return shares


def _permute(
    moves: "Sequence[float | Sequence[float] | Floats]", gap: "Callable[[Floats], Floats]"
) -> float:
    """How often swapping cases between two runs leaves a gap as wide as the real one.

    A move is what swapping one case shifts between the runs' totals; `gap` takes sums of moves.
    """
    import numpy as np

    if not moves:
        return 1.0
    table = np.array(moves, dtype=float).reshape(len(moves), -1)
    observed = abs(gap(np.zeros_like(table[:1]))[0]) - _TOLERANCE
    exact = len(moves) <= _MOST_ENUMERATED
    hits = tries = 0 if exact else 1  # a sample counts the real arrangement too
    add_up = _adder(table)
    for swaps in _swaps(*table.shape):
        hits += int((abs(gap(add_up(swaps))) >= observed).sum())
        tries += len(swaps)
        if hits >= _ENOUGH_HITS and not exact:
            break
    return hits / tries


def _adder(moves: "Floats") -> "Callable[[Bits], Floats]":
    """A function from rows of bits to the sums of the moves that each row picks."""
    import numpy as np

    def unpack(swaps: "Bits", count: int) -> "Floats":
        return np.unpackbits(swaps, axis=1, count=count, bitorder="little").astype(float)

    if moves.shape[1] > 2:
        return lambda swaps: unpack(swaps, len(moves)) @ moves
    # A scoreboard makes this test for every pair: look up the sum of eight cases at a time.
    padded = np.concatenate([moves, np.zeros((-len(moves) % 32, moves.shape[1]))])
    every_byte = unpack(np.arange(256, dtype=np.uint8)[:, None], 8)
    sums = [(column.reshape(-1, 8) @ every_byte.T).ravel() for column in padded.T]
    starts = 256 * np.arange(len(padded) // 8)
    return lambda swaps: np.column_stack([of.take(starts + swaps).sum(1) for of in sums])


def _swaps(cases: int, columns: int) -> "Iterator[Bits]":
    """Batches of rows, a bit a case: every arrangement, or a fixed pseudo-random sample."""
    import numpy as np

    exact, words = cases <= _MOST_ENUMERATED, (cases + 31) // 32
    rows = 1 << cases if exact else _SAMPLES
    batch = min(max(_BATCH_CELLS // max(cases, columns), 1), 8192 if exact else 1000)
    for start in range(0, rows, batch):
        bits = np.arange(start * words, min(start + batch, rows) * words, dtype="<u4")
        if not exact:  # a hash of a counter, which a browser repeats bit for bit
            bits = (bits + 1) * np.uint32(0x9E3779B9)
            bits = (bits ^ bits >> 16) * np.uint32(0x85EBCA6B)
            bits = (bits ^ bits >> 13) * np.uint32(0xC2B2AE35)
            bits ^= bits >> 16
        yield bits.view(np.uint8).reshape(-1, words * 4)


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p, adjusted for how many tests were made, in the order given."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, n in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[n] = highest = min(1.0, max(highest, (len(p_values) - rank) * p_values[n]))
    return adjusted


def percentile(values: Sequence[float], percent: float) -> float:
    ordered = sorted(values)
    below, share = divmod((len(ordered) - 1) * percent / 100, 1)
    low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return low + (high - low) * share


def cohen_kappa(first: Sequence[Hashable], second: Sequence[Hashable]) -> float | None:
    """Agreement beyond chance. None when both raters always give the same one label."""
    count, others = len(first), Counter(second)
    by_chance = sum(times * others[label] for label, times in Counter(first).items())
    agreed = count * sum(a == b for a, b in zip(first, second, strict=True))
    return None if by_chance == count**2 else (agreed - by_chance) / (count**2 - by_chance)


class ConfidenceBin(NamedTuple):
    tenth: int  # from 0: above tenth/10, up to (tenth + 1)/10; a confidence of 0 is in the first
    cases: int
    right: int
    confidence: float  # the mean

    @property
    def accuracy(self) -> float:
        return self.right / self.cases


def confidence_bins(confidences: Sequence[float], correct: Sequence[bool]) -> list[ConfidenceBin]:
    """The bins that hold anything, lowest first."""
    bins: dict[int, list[tuple[float, bool]]] = {}
    for confidence, right in zip(confidences, correct, strict=True):
        tenth = max(math.ceil(confidence * 10 - _TOLERANCE) - 1, 0)
        bins.setdefault(tenth, []).append((confidence, right))
    return [
        ConfidenceBin(tenth, len(held), sum(r for _, r in held), fmean(c for c, _ in held))
        for tenth, held in sorted(bins.items())
    ]


def ece(bins: Sequence[ConfidenceBin]) -> float:
    """Expected calibration error."""
    return sum(abs(b.right - b.cases * b.confidence) for b in bins) / sum(b.cases for b in bins)
