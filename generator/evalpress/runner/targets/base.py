"""What every kind of target is asked, and what it gives back."""

import base64
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from pydantic import Field, JsonValue

from evalpress.formats.messages import read_calls
from evalpress.schema import Check, Media, Message, Part, Record, Step, ToolCall
from evalpress.schema.base import Amount, Count, Share

SUMMED = ("input_tokens", "cached_tokens", "output_tokens", "reasoning_tokens", "cost")


@dataclass(frozen=True)
class Attachment:
    """A file that goes with a question: its bytes, or else a remote address."""

    name: str
    media_type: str
    data: bytes | None = None
    address: str | None = None

    @property
    def kind(self) -> str:
        """`image`, `audio`, `video`, `text` or `application`."""
        return self.media_type.partition("/")[0]

    @property
    def encoded(self) -> str:
        return base64.b64encode(self.data or b"").decode()

    @property
    def url(self) -> str:
        return self.address or f"data:{self.media_type};base64,{self.encoded}"

    @property
    def text(self) -> str:
        return (self.data or b"").decode("utf-8", "replace")


@dataclass(frozen=True)
class Question:
    case_id: str
    messages: list[Message]  # the whole conversation, ending with what is asked now
    model: str | None
    seed: int | None
    conversation: str  # the same for all the turns of one try
    attachments: Sequence[Attachment] = ()
    attached_to: int = 0  # the message that they go with

    @property
    def text(self) -> str:
        return self.messages[-1].content

    @property
    def prompt(self) -> str:
        return "\n\n".join(m.content for m in self.messages if m.role == "system")

    def as_messages(
        self, as_part: Callable[[Attachment], dict[str, Any]], text_type: str = "text"
    ) -> list[dict[str, Any]]:
        """Return `{role, content}` messages. Only the one with attachments has a list of parts."""
        messages = [message.model_dump() for message in self.messages]
        if self.attachments:
            message = messages[self.attached_to]
            parts = [{"type": text_type, "text": message["content"]}] if message["content"] else []
            message["content"] = [*parts, *map(as_part, self.attachments)]
        return messages


class Reply(Record):
    output: str
    output_media: list[Media] = Field(default_factory=list)
    steps: list[Step] = Field(default_factory=list, description="What followed the question.")
    tool_calls: list[ToolCall] | None = None
    context: list[str] = Field(default_factory=list)
    checks: list[Check] = Field(default_factory=list)
    metrics: dict[str, float] = Field(default_factory=dict)
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    confidence: Share | None = None
    finish_reason: str | None = None
    latency_ms: Amount | None = None
    first_token_ms: Amount | None = None
    input_tokens: Count | None = None
    cached_tokens: Count | None = None
    output_tokens: Count | None = None
    reasoning_tokens: Count | None = None
    cost: Amount | None = None
    retries: Count = 0
    answered_by: str | None = None
    by_deployment: bool = Field(False, description="The request named a deployment, not a model.")
    trace_url: str | None = None


class Target(Protocol):
    name: str

    def check_attachment(self, attachment: Attachment) -> None:
        """Raise `UserError` if this file would never reach the model."""

    async def ask(self, question: Question) -> Reply:
        """Return the reply to one try. Raises `CallError` when there is no answer."""

    async def aclose(self) -> None: ...


@dataclass
class _OpenStep:
    """A step whose pieces are still arriving."""

    text: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    media: list[Media] = field(default_factory=list)
    calls: list[dict[str, Any]] = field(default_factory=list)

    def closed(self) -> Step:
        step = Step(role="assistant", calls=read_calls(self.calls))
        if self.reasoning:
            step.parts.append(Part(kind="reasoning", text="".join(self.reasoning) or None))
        if self.text:
            step.parts.append(Part(text="".join(self.text)))
        step.parts.extend(Part(kind="media", media=media) for media in self.media)
        return step


class Transcript:
    """An answer as it arrives. It is timed from its own start, so no earlier wait counts."""

    def __init__(self) -> None:
        self._start = time.perf_counter()
        self._open_steps = [_OpenStep()]
        self._whole_steps: list[Step] = []
        self._earlier_steps: list[Step] = []
        self._spent: dict[str, float] = {}  # by earlier replies
        self._listed_calls: list[ToolCall] = []
        self.calls: dict[str, dict[str, Any]] = {}  # by the stream's own id or index
        self.facts: dict[str, Any] = {}  # fields of `Reply`
        self.shows_calls = False  # so having none means that none was made
        self.awaits_end = False  # the stream's protocol has a closing event

    @property
    def step(self) -> _OpenStep:
        return self._open_steps[-1]

    @property
    def has_text(self) -> bool:
        return any(step.text for step in self._open_steps)

    def start_step(self) -> None:
        self._open_steps.append(_OpenStep())

    def add(self, text: str, *, streamed: bool = True) -> None:
        if not text:
            return
        if streamed:
            self.facts.setdefault("first_token_ms", self.elapsed_ms())
        self.step.text.append(text)

    def add_parts(self, parts: Sequence[Part], *, streamed: bool = True) -> None:
        for part in parts:
            if part.media:
                self.step.media.append(part.media)
            elif part.kind == "reasoning":
                self.step.reasoning.append(part.text or "")
            else:
                self.add(part.text or "", streamed=streamed)

    def start_call(self, key: object, **fields: Any) -> dict[str, Any]:
        """Return a new call, for later events to fill in. `calls` finds it by `key`."""
        self.calls[str(key)] = fields
        self.step.calls.append(fields)
        return fields

    def set_steps(self, steps: list[Step]) -> None:
        """Take finished steps in place of the pieces of the present reply."""
        self._whole_steps = steps

    def end_reply(self) -> None:
        """Close one reply of a model, and add up its counts, in case another follows."""
        self._earlier_steps = self._steps()
        self._open_steps, self._whole_steps, self.calls = [_OpenStep()], [], {}
        self.awaits_end = False
        for name in SUMMED:
            if name in self.facts:
                self._spent[name] = self._spent.get(name, 0) + self.facts.pop(name)

    def list_calls(self, calls: Any) -> None:
        """Record calls that a reply lists with no word of the steps that they were made in."""
        self.shows_calls = True
        self._listed_calls.extend(read_calls(calls))

    def note_count(self, name: str, value: Any) -> None:
        if (count := as_count(value)) is not None:
            self.facts[name] = count

    def note_total(self, name: str, value: Any) -> None:
        """Record a count that covers the earlier replies too."""
        if (count := as_count(value)) is not None:
            self.facts[name] = count
            self._spent.pop(name, None)

    def note_text(self, name: str, value: Any) -> None:
        if isinstance(value, str) and value:
            self.facts[name] = value

    def elapsed_ms(self) -> float:
        return round((time.perf_counter() - self._start) * 1000, 1)

    def reply(self) -> Reply:
        steps = self._steps()
        shown = [step for step in steps if step.role == "assistant"]
        # A reader of a stream sees the text of every step, but in a list of messages the
        # answer is the last.
        if "first_token_ms" not in self.facts:
            shown = shown[-1:]
        calls = [call for step in steps if step.role == "assistant" for call in step.calls]
        in_steps = [(call.name, call.arguments) for call in calls]
        calls += [c for c in self._listed_calls if (c.name, c.arguments) not in in_steps]
        fields = {
            "output": "\n\n".join(step.text for step in shown if step.text),
            "output_media": [media for step in shown for media in step.media],
            "steps": steps,
            "tool_calls": calls if calls or self.shows_calls else None,
            "latency_ms": self.elapsed_ms(),
        }
        spent = {name: value + self.facts.get(name, 0) for name, value in self._spent.items()}
        return Reply.model_validate(fields | self.facts | spent)

    def _steps(self) -> list[Step]:
        if self._whole_steps:
            return self._earlier_steps + self._whole_steps
        closed = (step.closed() for step in self._open_steps)
        return self._earlier_steps + [step for step in closed if step.parts or step.calls]


def steps_after(question: Question, steps: list[Step]) -> list[Step]:
    """Return an exchange without the prompt, the history and the question, if it repeats them."""
    steps = [step for step in steps if step.role != "system"]
    for position in reversed(range(len(steps))):
        if steps[position].role == "user" and (steps[position].text or "") == question.text:
            return steps[position + 1 :]
    for message in question.messages:
        if steps and (steps[0].role, steps[0].text) == (message.role, message.content):
            steps = steps[1:]
    return steps


def as_count(value: Any) -> int | None:
    """Return a whole number. One that makes no sense is missing, and doesn't spoil the answer."""
    digits = str(value).removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 16 else None
