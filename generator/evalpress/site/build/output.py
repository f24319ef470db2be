"""The output folder: new files wait in a staging folder until the whole build has succeeded."""

import errno
import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import groupby, product
from pathlib import Path

from evalpress import urls
from evalpress.errors import UserError
from evalpress.resources import BUNDLED, ProjectDir
from evalpress.schema import slug
from evalpress.site.jobs import File

MANIFEST = ".evalpress-files"  # what the last build wrote, and so what the next may replace
_SUITE_FILES = ("runs/**/*", "cases/*", "latest/*", "models/**/*", "feedback*.html")
_MOVERS = 4


class Output:
    def __init__(self, project: ProjectDir, folder: Path) -> None:
        self.folder = folder
        self._project = project
        # Not in the site, where the files of a killed build would be deployed.
        self._staging = project.cache_root / "staging"
        self._made: set[str] = set()
        self._published: dict[str, bool] = {}  # whether the last site has a folder

    @property
    def name(self) -> str:
        """The folder's path, in a form that stays the same if the project is moved with it."""
        out, root = self.folder.resolve(), self._project.root.resolve()
        return (out.relative_to(root) if out.is_relative_to(root) else out).as_posix()

    def refuse_to_overlap(self) -> None:
        out, root = self.folder.resolve(), self._project.root.resolve()
        names = ("runs", "suites", "templates", "site_src", ".git", ".evalpress-cache")
        inputs = [*((root / name).resolve() for name in names), BUNDLED / "templates"]
        if any(path.is_relative_to(out) or out.is_relative_to(path) for path in inputs):
            raise UserError(
                "the output folder would hold the project's inputs, or lie inside them",
                file=self.folder,
                fix="Build into a folder of its own, such as --out public.",
            )
        if out.exists() and not out.is_dir():
            raise UserError("this is a file", file=self.folder, fix="Give --out a folder.")

    @contextmanager
    def staging(self) -> Iterator[None]:
        shutil.rmtree(self._staging, ignore_errors=True)
        shutil.rmtree(self.folder / ".evalpress-staging", ignore_errors=True)  # version 1.0's
        self._staging.mkdir(parents=True)
        try:
            yield
        finally:
            shutil.rmtree(self._staging, ignore_errors=True)

    def stage(self, file: File) -> os.stat_result:
        """Write a file for `publish`, unless the site has those bytes already."""
        if (folder := file.path.rpartition("/")[0]) not in self._published:
            self._published[folder] = (self.folder / folder).is_dir()
        if self._published[folder] and (stat := self._unchanged(file)):
            return stat
        if folder not in self._made:
            (self._staging / folder).mkdir(parents=True, exist_ok=True)
            self._made.add(folder)
        with open(f"{self._staging}/{file.path}", "wb", 0) as new:
            rest = memoryview(file.data)
            while rest:
                rest = rest[new.write(rest) :]
            return os.fstat(new.fileno())

    def _unchanged(self, file: File) -> os.stat_result | None:
        path = f"{self.folder}/{file.path}"
        with suppress(OSError):
            if (stat := os.stat(path)).st_size == len(file.data):
                with open(path, "rb", 0) as old:
                    return stat if old.read() == file.data else None
        return None

    def stats(self, paths: Iterable[str]) -> Iterator[os.stat_result]:
        return (os.stat(f"{self.folder}/{path}") for path in paths)

    def publish(self, paths: Collection[str]) -> None:
        """Move the staged files into place, and delete what only earlier builds wrote."""
        moves = list(self._moves(""))
        listed = self._manifest()
        earlier = listed or self._recognised(moves)
        for path in moves:
            if path not in earlier and os.path.lexists(f"{self.folder}/{path}"):
                raise UserError(
                    "evalpress did not write this, and would have to replace it",
                    file=self.folder / path,
                    fix="Move it away, or build into a folder of its own with --out.",
                )
        self.folder.mkdir(parents=True, exist_ok=True)
        stale = earlier.difference(paths)
        if stale or len(listed) != len(paths):
            self._write_manifest([*paths, *stale])  # in case this process is killed half way
        # Replacing a file mostly waits for the disk, so threads help.
        with ThreadPoolExecutor(_MOVERS) as pool:
            for _, group in groupby(sorted(moves, key=_publishing_order), _publishing_order):
                together = list(group)
                list(pool.map(self._move_all, (together[n::_MOVERS] for n in range(_MOVERS))))
        if stale:
            self._delete(stale)
            self._write_manifest(paths)

    def _move_all(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._move(path)

    def _move(self, path: str) -> None:
        staged, published = f"{self._staging}/{path}", f"{self.folder}/{path}"
        try:
            os.replace(staged, published)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            shutil.move(staged, published)  # the site is on another disk

    def _moves(self, prefix: str) -> Iterator[str]:
        """A folder that the site lacks moves whole."""
        for entry in os.scandir(self._staging / prefix):
            path = prefix + entry.name
            if entry.is_dir() and (self.folder / path).is_dir():
                yield from self._moves(f"{path}/")
            else:
                yield path

    def _delete(self, paths: Iterable[str]) -> None:
        top = self.folder.resolve()
        for name in paths:
            path = top / name
            if path.parent.resolve().is_relative_to(top) and path.is_file():
                path.unlink()
                with suppress(OSError):  # stops at the first folder that is not empty
                    os.removedirs(path.parent)

    def _manifest(self) -> set[str]:
        try:
            return set((self.folder / MANIFEST).read_text("utf-8", "replace").splitlines())
        except FileNotFoundError:
            return set()

    def _recognised(self, moves: Iterable[str]) -> set[str]:
        """The files of a site of ours that lost its manifest, as a copy without dot-files does."""
        try:
            scores = json.loads((self.folder / urls.SCORES).read_bytes())
            suites = [slug(suite["suite"]) for suite in scores["suites"] if "main_run" in suite]
        except (OSError, ValueError, LookupError, TypeError):
            return set()
        if not any(self.folder.glob("assets/site.*.css")):
            return set()
        ours = {path for path in moves if (self.folder / path).is_file()}
        for suite, pattern in product(suites, _SUITE_FILES):
            found = (path for path in (self.folder / suite).glob(pattern) if path.is_file())
            ours.update(path.relative_to(self.folder).as_posix() for path in found)
        return ours

    def _write_manifest(self, paths: Iterable[str]) -> None:
        (self._staging / MANIFEST).write_bytes("".join(f"{p}\n" for p in sorted(paths)).encode())
        self._move(MANIFEST)


def _publishing_order(path: str) -> tuple[bool, int, bool]:
    """Assets first and then the deepest pages, so that a page appears after what it needs."""
    return path.partition("/")[0] != "assets", -path.count("/"), "." in path
