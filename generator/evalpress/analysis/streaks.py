"""Since when a case has been failing."""

from collections.abc import Iterator
from typing import NamedTuple

from evalpress.analysis.summary import Summary
from evalpress.analysis.timeline import Timeline


class Streak(NamedTuple):
    """A case's failures in a row. An error or a gap between them neither ends nor lengthens it."""

    first: Summary
    failures: int
    last_pass: Summary | None


def streak_of(timeline: Timeline, summary: Summary, case: str) -> Streak | None:
    """Return the streak that ends in this run; None if the case doesn't fail in it."""
    if summary.outcomes[case].status != "fail":
        return None
    first, failures = summary, 1
    for run in _runs_leading_to(timeline, summary):
        verdict = timeline.verdict(run, case)
        if verdict in ("pass", "flaky"):
            return Streak(first, failures, run)
        if verdict == "fail":
            first, failures = run, failures + 1
    return Streak(first, failures, None)


def _runs_leading_to(timeline: Timeline, summary: Summary) -> Iterator[Summary]:
    """Yield the earlier runs of its series, newest first, without those of other previews.

    A superseded scoring has none, since theirs may come from a later checker.
    """
    if timeline.newest(summary) is summary:
        for run in reversed(timeline.earlier(summary)):
            if not run.set_aside or run.run.branch == summary.run.branch:
                yield run
