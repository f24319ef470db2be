"""Any HTTP route: a body from a template, and an answer picked from whatever comes back."""

import codecs
import re
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any

import httpx

from evalpress.config.runner import Limits, TargetConfig
from evalpress.errors import UserError, did_you_mean
from evalpress.files.json_path import pick
from evalpress.files.json_text import as_text
from evalpress.formats.messages import read_steps
from evalpress.runner import streams
from evalpress.runner.connection import Body, Connection
from evalpress.runner.failures import CallError, SetupError
from evalpress.runner.login import HostLogin
from evalpress.runner.secrets import Secrets
from evalpress.runner.streams import Event
from evalpress.runner.targets import ai_sdk, anthropic, openai, responses
from evalpress.runner.targets.base import Attachment, Question, Reply, Transcript, steps_after

_ASKING_SLOTS = {"input", "messages", "ui_messages"}
_ATTACHMENT_SLOTS = {"attachments", "messages", "ui_messages"}
_USUAL_ANSWERS = (
    *("answer", "reply", "output", "response", "resposta", "text", "content", "delta", "token"),
    *("message.content", "message", "choices[0].message.content", "choices[0].delta.content"),
)
_OBJECT_OR_STRING = re.compile(r'\{\s*["}]|"(?:[^"\\]|\\.)*+"$')
# Events that may hold text which is no part of the answer.
_ASIDE = re.compile("reasoning|thinking|thought|tool|_call|status|progress|source|ping|heartbeat")
# An `answer` that only points at a known protocol's text. Any other is the route's own shape.
_PROTOCOL_ANSWERS = (
    *(None, "delta", "delta.text", "choices[0].delta.content", "choices[0].message.content"),
)
_RESPONSES_EVENTS = ("response.created", "response.output_", "response.function_call_")
_AI_SDK_HINT = (
    'A route made with the AI SDK needs body = { messages = "{{ui_messages}}" }. '
    "For another, see its log."
)
_ENDINGS = ("done", "end", "finish")
_FORMS = {
    "text/event-stream": "sse",
    "application/json": "json",
    "application/x-ndjson": "ndjson",
    "application/jsonl": "ndjson",
}

_SLOT = re.compile(r"\{\{\s*([\w.-]+)\s*\}\}")

_EventReader = Callable[[Any, Transcript], bool]


class Route:
    def __init__(
        self, url: httpx.URL, config: TargetConfig, limits: Limits, secrets: Secrets
    ) -> None:
        self._slots = slots([config.body, config.query])
        if not self._slots & _ASKING_SLOTS:
            raise UserError(
                "the target's request never includes the question",
                file="evalpress.toml",
                fix='Add body = { message = "{{input}}" }, or a key with "{{messages}}".',
            )
        self._config = config
        self._connection = Connection(url, config, limits, secrets)
        self._login = HostLogin(self._connection, secrets)
        self.name = self._connection.name

    def check_attachment(self, attachment: Attachment) -> None:
        if not self._slots & _ATTACHMENT_SLOTS:
            raise UserError(
                f"the target's request never includes attachments, such as {attachment.name!r}",
                file="evalpress.toml",
                fix='Add files = "{{attachments}}" to its body, or a key with "{{messages}}".',
            )

    async def ask(self, question: Question) -> Reply:
        config, values = self._config, _slot_values(question)
        request = fill(config.body, values) or None
        query = {name: as_text(value) for name, value in fill(config.query, values).items()}
        await self._login.ensure()
        transcript = Transcript()
        try:
            async with self._connection.request(config.method, request, query) as body:
                await self._read(body, question, transcript)
                reply = transcript.reply()
        except CallError as error:
            if error.status != 500:
                raise
            # A route that fails on every question was not understood, and says nothing of a model.
            fix = _AI_SDK_HINT if "messages" in self._slots else "See the route's log for why."
            raise SetupError(
                str(error), "network", fix=fix, patience=5, transient=True, wait=error.wait
            ) from None
        if not config.answered_by:
            reply.answered_by = None  # a route is one system, whichever model it calls
        return reply

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def _read(self, body: Body, question: Question, transcript: Transcript) -> None:
        match self._form(body):
            case "ai-sdk" if ai_sdk.DATA_HEADER in body.response.headers:
                await ai_sdk.read_data_stream(body, transcript)
            case "ai-sdk":
                await self._read_ui_stream(body, question, transcript)
            case "sse":
                await self._read_events(streams.events(body), question, transcript)
            case "ndjson":
                await self._read_events(streams.json_lines(body), question, transcript)
            case "json":
                await self._read_json(body, question, transcript)
            case _:
                await _read_text(body, transcript)

    def _form(self, body: Body) -> str:
        if self._config.reply != "auto":
            return self._config.reply
        if {ai_sdk.UI_HEADER, ai_sdk.DATA_HEADER}.intersection(body.response.headers):
            return "ai-sdk"
        is_json = body.media_type.endswith("+json") or self._config.answer
        return _FORMS.get(body.media_type, "json" if is_json else "text")

    async def _read_json(self, body: Body, question: Question, transcript: Transcript) -> None:
        text = body.decode(await body.read())
        body.refuse_a_page(text)
        data = streams.parse(text)
        if self._config.answer in _PROTOCOL_ANSWERS and read_provider_reply(data, transcript):
            self._note_facts(data, question, transcript)
            return
        answer = self._answer(data)
        if not answer:
            streams.raise_if_error(data)
        self._note_facts(data, question, transcript)
        if answer is not None:
            transcript.facts["output"] = answer
        elif self._config.answer or not pick(data, self._config.steps):
            raise self._no_answer(data)

    async def _read_ui_stream(self, body: Body, question: Question, transcript: Transcript) -> None:
        async for event in streams.events(body):
            if event.data.strip() == streams.DONE:
                return
            part = streams.parse(event.data)
            streams.raise_if_error(part)
            self._note_facts(part, question, transcript)
            if ai_sdk.read_event(part, transcript):
                return
        raise streams.cut_short()

    async def _read_events(
        self, events: AsyncIterator[Event], question: Question, transcript: Transcript
    ) -> None:
        data, done = None, self._config.done
        protocol: _EventReader | None = None
        async for event in events:
            data = _json_or_text(event.data)
            if event.name == "error":
                raise streams.reported(data)
            streams.raise_if_error(data)
            if protocol is None and self._config.answer in _PROTOCOL_ANSWERS:
                protocol = _protocol_of(data)
            ends = _ends(event, data, done)
            if protocol:
                if protocol(data, transcript):
                    # A route may go on to a second reply, after it has run the first one's calls.
                    transcript.end_reply()
            elif self._adds_text(event, data, ends, transcript):
                transcript.add(self._answer(data) or "")
            self._note_facts(data, question, transcript)
            if ends:
                break
        else:
            if done or data is None or transcript.awaits_end:
                raise streams.cut_short()
        if not transcript.has_text and not transcript.shows_calls:
            raise self._no_answer(data)

    @staticmethod
    def _adds_text(event: Event, data: Any, ends: bool, transcript: Transcript) -> bool:
        """A closing event often repeats the whole answer, so it counts only if nothing came."""
        kind = f"{event.name} {pick(data, 'type') or ''}".strip()
        if ends or kind.endswith(".done"):
            return isinstance(data, dict) and not transcript.has_text
        return not _ASIDE.search(kind)

    def _answer(self, data: Any) -> str | None:
        if (path := self._config.answer) is None:
            usual = (data, *(pick(data, path) for path in _USUAL_ANSWERS))
            return next((value for value in usual if isinstance(value, str)), None)
        if (value := pick(data, path)) is None:
            return None
        return "".join(map(as_text, value)) if "*" in path else as_text(value)

    def _no_answer(self, data: Any) -> SetupError:
        where = f"at {self._config.answer!r}" if self._config.answer else "under a usual key"
        keys = f" (its keys: {', '.join(data)})" if isinstance(data, dict) else ""
        fix = "Set the target's `answer` to the path of the text, as in data.reply."
        return SetupError(f"the reply has no answer {where}{keys}", fix=fix, patience=5)

    def _note_facts(self, data: Any, question: Question, transcript: Transcript) -> None:
        config = self._config
        transcript.note_total("input_tokens", pick(data, config.input_tokens))
        transcript.note_total("output_tokens", pick(data, config.output_tokens))
        transcript.note_text("answered_by", pick(data, config.answered_by))
        transcript.note_text("trace_url", pick(data, config.trace_url))
        if (calls := pick(data, config.tool_calls)) is not None:
            transcript.list_calls(calls)
        if (messages := pick(data, config.steps)) is not None:
            if transcript.has_text:
                transcript.facts["output"] = transcript.reply().output
            transcript.shows_calls = True
            transcript.set_steps(steps_after(question, read_steps(messages)))
        if (documents := pick(data, config.context)) is not None:
            transcript.facts.setdefault("context", []).extend(map(as_text, _listed(documents)))


def read_provider_reply(data: Any, transcript: Transcript) -> bool:
    """Read a provider's own reply that was passed on whole. Return False for any other."""
    if pick(data, "choices[0].message") is not None:
        return openai.read_whole(data, transcript)
    if pick(data, "object") == "response":
        return responses.read_whole(data, transcript)
    if pick(data, "type") == "message" and pick(data, "role") == "assistant":
        return anthropic.read_whole(data, transcript)
    return False


def _protocol_of(event: Any) -> _EventReader | None:
    """Return the reader for a stream that a route passes on from a provider or the AI SDK."""
    kind = str(pick(event, "type"))
    if kind.startswith(_RESPONSES_EVENTS):
        return responses.read_event
    if kind.startswith("content_block_") or pick(event, "message.type") == "message":
        return anthropic.read_event
    if kind in ai_sdk.OWN_EVENTS:
        return ai_sdk.read_event
    if isinstance(pick(event, "choices[0].delta"), dict):
        return openai.read_event
    return None


async def _read_text(body: Body, transcript: Transcript) -> None:
    # A chunk may end in the middle of a character.
    decoder = codecs.getincrementaldecoder(body.response.encoding or "utf-8")("replace")
    streamed = "content-length" not in body.response.headers
    async for chunk in body.chunks():
        transcript.add(decoder.decode(chunk), streamed=streamed)
    transcript.add(decoder.decode(b"", final=True), streamed=streamed)
    body.refuse_a_page(transcript.reply().output)


def _ends(event: Event, data: Any, done: str | None) -> bool:
    """`done` is the last event's name, its data, its `type`, or a path that is true in it."""
    kinds = (event.name, pick(data, "type"))
    if done is None:
        return event.data.strip() == streams.DONE or any(kind in _ENDINGS for kind in kinds)
    return done in (*kinds, event.data.strip()) or pick(data, done) is True


def _json_or_text(data: str) -> Any:
    """An event's data may be a bare piece of the answer, even one that reads as a number."""
    return streams.parse(data) if _OBJECT_OR_STRING.match(data) else data


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _slot_values(question: Question) -> dict[str, Any]:
    messages = question.as_messages(openai.as_part)
    return {
        "input": question.text,
        "messages": messages,
        "history": [message for message in messages[:-1] if message["role"] != "system"],
        "ui_messages": ai_sdk.ui_messages(question),
        "attachments": [
            {"name": file.name, "media_type": file.media_type, "url": file.url}
            for file in question.attachments
        ],
        "prompt": question.prompt,
        "model": question.model,
        "seed": question.seed,
        "case_id": question.case_id,
        "conversation": question.conversation,
    }


def fill(template: Any, values: Mapping[str, Any]) -> Any:
    """Return the request with its slots filled as data, so no question can change its shape.

    A text that is one `{{slot}}` becomes that value, list or number; others stay text.
    """
    if isinstance(template, dict):
        return {key: fill(item, values) for key, item in template.items()}
    if isinstance(template, list):
        return [fill(item, values) for item in template]
    if not isinstance(template, str):
        return template
    if whole := _SLOT.fullmatch(template):
        return _slot_value(whole[1], values)
    return _SLOT.sub(lambda slot: _slot_text(slot[1], values), template)


def slots(template: Any) -> set[str]:
    if isinstance(template, str):
        return set(_SLOT.findall(template))
    if isinstance(template, dict):
        return slots(list(template.values()))
    return set().union(*map(slots, template)) if isinstance(template, list) else set()


def _slot_value(name: str, values: Mapping[str, Any]) -> Any:
    if name not in values:
        raise UserError(
            f"the request has an unknown slot, {{{{{name}}}}}",
            file="evalpress.toml",
            fix=did_you_mean(name, values) or f"The slots are: {', '.join(values)}.",
        )
    return values[name]


def _slot_text(name: str, values: Mapping[str, Any]) -> str:
    value = _slot_value(name, values)
    if isinstance(value, list | dict):
        raise UserError(
            f"{{{{{name}}}}} is not text, so it can't be part of a longer text",
            file="evalpress.toml",
            fix=f'Give it a key of its own: {name} = "{{{{{name}}}}}".',
        )
    return "" if value is None else str(value)
