"""Applying today's suite to stored answers. The old scoring stays, and a revision supersedes it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Any

from evalpress.analysis.summary import Summary, summarise
from evalpress.catalog import Catalog
from evalpress.config import Config
from evalpress.errors import UserError, did_you_mean
from evalpress.privacy import protect
from evalpress.schema import Opinion, Result, Run, digest, make_run_id
from evalpress.scoring.engine import Scoring
from evalpress.scoring.judging import Consult, Request
from evalpress.scoring.suite import Suite, find_suite, require_suite, suite_names
from evalpress.watcher import Watcher


@dataclass(frozen=True)
class Rescored:
    before: Run
    after: Run | None  # None when today's suite changes nothing
    kept: list[str]  # the ids of the results that could not be scored again
    config: Config

    @cached_property
    def summaries(self) -> tuple[Summary, Summary]:
        """Of the run before and after."""
        before = summarise(self.before, self.config)
        return before, summarise(self.after, self.config) if self.after else before

    @property
    def flips(self) -> list[tuple[Result, Result]]:
        return [
            (old, new)
            for old, new in self._pairs
            if old.status != new.status or (old.score, old.max) != (new.score, new.max)
        ]

    @property
    def newly_withheld(self) -> list[str]:
        """The earlier scoring still shows these answers."""
        return [new.id for old, new in self._pairs if old.output is not None and new.output is None]

    def record(self) -> dict[str, Any]:
        """`rescore --json`. Scripts depend on these keys: add some, never rename one."""
        before, after = self.summaries
        return {
            "run": self.before.id,
            "revision": self.after and self.after.id,
            "suite": self.before.suite,
            "model": self.before.model,
            "passed_before": before.counts["pass"],
            "passed": after.counts["pass"],
            "flips": [
                {"id": new.id, "before": old.status, "after": new.status}
                | {"score_before": old.score, "score": new.score}
                for old, new in self.flips
            ],
            "kept": self.kept,
        }

    @property
    def _pairs(self) -> list[tuple[Result, Result]]:
        return list(zip(self.before.cases, self.after.cases, strict=True)) if self.after else []


def rescore_runs(
    catalog: Catalog,
    names: Sequence[str],
    complete: Callable[[Suite], Suite],
    watcher: Watcher,
    *,
    dry_run: bool,
    consult: Consult | None = None,
) -> Iterator[Rescored]:
    """Score the named runs and suites again, or all, and store each revision as it is made.

    `complete` adds to a suite the cases of its published sheet.
    """
    runs = _chosen(catalog, names, watcher)
    # Every suite is read before any run is stored, so a bad file changes nothing.
    find = require_suite if names else find_suite
    scorings = {}
    for name in dict.fromkeys(summary.run.suite for summary in runs):
        if suite := find(catalog.project, name):
            scorings[name] = Scoring(complete(suite), catalog.project, catalog.config)
    for summary in runs:
        if summary.run.suite in scorings:
            reuse = partial(_reuse_then_consult, catalog, summary, consult)
            done = _rescore(
                catalog.stored(summary), scorings[summary.run.suite], catalog.config, reuse
            )
            if done.after and not dry_run:
                catalog.history.add([done.after])
            yield done


def _chosen(catalog: Catalog, names: Sequence[str], watcher: Watcher) -> list[Summary]:
    if not names:
        return catalog.select()
    found: list[Summary] = []
    for name in names:
        if name in catalog.suites:
            found += catalog.suites[name].runs
        elif name in suite_names(catalog.project):
            watcher.tell(f"The suite {name!r} has no runs.")
        elif hint := did_you_mean(name, catalog.suites):
            raise UserError(f"no suite or run is called {name!r}", fix=hint)
        else:
            named = catalog.find(name)
            found.append(catalog.timeline(named).newest(named))
    return list(dict.fromkeys(found))


def _reuse_then_consult(
    catalog: Catalog, summary: Summary, consult: Consult | None, requests: Sequence[Request]
) -> None:
    """A score that the judge gave beside the checker serves a new threshold on it."""
    judged = catalog.run(summary)
    by_id = {result.id: result for result in judged.cases}
    for request in requests:
        question, result = request.question, by_id[request.tried.id]
        name, judge = question.subject, result.judge
        tried = request.tried
        is_alike = result.output == tried.output and result.expected == tried.expected
        if request.stored or question.kind != "score" or question.turn is not None or not is_alike:
            continue
        if judge and name in judge.scores and name in judged.scorers:
            signature, scores = judged.scorers[name].signature, {name: judge.scores[name]}
            request.keep(
                Opinion(hash=question.hash, signature=signature, model=judge.model, scores=scores)
            )
    if consult:
        consult(requests)


def _rescore(run: Run, scoring: Scoring, config: Config, consult: Consult) -> Rescored:
    kept = [result.id for result in run.cases if scoring.is_frozen(result)]
    scored = scoring.score_again(run.model_copy(deep=True), consult)
    scored, _ = protect(scored, config.privacy, renamed=config.suite(run.suite).renamed_cases)
    if _content(scored) == _content(run):
        return Rescored(run, None, kept, config)
    # The same change makes the same revision on any machine, so two branches don't make two.
    source_hash = digest("evalpress rescore", run.source_hash, _content(scored))
    identity = {
        "id": make_run_id(run.started_at, run.model, source_hash),
        "source_hash": source_hash,
        "supersedes": run.id,
        "scored_at": datetime.now(UTC).replace(microsecond=0),
    }
    return Rescored(run, scored.model_copy(update=identity), kept, config)


def _content(run: Run) -> dict[str, object]:
    """What a reader sees of the scoring."""
    undoing = {"before_suite": True}
    parts = {**undoing, "turns": {"__all__": undoing}, "attempts": {"__all__": undoing}}
    exclude: Any = {**undoing, "scored_at": True, "cases": {"__all__": parts}}
    return run.model_dump(mode="json", exclude=exclude)
