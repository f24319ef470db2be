"""n8n evaluations: a page of test cases (one run) or of test runs (totals only), from its API."""

import re

from evalpress.files.source import Source
from evalpress.files.values import snake_case
from evalpress.formats.base import Format, Reading
from evalpress.formats.cases import NO_ID, UNIDENTIFIED, finish_cases
from evalpress.formats.tools.common import SHARE, earliest, metric_names, set_tokens
from evalpress.formats.tools.node import Node, document
from evalpress.phrases import phrase
from evalpress.schema import Draft, Result, Scorer, Status, Totals

_USAGE = {"promptTokens", "completionTokens", "totalTokens", "executionTime"}
_SCALES = {
    "correctness": (1.0, 5.0),
    "helpfulness": (1.0, 5.0),
    "string_similarity": SHARE,
    "categorization": SHARE,
    "tools_used": SHARE,
}
# `success` means that the workflow ran, not that its answer was right.
_STATUSES: dict[str, Status] = {
    "success": "unscored",
    "warning": "unscored",
    "error": "error",
}
# What the trigger adds to a row, and what a data table adds: they tell a place or a time.
_OF_THE_TRIGGER = {"row_number", "row_id", "_rowsLeft"}
_OF_A_DATA_TABLE = {"id", "createdAt", "updatedAt"}
_QUESTION = re.compile(r"question|pergunta|input|chat_input|query|prompt|message|mensagem")
_EXPECTED = re.compile(r"(expected|reference|resposta_esperada)(_\w+)?|ground_truth|esperad[oa]")
_ANSWER = re.compile(r"(actual_)?(answer|output|response)|resposta|actual")


def _records(source: Source) -> Node:
    top = document(source)
    records = top["data"] if top.has("data") else top
    return records if records.is_list else Node([records.value])


def _is_case(record: Node) -> bool:
    return record.has("status", "runAt", "metrics") and (
        record.has("inputs") or record.has("executionId")
    )


def _is_run(record: Node) -> bool:
    return record.has("status", "runAt", "completedAt", "metrics")


def detect(source: Source) -> bool:
    first = _records(source)[0]
    return _is_case(first) or _is_run(first)


def read(source: Source, reading: Reading) -> list[Draft]:
    records = _records(source).rows("record")
    if records and _is_case(records[0]):
        draft = _draft(Node(), records, reading)
        if document(source)["nextCursor"]:
            draft.partial = True
            draft.notices.append(phrase("formats.more_pages"))
        return [draft]
    drafts = [
        _draft(run, (run["testCases"]["data"] or run["testCases"]).rows("case"), reading)
        for run in records
    ]
    measured = [draft for draft in drafts if draft.cases or draft.metrics]
    if len(measured) < len(drafts):
        reading.remarks.append(f"left out {len(drafts) - len(measured)} run(s) with no metrics")
    return measured


def _draft(run: Node, cases: list[Node], reading: Reading) -> Draft:
    draft = Draft(
        suite="n8n",
        started_at=reading.moment(run["runAt"].value)
        or earliest((case["runAt"] for case in cases), reading),
        cases=_results(cases),
        metrics=_quality(run["metrics"]),
        totals=Totals(cases=run["testCaseCount"].count) if not cases else None,
        metadata=run.pick("id", "errorCode", "finalResult") | run["metrics"].pick(*sorted(_USAGE)),
    )
    if draft.cases and not any(case.input or case.expected for case in draft.cases):
        draft.notices.append(phrase("formats.by_position"))
    if status := _unfinished(run, cases):
        draft.partial = True
        draft.notices.append(phrase("formats.stopped", status=status))
    for name in (*metric_names(draft.cases), *draft.metrics):
        if snake_case(name) in _SCALES:
            draft.scorers[name] = Scorer(
                signature=f"n8n|{name}", direction="higher", scale=_SCALES[snake_case(name)]
            )
    return draft


def _unfinished(run: Node, cases: list[Node]) -> str | None:
    """The status that shows that the run did not reach its end."""
    if run["status"].keyword not in ("", "completed"):
        return run["status"].name
    return next((c["status"].name for c in cases if c["status"].keyword not in _STATUSES), None)


def _quality(metrics: Node) -> dict[str, float]:
    return {name: value for name, value in metrics.numbers.items() if name not in _USAGE}


def _results(cases: list[Node]) -> list[Result]:
    """Cases without inputs are numbered, so they must be in the order of the data set's rows."""
    if all(case["runIndex"].count is not None for case in cases):
        cases = sorted(cases, key=lambda case: case["runIndex"].count or 0)
    results = finish_cases(map(_result, cases))
    if any(result.input for result in results):
        for result in results:
            if result.input is None and result.status in ("error", "skipped"):
                result.notes.append(phrase(UNIDENTIFIED))
    return results


def _result(case: Node) -> Result:
    """A case's `id` is new in every run, so its inputs tell which it is."""
    metrics, status = case["metrics"], _STATUSES.get(case["status"].keyword, "skipped")
    bookkeeping = _OF_THE_TRIGGER
    if case["inputs"].has("row_id") or case["inputs"].has(*_OF_A_DATA_TABLE):
        bookkeeping = _OF_THE_TRIGGER | _OF_A_DATA_TABLE
    inputs = {key: one for key, one in case["inputs"].fields.items() if key not in bookkeeping}
    expected = _take(inputs, _EXPECTED)
    outputs = case["outputs"].fields
    inputs = {key: one for key, one in inputs.items() if key not in outputs}  # last run's answers
    result = Result(
        id=NO_ID,
        status=status,
        error=case["errorCode"].name if status == "error" else None,
        input=_take(inputs, _QUESTION) or _as_text(inputs),
        expected=expected,
        output=_take(outputs, _ANSWER) or _as_text(outputs),
        metrics=_quality(metrics),
        latency_ms=metrics["executionTime"].amount,
        metadata=case.pick("executionId", "inputs", "outputs"),
    )
    counts = (metrics[name].count for name in ("promptTokens", "completionTokens", "totalTokens"))
    set_tokens(result, *counts)
    return result


def _take(fields: dict[str, Node], names: re.Pattern[str]) -> str | None:
    key = next((key for key in fields if names.fullmatch(snake_case(key))), None)
    return None if key is None else fields.pop(key).text


def _as_text(fields: dict[str, Node]) -> str | None:
    if len(fields) == 1:
        return next(iter(fields.values())).text
    return Node({key: fields[key].value for key in sorted(fields)} or None).text


FORMAT = Format("n8n", detect, read)
