"""Anthropic's Messages API."""

from typing import Any, ClassVar

from evalpress.files.json_path import pick
from evalpress.files.json_text import as_text
from evalpress.formats.messages import read_parts
from evalpress.runner.targets.api import ModelApi
from evalpress.runner.targets.base import Attachment, Question, Reply, Transcript, as_count

_MAX_TOKENS = 4096  # the API has no default; the target's `body` overrides this
_MEDIA_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp", "application/pdf")


def read_whole(message: Any, transcript: Transcript) -> bool:
    """Read a message. Return False if it is something else."""
    if not isinstance(pick(message, "content"), list):
        return False
    transcript.shows_calls = True
    transcript.note_text("answered_by", message.get("model"))
    transcript.note_text("finish_reason", message.get("stop_reason"))
    _note_usage(message.get("usage"), transcript)
    for index, block in enumerate(message["content"]):
        _start_block(block, index, transcript, streamed=False)
    return True


def read_event(event: Any, transcript: Transcript) -> bool:
    """Read an event, and return True if it is the last."""
    match pick(event, "type"):
        case "message_start":
            transcript.awaits_end = transcript.shows_calls = True
            transcript.note_text("answered_by", pick(event, "message.model"))
            _note_usage(pick(event, "message.usage"), transcript)
        case "content_block_start":
            _start_block(event.get("content_block"), event.get("index"), transcript, streamed=True)
        case "content_block_delta":
            _extend_block(event.get("delta"), event.get("index"), transcript)
        case "message_delta":
            transcript.note_text("finish_reason", pick(event, "delta.stop_reason"))
            _note_usage(event.get("usage"), transcript)
        case "message_stop":
            return True
    return False


class Messages(ModelApi):
    title = "the Messages API"
    path = "/messages"
    key_header = "x-api-key"
    headers: ClassVar = {"anthropic-version": "2023-06-01"}
    read_whole = staticmethod(read_whole)
    read_event = staticmethod(read_event)

    def full_path(self, base: str) -> str:
        """Anthropic's own clients take the base without `/v1`, so either form will do."""
        return super().full_path(base.removesuffix(self.path).removesuffix("/v1") + "/v1")

    def accepts(self, attachment: Attachment) -> bool:
        return attachment.kind == "text" or attachment.media_type in _MEDIA_TYPES

    async def ask(self, question: Question) -> Reply:
        messages = [m for m in question.as_messages(_as_part) if m["role"] != "system"]
        request: dict[str, Any] = {"model": question.model, "messages": messages}
        request["max_tokens"] = self._own.get("max_tokens", _MAX_TOKENS)
        if question.prompt:
            request["system"] = question.prompt
        reply, _ = await self.send(request, {})
        return reply


def _as_part(attachment: Attachment) -> dict[str, Any]:
    if attachment.kind == "text":
        return {"type": "text", "text": attachment.text}
    if attachment.address:
        source = {"type": "url", "url": attachment.address}
    else:
        source = {"type": "base64", "media_type": attachment.media_type, "data": attachment.encoded}
    return {"type": "image" if attachment.kind == "image" else "document", "source": source}


def _start_block(block: Any, index: object, transcript: Transcript, *, streamed: bool) -> None:
    kind = str(pick(block, "type"))
    if kind.endswith("tool_use"):
        call = transcript.start_call(index, id=block.get("id"), name=block.get("name"))
        call["input"] = block.get("input")
        transcript.calls[f"id {block.get('id')}"] = call
    elif kind.endswith("tool_result"):  # of a tool that the server ran itself
        if answered := transcript.calls.get(f"id {block.get('tool_use_id')}"):
            answered["result"] = block.get("content")
            answered["error"] = pick(block, "content.error_code") or block.get("is_error")
    elif kind in ("text", "thinking", "redacted_thinking", "image"):
        transcript.add_parts(read_parts([block]), streamed=streamed)


def _extend_block(delta: Any, index: object, transcript: Transcript) -> None:
    if text := pick(delta, "text"):
        transcript.add(as_text(text))
    elif thinking := pick(delta, "thinking"):
        transcript.step.reasoning.append(as_text(thinking))
    elif (piece := pick(delta, "partial_json")) and (call := transcript.calls.get(str(index))):
        call["arguments"] = call.get("arguments", "") + as_text(piece)


def _note_usage(usage: Any, transcript: Transcript) -> None:
    """Anthropic's `input_tokens` leaves out what was read from its cache or written to it."""
    transcript.note_count("output_tokens", pick(usage, "output_tokens"))
    uncached = as_count(pick(usage, "input_tokens"))
    if uncached is None:
        return
    read = as_count(pick(usage, "cache_read_input_tokens"))
    written = as_count(pick(usage, "cache_creation_input_tokens"))
    total = uncached + (read or 0) + (written or 0)
    # A stream's counts only grow, and a later event may leave out the cache's.
    transcript.facts["input_tokens"] = max(total, transcript.facts.get("input_tokens", 0))
    transcript.note_count("cached_tokens", read)
