"""A site's language: its messages, numbers and dates."""

import gettext
import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import Context, Decimal
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from evalpress.errors import UserError
from evalpress.resources import ProjectDir, read_text

if TYPE_CHECKING:
    from babel import Locale
    from babel.numbers import NumberPattern

DASH = "–"  # what was not measured
_FLOAT_NOISE = 1e-9


def N_(message: str) -> str:
    """Mark a message for the catalogue; it is translated where it is shown."""
    return message


class Language:
    """Messages take named `%(placeholders)s`. Every number may be None, and is then a dash."""

    def __init__(self, tag: str = "en", catalogue: Path | None = None) -> None:
        self.tag = tag
        self.translations = _compile(catalogue) if catalogue else gettext.NullTranslations()

    def gettext(self, message: str, **params: object) -> str:
        return self.translations.gettext(message) % params

    def ngettext(self, one: str, many: str, num: int, **params: object) -> str:
        """The message gets the count as `%(num)s`."""
        return self.translations.ngettext(one, many, num) % {"num": self.number(num), **params}

    def number(self, value: float | None, pattern: str = "#,##0.###") -> str:
        """The one rounding rule, which compare-page.js repeats.

        A tie goes to the even digit. Where the pattern has decimals, what would round to 0 keeps
        two significant digits, and what would round up to 1 keeps as many as show that it is less.
        """
        return DASH if value is None else _decimal(value, pattern, self.tag)

    def percent(self, share: float | None, digits: int = 1) -> str:
        """`87.5%`. Rounding never turns almost all into 100%, or almost none into 0%."""
        if share is None:
            return DASH
        step = 10.0**-digits
        shown = min(max(share * 100, step), 100 - step) if 0 < share < 1 else share * 100
        return self.number(shown, "#,##0." + "#" * digits if digits else "#,##0") + "%"

    def duration(self, ms: float | None) -> str:
        if ms is None:
            return DASH
        if ms < 999.5:
            return self.number(ms if ms < 10 else round(ms), "0.##") + "\xa0ms"
        return self.number(round(ms, -1) / 1000, "#,##0.##") + "\xa0s"

    def money(self, dollars: float | None) -> str:
        if dollars is None:
            return DASH
        from babel.numbers import format_currency

        pattern = None
        if dollars < 1 and dollars != 0:
            dollars, pattern = _significant(dollars, 3), "¤@@#"
        return format_currency(dollars, "USD", pattern, _locale(self.tag), currency_digits=False)

    def p_value(self, p: float) -> str:
        if p < 0.001:
            return f"p\xa0<\xa0{self.number(0.001)}"
        if 0.049 < p < 0.05:  # shown as 0.05, it would seem to fail the test that it passed
            p = 0.049
        return f"p\xa0=\xa0{self.number(p, '0.###' if p < 0.1 else '0.##')}"

    def date(self, when: datetime, skeleton: str = "yMMMd") -> str:
        return _date(when, skeleton, self.tag)

    def moment(self, when: datetime, *, seconds: bool = False) -> str:
        return f"{self.date(when)}, {_clock(when, seconds)}"

    def listing(self, items: Sequence[str], *, any_of: bool = False) -> str:
        """`a, b and c`, or `a, b or c`."""
        if len(items) == 1:
            return items[0]
        from babel.lists import format_list

        return format_list(items, "or" if any_of else "standard", _locale(self.tag))


ENGLISH = Language()


def shortened(text: str, longest: int) -> str:
    """Return the text, cut to `longest` characters with an ellipsis if it is longer."""
    return text if len(text) <= longest else text[: longest - 1] + "…"


def load_language(project: ProjectDir, tag: str) -> Language:
    """A language is one file, `site_src/locales/<tag>.po`; English needs none."""
    found = {
        path.stem.replace("_", "-").lower(): path
        for folder in reversed(project.layers("site_src"))
        for path in folder.glob("locales/*.po")
    }
    key = tag.replace("_", "-").lower()
    same_tongue = (path for name, path in sorted(found.items()) if name.split("-")[0] == key)
    catalogue = found.get(key) or next(same_tongue, None)
    if catalogue is None and key.split("-")[0] != "en":
        raise UserError(
            f"no translation for {tag!r}",
            file=project.config_file,
            place="site.language",
            fix=f"Choose one of {', '.join(['en', *sorted(p.stem for p in found.values())])}, "
            f"or add site_src/locales/{tag}.po.",
        )
    return Language(str(_locale(tag)).replace("_", "-"), catalogue)


@cache
def _locale(tag: str) -> "Locale":
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(tag.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        raise UserError(
            f"{tag!r} is not a language tag", place="site.language", fix="Use one like pt-BR."
        ) from None


@lru_cache(maxsize=16384)
def _decimal(value: float, pattern: str, tag: str) -> str:
    if abs(value) >= 1e15:  # past the precision of the decimal context
        return f"{value:.3g}"
    if abs(value) < _FLOAT_NOISE:
        value = 0
    elif abs(value) < 1e9:
        value = float(f"{value:.12g}")  # two ways of adding up one score must round alike
    if decimals := len(pattern.partition(".")[2]):
        if 0 < abs(value) <= 0.5 * 10**-decimals:
            value, pattern = _significant(value, 2), "@#"
        else:
            while abs(value) < 1 and round(Decimal(str(abs(value))), decimals) == 1:
                pattern, decimals = pattern + "#", decimals + 1
    if value == int(value) and 0 <= value < 1000 and not re.search(r"\.0|@", pattern):
        return str(int(value))  # the same in every locale, and most numbers are such
    return str(_pattern(pattern).apply(value + 0, _locale(tag)))


def _significant(value: float, digits: int) -> float:
    """Left to round 0.009999 to significant digits itself, Babel writes 0.0010."""
    return float(Context(prec=digits).create_decimal(str(value)))


@cache
def _pattern(pattern: str) -> "NumberPattern":
    from babel.numbers import parse_pattern

    return parse_pattern(pattern)


@lru_cache(maxsize=4096)
def _date(when: datetime, skeleton: str, tag: str) -> str:
    from babel.dates import format_skeleton

    return format_skeleton(skeleton, when, UTC, locale=_locale(tag))


@lru_cache(maxsize=4096)
def _clock(when: datetime, seconds: bool) -> str:
    return when.astimezone(UTC).strftime("%H:%M:%S UTC" if seconds else "%H:%M UTC")


def _compile(catalogue: Path) -> gettext.NullTranslations:
    from babel.messages import mofile, pofile

    compiled = io.BytesIO()
    try:
        messages = pofile.read_po(io.StringIO(read_text(catalogue)), abort_invalid=True)
    except (pofile.PoFileError, ValueError) as error:
        raise UserError(str(error), file=catalogue, fix="Fix that line.") from None
    for message, faults in messages.check():
        raise UserError(
            str(faults[0]), file=catalogue, place=f"line {message.lineno}", fix="Fix that message."
        )
    mofile.write_mo(compiled, messages)
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)
