"""What the gate decided, and the analysis that let a regression through."""

from dataclasses import dataclass, replace
from functools import partial

from evalpress import urls
from evalpress.analysis.summary import Summary
from evalpress.analysis.timeline import Appearance, Timeline
from evalpress.gate.report import title_of
from evalpress.gate.standing import Standing
from evalpress.schema import Excuse, Run
from evalpress.schema.decision import Finding
from evalpress.site.components.cases import CaseLine, case_line
from evalpress.site.components.lists import Lists
from evalpress.site.components.standing import gate_baseline, gate_standing
from evalpress.site.context import Site
from evalpress.site.wording import Clock

_MOST_CASES, _MOST_RED, _MOST_LOGGED = 10, 5, 20


@dataclass(frozen=True)
class Section:
    title: str
    blocking: bool
    size: int
    lines: list[CaseLine]
    gone: list[str]  # cases that only a baseline had, which has since been removed
    all_url: str | None
    excused: list[tuple[CaseLine, Excuse]]  # `lines` again, where each has an excuse


@dataclass(frozen=True)
class GatePanel:
    standing: Standing
    baseline: Summary | None
    baseline_name: str
    judged: Summary | None  # the earlier scoring that the decision was about, if it is inherited
    sections: list[Section]
    lists: Lists[Appearance]
    baseline_is_previous: bool


@dataclass(frozen=True)
class GateEntries:
    shown: list[tuple[Summary, Standing]]
    more: int
    baselines: dict[Summary, tuple[Summary, str]]  # with their names; only if not the previous run


def of_run(site: Site, summary: Summary, _: Run) -> GatePanel | None:
    standing = gate_standing(site, summary)
    if standing.state == "undecided":
        return None
    decision, run, baseline = standing.decision, summary.run, gate_baseline(site, summary)
    gated = site.timeline(summary).by_id.get(decision.run, summary) if decision else summary
    cases = {}
    for source in filter(None, (baseline, gated)):
        for outcome in source.outcomes.values():
            cases[outcome.stored_id] = source, outcome
    title = site.language.gettext("The gate") + " · " + site.language.moment(run.started_at)
    url_of = partial(urls.listed, run.suite, run.id, "gate")
    line = partial(_line, site, gated)
    lists = Lists(site, run.suite, title, f"{urls.run(run)}#gate", url_of, line)
    # What was fixed is no business of the gate's, and the page lists it among the changes.
    findings = [f for f in decision.findings if f.kind != "fixed"] if decision else []
    sections = [_section(lists, finding, cases) for finding in findings]
    name = _name(site, summary, baseline) if baseline else ""
    judged = None if gated is summary else gated
    is_previous = _is_previous(site, summary, baseline)
    return GatePanel(standing, baseline, name, judged, sections, lists, is_previous)


def of_results(site: Site, summary: Summary) -> dict[str, tuple[str, Excuse]] | None:
    """Return what excuses each result, or was meant to. The gate's decision has the last word."""
    found: dict[str, tuple[str, Excuse]] = {}
    for outcome in summary.outcomes.values():
        if outcome.known and (known := site.catalog.result(summary, outcome).known):
            found[outcome.stored_id] = outcome.known, known
    standing = gate_standing(site, summary)
    if standing.decision and standing.decision.run == summary.id:
        for finding in standing.decision.findings:
            for case in finding.cases:
                if case in finding.excuses:
                    found[case] = finding.kind, finding.excuses[case]
                elif finding.blocking and case in found and found[case][0] == "known":
                    del found[case]  # the suite had dropped its `known` by then
        for case, acceptance in standing.accepted_cases.items():
            found[case] = "accepted", Excuse(reason=acceptance.why, by=acceptance.by)
    return found or None


def now(site: Site, timeline: Timeline) -> GateEntries | None:
    """Return each series whose last run on the main branch is red, or else the last decision."""
    last_runs = []
    for runs in timeline.series.values():
        last_runs += [run for run in runs if run.set_aside != "branch"][-1:]
    last_runs.sort(key=timeline.order, reverse=True)
    standings = [(run, gate_standing(site, run)) for run in last_runs]
    red = [(run, standing) for run, standing in standings if not standing.good]
    if red:
        return _entries(site, red, _MOST_RED)
    if standings and standings[0][1].state != "undecided":
        return _entries(site, standings[:1], 1)
    return None


def log(site: Site, timeline: Timeline) -> GateEntries | None:
    """The failures and acceptances that the trend marks, newest first."""
    standings = ((run, gate_standing(site, run)) for run in reversed(timeline.runs))
    marked = [pair for pair in standings if pair[1].state in ("failed", "accepted")]
    above = now(site, timeline)
    if all(not pair[1].good and above and pair in above.shown for pair in marked):
        return None  # the top of the page has said it all
    return _entries(site, marked, _MOST_LOGGED)


def _entries(site: Site, runs: list[tuple[Summary, Standing]], most: int) -> GateEntries:
    baselines = {}
    for run, _ in runs[:most]:
        baseline = gate_baseline(site, run)
        if baseline and not _is_previous(site, run, baseline):
            baselines[run] = baseline, _name(site, run, baseline)
    return GateEntries(runs[:most], len(runs[most:]), baselines)


def _is_previous(site: Site, summary: Summary, baseline: Summary | None) -> bool:
    """The baseline may be an earlier scoring of the previous run."""
    timeline = site.timeline(summary)
    previous = timeline.previous(summary)
    return previous is not None and baseline in timeline.revisions(previous)


def _name(site: Site, summary: Summary, baseline: Summary) -> str:
    if _is_previous(site, summary, baseline):
        return site.language.gettext("the previous run")
    when = Clock(site.language, (summary, baseline)).moment(baseline)
    return site.language.gettext("the run of %(when)s", when=when)


def _section(lists: Lists[Appearance], finding: Finding, cases: dict[str, Appearance]) -> Section:
    title = lists.site.language.gettext(title_of(finding))
    members = [cases[case] for case in finding.cases if case in cases]
    lines = [lists.line(case) for case in members[:_MOST_CASES]]
    excused = []
    for line, (_, outcome) in zip(lines, members, strict=False):
        if excuse := finding.excuses.get(outcome.stored_id):
            excused.append((line, excuse))
    return Section(
        excused=excused,
        title=title,
        blocking=finding.blocking,
        size=len(finding.cases),
        lines=lines,
        gone=[case for case in finding.cases if case not in cases][:_MOST_CASES],
        all_url=lists.link(members, title) if len(members) > _MOST_CASES else None,
    )


def _line(site: Site, gated: Summary, case: Appearance) -> CaseLine:
    line = case_line(site, *case)
    if case[0] is gated:
        return line
    return replace(line, detail=site.language.gettext("Not in this run; this is the baseline's."))
