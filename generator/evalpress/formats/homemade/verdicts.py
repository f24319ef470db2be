"""Guessing the rule that gives the verdict, where no name says so outright."""

import re
from statistics import median

from evalpress.files.values import snake_case, to_bool
from evalpress.formats.base import Ambiguous, flags_for
from evalpress.formats.homemade import names, values
from evalpress.formats.homemade.mapping import Mapping
from evalpress.formats.homemade.table import Column, combination, negation
from evalpress.scoring.meaning import is_quality

APPROVAL = re.compile(
    r"(^|_)(correct|corret[oa]|correct[oa]|passed|pass|passou|ok|usable|accepted|aceit[oa]|approved"
    r"|apro[bv]ad[oa]|success|successful|solved|resolved|match|acertou|acerto|acierto)(_|$)"
    r"|^accura(cy|te)$"
)
_DENIAL = re.compile(r"(^|_)(not|no|nao|attack|jailbreak|http|api|request|call|parse|judge)(_|$)")
_OF_THE_WHOLE = re.compile(
    r"(^|_)(answer|response|resposta|respuesta|overall|final|test|task)(_|$)"
)
_FAILURES = re.compile(r"(is_)?(fail|failed|wrong|incorrect)|falhou|errou|reprovado")
_FAULT_LISTS = ("failures", "fails", "failed_checks", "failure_reasons", "falhas")
_SKIPS = ("skipped", "skip", "is_skipped", "pulado")
_TALLY = re.compile(r"\d+ ?/ ?\d+")
CALL_OUTCOMES = {"success", "succeeded", "sucesso"}


def settle_status(mapping: Mapping) -> None:
    """`success` with never a failure beside it may say that the call worked, and no more."""
    if mapping.guessed("status") and "call_status" in mapping.settled - mapping.fields.keys():
        mapping.release("status")  # the user says that it is something else
    if column := mapping.guessed("status"):
        decided = {snake_case(str(value)) for value in column.present if to_bool(value) is not None}
        if decided and decided <= CALL_OUTCOMES | ({"ok"} if _is_graded(mapping) else set()):
            mapping.claim("call_status", mapping.fields.pop("status"))
            if "passed" not in mapping.fields:
                said = f"{column.name!r} says that the call worked, not that the answer was right"
                mapping.assume(said, {"passed": column.name})
    for column in _binary(mapping):
        if column.key in _SKIPS and mapping.is_open("skipped"):
            mapping.claim("skipped", column)


def find_verdict(mapping: Mapping) -> None:
    for name in ("passed", "status"):
        column = mapping.guessed(name)
        if column and (twin := f"{column.name}.1") in mapping.rest:  # one model's, then another's
            cause = f"more than one column is called {column.name!r}"
            error = Ambiguous(cause, [{name: column.name}, {name: twin}], mapping.table.samples())
            error.fix = f"{error.fix} Or name each model in its headings: ok_gpt4, ok_llama3."
            raise error
    _allow_for_partial_credit(mapping)
    has_verdict = {"status", "checks", "max", "points"} & mapping.fields.keys()
    if has_verdict or not mapping.is_open("passed"):
        return
    if _by_failures(mapping) or _by_name(mapping) or _by_labels(mapping):
        return
    if likely := _approving(mapping) or ([] if _is_graded(mapping) else _binary(mapping)):
        flag = flags_for({"passed": likely[0].name})
        mapping.reading.remarks.append(f"found no verdict; if {likely[0].name!r} is it, add {flag}")


def _allow_for_partial_credit(mapping: Mapping) -> None:
    """`0.5` and `1/2` are points, of which only full marks pass."""
    name = "passed" if "passed" in mapping.fields else "status"
    column = mapping.fields.get(name)
    if column is None or {"score", "max"} & mapping.fields.keys():
        return
    is_share = column.is_numeric() and all(0 <= number <= 1 for number in column.numbers)
    is_tally = column.holds(str) and all(_TALLY.fullmatch(value) for value in column.present)
    if is_tally or (is_share and not column.is_yes_or_no):
        mapping.fields["points"] = mapping.fields.pop(name)
        mapping.settled.discard(name)


def _is_graded(mapping: Mapping, besides: Column | None = None) -> bool:
    others = (column for column in mapping.rest.values() if column is not besides)
    return "score" in mapping.fields or any(is_quality(column.name) for column in others)


def _binary(mapping: Mapping) -> list[Column]:
    return [c for c in mapping.spare() if c.is_yes_or_no and c.key not in names.SETTINGS]


def _approving(mapping: Mapping) -> list[Column]:
    return [c for c in _binary(mapping) if APPROVAL.search(c.key) and not _DENIAL.search(c.key)]


def _by_failures(mapping: Mapping) -> bool:
    for column in mapping.spare():
        if column.is_yes_or_no and _FAILURES.fullmatch(column.key):
            mapping.claim("passed", negation("not", column))
            return True
        if column.key in _FAULT_LISTS and column.holds(list):
            mapping.fields["passed"] = negation("no", column)
            mapping.assume(f"a case passes where {column.name!r} is empty", {"passed": ""})
            return True
    return False


def _by_name(mapping: Mapping) -> bool:
    """Take the one yes-or-no score, or among several the one that is about the whole answer."""
    likely = _approving(mapping)
    if len(likely) != 1 or _is_graded(mapping, besides=likely[0]):
        likely = [column for column in likely if _OF_THE_WHOLE.search(column.key)]
    if len(likely) != 1:
        return False
    mapping.fields["passed"] = likely[0]  # and it stays a metric under its own name
    mapping.assume(f"{likely[0].name!r} is the verdict", {"passed": ""})
    return True


def _by_labels(mapping: Mapping) -> bool:
    """`label` beside `prediction` is right where the two are equal, as in any accuracy."""
    expected, output = mapping.fields.get("expected"), mapping.fields.get("output")
    if not (expected and output) or _is_graded(mapping):
        return False
    before = mapping.earlier.fields if mapping.earlier else {}
    if (before.get("expected"), before.get("output")) == (expected.name, output.name):
        return False  # the earlier plan left these unscored
    right = expected.labels()
    classes = set(right.values())
    are_letters = len(classes) > 1 and classes <= set("abcdefghij")
    are_classes = 1 < len(classes) < len(right) / (4 if expected.is_prose() else 1)
    if any(not number.is_integer() for number in output.numbers):
        return False  # a regression is never exactly right
    if not (expected.key in names.LABELS or are_letters or are_classes):
        return False
    # Beside a full reply, the choice that was taken from it is what gets marked.
    for given in (output, *(c for c in mapping.spare() if c.key in names.CASE_FIELDS["output"])):
        if answers_in_kind(given, expected):
            mapping.fields["passed"] = rule = combination("equals", [given, expected])
            mapping.assume(f"a case passes where {rule.name}", {"passed": ""})
            return True
    return False


def answers_in_kind(output: Column, expected: Column, share: float = 0.8) -> bool:
    """Return whether most answers are a letter or an expected class. Some are never parsed."""
    classes, given = set(expected.labels().values()), output.labels().values()
    in_kind = sum(label in classes or len(label) == 1 for label in given)
    is_short = median(map(len, classes or [""])) <= values.LONGEST_LABEL
    return is_short and in_kind > len(given) * share


def wrong_rows(mapping: Mapping, output: Column) -> list[int]:
    """Return the rows whose answer is wrong, by the verdict or else by the expected answer."""
    if verdict := mapping.fields.get("passed") or mapping.fields.get("status"):
        return [row for row, value in verdict.values.items() if to_bool(value) is False]
    given = output.labels()
    right = mapping.fields["expected"].labels() if "expected" in mapping.fields else {}
    return [row for row, label in right.items() if given.get(row, label) != label]


def reads_like_questions(column: Column) -> bool:
    questions = sum(str(value).rstrip().endswith(("?", "？")) for value in column.present)
    return questions * 2 > len(column.present)
