"""The messages and events of an Inspect AI sample, as steps and usage.

The messages are the main agent's conversation. Only the events tell what each call took, what a
sub-agent did, and which calls were a scorer's.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from evalpress.formats.cases import grouped
from evalpress.formats.messages import read_steps
from evalpress.formats.tools.common import set_tokens
from evalpress.formats.tools.node import Node
from evalpress.schema import Result, Step

_REFERENCES = ("attachment://", "tc://")
_GRADER_ROLES = ("grader", "judge")


class _Scope(NamedTuple):
    """Where in a sample an event happened."""

    is_scoring: bool = False
    call_id: str | None = None  # of the main agent's call, if within one
    agent: str | None = None  # the sub-agent, if within a call


class Transcript:
    def __init__(self, sample: Node) -> None:
        self._sample = sample
        self._attachments = sample["attachments"] or sample["transcript"]["content"]
        self.messages = [self.resolved(one) for one in sample["messages"] if one.has("role")]
        events = list(_scoped(sample["events"] or sample["transcript"]["events"], _Scope()))
        self._model_events = [(e, scope) for e, scope in events if e["event"].text == "model"]
        self._tool_events = {e["id"].name: e for e, _ in events if e["event"].text == "tool"}

    def resolved(self, node: Node) -> Node:
        """Return a value with its media and long texts, which are stored once by their hash."""
        return Node(self._resolve(node.value)) if self._attachments else node

    def _resolve(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._resolve(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._resolve(item) for item in value]
        if isinstance(value, str) and value.startswith(_REFERENCES):
            return self._attachments[value.partition("://")[2]].text or value
        return value

    def steps(self) -> list[Step]:
        """Return the whole exchange, with a sub-agent's steps after the call that started it."""
        solving = [(event, scope) for event, scope in self._model_events if not scope.is_scoring]
        by_call = grouped(solving, lambda found: found[1].call_id)
        own_events = [event for event, _ in by_call.pop(None, [])]
        messages = self._without_handoff_copies(set(by_call))
        own_steps = read_steps([message.value for message in messages])
        _add_measures(own_steps, messages, own_events)

        steps = []
        for step in own_steps:
            steps.append(step)
            for call in step.calls:
                for event, scope in by_call.pop(call.id, []):
                    steps += self._sub_agent_steps(event, scope)
        for step in steps:
            for call in step.calls:
                event = self._tool_events.get(call.id, Node())
                call.latency_ms = event["working_time"].seconds_as_ms
        return steps

    def _without_handoff_copies(self, calls_with_events: set[str | None]) -> list[Node]:
        """A handoff copies the sub-agent's messages, as text that starts with `[its name]`."""
        kept = []
        prefix = None
        for message in self.messages:
            if prefix and message["role"].text == "assistant":
                content = message["content"]
                texts = [part["text"].text or "" for part in content] or content.texts
                if not any(text.startswith(prefix) for text in texts):
                    prefix = None
            if prefix:
                continue
            kept.append(message)
            call_id = message["tool_call_id"].name
            agent = self._tool_events.get(call_id, Node())["agent"].name
            if agent and call_id in calls_with_events:
                prefix = f"[{agent}]"
        return kept

    def _sub_agent_steps(self, event: Node, scope: _Scope) -> list[Step]:
        message = self.resolved(event["output"]["choices"][0]["message"])
        if not message.has("role"):
            return []
        exchange = [message.value]
        for call in message["tool_calls"]:
            if ran := self._tool_events.get(call["id"].name):
                answer = {"content": self.resolved(ran["result"]).value, **ran.pick("error")}
                exchange.append({"role": "tool", "tool_call_id": call["id"].value, **answer})
        steps = read_steps(exchange)
        for step in steps:
            step.agent = scope.agent
        if steps:
            _measure(steps[0], event)
        return steps

    def add_usage(self, result: Result, model: str | None) -> None:
        """Record what the model under test used to answer, and not what it used to grade."""
        usage = self._sample["model_usage"][model or ""]
        graded = [
            event["output"]["usage"]
            for event, scope in self._model_events
            # A reply from Inspect's own cache is not in the sample's usage.
            if scope.is_scoring and event["model"].name == model and event["cache"].text != "read"
        ]
        if not usage:
            usage, graded = self._sample["output"]["usage"], []
        spent = usage.numbers
        for grading in graded:
            for name, amount in grading.numbers.items():
                if name in spent:
                    spent[name] = max(spent[name] - amount, 0)
        _add_usage(result, Node(spent))

    def grader(self) -> str | None:
        """Return the model that a scorer asked, which by default is the one under test."""
        for event, scope in self._model_events:
            if scope.is_scoring:
                return event["model"].name
        return None


def _scoped(events: Node, outer: _Scope) -> Iterator[tuple[Node, _Scope]]:
    """Yield each event with its scope. Older logs have steps and nested events, not spans."""
    spans: dict[str | None, _Scope] = {}
    tool_span = None
    current = outer
    for event in events:
        kind, of_type = event["event"].text, event["type"].text
        if kind == "span_begin":
            scope = spans.get(event["parent_id"].name or "", outer)
            if of_type in ("scorer", "scorers"):
                scope = scope._replace(is_scoring=True)
            elif of_type == "agent" and scope.call_id:
                scope = scope._replace(agent=event["name"].name)
            elif of_type == "tool":
                tool_span = event["id"].name  # the call's own event comes next
            spans[event["id"].name] = scope
            continue
        if kind == "step" and of_type == "scorer":
            current = outer._replace(is_scoring=event["action"].text == "begin")
        scope = spans.get(event["span_id"].name or "", current)
        if event["role"].text in _GRADER_ROLES:
            scope = scope._replace(is_scoring=True)
        yield event, scope
        if kind == "tool":
            agent = (event["agent"] or event["function"]).name
            scope = scope._replace(call_id=scope.call_id or event["id"].name, agent=agent)
            if tool_span:
                spans[tool_span], tool_span = scope, None
        yield from _scoped(event["events"], scope)


def _add_measures(steps: list[Step], messages: list[Node], events: list[Node]) -> None:
    """Give each reply the time and usage of its call. Older logs have no ids, only the order."""
    replies = [step for step in steps if step.role == "assistant"]
    ids = [message["id"].name for message in messages if message["role"].text == "assistant"]
    if len(ids) != len(replies):
        return
    by_id = {event["output"]["choices"][0]["message"]["id"].name: event for event in events}
    for position, (step, message_id) in enumerate(zip(replies, ids, strict=True)):
        if message_id and message_id in by_id:
            _measure(step, by_id[message_id])
        elif not message_id and len(events) == len(replies):
            _measure(step, events[position])


def _measure(step: Step, event: Node) -> None:
    used = Result(id="step")
    _add_usage(used, event["output"]["usage"])
    step.input_tokens, step.output_tokens = used.input_tokens, used.output_tokens
    step.cost = used.cost
    step.latency_ms = (event["working_time"] or event["output"]["time"]).seconds_as_ms


def _add_usage(result: Result, usage: Node) -> None:
    """Inspect counts cached tokens apart, but older logs of OpenAI's models have them in both."""
    sent, received = usage["input_tokens"].count, usage["output_tokens"].count
    read, written = (usage[f"input_tokens_cache_{use}"].count or 0 for use in ("read", "write"))
    total = usage["total_tokens"].count
    if not total or read + written > (sent or 0):
        total = max(total or 0, (sent or 0) + (received or 0) + read + written)
    reasoning = usage["reasoning_tokens"].count
    set_tokens(
        result, sent, received, total, cached=read, cache_written=written, reasoning=reasoning
    )
    result.cost = usage["total_cost"].amount
