"""What `runs/` holds at one moment, known from one look at its files' names."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from evalpress.history import codec
from evalpress.history.media import FOLDER as MEDIA
from evalpress.schema import Run, slug
from evalpress.schema.tombstone import Tombstone

# A suite's folder, and the time and model with which an id starts.
Family = tuple[Path, str]

_HASH_LENGTH = 8  # of the end of an id


@dataclass(frozen=True)
class RunFile:
    path: Path

    @property
    def id(self) -> str:
        return self.path.stem

    @cached_property
    def family(self) -> Family:
        """The same for a run, its revisions and the files beside them: all but the id's hash."""
        return self.path.parent, self.path.name.partition(".")[0][:-_HASH_LENGTH]

    def load(self, data: bytes | None = None) -> Run:
        run = codec.decode(Run, self.path.read_bytes() if data is None else data, self.path)
        if (slug(run.suite), run.id) != (self.path.parent.name, self.id):
            raise codec.damaged(self.path, f"it belongs in runs/{slug(run.suite)}/{run.id}.json")
        return run


class Listing:
    """The stored runs, the tombstones, and the files that a removal has still to delete."""

    def __init__(self, folder: Path) -> None:
        self.sides: list[Path] = []
        self._runs: list[RunFile] = []
        self._tombstone_paths: list[Path] = []
        for path in _stored_paths(folder):
            ending = path.name.partition(".")[2]
            if ending == "json":
                self._runs.append(RunFile(path))
            elif ending == f"{Tombstone.kind}.json":
                self._tombstone_paths.append(path)
            elif ending:
                self.sides.append(path)

    @cached_property
    def files(self) -> list[RunFile]:
        """Every stored run, revisions included, in order of id and so of time."""
        return [file for file in self._runs if file not in self.removed_runs]

    @cached_property
    def tombstones(self) -> list[Tombstone]:
        return [_read_tombstone(path) for path in sorted(self._tombstone_paths)]

    @cached_property
    def removed_runs(self) -> dict[RunFile, Path]:
        """Runs that are on disk although they were removed, with the tombstone that says so.

        A killed `remove` leaves them, and a merge brings revisions made on another branch.
        """
        tombstones = {_run_file_of(path): path for path in self._tombstone_paths}
        families = {file.family for file in tombstones}
        elders: dict[RunFile, RunFile | None] = {}
        for file in self._runs:
            if file.family in families:
                elder = None if file in tombstones else file.load().supersedes
                elders[file] = RunFile(file.path.with_name(f"{elder}.json")) if elder else None
        removed = {}
        for file in elders:
            seen: list[RunFile] = []
            current: RunFile | None = file
            while current and current not in seen and current not in tombstones:
                seen.append(current)
                current = elders.get(current)
            if current in tombstones:
                removed[file] = tombstones[current]
        return removed

    @cached_property
    def leftovers(self) -> list[Path]:
        """The files of removed runs that are still on disk, each run after the files beside it."""
        if not self._tombstone_paths:
            return []
        gone = {*self.removed_runs, *map(_run_file_of, self._tombstone_paths)}
        sides = [path for path in self.sides if _run_file_of(path) in gone]
        return sides + [file.path for file in self.removed_runs]

    def with_source(self, source_hash: str) -> list[Run]:
        """Return the stored runs that have this source hash."""
        runs = (file.load() for file in self._by_hash.get(source_hash[:_HASH_LENGTH], ()))
        return [run for run in runs if run.source_hash == source_hash]

    def tombstone_of(self, source_hash: str) -> Tombstone | None:
        """Return the tombstone of a run that had this source hash."""
        return self._tombstones_by_hash.get(source_hash)

    def in_family(self, family: Family) -> list[RunFile]:
        """Return the stored runs of one suite, time and model."""
        return self._by_family.get(family, [])

    @cached_property
    def sides_by_family(self) -> dict[Family, list[Path]]:
        sides: dict[Family, list[Path]] = {}
        for path in self.sides:
            sides.setdefault(RunFile(path).family, []).append(path)
        return sides

    @cached_property
    def _tombstones_by_hash(self) -> dict[str, Tombstone]:
        return {tombstone.source_hash: tombstone for tombstone in self.tombstones}

    @cached_property
    def _by_hash(self) -> dict[str, list[RunFile]]:
        files: dict[str, list[RunFile]] = {}
        for file in self.files:
            files.setdefault(file.id[-_HASH_LENGTH:], []).append(file)
        return files

    @cached_property
    def _by_family(self) -> dict[Family, list[RunFile]]:
        files: dict[Family, list[RunFile]] = {}
        for file in self.files:
            files.setdefault(file.family, []).append(file)
        return files


def _stored_paths(folder: Path) -> list[Path]:
    """Return the files of every suite's folder, in order of name."""
    found = []
    for suite in folder.iterdir() if folder.is_dir() else ():
        if suite.name.startswith(".") or suite.name == MEDIA or not suite.is_dir():
            continue
        with os.scandir(suite) as entries:
            for entry in entries:
                if not entry.name.startswith(".") and entry.is_file():
                    found.append((entry.name, suite))
    return [suite / name for name, suite in sorted(found)]


def _run_file_of(side: Path) -> RunFile:
    return RunFile(side.with_name(side.name.partition(".")[0] + ".json"))


def _read_tombstone(path: Path) -> Tombstone:
    return codec.decode(Tombstone, path.read_bytes(), path)
