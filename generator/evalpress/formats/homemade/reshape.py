"""Rows that must be rearranged before each is one case: a column a model, or a row a metric.

Each step takes the plan's fields so far, and adds those that it had to guess.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from evalpress.errors import UserError
from evalpress.files.column_names import key_of
from evalpress.files.model_names import are_systems, model_in
from evalpress.files.values import to_bool, to_number, to_text
from evalpress.formats.base import Reading
from evalpress.formats.homemade import names
from evalpress.formats.homemade.names import ANSWERED, CASE_FIELDS, RUN_FIELDS
from evalpress.formats.homemade.table import Column, Row, Table
from evalpress.formats.homemade.values import unpack
from evalpress.scoring.meaning import is_quality

_ANSWERS = ANSWERED | {"reply"}
_FIELDS = _ANSWERS.union(*CASE_FIELDS.values())
_VAGUE_HOLDERS = ("outputs", "results", "resultados")  # these may hold anything
_HOLDERS = (
    *("answers", "responses", "predictions", "completions", "models", "respostas", "respuestas"),
    *("saidas", "modelos", "systems", *_VAGUE_HOLDERS),
)
_NOT_MODELS = re.compile(
    r"(^|_)(expected|esperad[oa]|reference|gold|human|judge|juiz|true|correct|ideal|ground_truth)(_|$)"
)
_GAP = re.compile(r"[\s_.:/()\[\]-]+")
_LONGEST_NAME = 100  # splitting a name at each gap takes quadratic time
_NAMES_A_CASE = names.NAMED.union(CASE_FIELDS["input"])
# Times differ between the rows of one case, and so may judges.
_TELLS_CASES_APART = _NAMES_A_CASE.union(
    CASE_FIELDS["repeat"],
    ANSWERED,
    names.OF_A_RUN - {*RUN_FIELDS["date"], *RUN_FIELDS["judge_model"]},
    ("date", "data"),
)


class _ModelColumn(NamedTuple):
    """The model that a column belongs to, and the field that it holds."""

    model: str
    field: str  # empty where the column has only the model's name


def reshape(table: Table, fields: dict[str, str], reading: Reading) -> Table:
    """Return the table with one row for each case and model."""
    table = _unfold_models(table, fields, reading)
    table = _fold_metrics(table, fields, reading.remarks)
    return _open_replies(table)


def _unfold_models(table: Table, fields: dict[str, str], reading: Reading) -> Table:
    listed = [name.strip() for name in fields.get("models", "").split(",") if name.strip()]
    if not listed and {"models", "model", "output"} & (fields.keys() | reading.hints.keys()):
        return table
    columns = dict(table.top)
    if holder := next(filter(_holds_models, columns.values()), None):
        del columns[holder.name]
        columns |= {child.name: child for child in holder.children}
        owners = {child.name: _ModelColumn(child.path[-1], "") for child in holder.children}
    elif listed and "models" in reading.hints:
        owners = _columns_of_models(list(columns), listed)
    else:  # a model that is new today joins those of the plan
        owners = _columns_of_models(list(columns), listed) | _guess_model_columns(columns)
    models = dict.fromkeys(owner.model for owner in owners.values())
    for model in listed:
        if "models" in reading.mapping and model not in models:
            fix = f"The columns are: {', '.join(list(columns)[:40])}."
            raise UserError(f"--map models: no column belongs to {model!r}", fix=fix)
    if not owners:
        fields.pop("models", None)
        return table
    if not listed:
        said = ", ".join(models)
        reading.remarks.append(f"each model has its own columns: {said}; if not, add --map models=")
    fields["models"] = ",".join(models)
    bare = [columns[n] for n, s in owners.items() if not s.field and not columns[n].holds(dict)]
    if bare and not fields.get("model_columns"):
        fields["model_columns"] = _field_by_values(bare, columns)
    rows = _rows_by_model(table, columns, owners, fields.get("model_columns", "output"))
    return replace(table, rows=list(rows))


def _holds_models(column: Column) -> bool:
    """Return whether it is like `"answers": {"gpt-4o": "Paris", "my-bot": "Lyon"}`."""
    if column.key not in _HOLDERS or not column.holds(dict) or len(column.children) < 2:
        return False
    inner = column.children
    if any(_is_field(c.path[-1]) or key_of(c.path[-1]) in names.VAGUE_OUTPUT for c in inner):
        return False
    if any(model_in(child.path[-1]) for child in inner):
        return True
    if column.key in _VAGUE_HOLDERS:
        return all(map(_holds_answers, inner))
    return all(child.holds(dict) for child in inner) or all(child.holds(str) for child in inner)


def _holds_answers(column: Column) -> bool:
    return column.holds(dict) and not column.child_keys.isdisjoint(_ANSWERS)


def _is_field(name: str) -> bool:
    key = key_of(name)
    if key in _FIELDS or names.split_unit(key)[0] in _FIELDS:
        return True
    return is_quality(name) and not model_in(name)


def _splits(name: str) -> Iterator[_ModelColumn]:
    """Yield the ways to read a name as a model and a field, the longest field first."""
    if len(name) > _LONGEST_NAME:
        return
    pairs = []
    for gap in _GAP.finditer(name):
        before, after = name[: gap.start()], name[gap.end() :]
        pairs += [(before, after), (after, before)]
    for model, field in sorted(pairs, key=lambda pair: -len(pair[1])):
        if (model := model.strip(" ()[]")) and not model_in(field) and _is_field(field):
            yield _ModelColumn(model, field.strip())


def _guess_model_columns(columns: dict[str, Column]) -> dict[str, _ModelColumn]:
    keys = {column.key for column in columns.values()}
    if not keys.isdisjoint((*RUN_FIELDS["model"], *CASE_FIELDS["output"])):
        return {}  # so any model that a column names is a judge
    unknown = {n: c for n, c in columns.items() if key_of(n) not in _FIELDS and c.values}
    if _has_a_row_a_metric(keys):
        systems = [n for n, c in unknown.items() if c.numbers and not names.CHANGE.search(c.key)]
        if len(systems) > 1 and are_systems(systems):  # `metric, baseline, tuned`
            return {name: _ModelColumn(name, "") for name in systems}
    systems = [n for n, c in unknown.items() if _holds_answers(c) and _may_be_model(c)]
    if len(systems) > 1:  # "plain": {"answer": …}, "boosted": {"answer": …}
        return {name: _ModelColumn(name, "") for name in systems}

    aspects = {names.aspect("expected", key) for key in keys}  # `phi_gt` is about an angle
    known = {n: _split_at_known_model(n) for n in unknown if model_in(n) not in {None, *aspects}}
    bare = [n for n, c in unknown.items() if are_systems([n]) and c.is_prose() and "_" not in n]
    if len(bare) > 1:  # `base`, `tuned`
        known = {name: _ModelColumn(name, "") for name in bare} | known
    models = list(dict.fromkeys(owner.model for owner in known.values()))
    answering = _answering(unknown)
    owners = known | _columns_of_models(list(unknown), [*answering, *models])
    judged = {
        owner.model
        for owner in owners.values()
        if key_of(owner.field) in names.JUDGED or is_quality(owner.field)
    }
    # `short_answer` and `long_answer` may be one model's, unless each has its own verdict.
    are_rivals = len(answering) > 1 and (judged.issuperset(answering) or are_systems(answering))
    if len(models) < 2 and not are_rivals:
        return known if _has_answers(known, columns) else {}
    return owners if keys.isdisjoint(names.ANSWER) or _has_answers(owners, columns) else {}


def _has_a_row_a_metric(keys: set[str]) -> bool:
    return not keys.isdisjoint(names.METRIC_NAME) and keys.isdisjoint(_NAMES_A_CASE)


def _may_be_model(column: Column) -> bool:
    """An object with an expected value of its own is one part of an answer, such as an address."""
    key = key_of(column.name)
    if "expected" in column.child_keys and not are_systems([key]):
        return False
    return not (_NOT_MODELS.search(key) or key in names.WRAPPERS or key in names.METADATA_GROUPS)


def _has_answers(owners: dict[str, _ModelColumn], columns: dict[str, Column]) -> bool:
    for name, owner in owners.items():
        column = columns[name]
        if column.holds(dict):
            if _holds_answers(column):
                return True
        elif key_of(owner.field or _field_by_values([column], columns)) in _ANSWERS:
            return True
    return False


def _answering(columns: dict[str, Column]) -> list[str]:
    """Return `mine` for `mine_answer`, but no `intent` where there is also a `true_intent`."""
    aspects = {names.aspect("expected", column.key) for column in columns.values()}
    models = []
    for name, column in columns.items():
        if not any(isinstance(v, str) and to_number(v) is None for v in column.present):
            continue
        for model, field in _splits(name):
            is_other = _NOT_MODELS.search(key_of(model)) or key_of(model) in aspects
            if key_of(field) in _ANSWERS and not is_other and not _is_field(model):
                models.append(model)
    return list(dict.fromkeys(models))


def _split_at_known_model(name: str) -> _ModelColumn:
    for owner in _splits(name):
        if model_in(owner.model):
            return owner
    model = model_in(name) or name
    rest = name.rpartition("/")[2].replace(model, " ", 1)
    # `llama3:8b-q4` is all model, and `gpt4_comment`, with a word left over, is not.
    return (
        _ModelColumn(model, key_of(rest))
        if re.search(r"[^\W\d_]{4}", rest)
        else _ModelColumn(name, "")
    )


def _columns_of_models(columns: list[str], models: list[str]) -> dict[str, _ModelColumn]:
    if not models:
        return {}
    by_key = {key_of(model): model for model in reversed(models)}
    owners = {}
    for name in columns:
        longest_model_first = [_ModelColumn(name, ""), *reversed(list(_splits(name)))]
        for owner in longest_model_first:
            if model := by_key.get(key_of(owner.model)):
                owners[name] = _ModelColumn(model, owner.field)
                break
    return owners


def _field_by_values(own: list[Column], columns: dict[str, Column]) -> str:
    """Return what stands under a bare model's name: its answers, its verdicts or its scores."""
    usual = (*CASE_FIELDS["expected"], *names.ANSWER)
    right = next((column.values for column in columns.values() if column.key in usual), {})
    cells = [cell for column in own for cell in column.values.items()]
    # A score seldom equals the expected answer by chance, let alone in a quarter of the rows.
    if sum(to_text(value) == to_text(right.get(row)) for row, value in cells) * 4 > len(cells):
        return "output"
    values = [value for column in own for value in column.present]
    verdicts = sum(to_bool(value) is not None for value in values)
    if all(to_number(value) is not None for value in values):
        return "passed" if verdicts == len(values) else "score"
    return "passed" if verdicts > len(values) * 0.7 else "output"  # some may be `error` or `skip`


def _rows_by_model(
    table: Table, columns: dict[str, Column], owners: dict[str, _ModelColumn], bare_field: str
) -> Iterator[Row]:
    common = [column for name, column in columns.items() if name not in owners]
    for number, row in enumerate(table.rows):
        own: dict[str, dict[str, Any]] = {owner.model: {} for owner in owners.values()}
        for name, owner in owners.items():
            value, field = columns[name].values.get(number), owner.field or bare_field
            if isinstance(value, dict) and not owner.field:
                own[owner.model] |= value
            elif value is not None or not columns[name].holds(dict):
                own[owner.model]["output" if key_of(field) in _ANSWERS else field] = value
        shared = {column.name: column.values.get(number) for column in common}
        for model, fields in own.items():
            yield Row(row.place, shared | fields | {"model": model})


def _fold_metrics(table: Table, fields: dict[str, str], remarks: list[str]) -> Table:
    """`question, metric, score`: the rows of one case become that case's metrics."""
    spelt = {key_of(name): name for name in table.rows[0].fields}

    def named(keys: tuple[str, ...]) -> str:
        return next((spelt[key] for key in keys if key in spelt), "")

    is_planned = "metric_name" in fields
    metric = fields.get("metric_name", named(names.METRIC_NAME))
    value = fields.get("metric_value", named(names.METRIC_VALUE))
    if metric not in table.top or value not in table.top or _NAMES_A_CASE.isdisjoint(spelt):
        return table
    passed, reason = named(CASE_FIELDS["passed"]), named(CASE_FIELDS["reason"])
    telling = [name for key, name in spelt.items() if key in _TELLS_CASES_APART and name != metric]
    cases: dict[object, Row] = {}
    for place, row in table.rows:
        rest = {k: v for k, v in row.items() if k not in (metric, value, passed, reason)}
        key = tuple(to_text(row.get(name)) for name in telling)
        case = cases.setdefault(key, Row(place, rest | {"metrics": {}})).fields
        name = to_text(row.get(metric)) or value
        if name in case["metrics"] and is_planned:
            fix = "Give each try its own `repeat` number, or delete one of the rows."
            raise UserError(f"this case has {name!r} twice", place=place, fix=fix)
        if name in case["metrics"]:
            return table  # the rows differ in something else
        case["metrics"][name] = row.get(value)
        if passed:
            check = {"label": name, "passed": row.get(passed), "message": row.get(reason)}
            case.setdefault("checks", []).append(check)
        elif reason:
            case[f"{name}_reason"] = row.get(reason)
    if len(cases) == len(table.rows) and not is_planned:
        return table
    remarks.append(f"each row is one {metric!r} of a case, so the rows of a case were joined")
    fields.update(metric_name=metric, metric_value=value)
    return replace(table, rows=list(cases.values()))


def _open_replies(table: Table) -> Table:
    """Take the text out of an API's whole reply, and out of LangSmith's `{"question": …}`."""
    changed = False
    for name, column in table.top.items():
        if name in ("inputs", "reference_outputs", "outputs") and column.holds(str):
            cells = {row: unpack(cell) for row, cell in column.values.items()}
            if all(isinstance(cell, dict) and len(cell) == 1 for cell in cells.values()):
                for row, cell in cells.items():
                    [table.rows[row].fields[name]] = cell.values()
                changed = True
        if column.key not in ANSWERED:
            continue
        for row, reply in column.values.items():
            if isinstance(reply, dict) and (said := _reply_content(reply)):
                fields = table.rows[row].fields
                fields[name], changed = said, True
                fields.setdefault("usage", reply.get("usage"))
                fields.setdefault("answered_by", reply.get("model"))
    return replace(table) if changed else table


def _reply_content(reply: dict[str, Any]) -> str | list[Any] | None:
    match reply:
        case {"choices": [{"message": dict(message)}, *_]} | {"model": _, "message": dict(message)}:
            return [{"role": "assistant"} | message]  # OpenAI, Ollama
        case {"choices": [{"text": str(text)}, *_]}:
            return text
        case {"role": "assistant", "content": _}:  # Anthropic
            return [reply]
        case {"object": "response", "output": list(items)}:
            return items
    return None
