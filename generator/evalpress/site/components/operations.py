"""Time, tokens, cost and failures, by feature, provider and model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evalpress import urls
from evalpress.analysis.score_format import ScoreFormat
from evalpress.analysis.summary import Summary
from evalpress.analysis.timeline import Timeline
from evalpress.analysis.usage import (
    EVENTS,
    Amount,
    Event,
    Trouble,
    Usage,
    asked,
    feature_of,
    grouped,
    trouble_of,
)
from evalpress.i18n import N_, Language
from evalpress.schema import Result, Run, RunHeader
from evalpress.site.components.lists import RunLists
from evalpress.site.components.tables import Figure, Table, TableRow, rate_figure
from evalpress.site.context import Site
from evalpress.site.text.excerpt import excerpt

_MOST_ROWS = 100
_RESULTS_AT_ONCE = 5000  # a very large run would not fit in memory twice
_PERCENTILES = {50: N_("Median time"), 90: N_("p90"), 95: N_("p95")}
_AMOUNTS: dict[Amount, str] = {
    "input_tokens": N_("Tokens in"),
    "output_tokens": N_("Tokens out"),
    "tokens": N_("Tokens"),
    "cost": N_("Estimated cost"),
}
_EVENTS: dict[Event, str] = {
    "retry": N_("Retried"),
    "invalid_schema": N_("Invalid schema"),
    "fallback": N_("Fallback"),
}
_TROUBLES: dict[Trouble, str] = {
    "network": N_("Network failures"),
    "other_error": N_("Other errors"),
    "fallback": N_("Fallbacks"),
    "invalid_schema": N_("Invalid schema"),
    "wrong_content": N_("Wrong content"),
}

_WAYS = {
    "model": (N_("By model"), N_("Model")),
    "provider": (N_("By provider"), N_("Provider")),
    "feature": (N_("By feature"), N_("Feature")),
}


@dataclass(frozen=True)
class Group:
    """A row of each table. Its numbers lead to its `results`, or else to its `sources`."""

    name: str
    operations: Usage
    results: Sequence[Result] = ()
    sources: Sequence[tuple[str, str]] = ()
    detail: str = ""


@dataclass(frozen=True)
class Breakdown:
    title: str
    tables: list[Table]


@dataclass(frozen=True)
class OperationTables:
    language: Language
    lists: RunLists | None = None

    def breakdown(self, title: str, corner: str, groups: Sequence[Group]) -> Breakdown:
        gettext, shown = self.language.gettext, groups[:_MOST_ROWS]
        names = [Figure(g.name, self._link(g, lambda _: True), g.detail) for g in shown]

        def table(
            title: str, columns: Sequence[str], cells: Callable[[Group], list[Figure]]
        ) -> Table:
            rows = [
                TableRow(name, cells(g), g.sources if len(g.sources) > 1 else ())
                for name, g in zip(names, shown, strict=True)
            ]
            headers = [gettext(column) for column in columns]
            return Table(title, corner, headers, rows, len(groups) - len(shown)).trimmed()

        usage = (*_PERCENTILES.values(), *_AMOUNTS.values())
        tables = [
            table(gettext("Time, tokens and cost"), usage, self._usage),
            table(gettext("Rates"), [*_EVENTS.values()], self._rates),
        ]
        if any(group.operations.eventful for group in groups):
            tables.append(table(gettext("What went wrong"), [*_TROUBLES.values()], self._troubles))
        return Breakdown(title, [table for table in tables if table.columns])

    def _usage(self, group: Group) -> list[Figure]:
        found, language = group.operations, self.language

        def over(known: int) -> str:
            partly = 0 < known < found.cases
            return language.ngettext("%(num)s case", "%(num)s cases", known) if partly else ""

        figures = []
        for percent in _PERCENTILES:
            detail = over(len(found.times)) if percent == 50 else ""  # once is enough
            figures.append(Figure(language.duration(found.latency(percent)), None, detail))
        split = found.known["input_tokens"] == found.known["output_tokens"] == found.known["tokens"]
        for name in _AMOUNTS:
            spell = language.money if name == "cost" else language.number
            figure = Figure(spell(found.sums.get(name)), None, over(found.known[name]))
            figures.append(Figure() if name == "tokens" and split else figure)
        return figures

    def _rates(self, group: Group) -> list[Figure]:
        scores, figures = ScoreFormat(self.language), []
        for event, label in _EVENTS.items():
            rate = group.operations.rate(event)
            url = self._link(group, EVENTS[event], label) if rate and rate.part else None
            figures.append(rate_figure(scores, rate, url))
        return figures

    def _troubles(self, group: Group) -> list[Figure]:
        def figure(trouble: Trouble, label: str) -> Figure:
            count = group.operations.count(trouble)
            url = self._link(group, lambda r: trouble_of(r) == trouble, label) if count else None
            return Figure(self.language.number(count), url)

        return [figure(*pair) for pair in _TROUBLES.items()]

    def _link(self, group: Group, keep: Callable[[Result], object], label: str = "") -> str | None:
        if self.lists is None:
            return group.sources[0][1] if len(group.sources) == 1 else None
        about = self.language.gettext(label) if label else ""
        return self.lists.link([r for r in group.results if keep(r)], group.name, about)


@dataclass(frozen=True)
class OperationsPanel:
    breakdowns: list[Breakdown]  # the first is open, and the others are folded
    eventful: bool
    lists: RunLists | None = None


def of_run(site: Site, summary: Summary, run: Run) -> OperationsPanel | None:
    gettext, results = site.language.gettext, asked(run.cases)

    def group(name: str, members: Sequence[Result]) -> Group:
        operations = Usage()
        operations.add(members)
        return Group(name, operations, members)

    whole = group(gettext("The whole run"), results)
    if not _has_figures(whole.operations):
        return None
    lists = RunLists(site, summary, "operations", gettext("Operations"))
    builder = OperationTables(site.language, lists)
    breakdowns = [builder.breakdown("", "", [whole])]
    for way, key in reversed(_keys(run).items()):
        if len(groups := grouped(results, key)) > 1:
            rows = [
                group(name or gettext("Not stated"), members) for name, members in groups.items()
            ]
            breakdowns.append(_breakdown(builder, way, rows))
    return OperationsPanel(breakdowns, whole.operations.eventful, lists)


def of_models(site: Site, timeline: Timeline) -> OperationsPanel | None:
    """Each model's latest run."""
    gettext = site.language.gettext
    pools: dict[str, dict[str | None, tuple[Usage, list[tuple[str, str]]]]] = {
        way: {} for way in _WAYS
    }
    for series, summary in timeline.latest.items():
        if not _has_figures(summary.usage):
            continue
        source = excerpt(str(series), 60), f"{urls.run(summary.run)}#operations"
        pools["model"][str(series)] = summary.usage, [source]
        for start in range(0, summary.outcome_count, _RESULTS_AT_ONCE):
            results = asked(site.catalog.results(summary, start, start + _RESULTS_AT_ONCE))
            for way in ("provider", "feature"):
                for name, members in grouped(results, _keys(summary.run)[way]).items():
                    operations, sources = pools[way].setdefault(name, (Usage(), []))
                    operations.add(members)
                    if source not in sources:
                        sources.append(source)
    breakdowns = []
    for way, pool in pools.items():
        rows = [
            Group(name or gettext("Not stated"), found, (), sources, _cases(site, found))
            for name, (found, sources) in pool.items()
        ]
        if pool.keys() - {None}:
            breakdowns.append(_breakdown(OperationTables(site.language), way, rows))
    eventful = any(found.eventful for found, _ in pools["model"].values())
    return OperationsPanel(breakdowns, eventful) if breakdowns else None


def _keys(run: RunHeader) -> dict[str, Callable[[Result], str | None]]:
    return {
        "model": lambda r: r.answered_by or (None if r.fallback else run.model),
        "provider": lambda r: r.dimensions.get("provider", run.provider),
        "feature": feature_of,
    }


def _breakdown(builder: OperationTables, way: str, groups: Sequence[Group]) -> Breakdown:
    title, corner = map(builder.language.gettext, _WAYS[way])
    return builder.breakdown(title, corner, groups)


def _has_figures(operations: Usage) -> bool:
    return bool(operations.times or operations.sums) or operations.eventful


def _cases(site: Site, operations: Usage) -> str:
    return site.language.ngettext("%(num)s result", "%(num)s results", operations.cases)
