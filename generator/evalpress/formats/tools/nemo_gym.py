"""NeMo Gym's rollouts: on each line a Responses request, its reply and a reward."""

import json
import re

from evalpress.files.source import Source
from evalpress.formats.base import Format, Reading
from evalpress.formats.cases import grouped
from evalpress.formats.messages import read_media, read_steps, split_exchange
from evalpress.formats.tools.common import earliest, read_as_homemade, set_tokens
from evalpress.formats.tools.node import Node, lines
from evalpress.formats.tools.trials import REWARD, add_trials
from evalpress.schema import Draft, Result, Step
from evalpress.scoring.meaning import direction_of

_REQUEST = "responses_create_params"
_EXPECTED = ("expected_answer", "expected_output", "ground_truth", "reference_answer")
_READ = (_REQUEST, "response", REWARD, "agent_ref", *_EXPECTED)
_PLAIN_FILE_NAME = re.compile(r"(example_)?rollouts\.jsonl?")
_LONGEST_NOTE = 2000  # characters of one of the verifier's own fields
_MOST_CHARACTERS_A_TOKEN = 8


def detect(source: Source) -> bool:
    return lines(source)[0].has(_REQUEST, "response")


def read(source: Source, reading: Reading) -> list[Draft]:
    if reading.mapping:
        return read_as_homemade(source, reading)
    reading.parts.append(source)
    rows = lines(source).rows("rollout")
    rows.sort(
        key=lambda row: (row["_ng_task_index"].count or 0, row["_ng_rollout_index"].count or 0)
    )
    first_model = next(filter(None, (row["response"]["model"].name for row in rows)), None)

    def names(row: Node) -> tuple[str | None, str | None]:
        return row["agent_ref"]["name"].name, row["response"]["model"].name or first_model

    drafts = []
    for (agent, model), group in grouped(rows, names).items():
        draft = Draft(
            suite=_suite(source, agent),
            model=model,
            started_at=earliest((row["response"]["created_at"] for row in group), reading),
            metadata=group[0][_REQUEST].pick("temperature", "top_p", "max_output_tokens"),
        )
        add_trials(draft, [_rollout(row) for row in group])
        drafts.append(draft)
    return drafts


def _suite(source: Source, agent: str | None) -> str | None:
    """Return the environment's name, which is its agent's, or that of the folder with its data."""
    if agent:
        return agent.removesuffix("_agent").removesuffix("_simple")
    if not _PLAIN_FILE_NAME.fullmatch(source.name):
        return None
    folder = source.path.absolute().parent
    if folder.name == "data":
        return folder.parent.name or None
    return folder.name if source.name.startswith("example_") else None


def _rollout(row: Node) -> Result:
    request, response = row[_REQUEST], row["response"]
    given = [one.value for one in request["input"]] or request["input"].texts
    asked = read_steps({"instructions": request["instructions"].value, "input": given})
    items = list(response["output"])
    if items and items[-1].is_list:  # the whole exchange, as it stood after each step
        items = list(items[-1])
    answered = read_steps([item.value for item in items])
    for step in asked:  # calls in the prompt are a part of the question
        step.calls = []
    question = split_exchange(asked)
    exchange = split_exchange([*asked, *answered], question.input, first_question=True)
    exchange.messages, exchange.attachments = question.messages, question.attachments
    for name, value in request["metadata"].fields.items():
        if name.endswith(("audio_url", "audio_data", "image_url", "video_url")) and value.text:
            exchange.attachments.append(read_media(value.text))
    expected = row.first(*_EXPECTED).text
    result = Result(id="?", expected=expected, **exchange.fields())
    result.id = row["_ng_task_index"].name or result.case_key()
    result.stop_reason = response["incomplete_details"]["reason"].name
    _add_usage(result, response["usage"], answered)
    if error := response["error"]:
        result.status, result.error = "error", (error["message"] or error).text
        return result
    if (reward := row[REWARD].number) is not None:
        result.metrics[REWARD] = reward
    _add_verifiers_fields(result, row)
    return result


def _add_usage(result: Result, usage: Node, answered: list[Step]) -> None:
    """Some of Gym's agents keep the usage of their last call only, which is no case's total."""
    replies = [step for step in answered if step.role == "assistant"]
    written = sum(len(step.text or "") for step in replies)
    for step in replies:
        written += sum(len(call.name) + len(json.dumps(call.arguments)) for call in step.calls)
    received = usage["output_tokens"].count
    if len(replies) > 1 and written > (received or 0) * _MOST_CHARACTERS_A_TOKEN:
        return
    set_tokens(
        result,
        usage["input_tokens"].count,
        received,
        cached=usage["input_tokens_details"]["cached_tokens"].count,
        reasoning=usage["output_tokens_details"]["reasoning_tokens"].count,
    )


def _add_verifiers_fields(result: Result, row: Node) -> None:
    """A number is a metric if its name says which way is better: `wer` does, `clicked_x` not."""
    for name, field in row.fields.items():
        if name in _READ or name.startswith("_ng_") or not field:
            continue
        value = field.number if isinstance(field.value, int | float) else None
        if value is not None and direction_of(name) in ("higher", "lower"):
            result.metrics[name] = value
        elif len(field.text or "") <= _LONGEST_NOTE:
            result.metadata[name] = field.value


FORMAT = Format("nemo-gym", detect, read, uses_map=True)
