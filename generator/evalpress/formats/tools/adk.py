"""Google's Agent Development Kit: `.adk/eval_history/*.evalset_result.json`."""

import json
from collections import Counter
from typing import Any

from pydantic.alias_generators import to_snake

from evalpress.errors import UserError
from evalpress.files.source import Source
from evalpress.files.values import total
from evalpress.formats.base import Format, NotResults, Reading
from evalpress.formats.messages import read_parts, read_steps
from evalpress.formats.tools.common import SHARE, merged, read_as_homemade, set_tokens
from evalpress.formats.tools.node import Node, document, total_count
from evalpress.phrases import phrase
from evalpress.schema import Answer, Check, Draft, Result, Scorer, Status, Step, Turn, digest

_STATUSES: dict[str | None, Status] = {"1": "pass", "PASSED": "pass", "2": "fail", "FAILED": "fail"}
_USERS_OWN = ("args", "response", "state")  # whose keys stay as they are
_SCALES = {"response_evaluation_score": (1.0, 5.0)}
_SHARES = ("tool_trajectory_avg_score", "response_match_score", "final_response_match_v2")


def _document(source: Source) -> Node:
    """Before ADK 1.22, the file is one JSON string that holds the JSON."""
    if source.is_zip or not source.text.lstrip().startswith('"{'):
        return document(source)
    try:
        inner = Source(source.path, json.loads(source.text).encode(errors="replace"))
    except ValueError:
        return Node()
    return document(inner)


def _is_input(top: Node) -> bool:
    """An eval set, or the criteria for one."""
    is_criteria = list(top.fields) == ["criteria"] and any(map(top["criteria"].has, _SHARES))
    return is_criteria or top.has("eval_set_id", "eval_cases") or top.has("evalSetId", "evalCases")


def detect(source: Source) -> bool:
    top = _document(source)
    if top.has("eval_case_results") or top.has("evalCaseResults") or _is_input(top):
        return True
    return source.name.endswith(".evalset_result.json") and not top


def read(source: Source, reading: Reading) -> list[Draft]:
    if reading.mapping:
        return read_as_homemade(source, reading)
    top = _document(source)
    if not top:
        raise source.json_fault or UserError("not valid JSON", fix="Run the evaluation again.")
    if _is_input(top):
        raise NotResults(
            "it is an ADK eval set or its criteria", fix="Name the folder .adk/eval_history."
        )
    reading.parts.append(source)
    top = Node(_tidied(top.value))
    rows = top["eval_case_results"].rows("case")
    models = Counter(event["model_version"].name for row in rows for event in _all_events(row))
    del models[None]
    draft = Draft(
        suite=top["eval_set_id"].name,
        model=models.most_common(1)[0][0] if models else None,
        started_at=reading.moment(top["creation_timestamp"].value),
        cases=merged(_result(row) for row in rows),
    )
    for row in rows:
        for metric in row["overall_eval_metric_results"]:
            name = metric["metric_name"].name
            if name and _passed(metric) is not None:  # ADK passes a score at or above a threshold
                scale = SHARE if name in _SHARES else _SCALES.get(name)
                draft.scorers[name] = Scorer(direction="higher", scale=scale)
            judge = metric["criterion"]["judge_model_options"]["judge_model"].name
            draft.judge_model = draft.judge_model or judge
    return [draft] if rows else []


def _tidied(value: Any) -> Any:
    """Return it without nulls or signatures, and with the keys of ADK's web API in snake case."""
    if isinstance(value, list):
        return [_tidied(item) for item in value]
    if not isinstance(value, dict):
        return value
    tidy = {}
    for key, item in value.items():
        name = to_snake(key) if not key.islower() else key
        if item is not None and name != "thought_signature":
            tidy[name] = item if name in _USERS_OWN else _tidied(item)
    return tidy


def _passed(metric: Node) -> bool | None:
    status = _STATUSES.get(metric["eval_status"].name)
    return None if status is None else status == "pass"


def _result(row: Node) -> Result:
    if (case_id := row["eval_id"].name) is None:
        raise UserError("a case has no eval_id", fix="Run the evaluation again.")
    pairs = row["eval_metric_result_per_invocation"].rows("invocation")
    turns = [_turn(pair, row) for pair in pairs]
    steps = [step for turn in turns for step in turn.steps]
    result = Result(id=case_id, steps=steps, turns=turns if len(turns) > 1 else [])
    result.status = _STATUSES.get(row["final_eval_status"].name, "unscored")
    if len(turns) == 1:
        result.input, result.expected = turns[0].input, turns[0].expected
        result.output = turns[0].output
    result.attachments = [media for step in steps if step.role == "user" for media in step.media]
    if not any(pair["expected_invocation"] for pair in pairs):  # the user is simulated
        result.case_hash = digest(case_id)[:12]
    _add_usage(result, _all_events(row))
    if seconds := total(pair["actual_invocation"]["duration"].amount for pair in pairs):
        result.latency_ms = seconds * 1000

    metrics = list(row["overall_eval_metric_results"])
    _add_metrics(result, metrics)
    wanted = [_expected_calls(pair["expected_invocation"]) for pair in pairs]
    if any(wanted):
        result.metadata["expected_tool_calls"] = wanted if len(wanted) > 1 else wanted[0]
    rules = [metric.pick("metric_name", "threshold", "criterion") for metric in metrics]
    result.checker = digest(rules, wanted)[:12]
    if result.status == "fail" and not metrics and not any(turn.metrics for turn in turns):
        result.status, result.error = "error", "ADK recorded a failure with no metric's result"
        result.checker = None
    return result


def _add_metrics(result: Result, metrics: list[Node]) -> None:
    for metric in metrics:
        name, score = metric["metric_name"].name or "?", metric["score"].number
        if score is None:
            result.metric_errors[name] = "NOT_EVALUATED"
            continue
        result.metrics[name] = score
        if (passed := _passed(metric)) is not None:
            check = Check(label=name, passed=passed)
            threshold = (metric["threshold"] or metric["criterion"]["threshold"]).number
            if threshold is not None:
                check.message = phrase("formats.threshold", score=round(score, 3), least=threshold)
            result.checks.append(check)


def _turn(pair: Node, row: Node) -> Turn:
    """A turn has scores and no checks, since one may fall short in a case that passes."""
    actual = pair["actual_invocation"]
    turn = Turn(
        input=_text(actual["user_content"]),
        expected=_text(pair["expected_invocation"]["final_response"]),
        output=_text(actual["final_response"]),
        steps=_steps(actual, _events(actual, row)),
    )
    for metric in pair["eval_metric_results"]:
        if (score := metric["score"].number) is not None:
            turn.metrics[metric["metric_name"].name or "?"] = score
    return turn


def _text(content: Node) -> str | None:
    return Step(role="user", parts=read_parts(_parts(content))).text


def _parts(content: Node) -> list[Any]:
    return [part.value for part in content["parts"] if part]


def _events(invocation: Node, row: Node) -> list[Node]:
    """Return what the agents did in a turn. The session's record of it is the fuller one."""
    found = []
    for event in row["session_details"]["events"]:
        is_of_turn = event["invocation_id"].name == invocation["invocation_id"].name
        if is_of_turn and event["author"].text != "user" and not event["partial"].flag:
            found.append(event)
    return found or list(invocation["intermediate_data"]["invocation_events"])


def _all_events(row: Node) -> list[Node]:
    pairs = row["eval_metric_result_per_invocation"]
    return [event for pair in pairs for event in _events(pair["actual_invocation"], row)]


def _messages(invocation: Node, events: list[Node]) -> list[dict[str, Any]]:
    """Return what came after the user's message, ending with the final response."""
    messages = []
    for event in events:
        if parts := _parts(event["content"]):
            messages.append({"role": "model", "parts": parts, "event": event})
    if not events:
        data = invocation["intermediate_data"]
        for call in data["tool_uses"]:
            messages.append({"role": "model", "parts": [{"function_call": call.value}]})
        for response in data["tool_responses"]:
            messages.append({"role": "model", "parts": [{"function_response": response.value}]})
    final = _parts(invocation["final_response"])
    if final and not any(message["parts"] == final for message in messages):
        messages.append({"role": "model", "parts": final})
    return messages


def _steps(invocation: Node, events: list[Node]) -> list[Step]:
    messages = _messages(invocation, events)
    steps = read_steps(messages)
    for step in steps:
        for call in step.calls:  # ADK wraps what a tool returns, unless it is an object
            if isinstance(call.result, dict) and list(call.result) == ["result"]:
                call.result = call.result["result"]
    first_author = events[0]["author"].name if events else None
    spoken = []  # a message of nothing but tools' responses makes no step
    for message in messages:
        if not all(Node(part).has("function_response") for part in message["parts"]):
            spoken.append(message.get("event", Node()))
    for step, event in zip((s for s in steps if s.role == "assistant"), spoken, strict=False):
        if event["author"].name not in (None, first_author):
            step.agent = event["author"].name
        usage = Answer()
        _add_usage(usage, [event])
        step.input_tokens, step.output_tokens = usage.input_tokens, usage.output_tokens
    return [Step(role="user", parts=read_parts(_parts(invocation["user_content"]))), *steps]


def _expected_calls(invocation: Node) -> Any:
    events = list(invocation["intermediate_data"]["invocation_events"])
    steps = read_steps(_messages(invocation, events))
    return [{"name": c.name, "arguments": c.arguments} for step in steps for c in step.calls]


def _add_usage(answer: Answer, events: list[Node]) -> None:
    def count(name: str) -> int | None:
        return total_count(event["usage_metadata"][f"{name}_token_count"] for event in events)

    set_tokens(
        answer,
        count("prompt"),
        count("candidates"),
        count("total"),
        cached=count("cached_content"),
        reasoning=count("thoughts"),
    )


FORMAT = Format("adk", detect, read, uses_map=True)
