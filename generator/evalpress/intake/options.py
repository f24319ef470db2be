"""What the user says about the files: flags first, then what the config has saved."""

import datetime
import glob
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, Self

from evalpress.config.sections import FileRule, IngestConfig
from evalpress.errors import UserError, did_you_mean
from evalpress.files.dates import DateOrder
from evalpress.files.values import DecimalMark
from evalpress.formats.base import OPTIONS, Choice, Reading

_DECIMAL_MARKS: dict[str | None, DecimalMark] = {"point": ".", "comma": ","}
_CHOICES = {"date_order": ("dmy", "mdy"), "decimal": ("point", "comma")}


@dataclass(frozen=True)
class Options:
    """The names of these fields are part of every `source_hash`: never rename one."""

    suite: str | None = None
    model: str | None = None
    date: str | None = None
    format: str | None = None
    map: dict[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    decimal: Literal["point", "comma"] | None = None
    variant: str | None = None
    commit: str | None = None
    branch: str | None = None
    prompt_version: str | None = None
    dataset_version: str | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From a caller's keywords, spelt as the flags are, so that both give one hash."""
        options = {name: value for name, value in given.items() if value is not None}
        known = [option.name for option in fields(cls)]
        for name, value in options.items():
            if name not in known:
                hint = did_you_mean(name, known) or f"The options are: {', '.join(known)}."
                raise UserError(f"ingest has no option {name!r}", fix=hint)
            if name == "map":
                if not isinstance(value, Mapping):
                    raise UserError("map is not a dict", fix='Write it as {"expected": "answer"}.')
                options[name] = {str(key): str(column) for key, column in value.items()}
            elif isinstance(value, datetime.date):
                options[name] = value.isoformat()
            else:
                options[name] = str(value).lower() if name == "format" else str(value)
            if name in _CHOICES and value not in _CHOICES[name]:
                fix = f"Use {' or '.join(map(repr, _CHOICES[name]))}."
                raise UserError(f"{name} can't be {value!r}", fix=fix)
        return cls(**options)

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}

    def with_saved(self, config: IngestConfig, path: Path) -> Self:
        """Return the options with each gap filled by the file's rules, or else by `[ingest]`."""
        layers = (self, *_rules(config, path), config)
        filled: dict[str, Any] = {}
        for name in ("suite", "model", "format", "date_order", "decimal"):
            values = (getattr(layer, name, None) for layer in layers)
            filled[name] = next(filter(None, values), None)
        return replace(self, **filled)

    def reading(self, config: IngestConfig, path: Path) -> Reading:
        saved = dict(config.map)
        for rule in reversed(_rules(config, path)):
            saved |= rule.map
        return Reading(
            mapping=dict(self.map),
            saved_mapping=saved,
            date_order=self.date_order,
            decimal=_DECIMAL_MARKS.get(self.decimal),
            dated=self.date is not None,
        )


def with_answers(config: IngestConfig, path: Path, answers: Choice) -> IngestConfig:
    """Return the config with a first rule for what the user said about this file when asked."""
    if not answers:
        return config
    rule: dict[str, Any] = {"match": glob.escape(path.name), "map": dict(answers)}
    rule |= {name: rule["map"].pop(name) for name in OPTIONS if name in answers}
    return config.model_copy(update={"files": [FileRule.model_validate(rule), *config.files]})


def _rules(config: IngestConfig, path: Path) -> list[FileRule]:
    return [rule for rule in config.files if path.absolute().match(rule.match)]
