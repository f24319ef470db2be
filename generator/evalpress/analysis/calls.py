"""An agent's tool calls: counted by tool, and aligned against those of another result."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest
from statistics import fmean
from typing import Literal, NamedTuple

from evalpress.privacy.names import MASK
from evalpress.schema import Answer, Result, Step, ToolCall, digest

# `failure`: the same call worked on one side and failed on the other.
CallChange = Literal["same", "failure", "arguments", "tool", "removed", "added"]


class PlacedCall(NamedTuple):
    call: ToolCall
    step: int  # counted from 1; where only the calls were recorded, each is a step
    turn: int | None = None  # counted from 1, where each turn has its own steps


class CallPair(NamedTuple):
    before: PlacedCall | None
    after: PlacedCall | None
    change: CallChange


@dataclass(frozen=True)
class Alignment:
    pairs: list[CallPair]
    names_only: bool  # one side recorded no arguments, so they were not compared

    @property
    def fork(self) -> int | None:
        """The index of the pair at which the two sides part ways; None if they never do."""
        return next((n for n, pair in enumerate(self.pairs) if pair.change != "same"), None)

    def next_calls(self, fork: int) -> CallPair:
        """Return what each side called next. Where one has a call more, the other went on."""
        rest = self.pairs[fork:]
        old = next((pair.before for pair in rest if pair.before), None)
        new = next((pair.after for pair in rest if pair.after), None)
        return CallPair(old, new, rest[0].change)


@dataclass
class ToolUsage:
    name: str
    calls: int = 0
    errors: int = 0
    times: list[float] = field(default_factory=list)  # of the calls that record one
    callers: dict[str, Result] = field(default_factory=dict)  # by stored id
    failed_in: dict[str, Result] = field(default_factory=dict)


def answers_with_steps(answer: Answer) -> Sequence[Answer]:
    """Return its turns if they hold all of its steps and calls, and else the answer itself."""
    if not isinstance(answer, Result) or not answer.turns or answer.steps_not_kept is not None:
        return [answer]
    turns = answer.turns
    if all(turn.step_count() is None and turn.tool_calls is None for turn in turns):
        return [answer]
    has_steps = not answer.steps or len(answer.steps) == sum(len(turn.steps) for turn in turns)
    has_calls = len(answer.tool_calls or ()) <= sum(len(turn.tool_calls or ()) for turn in turns)
    return turns if has_steps and has_calls else [answer]


def placed_calls(answer: Answer) -> list[PlacedCall] | None:
    """Return the evaluated agent's calls, in order; None if they were not recorded."""
    parts = answers_with_steps(answer)
    if all(part.tool_calls is None for part in parts):
        return None
    placed = []
    for position, part in enumerate(parts, 1):
        turn = None if part is answer else position
        for number, step in enumerate(timeline_steps(part), 1):
            if step.role == "assistant":
                placed += [PlacedCall(call, number, turn) for call in step.calls]
    return placed


def timeline_steps(answer: Answer) -> list[Step]:
    """Return its steps. Calls that were recorded apart from any step become a step each."""
    if not answer.tool_calls or answer.calls_in_steps():
        return answer.steps
    return [*answer.steps, *(Step(role="assistant", calls=[call]) for call in answer.tool_calls)]


def steps_taken(answer: Answer) -> int | None:
    """Return the agent's steps, summed over its turns; None if they were not recorded."""
    counts = [part.step_count() for part in answers_with_steps(answer)]
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def mean_steps(result: Result) -> float | None:
    """Return the steps that a case took, averaged over its tries."""
    known = [count for count in map(steps_taken, _tries(result)) if count is not None]
    return fmean(known) if known else None


def calls_of_every_try(result: Result) -> list[ToolCall]:
    """Return the evaluated agent's calls, those of one try after those of the other."""
    return [placed.call for one in _tries(result) for placed in placed_calls(one) or ()]


def steps_key(result: Result) -> str | None:
    """Return a hash that is equal for the same calls, failures and number of steps."""
    placed, count = placed_calls(result), steps_taken(result)
    if placed is None and count is None:
        return None
    calls = [(_signature(one.call), one.call.error is None) for one in placed or ()]
    return digest(calls, count)[:12]


def calls_key(result: Result) -> str | None:
    """Return hashes of the calls' names, arguments and failures, each empty if not recorded."""
    placed = placed_calls(result)
    if placed is None:
        return None
    calls = [one.call for one in placed]
    names, arguments, failures = digest([call.name for call in calls])[:8], "", ""
    if _has_arguments(placed):
        arguments = digest([_signature(call) for call in calls])[:8]
    if all(call.result is not None or call.error is not None for call in calls):
        failures = digest([call.error is None for call in calls])[:8]
    return f"{names}:{arguments}:{failures}"


def results_key(result: Result) -> str | None:
    """Return a hash of what the calls returned; None unless each call says."""
    returned = []
    for placed in placed_calls(result) or ():
        key = "error" if placed.call.error is not None else _returned(placed.call)
        if key is None:
            return None
        returned.append(key)
    return digest(returned)[:8] if returned else None


def first_other_result(alignment: Alignment) -> CallPair | None:
    """Return the first call that returned something else, while both sides still called alike."""
    for pair in alignment.pairs[: alignment.fork]:
        if pair.before and pair.after:
            old, new = _returned(pair.before.call), _returned(pair.after.call)
            if old and new and old != new:
                return pair
    return None


def _returned(call: ToolCall) -> str | None:
    """None for a call that failed, and for a result that was not kept or is withheld."""
    if call.error is not None or call.result == MASK or (call.result is None and not call.media):
        return None
    return digest(result_text(call), [one.hash or one.url for one in call.media])


def result_text(call: ToolCall) -> str:
    """Return the call's result as text, with an object's keys in one order."""
    if isinstance(call.result, str):
        return call.result.strip()
    return json.dumps(call.result, ensure_ascii=False, sort_keys=True)


def has_calls(key: str | None) -> bool:
    """Return whether a `calls_key` is that of one call or more."""
    return key is not None and not key.startswith(digest([])[:8])


def tool_usage(results: Iterable[Result]) -> list[ToolUsage]:
    """Return each tool's calls over every try of these results, the most called first."""
    tools: dict[str, ToolUsage] = {}
    for result in results:
        for call in calls_of_every_try(result):
            if call.name not in tools:
                tools[call.name] = ToolUsage(call.name)
            tool = tools[call.name]
            tool.calls += 1
            tool.callers[result.id] = result
            if call.latency_ms is not None:
                tool.times.append(call.latency_ms)
            if call.error is not None:
                tool.errors += 1
                tool.failed_in[result.id] = result
    return sorted(tools.values(), key=lambda tool: (-tool.calls, tool.name))


def records_outcomes(results: Iterable[Result]) -> bool:
    """Return whether any call says how it ended. If none does, "no errors" would be a guess."""
    for result in results:
        if any(one.step_count() is not None for one in result.answers()):
            return True
        if any(c.result is not None or c.error is not None for c in calls_of_every_try(result)):
            return True
    return False


def align_calls(before: Answer, after: Answer) -> Alignment | None:
    """Return both sides' calls, paired in order. None unless both recorded their calls.

    Identical calls are paired first, then calls of the same tool, then whatever is left.
    """
    old, new = placed_calls(before), placed_calls(after)
    if old is None or new is None:
        return None
    names_only = _has_arguments(old) != _has_arguments(new) and bool(old and new)
    pairs = [
        CallPair(one, other, _change(one, other, names_only))
        for one, other in _pair_up(old, new, by_name=names_only)
    ]
    return Alignment(pairs, names_only)


def _tries(result: Result) -> Sequence[Answer]:
    """Some sources record the steps of the shown try alone."""
    for attempt in result.attempts:
        if attempt.tool_calls is not None or attempt.step_count() is not None:
            return result.attempts
    return [result]


def _has_arguments(calls: list[PlacedCall]) -> bool:
    return any(placed.call.arguments is not None for placed in calls)


def _pair_up(
    old: list[PlacedCall], new: list[PlacedCall], *, by_name: bool
) -> list[tuple[PlacedCall | None, PlacedCall | None]]:
    from rapidfuzz.distance import Indel

    old_keys = [one.call.name if by_name else _signature(one.call) for one in old]
    new_keys = [one.call.name if by_name else _signature(one.call) for one in new]
    pairs: list[tuple[PlacedCall | None, PlacedCall | None]] = []
    old_done = new_done = 0
    # The last block is empty, and marks the end of both sides.
    for old_start, new_start, size in Indel.editops(old_keys, new_keys).as_matching_blocks():
        old_gap, new_gap = old[old_done:old_start], new[new_done:new_start]
        if by_name or not (old_gap and new_gap):
            pairs += zip_longest(old_gap, new_gap)
        else:
            pairs += _pair_up(old_gap, new_gap, by_name=True)
        old_done, new_done = old_start + size, new_start + size
        pairs += zip(old[old_start:old_done], new[new_start:new_done], strict=True)
    return pairs


def _change(before: PlacedCall | None, after: PlacedCall | None, names_only: bool) -> CallChange:
    if before is None:
        return "added"
    if after is None:
        return "removed"
    old, new = before.call, after.call
    if old.name != new.name:
        return "tool"
    if not names_only and _signature(old) != _signature(new):
        return "arguments"
    for failed, other in ((old, new), (new, old)):
        if failed.error is not None and other.error is None and other.result is not None:
            return "failure"
    return "same"


def _signature(call: ToolCall) -> str:
    """The same for arguments in another order, written as JSON text, or with 42.0 for 42."""
    arguments = call.arguments
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    normal_form = _kept_normal_form if len(text) < _LONGEST_KEPT else _normal_form
    return f"{call.name}\0{normal_form(text)}"


def _normal_form(text: str) -> str:
    with suppress(ValueError, RecursionError):
        return json.dumps(json.loads(text, parse_float=_plain_number) or None, sort_keys=True)
    return text


# Each call is compared several times, and most recur from run to run.
_LONGEST_KEPT = 1000
_kept_normal_form = lru_cache(maxsize=8192)(_normal_form)


def _plain_number(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number
