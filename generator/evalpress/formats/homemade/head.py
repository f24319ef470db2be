"""What a file, and the small files beside it, say around the cases: whose run, and its totals."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from evalpress.errors import UserError
from evalpress.files.column_names import key_of
from evalpress.files.dates import to_moment
from evalpress.files.source import Source
from evalpress.files.values import is_missing, snake_case, to_bool, to_number
from evalpress.formats.base import Reading
from evalpress.formats.cases import check_figure, check_totals
from evalpress.formats.homemade import names
from evalpress.formats.homemade.values import READERS, wrong_value
from evalpress.schema import Draft, Totals

_SETUP_GROUP = re.compile(
    r"(\w+_)?(config|configuration|configuracao|settings|(hyper)?(parameters|params)|parametros"
    r"|info|args|setup|metadata)|meta|metadados|extra|run|git|overrides|environment|identity"
    r"|provenance|manifest|header|label_?(map|mapping|2_?id)"
)
# `embedding_config` may name a model too, but not the evaluated one.
_OF_THE_RUN = re.compile(
    rf"(?:(?:run|target|model|eval|evaluation)_)?(?![a-z]+_)(?:{_SETUP_GROUP.pattern}|summary|resumo)"
)
SUMMARY_GROUPS = names.METRIC_GROUPS | {
    *("summary", "resumo", "totals", "totais", "stats", "statistics", "aggregate", "aggregates"),
    *("overall", "results", "resultados", "averages", "medias", "resumen"),
}
_COUNTS = {
    "cases": re.compile(
        r"total|n|count|(?:(?:total|num|n)_)?(?:cases|tests|questions|samples|examples|casos|testes"
        r"|perguntas|preguntas|pruebas)"
    ),
    "passed": re.compile(
        r"(?:(?:total|num|n|tests)_)?(?:passed|pass|passes|correct|acertos|aprovados|passou"
        r"|passaram|corretas|successes|matched|aciertos|correctas)(?:_count|_tests|_cases)?"
    ),
    "failed": re.compile(
        r"(?:(?:total|num|n|tests)_)?(?:failed|fail|failures|incorrect|falhas|reprovados|falhou"
        r"|falharam|fallos|incorrectas)(?:_count|_tests|_cases)?"
    ),
    "errors": re.compile(r"(?:(?:total|num|n)_)?(?:errors|errored|erros|errores)|error_count"),
}
_MEAN = re.compile(
    r"\.(?:mean|mean_rating|avg|average|media|rate|value)$|^(?:mean|avg|average)_|_(?:mean|avg)$"
)
_CUT_SHORT = {"partial", "cancelled", "canceled", "aborted", "interrupted", "incomplete", "running"}
_ADDRESS = re.compile(r"(^|_)(path|url|dir|file|endpoint|host)s?$")
_MOST_LEVELS = 3
_SETTINGS_FILES = (
    *("evaluate_parameters", "parameters", "params", "metadata", "meta", "run_info", "run_config"),
    *("config", "settings", "parametros"),
)
_SUMMARY_FILES = ("summary", "resumo")
# Only a file with such a name is taken to be its folder's one result.
_SOLE_RESULT = re.compile(
    r"((eval|evaluation|test|run|detailed)_)?(results?|resultados?|predictions|outputs?|cases"
    r"|answers|respostas|responses|samples)"
)


class Head:
    """The facts, figures and settings among some keys. Names alone decide which is which."""

    def __init__(
        self, fields: dict[str, Any], reading: Reading, percent: Collection[str] = ()
    ) -> None:
        self.facts: dict[str, Any] = {}  # by the name of a draft's field
        self.numbers: dict[str, float] = {}
        self.declared: set[str] = set()  # the numbers that the file calls metrics
        self.metadata: dict[str, Any] = {}
        self._reading, self._percent = reading, percent
        rest = dict(fields)
        for name in names.RUN_FIELDS:
            self._take_fact(name, rest)
        for name, value in rest.items():
            key = key_of(name)
            is_flagged = key in ("partial", "parcial", "interrupted", "aborted") and to_bool(value)
            if is_flagged or (key == "status" and key_of(str(value)) in _CUT_SHORT):
                self.facts["partial"] = True
            elif key in SUMMARY_GROUPS and isinstance(value, dict):
                numbers = dict(self._numbers(value))
                self.numbers |= numbers
                if key in names.METRIC_GROUPS:
                    self.declared |= numbers.keys()
            elif value is not None and name not in ("$schema", "format_version"):
                self.keep(name, value)

    def keep(self, name: str, value: Any) -> None:
        """Keep a key that is no known fact: its numbers as figures, or else as settings."""
        key = key_of(name)
        is_setup = _SETUP_GROUP.fullmatch(key) or key in names.SETTINGS
        if not is_setup and (numbers := dict(self._numbers({name: value}))):
            self.numbers |= numbers
        else:
            self.metadata.update(_settings({name: value}))

    def take_totals(self) -> Totals:
        """Return the counts, which then are no longer among `numbers`."""
        counts: dict[str, int] = {}
        for name, number in list(self.numbers.items()):
            kind = count_kind(name)
            if kind and kind not in counts and number >= 0 and number.is_integer():
                counts[kind] = int(self.numbers.pop(name))
        return Totals(**counts)

    def take_points(self) -> tuple[float, float] | None:
        """Return `total` of `max`, which then are no longer among `numbers`."""
        for name in ("total", "score", "points"):
            if name in self.numbers and "max" in self.numbers:
                return self.numbers.pop(name), self.numbers.pop("max")
        return None

    def _take_fact(self, name: str, rest: dict[str, Any]) -> None:
        mapped = self._reading.hints.get(name)
        found = {path: value for path, value in stated_facts(rest) if not is_missing(value)}
        by_key = {key_of(path.rpartition(".")[2]): path for path in reversed(found)}
        paths = [by_key[alias] for alias in names.RUN_FIELDS[name] if alias in by_key]
        if mapped is not None and (mapped in found or not mapped):
            paths = [mapped] if mapped else []
        for path in paths:
            value = found[path]
            if isinstance(value, dict):
                value = value.get("name", value.get("id", value))
            is_sheet_date = name == "date" and key_of(path) in ("date", "data") and to_number(value)
            try:
                if not (is_sheet_date and to_moment(value)):
                    value = READERS[name](value)
            except ValueError as wanted:
                if self.is_binding(path) and not (name == "date" and self._reading.dated):
                    raise wrong_value(value, wanted, path) from None
                continue
            if name == "date":
                self.facts["started_at"] = self._reading.moment(value)
            elif name == "run":
                return
            else:
                self.facts[name] = value
            rest.pop(path, None)
            return

    def is_binding(self, path: str) -> bool:
        """Return whether a wrong value under this key is an error, and not just another thing."""
        return path == "started_at"

    def _numbers(self, fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
        for name, value in fields.items():
            key, number = key_of(name), to_number(value)
            if isinstance(value, dict) and prefix.count(".") < _MOST_LEVELS:
                inner = prefix if key in SUMMARY_GROUPS else f"{prefix}{name}."
                yield from self._numbers(value, inner)
            elif number is not None and key not in names.RUN_FIELDS["date"]:
                is_code = isinstance(value, str) and not re.search(r"[.,%]", value)
                if prefix + name in self._percent and "%" not in str(value):
                    number /= 100
                if not is_code or name == "max" or count_kind(name):
                    yield prefix + name, number


def count_kind(name: str) -> str | None:
    """Return what a name counts: `cases`, `passed`, `failed`, `errors`, or None."""
    return next((kind for kind, usual in _COUNTS.items() if usual.fullmatch(key_of(name))), None)


def plain_name(name: str) -> str:
    """Return `relevance` for `relevance.mean` or `avg_relevance`."""
    return _MEAN.sub("", name)


def stated_facts(fields: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield, by path, what stands at the top and in groups such as `config` and `summary`."""
    yield from fields.items()
    for group, inner in fields.items():
        if not isinstance(inner, dict):
            continue
        if key_of(group).partition("_")[0] in ("judge", "juiz", "grader", "evaluator"):
            yield f"{group}.judge_model", inner.get("model", inner.get("modelo"))
        elif _OF_THE_RUN.fullmatch(key_of(group)):
            yield from ((f"{group}.{name}", value) for name, value in inner.items())


def _settings(fields: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Yield plain settings only. Addresses and paths describe someone's machine, not the run."""
    for name, value in fields.items():
        if isinstance(value, dict) and depth < _MOST_LEVELS:
            prefix = "" if _OF_THE_RUN.fullmatch(key_of(name)) else f"{name}."
            yield from ((prefix + key, item) for key, item in _settings(value, depth + 1))
        elif isinstance(value, str | int | float) and not _ADDRESS.search(key_of(name)):
            yield name, value


def compare_with_cases(head: Head, draft: Draft) -> None:
    """Check and drop the figures that the cases give again. The rest are the run's metrics."""
    scored = [case for case in draft.cases if case.max is not None]
    if scored and (points := head.take_points()):
        won, most = sum(case.score or 0 for case in scored), sum(case.max or 0 for case in scored)
        check_figure(draft, "total", points[0], won)
        check_figure(draft, "max", points[1], most)
        if (percent := head.numbers.pop("pct", None)) is not None and most:
            check_figure(draft, "pct", percent, 100 * won / most)

    stated = head.take_totals()
    judged = [case for case in draft.cases if case.status in ("pass", "fail", "error")]
    check_totals(draft, stated if judged else Totals(cases=stated.cases))
    tries = sum(len(case.attempts) or 1 for case in draft.cases)
    if not scored and (stated.cases or 0) > tries:
        draft.partial = True
    if judged and (rate := head.numbers.pop("pass_rate", None)) is not None:
        counted = fmean(case.status == "pass" for case in judged)
        check_figure(draft, "pass_rate", rate, counted * 100 if rate > 1 else counted)

    values: dict[str, list[float]] = {}
    for case in draft.cases:
        for name, value in case.metrics.items():
            values.setdefault(name, []).append(value)
    for name, number in head.numbers.items():
        if (plain := plain_name(name)) in values:
            check_figure(draft, plain, number, fmean(values[plain]))
        else:
            draft.metrics[name] = number


@dataclass
class Sidecars:
    """Small JSON files beside the results, with a run's date, settings or summary."""

    paths: list[Path] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    in_run_folder: bool = False


def is_sidecar(source: Source) -> bool:
    return snake_case(source.name).removesuffix("_json").endswith(_SETTINGS_FILES + _SUMMARY_FILES)


def find_sidecars(source: Source) -> Sidecars:
    stem = source.name.removesuffix(source.suffix)
    found = Sidecars()
    for kind in _SETTINGS_FILES + _SUMMARY_FILES:
        shared = [f"{kind}.json"] if _SOLE_RESULT.fullmatch(snake_case(stem)) else []
        for name in (f"{stem}.{kind}.json", f"{stem}_{kind}.json", *shared):
            if not (path := source.path.with_name(name)).is_file():
                continue
            beside = Source(path)
            if beside.json_fault and kind not in ("config", "settings"):
                raise beside.json_fault
            is_folders_own = name in shared and kind in _SETTINGS_FILES
            # Settings without a date may be those of a whole project, and change after the run.
            if not isinstance(beside.json, dict) or (is_folders_own and not _is_dated(beside.json)):
                continue
            found.paths.append(path)
            found.fields |= {"summary": beside.json} if kind in _SUMMARY_FILES else beside.json
            found.in_run_folder |= is_folders_own
    return found


def _is_dated(fields: dict[str, Any]) -> bool:
    try:
        return bool(Head(fields, Reading(date_order="dmy")).facts.get("started_at"))
    except UserError:
        return False
