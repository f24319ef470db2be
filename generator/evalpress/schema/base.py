"""What all stored records share."""

from datetime import UTC, datetime
from typing import Annotated, ClassVar

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
)

from evalpress.errors import key_path

FORMAT_VERSION = 2

Moment = Annotated[datetime, AwareDatetime, AfterValidator(lambda when: when.astimezone(UTC))]
Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=0)]


class Record(BaseModel):
    """Strict about keys and numbers, so that damage is noticed. Missing is None, never zero."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


def first_error(error: ValidationError) -> tuple[str, str]:
    """Return the cause and the place of the first thing that pydantic refused."""
    first = error.errors()[0]
    return first["msg"].removeprefix("Value error, "), key_path(first["loc"])


class Phrase(Record):
    """A built-in message, stored as a code so that each site words it in its own language."""

    code: str
    params: dict[str, JsonValue] = Field(default_factory=dict)


# Users' own text, or one of ours.
Words = str | Phrase


class Side(Record):
    """Something learnt about a run later, kept in `runs/<suite>/<run>.<kind>.json`."""

    kind: ClassVar[str]
    format_version: int = FORMAT_VERSION
