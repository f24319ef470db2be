"""promptfoo's CSV: a row a test, with its variables and a group of columns for each prompt."""

import json
import re
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from evalpress.errors import UserError
from evalpress.files.source import Source
from evalpress.files.tables import Row, Table, read_table
from evalpress.formats.tools.common import merged
from evalpress.formats.tools.node import Node
from evalpress.schema import Check, Result, Status, digest

_STATUSES: dict[str, Status] = {"PASS": "pass", "FAIL": "fail", "ERROR": "error"}
_SIGNS = re.compile(r"\[(?:PASS|FAIL|ERROR)\]|(?i:Grader Reason)")
_PROVIDER = re.compile(r"\[([^\]\n]{1,200})\] (.*)", re.DOTALL)
# `[FAIL] (0.50, tone: 1.00)`, and then the answer.
_VERDICT = re.compile(
    r"\s*\[(PASS|FAIL|ERROR)\](?:\s\((-?\d+\.\d\d|undefined|NaN)(?:, ([^\n]*?\d))?\))?\s*"
)
_REASON = re.compile(r"(?:^|\n\s*)(?:Pass|Fail) Reason: ")
_DETAIL = re.compile(
    r"(Status|Score|Named Scores|Metric: .+?|Latency \(ms\)|Grader Reason|Comment)(?:\.\d+)?"
)
_OF_A_RED_TEAM = {
    "Messages",
    "RedteamHistory",
    "RedteamTreeHistory",
    "pluginId",
    "strategyId",
    "sessionId",
    "sessionIds",
}
_ESCAPED_FORMULA = re.compile(r"^'(?=\s*[=@+-])")


class Group(NamedTuple):
    """The columns of one provider with one prompt."""

    model: str | None
    prompt: str
    answer: str  # the name of its first column
    details: dict[str, str]  # the names of the others, by what they hold


def is_table(source: Source) -> bool:
    if source.is_zip or source.documents or not _SIGNS.search(source.text):
        return False
    try:
        table = _table(source)
    except UserError:
        return False
    return bool(_groups(table)) or {"Named Scores", "Grader Reason"} <= set(table.columns)


def _table(source: Source) -> Table:
    """Return the table with promptfoo's own headings as it spells them."""
    table = read_table(source)
    columns = []
    for name in table.columns:
        spelt = name.title().replace("(Ms)", "(ms)")
        if spelt.startswith("Metric: "):
            spelt = f"Metric: {name.partition(' ')[2]}"
        is_own = name.isupper() and (_DETAIL.fullmatch(spelt) or spelt == "Description")
        columns.append(spelt if is_own and spelt not in table.columns else name)
    rows = [Row(n, dict(zip(columns, cells.values(), strict=True))) for n, cells in table.rows]
    return Table(columns, rows)


def read_groups(source: Source) -> list[tuple[Group, list[Result]]]:
    """Return the results of each provider with each prompt."""
    table = _table(source)
    groups = _groups(table)
    if not groups:
        raise UserError(
            "promptfoo's Status and Grader Reason columns must follow their answer's column",
            fix="Export the table again, and leave its columns in their order.",
        )
    taken = {name for group in groups for name in (group.answer, *group.details.values())}
    taken |= {"Description", *_OF_A_RED_TEAM}
    # The variables come before the answers, or in the earliest releases after them.
    before = table.columns[: table.columns.index(groups[0].answer)]
    variables = [name for name in before if name not in taken and not name.startswith("Unnamed")]
    if not variables and "Description" not in before:
        variables = [name for name in table.columns if name not in taken]
    cases = _cases(table.rows, variables)
    found = []
    for group in groups:
        results = []
        for row, case in zip(table.rows, cases, strict=True):
            if row.cells[group.answer] or row.cells.get(group.details.get("Status", "")):
                results.append(_answered(case, row, group))
        found.append((group, merged(results)))
    return found


def _groups(table: Table) -> list[Group]:
    groups = []
    for position, name in enumerate(table.columns):
        if _DETAIL.fullmatch(name):
            continue
        details = {}
        for other in table.columns[position + 1 :]:
            if not (detail := _DETAIL.fullmatch(other)) or detail[1] in details:
                break
            # `Metric: gpt-4.1` keeps its number, unless that only tells equal headings apart.
            is_renamed = detail[1] in table.columns[: position + 1]
            details[detail[1] if is_renamed else other] = other
        model, prompt = _heading(name, table.columns)
        verdicts = [_VERDICT.match(row.cells[name]) for row in table.rows if row.cells[name]]
        is_named = model or prompt != name or "{{" in name or "Grader Reason" in details
        is_scored = bool(verdicts) and all(one and one[2] for one in verdicts)
        has_details = {"Status", "Grader Reason"} <= details.keys()
        if has_details or is_scored or (is_named and any(verdicts)):
            groups.append(Group(model, prompt, name, details))
    return groups


def _heading(name: str, columns: list[str]) -> tuple[str | None, str]:
    """Return the provider and the prompt. Older releases write the prompt's record, as JSON."""
    if (first := name.rpartition(".")[0]) in columns:  # a provider that is listed twice
        name = first
    provider = None
    with suppress(ValueError, RecursionError):
        if (record := Node(json.loads(name))).has("raw"):
            provider = record["provider"].name
            name = (record["label"] or record["display"] or record["raw"]).text or ""
    if named := _PROVIDER.fullmatch(name):
        return named[1], named[2]
    return provider, name


def _cases(rows: list[Row], variables: list[str]) -> list[Result]:
    """Return each row's case, with the id that it has in promptfoo's JSON."""
    tests = []
    for row in rows:
        given = {name: _cell(row, name) for name in variables if row.cells[name]}
        tests.append((Node(row.cells.get("Description")).name, digest(given)[:12], given))
    times = Counter(test[:2] for test in tests)
    by_name = Counter(name for name, _ in times)
    # `--repeat` repeats every test alike. Otherwise, equal rows differ in their assertions.
    are_repeats = len(times) > 1 and len(set(times.values())) == 1
    seen: Counter[str] = Counter()
    cases = []
    for row, (name, asked, given) in zip(rows, tests, strict=True):
        case_id = name if name and by_name[name] == 1 else "-".join(filter(None, [name, asked]))
        seen[case_id] += 1
        if seen[case_id] > 1 and not are_repeats:
            case_id += f"-{seen[case_id]}"
        case = Result(id=case_id, name=name, category=Node(row.cells.get("pluginId")).name)
        if given:
            lines = [f"{key}: {value}" for key, value in given.items()]
            case.input = "\n".join(lines if len(given) > 1 else given.values())
            case.context = Node(given.get("context")).texts
            case.case_hash, case.metadata = digest(given, None)[:12], {"vars": dict(given)}
        cases.append(case)
    return cases


def _cell(row: Row, column: str | None) -> str:
    return _ESCAPED_FORMULA.sub("", row.cells.get(column or "") or "")


def _answered(case: Result, row: Row, group: Group) -> Result:
    result = case.model_copy(deep=True)
    details = {kind: _cell(row, column) for kind, column in group.details.items()}
    text, reason = _cell(row, group.answer), details.get("Grader Reason", "")
    if "Status" in details:
        if (status := details["Status"].strip().upper()) not in _STATUSES:
            raise UserError(
                f"the status is {details['Status'][:40]!r}, not PASS, FAIL or ERROR",
                place=f"row {row.number}",
                fix="Export the table again.",
            )
        result.status, scores = _STATUSES[status], _scores_in_columns(details)
    elif verdict := _VERDICT.match(text):
        result.status, scores = _STATUSES[verdict[1]], _scores_in_cell(verdict)
        text, *stated = _REASON.split(text[verdict.end() :], maxsplit=1)
        reason = reason or "".join(stated)
    else:  # the earliest releases mark only the failures
        result.status, scores = "pass", {}

    head, rule, rest = text.partition("\n---\n")
    starts_with_reason = rule and (not reason or head.strip() in reason or reason in head)
    if result.status != "pass" and starts_with_reason:
        reason, text = head, rest  # older releases put the reason before the answer
    result.latency_ms = Node(details.get("Latency (ms)")).amount
    if result.status == "error":
        result.error = text or reason or None
        return result
    result.output, result.metrics = text, scores
    result.checks = [
        Check(label="promptfoo", passed=result.status == "pass", message=reason or None)
    ]
    return result


def _scores_in_columns(details: dict[str, str]) -> dict[str, float]:
    scores = {"score": details.get("Score")}
    with suppress(ValueError, RecursionError):
        named = Node(json.loads(details.get("Named Scores", "")))
        scores |= {name: score.value for name, score in named.fields.items()}
    for kind, value in details.items():
        if kind.startswith("Metric: ") and value:
            scores[kind.removeprefix("Metric: ")] = value
    return Node(scores).numbers


def _scores_in_cell(verdict: re.Match[str]) -> dict[str, float]:
    scores = {"score": verdict[2]}
    for named in (verdict[3] or "").split(", "):
        name, _, value = named.rpartition(": ")
        scores[name] = value
    return Node(scores).numbers
