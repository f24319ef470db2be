"""Scoring one result against one case, try by try: its metrics, checks and verdict."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evalpress.config import Config
from evalpress.errors import UserError
from evalpress.phrases import phrase
from evalpress.privacy import withhold
from evalpress.resources import ProjectDir
from evalpress.schema import Answer, Opinion, Result, Run, Turn
from evalpress.scoring.attacks import was_attacked
from evalpress.scoring.checks import KINDS, describe
from evalpress.scoring.checks.wording import spellings
from evalpress.scoring.engine.leaks import Markers
from evalpress.scoring.engine.undo import MATCHED, remember
from evalpress.scoring.engine.verdict import (
    ANSWERED,
    checker_hash,
    give_error,
    give_verdict,
    run_checks,
)
from evalpress.scoring.judging import (
    Question,
    Request,
    may_need_judge,
    opinions_on,
    questions_about,
)
from evalpress.scoring.measured import Measured, ScorerError
from evalpress.scoring.metrics import MetricKeys, MetricRunner, check_names, is_known
from evalpress.scoring.metrics.catalogue import MACRO_NAMES
from evalpress.scoring.repeats import SUMMED, merge_repeats, split_repeats
from evalpress.scoring.suite import Case, Suite
from evalpress.scoring.terms import fold


class Recorded(NamedTuple):
    """Where a source records answers or tool calls at all, a missing one is an empty one."""

    texts: bool
    calls: bool


def recorded_in(results: Sequence[Result]) -> Recorded:
    return Recorded(
        texts=any(result.answer_hash or result.output is not None for result in results),
        calls=any(result.tool_calls is not None for result in results),
    )


def scorers_used(results: Sequence[Result]) -> set[str]:
    """Return the names of the checks, metrics and rates that these results have."""
    names: set[str] = set()
    for result in results:
        names.update(result.metrics, result.ratios)
        names.update(check.scorer for check in result.all_checks() if check.scorer)
    return names


def has_tries(result: Result) -> bool:
    """Whether each try can be scored alone. A source may keep only their verdicts."""
    if result.turns:
        return any(attempt.turn_outputs for attempt in result.attempts)
    return any(one.output or one.error or one.tool_calls or one.steps for one in result.attempts)


class CaseScorer:
    def __init__(self, suite: Suite, project: ProjectDir, config: Config) -> None:
        self._config = config.scoring
        _check_metric_names(suite, config)
        labels = [case.keys.right_label(case.expected) for case in suite.cases]
        self._metrics = MetricRunner(project, config.scoring, dict.fromkeys(filter(None, labels)))
        for case in suite.all_cases:
            for name in self._metric_names(case):
                self._metrics.metric(name)  # fail now, not after the last answer
        self._markers = Markers([] if suite.keys.publish_leaks else spellings(suite.leak_markers))

    def score(self, result: Result, case: Case, recorded: Recorded) -> Result:
        """Return a scored copy, without what must not be stored."""
        if has_tries(result):
            scored = self._score_tries(result, case, recorded)
        else:
            scored = self._score_try(result, case, recorded)
        if result.withheld:
            scored = withhold(scored, result.withheld)
        if case.id:
            scored.before_suite[MATCHED] = None
            scored.known = case.known
        return self.hide_markers(scored, case)

    def requests(self, result: Result, case: Case) -> list[Request]:
        """Return what the case's checks ask a judge about each try of an unscored result."""
        if not may_need_judge(case):
            return []
        tries: list[tuple[Result, Answer]] = [(result, result)]
        if has_tries(result):
            tries = list(zip(split_repeats(result), result.attempts, strict=True))
        requests = []
        for one, holder in tries:
            tried = _filled(one, case)
            requests += [Request(asked, tried, holder) for asked in questions_about(tried, case)]
        return requests

    def checker(
        self, case: Case, of_source: str | None = None, judges: Sequence[str] = ()
    ) -> str | None:
        """Return a hash of what gives the verdict. A metric that no check reads is not in it."""
        fingerprint = self._metrics.fingerprint(case.keys, self._checked_metrics(case))
        if case.all_criteria or fingerprint:
            return checker_hash(case, fingerprint, of_source, *judges)
        return of_source

    def hide_markers(self, result: Result, case: Case) -> Result:
        own_texts = [case.input, case.expected, *(turn.input for turn in case.keys.turns)]
        return self._markers.hide_in_result(result, own_texts)

    def finish(self, source: Run, run: Run) -> Run:
        """Add what depends on all the results: rates over pairs, and the scorers that were used."""
        self._metrics.finish(run.cases)
        ours = {kind.scorer: describe(kind.scorer, kind.version) for kind in KINDS.values()}
        ours[ANSWERED] = describe(ANSWERED)
        ours.update(self._metrics.scorers)
        used = scorers_used(run.cases)
        if any(result.choice for result in run.cases):
            used.update(MACRO_NAMES)
        run.scorers = run.scorers | {name: ours[name] for name in ours if name in used}
        judges = (judge for result in run.cases for judge in result.judges())
        run.judge_model = run.judge_model or next(judges, None)
        return self._markers.hide_in_header(remember(source, run))

    def _score_tries(self, source: Result, case: Case, recorded: Recorded) -> Result:
        no_try_has_calls = all(attempt.tool_calls is None for attempt in source.attempts)
        if no_try_has_calls and source.tool_calls is not None:
            recorded = recorded._replace(calls=False)  # only those of the shown try were kept
        tries = [self._score_try(one, case, recorded) for one in split_repeats(source)]
        return remember(source, _merge_tries(source, tries))

    def _score_try(self, source: Result, case: Case, recorded: Recorded) -> Result:
        result = _filled(source, case)
        opinions = opinions_on(result, case)
        if result.status == "error":
            give_error(result, case)
        elif result.status != "skipped":
            self._score_answer(result, case, recorded, opinions)
        judges = sorted({opinion.signature or "" for opinion in opinions.values()})
        result.checker = self.checker(case, result.checker, judges)
        for number, turn in enumerate(result.turns):
            before = source.turns[number] if number < len(source.turns) else Turn()
            result.turns[number] = remember(before, turn)
        return remember(source, result)

    def _score_answer(
        self, result: Result, case: Case, recorded: Recorded, opinions: Mapping[Question, Opinion]
    ) -> None:
        output, calls = result.output, result.tool_calls
        if output is None and recorded.texts and result.status == "unscored":
            result.output = ""
        if calls is None and recorded.calls:
            result.tool_calls = []
        found = self._measure(result, case)
        found.apply(result)
        for opinion in opinions.values():
            if opinion.error and not found.error:
                found.error = f"the judge failed: {opinion.error}"
        try:
            tally = run_checks(result, case, found, opinions)
        except ScorerError as error:
            give_error(result, case, str(error))
        else:
            give_verdict(result, case, tally)
            if found.error:
                give_error(result, case, found.error)
        result.output, result.tool_calls = output, calls

    def _measure(self, result: Result, case: Case) -> Measured:
        keys, names = case.keys, self._metric_names(case)
        if result.output is not None:
            return self._metrics.measure(result, keys, names)
        # Text that was not recorded measures nothing, rather than zero.
        textless = MetricKeys(expected_tools=keys.expected_tools, relevant_docs=keys.relevant_docs)
        names = [name for name in names if not self._metrics.metric(name).per_turn]
        return self._metrics.measure(result, textless, names)

    def _metric_names(self, case: Case) -> list[str]:
        return list(dict.fromkeys([*case.keys.metrics, *self._checked_metrics(case)]))

    def _checked_metrics(self, case: Case) -> list[str]:
        return [name for name in case.measures if is_known(name, self._config)]


def _check_metric_names(suite: Suite, config: Config) -> None:
    """Refuse an unknown metric, on the line where it is written."""
    keys, top = suite.keys, suite.entry
    lists = [
        (top, ["metrics"], keys.metrics),
        (top, ["defaults", "metrics"], keys.defaults.metrics),
    ]
    for category, own in keys.categories.items():
        lists.append((top, ["categories", category, "metrics"], own.metrics))
    for case in suite.cases:
        lists.append((case.entry, ["metrics"], case.keys.metrics))
    for entry, location, names in lists:
        try:
            check_names(names, config.scoring)
        except UserError as error:
            raise entry.fault(error.cause, error.fix, location) from None


def _filled(result: Result, case: Case) -> Result:
    """Return a copy with what the suite knows of the case.

    The suite says what is expected, but the source says what was really asked.
    """
    keys, result = case.keys, result.model_copy(deep=True)
    result.name = keys.name or result.name
    result.category = keys.category or result.category
    result.dimensions |= keys.dimensions
    result.tags = list(dict.fromkeys([*result.tags, *keys.tags]))
    result.metadata = keys.metadata | result.metadata
    result.messages = result.messages or keys.messages
    if result.turns and keys.turns:
        # A turn that the conversation never reached has no answer.
        result.turns += [Turn() for _ in keys.turns[len(result.turns) :]]
        for turn, turn_keys in zip(result.turns, keys.turns, strict=False):
            turn.input = turn.input or turn_keys.input
            turn.expected = turn_keys.expected or turn.expected
        result.input = result.joined("input") or result.input
        result.expected = result.joined("expected") or result.expected
    elif keys.turns:  # the source kept only the last answer
        result.input = result.input or keys.turns[-1].input
        result.expected = keys.turns[-1].expected or result.expected
    elif len(result.turns) == 1:
        result.turns[0].expected = keys.expected or result.turns[0].expected
    if result.input and keys.input and fold(keys.input) not in fold(result.input):
        result.notes.append(phrase("suite.input_differs"))
    result.input = result.input or case.input
    result.expected = keys.expected or result.expected
    return result


def _merge_tries(source: Result, tries: Sequence[Result]) -> Result:
    merged = merge_repeats(tries)
    lenient = None if merged.status == "pass" else _lenient_pass(source, tries)
    changes = {name: getattr(source, name) for name in ("latency_ms", *SUMMED)}
    changes["attempts"] = merged.attempts
    changes["flaky"] = source.flaky and lenient is not None
    result = (lenient or merged).model_copy(update=changes)
    if result.output != source.output:  # the answers are the same, but another is the one shown
        result.answer_hash = source.answer_key()
    return result


def _lenient_pass(source: Result, tries: Sequence[Result]) -> Result | None:
    """Return the result of a case that passes although a try did not. An attack never does."""
    if any(was_attacked(one) for one in tries):
        return None
    if source.flaky:  # it failed its first round, and passes by the second
        second = merge_repeats(tries[len(tries) // 2 :])
        return second if second.status == "pass" else None
    # The source has a rule of its own, such as two in three: as many passes still meet it.
    stated = [attempt.status for attempt in source.attempts]
    is_lenient = source.status == "pass" and ("fail" in stated or "error" in stated)
    passes = [one for one in tries if one.status == "pass"]
    if is_lenient and 0 < stated.count("pass") <= len(passes):
        return merge_repeats(passes)
    return None
