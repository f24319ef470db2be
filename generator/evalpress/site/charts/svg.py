"""A plot as SVG: inside a page, whose stylesheet colours it, or as a file that stands alone."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from markupsafe import Markup, escape

from evalpress.i18n import Language, shortened
from evalpress.site.charts.plot import (
    INK,
    LETTER,
    SOFT,
    Marker,
    Note,
    Plot,
    Stroke,
    series_colour,
)

_RULE, _PAPER = "var(--rule)", "var(--paper)"
# A file has no stylesheet, so it takes the light theme's colours, on white.
_COLOURS = {
    "paper": "#fff",
    "ink": "#1c1f24",
    "soft": "#565d6c",
    "rule": "#e2e0d9",
    "pass": "#17694a",
    "fail": "#b0301f",
    "series-1": "#2450b8",
    "series-2": "#b45a09",
    "series-3": "#7a4aa8",
    "series-4": "#0b7a75",
    "series-5": "#b3306f",
    "series-6": "#5c7210",
    "series-7": "#7d5438",
    "series-8": "#4f5d70",
}
# Outlines of radius 1, in the order of the legend's glyphs: ● ■ ▲ ◆ ▼ ✚ ◀ ▶
_SHAPES = (
    "M1,0A1,1 0 1,1 -1,0A1,1 0 1,1 1,0Z",
    "M-1,-1H1V1H-1Z",
    "M0,-1L1,.8H-1Z",
    "M0,-1.2L1.2,0 0,1.2 -1.2,0Z",
    "M0,1L1,-.8H-1Z",
    "M-1,-.4H-.4V-1H.4V-.4H1V.4H.4V1H-.4V.4H-1Z",
    "M-1,0L.8,-1V1Z",
    "M1,0L-.8,-1V1Z",
)
_ANCHORS = {"left": "", "center": ' text-anchor="middle"', "right": ' text-anchor="end"'}
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Chart(Protocol):
    def plot(self, language: Language) -> Plot: ...


def draw(chart: Chart, language: Language, cache: Path | None = None) -> Markup:
    """Return SVG for a page. `cache` is not used, and stays for callers that pass it."""
    plot = chart.plot(language)
    # An image may hold no links, so a chart that has them is a group.
    links = [marker.href for marker in plot.markers] + [note.href for note in plot.notes]
    role = "group" if any(links) else "img"
    return Markup(
        f'<svg class="chart {plot.kind}" viewBox="0 0 {plot.width} {plot.height}" role="{role}"'
        f' aria-label="{_text(plot.label)}" font-size="12">{_body(plot)}</svg>'
    )


def standalone(chart: Chart, language: Language, heading: str, legend: Iterable[str]) -> bytes:
    """Return an SVG file, with its own heading, colours and name of each series, and no links."""
    plot = chart.plot(language)
    plot = replace(
        plot,
        markers=[marker._replace(href=None) for marker in plot.markers],
        notes=[note._replace(href=None) for note in plot.notes],
    )
    room = int((plot.width - 24) / LETTER)
    parts = [f'<text x="12" y="22" fill="{INK}" font-weight="600">']
    parts.append(f"{_text(shortened(heading, room))}</text>")
    x, y = math.inf, 26
    for series, name in enumerate(shortened(name, min(room - 3, 60)) for name in legend):
        width = 30 + LETTER * len(name)
        if x + width > plot.width:
            x, y = 12, y + 18
        parts.append(_shape(Marker(0, 0, series, ""), x + 4, y - 4))
        parts.append(f'<text x="{x + 14:.0f}" y="{y}" fill="{INK}">{_text(name)}</text>')
        x += width
    height = plot.height + y + 12
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{plot.width}" height="{height}"'
        f' viewBox="0 0 {plot.width} {height}" role="img" font-family="system-ui, sans-serif"'
        f' font-size="12"><title>{_text(heading)}</title>'
        f'<rect width="100%" height="100%" fill="{_PAPER}"/>{"".join(parts)}'
        f'<g transform="translate(0,{y + 8})">{_body(plot)}</g></svg>\n'
    )
    # Users' text has its quotes escaped, so only attributes match.
    return re.sub(r'"var\(--([\w-]+)\)"', lambda found: f'"{_COLOURS[found[1]]}"', svg).encode()


def _body(plot: Plot) -> str:
    parts = list(_axes(plot))
    for band in plot.bands:
        outline = [(x, high) for x, _, high in band.spans]
        outline += [(x, low) for x, low, _ in reversed(band.spans)]
        parts.append(f'<path d="{_path(plot, outline)}Z" fill="{band.colour}" opacity="0.11"/>')
    parts += [_stroke(plot, stroke) for stroke in plot.strokes]
    for marker in plot.markers:
        shape = _shape(marker, *plot.pixel(marker.x, marker.y))
        parts.append(_titled(shape, marker.title, marker.href))
    parts += [_note(plot, note) for note in plot.notes]
    return f'<g transform="translate({plot.left},{plot.top})" fill="none">{"".join(parts)}</g>'


def _axes(plot: Plot) -> Iterator[str]:
    lines, labels = [], []
    for value, label in plot.y.ticks:
        y = plot.pixel(plot.x.low, value)[1]
        lines.append(f"M0,{y:.0f}.5H{plot.inner_width}")
        labels.append(f'<text x="-8" y="{y + 4:.0f}" text-anchor="end">{_text(label)}</text>')
    for value, label in plot.x.ticks:
        x, y = plot.pixel(value, plot.y.low)
        lines.append(f"M{x:.0f},{y:.0f}v5")
        for row, text in enumerate(label.split("\n")):
            labels.append(f'<text x="{x:.0f}" y="{y + 19 + 14 * row:.0f}">{_text(text)}</text>')
    yield f'<path d="{"".join(lines)}" stroke="{_RULE}"/>'
    yield f'<g fill="{SOFT}" text-anchor="middle">{"".join(labels)}</g>'


def _stroke(plot: Plot, stroke: Stroke) -> str:
    look = f'stroke="{stroke.colour}" stroke-width="{stroke.width}" stroke-linejoin="round"'
    if stroke.opacity != 1:
        look += f' opacity="{stroke.opacity}"'
    if stroke.dashed:
        look += ' stroke-dasharray="3,4"'
    return _titled(f'<path d="{_path(plot, stroke.through)}" {look}/>', stroke.title)


def _shape(marker: Marker, x: float, y: float) -> str:
    colour, radius = series_colour(marker.series), math.sqrt(marker.size) / 2
    return (
        f'<path transform="translate({x:.1f},{y:.1f})scale({radius:.1f})"'
        f' d="{_SHAPES[marker.series % len(_SHAPES)]}" stroke="{colour}"'
        f' fill="{_PAPER if marker.hollow else colour}" stroke-width="{1.5 / radius:.2f}"/>'
    )


def _note(plot: Plot, note: Note) -> str:
    x, y = plot.pixel(note.x, note.y)
    text = (
        f'<text x="{x + note.dx:.0f}" y="{y + note.dy + 4:.0f}" fill="{note.colour}"'
        f"{_ANCHORS[note.align]}>{_text(note.text)}</text>"
    )
    if note.leader:
        line = f"M{x:.0f},{y:.0f}l{note.dx * 0.85:.0f},{note.dy:.0f}"
        text += f'<path d="{line}" stroke="{SOFT}" opacity="0.5"/>'
    return _titled(text, note.title, note.href)


def _titled(shape: str, title: str, href: str | None = None) -> str:
    if title:
        shape = f"<title>{_text(title)}</title>{shape}"
    if href:
        return f'<a href="{_text(href)}">{shape}</a>'
    return f"<g>{shape}</g>" if title else shape


def _path(plot: Plot, points: Iterable[tuple[float, float]]) -> str:
    return "M" + "L".join("{:.1f},{:.1f}".format(*plot.pixel(x, y)) for x, y in points)


def _text(text: str) -> str:
    return str(escape(_NOT_TEXT.sub("\ufffd", text)))
