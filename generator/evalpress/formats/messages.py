"""Conversations as providers and frameworks write them, read into steps.

OpenAI chat, OpenAI Responses and Anthropic messages are the main shapes. LangChain, Gemini, the
AI SDK, Inspect and OpenTelemetry say the same under other keys, so one reader takes them all.
Media is only named here, by its data URL, path or address; `evalpress.media` loads it.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from evalpress.files.json_text import as_text, parse_if_json
from evalpress.schema import Media, Message, Part, Step, ToolCall

Role = Literal["system", "user", "assistant", "tool"]
Fields = dict[str, Any]

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "agent": "assistant",
    "bot": "assistant",
    "tool": "tool",
    "function": "tool",
    "ipython": "tool",
}
# OpenAI's few-shot examples are system messages with these names.
EXAMPLE_ROLES: dict[str, Role] = {"example_user": "user", "example_assistant": "assistant"}
_TEXTS = ("text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal")
_REASONING = ("reasoning", "thinking", "redacted_thinking", "redacted_reasoning")
_MEDIA_WORDS = {"image", "audio", "video", "document", "file", "screenshot", "blob", "uri"}
_CALL_IDS = ("tool_call_id", "tool_use_id", "call_id", "toolCallId", "id")
_ARGUMENTS = ("arguments", "input", "args", "action", "code", "queries")
_RESULTS = ("content", "output", "result", "response", "results", "outputs")
# Gemini's parts have no `type`: their only key says what they are.
_GEMINI_PARTS = {
    "function_call": "tool_call",
    "functionCall": "tool_call",
    "function_response": "tool_result",
    "functionResponse": "tool_result",
    "inline_data": "blob",
    "inlineData": "blob",
    "file_data": "uri",
    "fileData": "uri",
}


@dataclass
class Exchange:
    """A conversation as the fields of a result. Plain text needs no steps, and gets none."""

    messages: list[Message] = field(default_factory=list)
    input: str | None = None
    attachments: list[Media] = field(default_factory=list)
    output: str | None = None
    output_media: list[Media] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    def fields(self) -> Fields:
        """Return keyword arguments for `Result`."""
        return dict(vars(self))


def is_conversation(value: Any) -> bool:
    """Return whether this is a list of messages, one message, or a provider's request or reply."""
    items = _items(value)
    if not items or not all(isinstance(item, dict) for item in items):
        return False
    return any(_is_message(item) or _is_call(_kind(item)) for item in items)


def read_steps(value: Any) -> list[Step]:
    """Return a step for each message, with every tool result beside the call that it answers."""
    reader = _StepReader()
    for item in _items(value):
        reader.add(item)
    return reader.steps


def split_exchange(
    steps: list[Step], question: str | None = None, *, first_question: bool = False
) -> Exchange:
    """Return the history, the question and the answer of a finished conversation.

    The question is the user's message with the text of `question`, if there is one, or else the
    last. Where the user is simulated, later messages vary between runs: ask for the first.
    """
    users = [n for n, step in enumerate(steps) if step.role == "user" and not step.agent]
    users = [n for n in users if steps[n].parts]
    same = [n for n in users if question is not None and steps[n].text == question]
    if same:
        users = same
    exchange = Exchange()
    start = 0
    if users:
        position = users[0] if first_question else users[-1]
        start = position + 1
        exchange.input = steps[position].text
        for step in steps[:position]:
            if step.role != "tool" and step.text is not None:
                exchange.messages.append(Message(role=step.role, content=step.text))
        for step in steps[:start]:
            if step.role == "user":
                exchange.attachments.extend(step.media)
    else:
        for step in steps:
            if step.role == "system" and step.text is not None:
                exchange.messages.append(Message(role="system", content=step.text))

    replies = [step for step in steps[start:] if step.role == "assistant" and not step.agent]
    if replies:
        exchange.output = replies[-1].text
        exchange.output_media = replies[-1].media
    # Without steps, only the last reply would be kept.
    if len(steps) - start > 1 or has_more_than_text(steps):
        exchange.steps = steps
    return exchange


def has_more_than_text(steps: list[Step]) -> bool:
    """Return whether there is a call, a tool's output or reasoning, which only steps can hold."""
    for step in steps:
        if step.calls or step.role == "tool":
            return True
        if any(part.kind == "reasoning" for part in step.parts):
            return True
    return False


def read_calls(value: Any) -> list[ToolCall]:
    """Return a list of calls in any of the shapes, or of bare names, with what they returned."""
    calls = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            calls.append(_call(item))
        elif item is not None:
            calls.append(ToolCall(name=as_text(item)))
    return calls


def read_parts(content: Any) -> list[Part]:
    """Return the text, reasoning and media of a message's content."""
    parts = []
    for block in _blocks(content):
        parts.extend(_parts(block))
    return parts


def read_media(block: Any) -> Media:
    """Return the media that a data URL, a path, an address or a typed part names."""
    if not isinstance(block, dict):
        return Media(media_type="", url=as_text(block))
    fields = dict(block)
    nested = ("source", "image_url", "input_audio", "audio_url", "video_url", "file", "audio")
    for key in (*nested, "image"):
        if isinstance(block.get(key), dict):
            fields.update(block[key])
    addresses = ("url", "image_url", "audio_url", "video_url", "file_url", "uri", "file_uri")
    others = ("fileUri", "path", "image", "audio", "video", "document")
    url = _first_text(fields, *addresses, *others)
    encoded = _first_text(fields, "data", "file_data", "base64", "b64_json", "content")
    media_type = _first_text(fields, "media_type", "mime_type", "mimeType", "mediaType") or ""
    if encoded and encoded.startswith(("data:", "http://", "https://")):
        url = encoded
    elif encoded:
        url = f"data:{media_type};base64,{encoded}"
    name = _first_text(fields, "filename", "name", "title", "file_id")
    return Media(media_type=media_type, url=url, name=name)


def set_result(call: ToolCall, content: Any) -> None:
    """Record what a call returned: its text or data, and its media apart."""
    if isinstance(content, dict) and _is_media(content):
        content = [content]
    is_parts = isinstance(content, list) and bool(content) and all(map(_is_part, content))
    if not is_parts:
        call.result = content
        return
    parts = read_parts(content)
    call.result = "\n".join(part.text for part in parts if part.text)
    call.media = [part.media for part in parts if part.media]


class _StepReader:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._unanswered: dict[int, ToolCall] = {}
        self._by_id: dict[str, list[ToolCall]] = {}
        # Responses writes one reply as several items, which make one step.
        self._open_reply: Step | None = None

    def add(self, item: Any) -> None:
        if not isinstance(item, dict):
            self.steps.append(Step(role="user", parts=read_parts(item)))
            return
        kind = _kind(item)
        if _is_result(kind):
            self._add_result(item)
        elif _is_call(kind):
            self._add_call(self._reply(), item)
        elif kind in _REASONING:
            self._reply().parts.extend(_parts(item))
        elif _role(item) == "tool" and not any(map(_is_result_block, _blocks(_content(item)))):
            self._add_result(item)
        elif kind != "mcp_list_tools":  # the tools on offer are not calls
            self._add_message(item)

    def _reply(self) -> Step:
        if self._open_reply is None:
            self._open_reply = Step(role="assistant")
            self.steps.append(self._open_reply)
        return self._open_reply

    def _add_message(self, message: Fields) -> None:
        role = _role(message) or "user"
        step = Step(role=role)
        if reasoning := _first_text(message, "reasoning_content", "reasoning", "thinking"):
            step.parts.append(Part(kind="reasoning", text=reasoning))
        has_results = False
        for block in _blocks(_content(message)):
            if _is_result_block(block):
                self._add_result(block)
                has_results = True
            elif isinstance(block, dict) and _is_call(_kind(block)):
                self._add_call(step, block)
            else:
                step.parts.extend(_parts(block))
        if refusal := _first_text(message, "refusal"):
            step.parts.append(Part(text=refusal))
        if isinstance(message.get("audio"), dict):
            step.parts.append(Part(kind="media", media=read_media(message["audio"])))
        step.parts.extend(read_parts(message.get("images")))

        # LangChain lists an Anthropic call both in the content and beside it.
        listed = {call.id for call in step.calls if call.id}
        for call in _blocks(message.get("tool_calls") or message.get("function_call")):
            if isinstance(call, dict) and _first_name(call, *_CALL_IDS) not in listed:
                self._add_call(step, call)

        if has_results and not step.parts and not step.calls:
            return
        if self._open_reply and role == "assistant" and not self._open_reply.calls:
            self._open_reply.parts.extend(step.parts)
            self._open_reply.calls.extend(step.calls)
            step = self._open_reply
        else:
            self.steps.append(step)
        is_item = role == "assistant" and _kind(message) == "message"
        self._open_reply = step if is_item else None

    def _add_call(self, step: Step, fields: Fields) -> None:
        call = _call(fields)
        step.calls.append(call)
        if call.result is None and call.error is None:
            self._unanswered[id(call)] = call
            if call.id:
                self._by_id.setdefault(call.id, []).append(call)
        else:
            self._open_reply = None

    def _add_result(self, fields: Fields) -> None:
        self._open_reply = None
        content = _content(fields) if "parts" in fields else _first(fields, *_RESULTS)
        call = self._answered_call(fields)
        if call is None:
            self.steps.append(Step(role="tool", parts=read_parts(content)))
            return
        del self._unanswered[id(call)]
        set_result(call, "" if content is None else content)
        call.error = _error(fields, call.result)
        if call.error == call.result:
            call.result = None

    def _answered_call(self, fields: Fields) -> ToolCall | None:
        """Match by id. Where ids are missing, the oldest waiting call of that name is meant."""
        call_id = _first_name(fields, *_CALL_IDS)
        waiting = self._by_id.get(call_id or "", [])
        while waiting:
            call = waiting.pop()
            if id(call) in self._unanswered:
                return call
        name = _first_text(fields, "name", "toolName", "function")
        for call in self._unanswered.values():
            if not (call_id and call.id) and name in (None, call.name):
                return call
        return None


def _items(value: Any) -> list[Any]:
    """Return the messages of a list, a request or a reply."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        return []
    choices = value.get("choices")
    if isinstance(choices, list) and choices and isinstance(choices[0], dict):
        return _items(choices[0].get("message"))
    for key in ("messages", "output", "input", "contents"):
        if isinstance(value.get(key), list) and not _is_message(value):
            system = value.get("system") or value.get("instructions")
            prompt = [{"role": "system", "content": system}] if system else []
            return [*prompt, *value[key]]
    return [value]


def _is_message(item: Fields) -> bool:
    keys = ("content", "parts", "tool_calls", "function_call")
    return _role(item) is not None and any(key in item for key in keys)


def _role(message: Fields) -> Role | None:
    role = (_first_text(message, "role", "type") or "").strip().lower()
    if role == "system":
        return EXAMPLE_ROLES.get(_first_text(message, "name") or "", "system")
    return _ROLES.get(role)


def _content(message: Fields) -> Any:
    if _role(message) is None and "content" not in message:
        return [message]  # an item of a kind that we don't know is shown as it is
    return _first(message, "content", "parts", "text")


def _blocks(content: Any) -> list[Any]:
    if content is None:
        return []
    blocks = []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict) and "type" not in block:
            for key, kind in _GEMINI_PARTS.items():
                if isinstance(block.get(key), dict):
                    block = {**block[key], "type": kind}
                    break
        blocks.append(block)
    return blocks


def _kind(block: Fields) -> str:
    return (_first_text(block, "type") or "").replace("-", "_")


def _is_call(kind: str) -> bool:
    return kind.endswith(("_call", "tool_use"))


def _is_result(kind: str) -> bool:
    return kind.endswith(("_call_output", "tool_result", "tool_call_response"))


def _is_result_block(block: Any) -> bool:
    return isinstance(block, dict) and _is_result(_kind(block))


def _is_media(block: Fields) -> bool:
    """A tool's own data may say `"type": "file"` too, so there must be something to load."""
    if _MEDIA_WORDS.isdisjoint(_kind(block).split("_")):
        return False
    url = read_media(block).url or ""
    return url.startswith("data:") or _kind(block) not in ("file", "document")


def _is_part(block: Any) -> bool:
    return isinstance(block, dict) and (_kind(block) in _TEXTS or _is_media(block))


def _parts(block: Any) -> list[Part]:
    if not isinstance(block, dict):
        return [] if block is None else [Part(text=as_text(block))]
    kind = _kind(block)
    if kind in _REASONING or block.get("thought") is True:
        return [Part(kind="reasoning", text=_reasoning(block))]
    if kind in _TEXTS or (not kind and isinstance(block.get("text"), str)):
        text = _first(block, "text", "content", "refusal")
        return [] if text is None else [Part(text=as_text(text))]
    source = block.get("source")
    if isinstance(source, dict) and source.get("type") == "text":  # a document given as text
        return [Part(text=as_text(source.get("data")))]
    if not _MEDIA_WORDS.isdisjoint(kind.split("_")):
        return [Part(kind="media", media=read_media(block))]
    return [Part(text=as_text(block))]


def _reasoning(block: Fields) -> str | None:
    """Return the readable reasoning. What is redacted is cipher text, of no use to a reader."""
    keys: tuple[str, ...] = ("thinking", "reasoning", "text", "content", "summary")
    if block.get("redacted"):
        keys = ("summary",)
    for key in keys:
        if text := "\n\n".join(part.text for part in read_parts(block.get(key)) if part.text):
            return text
    return None


def _call(fields: Fields) -> ToolCall:
    kind = _kind(fields)
    inner = fields["function"] if isinstance(fields.get("function"), dict) else fields
    name = _first_name(inner, "name", "function", "toolName", "tool_name", "function_name", "tool")
    call = ToolCall(
        # A provider's own tools are named by their item's type: `web_search_call`.
        name=name or kind.removesuffix("_call") or "?",
        arguments=parse_if_json(_first(inner, *_ARGUMENTS, "parameters", "input_parameters")),
        id=_first_name(fields, *_CALL_IDS),
    )
    result = _first(fields, *_RESULTS)
    if kind == "image_generation_call" and isinstance(result, str):
        result = [{"type": "image", "data": result}]
    if result is not None:
        set_result(call, result)
    call.error = _error(fields, call.result)
    latency = fields.get("latency_ms")
    if isinstance(latency, int | float) and not isinstance(latency, bool) and latency >= 0:
        call.latency_ms = latency
    return call


def _error(fields: Fields, result: Any) -> str | None:
    """Return the error that the source states. A result that only reads like one is a result."""
    error = fields.get("error")
    if isinstance(error, dict):
        return _first_text(error, "message", "type") or as_text(error)
    if error and error is not True:
        return as_text(error)
    flagged = error or fields.get("is_error") is True or fields.get("isError") is True
    if flagged or fields.get("status") in ("error", "failed"):
        return as_text(result) if result else "error"
    return None


def _first(fields: Fields, *keys: str) -> Any:
    for key in keys:
        if fields.get(key) is not None:
            return fields[key]
    return None


def _first_text(fields: Fields, *keys: str) -> str | None:
    for key in keys:
        if isinstance(value := fields.get(key), str) and value:
            return value
    return None


def _first_name(fields: Fields, *keys: str) -> str | None:
    """Names and ids may be numbers."""
    for key in keys:
        if isinstance(value := fields.get(key), str | int) and value != "":
            return str(value)
    return None
