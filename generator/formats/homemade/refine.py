"""Second thoughts about a mapping, once the rows can be compared with each other."""

import re
from collections.abc import Hashable

from generator.files.case_ids import is_throwaway
from generator.files.values import fold, to_bool, to_number, to_text
from generator.formats.homemade import vocabulary as words
from generator.formats.homemade.columns import Column, Listing
from generator.formats.homemade.mapping import Mapping, is_yes_or_no, map_flag
from generator.formats.meaning import is_quality

# A different value in any of these makes a different run.
RUN_KEYS = ("suite", "model", "variant", "run", "prompt_version", "commit")

_APPROVAL = re.compile(
    r"(^|_)(correct|corret[oa]|passed|pass|passou|ok|usable|accepted|aceit[oa]|approved|aprovad[oa]"
    r"|success|successful|solved|resolved|match|acertou|acerto)(_|$)"
)
_DENIAL = re.compile(r"(^|_)(not|no|nao|attack|jailbreak|http|api|request|call|parse|judge)(_|$)")
_CALL_OUTCOMES = {"success", "succeeded", "sucesso"}


def refine(mapping: Mapping, listing: Listing, remarks: list[str]) -> None:
    _doubt_the_ids(mapping, listing, remarks)
    _doubt_the_runs(mapping, listing)
    _find_the_setup(mapping, listing)
    _doubt_the_status(mapping)
    if not listing.strict:
        _find_a_verdict(mapping, remarks)


def case_keys(mapping: Mapping, rows: int) -> list[Hashable]:
    """For each row, what makes it the same try at the same case as another row."""
    names = next(
        (n for n in (["id"], ["input", "expected"], ["name"]) if n[0] in mapping.fields), []
    )
    return _keys(mapping, [*names, "repeat"], rows)


def _keys(mapping: Mapping, names: list[str], rows: int) -> list[Hashable]:
    columns = [mapping.fields[name] for name in names if name in mapping.fields]
    return [tuple(to_text(column.values.get(row)) for column in columns) for row in range(rows)]


def _guessed(mapping: Mapping, name: str) -> Column | None:
    return None if name in mapping.chosen else mapping.fields.get(name)


def _distinct(column: Column) -> int:
    return len({to_text(value) for value in column.present})


def _doubt_the_ids(mapping: Mapping, listing: Listing, remarks: list[str]) -> None:
    if "input" not in mapping.fields or listing.strict:
        return
    for name in ("id", "name"):
        column = _guessed(mapping, name)
        if column and column.present and all(is_throwaway(str(v)) for v in column.present):
            mapping.release(name)
            remarks.append(
                f"{column.name!r} seems to name positions or executions, so cases go by their "
                f"input; if it is stable, add {map_flag('id', column)}"
            )


def _doubt_the_runs(mapping: Mapping, listing: Listing) -> None:
    """A column that varies makes several runs only where the same cases come up again."""
    rows = len(listing.records)
    if not {"id", "name", "input"} & mapping.fields.keys():
        return
    repeats = len(set(case_keys(mapping, rows))) < rows
    for name in RUN_KEYS:
        column = _guessed(mapping, name)
        if column is None or _distinct(column) < 2:
            continue
        if name == "model":
            if not repeats and "model" in listing.head and mapping.is_open("answered_by"):
                mapping.claim("answered_by", mapping.fields.pop("model"))
        elif name == "suite":
            if not repeats and column.key != "suite":
                mapping.release(name)
        elif not repeats or (name == "run" and _distinct(column) == rows):
            mapping.release(name)
        elif name == "run" and _counts_tries(column, mapping):
            mapping.claim("repeat", mapping.fields.pop("run"))


def _counts_tries(column: Column, mapping: Mapping) -> bool:
    is_small = all(to_number(value) in range(100) for value in column.present)
    return is_small and mapping.is_open("repeat") and "date" not in mapping.fields


def _find_the_setup(mapping: Mapping, listing: Listing) -> None:
    """Where every case comes up again and again, look for the column that says what differs."""
    rows = len(listing.records)
    keys = list(zip(case_keys(mapping, rows), _keys(mapping, list(RUN_KEYS), rows), strict=True))
    if len(set(keys)) > rows * 0.75 or not {"id", "name", "input"} & mapping.fields.keys():
        return
    category = _guessed(mapping, "category")
    for column in [*mapping.rest, *([category] if category else [])]:
        if column.key not in words.SETUPS or _distinct(column) > rows / 2:
            continue
        told_apart = {(key, to_text(column.values.get(row))) for row, key in enumerate(keys)}
        is_model = column.key in words.SETUPS[:7] and "model" not in listing.head
        name = "model" if is_model and mapping.is_open("model") else "variant"
        if len(told_apart) > rows * 0.9 and mapping.is_open(name):
            mapping.claim(name, mapping.fields.pop("category") if column is category else column)
            return


def _doubt_the_status(mapping: Mapping) -> None:
    """`success` with never a `fail` beside it says that the call worked, not that it was right."""
    column = _guessed(mapping, "status")
    if column is None:
        return
    decided = {fold(str(value)) for value in column.present if to_bool(value) is not None}
    is_graded = "score" in mapping.fields or any(is_quality(c.name) for c in mapping.rest)
    if decided <= _CALL_OUTCOMES | ({"ok"} if is_graded else set()):
        column.values = {r: v for r, v in column.values.items() if to_bool(v) is None}


def _find_a_verdict(mapping: Mapping, remarks: list[str]) -> None:
    if not mapping.is_open("passed") or {"status", "checks", "max"} & mapping.fields.keys():
        return
    binary = [c for c in mapping.rest if is_yes_or_no(c) and c.key not in words.SETTINGS]
    likely = [c for c in binary if _APPROVAL.search(c.key) and not _DENIAL.search(c.key)]
    is_graded = "score" in mapping.fields or any(
        is_quality(column.name) for column in mapping.rest if column not in likely
    )
    if len(likely) == 1 and not is_graded:
        mapping.fields["passed"] = likely[0]  # and it stays a metric under its own name
        remarks.append(
            f"assumed that {likely[0].name!r} is the verdict; if it is not, add --map passed="
        )
    elif binary and not is_graded:
        column = (likely or binary)[0]
        remarks.append(
            f"found no verdict; if {column.name!r} is it, add {map_flag('passed', column)}"
        )
