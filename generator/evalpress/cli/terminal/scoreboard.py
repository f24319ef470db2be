"""Runs as `list` prints them, and one run as `show` does."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evalpress import stats, urls, views
from evalpress.analysis.calls import tool_usage
from evalpress.analysis.differences import short_commit
from evalpress.analysis.measures import PASS_RATE, POINTS, Measure, measure
from evalpress.analysis.outcome import Outcome
from evalpress.analysis.summary import Summary
from evalpress.analysis.timeline import Timeline
from evalpress.catalog import Catalog
from evalpress.cli.terminal.console import out, tell
from evalpress.cli.terminal.differences import difference_lines
from evalpress.cli.terminal.layout import (
    bar,
    count,
    counted,
    for_console,
    interval,
    one_line,
    table,
    value,
)
from evalpress.i18n import ENGLISH
from evalpress.phrases import say, say_failure
from evalpress.schema import Result, Run

MOST_ROWS = 25
_TITLES = {PASS_RATE: "Pass rate", POINTS: "Points"}
_SET_ASIDE = {
    "partial": "This run was cut short or limited",
    "incomplete": "More than a tenth of this run's cases are errors",
    "incomparable": "This run's values don't fit the suite's units or scales",
    "branch": "This run is not from the main branch",
}


class Line(NamedTuple):
    text: str = ""
    colour: str | None = None
    bold: bool | None = None


def print_runs(runs: Sequence[views.Run]) -> None:
    if not runs:
        tell("There are no runs yet. Add one with `evalpress ingest FILE`.")
        return
    commit = "COMMIT" if any(run.commit for run in runs) else ""
    gate = "GATE" if any(run.gate != "undecided" for run in runs) else ""
    rows = [("RUN", "SUITE", "MODEL", "SCORE", "", commit, gate, ""), *map(_list_row, runs)]
    heading, *lines = table(rows, right={3, 4})
    out(for_console(heading), bold=True)
    out(for_console("\n".join(lines)))


def print_scoreboard(run: views.Run, *, full: bool) -> None:
    for line in _scoreboard(run.catalog, run.summary, full):
        out(for_console(line.text), fg=line.colour, bold=line.bold)


def _list_row(run: views.Run) -> tuple[str, ...]:
    notes = []
    if (origin := run.summary.run.origin) and origin.folder:
        notes.append(f"from {origin.folder}/")
    if run.headline and run.headline != PASS_RATE:
        notes.append(run.headline)
    if run.errors:
        notes.append(counted(run.errors, "error"))
    if run.judge_failures:
        notes.append(counted(run.judge_failures, "judge failure"))
    if run.set_aside:
        notes.append(f"branch {run.branch}" if run.set_aside == "branch" else run.set_aside)
    if run.superseded_by:
        notes.append("superseded")
    return (
        run.id,
        one_line(run.suite, 32),
        one_line(str(run.summary.series), 48),
        value(run.summary.headline),
        count(run.summary.headline),
        one_line(short_commit(run.commit or ""), 24),
        "" if run.gate == "undecided" else run.gate,
        ", ".join(one_line(note, 32) for note in notes),
    )


def _scoreboard(catalog: Catalog, summary: Summary, full: bool) -> Iterator[Line]:
    run, timeline = catalog.run(summary), catalog.timeline(summary)
    most = None if full else MOST_ROWS
    for section in (
        _heading(summary),
        _caveats(summary, timeline),
        _scores(summary),
        _differences(catalog, summary, full),
        _breakdown(run, summary, most),
        _losses(run, summary, most),
        _errors(run, most),
        _metrics(summary, most),
        _repeats(summary),
        _tools(run, most),
        _usage(summary),
    ):
        if lines := list(section):
            yield from [*lines, Line()]
    yield Line(f"Page: {urls.run(run)}")


def _heading(summary: Summary) -> Iterator[Line]:
    run = summary.run
    yield Line(f"{one_line(run.suite, 60)} · {one_line(summary.name, 80)}", bold=True)
    commit = run.commit and f"commit {run.commit[:7]}"
    prompt = run.prompt_version and f"prompt {run.prompt_version}"
    facts = (run.id, f"{run.started_at:%Y-%m-%d %H:%M} UTC", prompt, commit, run.branch)
    yield Line(" · ".join(one_line(fact, 80) for fact in facts if fact))


def _caveats(summary: Summary, timeline: Timeline) -> Iterator[Line]:
    if (newest := timeline.newest(summary)) is not summary:
        yield Line(f"These answers were scored again in {newest.id}.", "yellow")
    if summary.set_aside:
        yield Line(f"{_SET_ASIDE[summary.set_aside]}, so it sets no baseline or rank.", "yellow")
    for notice in summary.run.notices:
        yield Line(one_line(say(notice), 400), "yellow")


def _scores(summary: Summary) -> Iterator[Line]:
    keys = dict.fromkeys((summary.headline_key, POINTS, PASS_RATE))
    rows = [
        (_title(m.key, summary), bar(_filled(m, summary)), count(m), value(m), interval(m))
        for key in keys
        if key and (m := summary.measures.get(key))
    ]
    for place, line in enumerate(table(rows, right={2, 3})):
        yield Line(line, bold=place == 0)
    counts = summary.counts
    parts = []
    if PASS_RATE in summary.measures:
        parts.append(f"{counts['pass']} passed, {counts['fail']} failed")
    if counts["error"]:
        parts.append(_counted(counts["error"], "error"))
    parts += [f"{counts[status]} {status}" for status in ("skipped", "unscored") if counts[status]]
    if summary.cases:
        cases = _counted(summary.cases, "case")
        yield Line(f"{cases}: {', '.join(parts)}" if parts else cases)
    if summary.judge_failures:
        yield Line(
            f"A judge or scorer failed on {_counted(summary.judge_failures, 'case')}.", "yellow"
        )
    if not summary.outcomes:
        yield Line("The source holds only totals.")


def _differences(catalog: Catalog, summary: Summary, full: bool) -> Iterator[Line]:
    if previous := catalog.timeline(summary).previous(summary):
        yield Line(f"What differs from the previous run, {previous.id}", bold=True)
        for line in difference_lines(catalog.differences(previous, summary), full=full):
            yield Line(f"  {line}")


def _breakdown(run: Run, summary: Summary, most: int | None) -> Iterator[Line]:
    """A bar for each category or, where there are none and the cases are few, for each case."""
    key, categories = summary.headline_key, summary.by_category()
    groups: list[tuple[str, list[Outcome]]]
    if key is None or not summary.outcomes:
        return
    if len(categories) > 1:
        title = "category"
        groups = [(name or "(none)", found) for name, found in categories.items()]
    elif most is None or len(run.cases) <= most:
        cases = zip(run.cases, summary.outcomes.values(), strict=True)
        title, groups = "case", [(_name(result), [outcome]) for result, outcome in cases]
    else:
        return
    measures = [measure(key, outcomes, summary.run.scorers.get(key)) for _, outcomes in groups]
    if not any(measures):
        return
    shares = [_filled(m, summary) for m in measures]
    rows = [
        (one_line(name, 36), bar(share), count(m), value(m), _apart(outcomes))
        for (name, outcomes), m, share in zip(groups, measures, shares, strict=True)
    ]
    colours = [None if s is None else {1.0: "green", 0.0: "red"}.get(s, "yellow") for s in shares]
    lines = map(Line, table(rows[:most], right={2, 3}), colours)
    yield from _section(f"{_title(key, summary)} by {title}", list(lines), len(rows))


def _losses(run: Run, summary: Summary, most: int | None) -> Iterator[Line]:
    """Where the points went, most first, or else the cases that failed."""
    if POINTS in summary.measures:
        lost = []
        for result, outcome in zip(run.cases, summary.outcomes.values(), strict=True):
            won, possible = outcome.points or (0, 0)
            if won < possible:
                lost.append((possible - won, result))
        lost.sort(key=lambda pair: -pair[0])
        title = f"Lost {_counted(sum(points for points, _ in lost), 'point')}"
        listed = [(f"-{ENGLISH.number(points)}", result) for points, result in lost]
    else:
        title, listed = "Failed", [("", result) for result in run.cases if result.status == "fail"]
    rows = [(points, one_line(_name(result), 36), _why(result)) for points, result in listed[:most]]
    yield from _section(title, [Line(line) for line in table(rows, right={0})], len(listed))


def _errors(run: Run, most: int | None) -> Iterator[Line]:
    errors = [result for result in run.cases if result.status == "error"]
    rows = [(one_line(_name(r), 36), one_line(r.error or "", 60)) for r in errors[:most]]
    yield from _section("Errors", [Line(line) for line in table(rows)], len(errors))


def _metrics(summary: Summary, most: int | None) -> Iterator[Line]:
    others = [m for m in summary.metrics.values() if m is not summary.headline]
    rows = [(one_line(m.key, 36), value(m), count(m), interval(m)) for m in others[:most]]
    yield from _section("Metrics", [Line(line) for line in table(rows, right={1})], len(others))


def _repeats(summary: Summary) -> Iterator[Line]:
    if summary.repeats is None:
        return
    rows = [
        (rate.any_passes.key, value(rate.any_passes), rate.all_pass.key, value(rate.all_pass))
        for rate in summary.repeats.rates
    ]
    lines = table(rows, right={1, 3})
    if errors := summary.repeats.errors:
        counted_in = value(summary.repeats.with_errors)
        lines.append(
            f"Tries with an error ({errors}) are left out; with them, pass@1 is {counted_in}."
        )
    title = "Repeats (pass@k: one of k tries passes; pass^k: all do)"
    yield from _section(title, [Line(line) for line in lines], len(lines))


def _tools(run: Run, most: int | None) -> Iterator[Line]:
    tools, rows = tool_usage(run.cases), []
    for tool in tools[:most]:
        errors = _counted(tool.errors, "error") if tool.errors else ""
        time = f"median {ENGLISH.duration(stats.percentile(tool.times, 50))}" if tool.times else ""
        rows.append((one_line(tool.name, 36), _counted(tool.calls, "call"), errors, time))
    title = "Tools (`--case ID` prints a result's steps)"
    yield from _section(title, [Line(line) for line in table(rows, right={1, 2})], len(tools))


def _usage(summary: Summary) -> Iterator[Line]:
    usage = summary.usage
    if usage.timed:
        median, p95 = map(ENGLISH.duration, (usage.latency_median, usage.latency_p95))
        yield Line(f"Time: median {median}, p95 {p95}")
    if usage.steps:
        yield Line(f"Steps: {value(usage.steps)} a case ({count(usage.steps)})")
    if usage.tokens_per_case is not None:
        some = f" (n={usage.with_tokens})" if usage.with_tokens < summary.cases else ""
        yield Line(f"Tokens: {ENGLISH.number(usage.tokens_per_case, '#,##0')} a case{some}")
    if usage.cost is not None:
        cases = _counted(usage.costed, "case")
        yield Line(f"Estimated cost: {ENGLISH.money(usage.cost)} for {cases}")


def _section(title: str, lines: list[Line], total: int) -> Iterator[Line]:
    if lines:
        yield Line(title, bold=True)
    yield from (line._replace(text=f"  {line.text}") for line in lines)
    if total > len(lines):
        yield Line(f"  and {total - len(lines)} more (--full shows them)")


def _filled(score: Measure | None, summary: Summary) -> float | None:
    """How much of a bar the score fills. A number on an unknown scale gets no bar."""
    if score is None:
        return None
    if score.kind == "share":
        return score.value
    scale = summary.scorer(score.key).scale
    if scale and scale[1] > scale[0]:
        return (score.value - scale[0]) / (scale[1] - scale[0])
    values = (o.metrics.get(score.key, 0) for o in summary.outcomes.values())
    return score.value if all(0 <= v <= 1 for v in (score.value, *values)) else None


def _apart(outcomes: list[Outcome]) -> str:
    statuses = Counter(outcome.status for outcome in outcomes)
    errors = _counted(statuses["error"], "error") if statuses["error"] else None
    skipped = f"{statuses['skipped']} skipped" if statuses["skipped"] else None
    return ", ".join(filter(None, (errors, skipped)))


def _why(result: Result) -> str:
    if result.status == "error":
        return "error"
    checks = result.all_checks()
    failed = (say_failure(check) for check in checks if check.passed is False)
    return one_line("; ".join(failed), 60)


def _name(result: Result) -> str:
    return result.name or result.id


def _title(key: str, summary: Summary) -> str:
    return _TITLES.get(key) or one_line(summary.scorer(key).label or key, 36)


def _counted(number: float, noun: str) -> str:
    return f"{ENGLISH.number(number)} {noun}{'' if number == 1 else 's'}"
