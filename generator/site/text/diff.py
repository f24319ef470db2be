"""What differs between two texts, word by word."""

import re

from markupsafe import Markup, escape
from rapidfuzz.distance import Indel

_LONGEST = 30_000
_ALIKE = 0.4  # below this share of common words, a diff is harder to read than the two texts
_CONTEXT = 10  # words kept on each side of a long unchanged stretch
_UNSPACED = "\u2e80-\u9fff\uf900-\ufaff"
_WORD = re.compile(rf"(?:[^\W{_UNSPACED}]+|\S)\s*")


def word_diff(old: str, new: str) -> Markup | None:
    """None when the texts have the same words, are too unlike, or are too long to help."""
    if max(len(old), len(new)) > _LONGEST:
        return None
    before, after = _WORD.findall(old), _WORD.findall(new)
    first, second = list(map(str.rstrip, before)), list(map(str.rstrip, after))
    steps = Indel.opcodes(first, second).as_list()
    common = sum(step[2] - step[1] for step in steps if step[0] == "equal")
    if first == second or 2 * common < _ALIKE * (len(first) + len(second)):
        return None
    html: list[str] = []
    gone = added = ""
    for kind, a, b, c, d in [*steps, ("equal", 0, 0, 0, 0)]:
        if kind == "equal":
            html += [_wrap("del", gone, bool(added)), _wrap("ins", added, False), _kept(after[c:d])]
            gone = added = ""
        else:
            gone, added = gone + "".join(before[a:b]), added + "".join(after[c:d])
    return Markup("".join(html))


def _wrap(tag: str, text: str, spaced: bool) -> str:
    words = text.rstrip()
    return f"<{tag}>{escape(words)}</{tag}>{text[len(words) :] or ' ' * spaced}" if words else ""


def _kept(words: list[str]) -> str:
    if len(words) > 4 * _CONTEXT:
        words = [*words[:_CONTEXT], " […] ", *words[-_CONTEXT:]]
    return escape("".join(words))
