"""The documented run file. Its keys mean what its schema says, whatever values they hold today."""

from collections.abc import Callable
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, PlainValidator, ValidationError

from evalpress.errors import UserError
from evalpress.files.column_names import key_of
from evalpress.files.values import is_missing, snake_case, to_number
from evalpress.formats.base import Reading
from evalpress.formats.homemade import infer, names, values, verdicts
from evalpress.formats.homemade.apply import Values, make_drafts, percentages, read_fields
from evalpress.formats.homemade.case_detection import rows_of
from evalpress.formats.homemade.evidence import (
    check_fit,
    describe_plan,
    settle_metrics,
    stray_metrics,
)
from evalpress.formats.homemade.head import Head
from evalpress.formats.homemade.mapping import Mapping, matching_plan
from evalpress.formats.homemade.table import Column, Row, Table
from evalpress.formats.homemade.totals import draft_of_totals
from evalpress.schema import Draft, Result
from evalpress.schema.plan import Plan
from evalpress.scoring.meaning import explain_metrics


def _reads(field: str, written: Any = Any) -> PlainValidator:
    """`written` is the type that the JSON Schema asks for. Other spellings are read too."""
    read: Callable[[Any], Any] = values.READERS[field]

    def validate(value: Any) -> Any:
        is_absent = value is None or (field not in values.WORDY and is_missing(value))
        return None if is_absent else read(value)

    return PlainValidator(validate, json_schema_input_type=written | None)


class Case(BaseModel):
    """One entry of `cases`. It may also have the other fields of a stored result, and its own."""

    model_config = ConfigDict(defer_build=True)

    id: Annotated[str | None, _reads("id", str | int)] = None
    repeat: Annotated[str | None, _reads("repeat", int)] = None
    name: Annotated[str | None, _reads("name", str)] = None
    category: Annotated[str | None, _reads("category", str)] = None
    tags: Annotated[Any, _reads("tags", list[str])] = None
    input: Any = None
    expected: Any = None
    output: Any = None
    attachments: Annotated[Any, _reads("attachments", list[str | dict[str, Any]])] = None
    context: Annotated[Any, _reads("context", str | list[str | dict[str, Any]])] = None
    messages: Annotated[Any, _reads("messages", list[dict[str, Any]])] = None
    tool_calls: Annotated[Any, _reads("tool_calls", list[str | dict[str, Any]])] = None
    turns: Annotated[Any, _reads("turns")] = None
    passed: Annotated[str | None, _reads("passed", bool)] = None
    status: Annotated[str | None, _reads("status")] = None
    error: Annotated[str | None, _reads("error")] = None
    score: Annotated[Any, _reads("score")] = None
    max: Annotated[float | None, _reads("max")] = None
    checks: Annotated[Any, _reads("checks")] = None
    judge: Annotated[Any, _reads("judge")] = None
    confidence: Annotated[float | None, _reads("confidence")] = None
    latency_ms: Annotated[float | None, _reads("latency_ms")] = None
    first_token_ms: Annotated[float | None, _reads("first_token_ms")] = None
    input_tokens: Annotated[int | None, _reads("input_tokens")] = None
    output_tokens: Annotated[int | None, _reads("output_tokens")] = None
    total_tokens: Annotated[int | None, _reads("total_tokens")] = None
    cost: Annotated[float | None, _reads("cost")] = None
    retries: Annotated[int | None, _reads("retries")] = None
    schema_valid: Annotated[bool | None, _reads("schema_valid")] = None
    fallback: Annotated[bool | None, _reads("fallback")] = None
    answered_by: Annotated[str | None, _reads("answered_by")] = None
    trace_url: Annotated[str | None, _reads("trace_url")] = None


# A wrong value under one of these is an error. `"turns": 3` or `"confidence": "high"`, on the
# other hand, is the user's own key.
_RESERVED = (
    *("id", "category", "passed", "score", "max", "checks", "repeat", "latency_ms"),
    *("input_tokens", "output_tokens"),
)
_EASILY_MISSPELT = ("passed", "input", "output", "expected", "category", "checks", "score", "error")
_RUN_KEYS = ("provider", "partial", "strict", "headline", "scorers", "coverage", "notices")
_USUAL_NAMES = names.OF_A_RUN.union(names.ANSWER, *names.CASE_FIELDS.values(), ("usage", "skipped"))


class _RunHead(Head):
    """Unknown keys are kept whole: numbers as the run's metrics, the rest as its settings."""

    def keep(self, name: str, value: Any) -> None:
        is_settings = name == "settings" or key_of(name) in names.METADATA_GROUPS
        is_repository = name == "repository" and str(value).startswith(("https://", "http://"))
        if is_repository or (name in _RUN_KEYS and values.validates(Draft, {name: value})):
            self.facts[name] = value
        elif is_settings and isinstance(value, dict):
            self.metadata |= value
            if name == "settings":
                self.facts["settings"] = value
        elif type(value) in (int, float) and to_number(value) is not None:
            self.numbers[name] = float(value)
        else:
            self.metadata[name] = value

    def is_binding(self, path: str) -> bool:
        return path == "started_at" or path in names.RUN_FIELDS


def is_run_file(data: Any) -> bool:
    """A count under `cases` is a total, and anything else there is meant as the list."""
    return isinstance(data, dict) and "cases" in data and to_number(data["cases"]) is None


def uses_other_keys(cases: Any) -> bool:
    """Many scripts call their list `cases` too, and then say `question` where we say `input`."""
    if isinstance(cases, dict):
        return True
    keys = {key_of(name) for row in rows_of(cases, ("cases",))[:20] for name in row.fields}
    synonyms = names.ANSWERED.union(names.CASE_FIELDS["input"])
    return keys.isdisjoint(("input", "output")) and not keys.isdisjoint(synonyms)


def read_run_file(data: dict[str, Any], reading: Reading) -> list[Draft]:
    around = {key: value for key, value in data.items() if key != "cases"}
    table = Table(rows_of(data["cases"], ("cases",)), around)
    head = _RunHead(around, reading)
    if not table.rows:
        if (draft := draft_of_totals(head)) is None:
            fix = "Add at least one case."
            raise UserError("the list of cases is empty", place="cases", fix=fix)
        explain_metrics(draft, stray=draft.metrics.keys() - head.declared)
        return [draft]

    plans = reading.find_plans(head.facts.get("suite"), head.facts.get("model"))
    earlier = cache(lambda: matching_plan(plans, table))  # most run files need no search
    plan = Plan()
    if reading.hints or any(map(_needs_a_plan, table.top.values())):
        plan = _plan_other_names(table, reading, earlier())
    documented, stored = _sort_keys(table, plan)
    has_metrics = bool(head.numbers) or any("metrics." in name for name in plan.fields)
    if (has_metrics or "score" in table.top) and (last := earlier()):
        plan.metrics = dict(last.metrics)
        if last.fields.get("percent"):
            plan.fields.setdefault("percent", last.fields["percent"])

    rows = read_fields(plan, table, reading)
    for row, found in zip(table.rows, rows, strict=True):
        found["stored"] = {k: row.fields[k] for k in stored if row.fields.get(k) is not None}
        _read_case(row, documented, found)
    drafts = make_drafts(rows, table, _RunHead(around, reading, percentages(plan)))
    stray = {name for draft in drafts for name in draft.metrics} - head.declared
    settle_metrics(plan, drafts, stray | stray_metrics(plan, reading), reading)
    check_fit(plan, table, drafts, reading)
    reading.remarks[:0] = describe_plan(plan, drafts) + _misspelt(table, plan)
    plan.columns, plan.metadata = list(table.top), []
    for draft in drafts:
        draft.plan = plan if plan.fields or plan.metrics else None
    return drafts


def _needs_a_plan(column: Column) -> bool:
    """Return whether a key is written otherwise than documented, but in a way that is usual."""
    if column.name == "status":
        return any(
            snake_case(str(value)) in (*verdicts.CALL_OUTCOMES, "ok") for value in column.present
        )
    if column.name == "confidence":
        return max(column.numbers, default=0) > 1
    if column.name in Case.model_fields:
        has_commas = (isinstance(value, str) and "," in value for value in column.values.values())
        return column.name in values.NUMERIC and any(has_commas)
    return column.key in _USUAL_NAMES or names.split_unit(column.key)[0] in _USUAL_NAMES


def _plan_other_names(table: Table, reading: Reading, earlier: Plan | None) -> Plan:
    """Return the plan for keys that go by another usual name (`ok`, `latency`), or by --map."""
    usage = table.top["usage"].children if "usage" in table.top else []
    mapping = Mapping(table, reading, earlier, table.top | {c.name: c for c in usage})
    infer.match_names(mapping)
    infer.tell_runs_apart(mapping)
    verdicts.settle_status(mapping)
    plan = infer.finish_plan(mapping)
    for name in Case.model_fields.keys() - percentages(plan):
        if plan.fields.get(name) == name and not _needs_a_plan(table.top[name]):
            del plan.fields[name]
    plan.metadata = []
    return plan


def _sort_keys(table: Table, plan: Plan) -> tuple[list[str], list[str]]:
    """Return the keys of `Case` and the other stored fields. Add the rest to the plan, by type."""
    taken = {part for spelling in plan.fields.values() for part in spelling.split(" or ")}
    planned = {"latency_ms" if name.startswith("latency") else name for name in plan.fields}
    documented, stored, others = [], [], []
    for name, column in table.top.items():
        if name in taken:
            continue
        if name in Case.model_fields and name not in planned and _is_documented(column):
            documented.append(name)
        elif name in ("metrics", "metadata", "dimensions", "usage"):
            opened = [c for c in table.columns.values() if c.group == name and c.name not in taken]
            others += opened or ([] if column.holds(dict) else [column])
        elif name in Result.model_fields and name not in values.READERS and _is_stored(column):
            stored.append(name)
        else:
            others.append(column)
    for column in others:
        inner = column.name.partition(".")[2]
        if column.group in ("metrics", "dimensions"):
            plan.fields[f"{column.group}.{inner}"] = column.name
            if column.group == "metrics":
                _require_numbers(column, table)
        elif column.group == "metadata":
            plan.metadata.append(column.name)
        elif column.key in names.DIMENSIONS and values.fits("name", column.present):
            plan.fields[f"dimensions.{column.name}"] = column.name
        elif any(type(value) in (int, float) for value in column.present):
            plan.fields[f"metrics.{column.name}"] = column.name
        elif column.values:
            plan.metadata.append(column.name)
    infer.find_reasons(plan, table)
    return documented, stored


def _is_documented(column: Column) -> bool:
    return column.name in (*_RESERVED, *values.TEXTS) or values.fits(column.name, column.present)


def _is_stored(column: Column) -> bool:
    """`notes: "by hand"`, `attempts: 2` and `choice: "B"` are the user's own keys."""
    samples = ({"id": "any", column.name: value} for value in column.present[:20])
    return all(values.validates(Result, sample) for sample in samples)


def _require_numbers(column: Column, table: Table) -> None:
    for row, cell in column.values.items():
        if values.metric(cell) is None and not (is_missing(cell) or values.scorer_failure(cell)):
            raise values.wrong_value(cell, ValueError("a number"), table.place(row, column.name))


def _read_case(row: Row, keys: list[str], found: Values) -> None:
    """Add a case's documented keys to the values that the plan found."""
    written = {key: row.fields[key] for key in keys if key in row.fields}
    try:
        case = Case.model_validate(written)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join([row.place, *map(str, first["loc"])])
        if isinstance(wanted := first.get("ctx", {}).get("error"), ValueError):
            raise values.wrong_value(first["input"], wanted, place) from None
        raise UserError(first["msg"], place=place, fix="Fix that value.") from None
    for name in written:
        if (value := getattr(case, name)) is not None and (value != "" or name in values.TEXTS):
            found[name] = value
    # Here `error` never is the reason for a wrong answer, and `unscored` is meant.
    if "error" in found and found.get("passed") == "fail" and "status" not in found:
        found["status"] = "error"
    elif found.get("passed", found.get("status")) == "unscored" and "error" not in found:
        found["final_status"] = found.get("status", "unscored")


def _misspelt(table: Table, plan: Plan) -> list[str]:
    unused = [name for name in _EASILY_MISSPELT if name not in (*table.top, *plan.fields)]
    said = []
    for name in [name for name in table.top if name not in Case.model_fields][:100]:
        for meant in get_close_matches(name, unused, n=1, cutoff=0.85):
            said.append(f"{name!r} is not a key of a run file; did you mean {meant!r}?")
    return said
