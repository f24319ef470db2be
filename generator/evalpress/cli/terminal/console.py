"""Printing. Data goes to stdout and progress to stderr, and users' text can't steer a log."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from evalpress.errors import UserError
from evalpress.watcher import Watcher

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# A CI runner obeys `::error::…` at the start of a line, and `##[error]` or `##vso[…]` anywhere.
_CI_COMMAND = re.compile(
    r"^[^\S\r\n]*+:(?=:)|(?<=\r)[^\S\r\n]*+:(?=:)|##(?=(?:vso)?\[)", re.MULTILINE
)


def printable(text: object) -> str:
    return without_ci_commands(_CONTROLS.sub("\ufffd", str(text)))


def without_ci_commands(text: str) -> str:
    """Return the text with a space inside whatever a CI runner would take for a command."""
    if "::" not in text and "##" not in text:  # the pattern is slow on a long list
        return text
    return _CI_COMMAND.sub(r"\g<0> ", text)


def out(text: object = "", *, fg: str | None = None, bold: bool | None = None) -> None:
    click.secho(printable(text), fg=fg, bold=bold)


def out_json(data: object) -> None:
    """ASCII only, so that it is the same JSON on every console."""
    text = json.dumps(data, indent=2, allow_nan=False)
    click.echo(_CI_COMMAND.sub(r"#\\u0023", text))  # only `##[` can be in it, within a string


def out_file(data: bytes) -> None:
    """Print a file's bytes as they are, unless they would reach a CI runner as commands."""
    if os.environ.get("GITHUB_ACTIONS") and not Path("/dev/stdout").is_file():
        text = data.decode("utf-8", "surrogateescape")
        if _CI_COMMAND.search(text):
            warn("a space was put in text that reads as a CI command; write to a file to keep it")
            data = without_ci_commands(text).encode("utf-8", "surrogateescape")
    click.echo(data, nl=False)


def tell(text: object) -> None:
    click.echo(printable(text), err=True)


def warn(text: object) -> None:
    click.echo(click.style("warning: ", fg="yellow") + printable(text), err=True)


def report_error(error: UserError) -> None:
    click.echo(click.style("error: ", fg="red") + printable(error), err=True)


def show_build_progress(done: int, total: int) -> None:
    """A percentage on a terminal, which is wiped at the end."""
    if sys.stderr.isatty():
        line = f"Rendering {done / total:4.0%}"
        click.echo("\r" + (line if done < total else " " * len(line) + "\r"), err=True, nl=False)


class Terminal(Watcher):
    """The terminal's side of a long operation."""

    def tell(self, text: str) -> None:
        tell(text)

    def warn(self, text: str) -> None:
        warn(text)

    @contextmanager
    def progress(self, label: str, steps: int) -> Iterator[Callable[[], None]]:
        """A bar on a terminal; in a log, only its label."""
        label = printable(label)
        with click.progressbar(length=steps, label=label, show_pos=True, file=sys.stderr) as bar:
            yield lambda: bar.update(1)
