"""One sample of an Inspect AI log, as a result."""

from string import ascii_uppercase
from typing import NamedTuple

from evalpress.errors import UserError
from evalpress.formats.messages import has_more_than_text
from evalpress.formats.tools import chat
from evalpress.formats.tools.common import verdict
from evalpress.formats.tools.inspect_transcript import Transcript
from evalpress.formats.tools.node import Node
from evalpress.schema import Check, Choice, Result, Step

# Correct, partly correct, incorrect and no answer; Inspect reads the words too.
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


class Lead(NamedTuple):
    """The score that decides the verdict."""

    scorer: str | None
    key: str | None  # where the scorer gives several values
    is_accuracy: bool  # and so 0 and 1 mean wrong and right


def result_of(sample: Node, transcript: Transcript, lead: Lead, model: str | None) -> Result:
    if not (case_id := sample["id"].name):
        raise UserError("a sample has no id")
    prompt, output = transcript.resolved(sample["input"]), transcript.resolved(sample["output"])
    earlier, asked = chat.question(prompt)
    if not any(message.role == "system" for message in earlier):
        system = [one.value for one in transcript.messages if one["role"].text == "system"]
        earlier[:0] = chat.messages(Node(system))
    options = dict(zip(ascii_uppercase, sample["choices"].texts, strict=False))
    about, reply = sample["metadata"], output["choices"][0]
    result = Result(
        id=case_id,
        category=(about["category"] or about["subject"]).name,
        messages=earlier,
        input="\n\n".join([asked or "", *(f"{key}) {text}" for key, text in options.items())]),
        attachments=chat.attachments(prompt),
        expected="\n".join(sample["target"].texts) or None,
        # Scorers read the completion, which a solver may have changed.
        output=chat.content(output["completion"] or reply["message"] or output["completion"]),
        output_media=chat.media_in(reply["message"]["content"]),
        latency_ms=output["time"].seconds_as_ms or sample["working_time"].seconds_as_ms,
    )
    steps = transcript.steps()
    if _are_worth_keeping(steps, result):
        chat.set_steps(result, steps)
        if len(_replies(steps, result)) > 1 or result.tool_calls:
            result.latency_ms = sample["working_time"].seconds_as_ms
    if limit := sample["limit"]["type"].name:
        result.metadata["limit"], result.stop_reason = limit, f"{limit} limit"
    elif reply["stop_reason"].name not in ("stop", "tool_calls", "unknown"):
        result.stop_reason = reply["stop_reason"].name
    transcript.add_usage(result, model)
    _add_scores(result, sample, lead)
    if options and result.expected in options and result.status != "unscored":
        picked = sample["scores"][lead.scorer or ""]["answer"].name
        result.choice = Choice(
            expected=result.expected, predicted=picked if picked in options else None
        )
    if sample["error"] and result.status == "unscored":
        result.status, result.error = "error", sample["error"]["message"].text
        result.output = result.output or None
    return result


def _replies(steps: list[Step], result: Result) -> list[Step]:
    """Return the model's messages, without the examples that were a part of its input."""
    examples = sum(message.role == "assistant" for message in result.messages)
    return [step for step in steps if step.role == "assistant"][examples:]


def _are_worth_keeping(steps: list[Step], result: Result) -> bool:
    """Whether the steps hold anything but the question and the answer."""
    said = [step.text or "" for step in _replies(steps, result)]
    return has_more_than_text(steps) or said not in ([], [result.output or ""])


def _add_scores(result: Result, sample: Node, lead: Lead) -> None:
    scores = sample["scores"].fields
    if sample["score"]:  # version 1
        scores = {lead.scorer or "score": sample["score"]}
    for rank, (scorer, score) in enumerate(scores.items()):
        values = score["value"].fields or {scorer: score["value"]}
        is_leading = scorer == lead.scorer if lead.scorer in scores else rank == 0
        explanation = score["explanation"].text
        if explanation == result.output:  # the simple scorers only repeat the answer
            explanation = None
        for name, value in values.items():
            decides = is_leading and name in (lead.key, scorer)
            passed = _add_value(result, name, value, decides=decides, is_accuracy=lead.is_accuracy)
            if passed is not None:
                result.checks.append(Check(label=name, passed=passed, message=explanation))
                explanation = None
        if explanation:
            result.metadata[f"{scorer}/explanation"] = explanation


def _add_value(
    result: Result, name: str, value: Node, *, decides: bool, is_accuracy: bool
) -> bool | None:
    """Record a grade or a number, and tell whether it is a pass, if it is a verdict at all."""
    text = value.text or ""
    grade = _GRADES.get(text, _WORDS.get(text.lower()))
    number = value.number if grade is None else grade
    if number is None:
        if value.value is None:  # NaN, with which a scorer says that it could not score
            result.metric_errors[name] = "NaN"
        return None
    is_verdict = grade is not None or (decides and is_accuracy and 0 <= number <= 1)
    if not (decides and is_verdict):
        result.metrics[name] = number
        return None
    result.status, result.score, result.max = verdict(number == 1), number, 1.0
    return number == 1
