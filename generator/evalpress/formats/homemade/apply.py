"""Reading a table by its plan. Nothing here guesses."""

import re
from functools import partial
from typing import Any
from unicodedata import normalize

from pydantic import ValidationError

from evalpress.errors import UserError
from evalpress.files.dates import to_moment
from evalpress.files.values import DecimalMark, decimal_mark, is_missing, to_number, to_text
from evalpress.formats import messages
from evalpress.formats.base import Ambiguous, Reading
from evalpress.formats.cases import NO_ID, Found, finish_cases, grouped
from evalpress.formats.homemade import names, values
from evalpress.formats.homemade.head import Head, compare_with_cases
from evalpress.formats.homemade.table import Column, Table, place_of
from evalpress.phrases import phrase
from evalpress.schema import Check, Draft, Judgment, Message, Result, Status
from evalpress.schema.base import first_error
from evalpress.schema.plan import Plan
from evalpress.scoring.meaning import direction_of

Values = dict[str, Any]  # of one row, by field

_COPIED_FIELDS = (
    *("name", "category", "tags", "context", "turns", "tool_calls", "confidence", "dimensions"),
    *("first_token_ms", "input_tokens", "output_tokens", "total_tokens", "cost", "retries"),
    *("schema_valid", "fallback", "answered_by", "trace_url", "latency_ms", "attachments"),
    *("metadata", "metric_errors"),
)
_STORED_AS = {"latency": "latency_ms", "latency_s": "latency_ms", "points": "score"}
_ROLES = {"human": "user", "usuario": "user", "ai": "assistant", "bot": "assistant"}
_CAUGHT = re.compile(r"ERROR?:|\[ERROR?\b")
_ROUNDING = 1e-9


def apply(plan: Plan, table: Table, head: Head, reading: Reading) -> list[Draft]:
    """Return the runs of a table of cases."""
    rows = read_fields(plan, table, reading)
    for name in ("suite", "model"):
        _fill_down(rows, name, reading.remarks)
    if "error" not in plan.fields:
        _find_caught_errors(rows, reading.remarks)
    return make_drafts(rows, table, head)


def read_fields(plan: Plan, table: Table, reading: Reading) -> list[Values]:
    """Return the values that each row has for the plan's fields, and its metadata."""
    rows: list[Values] = [{} for _ in table.rows]
    for kept in filter(None, map(table.column, plan.metadata)):
        is_grouped = kept.group in names.METADATA_GROUPS
        key = kept.name.partition(".")[2] if is_grouped else kept.name
        _spread(rows, "metadata", key, kept.values)
    for name, spelling in plan.fields.items():
        group, _, own = name.partition(".")
        column = table.column(spelling) if own or name in values.READERS else None
        if column is None:
            continue
        if group == "metrics":
            _read_metric(own, column, rows, plan, table, reading)
        elif own:
            texts = {row: (to_text(value) or "").strip() for row, value in column.values.items()}
            _spread(rows, group, own, {row: text for row, text in texts.items() if text})
        else:
            for row, value in _read_column(name, column, plan, table, reading).items():
                rows[row][_STORED_AS.get(name, name)] = value
        if name in ("passed", "status"):
            _keep_the_wording(column, rows, reading.remarks)
    return rows


def percentages(plan: Plan) -> set[str]:
    """Return the metrics whose bare numbers are per cent."""
    return {name.strip() for name in plan.fields.get("percent", "").split(",")} - {""}


def _spread(rows: list[Values], group: str, name: str, by_row: dict[int, Any]) -> None:
    for row, value in by_row.items():
        rows[row].setdefault(group, {})[name] = value


def _mark(column: Column, plan: Plan, reading: Reading) -> DecimalMark:
    return reading.decimal or decimal_mark(column.present) or plan.decimal or "."


def _read_column(
    name: str, column: Column, plan: Plan, table: Table, reading: Reading
) -> dict[int, Any]:
    if name == "date":
        return _read_dates(column, plan, table, reading)
    if name == "settings":
        return {row: settings_label(column, value) for row, value in column.values.items()}
    read = values.READERS[name]
    if name in values.NUMERIC:
        read = partial(read, mark=_mark(column, plan, reading))
    is_percent = name in percentages(plan)
    by_row, gaps = {}, []
    for row, cell in column.values.items():
        try:
            if name not in values.WORDY and is_missing(cell):
                gaps.append(row)
                continue
            # macOS saves an accent apart from its letter, which must not make another case.
            value = read(normalize("NFC", cell) if isinstance(cell, str) else cell)
        except ValueError as wanted:
            if name not in values.NUMERIC and name not in ("trace_url", "attachments"):
                otherwise = f", or add --map {name}= if this column is something else"
                raise values.wrong_value(
                    cell, wanted, table.place(row, column.name), otherwise
                ) from None
            gaps.append(row)
            continue
        if is_percent and "%" not in str(cell):
            value = (value[0] / 100, value[1]) if isinstance(value, tuple) else value / 100
        if value is not None and (value != "" or name in values.TEXTS):
            by_row[row] = value
    if gaps and name in values.NUMERIC:
        reading.remarks.append(gap_remark(column, gaps, table))
    return by_row


def settings_label(column: Column, value: Any) -> str:
    """Return a variant's name, such as `temperature 0, top_k 3`."""
    settings = value if isinstance(value, dict) else {column.name: value}
    return ", ".join(f"{name} {setting}" for name, setting in settings.items())


def _read_dates(column: Column, plan: Plan, table: Table, reading: Reading) -> dict[int, Any]:
    dates = {}
    for row, cell in column.values.items():
        place = table.place(row, column.name)
        try:
            moment = to_moment(cell, plan.date_order or ("dmy" if reading.dated else None))
        except UserError as error:
            choices = [{"date_order": "dmy"}, {"date_order": "mdy"}]
            ambiguous = Ambiguous(error.cause, choices, table.samples(), place)
            ambiguous.fix = error.fix
            raise ambiguous from None
        if moment:
            dates[row] = moment
        elif not (reading.dated or is_missing(cell)):
            cause = f"expected a date, found {values.shown(cell)}"
            raise UserError(cause, place=place, fix="Write it as 2026-05-21, or give --date.")
    return dates


def _read_metric(
    name: str, column: Column, rows: list[Values], plan: Plan, table: Table, reading: Reading
) -> None:
    mark, is_harm = _mark(column, plan, reading), direction_of(name) == "lower"
    is_percent = name in percentages(plan)
    gaps = []
    for row, cell in column.values.items():
        if column.numbers and isinstance(cell, str):  # among numbers, `failed` is no 0
            number = to_number(cell, mark)
        else:
            number = values.metric(cell, mark, is_harm)
        if number is not None:
            if is_percent and "%" not in str(cell):
                number /= 100
            rows[row].setdefault("metrics", {})[name] = number
            continue
        gaps.append(row)
        if failure := values.scorer_failure(cell):
            rows[row].setdefault("metric_errors", {})[name] = failure
    if gaps:
        reading.remarks.append(gap_remark(column, gaps, table))
    if column.holds(str) and not column.numbers and not column.is_yes_or_no:
        words = {str(cell): values.metric(cell, mark, is_harm) for cell in column.present}
        pairs = [f"{word!r} as {number:g}" for word, number in words.items() if number is not None]
        reading.remarks.append(f"in {column.name!r}, counted {', '.join(pairs[:6]) or 'nothing'}")


def gap_remark(column: Column, rows: list[int], table: Table) -> str:
    example = f"{values.shown(column.values[rows[0]])} at {table.rows[rows[0]].place}"
    return (
        f"{column.name!r} has no number in {len(rows)} of {len(table.rows)} rows, "
        f"such as {example}; those count as missing"
    )


def _keep_the_wording(column: Column, rows: list[Values], remarks: list[str]) -> None:
    """`partial` and `FAIL: no source` say more than the verdict that they become."""
    if partly := [value for value in column.present if values.is_partial(value)]:
        _spread(rows, "metadata", column.name, column.values)
        remarks.append(f"counted {partly[0]!r} as a failure, in {len(partly)} of the rows")
    for row, cell in column.values.items():
        if values.is_explained(cell):
            rows[row].setdefault("reason", cell)


def _fill_down(rows: list[Values], name: str, remarks: list[str]) -> None:
    """A merged cell has its value only in its first row, and a failed call may name no model."""
    last = next((row[name] for row in rows if name in row), None)
    if last is None or all(name in row for row in rows):
        return
    remarks.append(f"assumed that a row with no {name} has that of the row above")
    for row in rows:
        last = row.setdefault(name, last)


def _find_caught_errors(rows: list[Values], remarks: list[str]) -> None:
    """Scripts catch an exception and write `ERROR: …` where the answer would be."""
    caught = 0
    for row in rows:
        is_error = isinstance(row.get("output"), str) and _CAUGHT.match(row["output"])
        if is_error and row.get("passed", row.get("status")) != "pass":
            row["error"] = row.pop("output")
            caught += 1
    if caught:
        remarks.append(
            f"assumed that an answer starting with ERROR is a failed call, in {caught} of the "
            "rows; if not, add --map error="
        )


def make_drafts(rows: list[Values], table: Table, head: Head) -> list[Draft]:
    """Return a run for each model, prompt or day among the rows."""
    groups = grouped(range(len(rows)), lambda row: tuple(map(rows[row].get, names.RUN_KEYS)))
    naming = (*names.naming_fields({name for row in rows for name in row}), "repeat")
    drafts = []
    for run in (run for group in groups.values() for run in _by_date(group, rows, naming)):
        facts = dict(head.facts)
        for name in (*names.RUN_FIELDS.keys() - {"date", "run"}, "settings"):
            if value := next((rows[row][name] for row in run if name in rows[row]), None):
                facts["variant" if name == "settings" else name] = value
        dates = [rows[row]["date"] for row in run if "date" in rows[row]]
        if dates and (len(run) < len(rows) or not facts.get("started_at")):
            facts["started_at"] = min(dates)
        found = []
        for row in run:
            place = table.rows[row].place
            found.append(Found(_result(rows[row], place), place, rows[row].get("repeat")))
        is_by_position = sum(_is_nameless(entry.result) for entry in found) > 1
        drafts.append(Draft(**facts, cases=finish_cases(found), metadata=head.metadata))
        if is_by_position:
            drafts[-1].notices = [*drafts[-1].notices, phrase("formats.by_position")]
    if len(drafts) == 1:
        compare_with_cases(head, drafts[0])
    return drafts


def _is_nameless(result: Result) -> bool:
    return result.id == NO_ID and not (result.input or result.messages or result.attachments)


def _by_date(group: list[int], rows: list[Values], naming: tuple[str, ...]) -> list[list[int]]:
    """A sheet that gains rows at every evaluation holds the same cases under several dates."""

    def are_runs(runs: list[list[int]]) -> bool:
        cases = ({tuple(to_text(rows[row].get(n)) for n in naming) for row in run} for run in runs)
        return sum(map(len, cases)) > len(group) * names.NEARLY_ALL

    if not all("date" in rows[row] for row in group) or are_runs([group]):
        return [group]
    by_day = list(grouped(group, lambda row: rows[row]["date"].date()).values())
    if are_runs(by_day):
        return by_day
    by_time = list(grouped(group, lambda row: rows[row]["date"]).values())
    # Where each row has a time of its own, times tell rows apart, not runs.
    return by_time if len(by_time) <= len(group) / 2 and are_runs(by_time) else [group]


def _result(row: Values, place: str) -> Result:
    try:
        fields = _texts(row) | {name: row[name] for name in _COPIED_FIELDS if name in row}
        has_input = fields["input"] or fields["messages"] or row.get("turns")
        fields["id"] = row.get("id") or (None if has_input else row.get("name")) or NO_ID
        fields |= _scores(row, place) | {"judge": _judge(row)} | row.get("stored", {})
        result = Result.model_validate(fields)
    except ValidationError as error:
        cause, key = first_error(error)
        raise UserError(cause, place=place_of(place, key), fix="Fix that value.") from None
    result.status = row.get("final_status") or _status(row, result)
    if result.status == "error":
        result.error = row.get("error") or row.get("reason")
    elif "error" in row:
        result.notes.append(row["error"])
    if "reason" in row and row["reason"] != result.error:
        result.notes.append(row["reason"])
    if result.input_tokens is not None and result.output_tokens is not None:
        result.total_tokens = None
    return result


def _texts(row: Values) -> Values:
    """Return the texts, and the steps where a conversation holds more than text."""
    asked, output, said = row.get("input"), row.get("output"), list(row.get("messages", []))
    if values.is_conversation(asked):
        said, asked = said + asked, None
    elif isinstance(asked, list) and any(part.media for part in messages.read_parts(asked)):
        said, asked = [*said, {"role": "user", "content": asked}], None
    reply = output if values.is_conversation(output) else []
    texts: Values = {"input": to_text(asked), "output": None if reply else to_text(output)}
    texts |= {"expected": to_text(row.get("expected")), "messages": []}
    if not said and not reply:
        return texts

    steps = messages.read_steps([*said, *reply])
    if not reply and not messages.has_more_than_text(steps) and not any(s.media for s in steps):
        return texts | _plain_exchange(said, texts["input"], texts["output"])
    is_asked = any(step.role == "user" and step.text == texts["input"] for step in steps)
    if texts["input"] is not None and not is_asked:
        question = {"role": "user", "content": texts["input"]}
        is_other_answer = (
            texts["output"] is not None and steps and steps[-1].text != texts["output"]
        )
        if reply or is_other_answer:
            # The messages are what came before the question.
            reply = reply or [{"role": "assistant", "content": texts["output"]}]
            steps = messages.read_steps([*said, question, *reply])
    exchange = messages.split_exchange(steps, texts["input"]).fields()
    return texts | exchange | {n: texts[n] for n in ("input", "output") if texts[n] is not None}


def _plain_exchange(said: list[Any], asked: str | None, output: str | None) -> Values:
    """The messages came before the question, unless they end with it or with its answer."""
    history = []
    for item in said:
        for step in messages.read_steps([item]):
            role = str(item.get("role", step.role)).lower()
            history.append(Message(role=_ROLES.get(role, role), content=step.text or ""))
    is_answered = asked is None and len(history) > 1 and history[-1].role == "assistant"
    if is_answered and output in (None, history[-1].content):
        output = history.pop().content
    if history and history[-1].role == "user" and asked in (None, history[-1].content):
        asked = history.pop().content
    return {"messages": history, "input": asked, "output": output}


def _scores(row: Values, place: str) -> Values:
    score, most = row.get("score", (None, None))
    most = row.get("max", most)
    metrics, checks = row.get("metrics", {}), list(row.get("checks", []))
    for name, reason in row.get("reasons", {}).items():
        if all(check.label != name for check in checks):
            checks.append(Check(label=name, score=metrics.get(name), message=reason))
    if score is None:
        return {"max": most, "metrics": metrics, "checks": checks}
    if most is None:
        return {"metrics": {"score": score} | metrics, "checks": checks}
    if not 0 <= score <= most + _ROUNDING:
        cause = f"the score {score:g} is not between 0 and its max, {most:g}"
        raise UserError(cause, place=place, fix="Fix the score or the max.")
    return {"score": min(score, most), "max": most, "metrics": metrics, "checks": checks}


def _judge(row: Values) -> Judgment | None:
    flat = {}
    for name in ("passed", "probability", "reason"):
        if f"judge_{name}" in row:
            flat[name] = row[f"judge_{name}"]
    if not flat:
        return row.get("judge")
    return Judgment.model_validate(dict(row.get("judge", Judgment())) | flat)


def _status(row: Values, result: Result) -> Status:
    status: Status | None = row.get("status")
    # A skip outranks the `"passed": false` that scripts write beside it.
    if row.get("skipped") or row.get("call_status") == "skipped":
        status = "skipped"
    elif row.get("call_status") in ("fail", "error"):
        status = "error"
    stated: Status | None = status if status in ("error", "skipped") else row.get("passed", status)
    # Many scripts put the reason for a wrong answer under `error`.
    was_marked = stated == "fail" and (bool(result.output) or status == "fail")
    if "error" in row and stated not in ("pass", "skipped") and not was_marked:
        return "error"
    if stated and stated != "unscored":
        return stated
    if result.score is not None and result.max:
        return "pass" if result.score >= result.max - _ROUNDING else "fail"
    explaining = list(row.get("reasons", {}))  # a metric's reason decides nothing
    verdicts = [
        c.passed for c in result.all_checks() if c.passed is not None or c.label not in explaining
    ]
    if False in verdicts:
        return "fail"
    return "pass" if verdicts and None not in verdicts else "unscored"
