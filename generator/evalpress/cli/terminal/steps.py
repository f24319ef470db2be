"""One result as `show --case` prints it: its texts, steps, checks and history."""

from collections.abc import Iterator

from evalpress import urls, views
from evalpress.analysis.call_format import arguments_line, value_text
from evalpress.analysis.calls import answers_with_steps, timeline_steps
from evalpress.analysis.differences import between_results, between_setups, short_commit
from evalpress.analysis.documents import documents_of
from evalpress.analysis.outcome import Outcome
from evalpress.analysis.streaks import streak_of
from evalpress.analysis.summary import Summary
from evalpress.cli.terminal.console import out, printable
from evalpress.cli.terminal.differences import difference_lines
from evalpress.cli.terminal.layout import counted, for_console, one_line
from evalpress.errors import UserError, did_you_mean
from evalpress.i18n import ENGLISH
from evalpress.phrases import say
from evalpress.schema import Answer, Media, Result, Step

_LONGEST = 100
_VERDICTS = {True: "pass", False: "FAIL", None: "undecided"}


def find_case(run: views.Run, case: str) -> Outcome:
    """Return the case of that name, today's or the stored one."""
    outcomes = run.summary.outcomes
    stored = {outcome.stored_id: outcome for outcome in outcomes.values()}
    outcome = outcomes.get(case) or stored.get(case)
    if outcome is None:
        hint = did_you_mean(case, outcomes) or "`evalpress show --json` lists its cases."
        raise UserError(f"the run {run.id} has no case {case!r}", fix=hint)
    return outcome


def print_result(run: views.Run, outcome: Outcome, *, full: bool) -> None:
    result = run.catalog.result(run.summary, outcome)
    out(for_console(f"{one_line(outcome.id, _LONGEST)}: {result.status}"), bold=True)
    for line in (*_lines(result, full), *_history(run, outcome, result, full)):
        out(for_console(line))
    out(f"\nPage: {urls.result(run.summary.run, result.id, run.catalog.config)}")


def _lines(result: Result, full: bool) -> Iterator[str]:
    texts = {
        "Question": result.input,
        "Expected": result.expected,
        "Answer": result.output,
        "Error": result.error,
        "Withheld": ", ".join(result.withheld),
    }
    for title, text in texts.items():
        if text:
            yield f"{title}: {_text(text, full)}"
    for media in result.attachments:
        yield f"Attachment: {_media(media)}"
    for number, part in enumerate(answers_with_steps(result), 1):
        title = "Steps" if part is result else f"Steps of turn {number}"
        yield from _steps(title, part, result, full)
    for number, attempt in enumerate(result.attempts if full else (), 1):
        yield from _steps(f"Steps of try {number} ({attempt.status})", attempt, result, full)
    if result.context:
        yield from ("", "Retrieved documents")
    for document in documents_of(result):
        score = "" if document.score is None else f"  ({ENGLISH.number(document.score)})"
        yield f"  {document.rank:>3}  {one_line(document.name, _LONGEST)}{score}"
        if full and document.text:
            yield f"{'':<20}{_text(document.text, full)}"
    if result.all_checks():
        yield from ("", "Checks")
    for check in result.all_checks():
        place = f" (step {check.step})" if check.step and result.steps_not_kept is None else ""
        message = f": {_text(say(check.message), full)}" if check.message else ""
        yield f"  {_VERDICTS[check.passed]}  {one_line(say(check.label), _LONGEST)}{place}{message}"


def _history(run: views.Run, outcome: Outcome, result: Result, full: bool) -> Iterator[str]:
    """Since when it fails, and what differs from its last pass, or else from the previous run."""
    catalog, summary = run.catalog, run.summary
    timeline = catalog.timeline(summary)
    base, title = timeline.previous(summary), "the previous run"
    streak = streak_of(timeline, summary, outcome.id)
    if outcome.flaky:
        yield from ("", "Flaky: it failed, then passed when asked again.")
    if streak and (streak.last_pass or streak.failures > 1):
        yield ""
        yield f"Failing since {_when(streak.first)} ({counted(streak.failures, 'run')})."
    if streak and streak.last_pass:
        yield f"It last passed on {_when(streak.last_pass)}."
        base, title = streak.last_pass, "the last run in which it passed"
    if base and (was := base.outcomes.get(outcome.id)):
        setups = between_setups(base, summary, catalog.config)
        found = between_results(setups, catalog.result(base, was), result, catalog.config)
        yield from ("", f"What differs from {title}, {base.id}")
        yield from (f"  {line}" for line in difference_lines(found, full=full))


def _when(summary: Summary) -> str:
    moment, commit = f"{summary.started_at:%Y-%m-%d %H:%M} UTC", summary.run.commit
    return f"{moment}, commit {one_line(short_commit(commit), 24)}" if commit else moment


def _steps(title: str, answer: Answer, result: Result, full: bool) -> Iterator[str]:
    steps = timeline_steps(answer)
    if not steps and answer.steps_not_kept is None:
        return
    yield from ("", title)
    if answer.steps_not_kept is not None:
        why = "are withheld" if "output" in result.withheld else "were not kept"
        yield f"  The agent's steps ({answer.steps_not_kept}) {why}."
    for number, step in enumerate(steps, 1):
        lines = list(_step(step, full)) or ["(withheld)" if result.withheld else "(empty)"]
        speaker = f"{one_line(step.agent, 30)}/{step.role}" if step.agent else step.role
        yield f"  {number:>3}  {speaker:<9}  {lines[0]}"
        yield from (f"{'':<18}{line}" for line in lines[1:])
    if answer.stop_reason:
        yield f"  Stopped: {_text(answer.stop_reason, full)}"


def _step(step: Step, full: bool) -> Iterator[str]:
    for part in step.parts:
        if part.media:
            yield _media(part.media)
        elif part.kind == "reasoning":
            yield f"(reasoning) {_text(part.text or 'redacted', full)}"
        elif part.text:
            yield _text(part.text, full)
    for call in step.calls:
        line = f"{one_line(call.name, 60)}({_text(arguments_line(call), full)})"
        yield line if call.latency_ms is None else f"{line}  {ENGLISH.duration(call.latency_ms)}"
        if call.error is not None:
            yield f"  error: {_text(call.error, full)}"
        if call.result is not None:
            yield f"  -> {_text(value_text(call.result), full)}"
        if call.cut:
            yield f"  ({ENGLISH.number(call.cut)} more characters were not stored)"
        yield from (f"  -> {_media(media)}" for media in call.media)


def _media(media: Media) -> str:
    name = one_line(media.name or media.media_type or "file", 60)
    return f"[{name}]" if media.is_stored else f"[{name}: {say(media.omitted) or 'not stored'}]"


def _text(text: str, full: bool) -> str:
    if not full:
        return one_line(text, _LONGEST)
    return f"\n{'':<20}".join(printable(line) for line in text.splitlines())
