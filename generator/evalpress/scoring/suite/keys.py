"""Every key that a suite file may have."""

import json
import re
from datetime import date
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from evalpress.files.column_names import CASE_COLUMNS
from evalpress.files.values import snake_case
from evalpress.schema import Message
from evalpress.scoring.checks import CheckKeys, NamedCheck
from evalpress.scoring.checks.values import Flag, Keys, listed
from evalpress.scoring.metrics import MetricKeys
from evalpress.scoring.plain_yaml import typed


def as_text(value: Any) -> Any:
    """A structured input or answer is kept as its JSON."""
    if isinstance(value, dict | list | bool):
        return json.dumps(typed(value), ensure_ascii=False)
    return value


def _name(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text.strip()


def _or_empty(value: Any) -> Any:
    return {} if value is None else value


Text = Annotated[str, BeforeValidator(as_text)]
Texts = Annotated[list[Text], BeforeValidator(listed)]
Name = Annotated[str, AfterValidator(_name)]
Names = Annotated[list[Name], BeforeValidator(listed)]


class _Checks(CheckKeys):
    checks: Annotated[list[NamedCheck], BeforeValidator(listed)] = Field(default_factory=list)


class TurnKeys(_Checks):
    input: Text | None = None
    expected: Text | None = None


def _turns(value: Any) -> Any:
    return [{"input": turn} if isinstance(turn, str) else turn for turn in listed(value)]


class SharedKeys(_Checks, MetricKeys):
    """What a case may take from the defaults and from its category."""

    metrics: Names = Field(default_factory=list)
    tags: Names = Field(default_factory=list)
    dimensions: Annotated[dict[Name, Name], BeforeValidator(_or_empty)] = Field(
        default_factory=dict
    )


def _day(value: Any) -> Any:
    """Pydantic would take a bare number for seconds since 1970."""
    if value is not None and not re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
        raise ValueError(f"{str(value)!r} is not a date such as 2027-03-01")
    return value


class KnownKeys(Keys):
    reason: Name
    ticket: Name | None = None
    until: Annotated[date | None, BeforeValidator(_day)] = None


def _known(value: Any) -> Any:
    """A text alone is the reason. `true` and `false` are none."""
    if value is None or typed(value) is False:
        return None
    if typed(value) is True:
        raise ValueError("say why it fails, as in `known: The index is stale`")
    return {"reason": value} if isinstance(value, str) else value


class CaseKeys(SharedKeys):
    id: Name | None = None
    name: str | None = None
    category: Name | None = None
    domain: Name | None = None
    feature: Name | None = None
    messages: Annotated[list[Message], BeforeValidator(listed)] = Field(default_factory=list)
    input: Text | None = None
    input_fixture: Name | None = None
    attachments: Texts = Field(default_factory=list)
    context: Texts = Field(default_factory=list)
    expected: Text | None = None
    turns: Annotated[list[TurnKeys], BeforeValidator(_turns)] = Field(default_factory=list)
    must_pass: Texts = Field(default_factory=list)
    must_fail: Texts = Field(default_factory=list)
    known: Annotated[KnownKeys | None, BeforeValidator(_known)] = None
    review_notes: Text | None = None
    metadata: Annotated[dict[str, JsonValue], BeforeValidator(lambda v: typed(_or_empty(v)))] = (
        Field(default_factory=dict)
    )


Defaults = Annotated[SharedKeys, BeforeValidator(_or_empty)]


class SuiteKeys(Keys):
    name: str | None = None
    description: str | None = None
    dataset_version: Name | None = None
    strict: Flag = False
    publish_leaks: Flag = False
    metrics: Names = Field(default_factory=list)
    coverage: Annotated[dict[Name, Names], BeforeValidator(_or_empty)] = Field(default_factory=dict)
    defaults: Defaults = Field(default_factory=SharedKeys)
    categories: Annotated[dict[Name, Defaults], BeforeValidator(_or_empty)] = Field(
        default_factory=dict
    )
    source: Name | None = None
    cases_from: Names = Field(default_factory=list)
    cases: list[Any] | None = None  # each is validated alone, since files and sheets add more

    def category(self, name: str | None) -> SharedKeys | None:
        """A sheet's `Fatos` is the suite's `fatos`."""
        alike = (
            keys
            for own, keys in self.categories.items()
            if snake_case(own) == snake_case(name or "")
        )
        return self.categories.get(name or "") or next(alike, None)


# What people call a case's keys: read in a sheet's header, and suggested in other files.
# In a suite, these may as well be notes of the author's, so they stay metadata.
_UNSURE = {"label", "rotulo", "correct", "correta", "target", "references", "q", "documents"}
_SHARED = {
    key: " ".join(name for name in CASE_COLUMNS[key] if name not in _UNSURE)
    for key in ("input", "expected", "context")
}
_OTHER_NAMES = {
    # Published addresses and breakdowns rest on these three, so they take no more names.
    "id": "case_id case caso id_do_caso codigo question_id",
    "name": "title titulo nome",
    "category": "categoria",
    "input": _SHARED["input"],
    "expected": _SHARED["expected"] + " answer resposta",  # a suite has no model's answer
    "context": _SHARED["context"],
    "contains": "must_contain must_include required required_terms contem deve_conter "
    "termos_obrigatorios obrigatorios",
    "forbids": "forbidden forbidden_terms must_not_contain must_not_include not_contains "
    "nao_deve_conter nao_contem proibido proibidos termos_proibidos",
    "matches": "regex",
    "refusal": "recusa deve_recusar",
    "language": "idioma lang",
    "number": "numero",
    "points": "pontos",
    "review_notes": "notes notas observacoes",
}
# A sheet may use these columns for notes, and a note must not excuse a case or call a judge.
NOT_IN_SHEETS = ("known", "rubric")
KEY_BY_NAME = {
    **{key: key for key in CaseKeys.model_fields if key not in NOT_IN_SHEETS},
    **{name: key for key, names in _OTHER_NAMES.items() for name in names.split()},
}
