"""This run: by category, against the one before, and each case."""

import zlib
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from pydantic_core import to_json

from evalpress import urls
from evalpress.analysis.calls import calls_of_every_try, tool_usage
from evalpress.analysis.measures import POINTS
from evalpress.analysis.outcome import Outcome
from evalpress.analysis.summary import Summary
from evalpress.export import csv_bytes, result_rows
from evalpress.phrases import say
from evalpress.schema import Result, Run, slug
from evalpress.schema.agreement import REPORTED
from evalpress.site.components import cite
from evalpress.site.components.badge import run_badge
from evalpress.site.components.calls import MOST_TOOLS
from evalpress.site.components.cases import CaseLine, case_line, oriented_score, worst_first
from evalpress.site.components.changes import (
    MOST_ON_RUN_PAGE,
    changes_since,
    kinds_of_change,
    list_files,
)
from evalpress.site.components.differences import of_baseline, of_runs
from evalpress.site.components.lists import ListPage, paginate
from evalpress.site.components.panels import panels_for
from evalpress.site.components.scores import profile, spread, spread_lists, strips
from evalpress.site.components.standing import gate_baseline
from evalpress.site.context import Site
from evalpress.site.jobs import File, Job
from evalpress.site.text.excerpt import as_facts, excerpt, title_of
from evalpress.site.wording import CHANGES, STATUSES

_PER_PAGE, _MOST_SEARCHED, _MOST_UNPACKED = 500, 20_000, 20_000
_MOST_CHECKS, _MOST_LINKS = 25, 6
# A promise of the rows.
_UNPACKING = (
    b'new Response(new Blob([Uint8Array.from(atob("%b"),c=>c.charCodeAt())]).stream()'
    b'.pipeThrough(new DecompressionStream("deflate"))).json()'
)


@dataclass(frozen=True)
class CaseRow:
    case: CaseLine
    result: Result
    change: str | None
    goodness: float | None  # its `oriented_score`
    judge_failed: bool
    tools: list[str]  # called in any try


def jobs(site: Site) -> Iterator[Job]:
    for timeline in site.suites.values():
        for summary in timeline.by_id.values():
            related = (timeline.previous(summary), *timeline.revisions(summary))
            stamps = site.stamps(summary, gate_baseline(site, summary), *related)
            inputs = stamps, [tombstone.id for tombstone in site.tombstones]
            make = partial(_pages, site, summary)
            yield Job(f"run {timeline.suite}/{summary.id}", inputs, make, summary)


def _pages(site: Site, summary: Summary) -> Iterator[File]:
    run, timeline = site.catalog.run(summary), site.timeline(summary)
    previous = timeline.previous(summary)
    changes = changes_since(site, previous, summary, MOST_ON_RUN_PAGE)
    superseded = timeline.by_id.get(run.supersedes or "")
    rescoring = changes_since(site, superseded, summary, MOST_ON_RUN_PAGE)
    yield from list_files(site, changes)
    yield from list_files(site, rescoring)
    kinds = kinds_of_change(changes.comparison) if changes else {}
    rows = []
    for outcome in worst_first(summary, summary.outcomes.values()):
        result = run.cases[outcome.place]
        line = case_line(site, summary, outcome, result)
        tools = sorted({call.name for call in calls_of_every_try(result)})
        score, change = oriented_score(summary, outcome), kinds.get(outcome.id)
        rows.append(CaseRow(line, result, change, score, outcome.judge_failed, tools))
    shared = {
        "suite": run.suite,
        "section": "runs",
        "summary": summary,
        "rescoring": rescoring,
        "categories": [name for name in summary.by_category() if name][:200],
        "change_kinds": [kind for kind in CHANGES if kind in set(kinds.values())],
        "verdict_names": {key: site.language.gettext(name) for key, name in STATUSES.items()},
        "change_names": {key: site.language.gettext(name) for key, name in CHANGES.items()},
        "tools": sorted(tool.name for tool in tool_usage(run.cases)[:MOST_TOOLS]),
        "scored": any(row.case.score for row in rows),
    }
    for sheet in paginate(rows, _PER_PAGE, partial(urls.run, run)):
        if sheet.number == 1:
            panels = panels_for("run", site, summary, run)
            by_score = spread_lists(site, summary)
            overview = _overview(site, summary, run, previous)
            overview |= {"panels": panels, "spread": spread(summary, by_score)}
            overview["citation"] = cite.of_run(site, summary)
            yield site.render(
                "run.html", sheet.url, sheet=sheet, changes=changes, **shared, **overview
            )
            yield from by_score.files()
            for panel in panels:
                if hasattr(panel.view, "lists"):
                    yield from panel.view.lists.files()
        else:
            yield site.render("run_cases.html", sheet.url, sheet=sheet, **shared)
        if rows:
            yield _search_data(site, run, sheet)
    yield run_badge(site, summary)
    yield File(
        urls.run_file(run.suite, run.id, "run.json"),
        site.history.file(run).path.read_bytes().replace(b"\r\n", b"\n"),  # as git may check it out
    )
    yield File(
        urls.run_file(run.suite, run.id, "run.csv"),
        csv_bytes(result_rows(site.catalog, summary, run)),
    )


def _overview(
    site: Site, summary: Summary, run: Run, previous: Summary | None
) -> dict[str, object]:
    newest = site.timeline(summary).newest(summary)
    return {
        "download_name": f"{slug(run.suite)}-{run.id}",
        "note": site.catalog.note(summary),
        "newer": newest if newest is not summary else None,
        "differences": of_runs(site, previous, summary),
        "baseline_differences": of_baseline(site, gate_baseline(site, summary), previous, summary),
        "strips": strips(site, summary),
        "profile": profile(site, summary, previous),
        "losses": losses(site, summary, run),
        "scorers": [(n, s) for n, s in run.scorers.items() if s.signature or s.definition][:300],
        "settings": as_facts(p for p in (run.metadata | run.settings).items() if p[0] != REPORTED),
    }


def _search_data(site: Site, run: Run, sheet: ListPage[CaseRow]) -> File:
    """For filter, sort and search. A script, since a page opened from disk can't fetch."""
    rows = [
        [
            urls.relative(row.case.url, sheet.url),
            row.case.status,
            row.change or "",
            row.result.category or "",
            row.result.id,
            # The title is mostly the start of the question; then its length is enough.
            len(row.case.title) if _starts_question(row) else row.case.title,
            row.case.detail,
            row.case.score,
            row.goodness,
            "" if row.result.latency_ms is None else site.language.duration(row.result.latency_ms),
            row.result.latency_ms,
            (row.result.input or "")[:_MOST_SEARCHED],
            (row.result.final_output() or "")[:_MOST_SEARCHED],
            "failed" if row.judge_failed else "",
            _expected_text(row.result)[:_MOST_SEARCHED],
            _why_no_text(row.result),
            *row.tools,
        ]
        for row in sheet.items
    ]
    data = to_json(rows).replace(b"<", b"\\u003c")
    if len(data) > _MOST_UNPACKED:  # a host's cap is on what it holds, and not on what it sends
        data = _UNPACKING % b64encode(zlib.compress(data, 3))
    script = b"(window.evalpressCases??=[])[%d]=%b\n" % (sheet.number - 1, data)
    return File(urls.run_file(run.suite, run.id, f"cases.{sheet.number}.js"), script)


def _expected_text(result: Result) -> str:
    texts = [result.expected, *(turn.expected for turn in result.turns)]
    return "\n".join(dict.fromkeys(filter(None, texts)))


def _why_no_text(result: Result) -> str:
    """Return the key of what compare.html says in place of the answer; empty if there is text."""
    if (result.final_output() or "").strip():
        return ""
    if result.output_media:
        return "media"
    if "output" in result.withheld or (result.withheld and result.answer_hash):
        return "withheld"
    return "no_answer" if result.output is None else "empty"


def _starts_question(row: CaseRow) -> bool:
    title = row.case.title
    in_one_plane = max(title) <= "\uffff"  # JavaScript counts the others as two characters
    return title.endswith("…") and in_one_plane and (row.result.input or "").startswith(title[:-1])


@dataclass
class Loss:
    label: str
    cases: int = 0
    points: float | None = None  # None where checks don't say what they are worth
    links: list[tuple[str, str]] = field(default_factory=list)  # (title, url)


@dataclass(frozen=True)
class Losses:
    rows: list[Loss]
    more: int
    points: float | None  # lost in the whole run


def losses(site: Site, summary: Summary, run: Run) -> Losses | None:
    total = summary.measures.get(POINTS)
    if total is None and not any(c.passed is False for r in run.cases for c in r.all_checks()):
        return None
    found: dict[str, Loss] = {}
    for outcome, result in zip(summary.outcomes.values(), run.cases, strict=True):
        for label, points in _by_label(site, outcome, result).items():
            loss = found.setdefault(label, Loss(excerpt(label, 200)))
            loss.cases += 1
            if total and points is not None:
                loss.points = (loss.points or 0) + points
            if len(loss.links) < _MOST_LINKS:
                loss.links.append((title_of(result, 48), site.result_url(summary, outcome)))
    rows = sorted(found.values(), key=lambda loss: (-(loss.points or 0), -loss.cases))
    lost = (total.whole or 0) - (total.part or 0) if total else None
    return Losses(rows[:_MOST_CHECKS], max(len(rows) - _MOST_CHECKS, 0), lost) if rows else None


def _by_label(site: Site, outcome: Outcome, result: Result) -> dict[str, float | None]:
    merged: dict[str, float | None] = {}
    for label, points in _causes(site, outcome, result):
        earlier = merged.get(label)
        merged[label] = points if earlier is None else earlier + (points or 0)
    return merged


def _causes(site: Site, outcome: Outcome, result: Result) -> Iterator[tuple[str, float | None]]:
    lost = outcome.points[1] - outcome.points[0] if outcome.points else 0
    if result.status == "error":
        yield site.language.gettext("No answer to check (an error)"), lost
        return
    short = [
        check
        for check in result.all_checks()
        if check.passed is False or (check.score is not None and check.score < (check.max or 0))
    ]
    for check in short:
        own = None if check.max is None else check.max - (check.score or 0)
        # A lone failed check without points of its own accounts for the case's whole loss.
        yield say(check.label, site.language), lost if own is None and len(short) == 1 else own
    if not short and (lost > 0 or result.status == "fail"):
        yield site.language.gettext("No check was recorded"), lost
