"""What a format provides."""

import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from evalpress.errors import UserError
from evalpress.files.dates import DateOrder, to_moment
from evalpress.files.source import Source
from evalpress.files.values import DecimalMark
from evalpress.schema import Draft
from evalpress.schema.plan import Plan


class NotResults(UserError):
    """A valid file that holds no results: an error if it was named, passed over in a folder."""


# One way to read a file: columns by field, as --map takes them, or `date_order` or `decimal`.
Choice = dict[str, str]
OPTIONS = ("date_order", "decimal")


class Ambiguous(UserError):
    """A file that reads in more than one way. On a terminal, the user is asked which."""

    def __init__(
        self,
        cause: str,
        choices: list[Choice],
        samples: Mapping[str, str],
        place: str | None = None,
    ) -> None:
        super().__init__(cause, place=place, fix=f"Add {', or '.join(map(flags_for, choices))}.")
        self.choices = choices
        self.samples = samples  # a value of each column


def flags_for(choice: Choice) -> str:
    """Return the flags that make this choice. Double quotes work in every shell."""
    flags = []
    for name, value in choice.items():
        pair = f"{name}={value}"
        if name in OPTIONS:
            flags.append(f"--{name.replace('_', '-')} {value}")
        elif re.fullmatch(r"[\w.,=-]+", pair):
            flags.append(f"--map {pair}")
        elif re.search(r"[\"$`!]", pair):
            flags.append(f"--map {shlex.quote(pair)}")
        else:
            flags.append(f'--map "{pair}"')
    return " ".join(flags)


# Given a file and what is unclear about it, returns the user's choice, or None to give up.
Asker = Callable[[Path, Ambiguous], Choice | None]
# The plans of a suite's stored runs, newest first, given the suite and model that a file states.
PlanFinder = Callable[[str | None, str | None], Iterable[Plan]]


@dataclass
class Reading:
    """The user's hints for one file, and what its reader wants to tell them."""

    mapping: dict[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    # From the config: unlike `mapping`, it applies only where the file has those columns.
    saved_mapping: dict[str, str] = field(default_factory=dict)
    dated: bool = False  # the user gave the date, so the file's own needn't be readable
    remarks: list[str] = field(default_factory=list)
    in_run_folder: bool = False  # the file's folder is named after this run, not its suite
    source_hash: str | None = None  # of a run that evalpress has stored before
    find_plans: PlanFinder = lambda suite, model: ()
    scales: dict[str, tuple[float, float]] = field(default_factory=dict)  # from the config
    batch: Sequence[Path] = ()  # all the files that are being ingested
    # Those of the run's files that version 1.0 may have stored, each as a home-made run.
    parts: list[Source] = field(default_factory=list)

    @property
    def hints(self) -> dict[str, str]:
        """Return the user's columns by field: the flags' over the config's."""
        return self.saved_mapping | self.mapping

    def moment(self, value: object) -> datetime | None:
        """When the file says that it ran, unless the user says otherwise."""
        return None if self.dated else to_moment(value, self.date_order)


@dataclass(frozen=True)
class Format:
    name: str
    # By content. Called on every kind of file, so it never raises for a foreign one.
    detect: Callable[[Source], bool]
    read: Callable[[Source, Reading], list[Draft]]
    # True for a file that only serves another (questions, guidelines, a summary).
    is_companion: Callable[[Source], bool] = lambda source: False
    uses_map: bool = False  # a tool's file with columns that the user chose
