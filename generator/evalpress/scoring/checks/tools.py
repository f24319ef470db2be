"""Checks of an agent's steps: which tools it called, in what order, and how that went."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from evalpress.files.values import to_text
from evalpress.phrases import phrase
from evalpress.privacy import MASK
from evalpress.schema import ToolCall
from evalpress.scoring.checks.base import Answer, Finding, Rule, quote
from evalpress.scoring.checks.values import ExpectedCall

ANY_TOOL = "*"
READ_ARGUMENTS = ("calls_in_order", "calls_exactly", "no_loops")
_USUAL_MOST_IDENTICAL = 2  # one retry is no loop
_LONGEST_CYCLE = 10


class _Call(NamedTuple):
    number: int  # among the agent's calls, from 1
    step: int | None
    record: ToolCall
    arguments: Any  # None when they were not recorded

    def failure(self, code: str, **params: object) -> Finding:
        message = phrase(f"check.{code}", call=self.number, tool=self.record.name, **params)
        return Finding(False, message, step=self.step)


def calls(answer: Answer, rule: Rule) -> Finding:
    if (made := _calls(answer)) is None:
        return Finding(None, phrase("check.calls_unknown"))
    missing = [" / ".join(group) for group in rule.value if not _named(made, group)]
    if missing:
        return Finding(False, phrase("check.not_called", any_tool=missing))
    return Finding(True, phrase("check.called", tools=_names(made)))


def never_calls(answer: Answer, rule: Rule) -> Finding:
    if (made := _calls(answer)) is None:
        return Finding(None, phrase("check.calls_unknown"))
    if called := _named(made, rule.value):
        return Finding(False, phrase("check.called", tools=_names(called)), step=called[0].step)
    return Finding(True, phrase("check.not_called", any_tool=rule.value))


def calls_in_order(answer: Answer, rule: Rule) -> Finding:
    """Other calls may lie between the expected ones."""
    if (made := _calls(answer)) is None:
        return Finding(None, phrase("check.calls_unknown"))
    expected: Sequence[ExpectedCall] = rule.value
    if len(_in_order(made, expected, accepted=(True,))) == len(expected):
        return Finding(True, phrase("check.in_order", tools=[one.name for one in expected]))
    found = _in_order(made, expected, accepted=(True, None))
    if len(found) == len(expected):
        return Finding(None, phrase("check.arguments_unknown"))

    missing, *later = expected[len(found) :]
    done = found[-1].number if found else 0
    if same_tool := _named(made[done:], [missing.name]):
        return _wrong_arguments(same_tool[0], missing)
    for call in made[:done]:
        if call not in found and _matches(call, missing):
            return call.failure("too_early", other=found[-1].record.name)
    if early := _named(made[done:], [one.name for one in later if one.name != ANY_TOOL]):
        return early[0].failure("too_early", other=missing.name)
    return _ended_without(answer, missing)


def calls_exactly(answer: Answer, rule: Rule) -> Finding:
    if (made := _calls(answer)) is None:
        return Finding(None, phrase("check.calls_unknown"))
    expected: Sequence[ExpectedCall] = rule.value
    in_doubt = False
    for call, wanted in zip(made, expected, strict=False):
        if not _named([call], [wanted.name]):
            return call.failure("other_call", wanted=wanted.name)
        matches = _matches(call, wanted)
        if matches is False:
            return _wrong_arguments(call, wanted)
        in_doubt |= matches is None
    if len(made) > len(expected):
        return made[len(expected)].failure("extra_call")
    if len(made) < len(expected):
        return _ended_without(answer, expected[len(made)])
    if in_doubt:
        return Finding(None, phrase("check.arguments_unknown"))
    if not made:
        return Finding(True, phrase("check.no_calls"))
    return Finding(True, phrase("check.in_order", tools=[call.record.name for call in made]))


def max_steps(answer: Answer, rule: Rule) -> Finding:
    taken = answer.record.step_count()
    if taken is None:
        return Finding(None, phrase("check.steps_unknown"))
    message = phrase("check.max_steps", size=taken, limit=rule.value)
    if taken <= rule.value:
        return Finding(True, message)
    numbers = [number for number, _ in answer.own_steps]
    return Finding(False, message, step=numbers[rule.value] if numbers else None)


def no_tool_errors(answer: Answer, rule: Rule) -> Finding:
    if (made := _calls(answer)) is None:
        return Finding(None, phrase("check.calls_unknown"))
    for call in made:
        if call.record.error is not None:
            return call.failure("tool_error", error=quote(call.record.error.strip()))
    # Where the config keeps no steps, the calls lose their results but keep their errors.
    was_trimmed = answer.record.steps_not_kept is not None
    has_results = any(call.record.result is not None or call.record.media for call in made)
    if made and not (has_results or was_trimmed):
        return Finding(None, phrase("check.results_unknown"))
    return Finding(True, phrase("check.no_tool_errors"))


def no_loops(answer: Answer, rule: Rule) -> Finding:
    """A loop is one call, or a cycle of calls, made too many times in a row."""
    if (made := _calls(answer)) is None:
        return Finding(None, phrase("check.calls_unknown"))
    most = _USUAL_MOST_IDENTICAL if rule.value is True else rule.value
    keys = [(call.record.name, json.dumps(call.arguments, sort_keys=True)) for call in made]
    in_doubt = False
    repeated = dict.fromkeys(range(1, _LONGEST_CYCLE + 1), 0)  # by the length of the cycle
    for place, call in enumerate(made):
        for length in repeated:
            is_repeat = place >= length and keys[place] == keys[place - length]
            repeated[length] = repeated[length] + 1 if is_repeat else 0
            if repeated[length] < length * most:
                continue
            cycle = made[place - length + 1 : place + 1]
            if any(one.arguments is None or is_masked(one.record) for one in cycle):
                in_doubt = True
            elif length == 1:
                return call.failure("loop", times=most + 1)
            else:
                return call.failure("cycle", times=most + 1, tools=_names(cycle))
    if in_doubt:
        return Finding(None, phrase("check.arguments_unknown"))
    return Finding(True, phrase("check.no_loop"))


def is_masked(call: ToolCall) -> bool:
    return MASK in (to_text(call.arguments) or "")


def _calls(answer: Answer) -> list[_Call] | None:
    """Return the evaluated agent's calls, or None if they were not recorded."""
    records = answer.record.tool_calls
    if records is None:
        return None
    steps: list[int | None] = [number for number, step in answer.own_steps for _ in step.calls]
    if len(steps) != len(records):
        steps = [None] * len(records)
    return [
        _Call(number, step, record, _parsed(record.arguments))
        for number, (step, record) in enumerate(zip(steps, records, strict=True), 1)
    ]


def _parsed(arguments: Any) -> Any:
    """Some sources keep the arguments as the JSON text that the model wrote."""
    if not isinstance(arguments, str):
        return arguments
    try:
        return json.loads(arguments or "{}")
    except (ValueError, RecursionError):
        return arguments


def _named(made: Sequence[_Call], names: Sequence[str]) -> list[_Call]:
    wanted = {name.casefold() for name in names}
    return [call for call in made if ANY_TOOL in wanted or call.record.name.casefold() in wanted]


def _names(made: Sequence[_Call]) -> list[str]:
    return list(dict.fromkeys(call.record.name for call in made))


def _in_order(
    made: Sequence[_Call], expected: Sequence[ExpectedCall], accepted: tuple[bool | None, ...]
) -> list[_Call]:
    """Return the earliest calls that match the expected ones, as far as any do."""
    found: list[_Call] = []
    for call in made:
        if len(found) < len(expected) and _matches(call, expected[len(found)]) in accepted:
            found.append(call)
    return found


def _matches(call: _Call, wanted: ExpectedCall) -> bool | None:
    """None when that depends on arguments that were not recorded, or were masked."""
    if not _named([call], [wanted.name]):
        return False
    if wanted.arguments is None or not (wanted.arguments or wanted.whole):
        return True
    if call.arguments is None:
        return None
    if _same(wanted.arguments, call.arguments, wanted.whole):
        return True
    return None if is_masked(call.record) else False


def _same(wanted: Any, given: Any, whole: bool) -> bool:
    if isinstance(wanted, dict):
        if not isinstance(given, dict) or (whole and given.keys() - wanted.keys()):
            return False
        return all(_same(value, given.get(key), whole) for key, value in wanted.items())
    if isinstance(wanted, list):
        if not isinstance(given, list) or len(given) != len(wanted):
            return False
        return all(_same(one, other, whole) for one, other in zip(wanted, given, strict=True))
    if isinstance(wanted, str) != isinstance(given, str):  # models write 42 and "42" alike
        wanted, given = _scalar(wanted), _scalar(given)
    return bool(wanted == given) and isinstance(wanted, bool) == isinstance(given, bool)


def _scalar(value: Any) -> Any:
    parsed = _parsed(value)
    return parsed if isinstance(parsed, int | float) else value


def _wrong_arguments(call: _Call, wanted: ExpectedCall) -> Finding:
    given = call.arguments
    if isinstance(given, dict) and wanted.arguments and not wanted.whole:
        given = {key: value for key, value in given.items() if key in wanted.arguments}
    texts = {"given": given, "wanted": wanted.arguments}
    return call.failure("arguments", **{k: quote(to_text(v) or "") for k, v in texts.items()})


def _ended_without(answer: Answer, missing: ExpectedCall) -> Finding:
    last = answer.own_steps[-1][0] if answer.own_steps else None
    return Finding(False, phrase("check.ended_without", tool=missing.name), step=last)
