"""The runs of a suite in order: series, revisions, and what came before each run."""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain

from evalpress.analysis.measures import PASS_RATE, POINTS
from evalpress.analysis.outcome import CaseVerdict, Outcome
from evalpress.analysis.summary import VERDICTS, Series, Summary

Appearance = tuple[Summary, Outcome]  # a case in a run


class Timeline:
    """One suite. `runs` has the newest revision of each run, oldest run first."""

    def __init__(self, suite: str, summaries: Iterable[Summary]) -> None:
        self.suite = suite
        self.by_id = {summary.id: summary for summary in summaries}
        families: dict[str, list[Summary]] = {}
        for summary in self.by_id.values():
            families.setdefault(self.lineage(summary)[-1], []).append(summary)
        for family in families.values():
            family.sort(key=lambda s: (len(self.lineage(s)), s.run.scored_at or s.started_at, s.id))
        self._revisions = {s.id: family for family in families.values() for s in family}
        self.runs = sorted((family[-1] for family in families.values()), key=self.order)
        self.series: dict[Series, list[Summary]] = {}
        self._place: dict[str, int] = {}
        self._runs_by_keys: dict[frozenset[str], tuple[Summary, ...]] = {}
        for summary in self.runs:
            series = self.series.setdefault(summary.series, [])
            self._place[summary.id] = len(series)
            series.append(summary)

    def order(self, summary: Summary) -> tuple[object, ...]:
        return summary.started_at, summary.run.sequence, self.lineage(summary)[-1]

    def lineage(self, summary: Summary) -> list[str]:
        """The run's id, then the ids of those it supersedes: where its side files may be."""
        ids = [summary.id]
        while (
            (run := self.by_id.get(ids[-1])) and (elder := run.run.supersedes) and elder not in ids
        ):
            ids.append(elder)
        return ids

    def revisions(self, summary: Summary) -> list[Summary]:
        """Every scoring of these answers, oldest first."""
        return self._revisions[summary.id]

    def newest(self, summary: Summary) -> Summary:
        return self.revisions(summary)[-1]

    def earlier(self, summary: Summary) -> list[Summary]:
        """The runs of its series before it, set aside or not."""
        newest = self.newest(summary)
        return self.series[newest.series][: self._place[newest.id]]

    def previous(self, summary: Summary) -> Summary | None:
        """The last run of its series before it that may set a baseline."""
        before = next((s for s in reversed(self.earlier(summary)) if not s.set_aside), None)
        if before is None or summary is self.newest(summary):
            return before
        # A superseded scoring is set against the scoring of its own time.
        checkers = {outcome.checker for outcome in summary.outcomes.values()}
        return max(
            reversed(self.revisions(before)),
            key=lambda s: sum(outcome.checker in checkers for outcome in s.outcomes.values()),
        )

    @cached_property
    def cases(self) -> list[str]:
        """Every case that any run has or had, those of the newest run first."""
        return list(dict.fromkeys(chain.from_iterable(self._case_sets.values())))

    def runs_with(self, case: str) -> tuple[Summary, ...]:
        """The runs that have the case, oldest first."""
        keys = frozenset(key for key, cases in self._case_sets.items() if case in cases)
        if keys not in self._runs_by_keys:
            self._runs_by_keys[keys] = tuple(run for run in self.runs if run.cases_key in keys)
        return self._runs_by_keys[keys]

    def verdicts(self, case: str) -> dict[Summary, CaseVerdict]:
        """The case's verdict in each run that has it, oldest first, without loading the runs."""
        places = {key: cases[case][0] for key, cases in self._case_sets.items() if case in cases}
        return {run: VERDICTS[run.verdicts[places[run.cases_key]]] for run in self.runs_with(case)}

    def verdict(self, run: Summary, case: str) -> CaseVerdict | None:
        """None if this one of `runs` lacks the case."""
        found = self._case_sets[run.cases_key].get(case)
        return VERDICTS[run.verdicts[found[0]]] if found else None

    def was_edited(self, case: str, runs: Iterable[Summary]) -> bool:
        """Whether the question or the expectation differs among these runs that have the case."""
        keys = {run.cases_key for run in runs}
        return len({self._case_sets[key][case][1] for key in keys}) > 1

    @cached_property
    def _case_sets(self) -> dict[str, dict[str, tuple[int, str]]]:
        """By `cases_key`, newest first: each case's place in `verdicts`, and its `case_key`."""
        sets: dict[str, dict[str, tuple[int, str]]] = {}
        for run in reversed(self.runs):
            if run.cases_key not in sets:
                places = {case: place for place, case in enumerate(sorted(run.outcomes))}
                sets[run.cases_key] = {
                    case: (places[case], outcome.case_key) for case, outcome in run.outcomes.items()
                }
        return sets

    @cached_property
    def latest(self) -> dict[Series, Summary]:
        """Each series' newest run that counts, or its newest run if none does."""
        return {
            series: next((s for s in reversed(runs) if not s.set_aside), runs[-1])
            for series, runs in self.series.items()
        }

    @cached_property
    def headline_key(self) -> str | None:
        """The suite's main number: that of its newest run that has one."""
        runs = [s for s in self.runs if not s.set_aside] or self.runs
        keys = [s.headline_key for s in reversed(runs) if s.headline_key]
        if keys and keys[0] == PASS_RATE and POINTS in keys:
            return POINTS
        return keys[0] if keys else None


def timelines(summaries: Iterable[Summary]) -> dict[str, Timeline]:
    suites: dict[str, list[Summary]] = {}
    for summary in summaries:
        suites.setdefault(summary.run.suite, []).append(summary)
    return {suite: Timeline(suite, suites[suite]) for suite in sorted(suites)}


def current_runs(suites: dict[str, Timeline]) -> list[Summary]:
    """The newest revision of every run of every suite, oldest run first."""
    runs = [summary for timeline in suites.values() for summary in timeline.runs]
    return sorted(runs, key=lambda summary: suites[summary.run.suite].order(summary))
