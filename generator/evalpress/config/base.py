"""What all sections of the config share."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from evalpress.errors import did_you_mean


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _keys_are_known(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data:
            if key not in known:
                raise ValueError(f"unknown key {key!r}. {cls._hint(str(key), known)}")
        return data

    @classmethod
    def _hint(cls, key: str, known: list[str]) -> str:
        if key[:1].isdigit():  # TOML splits gpt-4.1 at the dot
            return 'Put a name with a dot in quotes, as in "gpt-4.1".'
        for name, field in cls.model_fields.items():
            if key in getattr(field.annotation, "model_fields", ()):
                return f"It belongs under [{name}]."
        return did_you_mean(key, known) or f"The keys here are: {', '.join(known)}."
