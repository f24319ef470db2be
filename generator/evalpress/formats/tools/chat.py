"""Conversations as the tools write them: the question that makes a case, and the steps after it.

A case's identity rests on the text that `question` and `messages` return, so for a conversation
of text alone that must never change.
"""

import json
from contextlib import suppress

from evalpress.formats.messages import (
    EXAMPLE_ROLES,
    has_more_than_text,
    read_calls,
    read_parts,
    read_steps,
    split_exchange,
)
from evalpress.formats.tools.node import Node
from evalpress.schema import Answer, Media, Message, Result, Step, ToolCall

_ROLES = {"human": "user", "ai": "assistant", "developer": "system"}


def content(node: Node) -> str | None:
    """Return the text of a message or of a list of parts, without reasoning or media."""
    if node.has("content"):
        return content(node["content"])
    if not node.is_list:
        return node.text
    return "\n".join(text for part in node if (text := _part_text(part)))


def _part_text(part: Node) -> str | None:
    if not part.has("type"):
        return part.text
    if part["type"].text == "reasoning" or media_in(part):
        return None
    return part["text"].text if part.has("text") else f"[{part['type'].text}]"


def media_in(parts: Node) -> list[Media]:
    return [part.media for part in read_parts(parts.value) if part.media]


def messages(conversation: Node) -> list[Message]:
    return [Message(role=_role(one), content=content(one["content"]) or "") for one in conversation]


def _role(message: Node) -> str:
    role = (message["role"] or message["type"]).name or "user"
    return EXAMPLE_ROLES.get(message["name"].name or "") or _ROLES.get(role, role)


def as_messages(prompt: Node) -> Node:
    """Return a prompt's messages, which may be written as JSON; nothing if it is plain text."""
    if isinstance(prompt.value, str) and prompt.value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            prompt = Node(json.loads(prompt.value))
    return prompt if prompt[0].has("content") else Node()


def question(prompt: Node) -> tuple[list[Message], str | None]:
    """Return what came before the question, and the question."""
    conversation = as_messages(prompt)
    if not conversation:
        return [], prompt.text
    *earlier, last = messages(conversation)
    return earlier, last.content


def attachments(prompt: Node) -> list[Media]:
    """Return the media that were sent with a prompt."""
    return [media for message in as_messages(prompt) for media in media_in(message["content"])]


def prompt_steps(prompt: Node) -> list[Step]:
    """Return the steps with which an exchange begins."""
    return read_steps(as_messages(prompt).value or prompt.texts)


def add_conversation(result: Result, conversation: Node) -> None:
    """Fill in a result from a finished conversation, which ends with the answer."""
    earlier = messages(conversation)
    if earlier and earlier[-1].role == "assistant":
        answer = earlier.pop().content
        result.output = result.output or answer
    result.input = None
    if earlier and earlier[-1].role == "user":
        result.input = earlier.pop().content
    result.messages = earlier
    asked = [one.value for one in conversation if _role(one) == "user"]
    result.attachments = attachments(Node(asked))
    steps = read_steps(conversation.value)
    if has_more_than_text(steps):
        set_steps(result, steps)
        if result.input is None:  # the agent's calls came between the question and the answer
            exchange = split_exchange(steps)
            result.messages, result.input = exchange.messages, exchange.input


def set_steps(answer: Answer, steps: list[Step]) -> None:
    answer.steps = steps
    answer.tool_calls = answer.calls_in_steps() or answer.tool_calls


def tool_calls(calls: Node) -> list[ToolCall] | None:
    """Return None where the calls were not recorded, which is not the same as making none."""
    return read_calls(calls.value) if calls.is_list else None
