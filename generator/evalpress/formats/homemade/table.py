"""A file's rows seen as columns, so that a field is recognised once, on all of its values."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median
from typing import Any, NamedTuple
from unicodedata import normalize

from evalpress.files.column_names import key_of
from evalpress.files.json_path import pick
from evalpress.files.values import DecimalMark, is_missing, to_bool, to_number, to_text
from evalpress.formats.homemade import names
from evalpress.formats.homemade.values import shown, unpack

_MOST_LEVELS = 3  # deeper objects stay whole, as metadata
_GROUPS = names.METRIC_GROUPS | names.METADATA_GROUPS | {"dimensions"}
_TEXTS = names.ASKED | names.ANSWERED
_GIVEN = names.ANSWERED | {"result"}
_BARE_TEXTS = ("text", "content")
_RIGHT_ANSWERS = (*names.ANSWER, *_BARE_TEXTS, "correct")


class Row(NamedTuple):
    place: str  # `row 7` or `cases[6]`
    fields: dict[str, Any]


@dataclass(eq=False)
class Column:
    path: tuple[str, ...]
    values: dict[int, Any]  # by row; rows that lack it are left out
    sources: tuple[str, ...] = ()  # the names of the columns that it was worked out from

    @cached_property
    def name(self) -> str:
        return ".".join(self.path)

    @cached_property
    def group(self) -> str | None:
        """The object that holds it. A flattened table spells that `inputs.question`."""
        first, dot, _ = self.name.partition(".")
        return key_of(first) if dot else None

    @cached_property
    def key(self) -> str:
        """Its name, folded, without the objects that only hold it."""
        steps = self.name.split(".")
        group, last = self.group or "", key_of(steps[-1])
        is_holder = group in names.WRAPPERS or group in _GROUPS
        is_text_holder = _names_a_text(group) and (len(self.path) > 1 or _is_content(last))
        if not (is_holder or is_text_holder):
            return key_of(self.name)
        if group in ("tokens", "token_usage", "usage") and "token" not in last:
            return "cost" if "cost" in last else f"{last}_tokens"
        if last in _BARE_TEXTS or (group in names.CASE_FIELDS["expected"] and _is_content(last)):
            return group
        del steps[0]
        while len(steps) > 1 and key_of(steps[0]) in names.WRAPPERS | _GROUPS:
            del steps[0]
        return key_of(".".join(steps))

    @cached_property
    def present(self) -> list[Any]:
        return [value for value in self.values.values() if not is_missing(value)]

    @cached_property
    def numbers(self) -> list[float]:
        return [number for value in self.present if (number := to_number(value)) is not None]

    @cached_property
    def is_yes_or_no(self) -> bool:
        return bool(self.present) and all(to_bool(value) is not None for value in self.present)

    @cached_property
    def distinct(self) -> int:
        return len({to_text(value) for value in self.present})

    @cached_property
    def children(self) -> list["Column"]:
        rows = ((row, value) for row, value in self.values.items() if isinstance(value, dict))
        return _gather(rows, self.path)

    @cached_property
    def child_keys(self) -> set[str]:
        return {key_of(child.path[-1]) for child in self.children}

    def holds(self, kind: type) -> bool:
        return bool(self.present) and all(isinstance(value, kind) for value in self.present)

    def is_numeric(self) -> bool:
        return bool(self.present) and len(self.numbers) == len(self.present)

    def is_prose(self) -> bool:
        """Return whether it holds sentences: text with spaces, or in a script that has none."""
        return self.holds(str) and any(
            " " in text.strip() or max(text) > "\u0e00" for text in self.present
        )

    def median(self, mark: DecimalMark | None) -> float | None:
        """Return the median of its positive numbers, if it has any."""
        numbers = [n for value in self.present if (n := to_number(value, mark or ".")) and n > 0]
        return median(numbers) if numbers else None

    def labels(self) -> dict[int, str]:
        """Return its values as classes. `1.0` is `1`, after a trip through a spreadsheet."""
        labels = {}
        for row, value in self.values.items():
            if text := normalize("NFKC", to_text(value) or "").strip().lower():
                labels[row] = text.removesuffix(".0").removesuffix(".") or text
        return labels


@dataclass
class Table:
    """The rows of a file, and what it says around them. Rows must not change once it is read."""

    rows: list[Row]
    head: dict[str, Any] = field(default_factory=dict)
    delimiter: str | None = None

    @cached_property
    def top(self) -> dict[str, Column]:
        """The columns as the file has them."""
        rows = enumerate(row.fields for row in self.rows)
        return {column.name: column for column in _gather(rows, ())}

    @cached_property
    def columns(self) -> dict[str, Column]:
        """The columns, with wrappers such as `usage` and `inputs` opened."""
        return {column.name: column for column in self._opened(self.top.values())}

    @cached_property
    def _nested(self) -> dict[str, Column]:
        return {child.name: child for column in self.columns.values() for child in column.children}

    def column(self, spelling: str | None) -> Column | None:
        """Return the column that a plan or a flag spells, or None if the file lacks it.

        That is a name, a path such as `reply.choices[0].text`, or one of `not A`, `no A`,
        `A equals B`, `A or B`, `A / B` and `A + B`.
        """
        if not spelling:
            return None
        for known in (self.columns, self.top):
            if spelling in known:
                return known[spelling]
        return self._nested.get(spelling) or self._at_path(spelling) or self._derived(spelling)

    def place(self, row: int, name: str) -> str:
        return place_of(self.rows[row].place, name)

    def samples(self) -> dict[str, str]:
        """Return a value of each column that has one, to show to someone who must choose."""
        return {name: shown(c.present[0]) for name, c in self.columns.items() if c.present}

    def _at_path(self, path: str) -> Column | None:
        values = {}
        for number, row in enumerate(self.rows):
            if (value := pick(row.fields, path)) is not None:
                values[number] = value
        return Column((path,), values) if values else None

    def _derived(self, spelling: str) -> Column | None:
        word, _, rest = spelling.partition(" ")
        if word in ("not", "no") and (column := self.column(rest)):
            return negation(word, column)
        for word in ("equals", "+", "/", "or"):
            if f" {word} " in spelling:
                parts = [self.column(part) for part in spelling.split(f" {word} ")]
                found = [part for part in parts if part]
                # Rows that spell a field in two ways may use only one of them tomorrow.
                if len(found) == len(parts) or (found and word == "or"):
                    return combination(word, found)
        return None

    def _opened(self, columns: Iterable[Column]) -> Iterator[Column]:
        for column in columns:
            key = key_of(column.path[-1])
            if len(column.path) >= _MOST_LEVELS or column.group in names.METADATA_GROUPS:
                yield column
            elif column.holds(dict) and self._is_wrapper(column, key):
                yield from self._opened(column.children)
            elif key in names.METRIC_GROUPS and (listed := _listed_metrics(column)):
                yield from (column, *listed)
            else:
                yield column

    def _is_wrapper(self, column: Column, key: str) -> bool:
        if column in self._compared:
            return False
        if key in _GROUPS or (key in names.WRAPPERS and key not in _TEXTS):
            return True
        if not _names_a_text(key):
            return False
        if key in names.CASE_FIELDS["expected"]:
            return not column.child_keys.isdisjoint(_RIGHT_ANSWERS)
        has_verdict = column.child_keys & {"passed", "pass"}
        has_score = key in names.WRAPPERS and "score" in column.child_keys
        return bool(has_verdict or has_score) or any(map(_is_content, column.child_keys))

    @cached_property
    def _compared(self) -> set[Column]:
        """An expected and a given object with the same keys stay whole, to be compared by key."""
        objects = [column for column in self.top.values() if column.holds(dict)]
        whole = set()
        for right in (column for column in objects if column.key in names.CASE_FIELDS["expected"]):
            for given in (column for column in objects if column.key in _GIVEN):
                if len(right.child_keys & given.child_keys) * 2 >= len(right.child_keys):
                    whole |= {right, given}
                elif given.key != "result" and given.child_keys.isdisjoint(names.ANSWERED):
                    whole.add(given)
        return whole


def place_of(row: str, name: str) -> str:
    """Return a cell's place: `cases[6].score` in JSON, and `row 7, score` in a table."""
    return f"{row}.{name}" if row.endswith("]") else f"{row}, {name}"


def negation(word: str, column: Column) -> Column:
    """Return `not failed`, true where that is false, or `no failures`, where that is empty."""
    values = {}
    for row, value in column.values.items():
        truth = bool(unpack(value)) if word == "no" else to_bool(value)
        if truth is not None:
            values[row] = not truth
    return Column((f"{word} {column.name}",), values, (column.name,))


def combination(word: str, columns: list[Column]) -> Column:
    """Return the column that `equals`, `or`, `/` (one id) or `+` (one object) makes of several."""
    values: dict[int, Any] = {}
    if word == "equals":
        given, right = columns[0].labels(), columns[-1].labels()
        values = {row: given.get(row) == label for row, label in right.items()}
    for column in columns:
        part = names.aspect("expected", column.key) or names.aspect("output", column.key)
        for row, value in column.values.items():
            if word == "or":
                values.setdefault(row, value)
            elif word == "+":
                values.setdefault(row, {})[part or column.name] = value
            elif word == "/":
                text = (to_text(value) or "").strip().removesuffix(".0")
                values[row] = f"{values[row]}/{text}" if row in values else text
    sources = tuple(column.name for column in columns)
    return Column((f" {word} ".join(sources),), values, sources)


def _gather(rows: Iterable[tuple[int, Mapping[str, Any]]], path: tuple[str, ...]) -> list[Column]:
    gathered: dict[str, dict[int, Any]] = {}
    for row, fields in rows:
        for name, value in fields.items():
            values = gathered.setdefault(name, {})
            if value is not None:
                values[row] = value
    return [Column((*path, str(name)), values) for name, values in gathered.items()]


def _listed_metrics(column: Column) -> list[Column]:
    """Open `[{"name": "recall", "score": 0.5}]`, or an object written into a table's cell."""
    rows = {}
    for row, cell in column.values.items():
        value = unpack(cell)
        if isinstance(value, list):
            value = {str(v["name"]): v for v in value if isinstance(v, dict) and "name" in v}
        rows[row] = value
    return Column(column.path, rows).children


def _names_a_text(key: str) -> bool:
    return key in _TEXTS or key.rpartition("_")[2] in ("output", "response", "answer", "reply")


def _is_content(key: str) -> bool:
    return key in _TEXTS or key in _BARE_TEXTS
