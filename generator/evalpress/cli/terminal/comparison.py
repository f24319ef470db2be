"""A comparison as `compare` prints it."""

from collections.abc import Iterator
from functools import partial

from evalpress.analysis.comparison import MOVES, Comparison
from evalpress.analysis.differences import Differences
from evalpress.analysis.measures import PASS_RATE
from evalpress.analysis.score_format import ScoreFormat
from evalpress.cli.terminal.console import out
from evalpress.cli.terminal.differences import difference_lines
from evalpress.cli.terminal.layout import for_console, one_line, table
from evalpress.i18n import ENGLISH
from evalpress.phrases import say
from evalpress.scoring.meaning import config_line

_VERDICT_LISTS, _SCORE_LISTS = ("fixed", "broken"), ("improved", "worsened")
_LEFT_OUT = ("added", "removed", "edited", "rechecked", "errored", "skipped")
_MOST_NAMED = 8
_TESTS = {"mcnemar": "exact McNemar test", "permutation": "paired permutation test"}


def print_comparison(found: Comparison, differences: Differences) -> None:
    for line in _lines(found):
        out(for_console(line))
    out("\nWhat differs from A to B", bold=True)
    for line in difference_lines(differences):
        out(for_console(f"  {line}"))


def _lines(found: Comparison) -> Iterator[str]:
    runs = {"A": found.before, "B": found.after}
    yield from table([(name, run.id, one_line(str(run.series), 60)) for name, run in runs.items()])
    yield ""
    if found.delta is not None:
        yield _change(found)
    yield f"{_facts(found)} {_verdict(found)}".lstrip()
    names: tuple[str, ...] = _VERDICT_LISTS + _SCORE_LISTS + _LEFT_OUT
    if found.after.spending(found.key):
        names = _SCORE_LISTS + _LEFT_OUT
    elif found.key == PASS_RATE:  # improved and worsened would only repeat fixed and broken
        names = _VERDICT_LISTS + _LEFT_OUT
    if rows := [_cases(found, name) for name in names if getattr(found, name)]:
        yield ""
        yield from table(rows, right={1})


def _facts(found: Comparison) -> str:
    """What happened to the verdicts, where the test's own verdict would say nothing of it."""
    if found.verdict != "unclear":
        return ""
    if found.after.spending(found.key) or not (found.broken or found.fixed):
        return ""
    fixed = "1 was fixed" if len(found.fixed) == 1 else f"{len(found.fixed)} were fixed"
    if not found.broken:
        return f"{fixed}, and none broke."
    known = f" ({len(found.broken_known)} known)" if found.broken_known else ""
    return f"{len(found.broken)} broke{known}, and {fixed if found.fixed else 'none was fixed'}."


def _change(found: Comparison) -> str:
    measure = found.after.measure(found.key)
    scores = ScoreFormat()
    spell, signed = partial(scores.amount, like=measure), partial(scores.signed, like=measure)
    line = f"{one_line(found.key or '', 40)}: {spell(found.was)} to {spell(found.now)}"
    if found.shared:
        line += ENGLISH.ngettext(
            " on %(num)s shared case", " on %(num)s shared cases", found.shared
        )
    line += f", {signed(found.delta or 0)}"
    if measure and measure.kind == "share":
        line += " percentage points"
    if found.interval:
        line += f" (95% interval {signed(found.interval[0])} to {signed(found.interval[1])})"
    return line


def _verdict(found: Comparison) -> str:
    if found.reason or found.test is None or found.p_value is None:
        return f"{found.verdict.capitalize()}. {say(found.reason)}"
    evidence = f"{ENGLISH.p_value(found.p_value)}, {_TESTS[found.test]}".replace("\xa0", " ")
    if found.is_too_few:
        return f"Unclear: too few cases changed to tell the overall score from noise ({evidence})."
    if found.verdict == "unclear":
        return f"Unclear: the difference is within noise ({evidence})."
    if found.assumed:
        advice = 'Its direction is not known. To state it, put "lower" or "higher" in the config:'
        lines = (
            f"From A to B it {found.verdict} ({evidence}).",
            advice,
            config_line(found.key or ""),
        )
        return "\n".join(lines)
    return f"B is {found.verdict} than A ({evidence})."


def _cases(found: Comparison, name: str) -> tuple[str, str, str]:
    cases = getattr(found, name)
    if found.assumed:
        name = MOVES.get(name, name)
    named = ", ".join(one_line(case, 40) for case in cases[:_MOST_NAMED])
    label = f"{name} (left out)" if name in _LEFT_OUT else name
    if len(cases) > _MOST_NAMED:
        named += ", …"
    return label, str(len(cases)), named
