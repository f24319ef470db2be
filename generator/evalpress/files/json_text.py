"""JSON as programs write it: one document or one a line, with NaN and half an emoji in it."""

import json
import math
import re
from pathlib import Path
from typing import Any, NamedTuple

from evalpress.errors import UserError
from evalpress.files.limits import check_shape

_BLANK = re.compile(r"[\s\ufeff\x1a]*")  # joined files keep their marks
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPES = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)


class Document(NamedTuple):
    line: int
    value: Any


def finite(text: str) -> float | None:
    return number if math.isfinite(number := float(text)) else None


def _whole(text: str) -> int | str:
    return int(text) if len(text) < 300 else text  # longer ones overflow a float


_DECODER = json.JSONDecoder(
    parse_float=finite, parse_int=_whole, parse_constant=lambda name: None, strict=False
)


def parse_documents(text: str) -> list[Document]:
    """Every JSON value in the text. Raises `JSONDecodeError` or `RecursionError`."""
    if _SURROGATE.search(text):  # a lone one can't be written as UTF-8
        text = _ESCAPES.sub(lambda match: r"\ufffd" if match[1] else match[0], text)
    documents: list[Document] = []
    line, counted, end = 1, 0, 0
    while (start := _skip_blank(text, end)) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        value, end = _DECODER.raw_decode(text, start)
        documents.append(Document(line, value))
    return documents


def parse_if_json(value: Any) -> Any:
    """Return the object or list that a text holds as JSON. Anything else stays as it is."""
    if not isinstance(value, str) or not value.lstrip().startswith(("{", "[")):
        return value
    try:
        (document,) = parse_documents(value)
        check_shape(document.value, Path())
    except (ValueError, RecursionError, UserError):
        return value
    return document.value


def as_text(value: object) -> str:
    """Return text as it is, and any other value as its JSON."""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=str)


def _skip_blank(text: str, start: int) -> int:
    blank = _BLANK.match(text, start)
    return blank.end() if blank else start
