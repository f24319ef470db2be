"""What a branch changes about the evaluation itself, which its reviewer has to see."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalpress.analysis.outcome import current_name
from evalpress.config import Config, parse_config
from evalpress.config.sections import SuiteConfig
from evalpress.deploy.git import Git
from evalpress.deploy.scaffold import REQUIREMENTS
from evalpress.errors import UserError
from evalpress.resources import ProjectDir, decode
from evalpress.scoring.suite import Suite, require_suite, suite_names

_SECTIONS = {"gate", "suites", "scoring", "history", "ingest", "prices", "run"}
_UNQUOTED_SECTIONS = {"privacy", "targets", "judge"}  # a pattern or a header may spell a secret


@dataclass
class Proposal:
    """Each is against the commit at which the branch left the main one."""

    main: str
    settings: list[tuple[str, str, str]] = field(default_factory=list)  # a key, before and after
    unquoted_settings: list[str] = field(default_factory=list)  # only their keys
    removed_suites: list[str] = field(default_factory=list)
    retired: list[tuple[str, str]] = field(default_factory=list)  # a suite and a case
    # A suite, a case or else None for the suite's own settings, and the keys that differ.
    edited: list[tuple[str, str | None, list[str]]] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # others that the verdict rests on
    behind: int = 0  # commits of the main branch that it lacks


def config_at(git: Git, commit: str | None) -> Config | None:
    """Return the config as a commit has it; None if it has none."""
    data = git.read(commit, "evalpress.toml") if commit else None
    if commit is None or data is None:
        return None
    name = Path(f"evalpress.toml of commit {commit[:8]}")
    return parse_config(decode(data, name), name)


def with_rules_of(main: Config, own: Config) -> Config:
    """Return a branch's config with the main branch's gate, so that it can't loosen its own."""
    suites: dict[str, SuiteConfig] = {}
    for name in own.suites | main.suites:
        rules = {"gate": main.suite(name).gate, "headline": main.suite(name).headline}
        suites[name] = own.suite(name).model_copy(update=rules)
    history = own.history.model_copy(update={"main_branch": main.history.main_branch})
    return own.model_copy(update={"gate": main.gate, "suites": suites, "history": history})


def read_proposal(git: Git, config: Config, commit: str, main: str, tip: str | None) -> Proposal:
    """The clone has the files of `commit`, and `tip` is the main branch's."""
    found = Proposal(main)
    base = git.ask("merge-base", commit, tip) if tip else None
    if base is None:
        return found
    found.behind = int(git.text("rev-list", "--count", f"{commit}..{tip}"))
    try:
        old = config_at(git, base) or Config()
    except UserError:  # which this branch may be there to fix
        found.files.append(f"{git.prefix}evalpress.toml")
    else:
        before, after = _settings(old, _SECTIONS), _settings(config, _SECTIONS)
        for key in sorted(_differing(before, after)):
            found.settings.append((key, before.get(key, "unset"), after.get(key, "unset")))
        before, after = _settings(old, _UNQUOTED_SECTIONS), _settings(config, _UNQUOTED_SECTIONS)
        found.unquoted_settings = sorted(_differing(before, after))
    changed = git.top.changed(base, commit)
    own = [f"{git.prefix}{name}" for name in ("runs/", "accepted/", REQUIREMENTS)]
    watched = (*own, f"{git.prefix}vendor/evalpress", ".github/actions/evalpress/")
    for path in changed:
        if path.startswith(watched) or (path.startswith(".github/") and "evalpress" in path):
            found.files.append(path)
    if suite_files := [path for path in changed if path.startswith(f"{git.prefix}suites/")]:
        found.files += suite_files
        with git.copy_of(base) as copy:
            _compare_suites(found, ProjectDir(copy), ProjectDir(git.folder), config)
    return found


def _compare_suites(found: Proposal, before: ProjectDir, after: ProjectDir, config: Config) -> None:
    names = suite_names(after)
    for name in suite_names(before):
        if name not in names:
            found.removed_suites.append(name)
            continue
        try:
            old, new = require_suite(before, name), require_suite(after, name)
        except UserError:
            continue  # its file is listed, and asking it reports the fault
        old_cases, new_cases = _cases(old), _cases(new)
        own = {"cases", "defaults", "categories"}  # these show in the cases that they reach
        if keys := _differing(old.keys.model_dump(exclude=own), new.keys.model_dump(exclude=own)):
            found.edited.append((name, None, keys))
        for case, was in old_cases.items():
            now = case
            if case not in new_cases:
                now = current_name(case, config.suite(name).renamed_cases)
            if now not in new_cases:
                found.retired.append((name, case))
            elif keys := _differing(was, new_cases[now]):
                found.edited.append((name, now, keys))


def _cases(suite: Suite) -> dict[str, dict[str, Any]]:
    return {case.id: case.keys.model_dump() for case in suite.cases}


def _differing(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    return [key for key in before | after if before.get(key) != after.get(key)]


def _settings(config: Config, sections: set[str]) -> dict[str, str]:
    return dict(_flatten("", config.model_dump(mode="json", include=sections, exclude_unset=True)))


def _flatten(prefix: str, table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(f"{prefix}{key}.", value)
        else:
            yield f"{prefix}{key}", json.dumps(value, ensure_ascii=False)
