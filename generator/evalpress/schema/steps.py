"""The steps by which an answer came about: who spoke, what was said, and the tools called."""

import json
import re
from typing import Literal

from pydantic import Field, JsonValue

from evalpress.schema.base import Amount, Count, Record, Words

_NAMES = "think|thinking|reasoning"
# Code comes first, so that a tag inside it is passed over, as is a tag in quotes.
_CODE_OR_TAG = re.compile(
    rf"```.*?```|`[^`\n]*`|(?P<quote>[\"'])</?(?:{_NAMES})>(?P=quote)"
    rf"|(?P<tag><(?P<closes>/)?(?P<name>{_NAMES})>)",
    re.DOTALL | re.IGNORECASE,
)
_ANY_TAG = re.compile(rf"</?(?:{_NAMES})>", re.IGNORECASE)
_MENTION = re.compile(r"(?<=\w )<\w+>[ ,.]")  # as in "the <think> tag"


def split_reasoning(output: str) -> tuple[str | None, str]:
    """Return the reasoning that a model wrote into its output, and the answer without it.

    A block that never closes runs to the end: the model was cut off. A closing tag alone ends a
    block that the prompt's template opened.
    """
    if "<" not in output or not _ANY_TAG.search(output) or _is_json(output):
        return None, output
    reasoning: list[str] = []
    answer: list[str] = []
    start = position = 0  # of the text that is in neither list yet, and of the search
    while found := _CODE_OR_TAG.search(output, position):
        position = found.end()
        if not found["tag"]:
            continue
        before = output[start : found.start()]
        if found["closes"]:
            reasoning += [*answer, before]
            answer = []
        else:
            closing = re.compile(f"</{found['name']}>", re.IGNORECASE).search(output, position)
            if closing is None and _MENTION.match(output, found.start()):
                break
            answer.append(before)
            reasoning.append(output[position : closing.start() if closing else None])
            position = closing.end() if closing else len(output)
        start = position
    if not reasoning:
        return None, output
    thoughts = "\n\n".join(text.strip() for text in reasoning if text.strip())
    return thoughts or None, "".join([*answer, output[start:]]).strip()


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


class Media(Record):
    """An image, a sound, a video or a document. Its bytes are stored once, by content."""

    media_type: str
    hash: str | None = Field(
        None,
        pattern=r"^[0-9a-f]{64}$",
        description="SHA-256 of the bytes as given, if seen.",
    )
    name: str | None = None
    size: Count | None = None
    width: Count | None = None
    height: Count | None = None
    # Until `evalpress.media` has loaded it, this may be a data URL or a path.
    url: str | None = Field(None, description="A remote address, which is never fetched.")
    omitted: Words | None = Field(None, description="Why the bytes were not kept.")

    @property
    def is_stored(self) -> bool:
        return self.hash is not None and self.omitted is None


class Part(Record):
    """A piece of a message. Reasoning that the provider redacted has no text."""

    kind: Literal["text", "reasoning", "media"] = "text"
    text: str | None = None
    media: Media | None = None


class ToolCall(Record):
    name: str
    arguments: JsonValue = None
    id: str | None = None
    result: JsonValue = Field(None, description="Null when not recorded.")
    cut: Count = Field(0, description="Characters left out of a result that was too long.")
    media: list[Media] = Field(default_factory=list, description="Those in its result.")
    error: str | None = None
    latency_ms: Amount | None = None


class Step(Record):
    """One message, with the calls that its speaker made and what they returned.

    The evaluated agent is `assistant`; a simulated customer is `user`. `tool` is output that
    answers no known call.
    """

    role: Literal["system", "user", "assistant", "tool"]
    agent: str | None = Field(None, description="The sub-agent in whose exchange this step lies.")
    parts: list[Part] = Field(default_factory=list)
    calls: list[ToolCall] = Field(default_factory=list)
    latency_ms: Amount | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cost: Amount | None = None

    @property
    def text(self) -> str | None:
        """What was said, without the reasoning; None if there was no text."""
        texts = [part.text for part in self.parts if part.kind == "text" and part.text is not None]
        return "\n".join(texts) if texts else None

    @property
    def media(self) -> list[Media]:
        return [part.media for part in self.parts if part.media]
