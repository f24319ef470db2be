"""Which commit and branch a run belongs to: the host's variables say, else git does."""

import os
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from evalpress.files.repositories import web_address


class Provenance(NamedTuple):
    commit: str | None = None
    branch: str | None = None


# The variable that holds each host's commit, and those that may hold its branch, best first.
_HOSTS = {
    "COMMIT_REF": ("BRANCH",),  # Netlify
    "VERCEL_GIT_COMMIT_SHA": ("VERCEL_GIT_COMMIT_REF",),
    "CF_PAGES_COMMIT_SHA": ("CF_PAGES_BRANCH",),
    "GITHUB_SHA": ("GITHUB_HEAD_REF", "GITHUB_REF_NAME"),
    "CI_COMMIT_SHA": ("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH"),  # GitLab
}


def provenance(folder: Path = Path()) -> Provenance:
    """Of the code under test. A detached checkout, or a folder outside git, has no branch."""
    known = _from_host() or Provenance(
        _git(folder, "rev-parse", "--verify", "--quiet", "HEAD"),
        _git(folder, "symbolic-ref", "--short", "--quiet", "HEAD"),
    )
    return Provenance(
        ci_commit() or known.commit, os.environ.get("EVALPRESS_BRANCH") or known.branch
    )


def ci_commit() -> str | None:
    """The deploy's commit, only where a variable states it."""
    return os.environ.get("EVALPRESS_COMMIT") or (_from_host() or Provenance()).commit


def repository(folder: Path, commit: str | None) -> str | None:
    """The web address of the repository that holds this commit, if it is the checkout's own."""
    if not commit:
        return None
    is_own = commit == (_from_host() or Provenance()).commit
    if not is_own and not (re.fullmatch("[0-9a-f]{7,64}", commit) and _has_commit(folder, commit)):
        return None
    variables = os.environ
    if variables.get("GITHUB_SERVER_URL") and variables.get("GITHUB_REPOSITORY"):
        return f"{variables['GITHUB_SERVER_URL']}/{variables['GITHUB_REPOSITORY']}"
    if address := variables.get("CI_PROJECT_URL"):
        return address if "//gitlab." in address else f"{address}/-"  # as GitLab's pages start
    return web_address(
        variables.get("REPOSITORY_URL") or _git(folder, "remote", "get-url", "origin")
    )


def _has_commit(folder: Path, commit: str) -> bool:
    return _git(folder, "rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}") is not None


def is_tracked(path: Path) -> bool:
    return _git(path.parent, "ls-files", "--", path.name) is not None


def git_date(path: Path) -> datetime | None:
    """When this content was committed; None for a file that is untracked or edited since."""
    if not is_tracked(path) or _git(path.parent, "status", "--porcelain", "--", path.name):
        return None
    # The author's date survives a rebase.
    seconds = _git(path.parent, "log", "-1", "--no-show-signature", "--format=%at", "--", path.name)
    return datetime.fromtimestamp(int(seconds), UTC) if seconds else None


def was_committed(path: Path) -> bool:
    """Whether any commit on any branch holds this file."""
    return _git(path.parent, "rev-list", "-1", "--all", "--", path.name) is not None


def default_branch(folder: Path) -> str | None:
    """The branch that the remote leads with, where the clone knows it."""
    head = _git(folder, "symbolic-ref", "--short", "--quiet", "refs/remotes/origin/HEAD")
    return head and head.removeprefix("origin/")


def folder_in_repository(folder: Path) -> str:
    """`evals/` for a project below the repository's root; empty at the root, or outside git."""
    return _git(folder, "rev-parse", "--show-prefix") or ""


def _from_host() -> Provenance | None:
    for commit, branches in _HOSTS.items():
        if os.environ.get(commit):
            branch = next(filter(None, map(os.environ.get, branches)), None)
            if commit == "GITHUB_SHA":
                branch = _github_branch(branch)
            return Provenance(os.environ[commit], branch)
    return None


def _github_branch(name: str | None) -> str | None:
    if os.environ.get("GITHUB_REF_TYPE") == "tag":
        return None
    head = os.environ.get("GITHUB_HEAD_REF")
    if head and head in ("main", "master", os.environ.get("GITHUB_BASE_REF")):
        return f"pull/{head}"  # a fork's own main branch must not pass for this repository's
    return name


def _git(folder: Path, *arguments: str) -> str | None:
    """What git prints, or None if it prints nothing, fails or isn't installed."""
    try:
        done = subprocess.run(
            ["git", "--literal-pathspecs", "--no-optional-locks", *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=30,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.strip() or None
