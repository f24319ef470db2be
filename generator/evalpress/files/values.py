"""Values as people and programs spell them. What can't be read is None, never zero."""

import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import date, time
from functools import lru_cache
from statistics import fmean
from typing import Literal

from evalpress.files.json_text import as_text

DecimalMark = Literal[".", ","]

_MISSING = frozenset(
    {"", "-", "--", "–", "—", "?", "nan", "nat", "na", "n/a", "n/d", "n.a.", "<na>", "null", "none"}
    | {"nil", "undefined", "\\n", "inf", "-inf", "infinity", "-infinity", "#n/a", "#n/d", "#num!"}
    | {"#div/0!", "#value!", "#valor!", "#ref!", "(failed)"}
)
_TRUE = frozenset(
    {"true", "t", "yes", "y", "ok", "pass", "passed", "success", "succeeded", "correct", "right"}
    | {"verdadeiro", "v", "sim", "s", "passou", "aprovado", "aprovada", "correto", "correta"}
    | {"certo", "certa", "acertou", "acerto", "sucesso", "verdadero", "si", "vrai", "wahr"}
    | set("✓✔✅☑🟢👍")
)
_FALSE = frozenset(
    {"false", "f", "no", "n", "nok", "ko", "fail", "failed", "failure", "incorrect", "wrong"}
    | {"falso", "nao", "falhou", "falha", "reprovado", "reprovada", "incorreto", "incorreta"}
    | {"errado", "errada", "errou", "nao_passou", "not_ok", "faux", "falsch"}
    | set("✗✘✕✖×❌☐🔴👎")
)
_CURRENCY_AND_SPACING = re.compile(r"^(?:US\$|\$)\s*|[\s'’]+(?=\d{3}(?!\d))|^'")
_SPELLINGS = {
    ".": re.compile(r"[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"),
    ",": re.compile(r"[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?|,\d+)(?:[eE][+-]?\d+)?"),
}
# Full-width signs, as an East Asian keyboard types them. NFKC would also make 10² into 102.
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {ord("−"): ord("-")}
_LONGEST_VALUE = 40
_LARGEST = 1e100  # so that sums and squares stay finite


@lru_cache(maxsize=4096)
def snake_case(name: str) -> str:
    """`Latência (ms)` and `latenciaMs` are both `latencia_ms`."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", plain)).strip("_").lower()


def is_missing(value: object) -> bool:
    """For a number, a flag or a date. As an answer, `None` or `N/A` is just text."""
    if isinstance(value, str):
        return len(word := value.strip()) < _LONGEST_VALUE and word.lower() in _MISSING
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def to_number(value: object, mark: DecimalMark = ".") -> float | None:
    """`0.5`, `"0,5"` and `"50%"`. `mark` settles only what reads both ways, such as `1,234`."""
    if isinstance(value, str):
        readings = _readings(value)
        value = readings.get(mark, next(iter(readings.values()), None))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if abs(value) < _LARGEST else None


def decimal_mark(values: Iterable[object]) -> DecimalMark | None:
    """The mark that these numbers show they use, if they show one."""
    marks = {
        next(iter(readings))
        for value in values
        if isinstance(value, str) and len(readings := _readings(value)) == 1
    }
    return marks.pop() if len(marks) == 1 else None


def reads_both_ways(value: object) -> bool:
    return isinstance(value, str) and len(set(_readings(value).values())) > 1


def to_bool(value: object) -> bool | None:
    """`true`, `1`, `sim`, `✓`, `PASS`… and their opposites."""
    if isinstance(value, bool):
        return value
    if isinstance(value, str) and len(value.strip()) <= _LONGEST_VALUE:
        word = snake_case(value) or value.strip().rstrip("\ufe0f")
        if word in _TRUE or word in _FALSE:
            return word in _TRUE
    number = to_number(value)
    return bool(number) if number in (0, 1) else None


def to_text(value: object) -> str | None:
    """Text stays as it is; any other JSON value becomes its JSON."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, date | time):
        return value.isoformat()
    return as_text(value)


def to_label(value: object) -> str:
    """Return a name or an id as text. A spreadsheet turns 7 into 7.0, which is the same id."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return (to_text(value) or "").strip()


def mean(values: Iterable[float | None]) -> float | None:
    """Return the mean of the values that are known; None if none is."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def total(values: Iterable[float | None]) -> float | None:
    """Return the sum of the values that are known; None if none is."""
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def _readings(text: str) -> dict[DecimalMark, float]:
    text = text.strip()
    if len(text) > _LONGEST_VALUE:
        return {}
    if not text.isascii():
        text = text.translate(_NARROW)
    digits = _CURRENCY_AND_SPACING.sub("", text.removesuffix("%").rstrip())
    divisor = 100 if text.endswith("%") else 1
    readings: dict[DecimalMark, float] = {}
    if _SPELLINGS["."].fullmatch(digits):
        readings["."] = float(digits.replace(",", "")) / divisor
    if _SPELLINGS[","].fullmatch(digits):
        readings[","] = float(digits.replace(".", "").replace(",", ".")) / divisor
    return readings
