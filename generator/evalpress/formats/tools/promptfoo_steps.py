"""What a promptfoo result holds beside its text: traces, tool calls, reasoning and media."""

import re
from typing import Any

from evalpress.formats.messages import (
    has_more_than_text,
    is_conversation,
    read_calls,
    read_media,
    read_steps,
)
from evalpress.formats.tools import chat
from evalpress.formats.tools.node import Node
from evalpress.phrases import phrase
from evalpress.schema import Media, Part, Result, Step

_BLOB_URI = r"promptfoo://blob/([0-9a-fA-F]{64})"
_BLOB = re.compile(rf"!\[[^\[\]\n]{{0,200}}\]\({_BLOB_URI}\)|{_BLOB_URI}")
_DATA_URL = re.compile(r"data:(?:image|audio|video|application)/[\w.+-]+;base64,")
_SHORTEST_FILE = 80  # characters of base64
_SPAN_FAILED = 2
# The attributes in which promptfoo's own trajectory assertions look for a call.
_FAMILIES = (
    "tool",
    "function",
    "ai.toolCall",
    "gen_ai.tool",
    "gen_ai.tool.call",
    "agent.tool",
    "codex.mcp",
)
_NAMES = ("tool", "agent.tool", "agent.toolName", "codex.mcp.tool")


def _attribute_names(*endings: str) -> list[str]:
    return [f"{family}{mark}{end}" for family in _FAMILIES for end in endings for mark in "._"]


_TOOL_NAMES = [*_attribute_names("name"), *_NAMES]
_ARGUMENTS = [
    *_attribute_names("args", "arguments", "input"),
    "args",
    "arguments",
    "input",
    "input.value",
]
_RESULTS = [*_attribute_names("result", "output"), "output.value"]


class Extras:
    """The traces and media files of an output file, which its results refer to."""

    def __init__(self, top: Node) -> None:
        self._blobs = {one["hash"].name: one for one in top["blobAssets"]}
        self._traces = {trace["traceId"].name: trace for trace in top["traces"]}
        self._by_place: dict[tuple[int | None, int | None], list[Node]] = {}
        for trace in top["traces"]:
            self._by_place.setdefault(_place(trace["metadata"]), []).append(trace)

    def add_to(self, result: Result, row: Node) -> None:
        steps = self._traced_calls(row) or _reported_calls(row["response"])
        if conversation := _conversation(row):
            chat.set_steps(result, conversation)
        elif reply := _reply(row["response"], steps, result.output):
            chat.set_steps(result, [*chat.prompt_steps(row["prompt"]["raw"]), *reply])
        self._add_media(result, row)

    def _traced_calls(self, row: Node) -> list[Step]:
        """Older rows have no trace id. A repeated test has a trace for each try, in order."""
        trace = Node()
        if row["traceId"]:
            trace = self._traces.get(row["traceId"].name, trace)
        elif waiting := self._by_place.get(_place(row)):
            trace = waiting.pop(0)
        steps = []
        for span in sorted(trace["spans"], key=lambda span: span["startTime"].number or 0):
            if call := _span_call(span):
                steps.append(Step(role="assistant", calls=read_calls([call])))
        return steps

    def _add_media(self, result: Result, row: Node) -> None:
        response = row["response"]
        result.attachments = chat.attachments(row["prompt"]["raw"])
        result.input = self._take_blobs(result.input, result.attachments)
        result.output = self._take_blobs(result.output, result.output_media)
        for given in (response["audio"], response["video"], *response["images"]):
            address = (given["blobRef"]["uri"] or given["url"] or given["data"]).text
            if address and given["data"].text == address and "://" not in address[:20]:
                result.output_media.append(read_media({"data": address}))
            elif address:
                result.output_media.append(read_media(address))
        if response["isBase64"].flag and result.output and not result.output_media:
            result.output_media, result.output = [read_media({"data": result.output})], None
        if isinstance(variables := result.metadata.get("vars"), dict):
            result.metadata["vars"] = {
                name: self._without_file(value, result) for name, value in variables.items()
            }
        for media in result.all_media():
            self._open_blob(media)

    def _without_file(self, value: Any, result: Result) -> Any:
        """A variable that holds a file becomes an attachment, rather than pages of base64."""
        if not isinstance(value, str) or len(value) < _SHORTEST_FILE:
            return value
        if any((media.url or "").endswith(value) for media in result.attachments):
            return value if value.startswith("http") else "[file]"
        if _DATA_URL.match(value) or _BLOB.fullmatch(value):
            result.attachments.append(read_media(value))
            return "[file]"
        return value

    def _take_blobs(self, text: str | None, found: list[Media]) -> str | None:
        def take(match: re.Match[str]) -> str:
            found.append(read_media(f"promptfoo://blob/{match[1] or match[2]}"))
            return "[file]"

        return text and _BLOB.sub(take, text)

    def _open_blob(self, media: Media) -> None:
        """promptfoo keeps media in a store of its own, and exports them only when asked."""
        match = _BLOB.fullmatch(media.url or "")
        if not match:
            return
        blob = self._blobs.get(match[2], Node())
        if data := blob["data"].text:
            media.url = f"data:{blob['mimeType'].name or ''};base64,{data}"
        else:
            media.url, media.hash = None, match[2].lower()
            media.media_type = "application/octet-stream"
            media.omitted = phrase("formats.media_not_exported")


def _place(record: Node) -> tuple[int | None, int | None]:
    return record["testIdx"].count, record["promptIdx"].count


def _span_call(span: Node) -> dict[str, Any] | None:
    attributes = span["attributes"]

    name = attributes.first(*_TOOL_NAMES).value
    if not isinstance(name, str):
        return None
    call = {
        "name": name,
        "arguments": attributes.first(*_ARGUMENTS).value,
        "result": attributes.first(*_RESULTS).value,
    }
    start, end = span["startTime"].number, span["endTime"].number
    if start is not None and end is not None:
        call["latency_ms"] = round(end - start, 3)
    if span["statusCode"].count == _SPAN_FAILED:
        call["error"] = span["statusMessage"].text or True
    return call


def _reported_calls(response: Node) -> list[Step]:
    """The providers of agent kits list the calls that they ran."""
    calls = chat.tool_calls(response["metadata"]["toolCalls"]) or []
    return [Step(role="assistant", calls=[call]) for call in calls]


def _conversation(row: Node) -> list[Step]:
    """Return the exchange of a provider that plays the user, as a red team's does."""
    messages = (row["response"]["metadata"]["messages"] or row["metadata"]["messages"]).value
    if not isinstance(messages, list) or not is_conversation(messages):
        return []
    steps = read_steps(messages)
    replies = sum(step.role == "assistant" for step in steps)
    return steps if replies > 1 or has_more_than_text(steps) else []


def _reply(response: Node, calls: list[Step], output: str | None) -> list[Step]:
    """Return the steps after the prompt; none where the answer's text says it all."""
    if calls:
        answer = [Step(role="assistant", parts=[Part(text=output)])] if output else []
        return [*calls, *answer]
    # Not `raw.tools`, which are only those on offer.
    for given in (response["raw"]["output"], response["output"]):
        if is_conversation(given.value) or given[0]["function"].has("name"):
            steps = read_steps(_as_reply(given))
            # Reasoning that the provider keeps to itself is not worth a page of steps.
            thoughts = [
                part.text for step in steps for part in step.parts if part.kind == "reasoning"
            ]
            if any(thoughts) or any(step.calls for step in steps):
                return steps
    return []


def _as_reply(output: Node) -> Any:
    """The chat providers give a reply that only calls tools as the bare list of its calls."""
    if output[0]["function"].has("name"):
        return [{"role": "assistant", "tool_calls": output.value}]
    return output.value
