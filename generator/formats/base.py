"""What a format provides."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from generator.files.source import Source
from generator.schema import Draft


@dataclass
class Reading:
    """The user's hints for one file, and what its reader wants to tell them."""

    mapping: dict[str, str] = field(default_factory=dict)
    date_order: Literal["dmy", "mdy"] | None = None
    remarks: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Format:
    name: str
    # By content. Called on every kind of file, so it never raises for a foreign one.
    detect: Callable[[Source], bool]
    read: Callable[[Source, Reading], list[Draft]]
    # True for a file that only serves another (questions, guidelines, a summary).
    is_companion: Callable[[Source], bool] = lambda source: False
