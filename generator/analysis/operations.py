"""How the service behaved, apart from how good its answers were."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from generator import stats
from generator.analysis.measures import Measure
from generator.analysis.usage import Usage, usage_of
from generator.config.suite import Price
from generator.schema import Result

Event = Literal["retry", "invalid_schema", "fallback"]
Trouble = Literal["network", "other_error", "fallback", "invalid_schema", "wrong_content"]


@dataclass(frozen=True)
class Rate:
    """The cases in which something happened, out of those that record whether it did."""

    cases: list[str]
    known: int

    def measure(self, key: str) -> Measure:
        hits, interval = len(self.cases), stats.wilson(len(self.cases), self.known)
        return Measure(key, "share", hits / self.known, self.known, interval, hits, self.known)


@dataclass(frozen=True)
class Operations:
    cases: list[str]
    usage: Usage
    rates: dict[Event, Rate]  # only those that were recorded
    troubles: dict[Trouble, list[str]]  # a case is in one at most


_EVENTS: dict[Event, Callable[[Result], bool | None]] = {
    "retry": lambda r: None if r.retries is None else r.retries > 0,
    # A request that failed has no answer whose schema could be invalid.
    "invalid_schema": lambda r: (
        None if r.schema_valid is None or r.status == "error" else not r.schema_valid
    ),
    "fallback": lambda r: r.fallback,
}


def operations_of(results: Sequence[Result], model: str, prices: Mapping[str, Price]) -> Operations:
    asked = [result for result in results if result.status != "skipped"]
    rates: dict[Event, Rate] = {}
    for event, happened in _EVENTS.items():
        if known := [result for result in asked if happened(result) is not None]:
            rates[event] = Rate([result.id for result in known if happened(result)], len(known))
    troubles: dict[Trouble, list[str]] = {}
    for result in asked:
        if trouble := trouble_of(result):
            troubles.setdefault(trouble, []).append(result.id)
    return Operations([r.id for r in asked], usage_of(asked, model, prices), rates, troubles)


def trouble_of(result: Result) -> Trouble | None:
    """A fallback's wrong answer is another model's, so it is not counted as wrong content."""
    if result.status == "error":
        return "network" if result.error_kind in ("network", "timeout") else "other_error"
    if result.fallback:
        return "fallback"
    if result.schema_valid is False:
        return "invalid_schema"
    return "wrong_content" if result.status == "fail" else None


def feature_of(result: Result) -> str | None:
    return result.dimensions.get("feature", result.category)


def grouped(
    results: Sequence[Result], key: Callable[[Result], str | None]
) -> dict[str | None, list[Result]]:
    """The largest group first."""
    groups: dict[str | None, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return dict(sorted(groups.items(), key=lambda item: (-len(item[1]), item[0] or "")))
