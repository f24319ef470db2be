"""OpenAI's Responses API."""

from typing import Any

from evalpress.files.json_path import pick
from evalpress.files.json_text import as_text
from evalpress.formats.messages import read_steps
from evalpress.runner import streams
from evalpress.runner.targets.api import ModelApi
from evalpress.runner.targets.base import Attachment, Question, Reply, Transcript
from evalpress.runner.targets.openai import note_usage


def read_whole(response: Any, transcript: Transcript) -> bool:
    """Read a response. Return False if it is something else."""
    if not isinstance(pick(response, "output"), list):
        return False
    _read_response(response, transcript)
    return True


def read_event(event: Any, transcript: Transcript) -> bool:
    """Read an event, and return True if it is the last. Many kinds of event have a `delta`."""
    delta = as_text(pick(event, "delta") or "")
    match pick(event, "type"):
        case "response.created":
            transcript.awaits_end = transcript.shows_calls = True
        case "response.output_text.delta" | "response.refusal.delta":
            transcript.add(delta)
        case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
            transcript.step.reasoning.append(delta)
        case "response.output_item.added" | "response.output_item.done":
            _note_call(event.get("item"), event.get("output_index"), transcript)
        case "response.function_call_arguments.delta":
            if call := transcript.calls.get(str(event.get("output_index"))):
                call["arguments"] = as_text(call.get("arguments") or "") + delta
        case "response.completed" | "response.incomplete":
            _read_response(event.get("response"), transcript)
            return True
    return False


class Responses(ModelApi):
    title = "the Responses API"
    path = "/responses"
    read_whole = staticmethod(read_whole)
    read_event = staticmethod(read_event)

    def accepts(self, attachment: Attachment) -> bool:
        return attachment.kind not in ("audio", "video")

    async def ask(self, question: Question) -> Reply:
        messages = question.as_messages(_as_part, text_type="input_text")
        reply, _ = await self.send({"model": question.model, "input": messages}, {})
        return reply


def _as_part(attachment: Attachment) -> dict[str, Any]:
    if attachment.kind == "text":
        return {"type": "input_text", "text": attachment.text}
    if attachment.kind == "image":
        return {"type": "input_image", "image_url": attachment.url, "detail": "auto"}
    if attachment.address:
        return {"type": "input_file", "file_url": attachment.address}
    return {"type": "input_file", "filename": attachment.name, "file_data": attachment.url}


def _read_response(response: Any, transcript: Transcript) -> None:
    status = pick(response, "status")
    if status in ("failed", "cancelled", "queued", "in_progress"):
        raise streams.reported(pick(response, "error") or f"the response is {status}")
    transcript.shows_calls = True
    transcript.note_text("answered_by", pick(response, "model"))
    transcript.note_text("finish_reason", pick(response, "incomplete_details.reason") or status)
    note_usage(pick(response, "usage"), transcript, "input_tokens", "output_tokens")
    # Only `output`: a response also repeats the prompt, and the tools that were on offer.
    transcript.set_steps(read_steps(pick(response, "output[*]") or []))


def _note_call(item: Any, index: object, transcript: Transcript) -> None:
    """For a stream whose last event doesn't repeat the output."""
    if not str(pick(item, "type")).endswith("_call"):
        return
    call = transcript.calls.get(str(index))
    if call is None or call.get("id") != item.get("id"):
        call = transcript.start_call(index)
    call.update(item)
