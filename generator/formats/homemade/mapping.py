"""Which column is which field. What stays ambiguous stops with the flag that settles it."""

import re
from dataclasses import dataclass, field

from generator.errors import UserError, did_you_mean
from generator.files.values import to_bool, to_number
from generator.formats.base import Reading
from generator.formats.homemade import vocabulary as words
from generator.formats.homemade.columns import Column, Listing, column_at, columns_of
from generator.formats.homemade.fields import READERS, TEXTS, fits
from generator.formats.homemade.vocabulary import CASE_FIELDS, RUN_FIELDS, split_unit

_NAMES = RUN_FIELDS | CASE_FIELDS
_UNITS = {"latency_ms": 1, "latency_s": 1000}
_SYNONYMS = {"started_at": "date", "question": "input", "answer": "output"}
_MAPPABLE = [*READERS, *_UNITS, "cases"]
_USAGE = ("latency", "input_tokens", "output_tokens", "total_tokens", "cost")
_SIDES = {
    "expected": re.compile(r"(?:expected|gt|gold|true)_(.+)|(.+)_(?:expected|esperad[oa]s?)"),
    "output": re.compile(r"(?:actual|pred|predicted|got)_(.+)|(.+)_(?:actual|obtid[oa]s?)"),
}
_HINTS = {
    "expected": re.compile(
        r"(^|_)(expected|esperad[oa]|gabarito|ground_truth|gold|reference)(_|$)"
    ),
    "input": re.compile(r"(^|_)(question|pergunta|query)(_|$)"),
    "output": re.compile(r"(^|_)(answer|resposta|response|output|prediction|saida)(_|$)"),
}
_ABOUT_A_TEXT = re.compile(
    r"(^|_)(id|type|tipo|reason|reasoning|explanation|format|file|path|url|time|status|judge"
    r"|language|source|category|contexts?|keywords|model$)(_|$)"
)


@dataclass
class Mapping:
    fields: dict[str, Column] = field(default_factory=dict)
    rest: list[Column] = field(default_factory=list)  # metrics, dimensions and metadata
    chosen: set[str] = field(default_factory=set)  # the fields that the user settled
    unit: int | None = None  # milliseconds in one unit of the latency column

    def claim(self, name: str, column: Column) -> None:
        self.fields[name] = column
        self.rest = [other for other in self.rest if other.name != column.name]

    def release(self, name: str) -> None:
        self.rest.append(self.fields.pop(name))

    def is_open(self, name: str) -> bool:
        return name not in self.fields and name not in self.chosen


def map_columns(listing: Listing, reading: Reading) -> Mapping:
    mapping = Mapping(rest=[c for c in columns_of(listing) if not _is_row_number(c)])
    _follow_the_user(mapping, listing, reading)
    for name in _NAMES:
        if mapping.is_open(name):
            _claim_by_name(mapping, name, listing.strict)
    _place_the_answer(mapping)
    if not listing.strict:
        _pair_up(mapping)
        _claim_by_hint(mapping)
    if "latency" in mapping.fields and mapping.unit is None:
        mapping.unit = split_unit(mapping.fields["latency"].key)[1]
    return mapping


def map_flag(name: str, column: Column) -> str:
    """Double quotes work in every shell."""
    pair = f"{name}={column.name}"
    return f"--map {pair}" if re.fullmatch(r"[\w.=-]+", pair) else f'--map "{pair}"'


def is_yes_or_no(column: Column) -> bool:
    return bool(column.present) and all(to_bool(value) is not None for value in column.present)


def _is_row_number(column: Column) -> bool:
    """The index that pandas and R write, or an empty column with no name."""
    is_unnamed = column.key.startswith("unnamed_") or not column.key
    return is_unnamed and all(to_number(value) is not None for value in column.present)


def _follow_the_user(mapping: Mapping, listing: Listing, reading: Reading) -> None:
    names = [column.name for column in mapping.rest]
    for given, path in (reading.saved_mapping | reading.mapping).items():
        name = "latency" if given in _UNITS else _SYNONYMS.get(given, given)
        is_own = name.startswith(("metrics.", "dimensions."))
        if name not in _MAPPABLE and not is_own:
            known = f"The fields are: {', '.join(sorted(_MAPPABLE))}, metrics.NAME."
            raise UserError(
                f"no field is called {given!r}", fix=did_you_mean(given, _MAPPABLE) or known
            )
        if name == "cases":
            continue
        alike = next((n for n in names if words.key_of(n) == words.key_of(path)), path)
        column = path and (column_at(path, listing) or column_at(alike, listing))
        if column:
            mapping.claim(name, column)
            mapping.unit = _UNITS.get(given, mapping.unit)
        elif path and given in reading.mapping:
            raise UserError(
                f"--map {given}={path}: there is no such column",
                fix=did_you_mean(path, names) or f"The columns are: {', '.join(names[:40])}.",
            )
        if column or not path:
            mapping.chosen.add(name)


def _claim_by_name(mapping: Mapping, name: str, strict: bool) -> None:
    own_name = {"date": "started_at", "latency": "latency_ms"}.get(name, name)
    named = _named(mapping.rest, name, strict)
    # A wrong value under a field's own name is an error; under another name, it is another thing.
    binding = [c for c in named if c.name == own_name and (strict or name == "passed")]
    found = binding + [c for c in named if c not in binding and fits(name, c)]
    found = [column for column in found if column.values] or found[:1]
    if not found:
        return
    best, *others = found
    for other in others:
        if best.values.keys().isdisjoint(other.values) and name != "latency":
            best.values |= other.values  # rows that spell the field differently
            mapping.rest.remove(other)
        elif name in ("expected", "output") and best.key != name and _are_rivals(best, other):
            raise _either(name, best, other)
    mapping.claim(name, best)


def _named(columns: list[Column], name: str, strict: bool) -> list[Column]:
    ranked = []
    for column in columns:
        key = split_unit(column.key)[0] if name == "latency" else column.key
        if key in _NAMES[name] and _may_be(column, name, strict):
            ranked.append((column.group is not None, _NAMES[name].index(key), column.name, column))
    return [entry[-1] for entry in sorted(ranked, key=lambda entry: entry[:3])]


def _may_be(column: Column, name: str, strict: bool) -> bool:
    if column.group in words.METRIC_GROUPS:
        return not strict and name in _USAGE
    if column.group in words.METADATA_GROUPS:
        return not strict and name not in (*TEXTS, "passed", "status", "error", "score", "name")
    if column.group in ("evaluation", "eval", "avaliacao", "grade", "grading"):
        return name not in ("model", "output", "input", *_USAGE)  # those would be the judge's
    if name == "expected" and column.key in ("label", "resposta_correta", "correct_answer"):
        return not is_yes_or_no(column)  # it may well be a verdict
    return True


def _are_rivals(best: Column, other: Column) -> bool:
    is_weak = other.key in ("label", "target", "references") or other.group != best.group
    return not is_weak and best.values != other.values and other.holds(str)


def _either(name: str, one: Column, other: Column) -> UserError:
    what = "the model's answer" if name == "output" else f"the {name} text"
    return UserError(
        f"both {one.name!r} and {other.name!r} could be {what}",
        fix=f"Add {map_flag(name, one)} or {map_flag(name, other)}.",
    )


def _place_the_answer(mapping: Mapping) -> None:
    answer = next(
        (c for c in mapping.rest if c.key in words.ANSWER and _may_be(c, "output", True)), None
    )
    if answer is None:
        return
    if mapping.is_open("expected"):
        _claim_hinted(mapping, "expected")
    if "output" in mapping.fields and not mapping.fields["output"].values and answer.values:
        if mapping.is_open("expected"):  # every call may have failed
            mapping.claim("expected", answer)
            return
        mapping.release("output")
    if not mapping.is_open("output"):
        if mapping.is_open("expected"):
            mapping.claim("expected", answer)
        return
    rivals = [column for column in _hinted(mapping, "output") if column is not answer]
    if rivals and mapping.is_open("expected"):
        raise UserError(
            f"{answer.name!r} could be the model's answer or, if {rivals[0].name!r} is, "
            "the expected one",
            fix=f"Add {map_flag('expected', answer)} {map_flag('output', rivals[0])}, "
            f"or {map_flag('output', answer)}.",
        )
    mapping.claim("output", answer)


def _pair_up(mapping: Mapping) -> None:
    """`gt_severity` and `actual_severity`, with any other such pairs, make one object a side."""
    if not all(mapping.is_open(side) for side in _SIDES):
        return
    sides = {
        side: {m[1] or m[2]: c for c in mapping.rest if (m := pattern.fullmatch(c.key))}
        for side, pattern in _SIDES.items()
    }
    shared = sorted(sides["expected"].keys() & sides["output"].keys())
    for side, columns in sides.items() if shared else ():
        joined = Column((" + ".join(columns[key].name for key in shared),), {})
        for key in shared:
            mapping.rest.remove(columns[key])
            for row, value in columns[key].values.items():
                joined.values.setdefault(row, {})[key] = value
        mapping.claim(side, joined if len(shared) > 1 else columns[shared[0]])


def _claim_by_hint(mapping: Mapping) -> None:
    for name in _HINTS:
        if mapping.is_open(name):
            _claim_hinted(mapping, name)


def _claim_hinted(mapping: Mapping, name: str) -> None:
    found = _hinted(mapping, name)
    if len(found) > 1 and name == "output":
        raise _either(name, *found[:2])
    if len(found) == 1:
        mapping.claim(name, found[0])


def _hinted(mapping: Mapping, name: str) -> list[Column]:
    """Columns of text whose names only suggest the field, as `resposta_preview` does."""
    earlier = [_HINTS[other] for other in list(_HINTS)[: list(_HINTS).index(name)]]
    return [
        column
        for column in mapping.rest
        if (
            _HINTS[name].search(column.key)
            or (name == "output" and column.key in words.VAGUE_OUTPUT)
        )
        and not any(pattern.search(column.key) for pattern in (*earlier, _ABOUT_A_TEXT))
        and _may_be(column, name, True)
        and column.holds(str)
        and not is_yes_or_no(column)
        and any(to_number(value) is None for value in column.present)
    ]
