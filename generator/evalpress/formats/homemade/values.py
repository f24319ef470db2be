"""One value of a known field. Each reader raises `ValueError` with what it wanted instead."""

import ast
import contextlib
import re
import warnings
from collections.abc import Callable, Sequence
from json import JSONDecodeError
from typing import Any, TypeGuard

from pydantic import ValidationError

from evalpress.errors import UserError
from evalpress.files.column_names import key_of
from evalpress.files.dates import to_moment
from evalpress.files.json_text import parse_documents
from evalpress.files.values import (
    DecimalMark,
    is_missing,
    snake_case,
    to_bool,
    to_label,
    to_number,
    to_text,
)
from evalpress.formats import messages
from evalpress.formats.homemade.names import ANSWER, CASE_FIELDS
from evalpress.schema import Check, Judgment, Media, Record, Status, ToolCall, Turn

_OTHER_VERDICTS: dict[str, Status] = {
    **dict.fromkeys(("match", "pass_with_warnings", "correcto", "correcta", "acierto"), "pass"),
    **dict.fromkeys(("aprobado", "aprobada", "exito"), "pass"),
    **dict.fromkeys(("mismatch", "no_match", "hallucinated", "hallucination", "alucinou"), "fail"),
    **dict.fromkeys(("incorrecto", "incorrecta", "reprobado", "fallo", "fallido"), "fail"),
    **dict.fromkeys(("error", "errored", "erro", "timeout", "timed_out", "exception"), "error"),
    **dict.fromkeys(("skipped", "skip", "ignored", "pulado", "ignorado", "omitido"), "skipped"),
    **dict.fromkeys(("not_run", "nao_executado", "blocked", "bloqueado"), "skipped"),
    **dict.fromkeys(("nao_se_aplica", "not_applicable", "cancelled", "cancelado"), "skipped"),
    **dict.fromkeys(("unknown", "undecided", "unsure", "inconclusivo", "review"), "unscored"),
    **dict.fromkeys(("unscored", "pending", "pendente", "completed", "done"), "unscored"),
}
_EXPLAINED = re.compile(
    r"\W{0,4}"
    r"(pass(?:ed|ou)?|fail(?:ed)?|falhou|(?:a|re)provad[oa]|error?|skipped)(?::| ?\(| [-–—] )",
    re.IGNORECASE,
)
_PARTIAL = re.compile(r"par[ct]ial|partly|incomplet|em_parte|not_attempted")
_GOOD_WORDS = re.compile(
    r"pass(ed)?|correct[oa]?|corret[oa]|factual|faithful|fiel|grounded|supported|relevante?"
    r"|safe|segur[oa]|helpful|accurate|consistent|coherent|non_?toxic|not_toxic|unbiased"
)
_BAD_WORDS = re.compile(
    r"fail(ed)?|incorrect[oa]?|incorret[oa]|wrong|hallucinated|alucinad[oa]|alucinou|unfaithful"
    r"|infiel|ungrounded|unsupported|irrelevante?|unrelated|unsafe|insegur[oa]|unhelpful"
    r"|inaccurate|inconsistent|incoherent|toxic[oa]?|biased"
)
_SCORER_FAILURE = re.compile(r"\W?\w*(failed|error|erro|exception|timeout)\b", re.IGNORECASE)
_DATA_FILE = re.compile(r"(?:^|[/\\])([^/\\]+)\.(?:jsonl?|[ct]sv|xlsx|ya?ml|parquet)$")
_MEDIA = re.compile(r"^(data:\w+/|https?://)|\.[a-z]\w{1,4}$", re.IGNORECASE)
_DURATION = re.compile(r"(.*\d) ?(ms|s|secs?|seg|seconds|segundos|min)", re.IGNORECASE)
_STOPWATCH = re.compile(r"(0?0):([0-5]\d):([0-5]\d(?:\.\d+)?)")
_USAGE = ("latency_ms", "first_token_ms", "input_tokens", "output_tokens", "total_tokens", "cost")
_REASONS = ("message", "reason", "reasoning", "detail", "details", "explanation", "motivo")
LONGEST_LABEL = 40  # a longer text is prose, not a verdict or a class
_LONGEST_LITERAL = 200_000  # Python's parser needs a hundred times a text's size in memory


def label(value: Any) -> str:
    """Return a name or an id."""
    if isinstance(value, dict | list):
        raise ValueError("a name")
    return to_label(value)


def _suite(value: Any) -> str:
    """`dataset` is often a path, which differs from one machine to the next."""
    file = _DATA_FILE.search(name := label(value))
    return file[1] if file else name


def _date(value: Any) -> Any:
    is_duration = (number := to_number(value)) is not None and number < 1e7
    if is_duration or not (to_moment(value, "dmy") or to_moment(value, "mdy")):
        raise ValueError("a date")
    return value


def _prose(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("text")
    return value


def _address(value: Any) -> str:
    if not isinstance(value, str) or not value.strip().lower().startswith(("http://", "https://")):
        raise ValueError("a web address")
    return value.strip()


def _flag(value: Any) -> bool:
    if (truth := to_bool(value)) is None:
        raise ValueError("true or false")
    return truth


def verdict(value: Any) -> Status:
    """Return the status that a word, a sign, 0 or 1 stands for. Only full marks pass."""
    if (truth := to_bool(value)) is not None:
        return "pass" if truth else "fail"
    if isinstance(value, str):
        if explained := _EXPLAINED.match(value):
            return verdict(explained[1])
        if status := _OTHER_VERDICTS.get(snake_case(value[:LONGEST_LABEL])):
            return status
        if is_partial(value):
            return "fail"
    raise ValueError("a verdict (true, false, pass, fail, error or skipped)")


def is_explained(value: Any) -> bool:
    """Return whether a verdict comes with its reason, as `FAIL: no source` does."""
    return isinstance(value, str) and bool(_EXPLAINED.match(value))


def is_partial(value: Any) -> bool:
    is_word = isinstance(value, str) and len(value) < LONGEST_LABEL
    return is_word and bool(_PARTIAL.match(snake_case(value)))


def _error(value: Any) -> str | None:
    """Return the message. Scripts write `false`, `no` or 0 where there was none."""
    if isinstance(value, dict) and isinstance(value.get("message"), str):
        return value["message"] or None
    is_failure_word = snake_case(str(value)[:LONGEST_LABEL]).startswith(("fail", "falh", "err"))
    if not value or (to_bool(value) is False and not is_failure_word):
        return None
    return to_text(value)


def _number(value: Any, mark: DecimalMark = ".") -> float:
    if (read := to_number(value, mark)) is None:
        raise ValueError("a number")
    return read


def _amount(value: Any, mark: DecimalMark = ".") -> float | None:
    """Programs write -1 for what they did not measure."""
    return read if (read := _number(value, mark)) >= 0 else None


def count(value: Any, mark: DecimalMark = ".") -> int | None:
    """Return a count, or None for a negative one. Being whole settles `1.234` and `1,234`."""
    for read in (_number(value, "."), _number(value, ",")):
        if read.is_integer():
            return int(read) if read >= 0 else None
    raise ValueError("a whole number")


def _score(
    value: Any, mark: DecimalMark = ".", most: float | None = None
) -> tuple[float, float | None]:
    """Return the points and their maximum, from `4` or `4/5`."""
    if isinstance(value, str) and value.count("/") == 1:
        won, possible = value.split("/")
        return _number(won, mark), _number(possible, mark)
    return _number(value, mark), most


def _milliseconds(value: Any, mark: DecimalMark = ".", unit: float = 1) -> float | None:
    """Read a bare number in the column's unit, `1.2 s`, or `0:00:01.2`."""
    if isinstance(value, str) and (match := _DURATION.fullmatch(value.strip()[:LONGEST_LABEL])):
        value, unit = match[1], {"ms": 1, "min": 60_000}.get(match[2].lower(), 1000)
    elif isinstance(value, str) and (match := _STOPWATCH.fullmatch(value.strip())):
        value, unit = int(match[2]) * 60 + float(match[3]), 1000
    read = _amount(value, mark)
    return None if read is None else round(read * unit, 6)


def metric(value: Any, mark: DecimalMark = ".", is_harm: bool = False) -> float | None:
    """Return a number, 1 for yes, or 1 for a word that means more of what the metric measures.

    `hallucinated` is 1 under `hallucination`, which is a harm, and 0 under `faithfulness`.
    """
    if isinstance(value, dict):
        value = value.get("score", value.get("value"))
    if (number := to_number(value, mark)) is not None or is_missing(value):
        return number
    word = snake_case(value[:LONGEST_LABEL]) if isinstance(value, str) else ""
    if _GOOD_WORDS.fullmatch(word):
        return float(not is_harm)
    if _BAD_WORDS.fullmatch(word) or is_partial(value):
        return float(is_harm)
    truth = to_bool(value)
    return None if truth is None else float(truth)


def scorer_failure(value: Any) -> str | None:
    """Return what stands in a score's place where the judge failed: `(Failed)`, `ERROR: 429`."""
    if isinstance(value, dict):
        score = value.get("score", value.get("value"))
        return _error(value.get("error")) if score is None else scorer_failure(score)
    return value if isinstance(value, str) and _SCORER_FAILURE.match(value) else None


def unpack(value: Any) -> Any:
    """Return the list or object that a table's cell holds, as JSON or as Python prints it."""
    if not isinstance(value, str) or not value.startswith(("[", "{")):
        return value
    with contextlib.suppress(JSONDecodeError, RecursionError):
        if len(documents := parse_documents(value)) == 1:
            return documents[0].value
    if len(value) < _LONGEST_LITERAL:
        with (
            contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            return ast.literal_eval(value)
    return value


def _items(value: Any) -> list[Any]:
    value = unpack(value)
    items = value if isinstance(value, list) else [value]
    return [item for item in items if item not in (None, "")]


def _texts(value: Any) -> list[str]:
    return [to_text(item) or "" for item in _items(value)]


def _tags(value: Any) -> list[str]:
    value = unpack(value)
    items = re.split(r"[,;|]", value) if isinstance(value, str) else _texts(value)
    return [item.strip() for item in items if item.strip()]


def _attachments(value: Any) -> list[Media]:
    media = [messages.read_media(item) for item in _items(value)]
    if not all(_MEDIA.search(one.url or "") for one in media):
        raise ValueError("a list of file names, web addresses or data URLs")
    return media


def is_conversation(value: Any) -> TypeGuard[list[Any]]:
    if not isinstance(value, list) or not value:
        return False
    has_roles = all(isinstance(item, dict) and "role" in item for item in value)
    return has_roles or messages.is_conversation(value)


def _messages(value: Any) -> Any:
    value = unpack(value)
    if value != [] and not is_conversation(value):
        raise ValueError("a list of messages, each with a role and content")
    return value


def _tool_calls(value: Any) -> list[ToolCall]:
    value = unpack(value)
    listed = _tags(value) if isinstance(value, str) else value
    if isinstance(listed, list) and all(isinstance(call, str | dict) for call in listed):
        calls = messages.read_calls(listed)
        if all(call.name != "?" for call in calls):
            return calls
    raise ValueError("a list of tool calls, each with a name")


def checks(value: Any) -> list[Check]:
    value = unpack(value)
    if isinstance(value, list):
        return [_check(item) for item in value]
    if not isinstance(value, dict):
        raise ValueError("a list of checks")
    return [  # {"names the deadline": true}
        _check({"label": name} | (outcome if isinstance(outcome, dict) else {"passed": outcome}))
        for name, outcome in value.items()
    ]


def _check(item: Any) -> Check:
    if isinstance(item, list | tuple) and len(item) in (2, 3):
        item = dict(zip(("label", "passed", "message"), item, strict=False))
    if not isinstance(item, dict):
        raise ValueError("a list of checks, each with a label and `passed`")
    passed = pick(item, *CASE_FIELDS["passed"], "status")
    name = pick(item, "label", "name", "check", "nome", "criterio", "description", "type", "id")
    status = "unscored" if is_missing(passed) else verdict(passed)
    return Check(
        label=_words(name) or "check",
        passed={"pass": True, "fail": False}.get(status),
        message=_words(pick(item, *_REASONS, "mensagem")),
        score=_optional_number(item.get("score")),
        max=_optional_number(item.get("max")),
        scorer=item.get("scorer"),
        marks=item.get("marks") or [],
    )


def _turns(value: Any) -> list[Turn]:
    value = unpack(value)
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        turns = [_turn(item) for item in value]
        if Turn() not in turns:
            pairs = zip(turns, value, strict=True)
            return [turn.model_copy(update=_turn_usage(item)) for turn, item in pairs]
    raise ValueError("a list of turns, each with an input and an output")


def _turn(item: dict[str, Any]) -> Turn:
    passed = to_bool(pick(item, *CASE_FIELDS["passed"]))
    own_verdict = [] if passed is None else [{"label": "passed", "passed": passed}]
    return Turn(
        input=to_text(pick(item, *CASE_FIELDS["input"], "user")),
        expected=to_text(pick(item, *CASE_FIELDS["expected"])),
        output=to_text(pick(item, *CASE_FIELDS["output"], *ANSWER, "assistant")),
        score=_optional_number(item.get("score")),
        max=_optional_number(item.get("max")),
        metrics=_numbers(item.get("metrics")),
        checks=checks(item.get("checks") or own_verdict),
    )


def _turn_usage(item: dict[str, Any]) -> dict[str, Any]:
    usage = {}
    for field in _USAGE:
        with contextlib.suppress(ValueError):  # it is the user's own key, then
            if not is_missing(item.get(field)):
                usage[field] = READERS[field](item[field])
    return usage


def _judgment(value: Any) -> Judgment:
    value = unpack(value)
    if not isinstance(value, dict):
        if (passed := to_bool(value)) is None:
            raise ValueError('a judge\'s opinion, such as {"passed": true}')
        return Judgment(passed=passed)
    passed = pick(value, *CASE_FIELDS["passed"])
    return Judgment(
        model=to_text(value.get("model")),
        passed=None if is_missing(passed) else _flag(passed),
        probability=_optional_number(pick(value, "probability", "confidence")),
        scores=_numbers(value.get("scores")) | _numbers({"judge_score": value.get("score")}),
        reason=to_text(pick(value, *_REASONS)),
        error=to_text(value.get("error")),
    )


def pick(fields: dict[Any, Any], *names: str) -> Any:
    """Return the value under the first of these names, however the object spells it."""
    by_key = {key_of(str(name)): value for name, value in fields.items()}
    return next((by_key[name] for name in names if by_key.get(name) is not None), None)


def _optional_number(value: Any) -> float | None:
    return None if is_missing(value) else _number(value)


def _numbers(value: Any) -> dict[str, float]:
    found = value.items() if isinstance(value, dict) else ()
    return {name: number for name, item in found if (number := to_number(item)) is not None}


def _words(value: Any) -> Any:
    """A stored run words its checks by code."""
    return value if isinstance(value, dict) and "code" in value else to_text(value)


# These take the column's decimal mark too.
NUMERIC: dict[str, Callable[..., Any]] = {
    "score": _score,
    "points": lambda value, mark=".": _score(value, mark, most=1),
    "latency": _milliseconds,
    "latency_ms": _milliseconds,
    "latency_s": lambda value, mark=".": _milliseconds(value, mark, unit=1000),
    **dict.fromkeys(("max", "confidence", "judge_probability"), _number),
    **dict.fromkeys(("first_token_ms", "cost"), _amount),
    **dict.fromkeys(("input_tokens", "output_tokens", "total_tokens", "retries"), count),
}
TEXTS = ("input", "expected", "output")
WORDY = (*TEXTS, "id", "name", "category")  # here, `None` and `N/A` are words like any other
READERS: dict[str, Callable[..., Any]] = {
    **NUMERIC,
    **dict.fromkeys((*TEXTS, "settings"), lambda value: value),
    **dict.fromkeys(("id", "name", "category", "repeat", "answered_by", "model", "run"), label),
    **dict.fromkeys(("variant", "commit", "branch", "prompt_version", "dataset_version"), label),
    **dict.fromkeys(("judge_passed", "schema_valid", "fallback", "skipped"), _flag),
    **dict.fromkeys(("passed", "status", "call_status"), verdict),
    **dict.fromkeys(("reason", "judge_reason"), _prose),
    "judge_model": label,
    "suite": _suite,
    "date": _date,
    "error": _error,
    "trace_url": _address,
    "tags": _tags,
    "context": _texts,
    "attachments": _attachments,
    "messages": _messages,
    "turns": _turns,
    "checks": checks,
    "tool_calls": _tool_calls,
    "judge": _judgment,
}


def fits(field: str, values: Sequence[Any]) -> bool:
    """Return whether at least half of a column reads as this field: the rest may be typos."""
    sample = values[:200]
    if field in ("error", "context", "tool_calls") and sample:
        numbers = {to_number(value) for value in sample}
        if None not in numbers and (field != "error" or not numbers <= {0, 1}):
            return False  # a count of them
    readable = 0
    for value in sample:
        with contextlib.suppress(ValueError):
            READERS[field](value)
            readable += 1
    if field in ("passed", "status") and len(sample) < 3:
        return readable == len(sample)  # one `no` in two rows may as well be an answer
    return readable * 2 >= len(sample)


def validates(kind: type[Record], fields: dict[str, Any]) -> bool:
    try:
        kind.model_validate(fields)
    except ValidationError:
        return False
    return True


def wrong_value(value: Any, wanted: ValueError, place: str, otherwise: str = "") -> UserError:
    """Return the error for a value that a reader refused."""
    if isinstance(wanted, ValidationError):
        first = wanted.errors()[0]
        return UserError(first["msg"], place=f"{place}.{first['loc'][0]}", fix="Fix that value.")
    cause = f"expected {wanted}, found {shown(value)}"
    return UserError(cause, place=place, fix=f"Fix that value{otherwise}.")


def shown(value: Any) -> str:
    """Return a value as a message quotes it."""
    text = repr(value) if isinstance(value, str) else to_text(value) or ""
    return text if len(text) <= 60 else f"{text[:59]}…"
