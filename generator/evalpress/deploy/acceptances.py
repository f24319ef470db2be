"""Regressions that are accepted by a committed file, `accepted/NAME.toml`.

A pull request's runs are not stored, so there is no run for `evalpress accept` to name.
"""

import tomllib
from contextlib import suppress
from pathlib import Path

from pydantic import Field, ValidationError, field_validator

from evalpress.analysis.outcome import current_name
from evalpress.analysis.summary import Summary
from evalpress.catalog import Catalog
from evalpress.config.base import Section
from evalpress.deploy.git import Git, split_paths
from evalpress.errors import UserError
from evalpress.gate.gate import Ruling
from evalpress.gate.standing import standing_of
from evalpress.resources import decode
from evalpress.schema.base import first_error

FOLDER = "accepted"
_SHAPE = "Each [[accept]] has `suite` and `why`, and may have `cases` and `by`."


class Accept(Section):
    suite: str = Field(min_length=1)
    why: str
    cases: tuple[str, ...] | None = Field(None, min_length=1)  # None for the whole run
    by: str | None = None

    @field_validator("why")
    @classmethod
    def _says_something(cls, why: str) -> str:
        if not why.strip():
            raise ValueError("say why this should be let through")
        return why


class _File(Section):
    accept: list[Accept]


def read_acceptances(root: Path) -> list[Accept]:
    """Return the entries of every file, or raise the first fault."""
    entries = []
    for path in sorted((root / FOLDER).glob("*.toml")):
        entries += _parse(path.read_bytes(), path)
    return entries


def in_force(
    entries: list[Accept], ruling: Ruling, catalog: Catalog, git: Git, main_tip: str | None
) -> list[Accept]:
    """Return the entries that are about this run's suite, and that no earlier run has spent."""
    summary, decision = ruling.summary, ruling.decision
    entries = [entry for entry in entries if entry.suite == summary.run.suite]
    if not entries or ruling.standing.good:
        return []
    baseline = next((s for s in catalog.summaries if s.id == decision.baseline), None)
    if decision.baseline and baseline is None:  # it has been removed since the decision
        return []
    earlier = catalog.timeline(summary).earlier(summary)
    if baseline in earlier and not decision.pinned:
        earlier = earlier[earlier.index(baseline) + 1 :]
    # The baseline alone would not do: it stays where it is if it is pinned, or if the accepted
    # run is incomplete, and the entry would then excuse each later regression.
    last = next((run for run in reversed(earlier) if _spends_entries(run, catalog)), None)
    for run in (baseline, last):
        if run and (commit := _commit_of(run, catalog, git, main_tip)):
            spent = _entries_at(git, commit)
            entries = [entry for entry in entries if entry not in spent]
    return entries


def without_deleted(entries: list[Accept], git: Git, commit: str, main_tip: str) -> list[Accept]:
    """Leave out those that a branch has only because it is behind the main one."""
    base = git.ask("merge-base", commit, main_tip)
    if not (entries and base):
        return entries
    inherited, kept = _entries_at(git, base), _entries_at(git, main_tip)
    return [entry for entry in entries if entry in kept or entry not in inherited]


def cases_of(entry: Accept, ruling: Ruling, renamed: dict[str, str]) -> list[str]:
    """Return the run's open cases that an entry names, by any of their ids."""
    named = {current_name(case, renamed) for case in entry.cases or ()}
    return [case for case in ruling.standing.open_cases if current_name(case, renamed) in named]


def _spends_entries(run: Summary, catalog: Catalog) -> bool:
    """An outage that nothing accepted leaves them for the next deploy."""
    return not run.set_aside or (
        run.set_aside != "branch" and standing_of(catalog, run).state == "accepted"
    )


def _commit_of(run: Summary, catalog: Catalog, git: Git, main_tip: str | None) -> str | None:
    """The run's own commit, or else the main branch as it was when the run was gated."""
    if run.run.commit and git.has_commit(run.run.commit):
        return run.run.commit
    decision = standing_of(catalog, run).decision
    when = decision.decided_at if decision else run.started_at
    before = f"--before={when:%Y-%m-%dT%H:%M:%S%z}"
    return git.ask("rev-list", "-1", "--first-parent", before, main_tip or "HEAD", "--")


def _entries_at(git: Git, commit: str) -> list[Accept]:
    entries = []
    listing = git.run("ls-tree", "-z", "--name-only", commit, "--", f"{FOLDER}/")
    for path in split_paths(listing):
        with suppress(UserError):  # what was not valid accepted nothing
            entries += _parse(git.read(commit, path) or b"", Path(path))
    return entries


def _parse(data: bytes, path: Path) -> list[Accept]:
    try:
        return _File.model_validate(tomllib.loads(decode(data, path).replace("\r\n", "\n"))).accept
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"not valid TOML: {error}", file=path, fix=_SHAPE) from None
    except ValidationError as error:
        cause, place = first_error(error)
        raise UserError(cause, file=path, place=place, fix=_SHAPE) from None
