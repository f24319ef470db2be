"""A user's file, parsed on demand and at most once."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from generator.resources import decode


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.companions: list[Source] = []

    @cached_property
    def data(self) -> bytes:
        return self.path.read_bytes()

    @cached_property
    def text(self) -> str:
        return decode(self.data)

    @cached_property
    def json(self) -> Any:
        """The whole file as JSON, or None if it is something else."""
        try:
            return json.loads(self.text)
        except ValueError:
            return None

    @cached_property
    def json_lines(self) -> list[Any] | None:
        """One value a line, or None if it is something else."""
        try:
            return [json.loads(line) for line in self.text.split("\n") if line.strip()]
        except ValueError:
            return None

    def companion(self, path: Path) -> "Source | None":
        """Open a file that belongs with this one, if it exists."""
        if not path.is_file():
            return None
        self.companions.append(Source(path))
        return self.companions[-1]
