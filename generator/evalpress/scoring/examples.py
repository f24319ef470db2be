"""Testing a suite's checker: with its example answers, and for names that nothing measures."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from evalpress.config import Config
from evalpress.errors import UserError
from evalpress.phrases import say_failure
from evalpress.schema import Result
from evalpress.scoring.engine import Scoring
from evalpress.scoring.engine.verdict import USAGE
from evalpress.scoring.judging import SCORE_PREFIX, may_need_judge
from evalpress.scoring.meaning import toml_key
from evalpress.scoring.metrics.catalogue import UNNAMED, known_names
from evalpress.scoring.suite import Case, Suite
from evalpress.scoring.suite.reading import Entry

_LONGEST_QUOTE = 80


@dataclass(frozen=True)
class ScoredExample:
    """One example answer. `fault` says how the checker got it wrong."""

    case: Case
    fault: UserError | None


def try_examples(scoring: Scoring, case: Case) -> Iterator[ScoredExample]:
    for key, answers in (("must_pass", case.must_pass), ("must_fail", case.must_fail)):
        for number, answer in enumerate(answers):
            result = _scored(scoring, case, answer)
            fault = None
            if key == "must_fail" and result.status != "fail" and may_need_judge(case):
                continue  # only the judge could tell, and `check` asks no model
            if wrong := _wrong(result, should_pass=key == "must_pass"):
                cause = f"{case.id}: {_quoted(answer)} {wrong}"
                fault = case.entry.fault(cause, why_failed(result), [key, number])
            yield ScoredExample(case, fault)


def doubt_about_expected(scoring: Scoring, case: Case) -> UserError | None:
    """Only a doubt, since `expected` may be a guideline rather than an answer."""
    if not (case.expected and case.criteria) or case.keys.turns or case.keys.gold_facts:
        return None
    result = _scored(scoring, case, case.expected)
    if result.status != "fail":
        return None
    cause = f"{case.id}: its own expected answer would fail"
    return case.entry.fault(cause, why_failed(result), ["expected"])


def unknown_measures(suite: Suite, config: Config, stored: Collection[str]) -> list[UserError]:
    """Return a doubt about each name in a threshold or a band that nothing is known to measure.

    `stored` are the metrics of the suite's runs. A source may yet bring a new name, but one that
    is a letter or two from a known name is refused as misspelt.
    """
    known = [*known_names(config.scoring), *UNNAMED, *USAGE, *config.scoring.metrics, *stored]
    known += ["latency_s", "first_token_s", "steps"]
    if judge := config.judge:
        known += [SCORE_PREFIX + n for n in (*judge.criteria, *judge.rubrics) if n != "verdict"]
    doubts: dict[str, UserError] = {}
    for case in suite.all_cases:
        for name in case.measures:
            if name in doubts or name in known:
                continue
            entry, location = _place_of(name, case, suite)
            declare = (
                f"If your results have it, add [scoring.metrics.{toml_key(name)}] to the config."
            )
            most_typos = 1 if len(name) <= 5 else 2
            near = extractOne(name, known, scorer=OSA.distance, processor=str.lower)
            if near and near[1] <= most_typos:
                fix = f"Did you mean {near[0]!r}? {declare}"
                raise entry.fault(f"no metric is called {name!r}", fix, location)
            cause = f"no stored run has a metric {name!r}, and without it the check never decides"
            doubts[name] = entry.fault(cause, declare, location)
    return list(doubts.values())


def _place_of(name: str, case: Case, suite: Suite) -> tuple[Entry, list[str]]:
    key = "bands" if any(rule.value[0] == name for rule in case.rules("bands")) else "thresholds"
    if case.id:
        return case.entry, [key]
    if case.category:
        return suite.entry, ["categories", case.category, key]
    return suite.entry, ["defaults", key]


def why_failed(result: Result) -> str | None:
    failed = [say_failure(check) for check in result.all_checks() if check.passed is False]
    return result.error or " ".join(failed) or None


def _scored(scoring: Scoring, case: Case, answer: str) -> Result:
    """In a conversation, the answer stands for the last one."""
    asked = case.blank().model_copy(update={"turns": [], "input": None, "expected": None})
    return scoring.score(asked.model_copy(update={"output": answer}))


def _wrong(result: Result, *, should_pass: bool) -> str | None:
    """An example has no tool calls or timing, so checks of those count neither way."""
    verb = "pass" if should_pass else "fail"
    if result.status == "error":
        return f"must {verb}, but a scorer raised an error"
    if result.status == "unscored" and not result.checks:
        return f"must {verb}, but the case has no check"
    if should_pass and result.status == "fail":
        return "must pass, but fails"
    if not should_pass and result.status != "fail":
        return "must fail, but no check fails it"
    return None


def _quoted(answer: str) -> str:
    line = " ".join(answer.split())
    return repr(line if len(line) <= _LONGEST_QUOTE else f"{line[:_LONGEST_QUOTE]}...")
