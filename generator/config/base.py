"""What all sections of the config share."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from generator.errors import did_you_mean


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _keys_are_known(cls, data: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data if isinstance(data, dict) else ():
            if key not in known:
                hint = did_you_mean(str(key), known) or f"The keys here are: {', '.join(known)}."
                raise ValueError(f"unknown key {key!r}. {hint}")
        return data
