"""The catalog's cache, in `.evalpress-cache/runs/`: each run is parsed once, into several entries.

An entry is named after a hash of all that it was made from, and ends in a checksum. One that is
missing or damaged is made again, and a project where none can be written is only slower.
"""

import hashlib
import io
import marshal
import os
import sys
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO, Literal

import pydantic
from pydantic import ConfigDict, TypeAdapter

from evalpress.analysis.columns import Columns, columns_of
from evalpress.analysis.outcome import Outcome
from evalpress.analysis.shifts import Finding
from evalpress.analysis.summary import Precedent, Summary, summarise
from evalpress.config import Config
from evalpress.history import History, RunFile
from evalpress.history.hashes import FileHashes
from evalpress.history.listing import Listing
from evalpress.resources import ProjectDir, source_hash, write_atomic
from evalpress.schema import Result, Run, digest

# A run has an entry for each part, so that a reader loads only what it needs.
Part = Literal["summary", "outcomes", "columns", "results"]
_CHECKSUM_BYTES = 4
_INDEX = "summaries"  # the entry that has every summary, to save opening a file for each
_MOST_BYTES_HELD = 16_000_000  # of results, since opening a file costs as much as parsing one


class RunCache:
    """The folder of entries, and what is kept of them in memory."""

    def __init__(self, project: ProjectDir, config: Config, read: Callable[[RunFile], Run]) -> None:
        """`read` returns a run as it is shown, from its file and those beside it."""
        self.project, self.config, self.read = project, config, read
        self.folder = project.cache_root / "runs"
        self.held: dict[CachedRun, bytes] = {}  # their results
        self._index: dict[str, bytes] = {}  # summaries by key, as the last reader left them
        self._used: dict[str, bytes] = {}  # those that this reader asked for

    def stamp(self, file: RunFile, listing: Listing, hashes: FileHashes) -> str:
        """Return a hash of the run's files, the config and the code.

        It goes by content, since a checkout or a restored cache changes every file's time.
        """
        hasher = hashlib.sha256(f"{self._version}/{file.family[0].name}".encode())
        for path in (file.path, *listing.sides_by_family.get(file.family, ())):
            hasher.update(path.name.encode(errors="replace") + hashes.of(path))
        return hasher.hexdigest()[:24]

    def summary(self, run: "CachedRun") -> Summary:
        """Return the run's summary, which loads its outcomes when they are first used."""
        data = self._used[run.key] = self._index.get(run.key) or run.entry("summary")
        summary: Summary = _adapter(Summary).validate_json(data)
        summary.read_outcomes = run.outcomes
        return summary

    def findings(self, keys: Sequence[str], search: Callable[[], list[Finding]]) -> list[Finding]:
        """Return the shifts in the runs with these keys, and `search` for them only once."""
        # The entry is named after the first run, so a window that grows replaces its own.
        name, key, adapter = f"{keys[0]}.shifts", digest(keys), _adapter(list[Finding])
        if (data := self.load(name, key)) is None:
            data = adapter.dump_json(search())
            self.save([(name, key, data)])
        findings: list[Finding] = adapter.validate_json(data)
        return findings

    def load_index(self) -> None:
        """Call it before reading every run's summary, and `keep_only_used` afterwards."""
        if data := self.load(_INDEX, _INDEX):
            self._index = marshal.loads(data)

    def keep_only_used(self) -> None:
        """Index the summaries that were read. Other entries may quote a removed run, and go."""
        if self._used.keys() != self._index.keys():
            self.save([(_INDEX, _INDEX, marshal.dumps(self._used))])
        with suppress(OSError):
            for entry in os.scandir(self.folder):
                key = entry.name.partition(".")[0]
                if key not in self._used and key != _INDEX:
                    Path(entry).unlink(missing_ok=True)

    def hold(self, run: "CachedRun", results: bytes) -> None:
        """Keep a run's results in memory, in place of the oldest ones if there is no room."""
        self.held[run] = results
        while sum(map(len, self.held.values())) > _MOST_BYTES_HELD:
            del self.held[next(iter(self.held))]

    def load(self, name: str, key: str) -> bytes | None:
        """Return None if the entry is missing or damaged, or was made for another key."""
        with suppress(OSError):
            entry = (self.folder / name).read_bytes()
            data, checksum = entry[:-_CHECKSUM_BYTES], entry[-_CHECKSUM_BYTES:]
            if checksum == _checksum(key, data):
                return data
        return None

    def save(self, entries: Iterable[tuple[str, str, bytes]]) -> None:
        """Write each (name, key, data), unless the project is read-only."""
        with suppress(OSError):
            self.project.cache("runs")
            for name, key, data in entries:
                write_atomic(self.folder / name, data + _checksum(key, data))

    @cached_property
    def _version(self) -> str:
        """A hash of all that decides how a run is read."""
        settings = self.config.model_dump(
            include={"history", "suites", "prices", "scoring"}, mode="json"
        )
        return digest(source_hash(), pydantic.VERSION, sys.version_info[:2], settings)


class CachedRun:
    """One run's entries."""

    def __init__(
        self, cache: RunCache, file: RunFile, stamp: str, precedent: Precedent | None = None
    ) -> None:
        self.file, self.stamp = file, stamp
        # A summary may rest on earlier runs. The results never do, and go by the stamp alone.
        self.key = f"{stamp}-{digest(precedent)[:12]}" if precedent else stamp
        self._cache, self._precedent = cache, precedent
        self._offsets: Sequence[int] = ()  # of each line of the results, and of their end

    def with_precedent(self, precedent: Precedent) -> "CachedRun":
        return CachedRun(self._cache, self.file, self.stamp, precedent)

    def outcomes(self) -> dict[str, Outcome]:
        rows = marshal.loads(self.entry("outcomes"))
        return {row[0]: tuple.__new__(Outcome, row) for row in rows}  # `_make`, without its check

    def columns(self) -> Columns:
        columns: Columns = _adapter(Columns).validate_json(self.entry("columns"))
        return columns

    def result(self, place: int) -> Result:
        with self._open_results() as lines:
            start, stop = self._offsets[place : place + 2]
            lines.seek(start)
            return Result.model_validate_json(lines.read(stop - start))

    def results(self, start: int, stop: int | None) -> Iterator[Result]:
        with self._open_results() as lines:
            offsets = self._offsets
            places = range(len(offsets) - 1)[start:stop]
            lines.seek(offsets[places.start])
            for place in places:
                yield Result.model_validate_json(lines.read(offsets[place + 1] - offsets[place]))

    def has_results(self) -> bool:
        return self._results_path.exists()

    def fill(self) -> None:
        """Parse the run, and write all of its entries."""
        self._save(self._parse(with_results=True))

    def entry(self, part: Part) -> bytes:
        """Return one part, from the cache or else from the run's file."""
        key = self._key_of(part)
        if (data := self._cache.load(f"{key}.{part}", key)) is not None:
            return data
        parts = self._parse(with_results=part == "results")
        # A summary is read right after the stamp is taken; a gate may write before the rest is.
        if part == "summary" or (os.access(self._cache.folder, os.W_OK) and self._is_unchanged()):
            self._save(parts)
        return parts[part]

    def _is_unchanged(self) -> bool:
        """Whether the run's files are still those that its stamp is a hash of."""
        project = self._cache.project
        listing, hashes = History(project).listing(), FileHashes(project)
        return self._cache.stamp(self.file, listing, hashes) == self.stamp

    def _open_results(self) -> BinaryIO:
        """Return the results, one on each line. Only the first call checks the entry."""
        if (data := self._cache.held.get(self)) is not None:
            return io.BytesIO(data)
        if self._offsets:
            with suppress(OSError):
                return self._results_path.open("rb")
        data = self.entry("results")
        self._offsets = array("Q", accumulate(map(len, io.BytesIO(data)), initial=0))
        self._cache.hold(self, data)
        return io.BytesIO(data)

    @property
    def _results_path(self) -> Path:
        return self._cache.folder / f"{self.stamp}.results"

    def _key_of(self, part: Part) -> str:
        return self.stamp if part == "results" else self.key

    def _parse(self, *, with_results: bool) -> dict[Part, bytes]:
        run = self._cache.read(self.file)
        summary = summarise(run, self._cache.config, self._precedent)
        parts: dict[Part, bytes] = {
            "summary": _adapter(Summary).dump_json(summary, exclude={"read_outcomes"}),
            # Ten times quicker to load than JSON, and interned strings stay shared among runs.
            "outcomes": marshal.dumps(list(map(tuple, summary.outcomes.values()))),
            "columns": _adapter(Columns).dump_json(columns_of(summary)),
        }
        if with_results:
            lines = (result.model_dump_json(exclude_unset=True) + "\n" for result in run.cases)
            parts["results"] = b"".join(line.encode() for line in lines)
        return parts

    def _save(self, parts: dict[Part, bytes]) -> None:
        entries = []
        for part, data in parts.items():
            key = self._key_of(part)
            entries.append((f"{key}.{part}", key, data))
        self._cache.save(entries)


def _checksum(key: str, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(_CHECKSUM_BYTES)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # A sum of large numbers can be infinite, and must come back as it went in.
    config = ConfigDict(ser_json_inf_nan="constants")
    return TypeAdapter(kind | None, config=config)  # a bare dataclass takes no config
