"""Where a file keeps its rows, and how much an object looks like a case."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from evalpress.errors import UserError, key_path
from evalpress.files import json_path, tables
from evalpress.files.column_names import key_of
from evalpress.files.model_names import are_systems
from evalpress.files.source import Source
from evalpress.files.values import is_missing, to_bool, to_number
from evalpress.formats.base import Ambiguous
from evalpress.formats.homemade import names
from evalpress.formats.homemade.head import stated_facts
from evalpress.formats.homemade.names import ANSWERED, ASKED, CASE_FIELDS, CASE_LISTS, NAMED
from evalpress.formats.homemade.table import Row, Table
from evalpress.formats.homemade.values import is_conversation, pick, shown
from evalpress.scoring.meaning import is_quality

Location = tuple[int | str, ...]

_INHERITED = ASKED.union(CASE_FIELDS["category"], names.OF_A_RUN)
_NOT_CASES = frozenset(
    {*CASE_FIELDS["checks"], *CASE_FIELDS["context"], *CASE_FIELDS["messages"], "turns", "config"}
    | {*CASE_FIELDS["tool_calls"], *names.METRIC_GROUPS, *names.METADATA_GROUPS, "summary"}
    | {"failures", "failed", "failed_cases", "falhas", "errors", "erros"}  # only some of them
)
_OF_A_SETUP = frozenset((*names.RUN_FIELDS["model"], *names.SYSTEMS, *names.SETUPS, *names.TUNED))
_OF_ONE_CASE = ASKED.union(CASE_FIELDS["id"]) - {"label"}  # which a row for each class has too
_UNIT = re.compile(r"\(.{1,15}\)|\[.{1,15}\]|ms|s|%|USD|(US|R)?\$|tokens|-")
_TOTAL = re.compile(
    r"(grand_)?(total|totais|totals|mean|average|avg|media|soma|sum|promedio|aggregate)(_geral)?"
)
_MEAN = re.compile(r"(?i)avg|average|mean|m[eé]dia|promedio")
_NOTE = re.compile(r"(?i)#|\*|(source|fonte|notes?|obs|total|export|gerado|generated)\b")
_MOST_LEVELS = 4
_SAMPLE = 20  # rows enough to show which keys a list has


class _Candidate(NamedTuple):
    location: Location
    rows: list[Row]


def count_sides(keys: Iterable[str]) -> int:
    """Return how many sides of a case the keys cover: its name, question, answer and verdict.

    One side may be chance (`name`, `score`); two make a case.
    """
    folded = {key_of(key.rpartition(".")[2]) for key in keys}
    return sum(not folded.isdisjoint(side) for side in (ASKED, ANSWERED, NAMED, names.JUDGED))


def _is_case(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    flat = {key_of(name): v for name, v in value.items() if not isinstance(v, dict | list)}
    if any(isinstance(flat.get(name), bool) for name in CASE_FIELDS["passed"]):
        return True
    is_answered = count_sides(flat) > 1 and not ANSWERED.isdisjoint(flat)
    return is_answered or is_conversation(value.get("messages"))


def json_table(source: Source, path: str | None, remarks: list[str]) -> Table:
    """Return the rows at `path`, or else those most like cases. A file of totals has none."""
    data = source.json
    if data is None:
        return _lines(source)
    if path is None and isinstance(data, list):
        return Table(_unnest(rows_of(data, ())) if _is_rows(data) else [])
    found = _find(data, ()) if path is None else _at_path(data, path)
    if found is None and _is_case(data):
        return Table([Row("line 1", data)])
    if not isinstance(data, dict):
        return Table(found.rows if found else [])
    table = Table(found.rows, _around(data, found.location)) if found else Table([], data)
    for location, rows in _lists(data, ()):
        if found is None or location[: len(found.location)] != found.location:
            remarks.append(f"left out the list {key_path(location)!r}, of {len(rows)} rows")
    return table


def _lines(source: Source) -> Table:
    if not source.documents:
        raise source.json_fault or UserError("this is not JSON", fix="Leave out --format.")
    rows = [_row(value, f"line {line}") for line, value in source.documents]
    head: dict[str, Any] = {}
    for end in (0, -1):  # a line of settings may open the file, and a summary close it
        fields, usual = rows[end].fields, rows[len(rows) // 2 + end].fields
        keys = {key_of(name) for name in fields}
        is_case = not keys.isdisjoint(ASKED | ANSWERED | NAMED) or "error" in keys
        if not is_case and count_sides(usual) > 1 and fields.keys() != usual.keys():
            head |= rows.pop(end).fields
    return Table(_unnest(rows), head)


def _at_path(data: Any, path: str) -> _Candidate:
    location = json_path.steps(path)
    try:
        for step in location:
            data = data[step]
    except (LookupError, TypeError):
        raise UserError(f"there is nothing at {path!r}", fix="Fix --map cases=PATH.") from None
    rows = _keyed(data, location) if isinstance(data, dict) else rows_of(data, location)
    return _Candidate(location, rows)


def rows_of(items: Any, location: Location) -> list[Row]:
    """Return the objects of a list, each with its place."""
    if not isinstance(items, list):
        place = key_path(location)
        raise UserError("this must be a list", place=place, fix="List the cases in [].")
    return [_row(item, key_path((*location, index))) for index, item in enumerate(items)]


def _row(item: Any, place: str) -> Row:
    if not isinstance(item, dict):
        fix = 'Write it as {"id": …, "passed": …}.'
        raise UserError("a case must be an object", place=place, fix=fix)
    return Row(place, item)


def _keyed(items: dict[str, Any], location: Location) -> list[Row]:
    rows = []
    for key, item in items.items():
        place, fields = _row(item, key_path((*location, key)))
        rows.append(Row(place, {"id": key} | fields))
    return rows


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value[:_SAMPLE])


def _lists(data: dict[str, Any], location: Location) -> Iterator[tuple[Location, list[Any]]]:
    for name, value in data.items():
        if _is_rows(value):
            yield (*location, name), value
        elif isinstance(value, dict) and len(location) < _MOST_LEVELS:
            yield from _lists(value, (*location, name))


def _find(data: Any, location: Location) -> _Candidate | None:
    """Return the rows under this object that are most like cases."""
    if not isinstance(data, dict):
        return None
    if not location and _is_rows(data.get("cases")):
        return _Candidate(("cases",), rows_of(data["cases"], ("cases",)))
    if rows := _from_verdicts(data, location) or _from_frame(data) or _from_groups(data, location):
        return _Candidate(location, rows)
    ranked = sorted(_candidates(data, location), key=_likelihood, reverse=True)
    if len(ranked) > 1 and _likelihood(ranked[0])[:2] == _likelihood(ranked[1])[:2] >= (2, False):
        samples = {key_path(where): shown(rows[0].fields) for where, rows in ranked[:2]}
        first, second = samples
        cause = f"both {first!r} and {second!r} could be the list of cases"
        raise Ambiguous(cause, [{"cases": first}, {"cases": second}], samples)
    return ranked[0] if ranked else None


def _candidates(data: dict[str, Any], location: Location) -> Iterator[_Candidate]:
    for name, value in data.items():
        here, key = (*location, name), key_of(name)
        is_part = key in _NOT_CASES and (key not in ("documents", "checks") or _is_case(data))
        if is_part or len(here) > _MOST_LEVELS:
            continue
        if _is_rows(value):
            found = _Candidate(here, _unnest(rows_of(value, here), len(here)))
            if (
                key in CASE_LISTS
                or key == "models"
                or _likelihood(found)[0] > 1
                or _is_sweep(value)
            ):
                yield found
        elif inner := _find(value, here):
            yield inner


def _likelihood(found: _Candidate) -> tuple[int, bool, int]:
    """Rank lists by their sides (two are enough), then by a usual name, then by length."""
    keys = {name for row in found.rows[:_SAMPLE] for name in row.fields}
    is_asked = any(key in _OF_ONE_CASE or names.ITEM.search(key) for key in map(key_of, keys))
    is_graded = any(is_quality(key) or key == "passed" for key in keys)
    sides = 2 if is_asked and is_graded else min(count_sides(keys), 2)
    return sides, _is_case_list(found.location), len(found.rows)


def _is_case_list(location: Location) -> bool:
    return bool(location) and key_of(str(location[-1])) in CASE_LISTS


def _is_sweep(items: list[dict[str, Any]]) -> bool:
    """Return whether each row gives the scores of one model or one setting."""
    first = items[0]
    has_setup = not _OF_A_SETUP.isdisjoint(map(key_of, first))
    return has_setup and any(is_quality(key) or key in names.METRIC_GROUPS for key in first)


def _from_verdicts(data: dict[str, Any], location: Location) -> list[Row]:
    """Read `"results": {"refund": true}`, or one list of the passed and one of the failed."""
    if _is_case_list(location) and all(isinstance(value, bool) for value in data.values()):
        return _keyed({name: {"passed": value} for name, value in data.items()}, location)
    lists = {n: v for n, v in data.items() if isinstance(v, list) and to_bool(n) is not None}
    if {to_bool(name) for name in lists} != {True, False}:
        return []
    rows = []
    for name, items in lists.items():
        cases = [item if isinstance(item, dict) else {"id": item} for item in items]
        for place, fields in rows_of(cases, (*location, name)):
            rows.append(Row(place, {"passed": to_bool(name)} | fields))
    return rows


def _from_frame(data: dict[str, Any]) -> list[Row]:
    """Read a data frame, as pandas and Hugging Face datasets write one."""
    header, cells = data.get("columns"), data.get("data")
    if isinstance(header, list) and isinstance(cells, list) and all(type(c) is list for c in cells):
        return rows_of([dict(zip(map(str, header), row, strict=False)) for row in cells], ("data",))
    series = []
    for value in data.values():
        is_indexed = isinstance(value, dict) and all(key.isdecimal() for key in value)
        series.append(list(value.values()) if is_indexed else value)
    is_frame = all(type(values) is list and len(values) == len(series[0]) for values in series)
    if not is_frame or count_sides(data) < 2 or all(map(_is_rows, series)):
        return []
    return rows_of([dict(zip(data, row, strict=True)) for row in zip(*series, strict=True)], ())


def _from_groups(data: dict[str, Any], location: Location) -> list[Row]:
    """Read cases under their ids, or lists of cases under the names of models or categories."""
    nested = {name: value for name, value in data.items() if isinstance(value, dict | list)}
    if not nested or any(key_of(name) in (*CASE_LISTS, *_NOT_CASES) for name in nested):
        return []
    if len(nested) == len(data) and all(map(_is_case, nested.values())):
        return _keyed(nested, location)
    are_models = location[-1:] == ("models",) or (
        are_systems(nested) and _start_with_same_case(nested)
    )
    if len(nested) < max(len(data), 2) and not are_models:
        return []
    rows = []
    for name, value in nested.items():
        holder = value if isinstance(value, dict) else {"cases": value}
        inner = _inner(Row(key_path((*location, name)), holder), len(location) + 1)
        if not inner:
            return []
        shared = {"model" if are_models else "group": name}
        rows += [Row(place, shared | fields) for place, fields in inner]
    return rows


def _start_with_same_case(lists: dict[str, Any]) -> bool:
    """Return whether several lists start with the same question or id, as no categories do."""
    firsts = set()
    for rows in lists.values():
        if not _is_rows(rows) or not isinstance(rows[0], dict):
            return False
        firsts.add(str(pick(rows[0], *CASE_FIELDS["input"], *CASE_FIELDS["id"], "name")))
    return len(lists) > len(firsts) == 1


def _unnest(rows: list[Row], depth: int = 0) -> list[Row]:
    """Rows that each hold a list of cases (a run, a category, a question) give those cases."""
    if not rows or not _inner(rows[0], depth + 1):
        return rows
    return [case for row in rows for case in _inner(row, depth + 1) or [row]]


def _inner(row: Row, depth: int) -> list[Row]:
    """Return the cases that a row holds, each with what the row says about all of them."""
    spelt = {key_of(name): name for name in row.fields}
    lists = [spelt[key] for key in CASE_LISTS if key in spelt and _is_rows(row.fields[spelt[key]])]
    if not lists or depth > _MOST_LEVELS or (_is_case(row.fields) and "cases" not in lists):
        return []
    cases = rows_of(row.fields[lists[0]], (row.place, lists[0]))
    if _likelihood(_Candidate((), cases))[0] < 2 and "cases" not in lists:
        return []
    shared = {}
    for path, value in stated_facts(row.fields):
        if key_of(name := path.partition(".")[2]) in names.OF_A_RUN:
            shared[name] = value
    is_question = not ASKED.isdisjoint(spelt)
    for key, name in spelt.items():
        if name != lists[0] and (key in _INHERITED or (is_question and key in NAMED)):
            shared[name] = row.fields[name]
    if not is_question and "name" in spelt:
        shared["group"] = row.fields[spelt["name"]]
    return _unnest([Row(place, shared | own) for place, own in cases], depth)


def _around(data: dict[str, Any], location: Location) -> dict[str, Any]:
    """Return what surrounds the list, at every level down to it."""
    if not location:
        return {key: value for key, value in data.items() if not isinstance(value, dict | list)}
    inner = data.get(str(location[0]))
    rest = {key: value for key, value in data.items() if key != location[0]}
    return rest | (_around(inner, location[1:]) if isinstance(inner, dict) else {})


def sheet_table(sheets: list[tables.Table], wanted: str | None, remarks: list[str]) -> Table:
    """Return the sheet that is wanted, or else the one most like cases and those like it."""
    alike = [sheet for sheet in sheets if wanted and sheet.sheet == wanted]
    if wanted and not alike:
        listed = ", ".join(sheet.sheet for sheet in sheets if sheet.sheet) or "none"
        raise UserError(f"there is no sheet {wanted!r}", fix=f"The sheets are: {listed}.")
    if not wanted:
        best = max(sheets, key=lambda sheet: count_sides(sheet.columns))
        alike = [sheet for sheet in sheets if sheet.columns == best.columns]
        if len(alike) < len(sheets):
            remarks.append(f"read the sheet {best.sheet!r}; --map cases=SHEET reads another")
    rows = []
    for sheet in alike:  # a sheet for each model, or for each category
        group = {"group": sheet.sheet} if len(alike) > 1 else {}
        own = _without_means(_sheet_rows(sheet, remarks), remarks)
        rows += [Row(place, group | cells) for place, cells in own]
    if not rows and count_sides(alike[0].columns) > 1:
        raise UserError("the table has a header but no rows", fix="Export it again.")
    return Table(rows, _facts_above(alike[0]), alike[0].delimiter)


def _sheet_rows(sheet: tables.Table, remarks: list[str]) -> list[Row]:
    prefix = f"sheet {sheet.sheet!r}, " if sheet.sheet else ""
    rows = [Row(f"{prefix}row {row.number}", row.cells) for row in sheet.rows]
    first = rows[0].fields if len(rows) > 1 else {}
    units = {name: str(cell).strip() for name, cell in first.items() if not is_missing(cell)}
    if first and all(map(_UNIT.fullmatch, units.values())):
        remarks.append(f"{rows.pop(0).place} gives units, not a case")
        renamed = {}
        for name, cell in units.items():
            unit, unit_in_name = cell.strip("()[]"), names.split_unit(key_of(name))[1]
            if unit in ("ms", "s") and not unit_in_name:
                renamed[name] = f"{name} ({unit})"
        rows = [Row(place, {renamed.get(n, n): v for n, v in row.items()}) for place, row in rows]
    while len(rows) > 1 and _is_footer(rows[-1].fields, rows[0].fields):
        remarks.append(f"{rows.pop().place} is a total or a note, not a case")
    return rows


def _facts_above(sheet: tables.Table) -> dict[str, Any]:
    """Return `Modelo: gpt-4o` from above the header, unless a column says that."""
    columns = {key_of(name) for name in sheet.columns}
    wanted = {key for keys in names.RUN_FIELDS.values() if columns.isdisjoint(keys) for key in keys}
    pairs = (line.partition(":") for line in sheet.above)
    return {name: value.strip(": ") for name, _, value in pairs if key_of(name) in wanted}


def _without_means(rows: list[Row], remarks: list[str]) -> list[Row]:
    """Leave out each model's `avg` row, where the others have a case's number or file."""
    if not rows:
        return rows
    for name in list(rows[0].fields)[:3]:
        cells = [str(row.fields[name]).strip() for row in rows]
        others = [cell for cell in cells if not _MEAN.fullmatch(cell)]
        are_cases = all(cell.isdecimal() or names.FILE.search(cell) for cell in others)
        if are_cases and len(cells) / 2 < len(others) < len(cells):
            remarks.append(f"left out {len(cells) - len(others)} row(s) of means, by {name!r}")
            return [row for row, cell in zip(rows, cells, strict=True) if not _MEAN.fullmatch(cell)]
    return rows


def _is_footer(cells: dict[str, Any], first: dict[str, Any]) -> bool:
    filled = [str(cell).strip() for cell in cells.values() if cell is not None]
    texts = [cell for cell in filled if to_number(cell) is None and not re.match(r"\d+/\d+$", cell)]
    if len(texts) == 1 and _TOTAL.fullmatch(key_of(texts[0])):
        return True
    is_alone = len(filled) == 1 and sum(cell is not None for cell in first.values()) > 2
    return is_alone and bool(_NOTE.match(filled[0]))
