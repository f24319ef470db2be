"""Columns, bars and numbers for a terminal."""

import sys
import unicodedata
from collections.abc import Container, Sequence

from evalpress.analysis.measures import Measure
from evalpress.analysis.score_format import ScoreFormat
from evalpress.cli.terminal.console import printable
from evalpress.i18n import shortened

BAR_WIDTH = 20
_ASCII = str.maketrans(
    {"█": "#", "░": ".", "–": "-", "−": "-", "·": "|", "…": "~", "“": '"', "”": '"', "\xa0": " "}
    | {"→": "->", "↵": "\\n"}
)


def for_console(line: str) -> str:
    """Plain signs instead of bars and dashes where the console isn't UTF-8."""
    encoding = getattr(sys.stdout, "encoding", None) or "ascii"
    return line if encoding.lower().startswith("utf") else line.translate(_ASCII)


def bar(share: float | None) -> str:
    """Full only for everything and empty only for nothing; blank for what wasn't measured."""
    if share is None:
        return " " * BAR_WIDTH
    filled = round(min(max(share, 0), 1) * BAR_WIDTH)
    if 0 < share < 1:
        filled = min(max(filled, 1), BAR_WIDTH - 1)
    return "█" * filled + "░" * (BAR_WIDTH - filled)


def value(measure: Measure | None) -> str:
    return ScoreFormat().value(measure)


def count(measure: Measure | None) -> str:
    """What the value rests on: `14/16`, or `n=200`."""
    if measure is None or measure.cases is None:
        return ""
    if measure.kind == "share":
        return ScoreFormat().counts(measure)
    if measure.asked:
        return f"n={measure.cases} of {measure.asked}"
    return f"n={measure.cases}"


def interval(measure: Measure) -> str:
    if measure.interval is None:
        return ""
    return f"95% interval {ScoreFormat().interval(measure)}"


def counted(number: int, noun: str) -> str:
    """`1 run`, `2 runs`."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def one_line(text: str, longest: int) -> str:
    return shortened(printable(" ".join(text.split())), longest)


def table(rows: Sequence[Sequence[str]], right: Container[int] = ()) -> list[str]:
    """Aligned lines. `right` numbers the columns that align to the right; empty ones go."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def pad(place: int, cell: str) -> str:
        room = " " * (widths[place] - _width(cell))
        return room + cell if place in right else cell + room

    return [
        "  ".join(pad(place, cell) for place, cell in enumerate(row) if widths[place]).rstrip()
        for row in rows
    ]


def _width(text: str) -> int:
    """Terminal cells: two for CJK and emoji, none for a combining accent."""
    if text.isascii():
        return len(text)
    letters = (letter for letter in text if not unicodedata.combining(letter))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in letters)
