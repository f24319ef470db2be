"""Whether each annotated field is right, however a date or an amount is spelt."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evalpress.files.dates import dates_in, is_date
from evalpress.files.values import to_number, to_text
from evalpress.phrases import phrase
from evalpress.schema import Check, Phrase
from evalpress.scoring.checks.base import quote
from evalpress.scoring.checks.values import listed
from evalpress.scoring.structured.answer import field
from evalpress.scoring.structured.keys import FieldType, StructuredKeys
from evalpress.scoring.terms import fold

_MOST_LISTED = 20
_CURRENCIES = {
    **dict.fromkeys(("r$", "brl", "reais"), "BRL"),
    **dict.fromkeys(("us$", "usd", "dollars", "dolares"), "USD"),
    **dict.fromkeys(("€", "eur", "euros"), "EUR"),
    **dict.fromkeys(("£", "gbp"), "GBP"),
    "$": None,
}
_TIMES = {"k": 1e3, "mil": 1e3, "milhao": 1e6, "milhoes": 1e6, "million": 1e6}
_CURRENCY = "|".join(map(re.escape, _CURRENCIES))
_AMOUNT = re.compile(
    rf"(?:(?P<before>{_CURRENCY}) ?)?(?P<digits>(?:(?<!\w)-)?\d+(?:[.,]\d+| \d{{3}}(?!\d))*)"
    rf"(?: ?(?P<times>{'|'.join(_TIMES)})\b)?(?: ?(?:de )?(?P<after>{_CURRENCY}|%))?"
)
_A_YEAR = re.compile(r"(?<![a-z])(?:year|ano|date|data)(?![a-z])", re.IGNORECASE)
_LONGEST_NAME = 8


@dataclass(frozen=True)
class GradedField:
    name: str
    kind: FieldType
    wanted: Any
    given: Any
    right: bool
    missing: list[Any]  # the items of a list
    extra: list[Any]

    def check(self) -> Check:
        label = phrase("metric.label.field", name=self.name)
        return Check(label=label, passed=self.right, message=self._message(), scorer="field")

    def _message(self) -> Phrase:
        wanted, given = spelt(self.wanted), spelt(self.given)
        if self.right and is_blank(self.given):
            return phrase("metric.field.rightly_absent")
        if self.right:
            return phrase("metric.field.right", given=given)
        if is_blank(self.given):
            return phrase("metric.field.absent", wanted=wanted)
        if is_blank(self.wanted):
            return phrase("metric.field.invented", given=given)
        items = {"missing": self.missing, "extra": self.extra}
        if lists := {k: list(map(spelt, v[:_MOST_LISTED])) for k, v in items.items() if v}:
            return phrase(f"metric.field.{'_and_'.join(lists)}", **lists)
        return phrase("metric.field.wrong", wanted=wanted, given=given)


def grade_fields(data: Any, keys: StructuredKeys, month_first: bool) -> list[GradedField]:
    graded = []
    for name, wanted in annotated(keys.gold_facts or {}):
        given = field(data, name)
        kind = (keys.field_types or {}).get(name) or type_of(name, wanted)
        if kind == "list" and not isinstance(wanted, list | None):
            wanted = [wanted]
        accepted = [wanted, *(keys.allowed_variants or {}).get(name, ())]
        right = any(same(one, given, kind, month_first) for one in accepted)
        missing: list[Any] = []
        extra: list[Any] = []
        if isinstance(wanted, list) and not right:
            missing, extra = unmatched(wanted, given, month_first)
        graded.append(GradedField(name, kind, wanted, given, right, missing, extra))
    return graded


def annotated(facts: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested facts are fields of their own, such as `address.city`."""
    for name, value in facts.items():
        if isinstance(value, dict) and value:
            yield from annotated(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def spelt(value: Any) -> str:
    return quote(to_text(value) or "")


def type_of(name: str, value: Any) -> FieldType:
    """What an annotated value looks like. Digits in quotes may be a code, and stay text."""
    if isinstance(value, list):
        return "list"
    if value is None or isinstance(value, bool | dict):
        return "text"
    text = fold(str(value))
    if is_date(text) and (not text.isdigit() or _A_YEAR.search(name)):
        return "date"
    if not isinstance(value, str) or (not text.isdigit() and _is_amount(text)):
        return "amount"
    return "entity" if value[:1].isupper() and len(value.split()) <= _LONGEST_NAME else "text"


def is_blank(value: Any) -> bool:
    return value in (None, [], {}) or (isinstance(value, str) and not value.strip())


def same(wanted: Any, given: Any, kind: FieldType, month_first: bool) -> bool:
    if is_blank(wanted) or is_blank(given):
        return is_blank(wanted) and is_blank(given)
    if isinstance(wanted, list):
        return unmatched(wanted, given, month_first) == ([], [])
    if isinstance(wanted, dict):
        return isinstance(given, dict) and all(
            same(value, given.get(key), type_of(key, value), month_first)
            for key, value in wanted.items()
        )
    if isinstance(given, list | dict):
        return False
    if _plain(wanted) == _plain(given):
        return True
    text = fold(to_text(given) or "")
    if kind == "date":
        return len(dates_in(text, month_first)) == 1 and is_written(wanted, text, kind, month_first)
    if kind == "amount" and len(found := _amounts(given)) == 1:
        return any(_same_amount(one, found[0]) for one in _amounts(wanted))
    return False


def unmatched(wanted: list[Any], given: Any, month_first: bool) -> tuple[list[Any], list[Any]]:
    """The items that are missing and those in excess. Order and repeats don't matter."""
    items = [] if is_blank(given) else listed(given)
    missing, matched = [], set()
    for one in wanted:
        kind = type_of("", one)
        places = {n for n, item in enumerate(items) if same(one, item, kind, month_first)}
        matched |= places
        if not places:
            missing.append(one)
    return missing, [item for n, item in enumerate(items) if n not in matched]


def is_written(value: Any, folded: str, kind: FieldType, month_first: bool) -> bool:
    """Whether a text has this date or amount. A day is also its month and its year."""
    if kind == "date":
        wanted, found = dates_in(fold(str(value)), month_first), dates_in(folded, month_first)
        return any(other[: len(one)] == one for one in wanted for other in found)
    return any(_same_amount(one, other) for one in _amounts(value) for other in _amounts(folded))


def _plain(value: Any) -> str:
    return fold(to_text(value) or "").rstrip(".")


def _is_amount(text: str) -> bool:
    match = _AMOUNT.fullmatch(text)
    return bool(match and _readings(match))


def _amounts(value: Any) -> list[tuple[set[float], str | None]]:
    """Each amount's possible readings, and its currency if it names one."""
    if isinstance(value, str):
        return [(_readings(match), _currency(match)) for match in _AMOUNT.finditer(fold(value))]
    return [] if (number := to_number(value)) is None else [({number}, None)]


def _readings(match: re.Match[str]) -> set[float]:
    """`1.500` reads both ways, unless it is money: that has no thousandths."""
    numbers = {to_number(match["digits"], "."), to_number(match["digits"], ",")}
    readings = {number * _TIMES.get(match["times"], 1) for number in numbers if number is not None}
    is_money = (match["before"] or match["after"]) in _CURRENCIES
    return {max(readings, key=abs)} if readings and is_money else readings


def _currency(match: re.Match[str]) -> str | None:
    return _CURRENCIES.get(match["before"] or match["after"])


def _same_amount(one: tuple[set[float], str | None], other: tuple[set[float], str | None]) -> bool:
    if one[1] and other[1] and one[1] != other[1]:
        return False
    return any(math.isclose(a, b, rel_tol=1e-14) for a in one[0] for b in other[0])
