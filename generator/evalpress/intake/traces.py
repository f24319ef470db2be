"""Results take their steps from the traces that are ingested with them, matched by trace id."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from evalpress.errors import UserError
from evalpress.files.source import Source
from evalpress.files.values import total
from evalpress.formats.cases import TraceIds, trace_ids_of_tries
from evalpress.schema import Answer, Draft, Result
from evalpress.scoring.repeats import SUMMED

if TYPE_CHECKING:
    from evalpress.formats.tools.spans import Span


class Traces:
    """The traces among the files of one ingest, which are read once a result names one."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self.used: set[Path] = set()

    def add_to(self, drafts: Sequence[Draft]) -> list[str]:
        """Give steps to the results that name a trace and have none. Return what to say of it."""
        cases = [(case, trace_ids_of_tries(case)) for draft in drafts for case in draft.cases]
        named = Counter(ids for _, tries in cases for ids in tries if ids)
        if len(self._paths) < 2 or not named or not self._spans:
            return []
        joined = 0
        files: set[Path] = set()
        for case, tries in cases:
            answers: Sequence[Answer] = case.attempts or [case]
            for answer, ids in zip(answers, tries, strict=False):
                # A trace of several cases doesn't say which steps are whose.
                if ids and named[ids] == 1 and (found := self._join(answer, ids)):
                    joined, files = joined + 1, files | found
            _fill_from_attempts(case)
        self.used |= files
        where = ", ".join(sorted(path.name for path in files)[:3]) or "the files of traces"
        return [f"found the trace of {joined} of {named.total()} answers in {where}"]

    @cached_property
    def _spans(self) -> dict[str, dict[Path, list[Span]]]:
        """By trace id and file: each service may write its own."""
        from evalpress.formats.tools.spans import has_spans, read_spans

        found: dict[str, dict[Path, list[Span]]] = {}
        for path in self._paths:
            source = Source(path)
            with suppress(UserError, OSError):  # reported when its own turn comes
                if "json" in source.suffix and has_spans(source):
                    for trace_id, spans in read_spans(source).items():
                        found.setdefault(trace_id, {})[path] = spans
        return found

    def _join(self, answer: Answer, ids: TraceIds) -> set[Path]:
        """Fill in what the answer lacks, and return the files that its trace is in."""
        from evalpress.formats.tools.otel import documents
        from evalpress.formats.tools.spans import plain_id
        from evalpress.formats.tools.traces import Trace

        by_file = self._spans.get(plain_id(ids.trace), {})
        spans = {span.id: span for found in by_file.values() for span in found}
        in_order = sorted(spans.values(), key=lambda span: span.start or 0)
        trace = Trace(in_order, below=plain_id(ids.span) or None)
        if not trace.spans:
            return set()
        if not answer.steps and (steps := trace.steps()):
            answer.steps = steps
            answer.tool_calls = answer.calls_in_steps() or answer.tool_calls or []
        usage = Answer()
        trace.add_usage(usage)
        has_tokens = answer.input_tokens or answer.output_tokens or answer.total_tokens
        for name in ("cost",) if has_tokens else SUMMED:
            if getattr(answer, name) is None:
                setattr(answer, name, getattr(usage, name))
        if isinstance(answer, Result) and not answer.context:
            answer.context = documents(trace)
        return set(by_file)


def _fill_from_attempts(case: Result) -> None:
    """A repeated case has the steps of the try that it shows, and the usage of them all."""
    for attempt in case.attempts:
        if not case.steps and (attempt.status, attempt.output) == (case.status, case.output):
            case.steps, case.tool_calls = attempt.steps, attempt.tool_calls
    for name in SUMMED:
        if getattr(case, name) is None and case.attempts:
            setattr(case, name, total(getattr(one, name) for one in case.attempts))
