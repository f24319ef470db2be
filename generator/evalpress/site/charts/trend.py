"""A measure over a suite's runs, one line a model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from evalpress.i18n import Language, shortened
from evalpress.site.charts.plot import (
    LETTER,
    SOFT,
    Axis,
    Band,
    Marker,
    Note,
    Plot,
    Stroke,
    Unit,
    linear_axis,
    series_colour,
)

Size = Literal["wide", "narrow", "small"]  # a main chart, the same for a phone, and a minor one
_PIXELS = {"wide": (960, 260), "narrow": (330, 230), "small": (320, 170)}
_MOST_BANDS = 4  # more would hide the lines, so their intervals become whiskers
_DODGE_ROOM = 0.7  # of the step from one run to the next
FEWEST_DRAWN = 60  # no chart leaves out any of so many points
_ROW = 14  # pixels, of a line of text
_MARKER_WIDTH = 12  # pixels, with a little air


@dataclass(frozen=True)
class Point:
    x: float  # run order
    value: float
    href: str
    title: str
    interval: tuple[float, float] | None = None
    aside: bool = False  # hollow, and off the line


@dataclass(frozen=True)
class Line:
    colour: int
    points: tuple[Point, ...]


@dataclass(frozen=True)
class Event:
    x: int
    label: str
    weight: int = 0  # where marks would crowd, the heavier stay, and then the newer
    colour: str = SOFT
    title: str = ""
    href: str | None = None
    since: int | None = None  # where it began, if it took several runs


@dataclass(frozen=True)
class Trend:
    label: str
    lines: tuple[Line, ...]
    ticks: tuple[tuple[int, str], ...]
    events: tuple[Event, ...] = ()
    unit: Unit = "number"
    scale: tuple[float, float] | None = None
    size: Size = "wide"
    every_point: bool = False  # otherwise a long line is thinned

    def plot(self, language: Language) -> Plot:
        points = [point for line in self.lines for point in line.points]
        values = [point.value for point in points]
        small = self.size == "small"
        if not small:
            values += [end for point in points for end in point.interval or ()]
        y = linear_axis(values, self.unit, language, self.scale, 3 if small else 5)
        plot = Plot(self.label, self.size, *_PIXELS[self.size], _run_axis(self.lines), y)
        plot.x.ticks.extend(_ticks_that_fit(self.ticks, plot))
        if any("\n" in label for _, label in plot.x.ticks):
            plot.bottom, plot.height = plot.bottom + _ROW, plot.height + _ROW
        _add_events(plot, self.events, rows=1 if small else 2)
        most = 200 if self.size == "wide" else FEWEST_DRAWN
        banded = sum(len(line.points) > 1 for line in self.lines) <= _MOST_BANDS
        for line in _dodged(self.lines, plot):
            share = most * len(line.points) // max(len(points), 1)
            share = 3 * len(points) if self.every_point else max(share, 4)
            _add_line(plot, line, share, banded, crowded=len(points) > most / 2)
        return plot


def _lines_by_place(lines: Sequence[Line]) -> dict[float, list[int]]:
    """For each place on the run axis, the lines that have a point there."""
    found: dict[float, list[int]] = {}
    for n, line in enumerate(lines):
        for x in {point.x for point in line.points}:
            found.setdefault(x, []).append(n)
    return found


def _run_axis(lines: Sequence[Line]) -> Axis:
    places = _lines_by_place(lines) or {0: []}
    span = max(places) - min(places)
    margin = span * 0.03 or 1
    if span and any(len(there) > 1 for there in places.values()):
        margin = max(margin, min(_DODGE_ROOM / 2, span * 0.02 * len(lines)))
    return Axis(min(places) - margin, max(places) + margin, [])


def _dodged(lines: Sequence[Line], plot: Plot) -> list[Line]:
    """Models that share a place stand side by side, so that equal scores hide no link."""
    lines_at = _lines_by_place(lines)
    pixel = (plot.x.high - plot.x.low) / plot.inner_width
    widest = (_MARKER_WIDTH if len(lines_at) > 1 else 5 * _MARKER_WIDTH) * pixel
    room = min(_DODGE_ROOM, 2 * (min(lines_at, default=0) - plot.x.low))

    def moved(point: Point, line: int) -> Point:
        there = lines_at[point.x]
        gap = min(widest, room / len(there))
        return replace(point, x=point.x + gap * (there.index(line) - (len(there) - 1) / 2))

    return [
        Line(line.colour, tuple(moved(point, n) for point in line.points))
        for n, line in enumerate(lines)
    ]


def _ticks_that_fit(ticks: Sequence[tuple[int, str]], plot: Plot) -> list[tuple[float, str]]:
    """From the newest back, leaving out each label that would touch its neighbour.

    Places that share a label have it once, at the first of them.
    """
    firsts = {
        label: x for x, label in sorted(ticks, reverse=True) if plot.x.low <= x <= plot.x.high
    }
    halves = {label: LETTER * max(map(len, label.split("\n"))) / 2 for label in firsts}
    for label, x in firsts.items():  # make room for those at either end
        centre = plot.x.share(x) * plot.inner_width
        plot.least_left = max(plot.least_left, math.ceil(halves[label] + 2 - centre))
        plot.right = max(plot.right, math.ceil(centre + halves[label] + 2 - plot.inner_width))
    kept: list[tuple[float, str]] = []
    free = math.inf
    for label, x in sorted(firsts.items(), key=lambda pair: -pair[1]):
        centre = plot.x.share(x) * plot.inner_width
        if centre + halves[label] + 10 <= free:
            kept.append((x, label))
            free = centre - halves[label]
    return kept[::-1]


def _add_events(plot: Plot, events: Sequence[Event], rows: int) -> None:
    """Draw a rule at each, and its label above the chart, where one of the rows has room."""
    low, high = plot.y.low, plot.y.high
    rules: list[float] = []
    labels: list[list[tuple[float, float]]] = [[] for _ in range(rows)]
    for event in sorted(events, key=lambda event: (-event.weight, -event.x)):
        at = plot.x.share(event.x) * plot.inner_width
        crowds = at not in rules and any(abs(at - other) < 6 for other in rules)
        if crowds or not 0 <= at <= plot.inner_width:
            continue
        title = event.title or event.label
        if event.since is not None:
            plot.bands.append(Band(event.colour, [(event.since, low, high), (event.x, low, high)]))
        elif at not in rules:
            rules.append(at)
            line, is_plain = [(event.x, low), (event.x, high)], event.colour == SOFT
            plot.strokes.append(
                Stroke(event.colour, line, 1 if is_plain else 1.5, 0.7, is_plain, title)
            )
        text = shortened(event.label, min(60, int(plot.inner_width / LETTER)))
        middle = event.x if event.since is None else (event.since + event.x) / 2
        half, at = LETTER * len(text) / 2, plot.x.share(middle) * plot.inner_width
        centre = min(max(at, half), plot.inner_width - half)
        for row, taken in enumerate(labels):
            if all(abs(centre - other) >= half + width + 8 for other, width in taken):
                taken.append((centre, half))
                dx, dy = centre - at, -12 - _ROW * row
                note = Note(
                    middle, high, text, "center", dx, dy, event.colour, event.title, event.href
                )
                plot.notes.append(note)
                break
    room = _ROW * sum(map(bool, labels))
    plot.top, plot.height = plot.top + room, plot.height + room


def _add_line(plot: Plot, line: Line, most: int, banded: bool, *, crowded: bool) -> None:
    colour, clamp = series_colour(line.colour), plot.y.clamp
    ordered = sorted(line.points, key=lambda point: point.x)
    joined = _thin([point for point in ordered if not point.aside], most)
    aside = _thin([point for point in ordered if point.aside], max(most // 3, 4))
    spans = [(p.x, clamp(p.interval[0]), clamp(p.interval[1])) for p in joined if p.interval]
    if banded and len(spans) > 1:
        plot.bands.append(Band(colour, spans))
    else:
        shown = spans[-1:] if crowded else spans  # a thicket of whiskers would hide the lines
        plot.strokes += [Stroke(colour, [(x, low), (x, high)], 2, 0.3) for x, low, high in shown]
    if len(joined) > 1:
        plot.strokes.append(Stroke(colour, [(p.x, p.value) for p in joined], 1.2 if crowded else 2))
    plot.markers += [
        Marker(p.x, p.value, line.colour, p.title, p.href, p.aside, 22 if crowded else 56)
        for p in sorted(joined + aside, key=lambda point: point.x)
    ]


def _thin(points: list[Point], most: int) -> list[Point]:
    """The ends, and the highest and lowest of each stretch, so that no spike is lost."""
    if len(points) <= most:
        return points
    stride = math.ceil(len(points) / (most // 2 - 1))
    kept = {0, len(points) - 1}
    for start in range(0, len(points), stride):
        stretch = range(start, min(start + stride, len(points)))
        kept |= {pick(stretch, key=lambda n: points[n].value) for pick in (min, max)}
    return [points[n] for n in sorted(kept)]
