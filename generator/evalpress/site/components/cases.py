"""A result as a line in a list or a cell in a strip, and a case through a suite's runs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from evalpress.analysis.comparison import change_of
from evalpress.analysis.measures import PASS_RATE, POINTS
from evalpress.analysis.outcome import JUDGED, CaseVerdict, Outcome
from evalpress.analysis.score_format import ScoreFormat
from evalpress.analysis.summary import Series, Summary
from evalpress.phrases import say_failure
from evalpress.schema import Check, Result, Status
from evalpress.site.context import Site
from evalpress.site.text.excerpt import excerpt, title_of
from evalpress.site.wording import GLYPHS

_WORST_FIRST = {"fail": 0, "error": 1, "unscored": 2, "pass": 2, "skipped": 3}

RECENT, _FLIPS = 10, 3


class Cell(NamedTuple):
    url: str
    status: Status
    text: str  # the verdict's sign, or the score where there is no verdict
    about: str  # what tells it from the others in its strip
    flaky: bool = False


@dataclass(frozen=True)
class CaseLine:
    id: str
    url: str
    status: Status
    title: str
    detail: str  # why it failed, in a line
    score: str


def case_line(
    site: Site, summary: Summary, outcome: Outcome, result: Result | None = None
) -> CaseLine:
    result = result or site.catalog.result(summary, outcome)
    detail = failure_of(site, result)
    if outcome.known == "known":
        detail = (site.language.gettext("Known failure.") + " " + detail).strip()
    return CaseLine(
        id=outcome.id,
        url=site.result_url(summary, outcome),
        status=outcome.status,
        title=title_of(result),
        detail=detail,
        score=score_text(site, outcome, summary.headline_key),
    )


def cell(site: Site, summary: Summary, outcome: Outcome, about: str) -> Cell:
    text = GLYPHS[outcome.status]
    if outcome.status == "unscored" and summary.headline_key:
        value = outcome.metric(summary.headline_key)
        if value is not None:
            text = site.language.number(value, "0.##")
    if outcome.flaky:
        text = GLYPHS["fail"] + text
    return Cell(site.result_url(summary, outcome), outcome.status, text, about, outcome.flaky)


def failure_of(site: Site, result: Result) -> str:
    if result.status == "error":
        return excerpt(result.error, 160)
    # A turn's own check gives the cause; the result's check for that turn only counts them.
    for number, turn in enumerate(result.turns, 1):
        if cause := _first_failure(site, turn.checks):
            where = site.language.gettext("Turn %(num)s", num=number)
            return excerpt(f"{where}: {cause}" if len(result.turns) > 1 else cause, 160)
    return excerpt(_first_failure(site, result.checks), 160)


def _first_failure(site: Site, checks: list[Check]) -> str:
    failed = next((check for check in checks if check.passed is False), None)
    return say_failure(failed, site.language) if failed else ""


def score_text(site: Site, outcome: Outcome, key: str | None) -> str:
    """Return the case's part in the measure `key`; empty if its verdict says it all."""
    amount = ScoreFormat(site.language).amount
    if key == POINTS and outcome.points:
        won, possible = outcome.points
        return f"{amount(won)}/{amount(possible)}"
    if key is None or key in (PASS_RATE, POINTS):
        return ""
    value = outcome.metric(key)
    return "" if value is None else amount(value)


def oriented_score(summary: Summary, outcome: Outcome) -> float | None:
    """Return the case's part in the headline, negated where lower is better."""
    key = summary.headline_key
    if key is None:
        return None
    if key == POINTS:
        won, possible = outcome.points or (0, 0)
        return won / possible if possible else None
    value = outcome.metric(key)
    if value and summary.scorer(key).direction == "lower":
        return -value
    return value


def worst_first(summary: Summary, outcomes: Iterable[Outcome]) -> list[Outcome]:
    def rank(outcome: Outcome) -> tuple[int, bool, float]:
        value = oriented_score(summary, outcome)
        return _WORST_FIRST[outcome.status], value is None, value or 0

    return sorted(outcomes, key=rank)


def keeps_flipping(case: str, verdicts: Mapping[Summary, CaseVerdict]) -> bool:
    """For some model, the verdict turned three times in its last ten runs that count."""
    by_series: dict[Series, list[Summary]] = {}
    for run, verdict in verdicts.items():
        if verdict in JUDGED and not run.set_aside:
            by_series.setdefault(run.series, []).append(run)
    for runs in by_series.values():
        pairs = pairwise(run.outcomes[case] for run in runs[-RECENT:])
        changes = [change_of(was, now) for was, now in pairs if was.status != now.status]
        if changes.count("fixed") + changes.count("broken") >= _FLIPS:
            return True
    return False
