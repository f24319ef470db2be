"""Running a case's checks, and turning what they found into a status and points."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace

from pydantic import BaseModel

from evalpress.phrases import phrase
from evalpress.schema import Check, Opinion, Result, Status, Turn, digest, split_reasoning
from evalpress.schema.result import TARGET_SCORER
from evalpress.scoring.checks import KINDS, apply_rule, as_checks, defines_right, share_won
from evalpress.scoring.checks.base import Answer, Criterion
from evalpress.scoring.judging import Question
from evalpress.scoring.measured import Measured
from evalpress.scoring.suite import Case
from evalpress.scoring.terms import Searchable

ANSWERED = "answered"
USAGE = (
    *("latency_ms", "first_token_ms", "input_tokens", "output_tokens", "total_tokens"),
    *("cost", "retries", "confidence"),
)


@dataclass
class Tally:
    """The checks of one answer or conversation, and what they add up to."""

    checks: list[Check] = field(default_factory=list)
    won: float = 0.0
    possible: float = 0.0
    share: float = 1.0  # of the checks that have no points, the least that any won
    defined: bool = False  # a check that says what is right has decided
    in_doubt: bool = False  # such a check could not decide
    unjudged: bool = False  # a rubric has no opinion, so nothing else can pass the answer

    @property
    def failed(self) -> bool:
        return any(check.passed is False for check in self.checks)

    @property
    def score(self) -> float:
        """The points won. A failed check that has no points of its own costs them all."""
        return self.won if self.share else 0.0

    def run(self, criteria: Sequence[Criterion], answers: Sequence[Answer]) -> None:
        for criterion in criteria:
            findings = [apply_rule(rule, answers) for rule in criterion.rules]
            self.checks += as_checks(criterion, findings)
            share = share_won(findings)
            if share is not None and criterion.points is None:
                self.share = min(self.share, share)
            elif share is not None and criterion.points:
                self.won += criterion.points * share
                self.possible += criterion.points
            for rule, found in zip(criterion.rules, findings, strict=True):
                if found.passed is None:
                    self.in_doubt |= defines_right(rule) or rule.key == "thresholds"
                    self.unjudged |= rule.key == "rubric"
                elif defines_right(rule) or criterion.points:
                    self.defined = True

    def add(self, checks: Sequence[Check], *, defining: bool) -> None:
        """Add checks that were made elsewhere, and have no points."""
        self.checks += checks
        if defining and any(check.passed is not None for check in checks):
            self.defined = True
        if any(check.passed is False for check in checks):
            self.share = 0.0

    def add_targets(self, checks: Sequence[Check]) -> None:
        """Add the checks that a Python target made of its own answer."""
        with_points = [check for check in checks if check.max]
        self.checks = with_points + self.checks
        self.won += sum(check.score or 0 for check in with_points)
        self.possible += sum(check.max or 0 for check in with_points)
        self.add([check for check in checks if not check.max], defining=True)

    def add_turn(self, number: int, turn: Turn, own: "Tally") -> None:
        """Give the turn its checks, and add one check that sums them up."""
        turn.checks = own.checks
        if own.possible:
            turn.score, turn.max = own.score, own.possible
        else:
            turn.score = turn.max = None
            self.share = min(self.share, own.share)
        decided = [check.passed for check in own.checks if check.passed is not None]
        self.checks.append(
            Check(
                label=phrase("check.label.turn", number=number),
                passed=all(decided) if decided else None,
                message=phrase("check.turn_tally", passed=sum(decided), total=len(decided)),
                score=turn.score,
                max=turn.max,
            )
        )
        self.won += own.score
        self.possible += own.possible
        self.defined |= own.defined
        self.in_doubt |= own.in_doubt
        self.unjudged |= own.unjudged


def run_checks(
    result: Result, case: Case, found: Measured, opinions: Mapping[Question, Opinion]
) -> Tally:
    """Return the tally of the case's checks, and write each turn's checks into the turn."""
    whole = _whole_record(result)
    measures = _usage(whole) | result.values() | found.values
    parts: Sequence[Result | Turn] = result.turns or [result]
    recorded = result.output is not None
    answers = [
        Answer(Searchable(part.final_output() or ""), part.expected, whole, measures, recorded)
        for part in parts
    ]
    answers[-1] = _with_opinions(answers[-1], opinions, None)
    tally = Tally()
    tally.add(found.checks, defining=True)
    tally.run(case.criteria, answers)
    if not result.turns and case.turn_criteria:  # the source kept only the last answer
        tally.run(case.turn_criteria[-1], answers)
    for number, (turn, criteria) in enumerate(zip(result.turns, case.turn_criteria, strict=False)):
        if criteria:
            record = _turn_record(result, turn)
            answer = replace(answers[number], record=record, measures=measures | turn.metrics)
            answer = _with_opinions(answer, opinions, number)
            own = Tally()
            own.run(criteria, [answer])
            own.add(_check_not_empty([answer]), defining=False)
            tally.add_turn(number + 1, turn, own)
    if tally.checks or result.status == "pass":
        tally.add(_check_not_empty(answers), defining=False)
    return tally


def _with_opinions(
    answer: Answer, opinions: Mapping[Question, Opinion], turn: int | None
) -> Answer:
    """Return the answer with what the judge said of one turn, or of the whole."""
    if not opinions:
        return answer
    own = {question.subject: one for question, one in opinions.items() if question.turn == turn}
    scores = {name: score for one in own.values() for name, score in one.scores.items()}
    return replace(answer, opinions=own, measures={**answer.measures, **scores})


def _whole_record(result: Result) -> Result:
    """Return the result, with its turns' calls and steps where it lists none of its own."""
    if result.steps or result.tool_calls or not _has_calls_by_turn(result):
        return result
    counts = [count for turn in result.turns if (count := turn.step_count()) is not None]
    calls = [call for turn in result.turns for call in turn.tool_calls or ()]
    # Only a count: each turn numbers its own steps, so a check of them all can't name one.
    steps = sum(counts) if counts else None
    return result.model_copy(update={"tool_calls": calls, "steps_not_kept": steps})


def _turn_record(result: Result, turn: Turn) -> Turn:
    """Return the turn with its own calls or, if the source didn't say whose they are, all."""
    if _has_calls_by_turn(result):
        return turn.model_copy(update={"tool_calls": turn.tool_calls or []})
    return turn.model_copy(update={"tool_calls": result.tool_calls})


def _has_calls_by_turn(result: Result) -> bool:
    return any(turn.tool_calls is not None for turn in result.turns)


def _check_not_empty(answers: Sequence[Answer]) -> list[Check]:
    """Return a failed check if an answer is empty. A call to a tool or an image is an answer."""
    for answer in answers:
        record = answer.record
        has_content = answer.words.folded.strip() or record.tool_calls or record.output_media
        if answer.recorded and not has_content:
            only_reasons = split_reasoning(record.output or "")[0] is not None
            message = phrase("check.only_reasoning" if only_reasons else "check.empty")
            label = phrase("check.label.answered")
            return [Check(label=label, passed=False, message=message, scorer=ANSWERED)]
    return []


def _usage(result: Result) -> dict[str, float]:
    """Return what a threshold can name besides metrics: times, tokens, cost and steps."""
    known = {name: getattr(result, name) for name in USAGE if getattr(result, name) is not None}
    for name in ("latency", "first_token"):
        if f"{name}_ms" in known:
            known[f"{name}_s"] = known[f"{name}_ms"] / 1000
    if "input_tokens" in known and "output_tokens" in known:
        known.setdefault("total_tokens", known["input_tokens"] + known["output_tokens"])
    if (steps := result.step_count()) is not None:
        known["steps"] = steps
    return known


def give_verdict(result: Result, case: Case, tally: Tally) -> None:
    """Checks that say what is right replace the source's verdict. Guards can only fail it."""
    has_verdict = result.status in ("pass", "fail")
    if has_verdict and not tally.defined:
        _apply_guards(result, case, tally)
        return
    if of_target := [check for check in result.checks if check.scorer == TARGET_SCORER]:
        tally.add_targets(of_target)  # they count beside the suite's, and are not overruled
        result.checks, has_verdict = [], False

    # Keeping to the defaults does not make an answer to an unknown question right.
    guards_suffice = case.is_known and not tally.in_doubt
    is_right = tally.defined or (guards_suffice and any(check.passed for check in tally.checks))
    status: Status
    if tally.failed:
        status = "fail"
    elif is_right and not tally.unjudged:
        status = "pass"
    else:
        result.checks += tally.checks
        return
    if has_verdict and status != result.status:
        result.notes.append(phrase(f"suite.overruled_{result.status}"))
    result.status, result.checks = status, tally.checks
    result.score, result.max = _points(case, tally)


def give_error(result: Result, case: Case, scorer_error: str | None = None) -> None:
    """Give an error its case's possible points, and none won."""
    if scorer_error is not None:
        result.status, result.error, result.error_kind = "error", scorer_error, "scorer"
        result.score = None
    if worth := case.keys.points or sum(each.points or 0 for each in case.all_criteria):
        result.score, result.max = None, worth


def _apply_guards(result: Result, case: Case, tally: Tally) -> None:
    is_explained = any(check.passed is False for check in result.checks)
    if result.status == "fail" and tally.checks and not is_explained:
        label, message = phrase("check.label.source"), phrase("check.source_failed")
        result.checks.append(Check(label=label, passed=False, message=message))
    result.checks += tally.checks
    if tally.failed:
        result.status = "fail"
        result.score = None if result.max is None else 0.0
    if (worth := case.keys.points) is not None:
        won = (result.score or 0) / result.max if result.max else float(result.status == "pass")
        result.score, result.max = worth * won * tally.share, worth


def _points(case: Case, tally: Tally) -> tuple[float | None, float | None]:
    """Return the points won and possible. A case's own `points` are shared out as its checks'."""
    worth = case.keys.points
    if worth is None:
        return (tally.score, tally.possible) if tally.possible else (None, None)
    share = tally.score / tally.possible if tally.possible else tally.share
    return worth * share, worth


def checker_hash(case: Case, *others: object) -> str:
    """Equal for two cases that check alike, whatever their labels and the order of their terms.

    Runs store it, so any change to what goes in marks every checker as changed.
    """
    hashes = []
    for criteria in (case.criteria, *case.turn_criteria):
        hashes.append(sorted(_criterion_hash(criterion) for criterion in criteria))
    return digest(hashes, case.keys.points, others)[:12]


def _criterion_hash(criterion: Criterion) -> str:
    rules = [digest(KINDS[rule.key].version, _plain(astuple(rule))) for rule in criterion.rules]
    return digest(criterion.points, sorted(rules))


def _plain(value: object) -> object:
    """Return JSON-like data, in which a list's order doesn't count and a tuple's does."""
    if isinstance(value, BaseModel):
        return value.model_dump()
    if isinstance(value, list):
        return sorted(map(_plain, value), key=str)
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value
