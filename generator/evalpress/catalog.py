"""The one way to read the history: with its revisions, side files, renames and prices."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from evalpress.analysis.columns import AMOUNTS, Columns, sharing_names
from evalpress.analysis.differences import Differences, between_runs, is_same_commit
from evalpress.analysis.measures import POINTS
from evalpress.analysis.outcome import Outcome
from evalpress.analysis.shifts import Finding, Shift, ShiftGroup, find_shifts, search_window
from evalpress.analysis.summary import Precedent, Summary, summarise, with_costs
from evalpress.analysis.timeline import Timeline, current_runs, timelines
from evalpress.config import Config, load_config
from evalpress.errors import UserError, did_you_mean
from evalpress.history import History, RunFile, codec
from evalpress.history.hashes import FileHashes
from evalpress.history.listing import Listing
from evalpress.resources import ProjectDir
from evalpress.run_cache import CachedRun, RunCache
from evalpress.schema import Result, Run, Side
from evalpress.schema.tombstone import Tombstone

AnySide = TypeVar("AnySide", bound=Side)
_RUNS_SEARCHED_FOR_WORTHS = 10
_MOST_RUNS_LOADED = 64
_SMALL_RUN_BYTES = 2_000_000


class Catalog:
    """The history as it was when first read. After a write, make a new one."""

    def __init__(self, project: ProjectDir, config: Config | None = None) -> None:
        self.project = project
        self.config = load_config(project) if config is None else config
        self.history = History(project)
        self._cache = RunCache(project, self.config, self._read)
        self._shifts: dict[str, list[Shift]] = {}

    @cached_property
    def summaries(self) -> list[Summary]:
        """Every stored run, superseded scorings included, in order of id."""
        return list(self._runs)

    @cached_property
    def suites(self) -> dict[str, Timeline]:
        """Each suite's runs, by the suite's name."""
        return timelines(self.summaries)

    @cached_property
    def tombstones(self) -> list[Tombstone]:
        """What is left of the runs that were removed."""
        return self._listing.tombstones

    def timeline(self, summary: Summary) -> Timeline:
        """The runs of this run's suite."""
        return self.suites[summary.run.suite]

    def find(self, name: str, suite: str | None = None, model: str | None = None) -> Summary:
        """The run that `name` refers to: an id, a unique prefix of one, a commit or `latest`."""
        if suite is not None or model is not None:
            self.select(suite=suite, model=model)  # refuses a name that no run has
        suites = {key: runs for key, runs in self.suites.items() if suite in (None, key)}
        return find_run(suites, name, model)

    def select(
        self, *, suite: str | None = None, model: str | None = None, revisions: bool = False
    ) -> list[Summary]:
        """Runs, oldest first. With `revisions`, the earlier scorings of each come before it."""
        _require("suite", suite, self.suites)
        runs = [run for run in current_runs(self.suites) if suite in (None, run.run.suite)]
        _require("model", model, {run.series.model for run in runs})
        runs = [run for run in runs if model in (None, run.series.model)]
        if revisions:
            return [scoring for run in runs for scoring in self.timeline(run).revisions(run)]
        return runs

    def run(self, summary: Summary) -> Run:
        """The whole run, with later judgments and each result's cost filled in.

        Its names are the stored ones, on which addresses depend. The summary has today's.
        """
        return self._read(self.history.file(summary.run))

    def stored(self, summary: Summary) -> Run:
        """The run just as it is on disk, for code that derives another stored file from it."""
        return self.history.file(summary.run).load()

    def result(self, summary: Summary, outcome: Outcome) -> Result:
        """One result of `run(summary)`, without reading the others."""
        return self._runs[summary].result(outcome.place)

    def results(
        self, summary: Summary, start: int = 0, stop: int | None = None
    ) -> Iterator[Result]:
        """A stretch of the results of `run(summary)`, read one at a time."""
        return self._runs[summary].results(start, stop)

    def release_outcomes(self) -> None:
        """If many runs' outcomes are loaded, drop them. They load again when they are used."""
        loaded = [summary for summary in self.summaries if "outcomes" in vars(summary)]
        if len(loaded) > _MOST_RUNS_LOADED:
            for summary in loaded:
                del summary.outcomes

    def differences(self, before: Summary, after: Summary) -> Differences:
        """What differs between two runs, with the broken cases grouped by what they share."""
        return between_runs(before, after, self.config, self.result)

    def columns(self, summary: Summary) -> Columns:
        """The run's numbers by case, which load many times faster than its outcomes."""
        return self._runs[summary].columns()

    def shifts(self, suite: str) -> list[Shift]:
        """The suite's lasting shifts, oldest first."""
        if suite not in self._shifts:
            self._shifts[suite] = find_shifts(self.suites[suite], self._search)
        return self._shifts[suite]

    def shift_differences(self, group: ShiftGroup) -> Differences:
        """What differs across a shift. Broken cases say nothing about a time or a cost."""
        if all(shift.measure in AMOUNTS for shift in group.shifts):
            return between_runs(group.previous, group.last, self.config)
        return self.differences(group.previous, group.last)

    def side(self, summary: Summary, kind: type[AnySide]) -> AnySide | None:
        """A file beside the run, or beside a run that it supersedes."""
        lineage = self.timeline(summary).lineage(summary)
        return self.history.read_side(summary.run.suite, lineage, kind)

    def sides(self, summary: Summary, kind: type[AnySide]) -> list[AnySide]:
        """Like `side`, but one file for each tag: `<run>.<tag>.<kind>.json`, or no tag."""
        beside = self._listing.sides_by_family.get(self._runs[summary].file.family, ())
        if not beside:
            return []
        paths: dict[str, Path] = {}
        for run_id in self.timeline(summary).lineage(summary):
            for path in beside:
                owner, _, ending = path.name.partition(".")
                if owner == run_id and path.name.endswith(f".{kind.kind}.json"):
                    paths.setdefault(ending, path)
        return [codec.decode(kind, path.read_bytes(), path) for path in paths.values()]

    def note(self, summary: Summary) -> str | None:
        """The author's Markdown beside the run, or beside a run that it supersedes."""
        return self.history.read_note(summary.run.suite, self.timeline(summary).lineage(summary))

    def stamp(self, summary: Summary) -> str:
        """A hash that changes when the run, a file beside it or the way it is read does."""
        return self._runs[summary].key

    def summarise_new(self, run: Run) -> Summary:
        """The summary of a run on its way in, without reading the whole history."""
        summary = summarise(run, self.config)
        if not (summary.unweighted and any(result.max is not None for result in run.cases)):
            return summary
        folder = self.history.file(run).path.parent
        now = Catalog(self.project, self.config)  # this one may have been read before other writes
        files = [f for f in now._listing.files if f.path.parent == folder and f.id < run.id]
        recent = now._stamped(files[-_RUNS_SEARCHED_FOR_WORTHS:], FileHashes(self.project))
        return summarise(run, self.config, _precedent(summary, list(now._summarised(recent))))

    def fill_cache(self, parallel_map: Callable[..., Iterable[object]]) -> None:
        """Before any other use: parse the runs that the cache lacks, with a parallel `map`."""
        missing = [run for run in self._stored_runs if not run.has_results()]
        tasks = [(self.project, self.config, run.file, run.stamp) for run in missing]
        # A worker costs more than one small run does. But it gives a large run's memory back.
        is_little = len(missing) == 1 and missing[0].file.path.stat().st_size < _SMALL_RUN_BYTES
        for _ in (map if is_little else parallel_map)(_fill, tasks):
            pass

    def _search(self, runs: Sequence[Summary]) -> list[Finding]:
        def search() -> list[Finding]:
            return search_window(runs, sharing_names(map(self.columns, runs)))

        return self._cache.findings([self.stamp(run) for run in runs], search)

    def _read(self, file: RunFile) -> Run:
        run = self.history.with_known(self.history.with_scoring_time(file.load()))
        return with_costs(self.history.with_judgments(run), self.config)

    @cached_property
    def _listing(self) -> Listing:
        return self.history.listing()

    @cached_property
    def _stored_runs(self) -> list[CachedRun]:
        hashes = FileHashes(self.project)
        runs = self._stamped(self._listing.files, hashes)
        hashes.save()
        return runs

    @cached_property
    def _runs(self) -> dict[Summary, CachedRun]:
        self._cache.load_index()
        runs = self._summarised(self._stored_runs)
        self._cache.keep_only_used()
        return runs

    def _stamped(self, files: Iterable[RunFile], hashes: FileHashes) -> list[CachedRun]:
        cache = self._cache
        return [CachedRun(cache, file, cache.stamp(file, self._listing, hashes)) for file in files]

    def _summarised(self, runs: Iterable[CachedRun]) -> dict[Summary, CachedRun]:
        """Return the runs by their summaries, which may rest on their suite's earlier runs."""
        summarised = {}
        by_suite: dict[str, list[Summary]] = {}
        for run in runs:
            summary = self._cache.summary(run)
            earlier = by_suite.setdefault(summary.run.suite, [])
            if precedent := _precedent(summary, earlier):
                run = run.with_precedent(precedent)
                summary = self._cache.summary(run)
            earlier.append(summary)
            summarised[summary] = run
        return summarised


def find_run(suites: dict[str, Timeline], name: str, model: str | None = None) -> Summary:
    """The run of these suites that `name` refers to.

    That is an id or a unique prefix of one, `latest`, or else a commit.
    """
    every = [summary for timeline in suites.values() for summary in timeline.by_id.values()]
    every = [summary for summary in every if model in (None, summary.series.model)]
    if not every:
        raise UserError("there are no runs yet", fix="Add one with `evalpress ingest FILE`.")
    found = [s for s in every if s.id == name] or [s for s in every if s.id.startswith(name)]
    if not found:
        current = [s for s in current_runs(suites) if model in (None, s.series.model)]
        if name == "latest":
            return current[-1]
        if of_commit := _latest_of_commit(current, name):
            return of_commit
    if len(found) > 1:
        newest = {suites[summary.run.suite].newest(summary) for summary in found}
        if len(newest) == 1 and newest <= set(found):  # they are scorings of one run
            return newest.pop()
        choices = ", ".join(summary.id for summary in found[:5])
        if len(found) > 5:
            choices += "…"
        raise UserError(
            f"{name!r} starts the ids of {len(found)} runs", fix=f"Give more of the id: {choices}"
        )
    if not found:
        hint = _nearest_id(name, [summary.id for summary in every])
        raise UserError(f"no run is called {name!r}", fix=hint or "`evalpress list` shows them.")
    return found[0]


def _latest_of_commit(runs: Sequence[Summary], commit: str) -> Summary | None:
    """The commit's latest run. One that ran several suites or models names none of them."""
    latest = {}
    for summary in runs:
        if summary.run.commit and is_same_commit(summary.run.commit, commit):
            latest[summary.run.suite, summary.series] = summary
    if len(latest) > 1:
        choices = [f"{run.id} ({suite}, {series})" for (suite, series), run in latest.items()]
        if len(choices) > 5:
            choices[5:] = ["…"]
        raise UserError(
            f"the commit {commit!r} has runs of several suites or models",
            fix=f"Give the id of one: {', '.join(choices)}",
        )
    return next(iter(latest.values()), None)


def _precedent(summary: Summary, earlier: Sequence[Summary]) -> Precedent | None:
    """What the suite's earlier runs would change in how this one's errors are read, if anything."""
    if not (earlier and (summary.counts["error"] or summary.judge_failures)):
        return None
    worths: dict[str, float] = {}
    if summary.unweighted:
        for run in earlier[-_RUNS_SEARCHED_FOR_WORTHS:]:
            if POINTS not in run.measures:
                continue
            for case in summary.unweighted:
                if (outcome := run.outcomes.get(case)) and outcome.points:
                    worths[case] = outcome.points[1]
    headline = earlier[-1].headline_key
    if not worths and headline == summary.headline_key:
        return None
    return Precedent(tuple(worths.items()), headline)


def _nearest_id(name: str, ids: Sequence[str]) -> str | None:
    """A "did you mean" that allows for `name` being only the start of an id."""
    by_start = {whole[: len(name)]: whole for whole in (*ids, "latest")}
    if nearest := get_close_matches(name, by_start, n=1):
        return f"Did you mean {by_start[nearest[0]]!r}?"
    return did_you_mean(name, ids)


def _require(kind: str, name: str | None, known: Collection[str]) -> None:
    if name is not None and known and name not in known:
        hint = did_you_mean(name, known) or "`evalpress list` shows them."
        raise UserError(f"no run has the {kind} {name!r}", fix=hint)


def _fill(task: tuple[ProjectDir, Config, RunFile, str]) -> None:
    project, config, file, stamp = task
    CachedRun(Catalog(project, config)._cache, file, stamp).fill()
