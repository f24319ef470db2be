"""Traces with no results beside them: each trace is a case."""

from evalpress.files.source import Source
from evalpress.formats.base import Format, NotResults, Reading
from evalpress.formats.cases import grouped
from evalpress.formats.tools import span_messages
from evalpress.formats.tools.common import earliest, verdict
from evalpress.formats.tools.node import Node
from evalpress.formats.tools.spans import has_spans, read_spans
from evalpress.formats.tools.traces import Trace
from evalpress.formats.tools.trials import last_reply
from evalpress.schema import Check, Draft, Result, Step

_LABELS = {"pass": True, "passed": True, "correct": True}
_LABELS |= {"fail": False, "failed": False, "incorrect": False}
_QUESTION_KEYS = ("input", "question", "query", "task", "prompt")


def read(source: Source, reading: Reading) -> list[Draft]:
    traces = [Trace(spans) for spans in read_spans(source).values()]
    traces = [trace for trace in traces if trace.is_of_a_model]
    if not traces:
        raise source.json_fault or NotResults(
            "no span in it is a call of a model, a tool or an agent",
            fix="Record them with OpenTelemetry's GenAI or OpenInference's instrumentation.",
        )
    reading.parts.append(source)
    traces.sort(key=lambda trace: trace.spans[0].start or 0)
    first_model = next(filter(None, (trace.model for trace in traces)), None)
    drafts = []
    for model, group in grouped(traces, lambda trace: trace.model or first_model).items():
        started_at = earliest((Node(trace.spans[0].start) for trace in group), reading)
        drafts.append(Draft(model=model, started_at=started_at, cases=list(map(_result, group))))
    reading.remarks.append("each trace is a case; to add them to results, ingest both at once")
    return drafts


def _result(trace: Trace) -> Result:
    steps = trace.steps()
    result = Result(id=trace.spans[0].trace, steps=steps)
    asked = _question(steps)
    result.input = _plain(trace.outermost("input.value")) or (asked.text if asked else None)
    result.attachments = asked.media if asked else []
    result.output = last_reply(steps) or trace.outermost("output.value").text
    result.context = documents(trace)
    trace.add_usage(result)
    starts = [span.start for span in trace.roots if span.start is not None]
    ends = [span.end for span in trace.roots if span.end is not None]
    if starts and ends and min(starts) <= max(ends):
        result.latency_ms = round(max(ends) - min(starts), 3)
    _add_evaluations(result, trace)
    if error := next(filter(None, (span.error for span in trace.roots)), None):
        result.status, result.error = "error", error
    return result


def _question(steps: list[Step]) -> Step | None:
    """Return the user's last message before the first call that this trace recorded."""
    asked = None
    for step in steps:
        if step.role == "assistant" and (step.latency_ms is not None or step.calls):
            break
        if step.role == "user":
            asked = step
    return asked


def _plain(value: Node) -> str | None:
    """Return the question that a chain was given, as text or in a field that is named like one."""
    data = span_messages.parsed(value)
    for found in (data, *(data[key] for key in _QUESTION_KEYS)):
        if isinstance(found.value, str):
            return found.value
    return None


def documents(trace: Trace) -> list[str]:
    found = []
    for span in trace.spans:
        for one in span_messages.listed(span, "retrieval.documents"):
            found += one["document"]["content"].texts
    return list(dict.fromkeys(found))


def _add_evaluations(result: Result, trace: Trace) -> None:
    for span in trace.all_spans:
        for fields in map(Node, (span.attributes, *(fields for _, fields in span.events))):
            if not (name := fields["gen_ai.evaluation.name"].name):
                continue
            if (score := fields["gen_ai.evaluation.score.value"].number) is not None:
                result.metrics[name] = score
            label = fields["gen_ai.evaluation.score.label"]
            if (passed := _LABELS.get(label.keyword)) is not None:
                reason = fields["gen_ai.evaluation.explanation"].text
                result.checks.append(Check(label=name, passed=passed, message=reason))
            elif label:
                result.metadata[name] = label.text
    if result.checks:
        result.status = verdict(all(check.passed for check in result.checks))


FORMAT = Format("otel", has_spans, read, is_companion=has_spans)
