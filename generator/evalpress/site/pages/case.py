"""One case over time: its latest results, and its earlier ones on pages that seldom change."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from math import ceil
from typing import NamedTuple

from evalpress import urls
from evalpress.analysis.outcome import JUDGED, CaseVerdict
from evalpress.analysis.streaks import streak_of
from evalpress.analysis.summary import Series, Summary
from evalpress.analysis.timeline import Appearance, Timeline
from evalpress.schema import digest
from evalpress.site.components.cases import Cell, cell, keeps_flipping
from evalpress.site.components.history import Failing, Period, failing, periods, wrong_try
from evalpress.site.components.lists import ListPage
from evalpress.site.components.media import Gallery, gallery
from evalpress.site.components.texts import Texts
from evalpress.site.context import Site
from evalpress.site.jobs import File, Job, chunks
from evalpress.site.text.excerpt import heading_of
from evalpress.site.wording import SET_ASIDE, Clock

# Every run changes a case's first page, so that page is short. Results leave it in steps.
_LATEST_OF_A_SERIES, _MOST_LATEST = 30, 200
RESULTS_ON_AN_EARLIER_PAGE = 100
_LONGEST_ANSWER, _MOST_MEDIA, _MOST_TRIES = 700, 4, 10


@dataclass(slots=True)
class DistinctAnswer:
    text: str | None  # None if it is withheld
    cut: bool
    latest: Cell
    first: Appearance
    last: Appearance
    times: int
    models: list[str]
    media: Gallery | None
    verdicts: list[tuple[Cell, int]]  # each that it got, with its latest result and how often


class EarlierPage(NamedTuple):
    url: str
    first: Summary
    last: Summary


def jobs(site: Site) -> Iterator[Job]:
    for suite, timeline in site.suites.items():
        cases = timeline.cases
        for chunk in chunks(len(cases)):
            make = partial(_first_pages, site, timeline, cases[chunk])
            yield Job(f"case {suite}/{chunk.start}", site.suite_stamp(suite), make)
        if len(timeline.runs) <= _LATEST_OF_A_SERIES:
            continue
        for case in cases:
            earlier, _ = _split(timeline.runs_with(case))
            for number, runs in enumerate(earlier, 2):
                inputs = digest(site.stamps(*runs))
                make = partial(_earlier_page, site, suite, case, number)
                yield Job(f"earlier {suite}/{number}/{case}", inputs, make)


@lru_cache(maxsize=1)  # neighbouring cases are mostly in the same runs
def _split(history: tuple[Summary, ...]) -> tuple[list[list[Summary]], list[Summary]]:
    """Return the runs of each earlier page of a case, oldest first, and those of its first page.

    The first page has the latest of each series, and apart from them those of its other branches.
    """
    rows: dict[tuple[Series, bool], list[Summary]] = {}
    for run in history:
        rows.setdefault((run.series, run.set_aside == "branch"), []).append(run)
    most = max(min(_LATEST_OF_A_SERIES, _MOST_LATEST // len(rows)), 1)
    step = ceil(most / 3)
    moved: set[Summary] = set()
    for runs in rows.values():
        moved.update(runs[: step * ceil(max(len(runs) - most, 0) / step)])
    earlier, size = [run for run in history if run in moved], RESULTS_ON_AN_EARLIER_PAGE
    pages = [earlier[start : start + size] for start in range(0, len(earlier), size)]
    return pages, [run for run in history if run not in moved]


def _without_branches(runs: Sequence[Summary]) -> Sequence[Summary]:
    """Another branch may never be merged, so it speaks for a case only if nothing else does."""
    return [run for run in runs if run.set_aside != "branch"] or runs


def _in_runs(case: str, runs: Iterable[Summary]) -> list[Appearance]:
    return [(run, run.outcomes[case]) for run in runs]


def _row_name(site: Site, run: Summary) -> Series:
    if run.set_aside == "branch":
        return Series(str(run.series), site.language.gettext(SET_ASIDE["branch"]))
    return run.series


def _first_pages(site: Site, timeline: Timeline, cases: list[str]) -> Iterator[File]:
    suite, clock = timeline.suite, Clock(site.language, timeline.runs)
    for case in cases:
        every, verdicts = timeline.runs_with(case), timeline.verdicts(case)
        earlier, recent_runs = _split(every)
        recent, history = _in_runs(case, recent_runs), _without_branches(every)
        if len(history) < len(every):
            verdicts = {run: verdicts[run] for run in history}
        last = history[-1]
        latest = site.catalog.result(last, last.outcomes[case])
        title, texts = heading_of(latest), Texts(20_000)
        counts = Counter(verdicts.values())
        flaky = [run for run in reversed(history) if verdicts[run] == "flaky"]
        wrong_tries = _in_runs(case, flaky[:_MOST_TRIES])
        sheet = ListPage(recent[::-1], 1, 1 + len(earlier), partial(urls.case, suite, case))
        yield site.render(
            "case.html",
            sheet.url,
            suite=suite,
            section="cases",
            sheet=sheet,
            earlier_pages=[
                EarlierPage(sheet.url_of(number), stretch[0], stretch[-1])
                for number, stretch in enumerate(earlier, 2)
            ],
            clock=clock,
            case=case,
            result=latest,
            title=title,
            question=None if title == latest.input else texts.show(latest.input),
            expected=texts.show(latest.expected),
            attachments=gallery(site, latest.attachments),
            expected_media=gallery(site, latest.expected_media),
            latest_url=site.result_url(last, last.outcomes[case]),
            results=len(history),
            branch_results=len(every) - len(history),
            dropped=not any(case in run.outcomes for run in timeline.latest.values())
            and not last.set_aside,
            passes=counts["pass"] + counts["flaky"],
            judged=sum(counts[verdict] for verdict in JUDGED),
            failing=_failing(site, timeline, verdicts, case),
            second_tries=len(flaky),
            wrong_tries=[wrong_try(site, one, _LONGEST_ANSWER) for one in wrong_tries],
            flipping=keeps_flipping(case, verdicts),
            edited=timeline.was_edited(case, history),
            **_results(site, recent),
        )


def _earlier_page(site: Site, suite: str, case: str, number: int) -> Iterator[File]:
    """It may read only its own results, which are its job's inputs."""
    timeline = site.suites[suite]
    runs = _split(timeline.runs_with(case))[0][number - 2]
    stretch, own = _in_runs(case, runs), _without_branches(runs)
    yield site.render(
        "case_earlier.html",
        urls.case(suite, case, number),
        suite=suite,
        section="cases",
        clock=Clock(site.language, runs),
        case=case,
        title=heading_of(site.catalog.result(own[-1], own[-1].outcomes[case])),
        results=len(stretch),
        first=runs[0],
        last=runs[-1],
        edited=timeline.was_edited(case, own),
        before_url=urls.case(suite, case, number - 1) if number > 2 else None,
        **_results(site, stretch),
    )


def _results(site: Site, stretch: Sequence[Appearance]) -> dict[str, object]:
    """Return what a page shows of some results: the verdicts by date, and the distinct answers."""
    by_series: dict[Series, list[Appearance]] = {}
    for run, outcome in stretch:
        by_series.setdefault(_row_name(site, run), []).append((run, outcome))
    dated: dict[Series, list[Period]] = {}
    strips: dict[Series, list[Cell]] = {}  # for projects' own templates
    cells: dict[Summary, Cell] = {}
    for series, some in sorted(by_series.items(), key=lambda row: str(row[0])):
        dated[series] = periods(site, some)
        strips[series] = [shown for period in dated[series] for shown in period.cells]
        cells.update(zip((run for run, _ in some), strips[series], strict=True))
    return {"periods": dated, "strips": strips, "answers": _answers(site, stretch[::-1], cells)}


def _failing(
    site: Site, timeline: Timeline, verdicts: Mapping[Summary, CaseVerdict], case: str
) -> dict[Series, Failing]:
    """Return the streak of each model whose latest verdict, outside previews, is a failure.

    A case that was dropped from the suite is failing no longer.
    """
    latest = {
        run.series: run
        for run, verdict in verdicts.items()
        if verdict in JUDGED and run.set_aside != "branch"
    }
    streaks = {}
    for series, run in latest.items():
        is_asked = case in timeline.latest[series].outcomes or run.set_aside
        if is_asked and verdicts[run] == "fail":
            streak = streak_of(timeline, run, case)
            if shown := failing(site, streak, case):
                streaks[series] = shown
    return streaks


def _answers(
    site: Site, newest_first: Sequence[Appearance], cells: dict[Summary, Cell]
) -> list[DistinctAnswer]:
    alike: dict[str, list[Appearance]] = {}
    for run, outcome in newest_first:
        if outcome.answer_key:
            alike.setdefault(outcome.answer_key, []).append((run, outcome))
    return [_answer(site, same, cells) for same in alike.values()]


def _answer(site: Site, same: list[Appearance], cells: dict[Summary, Cell]) -> DistinctAnswer:
    result = site.catalog.result(*same[0])
    text = result.final_output()
    by_verdict: dict[str, list[Cell]] = {}
    for run, outcome in same:
        shown = cells[run]
        if shown.flaky:  # this is the answer of its second try, which passed
            shown = cell(site, run, outcome._replace(flaky=False), "")
        by_verdict.setdefault(shown.text, []).append(shown)
    latest = next(iter(by_verdict.values()))[0]
    return DistinctAnswer(
        verdicts=[(alike[0], len(alike)) for alike in by_verdict.values()],
        text=text and text[:_LONGEST_ANSWER],
        cut=len(text or "") > _LONGEST_ANSWER,
        latest=latest,
        first=same[-1],
        last=same[0],
        times=len(same),
        models=list(dict.fromkeys(str(_row_name(site, run)) for run, _ in same)),
        media=gallery(site, result.output_media, _MOST_MEDIA),
    )
