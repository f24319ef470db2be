"""The one way to read the history: with its revisions, side files, renames and prices.

Each run is parsed once into the cache, so listing a long history parses no run file.
"""

import hashlib
import io
import marshal
import os
import sys
import zlib
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cache, cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO, Literal, TypeVar

import pydantic
from pydantic import ConfigDict, TypeAdapter

from evalpress.analysis.columns import AMOUNTS, Columns, columns_of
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
from evalpress.resources import ProjectDir, source_hash, write_atomic
from evalpress.schema import Result, Run, Side, digest
from evalpress.schema.tombstone import Tombstone

AnySide = TypeVar("AnySide", bound=Side)
# A run has several entries in the cache, so that each reader loads only what it needs.
Part = Literal["summary", "outcomes", "columns", "results"]
_CHECKSUM_BYTES = 4
_INDEX = "summaries"
_RUNS_SEARCHED_FOR_WORTHS = 10
_MOST_BYTES_HELD = 16_000_000  # of results, since opening a file costs as much as parsing one


class Catalog:
    """The history as it was when first read. After a write, make a new one."""

    def __init__(self, project: ProjectDir, config: Config | None = None) -> None:
        self.project = project
        self.config = load_config(project) if config is None else config
        self.history = History(project)
        self._precedents: dict[RunFile, Precedent] = {}
        self._shifts: dict[str, list[Shift]] = {}
        self._offsets: dict[Summary, array[int]] = {}
        self._indexed: dict[str, bytes] = {}  # summaries by key, as the last reader left them
        self._read_now: dict[str, bytes] = {}
        self._held: dict[Summary, bytes] = {}

    @cached_property
    def summaries(self) -> list[Summary]:
        """Every stored run, superseded scorings included, in order of id."""
        return list(self._entries)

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
        with self._open_results(summary) as lines:
            start, stop = self._offsets[summary][outcome.place : outcome.place + 2]
            lines.seek(start)
            return Result.model_validate_json(lines.read(stop - start))

    def results(
        self, summary: Summary, start: int = 0, stop: int | None = None
    ) -> Iterator[Result]:
        """A stretch of the results of `run(summary)`, read one at a time."""
        with self._open_results(summary) as lines:
            offsets = self._offsets[summary]
            places = range(len(offsets) - 1)[start:stop]
            lines.seek(offsets[places.start])
            for place in places:
                yield Result.model_validate_json(lines.read(offsets[place + 1] - offsets[place]))

    def differences(self, before: Summary, after: Summary) -> Differences:
        """What differs between two runs, with the broken cases grouped by what they share."""
        return between_runs(before, after, self.config, self.result)

    def columns(self, summary: Summary) -> Columns:
        """The run's numbers by case, which load many times faster than its outcomes."""
        stored = self._cached(self._entries[summary], "columns")
        columns: Columns = _adapter(Columns).validate_json(stored)
        return columns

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
        beside = self._listing.sides_by_family.get(self._entries[summary].family, ())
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
        return self._summary_keys[summary]

    def summarise_new(self, run: Run) -> Summary:
        """The summary of a run on its way in, without reading the whole history."""
        summary = summarise(run, self.config)
        if not (summary.unweighted and any(result.max is not None for result in run.cases)):
            return summary
        folder = self.history.file(run).path.parent
        files = [f for f in self.history.files() if f.path.parent == folder and f.id < run.id]
        recent = Catalog(self.project, self.config)
        recent._stamps = recent._stamps_of(
            files[-_RUNS_SEARCHED_FOR_WORTHS:], FileHashes(self.project)
        )
        return summarise(run, self.config, _precedent(summary, list(recent._read_summaries())))

    def fill_cache(self, parallel_map: Callable[..., Iterable[object]]) -> None:
        """Before any other use: parse the runs that the cache lacks, with a parallel `map`."""
        tasks = [
            (self.project, self.config, file, stamp)
            for file, stamp in self._stamps.items()
            if not self._path(stamp, "results").exists()
        ]
        for _ in parallel_map(_fill, tasks):
            pass

    def _search(self, runs: Sequence[Summary]) -> list[Finding]:
        """The entry is named after the first run, so a window that grows replaces its own."""
        path = self._folder / f"{self.stamp(runs[0])}.shifts"
        key, adapter = digest([self.stamp(run) for run in runs]), _adapter(list[Finding])
        if (data := _read_entry(path, key)) is None:
            data = adapter.dump_json(search_window(runs, [self.columns(run) for run in runs]))
            with suppress(OSError):
                write_atomic(path, data + _checksum(key, data))
        findings: list[Finding] = adapter.validate_json(data)
        return findings

    def _read(self, file: RunFile) -> Run:
        run = self.history.with_known(self.history.with_scoring_time(file.load()))
        return with_costs(self.history.with_judgments(run), self.config)

    @cached_property
    def _listing(self) -> Listing:
        return self.history.listing()

    @cached_property
    def _stamps(self) -> dict[RunFile, str]:
        hashes = FileHashes(self.project)
        stamps = self._stamps_of(self._listing.files, hashes)
        hashes.save()
        return stamps

    def _stamps_of(self, files: Iterable[RunFile], hashes: FileHashes) -> dict[RunFile, str]:
        """By content, since a checkout or a restored cache changes every file's time."""
        settings = self.config.model_dump(
            include={"history", "suites", "prices", "scoring"}, mode="json"
        )
        reading = digest(source_hash(), pydantic.VERSION, sys.version_info[:2], settings)
        stamps = {}
        for file in files:
            hasher = hashlib.sha256(f"{reading}/{file.family[0].name}".encode())
            for path in (file.path, *self._listing.sides_by_family.get(file.family, ())):
                hasher.update(path.name.encode(errors="replace") + hashes.of(path))
            stamps[file] = hasher.hexdigest()[:24]
        return stamps

    @cached_property
    def _entries(self) -> dict[Summary, RunFile]:
        """The summaries also stand together in one entry, to save opening a file for each."""
        path = self._folder / _INDEX
        if data := _read_entry(path, _INDEX):
            self._indexed = marshal.loads(data)
        entries = self._read_summaries()
        if self._read_now.keys() != self._indexed.keys():
            with suppress(OSError):
                self.project.cache("runs")
                data = marshal.dumps(self._read_now)
                write_atomic(path, data + _checksum(_INDEX, data))
        self._discard_stale_entries()
        return entries

    @cached_property
    def _summary_keys(self) -> dict[Summary, str]:
        return {summary: self._key(file, "summary") for summary, file in self._entries.items()}

    def _read_summaries(self) -> dict[Summary, RunFile]:
        entries = {}
        by_suite: dict[str, list[Summary]] = {}
        for file in self._stamps:
            summary = self._summary(file)
            earlier = by_suite.setdefault(summary.run.suite, [])
            if precedent := _precedent(summary, earlier):
                self._precedents[file] = precedent
                summary = self._summary(file)
            earlier.append(summary)
            entries[summary] = file
        return entries

    def _summary(self, file: RunFile) -> Summary:
        key = self._key(file, "summary")
        data = self._read_now[key] = self._indexed.get(key) or self._cached(file, "summary")
        summary: Summary = _adapter(Summary).validate_json(data)
        summary.read_outcomes = partial(self._outcomes, file)
        return summary

    def _outcomes(self, file: RunFile) -> dict[str, Outcome]:
        rows = marshal.loads(self._cached(file, "outcomes"))
        return {row[0]: tuple.__new__(Outcome, row) for row in rows}  # `_make`, without its check

    def _open_results(self, summary: Summary) -> BinaryIO:
        """The run's entry of results, one on each line. Its first use checks it."""
        if summary in self._held:
            return io.BytesIO(self._held[summary])
        file = self._entries[summary]
        if summary in self._offsets:
            with suppress(OSError):
                return self._path(self._stamps[file], "results").open("rb")
        data = self._cached(file, "results")
        self._offsets[summary] = array("Q", accumulate(map(len, io.BytesIO(data)), initial=0))
        self._held[summary] = data
        while sum(map(len, self._held.values())) > _MOST_BYTES_HELD:
            del self._held[next(iter(self._held))]
        return io.BytesIO(data)

    def _key(self, file: RunFile, part: Part) -> str:
        """The name of an entry. A summary may rest on earlier runs, and the results never do."""
        if part == "results" or file not in self._precedents:
            return self._stamps[file]
        return f"{self._stamps[file]}-{digest(self._precedents[file])[:12]}"

    def _cached(self, file: RunFile, part: Part) -> bytes:
        """An entry of the cache. One that is missing, cut or damaged is made again."""
        stamp = self._key(file, part)
        if (data := _read_entry(self._path(stamp, part), stamp)) is not None:
            return data
        return self._write_entries(file, with_results=part == "results")[part]

    def _write_entries(self, file: RunFile, *, with_results: bool) -> dict[Part, bytes]:
        run = self._read(file)
        summary = summarise(run, self.config, self._precedents.get(file))
        parts: dict[Part, bytes] = {
            "summary": _adapter(Summary).dump_json(summary, exclude={"read_outcomes"}),
            # Ten times quicker to load than JSON, and interned strings stay shared among runs.
            "outcomes": marshal.dumps(list(map(tuple, summary.outcomes.values()))),
            "columns": _adapter(Columns).dump_json(columns_of(summary)),
        }
        if with_results:
            lines = (result.model_dump_json(exclude_unset=True) + "\n" for result in run.cases)
            parts["results"] = "".join(lines).encode()
        with suppress(OSError):  # a read-only project is still read, only more slowly
            self.project.cache("runs")
            for part, data in parts.items():
                stamp = self._key(file, part)
                write_atomic(self._path(stamp, part), data + _checksum(stamp, data))
        return parts

    def _discard_stale_entries(self) -> None:
        """They may quote a run that has been removed since."""
        current = {_INDEX, *self._stamps.values(), *self._read_now}
        with suppress(OSError):
            for entry in os.scandir(self._folder):
                if entry.name.partition(".")[0] not in current:
                    Path(entry).unlink(missing_ok=True)

    @cached_property
    def _folder(self) -> Path:
        return self.project.cache_root / "runs"

    def _path(self, stamp: str, part: Part) -> Path:
        return self._folder / f"{stamp}.{part}"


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
    catalog = Catalog(project, config)
    catalog._stamps = {file: stamp}
    catalog._write_entries(file, with_results=True)


def _read_entry(path: Path, key: str) -> bytes | None:
    """None if the entry is missing or damaged, or was made for another key."""
    with suppress(OSError):
        entry = path.read_bytes()
        data, checksum = entry[:-_CHECKSUM_BYTES], entry[-_CHECKSUM_BYTES:]
        if checksum == _checksum(key, data):
            return data
    return None


def _checksum(stamp: str, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(stamp.encode())).to_bytes(_CHECKSUM_BYTES)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # A sum of large numbers can be infinite, and must come back as it went in.
    config = ConfigDict(ser_json_inf_nan="constants")
    return TypeAdapter(kind | None, config=config)  # a bare dataclass takes no config
