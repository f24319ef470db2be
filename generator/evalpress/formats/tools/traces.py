"""From the spans of one trace, in OpenTelemetry's GenAI or OpenInference's terms, to its steps."""

from collections import Counter
from dataclasses import replace
from functools import cached_property

from evalpress.files.values import snake_case, total
from evalpress.formats.messages import set_result
from evalpress.formats.tools import span_messages
from evalpress.formats.tools.common import set_tokens
from evalpress.formats.tools.node import Node, total_count
from evalpress.formats.tools.span_messages import parsed
from evalpress.formats.tools.spans import Span
from evalpress.schema import Answer, Step, ToolCall

_MODELS = ("gen_ai.request.model", "llm.model_name", "gen_ai.response.model")
_CHATS = ("chat", "generate_content", "text_completion")
_TOOL_NAMES = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name")
_CALL_IDS = ("gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id")
_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "tool_arguments"),
    *("ai.toolCall.args", "input.value", "traceloop.entity.input"),
)
_RESULTS = (
    *("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "tool_response"),
    *("ai.toolCall.result", "output.value", "traceloop.entity.output"),
)
_SENT = ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt")
_RECEIVED = (
    "gen_ai.usage.output_tokens",
    "gen_ai.usage.completion_tokens",
    "llm.token_count.completion",
)
_CACHED = (
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_read_input_tokens",
    "llm.token_count.prompt_details.cache_read",
)
_REASONING = (
    "gen_ai.usage.reasoning.output_tokens",
    "gen_ai.usage.reasoning_tokens",
    "llm.token_count.completion_details.reasoning",
)
_COSTS = ("llm.cost.total", "gen_ai.usage.cost", "operation.cost")


def _kind(span: Span) -> str:
    """Return `model`, `tool`, `agent`, `judge`, or nothing for a span of any other work."""
    stated = span.get("openinference.span.kind", "traceloop.span.kind").keyword
    operation = span.get("gen_ai.operation.name").keyword
    if stated == "evaluator" or span.get("evaluator_name") or span.name.startswith("evaluator: "):
        return "judge"
    if stated == "tool" or operation == "execute_tool" or span.get(*_TOOL_NAMES):
        # ADK adds a span for the joined results of parallel calls.
        return "" if span.get(*_TOOL_NAMES).name == "(merged tools)" else "tool"
    if stated == "agent" or operation == "invoke_agent" or span.get("agent_name"):
        return "agent"
    if stated == "llm" or operation in _CHATS:
        return "model"
    is_embedding = "embed" in span.name.lower() or stated == "embedding"
    return "model" if span.get(*_MODELS) and not operation and not is_embedding else ""


class Trace:
    """The spans of one answer. Those of a judge that graded it are left out."""

    def __init__(self, spans: list[Span], below: str | None = None) -> None:
        """With `below`, only that span and those within it count."""
        self.all_spans = spans
        self._by_id = {span.id: span for span in spans}
        self._kinds = {span: _kind(span) for span in spans}
        self.spans = []
        for span in spans:
            line = [span, *self._ancestors(span)]
            if below is not None:
                ids = [one.id for one in line]
                line = line[: ids.index(below) + 1] if below in ids else []
            if line and all(self._kinds[one] != "judge" for one in line):
                self.spans.append(span)

    @property
    def is_of_a_model(self) -> bool:
        return any(self._kinds[span] for span in self.spans)

    @property
    def model(self) -> str | None:
        """The model that the agent itself called most often."""
        own = [span for span in self._model_calls.values() if not self._sub_agent(span)]
        names = Counter(span.get(*_MODELS).name for span in own or self._model_calls.values())
        del names[None]
        return names.most_common(1)[0][0] if names else None

    @property
    def roots(self) -> list[Span]:
        ids = {span.id for span in self.spans}
        return [span for span in self.spans if span.parent_id not in ids]

    def outermost(self, attribute: str) -> Node:
        """Return an attribute of the chain or agent that holds all the calls of the model."""
        calls = list(self._model_calls)
        for span in reversed(self._ancestors(calls[0])) if calls else self.roots:
            holds_all = all(span in self._ancestors(call) for call in calls)
            if holds_all and self._kinds[span] in ("", "agent") and span.get(attribute):
                return span.get(attribute)
        return Node()

    def add_usage(self, answer: Answer) -> None:
        calls = self._model_calls.values()
        set_tokens(
            answer,
            total_count(call.get(*_SENT) for call in calls),
            total_count(call.get(*_RECEIVED) for call in calls),
            cached=total_count(call.get(*_CACHED) for call in calls),
            reasoning=total_count(call.get(*_REASONING) for call in calls),
        )
        answer.cost = total(call.get(*_COSTS).amount for call in calls)

    def steps(self) -> list[Step]:
        steps: list[Step] = []
        said: set[tuple[str, str | None]] = set()
        not_run: list[ToolCall] = []  # asked for by the model, with no span yet
        for span in self.spans:
            if span in self._model_calls:
                steps += self._new_messages(span, steps, said)
                steps.append(self._reply(span))
                not_run += steps[-1].calls
            elif self._kinds[span] == "tool" and not self._repeats_its_parent(span):
                call = _requested(span, not_run)
                if call is None:
                    call = ToolCall(name=_tool_name(span), id=span.get(*_CALL_IDS).name)
                    steps.append(Step(role="assistant", agent=self._sub_agent(span), calls=[call]))
                _add_outcome(call, span)
        return _without_silent_requests(steps)

    def _ancestors(self, span: Span) -> list[Span]:
        """Return them from its parent outwards."""
        found: dict[Span, None] = {}
        parent = self._by_id.get(span.parent_id)
        while parent and parent is not span and parent not in found:
            found[parent] = None
            parent = self._by_id.get(parent.parent_id)
        return list(found)

    @cached_property
    def _model_calls(self) -> dict[Span, Span]:
        """For the innermost span of each call, one with all that its spans say about it.

        A framework and the client that it uses may each record the same call.
        """
        wrappers: dict[Span, list[Span]] = {}
        for span in self.spans:
            if self._kinds[span] == "model":
                wrappers[span] = []
                for outer in self._ancestors(span):
                    if self._kinds[outer] in ("tool", "agent"):
                        break
                    if self._kinds[outer] == "model":
                        wrappers[span].append(outer)
        outer_spans = {outer for found in wrappers.values() for outer in found}
        inner = {span: found for span, found in wrappers.items() if span not in outer_spans}
        uses = Counter(outer for found in inner.values() for outer in found)
        calls = {}
        for span, found in inner.items():
            attributes = span.attributes
            for outer in found:
                if uses[outer] == 1:
                    attributes = outer.attributes | attributes
            calls[span] = replace(span, attributes=attributes)
        return calls

    def _sub_agent(self, span: Span) -> str | None:
        """Return the name of the agent or tool that did this for the outermost agent, if any."""
        line = [one for one in self._ancestors(span) if self._kinds[one] in ("agent", "tool")]
        if not line:
            return None
        names = [
            _agent_name(one) if self._kinds[one] == "agent" else _tool_name(one) for one in line
        ]
        if any(self._kinds[one] == "tool" for one in line) or snake_case(names[0]) != snake_case(
            names[-1]
        ):
            return names[0]
        return None

    def _repeats_its_parent(self, span: Span) -> bool:
        outer = next((one for one in self._ancestors(span) if self._kinds[one]), None)
        return bool(
            outer and self._kinds[outer] == "tool" and _tool_name(outer) == _tool_name(span)
        )

    def _new_messages(
        self, span: Span, earlier: list[Step], said: set[tuple[str, str | None]]
    ) -> list[Step]:
        """Each request repeats the exchange so far. Return what is new, and note tools' results."""
        unanswered = {c.id: c for step in earlier for c in step.calls if c.id and c.result is None}
        new = []
        for step in span_messages.sent(self._model_calls[span]):
            for repeated in step.calls:
                if (call := unanswered.get(repeated.id or "")) and not call.error:
                    call.result, call.error = repeated.result, repeated.error
                    call.media = repeated.media
            # The first request may hold earlier turns, whose calls were not made in this trace.
            is_news = step.role in ("system", "user") or (not earlier and step.role == "assistant")
            if is_news and step.parts and (step.role, step.text) not in said:
                step.calls, step.agent = [], self._sub_agent(span)
                new.append(step)
        said.update((step.role, step.text) for step in new)
        return new

    def _reply(self, span: Span) -> Step:
        call = self._model_calls[span]
        step = span_messages.received(call)
        step.agent, step.latency_ms = self._sub_agent(span), span.latency_ms
        step.input_tokens, step.output_tokens = call.get(*_SENT).count, call.get(*_RECEIVED).count
        step.cost = call.get(*_COSTS).amount
        return step


def _agent_name(span: Span) -> str:
    return span.get("gen_ai.agent.name", "agent.name", "agent_name").name or span.name or "?"


def _tool_name(span: Span) -> str:
    named = span.get(*_TOOL_NAMES, "traceloop.entity.name").name
    return named or span.name.removeprefix("execute_tool ") or "?"


def _requested(span: Span, not_run: list[ToolCall]) -> ToolCall | None:
    """Return the call that this span ran, and take it from the list."""
    call_id, arguments = span.get(*_CALL_IDS).name, parsed(span.get(*_ARGUMENTS)).value
    named = [call for call in not_run if call.name == _tool_name(span)]
    found = [call for call in not_run if call_id and call.id == call_id]
    found = found or [call for call in named if call.arguments == arguments] or named
    if not found:
        return None
    not_run[:] = [call for call in not_run if call is not found[0]]
    return found[0]


def _add_outcome(call: ToolCall, span: Span) -> None:
    if call.arguments is None:
        call.arguments = parsed(span.get(*_ARGUMENTS)).value
    call.latency_ms, call.error = span.latency_ms, span.error
    result = parsed(span.get(*_RESULTS))
    if result["content"][0].has("type"):  # as a server of the Model Context Protocol answers
        set_result(call, result["content"].value)
        if result["isError"].flag:
            call.error, call.result = Node(call.result).text or "error", None
    elif result.value is not None:
        set_result(call, result.value)


def _without_silent_requests(steps: list[Step]) -> list[Step]:
    """Without content, a reply is empty. The calls that follow it are what it said."""
    kept: list[Step] = []
    silent = None
    for step in steps:
        is_bare_call = step.calls and not step.parts and step.latency_ms is None
        if silent and is_bare_call and step.agent == silent.agent:
            silent.calls += step.calls
            continue
        silent = step if step.role == "assistant" and not step.parts and not step.calls else None
        kept.append(step)
    return kept
