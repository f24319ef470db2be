"""The messages of a model's call, wherever each convention keeps them in a span."""

from typing import Any

from evalpress.files.json_text import parse_if_json
from evalpress.formats.messages import read_parts, read_steps
from evalpress.formats.tools.node import Node
from evalpress.formats.tools.spans import Span
from evalpress.schema import Step

_DEEPEST_NAME = 12  # dots


def parsed(node: Node) -> Node:
    """Return the data of an attribute that holds JSON as text; any other as it is."""
    return Node(parse_if_json(node.value))


def sent(span: Span) -> list[Step]:
    request = parsed(span.get("gcp.vertex.agent.llm_request"))
    messages = parsed(span.get("gen_ai.input.messages", "ai.prompt.messages"))
    found = _objects(messages) or _numbered(span, "llm.input_messages")
    found = found or _numbered(span, "gen_ai.prompt") or _objects(request["contents"])
    steps = read_steps(found or _from_events(span, outgoing=True))
    system = (
        parsed(span.get("gen_ai.system_instructions")) or request["config"]["system_instruction"]
    )
    if system and not any(step.role == "system" for step in steps):
        steps.insert(0, Step(role="system", parts=read_parts(system.value)))
    return steps


def received(span: Span) -> Step:
    """Return the model's reply, which is empty if the trace was recorded without content."""
    found = _objects(parsed(span.get("gen_ai.output.messages")))
    found = found or _numbered(span, "llm.output_messages") or _numbered(span, "gen_ai.completion")
    found = found or _from_events(span, outgoing=False)
    if not found and (content := parsed(span.get("gcp.vertex.agent.llm_response"))["content"]):
        found = _objects(Node([content.value]))
    if not found:
        calls = _objects(parsed(span.get("ai.response.toolCalls")))
        found = [{"content": span.get("ai.response.text").value, "tool_calls": calls}]
    reply = Step(role="assistant")
    for step in read_steps([message | {"role": "assistant"} for message in found]):
        reply.parts += [part for part in step.parts if part.text != ""]
        reply.calls += step.calls
    return reply


def _objects(node: Node) -> list[dict[str, Any]]:
    return [one.value for one in node if one.has()]


def listed(span: Span, prefix: str) -> list[Node]:
    """Return the list that was flattened to `prefix.0.…`, `prefix.1.…`."""
    tree: dict[str, Any] = {}
    flat = {
        key.removeprefix(f"{prefix}."): value
        for key, value in span.attributes.items()
        if key.startswith(f"{prefix}.")
    }
    for position, item in enumerate(parsed(span.get(prefix))):
        flat[str(position)] = item.value
    for key, value in flat.items():
        _set_nested(tree, key, value)
    return list(Node(_as_lists(tree)))


def _set_nested(tree: dict[str, Any], key: str, value: Any) -> None:
    *path, last = key.split(".", _DEEPEST_NAME)
    for name in path:
        if not isinstance(tree.get(name), dict):
            tree[name] = {}
        tree = tree[name]
    if isinstance(value, dict | list) and last not in ("arguments", "content"):
        for inner, item in value.items() if isinstance(value, dict) else enumerate(value):
            _set_nested(tree, f"{last}.{inner}", item)
    else:
        tree[last] = value


def _as_lists(tree: Any) -> Any:
    if not isinstance(tree, dict):
        return tree
    if tree and all(key.isdecimal() for key in tree):
        return [_as_lists(tree[key]) for key in sorted(tree, key=int)]
    return {key: _as_lists(value) for key, value in tree.items()}


def _numbered(span: Span, prefix: str) -> list[dict[str, Any]]:
    """OpenInference wraps each message, part and call in an object that names it."""
    messages = []
    for item in listed(span, prefix):
        message = item["message"] or item
        found = message.pick("role", "content", "name", "tool_call_id")
        if parsed(message["content"])[0].has("type"):
            found["content"] = parsed(message["content"]).value
        if message["contents"]:
            found["content"] = [_part(one["message_content"]) for one in message["contents"]]
        found["tool_calls"] = [(one["tool_call"] or one).value for one in message["tool_calls"]]
        messages.append(found)
    return messages


def _part(part: Node) -> Any:
    for kind in ("image", "audio"):
        if url := part[kind][kind]["url"] or part[kind]["url"]:
            return {"type": kind, "url": url.value}
    return part.value


def _from_events(span: Span, *, outgoing: bool) -> list[dict[str, Any]]:
    """Older emitters log an event for each message: `gen_ai.user.message`, `gen_ai.choice`."""
    events = [(name, Node(fields)) for name, fields in span.events]
    events += [(one["event.name"].name or "", one) for one in parsed(span.get("events"))]
    messages = []
    for name, event in events:
        if outgoing and name.startswith("gen_ai.") and name.endswith(".message"):
            message = event.pick("content", "tool_calls", "id") | {"role": name.split(".")[1]}
        elif not outgoing and name == "gen_ai.choice":
            said = parsed(event["message"])
            message = said.value if said.has() else {"content": said.value}
        else:
            continue
        if (content := parsed(Node(message.get("content"))))[0].has():
            message = message | {"content": content.value}
        messages.append(message)
    return messages
