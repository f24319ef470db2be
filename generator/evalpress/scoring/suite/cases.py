"""One case, from its entry and the defaults above it; and what is wrong with an entry."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from evalpress.errors import UserError, did_you_mean, key_path
from evalpress.files.source import Source
from evalpress.files.values import snake_case
from evalpress.media.content import media_type_of
from evalpress.schema import Excuse, Media, Result, Turn
from evalpress.scoring.checks import criteria_of
from evalpress.scoring.checks.base import Criterion, Rule
from evalpress.scoring.suite.keys import KEY_BY_NAME, CaseKeys, SharedKeys, SuiteKeys, as_text
from evalpress.scoring.suite.reading import Entry, Location

# A case's list or map joins that of the defaults. Any other value replaces theirs.
_JOINED = (
    *("contains", "forbids", "matches", "not_matches", "calls", "never_calls", "canary"),
    *("leak_markers", "refusal_patterns", "thresholds", "bands", "checks", "forbidden_claims"),
    *("metrics", "tags", "dimensions", "rubric"),
)
# Keys of SotuHire's golden cases, which are recognised by their `task_id`.
_GOLDEN_DIMENSIONS = ("career_moment", "language")
_GOLDEN_NOTES = (
    *("expected_missing_information", "expected_confidence_range"),
    *("expected_warnings", "privacy_level"),
)
Model = TypeVar("Model", bound=BaseModel)

_WANTED = {
    "string_type": "text; put quotes around text that has ': ' in it or starts with [ or {",
    "list_type": "a list",
    "dict_type": "keys with values",
    "model_type": "keys with values",
    "int_from_float": "a whole number",
    "too_short": "at least one item",
}


@dataclass(frozen=True)
class Case:
    """`keys` and `criteria` include those of the defaults and of the case's category."""

    id: str
    keys: CaseKeys
    entry: Entry
    criteria: list[Criterion]
    turn_criteria: list[list[Criterion]]
    # False for the defaults that stand in for a case which the suite's list lacks.
    is_known: bool = True

    @property
    def input(self) -> str | None:
        """The question, with its options if it doesn't have them already."""
        asked, options = self.keys.input, self.keys.choices or {}
        if not asked or all(text in asked for text in options.values()):
            return asked
        return "\n".join([asked, "", *(f"{letter}) {text}" for letter, text in options.items())])

    @property
    def expected(self) -> str | None:
        return self.keys.expected

    @property
    def category(self) -> str | None:
        return self.keys.category

    @property
    def known(self) -> Excuse | None:
        return Excuse(**self.keys.known.model_dump()) if self.keys.known else None

    @property
    def must_pass(self) -> list[str]:
        return self.keys.must_pass

    @property
    def must_fail(self) -> list[str]:
        return self.keys.must_fail

    @property
    def all_criteria(self) -> list[Criterion]:
        return [each for criteria in (self.criteria, *self.turn_criteria) for each in criteria]

    @property
    def measures(self) -> list[str]:
        """The metrics that its thresholds and bands read."""
        rules = (*self.rules("thresholds"), *self.rules("bands"))
        return [name for rule in rules for name in rule.measures]

    def rules(self, key: str) -> list[Rule]:
        """Return its rules of one kind, those of its turns included."""
        return [rule for each in self.all_criteria for rule in each.rules if rule.key == key]

    def blank(self) -> Result:
        """The case, still without an answer."""
        keys = self.keys
        return Result(
            id=self.id,
            name=keys.name,
            category=keys.category,
            dimensions=keys.dimensions,
            tags=keys.tags,
            messages=keys.messages,
            input=self.input,
            attachments=[Media(media_type="", url=name) for name in keys.attachments],
            context=keys.context,
            expected=keys.expected,
            turns=[Turn(input=turn.input, expected=turn.expected) for turn in keys.turns],
            metadata=keys.metadata,
        )


def read_keys(entry: Entry, settings: SuiteKeys, root: Path) -> CaseKeys:
    if isinstance(entry.data, str):  # only a question
        entry = Entry({"input": entry.data}, entry.file, entry.place)
    data = _usual_names(entry.data) if isinstance(entry.data, dict) else None
    keys = inherit(validate(CaseKeys, entry, root, data), settings)
    if keys.turns and keys.input:
        fix = "Make the input its first turn."
        raise entry.fault("a case has `input` or `turns`, not both", fix, ["turns"])
    keys.attachments = [_attachment(name, entry, root) for name in keys.attachments]
    if keys.input_fixture:
        _add_fixture(keys, keys.input_fixture, entry, root)
    if keys.expected is None and keys.gold_facts:
        keys.expected = as_text(dict(sorted(keys.gold_facts.items())))
    _describe(keys, settings)
    if problem := keys.problem(keys.expected):
        raise entry.fault(problem, "Fix the case.")
    if keys.exact is True and not (keys.expected or keys.turns):
        fix = "Give it one, or list the accepted answers under `exact`."
        raise entry.fault("`exact: true` needs an `expected` answer", fix, ["exact"])
    return keys


def make_case(case_id: str, keys: CaseKeys, entry: Entry) -> Case:
    criteria = criteria_of(keys, keys.checks, keys)
    turns = [criteria_of(turn, turn.checks, keys, turn.points) for turn in keys.turns]
    case = Case(case_id, keys, entry, criteria, turns)
    if not keys.expected_tools:
        groups = [group for rule in case.rules("calls") for group in rule.value]
        tools = [group[0] for group in groups if group != ["*"]]
        keys.expected_tools = tools or keys.expected_tools
    return case


def inherit(keys: CaseKeys, settings: SuiteKeys) -> CaseKeys:
    """`null` or `[]` switches an inherited check off."""
    merged: dict[str, Any] = {"metrics": settings.metrics}
    category = settings.category(keys.category)
    for layer in filter(None, (settings.defaults, category, keys)):
        for name in layer.model_fields_set & SharedKeys.model_fields.keys():
            value, above = getattr(layer, name), merged.get(name)
            if name in _JOINED and value and above:
                value = _joined(above, value)
            merged[name] = value
    return keys.model_copy(update=merged)


def _joined(above: Any, own: Any) -> Any:
    if isinstance(own, dict):
        return above | own
    return [*above, *(item for item in own if item not in above)]


def _usual_names(data: dict[str, Any]) -> dict[str, Any]:
    data = dict(data)
    if "case_id" in data and "id" not in data:
        data["id"] = data.pop("case_id")
    if "task_id" in data and "feature" not in data:
        data["feature"] = data.pop("task_id")
        data.setdefault("category", data["feature"])
        for home, names in (("dimensions", _GOLDEN_DIMENSIONS), ("metadata", _GOLDEN_NOTES)):
            data.setdefault(home, {name: data.pop(name) for name in names if name in data})
    return data


def _describe(keys: CaseKeys, settings: SuiteKeys) -> None:
    """A sheet's column is a dimension when the suite's `coverage` names it."""
    named = {"domain": keys.domain, "feature": keys.feature}
    if "language" in settings.coverage and len(keys.language) == 1:
        named["language"] = keys.language[0]
    named |= {k: str(v) for k, v in keys.metadata.items() if k in settings.coverage}
    keys.dimensions = {k: v for k, v in named.items() if v} | keys.dimensions
    keys.metadata = {k: v for k, v in keys.metadata.items() if k not in settings.coverage}
    if keys.review_notes:
        keys.metadata["review_notes"] = keys.review_notes


def _add_fixture(keys: CaseKeys, name: str, entry: Entry, root: Path) -> None:
    """Add a text file to the input, and attach an image, a sound, a video or a PDF."""
    path = _project_file(name, "input_fixture", entry, root)
    source = Source(root / path)
    is_binary = b"\0" in source.data or source.data.startswith(b"%PDF-")
    if is_binary and media_type_of(source.data) not in (None, "text/plain") and not source.is_zip:
        keys.attachments.append(path)
    elif source.is_zip or "\0" in source.text:
        raise entry.fault(
            f"input_fixture: {name!r} is neither text, nor an image, audio, video or PDF",
            "Save it as text or as a PDF.",
            ["input_fixture"],
        )
    else:
        text = source.text.strip()
        keys.input = f"{keys.input}\n\n{text}" if keys.input else text


def _attachment(name: str, entry: Entry, root: Path) -> str:
    """Return an address as it is, and a file's path from the project's folder."""
    if name.startswith(("https://", "http://", "data:")):
        return name
    return _project_file(name, "attachments", entry, root)


def _project_file(name: str, key: str, entry: Entry, root: Path) -> str:
    """The file is published, and a sheet can name it, so it must be a plain part of the project."""
    for folder in (entry.file.parent if entry.file else root, root):
        path = (folder / name.replace("\\", "/").replace("\0", "")).resolve()
        inside = Path(os.path.relpath(path, root.resolve()))
        if not any(part.startswith(".") for part in inside.parts) and path.is_file():
            return inside.as_posix()
    raise entry.fault(
        f"{key}: the project has no file {name!r}",
        "Give its path from the suite's folder. It can't be hidden, or outside the project.",
        [key],
    )


def validate(model: type[Model], entry: Entry, root: Path, data: Any = None) -> Model:
    """`data` is the entry's own, once its keys have their usual names."""
    context = {"folder": entry.file.parent if entry.file else root, "root": root}
    try:
        return model.model_validate(entry.data if data is None else data, context=context)
    except ValidationError as error:
        faults = error.errors()
        # A misspelt key explains the other faults of its entry, so it goes first.
        first = min(faults, key=lambda fault: fault["type"] != "extra_forbidden")
        raise _explained(first, model, entry) from None


def _explained(fault: Any, model: type[BaseModel], entry: Entry) -> UserError:
    location = fault["loc"]
    if fault["type"] == "extra_forbidden":
        key = str(location[-1])
        return entry.fault(f"unknown key {key!r}", _hint(key, model, location), location)
    cause = fault["msg"].removeprefix("Value error, ")
    if wanted := _WANTED.get(fault["type"]):
        cause = f"expected {wanted}"
    named = key_path(step for step in location if isinstance(step, str) and "[" not in step)
    return entry.fault(f"{named or 'a case'}: {cause}", "Fix that value.", location)


def _hint(key: str, model: type[BaseModel], location: Location) -> str:
    for step in location[:-1]:
        if isinstance(step, str) and step in model.model_fields:
            model = _model_in(model.model_fields[step].annotation) or model
    if key in CaseKeys.model_fields:
        within = "under `defaults`, or in a case" if model is SuiteKeys else "in a case"
        return f"It belongs {within}."
    if key in SuiteKeys.model_fields:
        return "It belongs at the top of the file, with no indent."
    cut = "Inside { }, put quotes around text that has a comma." if " " in key else None
    usual = KEY_BY_NAME.get(snake_case(key), key.lower())
    if hint := did_you_mean(usual, model.model_fields) or cut:
        return hint
    if model is CaseKeys:
        return "Remove it, or put it under `metadata`, which is published with the result."
    return f"Remove it. The keys here are: {', '.join(sorted(model.model_fields))}."


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
