"""Scoring a run by a suite: finding each result's case, and adding what belongs to the run."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from evalpress.config import Config
from evalpress.phrases import phrase
from evalpress.resources import ProjectDir
from evalpress.schema import Phrase, Result, Run
from evalpress.scoring.attacks import LEAK
from evalpress.scoring.checks.tools import READ_ARGUMENTS, is_masked
from evalpress.scoring.engine.cases import (
    CaseScorer,
    Recorded,
    has_tries,
    recorded_in,
    scorers_used,
)
from evalpress.scoring.engine.undo import MATCHED, undo
from evalpress.scoring.judging import Consult, Request
from evalpress.scoring.suite import Case, Suite
from evalpress.scoring.terms import fold

__all__ = ["Matcher", "Scoring", "score_run"]

_IDS_SHOWN = 3
_NOT_RECORDED = (
    *("check.unmeasured", "check.no_text", "check.calls_unknown", "check.steps_unknown"),
    *("check.arguments_unknown", "check.results_unknown"),
)


def score_run(
    run: Run, suite: Suite, project: ProjectDir, config: Config, consult: Consult | None = None
) -> Run:
    """Score a run that is not stored yet, or one that will not be stored again."""
    scoring = Scoring(suite, project, config)
    return scoring.score_again(scoring.with_known(run), consult)


class Scoring:
    def __init__(self, suite: Suite, project: ProjectDir, config: Config) -> None:
        self._suite = suite
        self._matcher = Matcher(suite, config.suite(suite.name).renamed_cases)
        self._scorer = CaseScorer(suite, project, config)

    def score(self, result: Result, recorded: Recorded | None = None) -> Result:
        """Return the scored result. One that a suite has scored already stays as it is."""
        case = self._matcher.case_for(result)
        if result.before_suite or self.is_frozen(result):
            return self._scorer.hide_markers(result, case)
        return self._scorer.score(result, case, recorded or recorded_in([result]))

    def requests(self, results: Sequence[Result]) -> list[Request]:
        """Return what the checks ask a judge about the results that are still to be scored."""
        requests = []
        for result in results:
            if not (result.before_suite or self.is_frozen(result)):
                requests += self._scorer.requests(result, self._matcher.case_for(result))
        return requests

    def with_known(self, run: Run) -> Run:
        """Return the run with what the suite says today of its known failures."""
        cases = []
        for result in run.cases:
            known = self._matcher.case_for(result).known
            cases.append(result.model_copy(update={"known": known}) if known else result)
        return run.model_copy(update={"cases": cases})

    def has_scorer(self, case: Case) -> bool:
        return bool(case.keys.metrics or self._scorer.checker(case))

    def score_run(self, run: Run) -> Run:
        """Score the results that are not scored yet, and add what belongs to the whole run."""
        recorded = recorded_in(run.cases)
        cases = [self.score(result, recorded) for result in run.cases]
        keys = self._suite.keys
        scored = run.model_copy(
            update={
                "cases": cases,
                "coverage": run.coverage | keys.coverage,
                "strict": run.strict or keys.strict,
                "dataset_version": run.dataset_version or keys.dataset_version,
                "notices": [*run.notices, *self._notices(run, cases)],
            }
        )
        return self._scorer.finish(run, scored)

    def score_again(self, run: Run, consult: Consult | None = None) -> Run:
        """Score the run as if no suite had before. Frozen results keep their verdict."""
        cases = [result if self.is_frozen(result) else undo(result) for result in run.cases]
        if consult and (requests := self.requests(cases)):
            consult(requests)
        scored = self.score_run(undo(run).model_copy(update={"cases": cases}))
        for result, before in zip(scored.cases, run.cases, strict=True):
            result.known = before.known  # no part of the scoring, so it makes no revision
        still_used = scorers_used([result for result in run.cases if self.is_frozen(result)])
        kept = {name: scorer for name, scorer in run.scorers.items() if name in still_used}
        scored.scorers = kept | scored.scorers
        return scored

    def is_frozen(self, result: Result) -> bool:
        """Whether part of its answer or its case is gone, so that it can't be scored again."""
        case = self._matcher.case_for(result)
        if "output" in result.withheld or phrase("privacy.masked_answer") in result.notes:
            return True
        if MATCHED in result.before_suite and not case.id:  # its case has left the suite
            return True
        if "expected" in result.withheld and case.expected is None:
            return True
        if "context" in result.withheld and case.keys.relevant_docs:
            return True
        if result.before_suite and result.turns and result.attempts and not has_tries(result):
            return True
        if any(check.scorer in READ_ARGUMENTS for check in result.all_checks()):
            calls = [call for answer in result.answers() for call in answer.tool_calls or ()]
            if any(is_masked(call) for call in calls):
                return True
        for attempt in result.attempts:
            if result.turns and attempt.steps_not_kept:  # they said which turn made each call
                return True
            if attempt.output is None and any(check.scorer == LEAK for check in attempt.checks):
                return True
        return False

    def _notices(self, run: Run, results: Sequence[Result]) -> list[Phrase]:
        unmatched, undecided, answered = [], [], set()
        for result in results:
            case = self._matcher.case_for(result)
            answered.add(case.id)
            if self._suite.cases and not case.id:
                unmatched.append(result.id)
            if _lacks_a_record(result):
                undecided.append(result.id)
        missing = []
        if not run.partial:
            missing = [case.id for case in self._suite.cases if case.id not in answered]

        notices = []
        for name, ids in (("unmatched", unmatched), ("missing", missing), ("undecided", undecided)):
            if ids:
                notices.append(phrase(f"suite.{name}", count=len(ids), ids=ids[:_IDS_SHOWN]))
        if judged := [result.judges() for result in results if result.judges()]:
            models = list(dict.fromkeys(model for models in judged for model in models))
            notices.append(phrase("suite.judged", count=len(judged), models=models))
        return notices


def _lacks_a_record(result: Result) -> bool:
    for check in result.all_checks():
        if isinstance(check.message, Phrase) and check.message.code in _NOT_RECORDED:
            return True
    return False


class Matcher:
    """Finds the case of the suite that a result answers."""

    def __init__(self, suite: Suite, renamed: Mapping[str, str]) -> None:
        self._suite, self._renamed = suite, renamed
        self._by_id = {case.id: case for case in suite.cases}

    def case_for(self, result: Result) -> Case:
        """Match by id, else by question. Failing both, return the defaults, which have no id."""
        return self._named(result.id) or self._asking(result) or self._defaults(result.category)

    def _named(self, name: str) -> Case | None:
        for _ in self._renamed:  # a case may have been renamed more than once
            if name in self._by_id or name not in self._renamed:
                break
            name = self._renamed[name]
        return self._by_id.get(name)

    def _asking(self, result: Result) -> Case | None:
        if not (result.input and self._by_id):
            return None
        found = self._by_input.get(fold(result.input), [])
        if len(found) > 1:
            found = [case for case in found if case.expected == result.expected]
        return found[0] if len(found) == 1 else None

    def _defaults(self, category: str | None) -> Case:
        general = self._suite.general
        if category in general:
            return general[category]
        for name, case in general.items():
            if name and fold(name) == fold(category or ""):
                return case
        return general[None]

    @cached_property
    def _by_input(self) -> dict[str, list[Case]]:
        cases: dict[str, list[Case]] = {}
        for case in self._suite.cases:
            for asked in {case.keys.input or "", case.blank().input or ""}:
                cases.setdefault(fold(asked), []).append(case)
        return cases
