"""The terminal's side of a long job."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from generator.cli import _console


class Terminal:
    def tell(self, text: str) -> None:
        _console.tell(text)

    def warn(self, text: str) -> None:
        _console.warn(text)

    @contextmanager
    def progress(self, label: str, steps: int) -> Iterator[Callable[[], None]]:
        """A bar on a terminal; in a log, only its label."""
        label = _console.printable(label)
        with click.progressbar(length=steps, label=label, show_pos=True, file=sys.stderr) as bar:
            yield lambda: bar.update(1)
