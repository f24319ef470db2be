"""A case through time: since when it fails, its dated verdicts, and its wrong first tries."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from evalpress.analysis.streaks import Streak
from evalpress.analysis.summary import Summary
from evalpress.analysis.timeline import Appearance
from evalpress.phrases import say_failure
from evalpress.site.components.cases import Cell, cell
from evalpress.site.context import Site
from evalpress.site.text.excerpt import excerpt

_MOST_DAYS = 14  # a strip with more is dated by the month


class Visit(NamedTuple):
    summary: Summary
    url: str  # of the case's result in that run


@dataclass(frozen=True, slots=True)
class Failing:
    first: Visit
    failures: int
    last_pass: Visit | None
    is_one_day: bool  # the dates alone would not tell the two runs apart


class Period(NamedTuple):
    label: str
    cells: list[Cell]


class WrongTry(NamedTuple):
    visit: Visit
    answer: str | None  # None where it was withheld or not recorded
    why: str


def failing(site: Site, streak: Streak | None, case: str) -> Failing | None:
    """Return the streak with its links; None if it is only the case's first verdict."""
    if streak is None or (streak.failures == 1 and streak.last_pass is None):
        return None
    first, passed = streak.first, streak.last_pass
    return Failing(
        Visit(first, site.result_url(first, first.outcomes[case])),
        streak.failures,
        Visit(passed, site.result_url(passed, passed.outcomes[case])) if passed else None,
        passed is not None and passed.started_at.date() == first.started_at.date(),
    )


def periods(site: Site, history: Sequence[Appearance]) -> list[Period]:
    """Return the results, oldest first, by day or by month."""
    date = site.language.date
    days = {run.started_at.date() for run, _ in history}
    heading = "MMMd" if days and min(days).year == max(days).year else "yMMMd"
    if len(days) > _MOST_DAYS:
        heading = "yMMM"
    found = []
    for label, some in groupby(history, lambda one: date(one[0].started_at, heading)):
        cells = [cell(site, run, outcome, date(run.started_at)) for run, outcome in some]
        found.append(Period(label, cells))
    return found


def wrong_try(site: Site, appearance: Appearance, longest: int) -> WrongTry:
    """Return what a flaky result answered before it passed."""
    visit = Visit(appearance[0], site.result_url(*appearance))
    tries = site.catalog.result(*appearance).attempts
    wrong = next((one for one in tries if one.status in ("fail", "error")), None)
    if wrong is None:
        return WrongTry(visit, None, "")
    failed = next((check for check in wrong.checks if check.passed is False), None)
    why = say_failure(failed, site.language) if failed else wrong.error
    answer = wrong.final_output()
    return WrongTry(visit, answer and excerpt(answer, longest), excerpt(why, 160))
