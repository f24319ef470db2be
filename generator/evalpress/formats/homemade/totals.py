"""Files that hold only totals: a summary, a leaderboard or a sweep. Their runs have no cases."""

import contextlib
import re
from collections import defaultdict
from typing import Any

from evalpress.errors import UserError
from evalpress.files.column_names import key_of
from evalpress.files.dates import date_order
from evalpress.files.model_names import are_systems, model_in
from evalpress.files.values import DecimalMark, decimal_mark, is_missing, to_number
from evalpress.formats.base import Ambiguous, Reading, flags_for
from evalpress.formats.homemade import names, values
from evalpress.formats.homemade.apply import gap_remark, percentages, settings_label
from evalpress.formats.homemade.head import SUMMARY_GROUPS, Head, count_kind, plain_name
from evalpress.formats.homemade.mapping import Mapping
from evalpress.formats.homemade.table import Column, Table
from evalpress.schema import Draft, Totals
from evalpress.schema.plan import Plan
from evalpress.scoring.meaning import is_quality

# What names a row of totals, besides the usual names of these fields.
_ROLES = {
    "model": (
        *("name", "nome", "nombre", "system", "sistema", "method", "metodo", "agent", "unnamed_0"),
        *("algorithm", "classifier", "approach", "retriever", "strategy", "pipeline"),
    ),
    "suite": ("task", "tarefa", "environment", "env"),
    "variant": names.SETUPS,
}
_NAMING = names.OF_A_RUN.union(names.METRIC_NAME, names.CASE_FIELDS["category"], names.SETTINGS)
_OF_A_SETUP = (*names.RUN_FIELDS["model"], *names.SYSTEMS, *names.SETUPS)
_OF_A_CASE = {*values.TEXTS, "id", "name", "messages", "turns", "status", "attachments"}
_AGGREGATE = re.compile(r"(^|_)(rate|taxa|tasa|avg|average|mean|media|promedio|elo|rank)(_|$)")
_NAMES_A_SYSTEM = re.compile(
    r"(^|_)(model|system|method|strategy|variant|config|approach|technique|algorithm|experiment"
    r"|architecture|pipeline|rag|retriever|embedding|checkpoint|ablation|run|policy|setup"
    r"|classifier|agent|llm)(_|$)"
)
_PARTS = (*names.CASE_FIELDS["category"], "label", "class", "class_name", "split")
_MOST_RUNS = 30  # more rows, each with a name of its own, are cases
_HOLDERS = (
    *("models", "modelos", "systems", "strategies", "methods", "variants", "configurations"),
    *("configs", "arms", "conditions", "experiments", "approaches", "modes", "retrievers"),
)
_WHOLE = ("all", "overall", "total", "geral", "todos", "todas")


def holds_totals(mapping: Mapping) -> bool:
    """Return whether each row is the total of a run, by what the columns have been taken for."""
    if mapping.earlier and not mapping.reading.hints.keys() & {"model", *_OF_A_CASE}:
        return mapping.earlier.totals
    passed = mapping.fields.get("passed")
    if passed and passed.is_numeric() and not passed.is_yes_or_no:
        return max(passed.numbers) > 1 and "input" not in mapping.fields  # it counts passes
    case_fields, name = _OF_A_CASE & mapping.fields.keys(), mapping.guessed("name")
    is_alone = case_fields == {"name"} and "model" not in mapping.fields
    if name and is_alone and (_has_aggregates(mapping) or _names_systems(name)):
        case_fields.remove("name")
    for side in ("input", "expected"):  # `question_set`, or the `label` of a row for each class
        column = mapping.guessed(side)
        is_vague = column and column.key not in names.ASKED and not column.is_prose()
        if column and (is_vague or column.key == "label"):
            case_fields.remove(side)
    return not (passed or case_fields or _are_unnamed_cases(mapping))


def _has_aggregates(mapping: Mapping) -> bool:
    return any(_AGGREGATE.search(c.key) and c.is_numeric() for c in mapping.rest.values())


def _names_systems(column: Column) -> bool:
    """Return whether it is like `baseline`, `hybrid`, `mine`: a few names, and not sentences."""
    labels = [str(value) for value in column.present]
    is_named = are_systems(labels) or _NAMES_A_SYSTEM.search(column.key)
    return bool(is_named) and len(labels) <= _MOST_RUNS and not any(map(names.FILE.search, labels))


def _are_unnamed_cases(mapping: Mapping) -> bool:
    """Return whether the rows are cases, though no column has a usual name for that.

    They are if a column names files or ids, or if they are too alike to be runs or categories.
    """
    rows = range(len(mapping.table.rows))
    if mapping.settled & {"model", "variant", "settings"}:
        return False
    setups = [c for c in mapping.table.top.values() if c.key in _OF_A_SETUP and c.holds(str)]
    runs = max((column.distinct for column in setups), default=1)
    naming = []
    for column in mapping.table.top.values():
        is_text = column.holds(str) and not column.numbers
        if column.key in (*_NAMING, *_PARTS, "epoch") or (is_text and not is_quality(column.name)):
            naming.append(column)
        is_unique = column.distinct * runs >= len(rows) > runs and column.name in mapping.rest
        are_files = is_text and all(map(names.FILE.search, column.present))
        are_many = is_text and len(rows) > _MOST_RUNS * runs and column.key not in _ROLES["model"]
        is_id = are_files or are_many or names.ITEM.search(column.key)
        is_of_a_run = column.key in _NAMING or _NAMES_A_SYSTEM.search(column.key)
        if is_unique and is_id and not is_of_a_run:
            mapping.claim("id", column)
            mapping.assume(f"each row is a case, named by {column.name!r}", {"model": column.name})
            return True
    told_apart = {tuple(str(column.values.get(row)) for column in naming) for row in rows}
    if any(column.key in _PARTS for column in naming):
        return len(told_apart) < len(rows)  # a category has one row of totals
    return len(told_apart) * 2 <= len(rows) > 2 and not _has_aggregates(mapping)


def infer_totals(mapping: Mapping) -> Plan:
    """Return the plan for rows of totals: which columns say whose each row is."""
    table, reading, earlier = mapping.table, mapping.reading, mapping.earlier or Plan()
    fields = {n: c.name for n, c in mapping.fields.items() if n in mapping.settled}
    if mapping.is_open("category") and {"support", "Unnamed: 0"} <= table.top.keys():
        fields.setdefault("category", "Unnamed: 0")  # scikit-learn's classification report
    for role, keys in _ROLES.items():
        for column in table.top.values():
            is_free = mapping.is_open(role) and column.name not in fields.values()
            if is_free and column.key in keys and column.holds(str) and not column.is_numeric():
                fields.setdefault(role, column.name)
    models = table.top.get(fields.get("model", ""))
    if models and mapping.is_open("model") and not _names_systems(models):
        mapping.assume(f"{models.name!r} names models", {"category": models.name})
    if mapping.is_open("model") and not fields.keys() & {"model", "variant", "category"}:
        for column in mapping.spare():
            is_text = column.holds(str) and not column.numbers and column.key not in _NAMING
            if is_text and column.distinct > 1 and _names_systems(column):
                fields.setdefault("model", column.name)
    if not {"variant", "settings"} & {*fields, *mapping.fields}:
        fields |= _sweep_settings(
            mapping, [table.top[n] for n in fields.values() if n in table.top]
        )
    cells = (cell for column in table.top.values() for cell in column.present)
    dates = mapping.fields["date"].present if "date" in mapping.fields else []
    by_delimiter: DecimalMark | None = "," if table.delimiter == ";" else None
    return Plan(
        totals=True,
        fields=fields,
        decimal=reading.decimal or decimal_mark(cells) or earlier.decimal or by_delimiter,
        date_order=reading.date_order or date_order(dates) or earlier.date_order,
    )


def _sweep_settings(mapping: Mapping, identity: list[Column]) -> dict[str, str]:
    """Return the settings that tell rows apart, where these columns and a run's own do not."""
    rows = len(mapping.table.rows)
    identity = identity + [c for name, c in mapping.fields.items() if name in names.RUN_FIELDS]
    tuned = [c for c in mapping.spare() if c.key in names.TUNED and c.distinct > 1]
    keys = {key_of(name) for name in mapping.table.top}
    is_repeated = (
        len({tuple(str(c.values.get(row)) for c in identity) for row in range(rows)}) < rows
    )
    if identity and is_repeated and keys.isdisjoint((*_PARTS, *names.METRIC_NAME)):
        words = [c for c in mapping.spare() if c.holds(str) and not (c.numbers or c.is_prose())]
        # `none` is a setting too.
        tuned += [
            c for c in words if c not in identity and 1 < len(set(c.labels().values())) < rows
        ]
    if not tuned or any(column.distinct == rows for column in identity):
        return {}
    return {"settings": " + ".join(column.name for column in tuned)}


def apply_totals(plan: Plan, table: Table, reading: Reading) -> tuple[list[Draft], set[str]]:
    """Return a run for the file, or for each row or model, and the numbers it calls no metrics."""
    reading.date_order = plan.date_order or reading.date_order
    if table.rows:
        runs = _from_rows(plan, table, reading)
    else:
        runs = _by_model(table.head, plan, reading.remarks)
    heads = {place: Head(fields, reading, percentages(plan)) for place, fields in runs.items()}
    is_board = len({(h.facts.get("model"), h.facts.get("variant")) for h in heads.values()}) > 1
    drafts: dict[object, tuple[str, Draft]] = {}
    stray: set[str] = set()
    for place, head in heads.items():
        if is_board:  # a leaderboard's columns are scores, whatever their names
            head.declared |= head.numbers.keys()
        if is_board and names.CHANGE.match(key_of(name := head.facts.get("model") or "")):
            reading.remarks.append(f"left out {name!r}, which is a difference between runs")
            continue
        if (draft := draft_of_totals(head)) is None:
            continue
        stray |= draft.metrics.keys() - head.declared
        key = (draft.suite, draft.model, draft.variant, draft.started_at)
        if key in drafts:
            raise _not_told_apart(plan, table, draft, place, drafts[key][0])
        drafts[key] = place, draft
    return [draft for _, draft in drafts.values()], stray


def _not_told_apart(plan: Plan, table: Table, draft: Draft, place: str, first: str) -> UserError:
    choices = []
    for name, column in table.top.items():
        is_unique = column.distinct == len(table.rows) and values.fits("name", column.present)
        if is_unique and not is_quality(name) and name not in plan.fields.values():
            if not column.is_numeric():
                choices += [{"variant" if draft.model else "model": name}, {"id": name}]
            elif key_of(name) in (*names.SETTINGS, "epoch"):
                choices.append({"settings": name})
    cause = "its rows have scores, but nothing that says which case or run each one is"
    if choices:
        return Ambiguous(cause, choices[:4], table.samples())
    if "model" in plan.fields:
        return UserError(
            f"the model {draft.model!r} is repeated (first at {first})",
            place=place,
            fix=f"Each row is one model's totals ({flags_for({'model': plan.fields['model']})}). "
            "Give each row its own name, or delete one.",
        )
    return UserError(cause, fix="Add a column `id` for cases, or `model` or `variant` for runs.")


def _from_rows(plan: Plan, table: Table, reading: Reading) -> dict[str, dict[str, Any]]:
    """Return what the rows say of each run, by the place of its first row."""
    renamed = {spelling: name for name, spelling in plan.fields.items()}
    settings = table.column(plan.fields.get("settings"))
    unreadable = _unreadable_cells(table, renamed, reading.remarks)
    around = table.head
    if len(table.rows) > 1:  # a `best_score` beside the rows is no row's own
        head = Head(table.head, reading)
        left_out = head.numbers.keys() & table.head.keys()
        around = {name: value for name, value in table.head.items() if name not in left_out}
        if left_out:
            reading.remarks.append(f"left out, as no row's own: {', '.join(sorted(left_out))}")
    runs: dict[object, tuple[str, dict[str, Any]]] = {}
    for number, (place, cells) in enumerate(table.rows):
        facts, figures = {}, {}
        for name, cell in cells.items():
            field = renamed.get(name, name)
            if field.startswith("metrics."):
                name = field.removeprefix("metrics.")
            elif field in ("passed", "category") or field in names.RUN_FIELDS:
                name = field
            if key_of(name) in names.OF_A_RUN:
                facts[name] = cell
            elif (number, name) not in unreadable:
                figures[name] = _figure(name, cell, plan.decimal or ".")
        if settings and number in settings.values:
            facts["variant"] = settings_label(settings, settings.values[number])
        metric = values.pick(figures, *names.METRIC_NAME)
        part = values.pick(figures, *_PARTS)
        key = number if metric is None and part is None else repr(facts)
        _, run = runs.setdefault(key, (place, around | facts))
        if metric is not None:  # one metric a row
            name = str(metric) if part is None else f"{part}.{metric}"
            numbers = [cell for cell in figures.values() if to_number(cell) is not None]
            value = values.pick(figures, *names.METRIC_VALUE)
            _add_metrics(run, {name: numbers[0] if value is None and len(numbers) == 1 else value})
        elif part is not None:
            _add_part(run, str(part), Head(figures, reading))
        else:
            run |= figures
    by_place: dict[str, dict[str, Any]] = {}
    for place, run in runs.values():  # a row with a column a model holds several
        by_place[f"{place}, {run.get('model')}" if place in by_place else place] = run
    return by_place


def _unreadable_cells(
    table: Table, naming: dict[str, str], remarks: list[str]
) -> set[tuple[int, str]]:
    """Return the cells that hold a word among a column's numbers. Those figures are missing."""
    cells = set()
    for name, column in table.top.items():
        texts = {row: cell for row, cell in column.values.items() if isinstance(cell, str)}
        rows = [r for r, cell in texts.items() if to_number(cell) is None and not is_missing(cell)]
        is_figure = len(column.numbers) >= len(rows) or (column.numbers and is_quality(name))
        if rows and is_figure and column.key not in _NAMING and name not in naming:
            remarks.append(gap_remark(column, rows, table))
            cells |= {(row, name) for row in rows}
    return cells


def _figure(name: str, cell: Any, mark: DecimalMark) -> Any:
    if count_kind(name):
        with contextlib.suppress(ValueError):
            return values.count(cell)
    number = to_number(cell, mark)
    if number is not None and str(cell).rstrip().endswith("%"):
        return f"{number * 100:.12g}%"  # still marked, so that it is not divided twice
    return cell if number is None else number


def _add_metrics(run: dict[str, Any], metrics: dict[str, Any]) -> None:
    run["metrics"] = run["metrics"] | metrics if isinstance(run.get("metrics"), dict) else metrics


def _add_part(run: dict[str, Any], part: str, head: Head) -> None:
    """One row a category. Counts add up to the run's; means don't, without their weights."""
    counts = head.take_totals().model_dump(exclude_none=True)
    if key_of(part) in _WHOLE:
        _add_metrics(run, head.numbers)
        return
    summed = run["totals"] if isinstance(run.get("totals"), dict) else {}
    run["totals"] = summed | {n: (to_number(summed.get(n)) or 0) + c for n, c in counts.items()}
    if counts.get("cases") and "passed" in counts:
        head.numbers["pass_rate"] = counts["passed"] / counts["cases"]
    _add_metrics(run, {f"{part}.{name}": number for name, number in head.numbers.items()})


def _by_model(head: dict[str, Any], plan: Plan, remarks: list[str]) -> dict[str, dict[str, Any]]:
    """Read `{"gpt-4o": {"accuracy": 0.9}, …}`, at the top or under one key."""
    planned = re.sub(r" *, *", ",", f",{plan.fields.get('models', '')},")
    doubts = []
    for holder, inner in [("", head), *head.items()]:
        if not isinstance(inner, dict):
            continue
        models = {name: value for name, value in inner.items() if isinstance(value, dict)}
        alike = _alike(models)
        listed = {name for name in models if re.sub(r" *, *", ",", f",{name},") in planned}
        is_named = key_of(holder) in _HOLDERS or (
            models.keys() == listed and "models" in plan.fields
        )
        if not (is_named or any(map(model_in, models))):
            if "models" in plan.fields and not listed:
                continue
            # One that is new today joins those of the plan.
            models = {name: one for name, one in models.items() if name in (*alike, *listed)}
            if "models" not in plan.fields and alike and not are_systems(alike):
                flag = flags_for({"models": ",".join(alike)})
                doubts.append(f"assumed that it is all one run; if each is a model's, add {flag}")
                continue
        if models and plan.fields.get("models") != "":
            if "models" not in plan.fields:
                remarks.append(f"each of {', '.join(models)} is a run; if not, add --map models=")
            plan.fields["models"] = ",".join(models)
            shared = {name: value for name, value in head.items() if name not in (holder, *models)}
            return {name: shared | {"model": name} | figures for name, figures in models.items()}
    remarks += doubts[:1]
    return {"": head}


def _alike(objects: dict[str, dict[str, Any]]) -> list[str]:
    """Return the names of the objects that each hold the same score, if there are several."""
    holders = defaultdict(list)
    for name, inner in objects.items():
        is_score = is_quality(name) and len(name.split()) < 3  # and no system's description
        if is_score or key_of(name) in SUMMARY_GROUPS or names.CHANGE.match(key_of(name)):
            continue
        for key, value in inner.items():
            if is_quality(key) or isinstance(value, dict):
                holders[key].append(name)
    most = max(holders.values(), key=len, default=[])
    return most if len(most) > 1 else []


def draft_of_totals(head: Head) -> Draft | None:
    """Return the run that these figures describe, or None if none of them is a score."""
    points, totals = head.take_points(), head.take_totals()
    metrics = {plain_name(name) if "." in name else name: n for name, n in head.numbers.items()}
    if points and points[1]:
        metrics = {"score": points[0] / points[1]} | metrics
    has_counts = totals.passed is not None or None not in (totals.cases, totals.failed)
    if not (has_counts or head.declared or any(map(is_quality, metrics))):
        return None
    if totals.cases is not None and (totals.passed or 0) + (totals.failed or 0) > totals.cases:
        cause = f"it counts more passes and failures than its {totals.cases} cases"
        raise UserError(cause, fix="Fix the totals.")
    if metrics.get("pass_rate", 0) > 1:
        metrics["pass_rate"] /= 100
    counted = None if totals == Totals() else totals
    return Draft(**head.facts, metrics=metrics, metadata=head.metadata, totals=counted)
