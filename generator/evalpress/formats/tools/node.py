"""Lenient access to another tool's JSON, whose shape changes from one release to the next."""

from collections.abc import Iterable, Iterator
from typing import Any

from evalpress.errors import UserError
from evalpress.files.source import Source
from evalpress.files.values import snake_case, to_bool, to_label, to_number, to_text


class Node:
    """Any key can be asked for: what is absent, or of another type, reads as missing."""

    __slots__ = ("value",)

    def __init__(self, value: Any = None) -> None:
        self.value = value

    def __getitem__(self, key: str | int) -> "Node":
        if isinstance(self.value, dict):
            return Node(self.value.get(key))
        if isinstance(self.value, list) and isinstance(key, int) and key < len(self.value):
            return Node(self.value[key])
        return Node()

    def __iter__(self) -> Iterator["Node"]:
        return map(Node, self.value if self.is_list else ())

    def __bool__(self) -> bool:
        """Zero and false are values, so `a or b` only passes over what is absent or empty."""
        return self.value not in (None, "", [], {})

    def has(self, *keys: str) -> bool:
        return isinstance(self.value, dict) and all(key in self.value for key in keys)

    def first(self, *keys: str) -> "Node":
        """Return the first of these keys that holds something."""
        for key in keys:
            if found := self[key]:
                return found
        return Node()

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list)

    @property
    def fields(self) -> dict[str, "Node"]:
        found = self.value if isinstance(self.value, dict) else {}
        return {key: Node(value) for key, value in found.items()}

    def rows(self, what: str) -> list["Node"]:
        """A list of records. A damaged one is refused, since dropping it would change a score."""
        if self.value is not None and not self.is_list:
            raise UserError(f"the {what}s are not a list")
        rows = list(self)
        for number, row in enumerate(rows, 1):
            if not row.has():
                raise UserError("is not an object", place=f"{what} {number}")
        return rows

    @property
    def text(self) -> str | None:
        """Exactly as written; other values as JSON."""
        return to_text(self.value)

    @property
    def name(self) -> str | None:
        """Text that names something, and so is never blank."""
        return to_label(self.value) or None

    @property
    def keyword(self) -> str:
        """One of a tool's fixed words, in lower case and without stray spaces or punctuation."""
        return snake_case(self.value) if isinstance(self.value, str) else ""

    @property
    def texts(self) -> list[str]:
        """A list of texts, where a single one may stand alone."""
        return [text for item in (self if self.is_list else [self]) if (text := item.text)]

    @property
    def number(self) -> float | None:
        return float(self.value) if isinstance(self.value, bool) else to_number(self.value)

    @property
    def numbers(self) -> dict[str, float]:
        return {k: number for k, v in self.fields.items() if (number := v.number) is not None}

    @property
    def amount(self) -> float | None:
        """Tools write -1 for a time or a score that they don't have."""
        number = self.number
        return None if number is None or number < 0 else number

    @property
    def count(self) -> int | None:
        return None if (amount := self.amount) is None else round(amount)

    @property
    def share(self) -> float | None:
        return None if (amount := self.amount) is None or amount > 1 else amount

    @property
    def seconds_as_ms(self) -> float | None:
        return None if (seconds := self.amount) is None else round(seconds * 1000, 3)

    @property
    def flag(self) -> bool | None:
        return to_bool(self.value)

    def pick(self, *keys: str) -> dict[str, Any]:
        """Only these keys, where they hold something: the rest of a configuration stays out."""
        return {key: self[key].value for key in keys if self[key]}


def total_count(counts: Iterable[Node]) -> int | None:
    """Return the sum of some counts. Tools write 0 for one that they don't have."""
    return sum(one.count or 0 for one in counts) or None


def document(source: Source | None) -> Node:
    return Node(source.json if source else None)


def lines(source: Source | None) -> Node:
    """The records of a JSON array or of JSON Lines."""
    if source is None:
        return Node()
    if source.json is None:
        return Node(source.json_lines)
    return Node(source.json if isinstance(source.json, list) else [source.json])


def require_json(companion: Source | None) -> Source | None:
    """Return the file, or raise if it doesn't parse: a damaged one must not count as absent."""
    if companion and not companion.documents and companion.text.strip():
        raise companion.json_fault or UserError("is not JSON", file=companion.path)
    return companion
