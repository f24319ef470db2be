"""OpenAI evals: the JSON Lines log of `oaieval`, a spec followed by events."""

from evalpress.files.source import Source
from evalpress.files.values import mean
from evalpress.formats.base import Format, Reading
from evalpress.formats.cases import grouped
from evalpress.formats.messages import read_calls
from evalpress.formats.tools import chat
from evalpress.formats.tools.common import (
    NO_DIRECTION,
    add_openai_usage,
    keep_reported,
    lead_with,
    success_rate,
    verdict,
)
from evalpress.formats.tools.node import Node, lines
from evalpress.phrases import phrase
from evalpress.schema import Check, Draft, Judgment, Part, Result, Step, ToolCall

_HEADLINES = ("accuracy", "score")
_NO_CHOICE = "__invalid__"


def _entry(source: Source, key: str) -> Node:
    return next((line[key] for line in lines(source) if line.has(key)), Node())


def detect(source: Source) -> bool:
    return any(lines(source)[n]["spec"].has("eval_name", "run_id") for n in (0, 1))


def read(source: Source, reading: Reading) -> list[Draft]:
    spec, report = _entry(source, "spec"), _entry(source, "final_report")
    events = grouped(lines(source).rows("line"), lambda line: line["sample_id"].name)
    models = spec["completion_fns"] or spec["model_names"]["completions"] or spec["model_name"]
    names = models.texts
    draft = Draft(
        suite=spec["eval_name"].name,
        model=names[0] if names else None,
        started_at=reading.moment(spec["created_at"].value),
        cases=[_result(key, found) for key, found in events.items() if key],
        metadata=spec.pick("run_id") | spec["run_config"].pick("seed", "max_samples"),
    )
    for judgment in (case.judge for case in draft.cases if case.judge):
        draft.judge_model = judgment.model = names[-1] if names else None
    if report.value is None:
        draft.partial = True
        draft.notices.append(phrase("formats.no_final_report"))
    _add_report(draft, report.numbers)
    return [draft]


def _add_report(draft: Draft, report: dict[str, float]) -> None:
    leading = next((name for name in _HEADLINES if name in report), None)
    graded = mean(case.metrics.get(leading or "") for case in draft.cases)
    for name, value in report.items():
        if name.startswith("usage_") and draft.judge_model:
            continue  # it adds the grader's tokens to the model's
        keep_reported(draft, name, value)
        if name.startswith(("counts/", "usage_")) or name.endswith("_std"):
            draft.scorers[name] = NO_DIRECTION
    if leading:
        lead_with(draft, leading, success_rate(draft.cases) if graded is None else graded)


def _result(sample_id: str, events: list[Node]) -> Result:
    data = {
        kind: [event["data"] for event in found]
        for kind, found in grouped(events, lambda event: event["type"].keyword).items()
    }
    calls, matches = data.get("sampling", []), data.get("match", [])
    grade = next((one for one in data.get("metrics", []) if one.has("choice")), None)
    match = matches[-1] if matches else Node()
    prompt = (calls[0]["prompt"] if calls else Node()) or match["prompt"]
    # The grader's call is the last, and the only one if the sample came with its answer.
    grader = calls.pop() if grade and calls else Node()
    earlier, asked = chat.question(prompt)
    result = Result(
        id=sample_id,
        messages=earlier,
        input=asked,
        attachments=chat.attachments(prompt),
        expected="\n".join(match["expected"].texts) or None,
        tool_calls=[_function_call(one) for one in data.get("function_call", [])] or None,
    )
    _add_answer(result, calls, match, is_graded=grade is not None)
    verdicts = [one["correct"].flag for one in matches if one["correct"].flag is not None]
    result.checks = [Check(label="match", passed=passed) for passed in verdicts]
    if verdicts:
        result.status = verdict(all(verdicts))
    for metrics in data.get("metrics", []):
        result.metrics |= {k: v for k, v in metrics.numbers.items() if k != "choice"}
    if grade:
        result.metadata["choice"] = grade["choice"].value
        result.judge = Judgment(reason=_sampled(grader))
        if grade["choice"].text == _NO_CHOICE:
            result.notes.append(phrase("formats.invalid_grade"))
    if result.status == "unscored" and (errors := data.get("error")):
        result.status, result.error = "error", (errors[-1]["message"] or errors[-1]["type"]).text
    return result


def _add_answer(result: Result, calls: list[Node], match: Node, *, is_graded: bool) -> None:
    """A chain of thought answers in its last call; a grader's rivals come after the first."""
    if is_graded:
        calls = calls[:1]
    last = calls[-1] if calls else Node()
    result.output = _sampled(match if match["sampled"] else last)
    result.answered_by = last["model"].name
    add_openai_usage(result, [call["usage"] for call in calls])
    if len(calls) > 1:
        replies = [Step(role="assistant", parts=[Part(text=_sampled(call))]) for call in calls]
        chat.set_steps(result, [*chat.prompt_steps(calls[0]["prompt"]), *replies])


def _function_call(data: Node) -> ToolCall:
    [call] = read_calls([data.pick("name", "arguments") | {"result": data["return_value"].value}])
    return call


def _sampled(data: Node) -> str | None:
    sampled = data["sampled"]
    return (sampled[0] if sampled.is_list else sampled).text


FORMAT = Format("openai-evals", detect, read)
