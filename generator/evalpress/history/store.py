"""Adding and removing runs, and reading the files beside them."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypeVar

from evalpress.errors import UserError
from evalpress.history import codec, media
from evalpress.history.listing import Family, Listing, RunFile
from evalpress.resources import ProjectDir, read_text, write_atomic
from evalpress.schema import Run, RunHeader, Side, slug
from evalpress.schema.decision import Decision
from evalpress.schema.judging import Judgments
from evalpress.schema.run import Scored, answers_hash
from evalpress.schema.tombstone import Tombstone

AnySide = TypeVar("AnySide", bound=Side)
Presence = Literal["new", "stored", "removed"]

# New files are written to the first folder, which takes the second name once it has them all.
# Whoever finds the first deletes it, and whoever finds the second moves its files into place.
# So a killed writer leaves all of its runs or none, and no recovery deletes a stored file.
_WRITING, _WRITTEN = ".writing", ".written"
# Version 1.0 named the runs of an unfinished write here. Each of those is whole, and is kept.
_OLD_MARKER = ".pending"


class History:
    def __init__(self, project: ProjectDir) -> None:
        self.project = project
        self.folder = project.runs

    def listing(self) -> Listing:
        """Return what is stored now."""
        if (self.folder / _WRITTEN).exists():
            with suppress(PermissionError), self._locked():
                pass  # taking the lock waits for that writer, or finishes its work
        return Listing(self.folder)

    def files(self) -> list[RunFile]:
        """Return every stored run, revisions included, in order of id and so of time."""
        return self.listing().files

    def runs(self) -> Iterator[Run]:
        """Yield every stored run, reading one at a time."""
        return (self.with_scoring_time(file.load()) for file in self.files())

    def tombstones(self) -> list[Tombstone]:
        return self.listing().tombstones

    def file(self, run: RunHeader) -> RunFile:
        return RunFile(self._path(run.suite, run.id, "json"))

    def presence(self, source_hash: str) -> tuple[Presence, str | None]:
        """Return whether a source is already here, and as which run."""
        listing = self.listing()
        if tombstone := listing.tombstone_of(source_hash):
            return "removed", tombstone.id
        if stored := listing.with_source(source_hash):
            return "stored", stored[0].id
        return "new", None

    def add(
        self,
        runs: Sequence[Run],
        files: Mapping[str, bytes] | None = None,
        is_same: Callable[[Run, Run], bool] = lambda new, stored: True,
    ) -> list[Run]:
        """Store all of these or none of them, and return those that were not here already.

        `files` holds media by name, of which those that the runs use are stored. `is_same` says
        whether a new run and a stored one with the same source hash are one run.
        """
        encoded = [(run, _encode(run)) for run in runs]
        for run, data in encoded:
            self.file(run).load(data)  # never store what could not be read back
        with self._locked():
            listing = self._finish_removals()
            new = []
            contents: dict[Path, bytes] = {}
            arrivals: Counter[Family] = Counter()
            for run, data in encoded:
                if _was_removed(run, listing):
                    continue
                if any(is_same(run, stored) for stored in listing.with_source(run.source_hash)):
                    continue
                file = self.file(run)
                if file.path in contents or file.path.exists():
                    raise UserError(
                        "two different runs have one id", fix="Give one another --date."
                    )
                # Dates without a time often tie; the order of arrival then decides.
                earlier = len(listing.in_family(file.family)) + arrivals[file.family]
                arrivals[file.family] += 1
                if earlier and not run.supersedes:
                    run.sequence = earlier
                    data = _encode(run)
                contents[file.path] = data
                contents |= self._files_with(run, files or {})
                new.append(run)
            self._write_all(contents)
        return new

    def remove(self, run: Run, why: str | None = None) -> None:
        """Delete a run, its revisions, the files beside them and the media that only they use.

        Each leaves a tombstone. Once the first is written, no reader sees any of them.
        """
        hashes = {answers_hash(run.cases), run.origin.answers_hash if run.origin else None}
        # The day is enough, and two branches that remove a run then write the same file.
        today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        tombstone = _tombstone(run, today, why)
        tombstone.file_hash = run.origin.file_hash if run.origin else None
        tombstone.answers_hashes = sorted(filter(None, hashes))
        with self._locked():
            self.write_side(run, tombstone)
            self._finish_removals()

    def finish_removals(self) -> None:
        """Delete what a killed `remove` left, or a merge brought back."""
        if self.listing().leftovers:
            with self._locked():
                self._finish_removals()

    def read_side(self, suite: str, lineage: Sequence[str], kind: type[AnySide]) -> AnySide | None:
        """A side file of the first run in `lineage` (a revision, then its elders) that has one."""
        path = self._inherited(suite, lineage, f"{kind.kind}.json")
        return codec.decode(kind, path.read_bytes(), path) if path else None

    def read_note(self, suite: str, lineage: Sequence[str]) -> str | None:
        """The author's Markdown in `<run>.md`."""
        path = self._inherited(suite, lineage, "md")
        return read_text(path) if path else None

    def write_side(self, run: RunHeader, side: Side, tag: str | None = None) -> None:
        """Files with different tags stand side by side, so two branches can each add one."""
        write_atomic(self._side_path(run, side, tag), codec.encode(side), durable=True)

    def with_judgments(self, run: Run) -> Run:
        """Fill in what a judge said after the run was stored."""
        folder, family = self.file(run).family
        if not any(folder.glob(f"{family}*.{Judgments.kind}.json")):
            return run
        if later := self.read_side(run.suite, self._lineage(run), Judgments):
            for case in run.cases:
                case.judge = later.cases.get(case.id, case.judge)
            run.scorers = run.scorers | later.scorers
            run.judge_model = later.model
        return run

    def with_known(self, run: Run) -> Run:
        """Mark the known failures that the gate went by: it read the suite file of its day."""
        folder, family = self.file(run).family
        paths = sorted(folder.glob(f"{family}*.{Decision.kind}.json"))
        decisions = [codec.decode(Decision, path.read_bytes(), path) for path in paths]
        decisions = [made for made in decisions if self._is_scoring_of(made.run, run)]
        if not decisions:
            return run
        cases = {case.id: case for case in run.cases}
        for finding in min(decisions, key=lambda made: (made.passed, made.decided_at)).findings:
            for case in cases.keys() & finding.cases:
                if case in finding.excuses and finding.kind != "accepted":
                    cases[case].known = finding.excuses[case]
                elif finding.blocking and finding.kind in ("broken", "failed"):
                    cases[case].known = None
        return run

    def with_scoring_time(self, run: Run) -> Run:
        """Fill in when a revision was first made, on any branch."""
        if run.supersedes and run.scored_at is None:
            paths = self.file(run).path.parent.glob(f"{run.id}.*.{Scored.kind}.json")
            times = [codec.decode(Scored, path.read_bytes(), path).scored_at for path in paths]
            run.scored_at = min(times, default=None)
        return run

    def sides_by_family(self) -> dict[Family, list[Path]]:
        """Return the files that stand beside the runs."""
        return self.listing().sides_by_family

    def _is_scoring_of(self, run_id: str, run: Run) -> bool:
        """Whether that id has this run's answers. Another run may have the same time and model."""
        if run_id == run.id:
            return True
        path = self._path(run.suite, run_id, "json")
        return path.exists() and self._lineage(RunFile(path).load())[-1] == self._lineage(run)[-1]

    def _lineage(self, run: Run) -> list[str]:
        ids = [run.id]
        while run.supersedes and run.supersedes not in ids:
            ids.append(run.supersedes)
            if (path := self._path(run.suite, run.supersedes, "json")).exists():
                run = RunFile(path).load()
        return ids

    def _path(self, suite: str, run_id: str, ending: str) -> Path:
        return self.folder / slug(suite) / f"{run_id}.{ending}"

    def _side_path(self, run: RunHeader, side: Side, tag: str | None) -> Path:
        ending = f"{tag}.{side.kind}.json" if tag else f"{side.kind}.json"
        return self._path(run.suite, run.id, ending)

    def _inherited(self, suite: str, lineage: Sequence[str], ending: str) -> Path | None:
        paths = (self._path(suite, run_id, ending) for run_id in lineage)
        return next((path for path in paths if path.is_file()), None)

    def _files_with(self, run: Run, files: Mapping[str, bytes]) -> dict[Path, bytes]:
        """Return the files that are stored with a run: its new media, and a revision's time."""
        contents = media.new_files(self.folder, run, files) if files else {}
        if contents:  # git must not change the line ends of a file that is named by its hash
            contents[self.folder / media.FOLDER / ".gitattributes"] = b"* -text\n"
        if run.supersedes and run.scored_at:
            side, tag = Scored(scored_at=run.scored_at), f"{run.scored_at:%Y%m%d%H%M%S}"
            contents[self._side_path(run, side, tag)] = codec.encode(side)
        return contents

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Wait for any other writer, and settle what a killed one left."""
        from filelock import FileLock  # slow to import, and readers seldom need it

        with FileLock(self.project.cache("locks") / "history"):
            shutil.rmtree(self.folder / _WRITING, ignore_errors=True)
            self._move_into_place()
            (self.folder / _OLD_MARKER).unlink(missing_ok=True)
            yield

    def _write_all(self, contents: Mapping[Path, bytes]) -> None:
        if not contents:
            return
        staging = self.folder / _WRITING
        try:
            write_atomic(staging / ".gitignore", b"*\n")
            for path, data in contents.items():
                write_atomic(staging / path.relative_to(self.folder), data, durable=True)
                path.parent.mkdir(parents=True, exist_ok=True)  # fail now if it can't be made
            staging.rename(self.folder / _WRITTEN)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        self._move_into_place()

    def _move_into_place(self) -> None:
        staging = self.folder / _WRITTEN
        if not staging.exists():
            return
        for staged in sorted(staging.glob("*/**/*")):
            path = self.folder / staged.relative_to(staging)
            if staged.is_file() and not path.exists():  # git may have brought it meanwhile
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(staged, path)
        shutil.rmtree(staging)

    def _finish_removals(self) -> Listing:
        """Return what is stored afterwards. Runs go last, so a second try finds what is left."""
        listing = Listing(self.folder)
        if not listing.leftovers:
            return listing
        for file, cause in listing.removed_runs.items():
            if not file.path.with_suffix(f".{Tombstone.kind}.json").exists():
                run, first = file.load(), codec.decode(Tombstone, cause.read_bytes(), cause)
                self.write_side(run, _tombstone(run, first.removed_at, first.why))
        media.delete_unused(self.folder, (file.load() for file in listing.files))
        for folder in {path.parent for path in listing.leftovers}:
            for scratch in folder.glob(".*.tmp"):  # of a killed write, which may quote the run
                scratch.unlink(missing_ok=True)
        for path in listing.leftovers:
            path.unlink(missing_ok=True)
        return Listing(self.folder)


def _encode(run: Run) -> bytes:
    return codec.encode(run.model_copy(update={"scored_at": None}) if run.supersedes else run)


def _was_removed(run: Run, listing: Listing) -> bool:
    """Another process may have removed a run while this one scored it again."""
    if listing.tombstone_of(run.source_hash):
        return True
    return bool(run.supersedes) and any(stone.id == run.supersedes for stone in listing.tombstones)


def _tombstone(run: Run, removed_at: datetime, why: str | None) -> Tombstone:
    return Tombstone(
        id=run.id,
        suite=run.suite,
        started_at=run.started_at,
        source_hash=run.source_hash,
        removed_at=removed_at,
        why=why,
        case_slugs=[slug(case.id) for case in run.cases],
    )
