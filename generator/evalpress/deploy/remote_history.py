"""Keeping `runs/` in step with the remote, where it is on the main branch or on one of its own.

The two are joined file by file. A push deletes only what `evalpress remove` has withdrawn, and an
acceptance or a tombstone that was deleted by hand.
"""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from evalpress.config import Config
from evalpress.deploy.branch import Blobs, Branch
from evalpress.deploy.git import REMOTE, Git, GitError
from evalpress.errors import UserError
from evalpress.history import History
from evalpress.resources import ProjectDir, write_atomic
from evalpress.schema import slug
from evalpress.watcher import Watcher

# No part is hidden or leads out of the folder, whatever a commit holds.
_STORED_PATH = re.compile(r"(?:[^./\\:\n][^/\\:\n]*/)*(?:[^./\\:\n][^/\\:\n]*|\.gitattributes)")
_RUN_OR_TOMBSTONE = re.compile(r"([^/_][^/]*/[^/.]+)\.(?:removed\.)?json")
_ACCEPTANCE_OR_TOMBSTONE = re.compile(r"([^/]+/[^/.]+)\.(?:removed|(?:\w+\.)?accept)\.json")
_PAUSES = (1, 4, 15)  # in seconds
_FIRST_FILES = {
    "README.md": "The runs that evalpress publishes. `evalpress pull` brings them into a clone.\n",
    # Vercel would build each commit of this branch as a preview of the chat.
    "vercel.json": '{"git": {"deploymentEnabled": false}}\n',
}


@dataclass(frozen=True)
class Synced:
    """What a pull or a push did."""

    branch: str
    commit: str | None  # None until the first push
    runs: int  # in `runs/` afterwards, with revisions and removed ones
    files: int  # that were written or deleted: here by a pull, on the remote by a push


class RemoteHistory:
    def __init__(
        self, project: ProjectDir, config: Config, watcher: Watcher, main: str | None = None
    ) -> None:
        """`main` is where the history is if the config names no branch for it."""
        self._project, self._watcher, self._git = project, watcher, Git(project.root)
        self.has_own_branch = config.history.branch is not None
        name = config.history.branch or main
        if name is None:
            raise UserError(
                "the history has no branch of its own, so git itself pulls and pushes it",
                fix='To give it one, set branch = "evalpress-runs" under [history].',
            )
        if self.has_own_branch and name in (main, config.history.main_branch, "main", "master"):
            raise UserError(
                f"{name} is the code's branch",
                file=project.config_file,
                place="history.branch",
                fix='Delete the key, or give another name, such as "evalpress-runs".',
            )
        self.branch = Branch(self._git, name)
        self._folder = "runs" if self.has_own_branch else f"{self._git.prefix}runs"
        key = slug(f"{self._git.prefix}runs")
        # Not a branch, so it outlives a deleted one, and tells that loss from a first push.
        self._count_ref = f"refs/evalpress/{key}"
        self._base_ref = f"refs/worktree/evalpress/{key}-{slug(name)}"
        # The commit that `runs/` was last in step with, which says who changed a file since.
        base = self._base_ref if self.has_own_branch else "HEAD"
        self._base = self._git.ask("rev-parse", "--verify", "--quiet", base)
        self._count = 0
        self._published: Blobs = {}  # the remote's files, as of the last pull
        self._local: Blobs = {}

    def pull(self) -> Synced:
        """Bring in what the remote has, and keep what was added or changed only here."""
        tip, counted = self._git.fetch(self.branch.ref, self._count_ref)
        if counted:
            self._count = int(self._git.text("log", "-1", "--format=%s", counted, "--").split()[0])
        History(self._project).listing()  # finishes the work of a writer that was killed
        theirs, base = self._files_of(tip), self._files_of(self._base)
        ours = self._store(self._paths_here())
        self._refuse_a_loss(_count_runs([*theirs, *ours]))

        incoming = []
        for path, blob in theirs.items():
            if ours.get(path) == blob or (path in ours and base.get(path) == blob):
                continue
            if base.get(path) == blob and self._was_taken_back(path, ours):
                continue
            if path in ours and ours[path] != base.get(path):
                self._keep_a_copy(path)
            incoming.append(path)
        gone = [path for path in ours if path not in theirs and ours[path] == base.get(path)]
        if _count_runs(theirs) < self._count:
            gone = []  # this may be the last copy of them
        self._write(incoming, theirs, gone)
        History(self._project).finish_removals()

        self._published = theirs
        joined = ours | {path: theirs[path] for path in incoming}
        paths = self._paths_here()  # finishing a removal deletes some, and may add tombstones
        joined |= self._store([path for path in paths if path not in joined])
        self._local = {path: joined[path] for path in paths}
        self._move_base(tip)
        return Synced(self.branch.name, tip, _count_runs(self._local), len(incoming) + len(gone))

    def pull_with_retries(self) -> Synced:
        """Like `pull`, but outlast a brief outage. A job's new runs are lost if it gives up."""
        if not os.environ.get("CI"):
            return self.pull()
        for pause in _PAUSES:
            try:
                return self.pull()
            except GitError:
                time.sleep(pause)
        return self.pull()

    def push(self, message: str, *, even_if_empty: bool = False) -> Synced:
        """Pull, then commit what is only here. If another job pushes first, do both again."""
        for _ in self.branch.tries():
            pulled = self.pull_with_retries()
            changes = {
                f"{self._folder}/{path}": self._local.get(path)
                for path in self._local | self._published
                if self._local.get(path) != self._published.get(path)
            }
            changed = len(changes)
            commit = pulled.commit
            if changes or even_if_empty:
                commit = self._commit(pulled.commit, changes, message)
                if not self.branch.push(commit):
                    continue
            self._published = self._local
            self._move_base(commit)
            self._record_count(pulled.runs)
            break
        return Synced(self.branch.name, commit, pulled.runs, changed)

    @contextmanager
    def leaving_no_trace(self) -> Iterator[None]:
        """Delete afterwards what is stored meanwhile, so that no later push takes it along."""
        before = set(self._paths_here())
        try:
            yield
        finally:
            for path in set(self._paths_here()) - before:
                (self._project.runs / path).unlink()

    def _was_taken_back(self, path: str, ours: Blobs) -> bool:
        """Whether a file that is no longer here was deleted on purpose, and not lost.

        That is how an acceptance is withdrawn, and how a removed run is let in again.
        """
        found = _ACCEPTANCE_OR_TOMBSTONE.fullmatch(path)
        if not (self.has_own_branch and found and (run := ours.get(f"{found[1]}.json"))):
            return False
        if path.endswith(".accept.json"):
            return True
        # A copy of the very file that was removed, as from a backup, must not come back.
        return not self._git.top.text("log", "-1", f"--find-object={run}", str(self._base), "--")

    def _commit(self, parent: str | None, changes: dict[str, str | None], message: str) -> str:
        if self.has_own_branch:
            message += " [skip ci]"
            if parent is None:
                changes |= {n: self.branch.store_text(text) for n, text in _FIRST_FILES.items()}
        return self.branch.commit(parent, changes, message)

    def _files_of(self, commit: str | None) -> Blobs:
        files = self.branch.files(commit, self._folder)
        return {path: blob for path, blob in files.items() if _STORED_PATH.fullmatch(path)}

    def _paths_here(self) -> list[str]:
        runs = self._project.runs
        files = (path for path in runs.rglob("*") if path.is_file() and not path.is_symlink())
        paths = (path.relative_to(runs).as_posix() for path in files)
        return sorted(filter(_STORED_PATH.fullmatch, paths))

    def _store(self, paths: list[str]) -> Blobs:
        return self.branch.store(self._project.runs, paths, as_they_are=self.has_own_branch)

    def _write(self, incoming: list[str], theirs: Blobs, gone: list[str]) -> None:
        runs = self._project.runs
        contents = self.branch.contents([theirs[path] for path in incoming])
        for path, data in zip(incoming, contents, strict=True):
            write_atomic(runs / path, data)
        for path in gone:
            (runs / path).unlink()

    def _keep_a_copy(self, path: str) -> None:
        """Both sides changed the file, and the version that was pushed first stays."""
        copy = self._project.cache("conflicts") / path
        write_atomic(copy, (self._project.runs / path).read_bytes())
        self._watcher.warn(
            f"runs/{path} is different on {self.branch.name}, whose version stays. "
            f"The one that was here is in {copy}."
        )

    def _move_base(self, commit: str | None) -> None:
        self._base = commit
        if commit and self.has_own_branch:
            self._git.run("update-ref", self._base_ref, commit)
            if not (ignore := self._project.runs / ".gitignore").exists():
                write_atomic(ignore, b"# These are on a branch of their own.\n*\n")

    def _refuse_a_loss(self, found: int) -> None:
        if found < self._count:
            raise UserError(
                f"the history has gone missing: {self._count} runs were recorded, and "
                f"{self.branch.name} and runs/ have {found}",
                fix="Restore the branch, or push from a clone that has the runs. If they were "
                f"deleted on purpose, run `git push {REMOTE} --delete {self._count_ref}`.",
            )

    def _record_count(self, count: int) -> None:
        if count <= self._count:
            return
        commit = self.branch.commit(None, {}, f"{count} runs are recorded")
        if self._git.ask("push", "--quiet", REMOTE, f"+{commit}:{self._count_ref}") is None:
            self._watcher.warn(
                f"the remote refuses {self._count_ref}, so a lost history would go unnoticed."
            )


def main_branch(git: Git, config: Config, default: str | None = None) -> str:
    """Return the config's main branch, else `default`, else the one that the remote leads with."""
    if name := config.history.main_branch or default:
        return name
    head = re.match(
        r"ref: refs/heads/(\S+)", git.ask("ls-remote", "--symref", REMOTE, "HEAD") or ""
    )
    return head[1] if head else "main"


def _count_runs(paths: Iterable[str]) -> int:
    """A removed run leaves a tombstone, so this never falls unless files are lost."""
    return len({found[1] for found in map(_RUN_OR_TOMBSTONE.fullmatch, paths) if found})
