"""The streams of the Vercel AI SDK: the UI message stream, and the data stream of version 4."""

from typing import Any

from evalpress.files.json_path import pick
from evalpress.files.json_text import as_text
from evalpress.runner import streams
from evalpress.runner.connection import Body
from evalpress.runner.targets.base import Question, Transcript
from evalpress.schema import Media

UI_HEADER, DATA_HEADER = "x-vercel-ai-ui-message-stream", "x-vercel-ai-data-stream"
# Events that show a UI message stream even if a proxy dropped its header.
OWN_EVENTS = ("start-step", "reset-step", "reasoning-delta", "text-start", "tool-input-available")


def ui_messages(question: Question) -> list[dict[str, Any]]:
    """Return the conversation as `useChat` sends it."""
    messages = []
    for number, message in enumerate(question.messages):
        parts = [{"type": "text", "text": message.content}]
        if number == question.attached_to:
            parts += [
                {
                    "type": "file",
                    "mediaType": file.media_type,
                    "filename": file.name,
                    "url": file.url,
                }
                for file in question.attachments
            ]
        messages.append({"id": f"m{number}", "role": message.role, "parts": parts})
    return messages


def read_event(part: Any, transcript: Transcript) -> bool:
    """Read a part of the UI message stream, and return True if it is the last."""
    transcript.shows_calls = True
    match pick(part, "type"):
        case "start-step":
            transcript.start_step()
        case "reset-step":  # its calls stay on record: a tool may already have run
            transcript.step.text.clear()
            transcript.step.reasoning.clear()
        case "text-start" if transcript.step.text:
            transcript.add("\n\n")  # the text after a tool call is a new paragraph
        case "text-delta":
            transcript.add(as_text(part.get("delta") or ""))
        case "reasoning-delta":
            transcript.step.reasoning.append(as_text(part.get("delta") or ""))
        case "file" if isinstance(part.get("url"), str):
            transcript.step.media.append(Media(media_type="", url=part["url"]))
        case "tool-input-available" | "tool-input-error":
            call = _start_call(part, part.get("input"), transcript)
            call["error"] = part.get("errorText")
        case "tool-output-available":
            _update_call(part, transcript, result=part.get("output"))
        case "tool-output-error":
            _update_call(part, transcript, error=part.get("errorText") or True)
        case "tool-output-denied":
            _update_call(part, transcript, error="denied")
        case "abort":
            raise streams.cut_short()
        case "finish":
            transcript.note_text("finish_reason", part.get("finishReason"))
            return True
    return False


async def read_data_stream(body: Body, transcript: Transcript) -> None:
    """Read a stream in which each line is a code, a colon and a JSON value."""
    transcript.shows_calls = True
    async for line in streams.json_lines(body):
        code, _, value = line.data.partition(":")
        part = streams.parse(value)
        match code:
            case "0":
                transcript.add(as_text(part))
            case "g":
                transcript.step.reasoning.append(as_text(part))
            case "f":
                transcript.start_step()
            case "3":
                raise streams.reported(part)
            case "9":
                _start_call(part, pick(part, "args"), transcript)
            case "a":
                _update_call(part, transcript, result=pick(part, "result"))
            case "d":
                transcript.note_text("finish_reason", pick(part, "finishReason"))
                transcript.note_count("input_tokens", pick(part, "usage.promptTokens"))
                transcript.note_count("output_tokens", pick(part, "usage.completionTokens"))
                return
    raise streams.cut_short()


def _start_call(part: Any, arguments: Any, transcript: Transcript) -> dict[str, Any]:
    call_id, name = pick(part, "toolCallId"), pick(part, "toolName")
    return transcript.start_call(call_id, id=call_id, name=name, arguments=arguments)


def _update_call(part: Any, transcript: Transcript, **outcome: Any) -> None:
    if call := transcript.calls.get(str(pick(part, "toolCallId"))):
        call.update(outcome)
