"""Masking every text of a stored record, whichever field it is in."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from evalpress.privacy import names
from evalpress.privacy.names import MASK
from evalpress.privacy.rules import HOME_FOLDER
from evalpress.privacy.text import KnownSecrets, TextMasker
from evalpress.schema import Record, digest

AnyRecord = TypeVar("AnyRecord", bound=Record)

# Hashes and codes that evalpress itself wrote. A broad pattern must not damage them.
_OURS = frozenset(
    {"source_hash", "supersedes", "checker", "case_hash", "answer_hash", "hash", "status", "kind"}
    | {"error_kind", "direction", "basis", "withheld", "code", "verdict", "reasons", "decimal"}
    | {"file_hash", "answers_hash", "prompt_hash", "date_order"}
)
_ROLES = frozenset({"system", "user", "assistant", "tool"})
# Fields that tell things apart, and must still do so when masked.
_NAMES = frozenset({"id", "suite", "model", "variant", "category", "scorer", "headline", "tasks"})
# Fields that hold the user's own data, where a key may be named like a secret.
_FREE_FORM = frozenset({"metadata", "arguments", "result", "dimensions", "settings"})
# Fields whose keys are the user's names for things.
_KEYED = frozenset(
    {"metrics", "metric_errors", "ratios", "scores", "scorers", "coverage", "standard_errors"}
)
# Fields that quote parts of an answer.
_QUOTING = frozenset(
    {"message", "marks", "notes", "judge", "choice", "group", "metric_errors", "opinions"}
)
_SECRET_KEY = "value of a secret key"
_PLACES_SHOWN = 3


@dataclass
class Report:
    """What was masked and withheld, for the command to print. It names places, never values."""

    masked: Counter[str] = field(default_factory=Counter)  # by kind
    places: dict[str, list[str]] = field(default_factory=dict)  # the first few of each kind
    withheld: int = 0  # cases

    def note(self, kind: str, place: str) -> None:
        self.masked[kind] += 1
        places = self.places.setdefault(kind, [])
        if len(places) <= _PLACES_SHOWN and place not in places:
            places.append(place)

    def lines(self) -> list[str]:
        """Return nothing if the run was left as it was."""
        lines = []
        for kind, count in self.masked.items():
            where = ", ".join(self.places[kind][:_PLACES_SHOWN])
            if len(self.places[kind]) > _PLACES_SHOWN:
                where += " and more"
            lines.append(f"masked {kind}: {count} ({where})")
        if self.withheld:
            noun = "case" if self.withheld == 1 else "cases"
            lines.append(f"withheld text in {self.withheld} {noun}")
        return lines


class _Place(NamedTuple):
    """Where in a record a value lies."""

    top: str = ""  # the record's own field, which the report names
    field: str = ""  # the innermost one
    is_quoting: bool = False
    is_dumped: bool = False  # within `before_suite`, where records are dictionaries


class RecordMasker:
    """Returns the very same object where there is nothing to mask, and never changes one.

    `found` collects each value that it masks, with its kind.
    """

    def __init__(
        self,
        texts: TextMasker,
        known: KnownSecrets | None = None,
        report: Report | None = None,
        where: str = "",
    ) -> None:
        self._texts, self._known = texts, known
        self._report, self._where = report or Report(), where
        self.found: dict[str, str] = {}

    def record(self, record: AnyRecord, keep: Collection[str] = ()) -> AnyRecord:
        """Return the record masked, but for its fields in `keep`."""
        fields = vars(record)
        if keep:
            fields = {name: value for name, value in fields.items() if name not in keep}
        changes = self._changes(fields, _Place())
        return record.model_copy(update=changes) if changes else record

    def data(self, data: Any) -> Any:
        """Return a text, or JSON-like data, masked."""
        return self._value(data, _Place(field="metadata"))

    def _changes(self, fields: dict[str, Any], outer: _Place) -> dict[str, Any]:
        changes = {}
        for name, value in fields.items():
            if not value or name in _OURS or isinstance(value, int | float):
                continue
            if name == "role" and value in _ROLES:
                continue
            is_quoting = outer.is_quoting or name in _QUOTING
            is_dumped = outer.is_dumped or name == "before_suite"
            place = _Place(outer.top or name, name, is_quoting, is_dumped)
            if name in _NAMES and isinstance(value, str):
                masked = self._name(value, place)
            else:
                masked = self._value(value, place)
            if masked is not value:
                changes[name] = masked
        return changes

    def _value(self, value: Any, place: _Place) -> Any:
        if isinstance(value, str):
            return self._text(value, place)
        if isinstance(value, list | tuple):
            return self._sequence(value, place)
        if isinstance(value, Record):
            changes = self._changes(vars(value), place)
            return value.model_copy(update=changes) if changes else value
        if isinstance(value, dict):
            if place.is_dumped and place.field not in (*_FREE_FORM, *_KEYED, "params"):
                changes = self._changes(value, place)
                return value | changes if changes else value
            return self._mapping(value, place)
        if isinstance(value, int) and place.field in _FREE_FORM and value >= 100_000:
            digits = str(value)  # a CPF or a telephone may be stored as a number
            masked = self._text(digits, place)
            return value if masked is digits else masked
        return value

    def _sequence(self, items: list[Any] | tuple[Any, ...], place: _Place) -> Any:
        masked = [self._value(item, place) for item in items]
        # Headers are often listed as ["Authorization", "…"].
        if place.field in _FREE_FORM and len(items) == 2 and _is_header(*items):
            masked[1] = self._secret(items[1], place)
        return items if masked == list(items) else masked

    def _mapping(self, data: dict[str, Any], place: _Place) -> dict[str, Any]:
        masked: dict[str, Any] = {}
        for key, value in data.items():
            name = key if place.field == "params" else self._name(key, place)
            if name != key and (name in masked or name in data):
                name = tagged(name, key)
            if place.field in _FREE_FORM and self._holds_secret(data, key):
                masked[name] = self._secret(value, place)
            elif place.field == "metrics" and _is_secret_number(key, value):
                self._secret(value, place)  # a metric can't hold the mask, so it goes
            else:
                masked[name] = self._value(value, place)
        return data if masked == data else masked

    def _holds_secret(self, data: dict[str, Any], key: str) -> bool:
        value = data[key]
        # Headers are often listed as {"name": "Authorization", "value": "…"}.
        name = str(data.get("name") or data.get("key")) if key == "value" else key
        if not value or not names.is_secret_name(name) or "logprob" in data:
            return False
        if isinstance(value, int | float):
            return _is_secret_number(name, value)
        if not isinstance(value, str):
            return True
        if value in self._texts.allowed or MASK in value or names.is_description(value):
            return False
        # An agent may look up the token "ETH", or order a chocolate cookie.
        is_word = bool(re.fullmatch(r"[A-Za-z ]{1,15}", value))
        is_everyday = not names.is_sure_name(name) and re.search("(?i)(token|cookie)$", name)
        return not (is_word and is_everyday)

    def _secret(self, value: Any, place: _Place) -> str:
        """Note the value of a secret key, which an error or an answer may repeat without it."""
        self._report.note(_SECRET_KEY, self._where + place.top)
        if isinstance(value, int | float):
            self.found[str(int(value))] = _SECRET_KEY
        elif isinstance(value, str):
            if names.could_be_secret(value):
                self.found[value.strip()] = _SECRET_KEY
        else:  # the secrets among its parts count, and its other parts don't
            parts = RecordMasker(self._texts)
            parts.data(value)
            self.found |= parts.found
        for text in _texts_in(value):
            self._note_parts(text, _SECRET_KEY)
        return MASK

    def _note_parts(self, value: str, kind: str) -> None:
        """Note the token after `Bearer`, and each value of a cookie."""
        for part in re.split(r"\s+|;|(?<=\w)=(?=[^=])", value[:2000]):
            if names.looks_generated(part, 8) and names.could_be_secret(part):
                self.found.setdefault(part, kind)

    def _name(self, name: str, place: _Place) -> str:
        masked = self._text(name, place, is_name=True)
        return tagged(masked, name) if masked != name and MASK in masked else masked

    def _text(self, text: str, place: _Place, is_name: bool = False) -> str:
        masked, known = text, self._known
        kinds: list[str] = []
        if known and (is_name or place.field in ("tags", "dimensions")):
            known = known.unmistakable
        if known:
            masked, kinds = known.mask_copies(masked)
        masked, secrets = self._texts.mask(masked)
        for kind, value in secrets:
            kinds.append(kind)
            if kind != HOME_FOLDER:
                self.found.setdefault(value, kind)
            if kind == "cookie":
                self._note_parts(value, kind)
        if known:
            masked, pieces = known.mask_pieces(masked, place.is_quoting and not is_name)
            kinds += pieces
        for kind in kinds:
            self._report.note(kind, self._where + place.top)
        return masked if kinds else text


def tagged(masked: str, original: str) -> str:
    """Return a masked name that is the same in every run, and unlike any other."""
    return f"{masked}-{digest(original)[:10]}"


def _is_header(name: object, value: object) -> bool:
    if not isinstance(name, str) or not isinstance(value, str) or MASK in value:
        return False
    is_named = len(name) <= 40 and " " not in name and names.is_secret_name(name)
    return is_named and names.looks_generated(value, 8) and names.could_be_secret(value)


def _is_secret_number(name: str, value: object) -> bool:
    """`leaked_password: 1` is a score."""
    is_long = isinstance(value, int | float) and value >= 1000 and value % 1 == 0
    return is_long and names.is_sure_name(name)


def _texts_in(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _texts_in(item)
