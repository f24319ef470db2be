"""What some results took in time, tokens and money, and how the service behaved."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal, NamedTuple, TypeVar

from evalpress import stats
from evalpress.analysis.calls import mean_steps
from evalpress.analysis.measures import Measure, share_of
from evalpress.analysis.outcome import Outcome
from evalpress.config.sections import Price
from evalpress.files.model_names import without_release
from evalpress.schema import Result

Event = Literal["retry", "invalid_schema", "fallback"]
Trouble = Literal["network", "other_error", "fallback", "invalid_schema", "wrong_content"]
Amount = Literal["input_tokens", "output_tokens", "tokens", "cost"]
Item = TypeVar("Item")

# For files that give an error's message, and not its kind.
_NETWORK = re.compile(
    r"time[d ]*-?out|deadline[ _]exceeded|connect|network|socket|unreachable|fetch failed"
    r"|failed to fetch|\b(?:dns|ssl|tls)|econn|enotfound|eai_again|getaddrinfo|rate.?limit"
    r"|too many requests|bad gateway|service unavailable|internal server error|overloaded"
    r"|(?:^|(?:http|status|code|error|erro)\W{0,3})(?:408|429|5\d\d)\b"
    r"|tempo (?:limite|esgotado)|conex[aã]o|conectar|\brede\b|indispon[ií]vel",
    re.IGNORECASE,
)


tokens_of = Result.all_tokens


class Spending(NamedTuple):
    """A figure of what a run took, which can have a budget and be compared."""

    name: str
    field: str  # of an `Outcome`
    statistic: Literal["median", "p95", "sum", "mean"]
    unit: Literal["ms", "usd"] | None = None

    def by_case(self, outcomes: Iterable[Outcome]) -> dict[str, float]:
        """Return the values of the cases that were answered. A failed call is quick and cheap."""
        values = {}
        for outcome in outcomes:
            value = getattr(outcome, self.field)
            if value is not None and outcome.status not in ("error", "skipped"):
                values[outcome.id] = value
        return values

    def of(self, values: Sequence[float]) -> float:
        """Return the figure over some cases' values."""
        if self.statistic in ("sum", "mean"):
            return math.fsum(values) / (len(values) if self.statistic == "mean" else 1)
        return stats.percentile(values, 50 if self.statistic == "median" else 95)


SPENDING = {
    spending.name: spending
    for spending in (
        Spending("latency_median_ms", "latency_ms", "median", "ms"),
        Spending("latency_p95_ms", "latency_ms", "p95", "ms"),
        Spending("tokens", "tokens", "sum"),
        Spending("input_tokens", "input_tokens", "sum"),
        Spending("output_tokens", "output_tokens", "sum"),
        Spending("tokens_per_case", "tokens", "mean"),
        Spending("cost", "cost", "sum", "usd"),
        Spending("cost_per_case", "cost", "mean", "usd"),
    )
}
SPENDING |= {"latency_ms": SPENDING["latency_median_ms"], "total_tokens": SPENDING["tokens"]}


def _invalid_schema(result: Result) -> bool | None:
    # A request that failed has no answer whose schema could be invalid.
    if result.schema_valid is None or result.status == "error":
        return None
    return not result.schema_valid


# Each gives None where the result doesn't say.
EVENTS: dict[Event, Callable[[Result], bool | None]] = {
    "retry": lambda result: None if result.retries is None else result.retries > 0,
    "invalid_schema": _invalid_schema,
    "fallback": lambda result: result.fallback,
}
_AMOUNTS: dict[Amount, Callable[[Result], float | None]] = {
    "input_tokens": lambda result: result.input_tokens,
    "output_tokens": lambda result: result.output_tokens,
    "tokens": tokens_of,
    "cost": lambda result: result.cost,
}


@dataclass
class Usage:
    """Counts and sums without the texts, so that those of several runs can be pooled.

    Each figure is over the results that have it, and None if none has.
    """

    cases: int = 0
    decided: int = 0  # those that passed or failed
    times: list[float] = field(default_factory=list)
    step_counts: list[float] = field(default_factory=list)  # each a mean over the case's tries
    sums: dict[Amount | Event, int | float] = field(default_factory=dict)
    known: Counter[Amount | Event] = field(default_factory=Counter)  # the cases in each sum
    troubles: Counter[Trouble] = field(default_factory=Counter)  # a case has one at most

    def add(self, results: Sequence[Result]) -> None:
        """Count these results too."""
        self.cases += len(results)
        self.decided += sum(result.status in ("pass", "fail") for result in results)
        self.times += [result.latency_ms for result in results if result.latency_ms is not None]
        self.times.sort()  # each percentile sorts them again, which is then quick
        self.step_counts += [count for count in map(mean_steps, results) if count is not None]
        self.troubles.update(filter(None, map(trouble_of, results)))
        for name, read in (*_AMOUNTS.items(), *EVENTS.items()):
            if recorded := [value for value in map(read, results) if value is not None]:
                self.sums[name] = self.sums.get(name, 0) + sum(recorded)
                self.known[name] += len(recorded)

    def latency(self, percent: int) -> float | None:
        """A percentile of the times, in milliseconds."""
        return stats.percentile(self.times, percent) if self.times else None

    def rate(self, event: Event) -> Measure | None:
        """How often it happened, out of the results that record whether it did."""
        if not self.known[event]:
            return None
        return share_of(event, int(self.sums[event]), self.known[event])

    def count(self, trouble: Trouble) -> int | None:
        """The results with this trouble: None, and not zero, if none could have shown it."""
        if (trouble == "fallback" or trouble == "invalid_schema") and not self.known[trouble]:
            return None
        if trouble == "wrong_content" and not self.decided:
            return None
        return self.troubles[trouble]

    @property
    def eventful(self) -> bool:
        """Whether there is more to tell than the wrong answers, which the score already has."""
        recorded = any(self.known[event] for event in EVENTS)
        return recorded or bool(self.troubles.keys() - {"wrong_content"})

    @property
    def steps(self) -> Measure | None:
        """The agent's steps in a case, on average. Neither more nor fewer is better."""
        if not self.step_counts:
            return None
        interval = stats.t_interval(self.step_counts, (0, math.inf))
        if interval and math.isinf(interval[1]):
            interval = None
        mean, cases = fmean(self.step_counts), len(self.step_counts)
        return Measure("steps", "mean", mean, cases, interval, unit="steps")

    @property
    def timed(self) -> int:
        return len(self.times)

    @property
    def latency_median(self) -> float | None:
        return self.latency(50)

    @property
    def latency_p90(self) -> float | None:
        return self.latency(90)

    @property
    def latency_p95(self) -> float | None:
        return self.latency(95)

    @property
    def input_tokens(self) -> float | None:
        return self.sums.get("input_tokens")

    @property
    def output_tokens(self) -> float | None:
        return self.sums.get("output_tokens")

    @property
    def tokens_per_case(self) -> float | None:
        return self.sums["tokens"] / self.known["tokens"] if self.known["tokens"] else None

    @property
    def with_tokens(self) -> int:
        return self.known["tokens"]

    @property
    def cost(self) -> float | None:
        return self.sums.get("cost")

    @property
    def costed(self) -> int:
        return self.known["cost"]


def usage_of(results: Sequence[Result]) -> Usage:
    """The usage of results whose costs are filled in, as the catalog's are."""
    usage = Usage()
    usage.add(results)
    return usage


def cost_of(result: Result, model: str, prices: Mapping[str, Price]) -> float | None:
    """The source's own estimate, else one from the price of the model that really answered."""
    if result.cost is not None:
        return result.cost
    price = prices.get(result.answered_by) if result.answered_by else None
    if price is None and not (result.fallback and result.answered_by):
        price = prices.get(model)
    if price is None and result.answered_by:
        price = prices.get(without_release(result.answered_by))
    if price is None or result.input_tokens is None or result.output_tokens is None:
        return None
    return (result.input_tokens * price.input + result.output_tokens * price.output) / 1e6


def asked(results: Iterable[Result]) -> list[Result]:
    """The results that reached the service: a skipped one did only if it took something."""
    return [
        result
        for result in results
        if result.status != "skipped" or result.latency_ms or result.cost or tokens_of(result)
    ]


def trouble_of(result: Result) -> Trouble | None:
    """A fallback's wrong answer is another model's, so it is not counted as wrong content."""
    if result.status == "error":
        return "network" if _never_arrived(result) else "other_error"
    if result.fallback:
        return "fallback"
    if result.schema_valid is False:
        return "invalid_schema"
    return "wrong_content" if result.status == "fail" else None


def _never_arrived(result: Result) -> bool:
    if result.error_kind:
        return result.error_kind in ("network", "timeout")
    return bool(_NETWORK.search((result.error or "")[:300]))


def feature_of(result: Result) -> str | None:
    return result.dimensions.get("feature", result.category)


def grouped(
    items: Sequence[Item], key: Callable[[Item], str | None]
) -> dict[str | None, list[Item]]:
    """The largest group first."""
    groups: dict[str | None, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0] or "")))
