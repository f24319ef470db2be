"""The files of a suite, sheets included, as entries that know where they are written."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalpress.errors import UserError, key_path
from evalpress.files.source import Source
from evalpress.files.tables import Table, read_tables
from evalpress.files.values import snake_case, to_label
from evalpress.scoring import plain_yaml
from evalpress.scoring.suite.keys import KEY_BY_NAME, CaseKeys

Location = Sequence[int | str]

_OF_A_CASE = ("id", "case_id", "input", "input_fixture", "turns")
_WITH_ALTERNATIVES = ("contains", "calls")
_OF_NAMES = (
    "tags",
    "metrics",
    "language",
    "labels",
    "expected_tools",
    "never_calls",
    "calls_in_order",
    "calls_exactly",
)
_OF_TERMS = (
    *("attachments", "forbids", "allowed_links", "leak_markers", "canary", "thresholds", "choices"),
    *("relevant_docs", "gold_evidence", "allowed_context_refs", "forbidden_claims"),
)
_BY_LINE = ("matches", "not_matches", "refusal_patterns", "must_pass", "must_fail")
_PROSE = ("id", "name", "category", "input", "expected", "context", "review_notes")
_NOTHING = ("-", "–", "—", "n/a", "#n/a")  # typed in a cell that doesn't apply
_OPTION = re.compile(r"(?:(?:option|choice|opcao|alternativa)_)?([a-j])")
_DIMENSION = re.compile(r"dimensions?[.:]\s*(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    """The settings of a suite or one of its cases, not yet validated."""

    data: Any
    file: Path | None = None
    place: str | None = None  # of the whole entry: `line 12`, `row 3`

    def place_of(self, location: Location = ()) -> str | None:
        if line := plain_yaml.line_of(self.data, location):
            return f"line {line}"
        return self.place

    def fault(self, cause: str, fix: str | None, location: Location = ()) -> UserError:
        return UserError(cause, file=self.file, place=self.place_of(location), fix=fix)

    def items(self, key: str | None = None) -> list["Entry"]:
        """The entries of a list: this one, or the one under `key`."""
        items = (self.data.get(key) if key else self.data) or []
        lines = getattr(items, "lines", None)
        entries = []
        for number, item in enumerate(items):
            place = f"line {lines[number]}" if lines else key_path(["cases", number])
            entries.append(Entry(item, self.file, place))
        return entries


def read_file(source: Source) -> tuple[Entry | None, list[Entry]]:
    """The file's settings with their `cases`, if it has any; else its cases."""
    if source.suffix in (".csv", ".tsv", ".xlsx"):
        return None, read_sheet(source)
    if source.suffix in (".json", ".jsonl"):
        if source.json_fault:
            raise source.json_fault
        if len(source.documents) != 1:
            lines = [Entry(d.value, source.path, f"line {d.line}") for d in source.documents]
            return None, lines or _nothing_in(source)
    entry = Entry(_tree(source), source.path)
    if isinstance(entry.data, list):
        return None, entry.items()
    if not isinstance(entry.data, dict):
        return None, _nothing_in(source)
    if "cases" not in entry.data and any(key in entry.data for key in _OF_A_CASE):
        return None, [entry]
    return entry, []


def _tree(source: Source) -> Any:
    if source.suffix in (".json", ".jsonl"):
        return source.json
    return plain_yaml.parse(source.text, source.path)


def _nothing_in(source: Source) -> list[Entry]:
    fix = "List its cases under `cases:`, as in `- {input: Are you open?, contains: [Monday]}`."
    raise UserError(
        "this is not a suite: it has no settings and no cases", file=source.path, fix=fix
    )


def read_sheet(source: Source) -> list[Entry]:
    """Every sheet of a workbook that has cases; one with only notes is passed over."""
    tables = read_tables(source)
    useful = [
        t for t in tables if {"id", "input"} & {KEY_BY_NAME.get(snake_case(c)) for c in t.columns}
    ]
    if not useful:
        raise UserError(
            f"no column holds a case's id or input; found {', '.join(tables[0].columns[:8])}",
            file=source.path,
            fix="Name a column `id` or `input`.",
        )
    return [entry for table in useful for entry in _entries(table, source.path)]


def _entries(table: Table, file: Path) -> list[Entry]:
    sheet = f"sheet {table.sheet!r}, " if table.sheet else ""
    keys = _keys_of(table.columns, Entry(None, file, f"{sheet}the header row"))
    others = _nested_keys([column for column in table.columns if column not in keys])
    entries = []
    for row in table.rows:
        entry = Entry({}, file, f"{sheet}row {row.number}")
        texts = {column: text for column, cell in row.cells.items() if (text := to_label(cell))}
        for column, key in keys.items():
            if column in texts and (key in _PROSE or texts[column].lower() not in _NOTHING):
                entry.data[key] = _value(key, texts[column], entry)
        for column, (key, name) in others.items():
            if column in texts and isinstance(values := entry.data.setdefault(key, {}), dict):
                values[name] = texts[column]
        entries.append(entry)
    return [entry for entry in entries if entry.data and not _is_total(entry.data)]


def _is_total(case: dict[str, Any]) -> bool:
    return snake_case(case.get("id", "")) == "total" and "input" not in case


def _nested_keys(columns: list[str]) -> dict[str, tuple[str, str]]:
    """For columns that are no key: the key that takes them in, and their name there."""
    options = {
        column: found for column in columns if (found := _OPTION.fullmatch(snake_case(column)))
    }
    nested = {}
    for column in columns:
        if column in options and len(options) > 1:
            nested[column] = "choices", options[column][1].upper()
        elif dimension := _DIMENSION.fullmatch(column):
            nested[column] = "dimensions", dimension[1]
        elif not column.startswith("Unnamed: "):
            nested[column] = "metadata", column
    return nested


def _keys_of(columns: list[str], header: Entry) -> dict[str, str]:
    """A key's own name wins over its other names, so `answer` beside `expected` is only kept."""
    keys: dict[str, str] = {}
    rank = {name: place for place, name in enumerate(KEY_BY_NAME)}
    for column in sorted(columns, key=lambda column: rank.get(snake_case(column), len(rank))):
        name = snake_case(column)
        if (key := KEY_BY_NAME.get(name)) is not None:
            if key not in keys.values():
                keys[column] = key
        elif (twin := re.fullmatch(r"(.+)\.\d+", column)) and snake_case(twin[1]) in KEY_BY_NAME:
            cause = f"the column {twin[1]!r} is there twice"
            raise header.fault(cause, "Keep one, with `;` between its values.")
        elif not (_DIMENSION.fullmatch(column) or _OPTION.fullmatch(name)):
            usable = [key for key in CaseKeys.model_fields if key in KEY_BY_NAME]
            for near in difflib.get_close_matches(name, usable, n=1, cutoff=0.82):
                fix = f"Did you mean {near!r}? Otherwise give it a name less like that one."
                raise header.fault(f"unknown column {column!r}", fix)
    return keys


def _value(key: str, text: str, entry: Entry) -> Any:
    """`;` or a new line parts a list, and `|` its alternatives. JSON or YAML says anything."""
    if key in _PROSE:
        return text
    if re.match(r"\[\s*[\"']" if key in _BY_LINE else r"[\[{]", text) and text[-1] in "]}":
        try:
            return plain_yaml.unplaced(plain_yaml.parse(text, Path()))
        except UserError as error:
            raise entry.fault(f"{key}: {error.cause}", "Write the cell as JSON.") from None
    if key in _BY_LINE:
        return _parts(text, r"\n")
    if key in _WITH_ALTERNATIVES:
        return [_parts(group, r"\|") or [group] for group in _parts(text, r"[;\n]")]
    if key in _OF_NAMES:
        return _parts(text, r"[,;|\n]")
    if key in _OF_TERMS:
        return _parts(text, r"[;|\n]") or [text]
    return plain_yaml.Bare(text)


def _parts(text: str, separator: str) -> list[str]:
    return [part.strip() for part in re.split(separator, text) if part.strip()]
