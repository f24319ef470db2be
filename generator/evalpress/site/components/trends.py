"""A suite's numbers over time: each as a chart, and the same as a table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

from markupsafe import Markup

from evalpress import urls
from evalpress.analysis.columns import COST, LATENCY, Columns
from evalpress.analysis.measures import PASS_RATE, Measure
from evalpress.analysis.score_format import ScoreFormat
from evalpress.analysis.shifts import Shift
from evalpress.analysis.summary import Series, Summary
from evalpress.analysis.timeline import Timeline
from evalpress.schema import Scorer, slug
from evalpress.site.charts import Event, Line, Point, Trend
from evalpress.site.charts.plot import INK, SOFT, Unit
from evalpress.site.charts.trend import FEWEST_DRAWN
from evalpress.site.components.shifts import shift_urls, shift_words
from evalpress.site.components.standing import gate_standing
from evalpress.site.context import Site
from evalpress.site.wording import Clock

MARKERS = "●■▲◆▼✚◀▶"  # one for each colour, as the charts draw them
_MOST_SMALL_CHARTS, _MOST_TRENDS, _MOST_ROWS, _MOST_SMALL_ROWS = 24, 60, 120, 60
_MOST_TIMED_TICKS = 16
_COLOURS = {"better": "var(--pass)", "worse": "var(--fail)"}
# Where marks would crowd, the heavier stay.
_CHECKER, _PROMPT, _GATE, _SHIFT = range(4)


@dataclass(frozen=True)
class Mark:
    """Something that happened at a run."""

    run: str  # its id
    label: str
    weight: int
    measure: str | None = None  # whose chart it is on; None for the main one
    colour: str = SOFT
    title: str = ""
    url: str | None = None
    since: str | None = None  # the run before a drift


@dataclass(frozen=True)
class Stretch:
    number: int
    runs: Sequence[Summary]
    is_last: bool


@dataclass(frozen=True)
class TrendRow:
    summary: Summary
    value: str
    detail: str
    marks: tuple[str, ...] = ()


@dataclass(frozen=True)
class TrendFigure:
    title: str
    scorer: Scorer | None
    chart: Markup | None
    rows: list[TrendRow]  # newest first
    more_rows: int


@dataclass(frozen=True)
class Trends:
    main: TrendFigure | None
    others: list[TrendFigure]
    reported: list[TrendFigure]  # totals that only the source states, with no answers behind them
    legend: list[tuple[str, Summary]]  # (marker, the series' latest run), in colour order
    hidden_series: int
    any_aside: bool
    any_interval: bool
    any_shift: bool
    stretches: list[Stretch]


@dataclass(frozen=True)
class _Quantity:
    key: str
    file: str  # its part of the name of its chart's file
    title: str
    unit: Unit
    read: Callable[[Summary], Measure | None]
    scorer: Scorer | None = None


def trends(
    site: Site,
    timeline: Timeline,
    first: Series | None,
    marks: list[Mark],
    stretch: int | None = None,
) -> Trends:
    """Return the trends of a whole suite, or of the timeline that is one stretch of it."""
    builder = _TrendBuilder(site, timeline, first, marks, stretch)
    key = timeline.headline_key
    measured, reported = _other_keys(timeline) if builder.steps > 1 else ([], [])
    metrics = [_metric(site, timeline, name) for name in measured]
    usage = [q for q in _usage(site) if builder.steps > 1 and any(map(q.read, timeline.runs))]
    charted = [*metrics[: _MOST_SMALL_CHARTS - len(usage)], *usage]
    return Trends(
        main=builder.figure(_metric(site, timeline, key), main=True) if key else None,
        others=[builder.figure(q, drawn=q in charted) for q in (*metrics, *usage)],
        reported=[builder.figure(_metric(site, timeline, name), drawn=False) for name in reported],
        legend=[(MARKERS[n], timeline.latest[series]) for n, series in enumerate(builder.series)],
        hidden_series=len(timeline.series) - len(builder.series),
        any_aside=any(run.set_aside or run.run.supersedes for run in timeline.runs),
        any_interval=any(m.interval for run in timeline.runs if (m := run.measure(key))),
        any_shift=any(mark.weight == _SHIFT and mark.measure == key for mark in marks),
        stretches=[] if stretch else stretches(timeline),
    )


def stretches(timeline: Timeline) -> list[Stretch]:
    """Return none if the suite's own page draws every point. Each starts where the last ends."""
    runs = timeline.runs
    hollow = sum(bool(run.run.supersedes or run.set_aside) for run in runs)
    fits = len(runs) + hollow <= FEWEST_DRAWN and hollow <= FEWEST_DRAWN // 6
    if fits or max(map(len, timeline.series.values())) <= 4:  # no line is thinned below four
        return []
    starts = range(0, len(runs) - 1, FEWEST_DRAWN - 1)
    return [
        Stretch(number, runs[start : start + FEWEST_DRAWN], number == len(starts))
        for number, start in enumerate(starts, 1)
    ]


def marks_of(site: Site, timeline: Timeline, runs: Sequence[Summary]) -> list[Mark]:
    """Return these runs' marks that take the whole suite to know: shifts and rescorings."""
    marks = []
    for shift, url in shift_urls(site, timeline.suite).items():
        if mark := _shift_mark(site, timeline, shift, url, runs):
            marks.append(mark)
    # One command scores its runs at slightly different times. It is marked at the last of them.
    rescored = [run for run in timeline.runs if run.run.supersedes]
    for run in {(run.run.scored_at or run.started_at).date(): run for run in rescored}.values():
        if run in runs:
            marks.append(Mark(run.id, site.language.gettext("checker changed"), _CHECKER))
    return marks


def _shift_mark(
    site: Site, timeline: Timeline, shift: Shift, url: str, runs: Sequence[Summary]
) -> Mark | None:
    gettext, order = site.language.gettext, timeline.order
    if shift.kind == "step":
        label, reached = gettext("shift"), [shift.run] if shift.run in runs else []
    else:
        first, last = order(shift.previous), order(shift.last)
        reached = [
            run for run in runs if run.series == shift.run.series and first <= order(run) <= last
        ]
        label = gettext("drift")
    if not reached:
        return None
    title = f"{shift.run.series}: {shift_words(site, []).change(shift)}"
    since = reached[0].id if shift.kind == "drift" else None
    label, colour = f"{'↑' if shift.rose else '↓'} {label}", _COLOURS.get(shift.verdict, INK)
    return Mark(reached[-1].id, label, _SHIFT, shift.measure, colour, title, url, since)


def main_chart(site: Site, trend: Trend) -> Markup:
    """The stylesheet shows one of two drawings. Runs that share one place need only the narrow."""
    narrow = site.chart(replace(trend, size="narrow"))
    return site.chart(trend) + narrow if len(trend.ticks) > 1 else narrow


def _other_keys(timeline: Timeline) -> tuple[list[str], list[str]]:
    """The measures to chart, and the source's own totals, unless those are all there is."""
    found = [pair for run in reversed(timeline.runs) for pair in run.measures.items()]
    keys = [key for key in dict(found) if key != timeline.headline_key][:_MOST_TRENDS]
    measured = {key for key, measure in found if measure.cases} or set(keys)
    return [key for key in keys if key in measured], [key for key in keys if key not in measured]


class _TrendBuilder:
    def __init__(
        self,
        site: Site,
        timeline: Timeline,
        first: Series | None,
        marks: list[Mark],
        stretch: int | None,
    ) -> None:
        self.site, self.timeline, self.scores = site, timeline, ScoreFormat(site.language)
        self.series, self.stretch = _drawn_series(timeline, first), stretch
        self.x = _places([run for run in timeline.runs if run.series in self.series])
        self.steps = max(self.x.values()) + 1
        self.clock = Clock(site.language, self.x)
        self.moments = {run: self.clock.moment(run) for run in timeline.by_id.values()}
        self.marks = [*marks, *self._own_marks()]

    @cached_property
    def ticks(self) -> tuple[tuple[int, str], ...]:
        """Where a day has several places, a short axis gives the time under the date."""
        firsts = {x: run for run, x in reversed(self.x.items())}
        days = {run.started_at.date() for run in firsts.values()}
        timed = len(days) < self.steps and (self.steps <= _MOST_TIMED_TICKS or len(days) < 3)
        return tuple((x, self.clock.tick(run, timed=timed)) for x, run in sorted(firsts.items()))

    def figure(self, quantity: _Quantity, *, main: bool = False, drawn: bool = True) -> TrendFigure:
        measured = [(run, m) for run in reversed(self.timeline.runs) if (m := quantity.read(run))]
        marks = [m for m in self.marks if m.measure == quantity.key or (main and not m.measure)]
        rows = []
        for run, value in measured[: _MOST_ROWS if main else _MOST_SMALL_ROWS]:
            labels = dict.fromkeys(m.label for m in marks if m.run == run.id and not m.since)
            rows.append(replace(self._row(quantity, run, value), marks=tuple(labels)))
        chart = self._chart(quantity, main, marks) if drawn else None
        return TrendFigure(quantity.title, quantity.scorer, chart, rows, len(measured) - len(rows))

    def _chart(self, quantity: _Quantity, main: bool, marks: list[Mark]) -> Markup | None:
        lines = tuple(
            Line(colour, points)
            for colour, series in enumerate(self.series)
            if (points := self._points(quantity, series, main))
        )
        if len({point.x for line in lines for point in line.points}) < (1 if main else 2):
            return None
        site, suite = self.site, self.timeline.suite
        scale = quantity.scorer.scale if quantity.scorer else None
        trend = Trend(quantity.title, lines, self.ticks, self._events(marks), quantity.unit, scale)
        trend = replace(trend, every_point=bool(self.stretch))
        stem = f"trend-{self.stretch}" if self.stretch else "trend"
        file = urls.suite(suite, f"{stem}.{quantity.file}.svg")
        heading = f"{site.config.suite(suite).title or suite}: {quantity.title}"
        link = site.download(trend, file, heading, map(str, self.series))
        if main:
            return main_chart(site, trend) + link
        return site.chart(replace(trend, size="small")) + link

    def _points(self, quantity: _Quantity, series: Series, main: bool) -> tuple[Point, ...]:
        points = []
        for run in self.timeline.series[series]:
            if not (now := quantity.read(run)):
                continue
            first = self.timeline.revisions(run)[0]
            if main and (was := quantity.read(first)) and was.value != now.value:
                points.append(self._point(quantity, first, was, self.x[run], aside=True))
            points.append(self._point(quantity, run, now, self.x[run], aside=bool(run.set_aside)))
        return tuple(points)

    def _point(
        self, quantity: _Quantity, run: Summary, value: Measure, x: int, aside: bool
    ) -> Point:
        row = self._row(quantity, run, value)
        title = f"{run.series}, {self.moments[run]}: {row.value}"
        link = urls.relative(urls.run(run.run), urls.suite(self.timeline.suite))
        if row.detail:
            title += f" ({row.detail})"
        return Point(x, value.value, link, title, value.interval, aside)

    def _row(self, quantity: _Quantity, run: Summary, value: Measure) -> TrendRow:
        if quantity.unit == "ms":
            text = self.site.language.duration(value.value)
        elif quantity.unit == "usd":
            text = self.site.language.money(value.value)
        else:
            text = self.scores.value(value)
        return TrendRow(run, text, self.scores.evidence(value))

    def _own_marks(self) -> Iterator[Mark]:
        """Yield what a run and the one before it show: a new prompt or checker, and the gate."""
        gettext = self.site.language.gettext
        columns = lru_cache(maxsize=1)(self.site.catalog.columns)
        states = {"accepted": gettext("accepted"), "failed": gettext("gate failed")}
        for series in self.series:
            runs = self.timeline.series[series]
            for before, after in pairwise(run for run in runs if not run.set_aside):
                if (version := after.run.prompt_version) != before.run.prompt_version and version:
                    label = gettext("prompt %(version)s", version=version[:16])
                    yield Mark(after.id, label, _PROMPT)
                if before.cases_key != after.cases_key and _checker_changed(
                    columns(before), columns(after)
                ):
                    yield Mark(after.id, gettext("checker changed"), _CHECKER)
            for run in runs:
                if (state := gate_standing(self.site, run).state) in states:
                    yield Mark(run.id, states[state], _GATE)

    def _events(self, marks: list[Mark]) -> tuple[Event, ...]:
        x, here = {run.id: x for run, x in self.x.items()}, urls.suite(self.timeline.suite)
        events = []
        for mark in marks:
            if mark.run in x:
                link, since = mark.url and urls.relative(mark.url, here), x.get(mark.since or "")
                events.append(
                    Event(
                        x[mark.run], mark.label, mark.weight, mark.colour, mark.title, link, since
                    )
                )
        return tuple(dict.fromkeys(events))


def _drawn_series(timeline: Timeline, first: Series | None) -> list[Series]:
    """As many as there are colours: the longest and best, in the order they first ran."""

    def priority(series: Series) -> tuple[bool, int, float]:
        latest, key = timeline.latest[series], timeline.headline_key
        score = latest.measure(key)
        sign = 1 if latest.scorer(key or "").direction == "lower" else -1
        return series != first, -len(timeline.series[series]), sign * score.value if score else 0

    chosen = set(sorted(timeline.series, key=priority)[: len(MARKERS)])
    return [series for series in timeline.series if series in chosen]


def _places(runs: list[Summary]) -> dict[Summary, int]:
    """Return each run's place on the axis. Models of one day and prompt share a place."""
    places: dict[Summary, int] = {}
    x, last_occasion = -1, None
    series_here: set[Series] = set()
    for run in runs:
        occasion = run.started_at.date(), run.run.prompt_version
        if occasion != last_occasion or run.series in series_here:
            x, last_occasion, series_here = x + 1, occasion, set()
        series_here.add(run.series)
        places[run] = x
    return places


def _checker_changed(before: Columns, after: Columns) -> bool:
    was = dict(zip(before.asked, before.checked, strict=True))
    return any(
        was.get(case, now) != now for case, now in zip(after.asked, after.checked, strict=True)
    )


def _metric(site: Site, timeline: Timeline, key: str) -> _Quantity:
    latest, sample = next((run, m) for run in reversed(timeline.runs) if (m := run.measure(key)))
    unit: Unit = "share" if sample.kind == "share" or key == PASS_RATE else "number"
    title = ScoreFormat(site.language, site.config.scoring.metrics).label(key)
    return _Quantity(
        key, slug(key), title, unit, lambda run: run.measure(key), latest.run.scorers.get(key)
    )


def _usage(site: Site) -> list[_Quantity]:
    def reader(name: str, digits: int) -> Callable[[Summary], Measure | None]:
        def read(run: Summary) -> Measure | None:
            value = getattr(run.usage, name)
            return None if value is None else Measure(name, "total", round(value, digits))

        return read

    gettext = site.language.gettext
    return [
        _Quantity(LATENCY, "usage.time", gettext("Median time"), "ms", reader("latency_median", 2)),
        _Quantity(
            "", "usage.steps", gettext("Steps per case"), "number", lambda run: run.usage.steps
        ),
        _Quantity(
            "", "usage.tokens", gettext("Tokens per case"), "number", reader("tokens_per_case", 0)
        ),
        _Quantity(COST, "usage.cost", gettext("Estimated cost"), "usd", reader("cost", 8)),
    ]
