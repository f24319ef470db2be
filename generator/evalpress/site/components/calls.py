"""Tool calls on a page: two results' side by side, and a run's by tool."""

from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlencode

from evalpress import stats, urls
from evalpress.analysis.call_format import arguments_line
from evalpress.analysis.calls import (
    CallChange,
    CallPair,
    PlacedCall,
    ToolUsage,
    align_calls,
    calls_of_every_try,
    placed_calls,
    records_outcomes,
    tool_usage,
)
from evalpress.analysis.difference_format import from_first_difference
from evalpress.analysis.measures import share_of
from evalpress.analysis.score_format import ScoreFormat
from evalpress.analysis.summary import Summary
from evalpress.schema import Result, Run
from evalpress.site.components.lists import RunLists
from evalpress.site.components.tables import Figure, Table, TableRow
from evalpress.site.context import Site
from evalpress.site.text.excerpt import excerpt

MOST_TOOLS = 200
_SAME_BEFORE_FORK = 2  # rows kept for context
_LONGEST_ARGUMENTS, _SHARED_START = 120, 30


class ShownCall(NamedTuple):
    name: str
    arguments: str
    error: str | None
    step: int
    turn: int | None


class CallRow(NamedTuple):
    before: ShownCall | None
    after: ShownCall | None
    change: CallChange


@dataclass(frozen=True)
class CallComparison:
    counts: tuple[int | None, int | None]  # of each side's calls; None where not recorded
    fork: CallRow | None = None  # where they part ways
    next_calls: CallRow | None = None  # what each side called next from there
    rows: tuple[CallRow, ...] = ()
    same_before: int = 0  # rows left out at the start
    more: int = 0  # and at the end
    names_only: bool = False
    of_repeats: bool = False  # a side is one of several tries


@dataclass(frozen=True)
class ToolsPanel:
    table: Table
    calls: int
    callers: int  # cases with a call
    unrecorded: int  # cases whose calls are not known
    of_repeats: bool
    records_outcomes: bool
    lists: RunLists


def compare_calls(before: Result, after: Result, most: int) -> CallComparison | None:
    """Return up to `most` rows from where the calls part ways. None if neither side called."""
    old, new = placed_calls(before), placed_calls(after)
    if not old and not new:
        return None
    counts = (None if old is None else len(old)), (None if new is None else len(new))
    alignment = align_calls(before, after)
    if alignment is None:
        is_withheld = before.withheld or after.withheld
        return None if is_withheld else CallComparison(counts)
    fork, of_repeats = alignment.fork, bool(before.attempts or after.attempts)
    if fork is None:
        return CallComparison(counts, names_only=alignment.names_only, of_repeats=of_repeats)
    start = max(fork - _SAME_BEFORE_FORK, 0)
    rows = tuple(map(_row, alignment.pairs[start : fork + most]))
    more = len(alignment.pairs) - start - len(rows)
    return CallComparison(
        counts=counts,
        fork=rows[fork - start],
        next_calls=_row(alignment.next_calls(fork)),
        rows=rows,
        same_before=start,
        more=more,
        names_only=alignment.names_only,
        of_repeats=of_repeats,
    )


def of_run(site: Site, summary: Summary, run: Run) -> ToolsPanel | None:
    tools = tool_usage(run.cases)
    if not tools:
        return None
    gettext, knows_errors = site.language.gettext, records_outcomes(run.cases)
    lists = RunLists(site, summary, "tools", gettext("Tools"), _errors)
    rows = [_tool_row(lists, summary, tool, knows_errors) for tool in tools[:MOST_TOOLS]]
    columns = [
        gettext("Calls"),
        gettext("Cases"),
        gettext("Errors"),
        gettext("Median time"),
        gettext("Total time"),
    ]
    table = Table(gettext("Tools"), gettext("Tool"), columns, rows, len(tools) - len(rows))
    return ToolsPanel(
        table=table.trimmed(),
        calls=sum(tool.calls for tool in tools),
        callers=len({case for tool in tools for case in tool.callers}),
        unrecorded=sum(r.status != "skipped" and placed_calls(r) is None for r in run.cases),
        of_repeats=any(result.attempts for result in run.cases),
        records_outcomes=knows_errors,
        lists=lists,
    )


def _row(pair: CallPair) -> CallRow:
    """Long arguments that start alike are shown from where they differ."""
    old = arguments_line(pair.before.call, sort=True) if pair.before else ""
    new = arguments_line(pair.after.call, sort=True) if pair.after else ""
    if pair.change != "same" and max(len(old), len(new)) > _LONGEST_ARGUMENTS:
        old, new = from_first_difference(old, new, _SHARED_START)
    return CallRow(_shown(pair.before, old), _shown(pair.after, new), pair.change)


def _shown(placed: PlacedCall | None, arguments: str) -> ShownCall | None:
    if placed is None:
        return None
    call = placed.call
    error = None if call.error is None else excerpt(call.error, 40)
    line = excerpt(arguments, _LONGEST_ARGUMENTS)
    return ShownCall(excerpt(call.name, 60), line, error, placed.step, placed.turn)


def _tool_row(lists: RunLists, summary: Summary, tool: ToolUsage, knows_errors: bool) -> TableRow:
    language = lists.site.language
    callers_url = f"{urls.run(summary.run)}?{urlencode({'tool': tool.name})}#cases"
    errors = median = total = Figure()
    if knows_errors:
        url = lists.link(list(tool.failed_in.values()), tool.name, language.gettext("Errors"))
        share = ScoreFormat(language).value(share_of("errors", tool.errors, tool.calls))
        errors = Figure(language.number(tool.errors), url, share if tool.errors else "")
    if tool.times:
        timed = ""
        if len(tool.times) < tool.calls:
            timed = language.ngettext("%(num)s call", "%(num)s calls", len(tool.times))
        median = Figure(language.duration(stats.percentile(tool.times, 50)), None, timed)
        total = Figure(language.duration(sum(tool.times)), None, timed)
    calls = Figure(language.number(tool.calls))
    callers = Figure(language.number(len(tool.callers)), callers_url)
    return TableRow(Figure(tool.name), [calls, callers, errors, median, total])


def _errors(result: Result) -> str:
    failed = [call for call in calls_of_every_try(result) if call.error is not None]
    said = dict.fromkeys(f"{call.name}: {excerpt(call.error, 80)}" for call in failed[:10])
    return excerpt(" · ".join(said), 240)
