"""This answer beside what was expected, and each check."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from math import isclose

from evalpress import urls
from evalpress.analysis.comparison import Cause, Change, cause_of, change_of
from evalpress.analysis.differences import Differences, between_results, between_setups
from evalpress.analysis.measures import POINTS
from evalpress.analysis.outcome import Outcome
from evalpress.analysis.streaks import streak_of
from evalpress.analysis.summary import Summary
from evalpress.analysis.timeline import Timeline
from evalpress.schema import Message, Result, Status, digest, slug
from evalpress.site.components.calls import CallComparison, compare_calls
from evalpress.site.components.cases import Cell, cell, failure_of, score_text
from evalpress.site.components.differences import DifferencesBlock, of_result
from evalpress.site.components.documents import ShownDocument, shown_documents
from evalpress.site.components.history import Failing, failing
from evalpress.site.components.media import Gallery, exchange_media, gallery
from evalpress.site.components.panels import ShownPanel, panels_for
from evalpress.site.components.steps import (
    STEPS_BUDGET,
    StepLinks,
    StepTimeline,
    steps_files,
    timelines_of,
)
from evalpress.site.components.texts import (
    PAGE_BUDGET,
    Difference,
    Exchange,
    Text,
    Texts,
    full_text,
    is_full_pass,
)
from evalpress.site.context import Site
from evalpress.site.jobs import File, Job, chunks
from evalpress.site.render import PLAYER_POLICY
from evalpress.site.text.excerpt import as_facts, excerpt, heading_of, web_address

_STRIP, _MOST_ALIGNED = 8, 30
_TEXT_SHARE_BESIDE_STEPS = 3  # the texts get a third of their usual budget


@dataclass(slots=True)
class Since:
    """This result against the same case in another run or scoring."""

    url: str
    summary: Summary
    was: Outcome
    change: Change
    cause: Cause | None  # given where the verdict or score differs
    same_answer: bool
    difference: Difference | None
    old_answer: Text | None
    old_media: Gallery | None  # given where the answer's media changed
    calls: CallComparison | None
    old_score: str  # its points or its headline metric, where that differs
    old_metrics: dict[str, float]  # those that differ


@dataclass(slots=True)
class ResultView:
    result: Result
    slug: str
    case_url: str
    title: str
    asks_in_title: bool  # the title is the whole question
    detail: str
    conversation: list[tuple[str, Text | None]]
    exchanges: list[Exchange]
    documents: list[ShownDocument]
    attempts: list[Text | None]
    checks_passed: int
    checks_decided: int
    metrics: dict[str, float]
    cost: float | None
    trace_url: str | None
    details: list[tuple[str, str]]
    tools: list[tuple[str, str]]
    since: Since | None
    skips_runs: bool  # runs that were set aside lie between `since` and this one
    rescored: Since | None
    newer_url: str | None  # of its current scoring, if that differs from this one
    newer_status: Status | None  # given where the verdict is now another
    strip: list[Cell]  # its latest results, up to this one
    previous_failure: str | None
    next_failure: str | None
    full_text_url: str | None
    panels: list[ShownPanel]
    timelines: dict[str, StepTimeline]  # by name
    step_links: StepLinks | None
    attachments: Gallery | None
    media: list[tuple[Gallery | None, Gallery | None]]  # of each exchange: expected, answered
    attempt_media: list[Gallery | None]
    failing: Failing | None
    since_pass: Since | None  # against the last run in which it passed, unless that is `since`
    differences: DifferencesBlock | None  # from that run if there is one, else from the previous
    documents_changed: bool

    @property
    def context(self) -> list[Text | None]:
        """For projects' own templates."""
        return Texts().some(self.result.context)


def jobs(site: Site) -> Iterator[Job]:
    pages_of = lru_cache(maxsize=1)(partial(_ResultPages, site))  # a run's jobs come together
    for timeline in site.suites.values():
        so_far = _stamps_so_far(site, timeline)
        for summary in timeline.by_id.values():
            related = (*_runs_in_strip(timeline, summary), *timeline.revisions(summary))
            inputs = site.stamps(summary, timeline.previous(summary), *related)
            if summary.counts["fail"]:  # a failure is traced back to the last pass
                inputs.append(so_far.get(summary, ""))
            name = f"results {timeline.suite}/{summary.id}"
            if urls.group_count(timeline.suite, summary.started_at, site.config):
                yield Job(name, inputs, partial(_grouped_pages, site, summary), summary)
                continue
            for chunk in chunks(summary.outcome_count):
                make = partial(_own_pages, pages_of, summary, chunk)
                yield Job(f"{name}/{chunk.start}", inputs, make, summary)


def _runs_in_strip(timeline: Timeline, summary: Summary) -> list[Summary]:
    """Return the last runs of its series before it, without those of other previews."""
    earlier, branch = reversed(timeline.earlier(summary)), summary.run.branch
    own = (run for run in earlier if run.set_aside != "branch" or run.run.branch == branch)
    return list(islice(own, _STRIP - 1))[::-1]


def _stamps_so_far(site: Site, timeline: Timeline) -> dict[Summary, str]:
    """Return for each run a hash of the earlier runs of its series."""
    stamps = {}
    for runs in timeline.series.values():
        stamp = ""
        for run in runs:
            stamps[run] = stamp
            stamp = digest(stamp, site.catalog.stamp(run))
    return stamps


def _own_pages(
    pages_of: Callable[[Summary], "_ResultPages"], summary: Summary, chunk: slice
) -> Iterator[File]:
    pages = pages_of(summary)
    outcomes = list(summary.outcomes.values())[chunk]
    results = pages.site.catalog.results(summary, chunk.start, chunk.stop)
    for outcome, result in zip(outcomes, results, strict=True):
        view = pages.view(outcome, result)
        yield pages.render("result.html", [outcome], view=view)
        yield from pages.overflow(outcome, view)


def _grouped_pages(site: Site, summary: Summary) -> Iterator[File]:
    pages, groups = _ResultPages(site, summary), dict[str, list[Outcome]]()
    for outcome in summary.outcomes.values():
        groups.setdefault(site.result_url(summary, outcome).partition("#")[0], []).append(outcome)
    for outcomes in groups.values():
        views = [pages.view(o, site.catalog.result(summary, o), len(outcomes)) for o in outcomes]
        yield pages.render("result_group.html", outcomes, views=views)
        for outcome, view in zip(outcomes, views, strict=True):
            yield from pages.overflow(outcome, view)


class _ResultPages:
    def __init__(self, site: Site, summary: Summary) -> None:
        timeline = site.timeline(summary)
        self.site, self.summary = site, summary
        self.previous = timeline.previous(summary)
        self.superseded = timeline.by_id.get(summary.run.supersedes or "")
        newest = timeline.newest(summary)
        self.newer = None if newest is summary else newest
        recent = (*_runs_in_strip(timeline, summary), summary)
        self.skips_runs = len(recent) > 1 and bool(recent[-2].set_aside)
        skeleton = "MMMd" if recent[0].started_at.year == summary.started_at.year else "yMMMd"
        self.dates = {run: site.language.date(run.started_at, skeleton) for run in recent}
        self._setups: dict[Summary, Differences] = {}
        self.panels = panels_for("result", site, summary)
        outcomes = list(summary.outcomes.values())
        self.failure_before = _nearest_failures(outcomes)
        self.failure_after = _nearest_failures(outcomes[::-1])

    def render(self, template: str, outcomes: Sequence[Outcome], **context: object) -> File:
        """Return the page that these results are on."""
        url = self.site.result_url(self.summary, outcomes[0]).partition("#")[0]
        return self.site.render(template, url, **self._context(outcomes), **context)

    def overflow(self, outcome: Outcome, view: ResultView) -> Iterator[File]:
        """Yield the files with what did not fit the result's page."""
        if view.full_text_url:
            yield File(view.full_text_url, full_text(view.result))
        for name, timeline in view.timelines.items():
            if name == timeline.name and not timeline.is_whole:
                url = self.site.result_url(self.summary, outcome)
                yield from steps_files(
                    timeline, view=view, result_url=url, **self._context([outcome])
                )

    def _context(self, outcomes: Sequence[Outcome]) -> dict[str, object]:
        suite = self.summary.run.suite
        context: dict[str, object] = {"suite": suite, "section": "runs", "summary": self.summary}
        if any(outcome.media for outcome in outcomes):
            context["policy"] = PLAYER_POLICY
        return context

    def view(self, outcome: Outcome, result: Result, sharing: int = 1) -> ResultView:
        """`sharing` is how many results the page has, where they are grouped."""
        site, run = self.site, self.summary.run
        budget = min(PAGE_BUDGET, 3 * PAGE_BUDGET // sharing)
        if outcome.steps_key:
            budget = PAGE_BUDGET // _TEXT_SHARE_BESIDE_STEPS // sharing
        texts = Texts(budget)
        title, name = heading_of(result), slug(result.id)
        decided = [check.passed for check in result.all_checks() if check.passed is not None]
        exchanges = texts.exchanges(result)
        since = self._since(self.previous, outcome, result, texts)
        streak = streak_of(site.timeline(self.summary), self.summary, outcome.id)
        base, since_pass = self.previous, None
        if streak and streak.last_pass and streak.last_pass is not base:
            base = streak.last_pass
            since_pass = self._since(base, outcome, result, texts)
        found = self._differences(base, outcome, result)
        prefix = f"r-{name}." if "#" in site.result_url(self.summary, outcome) else ""
        timelines = {}
        if outcome.steps_key or result.attempts:
            against = since_pass or since
            next_calls = against.calls.next_calls if against and against.calls else None
            timelines = timelines_of(
                site,
                self.summary,
                result,
                STEPS_BUDGET // sharing,
                anchor_prefix=prefix,
                fork=next_calls.after if next_calls else None,
            )
        differences = None
        if found:
            differences = of_result(site, found, prefix, _fork_link(found, timelines))
        messages = _messages_apart_from_steps(result)
        roles = (message.role for message in messages)
        full_text_url = urls.run_file(run.suite, run.id, f"{name}.txt")
        strip = []
        for one, date in self.dates.items():
            if earlier := one.outcomes.get(outcome.id):
                strip.append(cell(site, one, earlier, date))
        newer = self._scored_otherwise(outcome)
        return ResultView(
            result=result,
            slug=name,
            case_url=urls.case(run.suite, outcome.id),
            title=title,
            asks_in_title=title == result.input and not messages and not result.turns,
            detail=failure_of(site, result),
            exchanges=exchanges,
            since=since,
            skips_runs=self.skips_runs,
            rescored=self._since(self.superseded, outcome, result, texts),
            conversation=list(zip(roles, texts.some([m.content for m in messages]), strict=False)),
            documents=shown_documents(result, found.documents if found else None, texts, prefix),
            attempts=texts.attempts(result),
            checks_passed=sum(decided),
            checks_decided=len(decided),
            metrics=result.values(),
            cost=result.cost,
            trace_url=web_address(result.trace_url),
            details=as_facts((result.dimensions | result.metadata).items()),
            tools=as_facts((call.name, call.arguments) for call in result.tool_calls or ()),
            newer_url=self._url(self.newer, outcome.id) if newer else None,
            newer_status=newer.status if newer and newer.status != outcome.status else None,
            strip=strip,
            previous_failure=self._url(self.summary, self.failure_before[outcome.id]),
            next_failure=self._url(self.summary, self.failure_after[outcome.id]),
            full_text_url=full_text_url if texts.any_cut else None,
            panels=[
                ShownPanel(p.template, p.view[result.id], p.leading)
                for p in self.panels
                if result.id in p.view
            ],
            timelines=timelines,
            step_links=StepLinks(result, timelines) if timelines else None,
            attachments=gallery(site, result.attachments),
            media=exchange_media(site, result),
            attempt_media=[gallery(site, one.output_media, 4) for one in result.attempts],
            failing=failing(site, streak, outcome.id),
            since_pass=since_pass,
            differences=differences,
            documents_changed=bool(found and found.changed_documents),
        )

    def _differences(
        self, base: Summary | None, now: Outcome, result: Result
    ) -> Differences | None:
        """None for a result that gives a reader no reason to ask: it neither fails nor moved."""
        if base is None or (was := base.outcomes.get(now.id)) is None:
            return None
        moved = (was.status, was.score) != (now.status, now.score)
        if now.status == "unscored":
            moved |= was.metrics != now.metrics
        if not moved and now.status != "fail" and was.documents_key == now.documents_key:
            return None
        site = self.site
        if base not in self._setups:
            self._setups[base] = between_setups(base, self.summary, site.config)
        earlier = site.catalog.result(base, was)
        return between_results(self._setups[base], earlier, result, site.config)

    def _scored_otherwise(self, old: Outcome) -> Outcome | None:
        """Return the result's current scoring, if its own checks, verdict or values changed."""
        new = self.newer.outcomes.get(old.id) if self.newer else None
        if new is None:
            return None
        if (old.status, old.points, old.checker) != (new.status, new.points, new.checker):
            return new
        is_same = all(new.metric(key) == old.metric(key) for key in (*old.metrics, *old.ratios))
        return None if is_same else new

    def _url(self, summary: Summary | None, case: str | None) -> str | None:
        if summary is None or case is None or case not in summary.outcomes:
            return None
        return self.site.result_url(summary, summary.outcomes[case])

    def _since(
        self, other: Summary | None, now: Outcome, result: Result, texts: Texts
    ) -> Since | None:
        if other is None or (was := other.outcomes.get(now.id)) is None:
            return None
        same = was.answer_key == now.answer_key
        old, new = None, result.final_output()
        old_media = calls = None
        moved = (was.status, was.score) != (now.status, now.score)
        old_metrics = _old_metrics(was, now)
        # Most answers are reworded at each run. Where that cost nothing, a link to the old will do.
        is_harmless = new and is_full_pass(result) and not (moved or old_metrics)
        quotes_old = not (same or is_harmless)
        if quotes_old or was.steps_key or now.steps_key or was.media != now.media:
            earlier = self.site.catalog.result(other, was)
            if quotes_old:
                old = earlier.final_output()
                if old == new:  # only the reasoning changed
                    old, new = earlier.output, result.output
            if [m.hash for m in earlier.output_media] != [m.hash for m in result.output_media]:
                old_media = gallery(self.site, earlier.output_media)
            if was.case_key == now.case_key:
                calls = compare_calls(earlier, result, _MOST_ALIGNED)
        difference = texts.difference(old, new)
        change = change_of(was, now)
        cause = old_answer = None
        if moved and change not in ("errored", "skipped"):
            cause = cause_of(was, now)
        if old and not difference:
            old_answer = texts.show(old if len(old) < 2000 else excerpt(old, 2000))
        url = self.site.result_url(other, was)
        key = POINTS if was.score is not None and was.max is not None else self.summary.headline_key
        old_score = score_text(self.site, was, key) if was.status != "error" else ""
        if old_score == score_text(self.site, now, key):
            old_score = ""
        return Since(
            url=url,
            summary=other,
            was=was,
            change=change,
            cause=cause,
            same_answer=same,
            difference=difference,
            old_answer=old_answer,
            old_media=old_media,
            calls=calls,
            old_score=old_score,
            old_metrics=old_metrics,
        )


def _old_metrics(was: Outcome, now: Outcome) -> dict[str, float]:
    """Return the earlier value of each metric that both have, and that moved."""
    return {
        name: was.metrics[name]
        for name, value in now.metrics.items()
        if name in was.metrics and not isclose(was.metrics[name], value)
    }


def _fork_link(found: Differences, timelines: dict[str, StepTimeline]) -> str | None:
    call = found.fork.after if found.fork else None
    timeline = timelines.get(f"turn-{call.turn}" if call.turn else "") if call else None
    return timeline.link(call.step) if call and timeline else None


def _messages_apart_from_steps(result: Result) -> list[Message]:
    """Return what came before the question, unless the steps show all of it."""
    if result.steps and result.messages:
        in_steps = {(step.role, step.text) for step in result.steps}
        if all((message.role, message.content) in in_steps for message in result.messages):
            return []
    return result.messages


def _nearest_failures(outcomes: list[Outcome]) -> dict[str, str | None]:
    """For each case, the last one before it that failed or gave an error."""
    nearest: dict[str, str | None] = {}
    last = None
    for outcome in outcomes:
        nearest[outcome.id] = last
        if outcome.status in ("fail", "error"):
            last = outcome.id
    return nearest
