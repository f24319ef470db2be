"""A result without its texts: small enough to hold for a whole history."""

import sys
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from evalpress.analysis.calls import calls_key, results_key, steps_key
from evalpress.analysis.documents import documents_key
from evalpress.analysis.known import KnownState
from evalpress.media.loading import file_name
from evalpress.privacy.names import MASK
from evalpress.schema import Result, Status
from evalpress.schema.settings import prompt_hash

CaseVerdict = Status | Literal["flaky"]  # a flaky case passed, but only when asked again
JUDGED: tuple[CaseVerdict, ...] = ("pass", "flaky", "fail")
_NOTHING: dict[str, Any] = {}  # shared, since most results have no metrics or ratios


class Outcome(NamedTuple):
    id: str  # today's name of the case
    stored_id: str  # its name in the run, and so in the result's URL
    status: Status
    category: str | None
    score: float | None
    max: float | None
    metrics: dict[str, float]
    ratios: dict[str, tuple[float, float]]
    choice: tuple[str, str | None] | None
    case_key: str
    answer_key: str | None
    checker: str | None
    place: int = 0  # its index among the run's cases
    judge_failed: bool = False  # a judge or scorer gave an error in place of a value
    steps_key: str | None = None  # None where no steps or calls were recorded
    media: tuple[str, ...] = ()  # the names of the stored files that it uses
    latency_ms: float | None = None
    cost: float | None = None
    # For what differs between two runs; each is None where it is not known.
    documents_key: str | None = None
    calls_key: str | None = None
    prompt_key: str | None = None  # of its own system message
    flaky: bool = False  # it passed only when asked again
    input_tokens: int | None = None
    output_tokens: int | None = None
    tokens: int | None = None
    known: KnownState | None = None
    results_key: str | None = None  # of what its calls returned
    hidden: bool = False  # its documents or its calls are withheld

    @property
    def judged(self) -> bool:
        return self.status in ("pass", "fail")

    @property
    def verdict(self) -> CaseVerdict:
        return "flaky" if self.flaky else self.status

    @property
    def points(self) -> tuple[float, float] | None:
        """Won and possible. A case without points is worth one; an error wins none."""
        if self.status == "skipped":
            return None
        if self.score is not None and self.max is not None:
            return self.score, self.max
        if self.status == "unscored":
            return None
        worth = 1.0 if self.max is None else self.max
        return worth * (self.status == "pass"), worth

    def interned(self) -> "Outcome":
        """The same, sharing its strings with the other runs' outcomes."""
        parts: list[Any] = list(self)
        for place, part in enumerate(parts):
            if type(part) is str:
                parts[place] = sys.intern(part)
            elif part == _NOTHING:
                parts[place] = _NOTHING
        return Outcome(*parts)

    def metric(self, key: str) -> float | None:
        """A metric or a rate of this one case."""
        if key in self.ratios:
            part, whole = self.ratios[key]
            return part / whole if whole else None
        return self.metrics.get(key)


def outcome_of(
    result: Result, renamed_cases: Mapping[str, str] = _NOTHING, place: int = 0
) -> Outcome:
    judged = result.judge.scores if result.judge else _NOTHING
    prompt = result.system_prompt()
    return Outcome(
        id=current_name(result.id, renamed_cases),
        stored_id=result.id,
        status=result.status,
        category=result.category,
        score=result.score,
        max=result.max,
        metrics={**judged, **result.metrics} or _NOTHING,
        ratios={name: (r.part, r.whole) for name, r in result.ratios.items()} or _NOTHING,
        choice=(result.choice.expected, result.choice.predicted) if result.choice else None,
        case_key=result.case_key(),
        answer_key=result.answer_key(),
        checker=result.checker,
        place=place,
        judge_failed=bool(result.metric_errors or (result.judge and result.judge.error)),
        steps_key=steps_key(result),
        documents_key=documents_key(result),
        calls_key=calls_key(result),
        results_key=results_key(result),
        hidden="context" in result.withheld or "output" in result.withheld,
        prompt_key=prompt_hash(prompt) if prompt and prompt != MASK else None,
        flaky=result.flaky and result.status == "pass",
        media=tuple(sorted({file_name(one) for one in result.all_media() if one.is_stored})),
        latency_ms=result.latency_ms,
        cost=result.cost,
        input_tokens=result.input_tokens,
        output_tokens=result.output_tokens,
        tokens=result.all_tokens(),
    ).interned()


def current_name(name: str, renamed: Mapping[str, str]) -> str:
    """Follow renames to their end. A loop of renames changes nothing."""
    seen = [name]
    while seen[-1] in renamed:
        if renamed[seen[-1]] in seen:
            return name
        seen.append(renamed[seen[-1]])
    return seen[-1]
