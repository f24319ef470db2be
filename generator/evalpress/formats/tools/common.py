"""What the readers do alike once they have their results."""

import math
import re
from collections.abc import Iterable
from datetime import datetime

from evalpress.errors import UserError
from evalpress.files.source import Source
from evalpress.files.values import mean
from evalpress.formats.base import Reading
from evalpress.formats.cases import check_figure, grouped
from evalpress.formats.homemade import HOMEMADE_FORMATS
from evalpress.formats.tools.node import Node, total_count
from evalpress.schema import Answer, Draft, Result, Scorer, Status, digest
from evalpress.scoring.repeats import merge_repeats

# pytest numbers the parameters that it can't print: `test_chat[test_case0]`.
NUMBERED_PARAMETER = re.compile(r"^([^\[]*+)\[(?:[A-Za-z_]*\d+|.*-[A-Za-z_]+\d+)\]$")
SHARE = (0.0, 1.0)
NO_DIRECTION = Scorer(direction="none")
_MOST_TASKS_IN_NAME = 3

# The keys of a tool's configuration that shape an answer. The others may hold credentials.
GENERATION = (
    *("temperature", "top_p", "top_k", "min_p", "seed", "do_sample", "num_beams", "best_of"),
    *("max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens", "max_gen_toks"),
    *("frequency_penalty", "presence_penalty", "repetition_penalty", "stop", "stop_seqs"),
    *("stop_sequences", "reasoning", "reasoning_effort", "reasoning_tokens", "thinking"),
    *("verbosity", "response_format", "tools", "tool_choice", "parallel_tool_calls"),
    *("system_message", "system_prompt", "instructions"),
)


def merged(results: Iterable[Result]) -> list[Result]:
    """One case an id, for tools where a repeated id is another try."""
    return [merge_repeats(tries) for tries in grouped(results, lambda r: r.id).values()]


def verdict(passed: bool | None) -> Status:
    if passed is None:
        return "unscored"
    return "pass" if passed else "fail"


def set_tokens(
    answer: Answer,
    sent: int | None,
    received: int | None,
    total: int | None = None,
    *,
    cached: int | None = None,
    cache_written: int | None = None,
    reasoning: int | None = None,
) -> None:
    """Record usage, with cached tokens among those sent and reasoning among those received.

    Providers differ on whether they count those two apart, and the total shows which they did.
    """
    if not sent and not received:
        answer.total_tokens = total or None
        return
    in_cache = (cached or 0) + (cache_written or 0)
    uncounted = max((total or 0) - (sent or 0) - (received or 0), 0)
    if reasoning and reasoning <= uncounted and uncounted != in_cache:
        received = (received or 0) + reasoning
        uncounted -= reasoning
    if in_cache and in_cache <= uncounted:
        sent = (sent or 0) + in_cache
        uncounted -= in_cache
    answer.input_tokens, answer.output_tokens = sent, received
    if cached and cached <= (sent or 0):
        answer.cached_tokens = cached
    if reasoning and reasoning <= (received or 0):
        answer.reasoning_tokens = reasoning
    if uncounted:
        answer.total_tokens = total


def add_openai_usage(answer: Answer, usages: list[Node]) -> None:
    """Record the sum of some calls' `usage`, as the chat protocol writes it."""

    set_tokens(
        answer,
        total_count(usage["prompt_tokens"] for usage in usages),
        total_count(usage["completion_tokens"] for usage in usages),
        total_count(usage["total_tokens"] for usage in usages),
        cached=total_count(usage["prompt_tokens_details"]["cached_tokens"] for usage in usages),
        reasoning=total_count(
            one["completion_tokens_details"]["reasoning_tokens"] for one in usages
        ),
    )


def read_as_homemade(source: Source, reading: Reading) -> list[Draft]:
    """Read a file whose columns the user chose, or named with `--map`."""
    for format in HOMEMADE_FORMATS:
        if format.detect(source):
            return format.read(source, reading)
    raise UserError("is neither JSON nor a table", fix="Export it again.")


def suite_name(tasks: Iterable[str]) -> str | None:
    """Return a name that is the same for every run of just these tasks."""
    names = sorted(set(tasks))
    if len(names) > _MOST_TASKS_IN_NAME:
        return f"{names[0]}+{len(names) - 1}-{digest(names)[:6]}"
    return "+".join(names) or None


def earliest(times: Iterable[Node], reading: Reading) -> datetime | None:
    return min(filter(None, (reading.moment(time.value) for time in times)), default=None)


def metric_names(cases: Iterable[Result]) -> list[str]:
    return list(dict.fromkeys(name for case in cases for name in case.metrics))


def scale_of(name: str, cases: Iterable[Result]) -> tuple[float, float] | None:
    """From 0 to 1, unless the values say otherwise."""
    values = [case.metrics[name] for case in cases if name in case.metrics]
    return SHARE if values and all(0 <= value <= 1 for value in values) else None


def success_rate(cases: Iterable[Result]) -> float | None:
    """As the tools count it: over the answered cases, with a repeated one worth its mean."""
    judged = (case for case in cases if case.status in ("pass", "fail"))
    return mean(case.score if case.max else float(case.status == "pass") for case in judged)


def agrees(measured: float | None, reported: float) -> bool:
    return measured is not None and math.isclose(measured, reported, abs_tol=1e-6)


def keep_reported(draft: Draft, name: str, reported: float) -> None:
    """Store the tool's own total. If the cases' mean differs, their metric becomes `name/cases`."""
    draft.metrics[name] = reported
    if not agrees(mean(case.metrics.get(name) for case in draft.cases), reported):
        for case in draft.cases:
            if name in case.metrics:
                case.metrics[f"{name}/cases"] = case.metrics.pop(name)
                draft.scorers[f"{name}/cases"] = draft.scorers.get(name, Scorer())


def lead_with(draft: Draft, name: str, measured: float | None) -> None:
    """Make the tool's total the headline, unless the pass rate is that same number."""
    reported = draft.metrics[name]
    if agrees(success_rate(draft.cases), reported):
        return
    draft.headline = name
    if measured is not None:
        check_figure(draft, name, reported, measured)
