"""Spans as OTLP, Tempo, Jaeger, Phoenix and the console exporter write them, in one shape."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from evalpress.files.dates import to_moment
from evalpress.files.source import Source
from evalpress.formats.tools.node import Node, lines

_RESOURCES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_STARTS = ("start_time", "startTime", "start_timestamp", "timestamp")
_ENDS = ("end_time", "endTime", "end_timestamp")
_HEX = re.compile(r"(?:0x)?([0-9a-f-]+)", re.IGNORECASE)
_FAILED = ("2", "ERROR", "STATUS_CODE_ERROR")


@dataclass(eq=False)
class Span:
    trace: str  # as it was written
    id: str
    parent_id: str
    name: str
    start: float | None  # milliseconds since 1970
    end: float | None
    attributes: dict[str, Any]
    events: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    error: str | None = None

    def get(self, *names: str) -> Node:
        """Return the first of these attributes that it has."""
        return Node(self.attributes).first(*names)

    @property
    def latency_ms(self) -> float | None:
        if self.start is None or self.end is None or self.end < self.start:
            return None
        return round(self.end - self.start, 3)


def plain_id(written: str | None) -> str:
    """Return an id as hex without leading zeros, whether it was written in hex or base64."""
    written = (written or "").strip()
    if match := _HEX.fullmatch(written):
        return match[1].replace("-", "").lower().lstrip("0")
    if written.endswith("="):
        with suppress(ValueError):
            standard = written.replace("-", "+").replace("_", "/")
            return base64.b64decode(standard).hex().lstrip("0")
    return written


def has_spans(source: Source) -> bool:
    first = lines(source)[0]
    return any((first["trace"] or first).first(*_RESOURCES)) or any(map(_is_span, _rows(first)))


def read_spans(source: Source) -> dict[str, list[Span]]:
    """Return each trace's spans in the order in which they began, by its plain id."""
    traces: dict[str, dict[str, Span]] = {}
    for top in lines(source):
        for row in _rows(top):
            if _is_span(row):
                span = _span(row)
                # An exporter may send a span twice.
                traces.setdefault(plain_id(span.trace), {})[span.id] = span
    return {
        key: sorted(spans.values(), key=lambda s: s.start or 0) for key, spans in traces.items()
    }


def _rows(top: Node) -> Iterator[Node]:
    if resources := (top["trace"] or top).first(*_RESOURCES):
        for resource in resources:
            for scope in resource.first(*_SCOPES):
                yield from scope["spans"]
    elif top["spans"].is_list:
        yield from top["spans"]
    elif top["data"][0].has("spans") or _is_span(top["data"][0]):
        for one in top["data"]:
            yield from one["spans"] or [one]
    else:
        yield top


def _own_id(row: Node, kind: str) -> str | None:
    keys = (f"{kind}Id", f"{kind}ID", f"{kind}_id", f"context.{kind}_id")
    return (row.first(*keys) or row["context"].first(*keys)).name


def _is_span(row: Node) -> bool:
    """A table of results may have both ids too, but no span's name, start and attributes."""
    if not _own_id(row, "trace") or not _own_id(row, "span"):
        return False
    if row.first("startTimeUnixNano", "start_time_unix_nano", "operationName"):
        return True
    has_attributes = any(key.startswith("attributes") for key in row.fields)
    return has_attributes and bool(row.first(*_STARTS) and row.first("name", "span_name"))


def _span(row: Node) -> Span:
    attributes = _attributes(row["attributes"] or row["tags"])
    for key, value in row.fields.items():  # a data frame has a column for each attribute
        if key.startswith("attributes.") and value:
            attributes |= _flattened(key.removeprefix("attributes."), value.value)
    if row["span_kind"] and "openinference.span.kind" not in attributes:
        attributes["openinference.span.kind"] = row["span_kind"].value
    parent = row.first("parentSpanId", "parent_span_id", "parent_id", "parentId")
    parent = parent or row["references"][0]["spanID"] or row["parentSpanContext"]["spanId"]
    start, end = _times(row)
    span = Span(
        trace=_own_id(row, "trace") or "",
        id=plain_id(_own_id(row, "span")),
        parent_id=plain_id(parent.name),
        name=row.first("name", "operationName", "span_name").name or "",
        start=start,
        end=end,
        attributes=attributes,
    )
    for event in row["events"] or row["logs"]:
        fields = _attributes(event["attributes"] or event["fields"])
        span.events.append(((event["name"] or Node(fields.get("event"))).name or "", fields))
    status = row["status"]
    code = status.first("code", "status_code") or row["status_code"] or span.get("otel.status_code")
    if code.name in _FAILED or attributes.get("error") is True:
        raised = [
            Node(one)["exception.message"] for name, one in span.events if name == "exception"
        ]
        said = status.first("message", "description") or row["status_message"]
        said = said or span.get("otel.status_description") or (raised[-1] if raised else Node())
        span.error = (said or span.get("error.type")).text or "error"
    return span


def _times(row: Node) -> tuple[float | None, float | None]:
    if start := row.first("startTimeUnixNano", "start_time_unix_nano").amount:
        end = row.first("endTimeUnixNano", "end_time_unix_nano").amount
        return start / 1e6, end / 1e6 if end else None
    if row.has("operationName") and (start := row["startTime"].amount):  # Jaeger's microseconds
        duration = row["duration"].amount
        return start / 1e3, None if duration is None else (start + duration) / 1e3
    began, ended = to_moment(row.first(*_STARTS).value), to_moment(row.first(*_ENDS).value)
    return began.timestamp() * 1e3 if began else None, ended.timestamp() * 1e3 if ended else None


def _attributes(given: Node) -> dict[str, Any]:
    """Return them by their dotted names, from a list of pairs or from an object."""
    attributes: dict[str, Any] = {}
    for pair in given:
        if key := pair["key"].name:
            attributes[key] = _unwrapped(pair["value"])
    for key, value in given.fields.items():
        attributes |= _flattened(key, value.value)
    return attributes


def _flattened(key: str, value: Any) -> dict[str, Any]:
    """Phoenix nests its attributes. Each level is kept too, since a value may be an object."""
    found = {key: value}
    if isinstance(value, dict):
        for inner, item in value.items():
            found |= _flattened(f"{key}.{inner}", item)
    return found


def _unwrapped(value: Node) -> Any:
    """OTLP wraps each value in an object that names its type."""
    for kind, inner in value.fields.items():
        if kind in ("arrayValue", "array_value"):
            return [_unwrapped(item) for item in inner["values"]]
        if kind in ("kvlistValue", "kvlist_value"):
            return {pair["key"].name or "": _unwrapped(pair["value"]) for pair in inner["values"]}
        if kind.endswith(("Value", "_value")):
            return inner.value
    return value.value if value else None
