"""Several tries at one case make one result: repeats are never more cases."""

from collections.abc import Sequence
from statistics import fmean

from evalpress.files.values import mean, total
from evalpress.schema import Attempt, Result, Status, Turn

_WORST_FIRST: tuple[Status, ...] = ("fail", "error", "pass", "unscored", "skipped")
_OF_ONE_TRY = ("steps", "steps_not_kept", "tool_calls", "output_media", "stop_reason")
SUMMED = (
    *("input_tokens", "cached_tokens", "output_tokens", "reasoning_tokens", "total_tokens"),
    *("cost", "retries"),
)


def as_attempt(result: Result) -> Attempt:
    fields = {name: value for name, value in vars(result).items() if name in Attempt.model_fields}
    fields["before_suite"] = {k: v for k, v in result.before_suite.items() if k in fields}
    steps = [step for turn in result.turns for step in turn.steps]
    if steps and result.steps in ([], steps):
        fields["steps"] = steps
        fields["turn_steps"] = [len(turn.steps) for turn in result.turns]
    return Attempt(**fields, turn_outputs=[turn.output for turn in result.turns])


def split_repeats(result: Result) -> list[Result]:
    """Return a result for each attempt, as it would be had that been the only try."""
    has_records = any(turn.tool_calls is not None for turn in result.turns)
    alike = [attempt for attempt in result.attempts if attempt.output == result.output]
    alike = [
        attempt for attempt in alike if attempt.steps in ([], result.steps) or not result.steps
    ]
    shown = min(alike, key=lambda attempt: attempt.status != result.status, default=None)
    tries = []
    for attempt in result.attempts:
        fields = {**vars(attempt), "attempts": []}
        del fields["turn_outputs"], fields["turn_steps"]
        if attempt is shown:  # a source may keep these for the shown try alone
            for name in _OF_ONE_TRY:
                if fields[name] is None or (fields[name] == [] and name != "tool_calls"):
                    del fields[name]
        is_alike = attempt.output == result.output and not has_records
        if not (attempt is shown or is_alike):
            fields["turns"] = _turns_of(attempt, result.turns)
        tries.append(result.model_copy(update=fields))
    return tries


def _turns_of(attempt: Attempt, asked: Sequence[Turn]) -> list[Turn]:
    turns, start = [], 0
    sizes = attempt.turn_steps or [0] * len(asked)
    for turn, output, size in zip(asked, attempt.turn_outputs, sizes, strict=False):
        steps = attempt.steps[start : start + size]
        turns.append(Turn(input=turn.input, expected=turn.expected, output=output, steps=steps))
        start += size
    return turns


def merge_repeats(tries: Sequence[Result]) -> Result:
    """The case passes if every try did, shows its worst try, and scores the mean of them all."""
    if len(tries) == 1:
        return tries[0]
    merged = min(tries, key=lambda one: _WORST_FIRST.index(one.status)).model_copy(deep=True)
    merged.attempts = [as_attempt(one) for one in tries]
    # A try that failed to run may lack these, and a case may be withheld by them.
    merged.tags = list(dict.fromkeys(tag for one in (merged, *tries) for tag in one.tags))
    merged.category = next((one.category for one in (merged, *tries) if one.category), None)
    names = dict.fromkeys(name for one in tries for name in one.metrics)
    merged.metrics = {n: fmean(t.metrics[n] for t in tries if n in t.metrics) for n in names}
    merged.latency_ms = mean(one.latency_ms for one in tries)
    # Over the same tries as the latency, or the first token could come after the last.
    timed = [one for one in tries if one.latency_ms is not None] or tries
    firsts = [one.first_token_ms for one in timed]
    merged.first_token_ms = None if None in firsts else mean(firsts)
    for name in SUMMED:
        setattr(merged, name, total(getattr(one, name) for one in tries))
    judged = [one for one in tries if one.status in ("pass", "fail", "error")]
    if (most := mean(one.max for one in tries)) is not None:
        merged.max = most
        merged.score = mean(0.0 if one.status == "error" else one.score for one in tries)
    elif 0 < sum(one.status == "pass" for one in judged) < len(judged):
        merged.score, merged.max = fmean(one.status == "pass" for one in judged), 1.0
    return merged
