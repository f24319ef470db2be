"""From a file to its runs."""

from collections.abc import Callable

from evalpress.files.column_names import key_of
from evalpress.files.json_path import pick
from evalpress.files.source import Source
from evalpress.files.tables import read_tables
from evalpress.formats.base import NotResults, Reading
from evalpress.formats.homemade import evidence, names, values
from evalpress.formats.homemade.apply import apply, percentages
from evalpress.formats.homemade.case_detection import json_table, sheet_table
from evalpress.formats.homemade.head import Head, Sidecars, find_sidecars, stated_facts
from evalpress.formats.homemade.infer import infer
from evalpress.formats.homemade.mapping import LAYOUT, Mapping, matching_plan
from evalpress.formats.homemade.reshape import reshape
from evalpress.formats.homemade.run_file import is_run_file, read_run_file, uses_other_keys
from evalpress.formats.homemade.table import Table
from evalpress.formats.homemade.totals import apply_totals
from evalpress.formats.homemade.verdicts import APPROVAL
from evalpress.schema import Draft
from evalpress.schema.plan import Plan
from evalpress.scoring.meaning import is_quality

_OUTCOMES = {"output", "passed", "status", "call_status", "score", "points", "error", "checks"}


def read_json(source: Source, reading: Reading) -> list[Draft]:
    data = source.json
    saved = reading.saved_mapping.get("cases")
    is_laid_out = "cases" in reading.mapping or reading.hints.get("models") or pick(data, saved)
    if is_run_file(data) and not is_laid_out and not uses_other_keys(data["cases"]):
        return read_run_file(data, reading)
    around = Table([], data if isinstance(data, dict) else {})
    path = _where_the_cases_are(around, reading, lambda path: pick(data, path) is not None)
    return _read(json_table(source, path, reading.remarks), path, source, reading)


def read_sheet(source: Source, reading: Reading) -> list[Draft]:
    sheets = read_tables(source)
    titles = [sheet.sheet for sheet in sheets]
    title = _where_the_cases_are(Table([]), reading, titles.__contains__) if any(titles) else None
    title = reading.mapping.get("cases", title)
    return _read(sheet_table(sheets, title, reading.remarks), title, source, reading)


def _where_the_cases_are(
    table: Table, reading: Reading, exists: Callable[[str], bool]
) -> str | None:
    """Return the list or sheet that the user chose, today or for the suite's last file."""
    if "cases" in reading.mapping:
        return reading.mapping["cases"]
    last = next(iter(reading.find_plans(*_stated(table, reading))), Plan())
    for place in (reading.saved_mapping.get("cases"), last.fields.get("cases")):
        if place and exists(place):
            return place
    return None


def _stated(table: Table, reading: Reading) -> tuple[str | None, str | None]:
    """Return the suite and model that the file's first row, or else its head, seems to name."""
    stated = dict(stated_facts(table.head)) | (table.rows[0].fields if table.rows else {})
    by_key = {key_of(path.rpartition(".")[2]): value for path, value in stated.items() if value}
    found = []
    for field in ("suite", "model"):
        keys = (key_of(reading.hints.get(field, field)), *names.RUN_FIELDS[field])
        value = next((by_key[key] for key in keys if isinstance(by_key.get(key), str)), None)
        found.append(values.READERS[field](value) if value else None)
    return found[0], found[1]


def _read(table: Table, place: str | None, source: Source, reading: Reading) -> list[Draft]:
    sidecars = find_sidecars(source) if table.rows else Sidecars()
    reading.in_run_folder = sidecars.in_run_folder
    columns = list(table.top)
    suite, model = _stated(Table(table.rows, sidecars.fields | table.head), reading)
    earlier = matching_plan(reading.find_plans(suite, model), table)
    if not earlier and any(c.key == "dataset" and c.distinct > 1 for c in table.top.values()):
        earlier = matching_plan(reading.find_plans(None, model), table)  # it may be a dimension

    given = (earlier.fields if earlier else {}) | reading.hints | {"cases": place or ""}
    layout = {name: given[name] for name in LAYOUT if name in given}
    if table.rows:
        table = reshape(table, layout, reading)
        plan = infer(Mapping(table, reading, earlier))
    else:
        plan = Plan(totals=True)
    if not layout["cases"]:
        del layout["cases"]
    plan.columns = columns
    plan.fields |= {name: value for name, value in layout.items() if name not in plan.fields}
    plan.metrics = dict(earlier.metrics) if earlier else {}

    if plan.totals:
        reading.in_run_folder = False
        drafts, stray = _read_totals(plan, table, reading)
    else:
        for path in sidecars.paths:
            source.companion(path)
            reading.remarks.append(f"read {path.name} beside it")
        table.head = sidecars.fields | table.head
        drafts, stray = _read_cases(plan, table, reading)
    evidence.settle_metrics(plan, drafts, stray, reading)
    origin = "kept from the suite's last file with these columns" if earlier else "new"
    reading.remarks[:0] = [f"plan: {origin}", *evidence.describe_plan(plan, drafts)]
    # A column that is all `n/a` today may turn out to be a metric.
    plan.metadata = [c.name for c in map(table.column, plan.metadata) if c and c.present]
    for name, spelling in (earlier or Plan()).fields.items():
        # A column that this file lacks keeps its meaning for later files.
        if name not in LAYOUT and "." not in name and not table.column(spelling):
            plan.fields.setdefault(name, spelling)
    for draft in drafts:
        draft.plan = plan
    return drafts


def _read_totals(plan: Plan, table: Table, reading: Reading) -> tuple[list[Draft], set[str]]:
    drafts, stray = apply_totals(plan, table, reading)
    if drafts:
        reading.remarks.append("it holds only totals, so its runs have metrics and no cases")
        return drafts, stray
    if table.rows:
        raise _no_results(table)
    raise NotResults(
        "found no list of cases and no scores",
        fix='Say where the list is with --map cases=PATH, or put the totals under "metrics".',
    )


def _read_cases(plan: Plan, table: Table, reading: Reading) -> tuple[list[Draft], set[str]]:
    """Return the runs, and the numbers that nobody called metrics."""
    filled = {name for name, spelling in plan.fields.items() if spelling}
    metrics = [name.removeprefix("metrics.") for name in filled if name.startswith("metrics.")]
    stray = evidence.stray_metrics(plan, reading)
    scores = [n for n in metrics if is_quality(n) or n not in stray or APPROVAL.search(key_of(n))]
    has_scores = scores or (metrics and "input" in filled)
    if not has_scores and filled.isdisjoint((*_OUTCOMES, "turns", "messages")):
        raise _no_results(table)
    reading.date_order = plan.date_order
    head = Head(table.head, reading, percentages(plan))
    drafts = apply(plan, table, head, reading)
    evidence.check_fit(plan, table, drafts, reading)
    evidence.check_evidence(plan, table, drafts, reading)
    return drafts, stray | {n for draft in drafts for n in draft.metrics if n not in head.declared}


def _no_results(table: Table) -> NotResults:
    return NotResults(
        f"found no answers, verdicts or scores among: {evidence.listed(list(table.columns))}",
        fix="Say which is which, as in --map input=COLUMN --map output=COLUMN --map passed=COLUMN.",
    )
