"""What every kind of chart is laid out as: two axes, and shapes in their coordinates."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from evalpress.i18n import Language

INK, SOFT = "var(--ink)", "var(--soft)"
LETTER = 7.2  # about the width of one, in pixels
_SERIES = 8  # colours and shapes

Unit = Literal["share", "number", "ms", "usd"]
_FLAT = 1e-9  # values this close, for their size, are one value


def series_colour(number: int) -> str:
    return f"var(--series-{number % _SERIES + 1})"


class Axis(NamedTuple):
    low: float
    high: float
    ticks: list[tuple[float, str]]

    def share(self, value: float) -> float:
        """How far along the axis a value is, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)

    def clamp(self, value: float) -> float:
        return min(max(value, self.low), self.high)


class Band(NamedTuple):
    colour: str
    spans: Sequence[tuple[float, float, float]]  # x, low, high


class Stroke(NamedTuple):
    colour: str
    through: Sequence[tuple[float, float]]
    width: float = 2
    opacity: float = 1
    dashed: bool = False
    title: str = ""


class Marker(NamedTuple):
    x: float
    y: float
    series: int
    title: str
    href: str | None = None
    hollow: bool = False
    size: float = 56  # square pixels


class Note(NamedTuple):
    x: float
    y: float
    text: str
    align: Literal["left", "center", "right"] = "left"
    dx: float = 0
    dy: float = 0
    colour: str = SOFT
    title: str = ""
    href: str | None = None
    leader: bool = False  # whether a line joins it to its place


@dataclass
class Plot:
    label: str
    kind: str  # the SVG's class, beside `chart`
    width: int
    height: int
    x: Axis
    y: Axis
    top: int = 12
    bottom: int = 26
    right: int = 14
    least_left: int = 0
    bands: list[Band] = field(default_factory=list)
    strokes: list[Stroke] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    @cached_property
    def _y_labels_width(self) -> int:
        return round(14 + LETTER * max(len(label) for _, label in self.y.ticks))

    @property
    def left(self) -> int:
        return max(self._y_labels_width, self.least_left)

    @property
    def inner_width(self) -> int:
        return self.width - self.left - self.right

    @property
    def inner_height(self) -> int:
        return self.height - self.top - self.bottom

    def pixel(self, x: float, y: float) -> tuple[float, float]:
        """From the top left of the area inside the axes."""
        return self.x.share(x) * self.inner_width, (1 - self.y.share(y)) * self.inner_height


def linear_axis(
    values: Collection[float],
    unit: Unit,
    language: Language,
    scale: tuple[float, float] | None = None,
    steps: int = 4,
) -> Axis:
    low, high = _extent(values or [0.0, 1.0], unit, scale)
    step = _round_step((high - low) / steps)
    first, last = math.floor(low / step + _FLAT), math.ceil(high / step - _FLAT)
    ticks = [float(f"{n * step:.12g}") for n in range(first, last + 1)]
    return Axis(ticks[0], ticks[-1], [(t, _tick(t, step, unit, language)) for t in ticks])


def log_axis(values: Sequence[float], unit: Unit, language: Language) -> Axis:
    """Its coordinates are base-10 logarithms."""
    low, high = math.log10(min(values)) - 0.1, math.log10(max(values)) + 0.1
    powers = range(math.floor(low), math.ceil(high) + 1, math.ceil((high - low) / 5))
    factors = (1, 3) if high - low < 2.6 else (1,)
    ticks = [factor * 10.0**power for power in powers for factor in factors]
    labelled = [(math.log10(tick), _tick(tick, tick, unit, language)) for tick in ticks]
    return Axis(low, high, [(at, label) for at, label in labelled if low <= at <= high])


def _extent(
    values: Collection[float], unit: Unit, scale: tuple[float, float] | None
) -> tuple[float, float]:
    """Never so tight that a trifle looks like a cliff: amounts start at zero."""
    low, high = min(values), max(values)
    floor, ceiling = scale or ((0, 1) if unit == "share" else (0, 0))
    if floor < ceiling and floor <= low and high <= ceiling:
        least = (ceiling - floor) / 5
        low = max(floor, min(low, (low + high - least) / 2, ceiling - least))
        return low, min(ceiling, max(high, low + least))
    low, high = min(low, 0), max(high, 0)
    return (low, high) if high - low > 1e-200 else (0, 1)


def _round_step(rough: float) -> float:
    power = 10.0 ** math.floor(math.log10(rough))
    return next(power * n for n in (1, 2, 2.5, 5, 10) if power * n >= rough * (1 - _FLAT))


def _tick(value: float, step: float, unit: Unit, language: Language) -> str:
    if unit == "share":
        return language.percent(value)
    if unit == "ms":
        return language.duration(value)
    if unit == "usd":
        return language.money(value)
    if value and not 1e-6 <= step < 1e9:
        return language.number(value, "0.##E0")
    return language.number(value, "#,##0.########")
