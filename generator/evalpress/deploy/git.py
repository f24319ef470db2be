"""Running git, for the commands that can't do without it."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from evalpress.config.privacy import PrivacyConfig
from evalpress.errors import UserError

REMOTE = "origin"


class GitError(UserError):
    """Git failed. `said` is its own message."""

    def __init__(self, command: str, said: str) -> None:
        from evalpress.privacy import mask_text

        self.said = mask_text(said.strip(), PrivacyConfig())  # an address may hold a token
        super().__init__(f"git {command} failed: {self.said}")


class Git:
    """Git in one folder of a clone."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        """Return what git prints, or raise `GitError`."""
        try:
            done = subprocess.run(
                ["git", *args],
                cwd=self.folder,
                input=stdin,
                capture_output=True,
                env={**os.environ, "LC_ALL": "C", "GIT_LITERAL_PATHSPECS": "1", **(env or {})},
            )
        except FileNotFoundError:
            raise UserError("git is not installed", fix="Install it, and try again.") from None
        if done.returncode:
            raise GitError(args[0], done.stderr.decode(errors="replace"))
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin, env=env)).strip()

    def ask(self, *args: str) -> str | None:
        """Like `text`, but None where git fails, which is how it answers no."""
        try:
            return self.text(*args)
        except GitError:
            return None

    @cached_property
    def top(self) -> "Git":
        """Git at the repository's root."""
        if not (root := self.ask("rev-parse", "--show-toplevel")):
            raise UserError(
                "this folder is not in a git repository",
                fix="Run this in a clone of the project's repository.",
            )
        return Git(Path(root))

    @cached_property
    def prefix(self) -> str:
        """`evals/` for a folder below the repository's root."""
        return self.text("rev-parse", "--show-prefix")

    def fetch(self, *refs: str) -> list[str | None]:
        """Fetch these refs of the remote, and return their commits. None for one that it lacks."""
        if self.top.ask("remote", "get-url", REMOTE) is None:
            raise UserError(
                f"this clone has no remote called {REMOTE}",
                fix=f"Add it with `git remote add {REMOTE} URL`.",
            )
        present = self.text("ls-remote", REMOTE, *refs).split()[1::2]
        copies = {ref: _local_copy(ref) for ref in refs if ref in present}
        if copies:
            specs = [f"+{ref}:{copy}" for ref, copy in copies.items()]
            self.run("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", REMOTE, *specs)
        return [self.text("rev-parse", copies[ref]) if ref in copies else None for ref in refs]

    def changed(self, *commits: str) -> list[str]:
        """The files that differ between two commits, or one and the folder, relative to it."""
        options = ("--name-only", "-z", "--relative", "--no-renames")
        return split_paths(self.run("diff", *options, *commits, "--", "."))

    def read(self, commit: str, path: str) -> bytes | None:
        """A file of this folder as a commit has it, if it does."""
        try:
            return self.run("cat-file", "blob", f"{commit}:./{path}")
        except GitError:
            return None

    def has_commit(self, name: str) -> bool:
        return self.ask("cat-file", "-e", "--end-of-options", f"{name}^{{commit}}") is not None

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", "--end-of-options", commit, of) is not None

    @contextmanager
    def copy_of(self, commit: str) -> Iterator[Path]:
        """Yield a temporary copy of this folder as a commit has it."""
        with TemporaryDirectory() as scratch:
            index = {"GIT_INDEX_FILE": f"{scratch}/index"}
            self.top.run("read-tree", commit, env=index)
            self.top.run("checkout-index", "--all", f"--prefix={scratch}/files/", env=index)
            yield Path(scratch, "files", self.prefix)

    @contextmanager
    def files_of(self, commit: str) -> Iterator[None]:
        """Give the clone a commit's files for a while. `HEAD` and `runs/` stay as they are."""
        runs = f"{self.prefix}runs/"
        paths = [path for path in self.top.changed("HEAD", commit) if not path.startswith(runs)]
        if not paths:
            yield
            return
        tracked = set(split_paths(self.top.run("ls-files", "-z")))
        edited = set(self.top.changed("HEAD"))
        for path in paths:
            if path in edited or (path not in tracked and (self.top.folder / path).is_file()):
                raise UserError(
                    f"this has changes of its own, and differs in commit {commit[:8]}",
                    file=path,
                    fix="Commit them, or check out the commit that was deployed.",
                )
        listed = b"\0".join(map(os.fsencode, paths))
        restore = ("restore", "-SW", "--pathspec-from-file=-", "--pathspec-file-nul", "--source")
        self.top.run(*restore, commit, stdin=listed)
        try:
            yield
        finally:
            self.top.run(*restore, "HEAD", stdin=listed)


def split_paths(printed: bytes) -> list[str]:
    """The entries that git printed with `-z`."""
    return [os.fsdecode(entry) for entry in printed.split(b"\0") if entry]


def _local_copy(ref: str) -> str:
    return ref.replace("refs/heads/", f"refs/remotes/{REMOTE}/", 1)
