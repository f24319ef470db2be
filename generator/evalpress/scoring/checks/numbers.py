"""Checks of numbers: one in the answer, its length, and the result's metrics."""

import math
import operator
import re

import regex

from evalpress.phrases import phrase
from evalpress.scoring.checks.base import Answer, Finding, Rule, marked
from evalpress.scoring.checks.values import Band, Condition, Target
from evalpress.scoring.terms import UNSPACED

_MOST_LISTED = 8
_NUMBER = re.compile(
    r"(?:(?<![\w)])[-−])?(?<![A-Za-z\d])"
    r"(?:\d{1,3}(?:[\xa0\u202f\u2009]\d{3})+(?!\d)|\d++|(?<![^\s(=$-])\.\d++)"
    r"(?:[.,]\d++)*+(?:[eE][-+]?\d{1,2}(?!\d))?"
)
# With plain spaces, `1 500` may be one number or two, so both are tried.
_SPACED = re.compile(r"(?<![\w.,])\d{1,3}(?: \d{3}){1,6}(?!\d)(?:[.,]\d++)?")
_LIST_MARKER = re.compile(r"^[ \t]*+\d{1,2}[.)] (?=\D)", re.MULTILINE)
_WORD = regex.compile(
    rf"(?V1)[[{UNSPACED}]--\p{{Hangul}}]\p{{M}}*|\w[\w--\p{{Han}}]*(?:['’.,-]\w+)*"
)
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def number(answer: Answer, rule: Rule) -> Finding:
    """Passes when any number in the answer is near enough."""
    target: Target = rule.value
    wanted = {"value": target.value, "tolerance": target.tolerance}
    text = answer.text
    if len(_LIST_MARKER.findall(text)) > 1:
        text = _LIST_MARKER.sub("", text)
    written = list(dict.fromkeys(_NUMBER.findall(text) + _SPACED.findall(text)))
    slack = target.tolerance + abs(target.value) * 1e-12
    for each in written:
        if any(abs(value - target.value) <= slack for value in _readings(each)):
            message = phrase("check.number_near", got=each, **wanted)
            return Finding(True, message, marked([each], good=True))
    if not written:
        return Finding(False, phrase("check.no_number", **wanted))
    listed = [each[:40] for each in written[:_MOST_LISTED]]
    return Finding(False, phrase("check.number_far", got=listed, **wanted))


def length(answer: Answer, rule: Rule) -> Finding:
    bound, unit = rule.key.split("_")
    text = answer.text.strip()
    size = len(text) if unit == "chars" else len(_WORD.findall(text))
    passed = size <= rule.value if bound == "max" else size >= rule.value
    return Finding(passed, phrase(f"check.{rule.key}", size=size, limit=rule.value))


def threshold(answer: Answer, rule: Rule) -> Finding:
    condition: Condition = rule.value
    if missing := [name for name in rule.measures if name not in answer.measures]:
        return Finding(None, phrase("check.unmeasured", names=missing))
    value, other = answer.measures[condition.metric], condition.other
    message = phrase("check.measured", name=condition.metric, value=value)
    if isinstance(other, str):
        name, other = other, answer.measures[other]
        message = phrase("check.both_measured", **message.params, other_name=name, other=other)
    # 0.1 + 0.2 is 0.3 to whoever wrote the threshold.
    value = other if math.isclose(value, other, rel_tol=1e-12) else value
    return Finding(_COMPARE[condition.operator](value, other), message)


def band(answer: Answer, rule: Rule) -> Finding:
    limits: Band
    name, limits = rule.value
    if (value := answer.measures.get(name)) is None:
        return Finding(None, phrase("check.unmeasured", names=[name]))
    within = operator.lt if limits.good < limits.acceptable else operator.ge
    facts = {"name": name, "value": value, "good": limits.good, "acceptable": limits.acceptable}
    if within(value, limits.good):
        return Finding(True, phrase("check.band_good", **facts))
    if within(value, limits.acceptable):
        return Finding(True, phrase("check.band_acceptable", **facts), share=0.5)
    return Finding(False, phrase("check.band_poor", **facts))


def _readings(written: str) -> list[float]:
    """`1.234` is about one in English and about a thousand in Portuguese: both are tried."""
    text = re.sub(r"\s", "", written.replace("−", "-"))
    values = []
    for group, point in ((",", "."), (".", ",")):
        if re.fullmatch(
            rf"-?(\d*|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{point}]\d+)?([eE].+)?", text
        ):
            values.append(float(text.replace(group, "").replace(point, ".")))
    return values
