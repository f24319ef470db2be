"""OpenAI-compatible chat completions."""

import json
import math
import os
from typing import Any

from evalpress.files.json_path import pick
from evalpress.files.json_text import as_text
from evalpress.formats.messages import read_parts
from evalpress.runner import streams
from evalpress.runner.failures import CallError
from evalpress.runner.targets.api import ModelApi
from evalpress.runner.targets.base import Attachment, Question, Reply, Transcript, as_count

_KEY_VARIABLE = "OPENAI_API_KEY"


def usual_key() -> str | None:
    """Return the key's variable, if it is set, for an address that has no config to name one."""
    return _KEY_VARIABLE if os.environ.get(_KEY_VARIABLE, "").strip() else None


def as_part(attachment: Attachment) -> dict[str, Any]:
    """Return a file as a part of a message. Video is an extension of vLLM and OpenRouter."""
    kind = attachment.kind
    if kind == "text" and attachment.data is not None:
        return {"type": "text", "text": attachment.text}
    if kind == "audio" and attachment.data:
        form = attachment.media_type.removeprefix("audio/").replace("mpeg", "mp3")
        return {"type": "input_audio", "input_audio": {"data": attachment.encoded, "format": form}}
    if kind in ("image", "audio", "video"):
        return {"type": f"{kind}_url", f"{kind}_url": {"url": attachment.url}}
    return {"type": "file", "file": {"filename": attachment.name, "file_data": attachment.url}}


def read_whole(data: Any, transcript: Transcript) -> bool:
    """Read a chat completion. Return False if it is something else."""
    message = pick(data, "choices[0].message")
    _note_facts(data, transcript)
    if not isinstance(message, dict):
        return False
    _read_message(message, transcript, streamed=False)
    for number, call in enumerate(_calls_in(message)):
        transcript.start_call(number, **call)
    return True


def read_event(chunk: Any, transcript: Transcript) -> bool:
    """Read a chunk. None is known to be the last, since usage follows the finish reason."""
    _note_facts(chunk, transcript)
    delta = pick(chunk, "choices[0].delta")
    if isinstance(delta, dict):
        _read_message(delta, transcript, streamed=True)
        for piece in _calls_in(delta):
            _extend_call(piece, transcript)
    return False


def note_usage(usage: Any, transcript: Transcript, sent: str, received: str) -> None:
    """Record the counts of either OpenAI API, which differ in the keys `sent` and `received`."""
    if not isinstance(usage, dict):
        return
    transcript.note_count("input_tokens", usage.get(sent))
    transcript.note_count("output_tokens", usage.get(received))
    cached = pick(usage, f"{sent}_details.cached_tokens")
    transcript.note_count("cached_tokens", cached or usage.get("prompt_cache_hit_tokens", cached))
    transcript.note_count("reasoning_tokens", pick(usage, f"{received}_details.reasoning_tokens"))

    # Gemini and xAI bill thinking as output, but count it only in the total.
    total, prompt = as_count(usage.get("total_tokens")), as_count(usage.get(sent))
    answer = as_count(usage.get(received)) or 0
    if total is not None and prompt is not None and total > prompt + answer:
        transcript.facts["output_tokens"] = total - prompt
        if not transcript.facts.get("reasoning_tokens"):
            transcript.facts["reasoning_tokens"] = total - prompt - answer

    cost = usage.get("cost")  # OpenRouter's
    if isinstance(cost, int | float) and not isinstance(cost, bool) and 0 <= cost < math.inf:
        transcript.facts["cost"] = cost


class ChatCompletions(ModelApi):
    title = "the Chat Completions API"
    path = "/chat/completions"
    read_whole = staticmethod(read_whole)
    read_event = staticmethod(read_event)

    def accepts(self, attachment: Attachment) -> bool:
        return True  # servers differ, and one that can't take a file says so

    async def ask(self, question: Question) -> Reply:
        request = {"model": question.model, "messages": question.as_messages(as_part)}
        optional: dict[str, Any] = {"seed": question.seed}
        if self._stream:
            optional["stream_options"] = {"include_usage": True}
        reply, _ = await self.send(request, optional)
        return reply


def _note_facts(data: Any, transcript: Transcript) -> None:
    transcript.note_text("answered_by", pick(data, "model"))
    transcript.note_text("finish_reason", pick(data, "choices[0].finish_reason"))
    note_usage(pick(data, "usage"), transcript, "prompt_tokens", "completion_tokens")
    if pick(data, "prompt_filter_results") is not None:  # Azure, perhaps behind a gateway
        transcript.facts["by_deployment"] = True
    if transcript.facts.get("finish_reason") == "error":
        raise streams.reported(pick(data, "choices[0].error") or "the answer was broken off")


def _read_message(message: dict[str, Any], transcript: Transcript, *, streamed: bool) -> None:
    transcript.shows_calls = True
    reasoning = message.get("reasoning_content") or message.get("reasoning")
    if reasoning and isinstance(reasoning, str):
        transcript.step.reasoning.append(reasoning)
    content = message.get("content") or message.get("refusal") or ""
    if isinstance(content, str):
        transcript.add(content, streamed=streamed)
    elif isinstance(content, list):
        transcript.add_parts(read_parts(content), streamed=streamed)
    else:
        raise CallError("the reply's content is not text")
    transcript.add_parts(read_parts(message.get("images")))


def _calls_in(message: dict[str, Any]) -> list[dict[str, Any]]:
    """Return each call, or piece of one, as flat fields."""
    calls = pick(message, "tool_calls[*]") or []
    if message.get("function_call"):  # the older form
        calls.append({"function": message["function_call"], "index": 0})
    found = []
    for call in calls:
        function = pick(call, "function") or pick(call, "custom") or call
        arguments = pick(function, "arguments")
        if arguments is None:
            arguments = pick(function, "input")
        found.append(
            {
                "index": pick(call, "index"),
                "id": pick(call, "id"),
                "name": pick(function, "name"),
                "arguments": "" if arguments is None else as_text(arguments),
            }
        )
    return found


def _extend_call(piece: dict[str, Any], transcript: Transcript) -> None:
    call = transcript.calls.get(f"id {piece['id']}") or transcript.calls.get(str(piece["index"]))
    if call is None or _is_another_call(piece, call):
        call = transcript.start_call(piece["index"], **piece)
        if piece["id"]:
            transcript.calls[f"id {piece['id']}"] = call
    else:
        call["name"] = call["name"] or piece["name"]
        call["arguments"] += piece["arguments"]


def _is_another_call(piece: dict[str, Any], call: dict[str, Any]) -> bool:
    """Gemini gives parallel calls one index, and not always an id."""
    if not piece["name"] or not call["name"]:
        return False
    if piece["name"] != call["name"] or (piece["id"] and piece["id"] != call["id"]):
        return True
    try:
        json.loads(call["arguments"])
    except (ValueError, RecursionError):
        return False  # some servers repeat the name with each piece of the arguments
    return bool(piece["arguments"].strip())
