"""What the commands share: the current project, and Tab completion of the names in it."""

from typing import TYPE_CHECKING

import click

from evalpress.cli.terminal.console import Terminal
from evalpress.errors import UserError
from evalpress.resources import ProjectDir

if TYPE_CHECKING:
    from evalpress.project import Project

OWN_PROCESS = "own process"  # the context's `obj`, unless another program calls the command


def open_project() -> "Project":
    """The project in the current folder, which tells its progress to the terminal."""
    from evalpress.project import Project

    return Project(watcher=Terminal())


def run_ids(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    """The ids that start as typed. No run is opened, so that Tab answers at once."""
    from evalpress.history import History

    try:
        ids = [file.id for file in reversed(History(ProjectDir()).files())]
    except (UserError, OSError):
        return []
    return [name for name in ("latest", *ids) if name.startswith(typed)]


def suites(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    """The suites that have a file in suites/, or a run."""
    from evalpress.history import History
    from evalpress.scoring.suite import suite_names

    project = ProjectDir()
    try:
        names = set(suite_names(project))
        # A folder's name is a slug; a run in it has the suite's real name.
        one_a_folder = {file.path.parent: file for file in History(project).files()}
        names.update(file.load().suite for file in one_a_folder.values())
    except (UserError, OSError):
        return []
    return sorted(name for name in names if name.startswith(typed))
