"""A suite's cases, in a grid against its recent runs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from evalpress import urls
from evalpress.analysis.outcome import JUDGED
from evalpress.analysis.summary import Series, Summary
from evalpress.analysis.timeline import Timeline
from evalpress.site.components.cases import (
    Cell,
    cell,
    keeps_flipping,
)
from evalpress.site.components.history import WrongTry, wrong_try
from evalpress.site.components.lists import ListPage, paginate
from evalpress.site.context import Site
from evalpress.site.jobs import File, Job
from evalpress.site.text.excerpt import title_of
from evalpress.site.wording import Clock

_COLUMNS, _MOST_MODELS, _CELLS_PER_PAGE, _MOST_ROWS = 20, 60, 4000, 250
_MOST_FLAKY = 10


@dataclass(frozen=True)
class GridRow:
    case: str
    title: str
    category: str | None
    flipping: bool
    cells: list[Cell | None]
    second_tries: int = 0  # the passes that came only when it was asked again


@dataclass(frozen=True)
class FlakyCase:
    case: str
    title: str
    second_tries: int
    judged: int
    latest: WrongTry


def jobs(site: Site) -> Iterator[Job]:
    for suite, timeline in site.suites.items():
        yield Job(f"cases {suite}", site.suite_stamp(suite), partial(_grid_pages, site, timeline))


def _grid_pages(site: Site, timeline: Timeline) -> Iterator[File]:
    each = max(_COLUMNS // len(timeline.series), 1)
    models = {
        series: runs[-each:] for series, runs in list(timeline.series.items())[-_MOST_MODELS:]
    }
    columns = [run for runs in models.values() for run in runs]
    size = min(_CELLS_PER_PAGE // len(columns), _MOST_ROWS)
    for sheet in paginate(timeline.cases, size, partial(urls.cases, timeline.suite)):
        yield _grid_page(site, timeline, sheet, models, columns)


def _grid_page(
    site: Site,
    timeline: Timeline,
    sheet: ListPage[str],
    models: dict[Series, list[Summary]],
    columns: Sequence[Summary],
) -> File:
    rows = []
    for case in sheet.items:
        verdicts, last = timeline.verdicts(case), timeline.runs_with(case)[-1]
        latest = site.catalog.result(last, last.outcomes[case])
        cells = [
            cell(site, run, o, "") if (o := run.outcomes.get(case)) else None for run in columns
        ]
        title, flipping = title_of(latest, 90), keeps_flipping(case, verdicts)
        second_tries = list(verdicts.values()).count("flaky")
        rows.append(GridRow(case, title, latest.category, flipping, cells, second_tries))
    return site.render(
        "cases.html",
        sheet.url,
        suite=timeline.suite,
        section="cases",
        timeline=timeline,
        sheet=sheet,
        models=models,
        columns=columns,
        rows=rows,
        flakiest=_flakiest(site, timeline) if sheet.number == 1 else [],
        clock=Clock(site.language, columns),
        statuses={shown.status for row in rows for shown in row.cells if shown},
    )


def _flakiest(site: Site, timeline: Timeline) -> list[FlakyCase]:
    """Return the cases that most often passed only on a second try; among equals, the latest."""
    runs = [run for run in reversed(timeline.runs) if run.has_flaky]
    counts = Counter(case for run in runs for case, o in run.outcomes.items() if o.flaky)
    flakiest = []
    for case, second_tries in counts.most_common(_MOST_FLAKY):
        verdicts, last = timeline.verdicts(case), timeline.runs_with(case)[-1]
        run = next(run for run in reversed(verdicts) if verdicts[run] == "flaky")
        latest = run, run.outcomes[case]
        title = title_of(site.catalog.result(last, last.outcomes[case]), 90)
        judged = sum(verdict in JUDGED for verdict in verdicts.values())
        flakiest.append(FlakyCase(case, title, second_tries, judged, wrong_try(site, latest, 200)))
    return flakiest
