"""JUnit XML, as pytest and most other test runners write it."""

import re
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from evalpress.errors import UserError
from evalpress.files import limits
from evalpress.files.source import Source
from evalpress.files.values import snake_case
from evalpress.formats.base import Format, Reading
from evalpress.formats.cases import check_totals, grouped
from evalpress.formats.tools.common import NUMBERED_PARAMETER, earliest, merged
from evalpress.formats.tools.node import Node
from evalpress.phrases import phrase
from evalpress.schema import Attempt, Check, Draft, Result, Totals, digest
from evalpress.scoring.repeats import as_attempt

_ROOT = re.compile(r"<testsuites?[\s>/]")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*\?>")
_NAMELESS = (None, "pytest tests")
_PROPERTIES = {
    "input": ("input", "question", "prompt", "pergunta"),
    "expected": ("expected", "expected_output", "ground_truth", "reference", "esperado"),
    "output": ("output", "answer", "actual", "actual_output", "response", "resposta"),
    "category": ("category", "categoria"),
}
_COUNTS = ("input_tokens", "output_tokens", "total_tokens")
_AMOUNTS = ("latency_ms", "cost")
_NOT_RUN = ("notrun", "skipped", "disabled")
_OUTCOMES = ("failure", "error", "skipped")
# Surefire, Gradle and nextest list a test's other tries inside it.
_OTHER_TRIES = ("flakyFailure", "flakyError", "rerunFailure", "rerunError")


def detect(source: Source) -> bool:
    start = "" if source.is_zip else source.text[:10_000].lstrip()
    return start.startswith("<") and bool(_ROOT.search(start))


def read(source: Source, reading: Reading) -> list[Draft]:
    root = _parse(source)
    suites = list(root.iter("testsuite"))
    settings = Node({k: v for one in (root, *suites) for k, v in _properties(one).items()})
    results = [one for suite in (root, *root.findall(".//testsuite")) for one in _results(suite)]
    draft = Draft(
        suite=_suite_name(root, suites),
        model=(settings["model"] or settings["modelo"]).name,
        started_at=earliest((Node(one.get("timestamp")) for one in (root, *suites)), reading),
        prompt_version=settings["prompt_version"].name,
        cases=merged(results),
    )
    if any(map(_was_interrupted, root.iter("testcase"))):
        draft.partial = True
        draft.notices.append(phrase("formats.interrupted"))
    stated = [root] if root.get("tests") else root.findall("testsuite")
    counts = {"cases": "tests", "failed": "failures", "errors": "errors"}
    check_totals(draft, Totals(**{ours: _sum(stated, theirs) for ours, theirs in counts.items()}))
    return [draft]


def _parse(source: Source) -> Element:
    """The text is already decoded, so a declared encoding that is wrong does no harm."""
    try:
        root: Element = fromstring(_DECLARATION.sub("", source.text))
    except DefusedXmlException:
        raise UserError("XML entities are not read", fix="Remove the DOCTYPE.") from None
    except ParseError as error:
        raise UserError(f"not valid XML: {error}", fix="Export it again.") from None
    level = [root]
    for _ in range(limits.MOST_DEPTH):
        for element in level:
            texts = [element.text or "", *element.attrib.values()]
            if max(map(len, texts)) > limits.MOST_CHARACTERS:
                raise limits.too_long(source.path, f"<{element.tag}>")
        if not (level := [child for element in level for child in element]):
            return root
    raise limits.too_deep(source.path)


def _was_interrupted(case: Element) -> bool:
    """pytest writes an empty element for the test that was running at Ctrl-C."""
    return case.attrib.keys() <= {"time"} and len(case) == 0


def _suite_name(root: Element, suites: list[Element]) -> str:
    names = {suite.get("name") for suite in suites}
    candidates = (root.get("name"), names.pop() if len(names) == 1 else None)
    return next((name for name in candidates if name and name not in _NAMELESS), "junit")


def _sum(suites: list[Element], attribute: str) -> int | None:
    counts = [Node(suite.get(attribute)).count for suite in suites]
    return sum(filter(None, counts)) if counts and None not in counts else None


def _properties(element: Element) -> dict[str, str | None]:
    found = element.findall("properties/property")
    return {snake_case(one.get("name", "")): one.get("value", one.text) for one in found}


def _results(suite: Element) -> list[Result]:
    """pytest-rerunfailures writes a try that failed as if it had passed, and doesn't count it."""
    cases = [case for case in suite.findall("testcase") if not _was_interrupted(case)]
    stated = Node(suite.get("tests")).count
    if stated is None or stated >= len(cases):
        return [_result(case, suite) for case in cases]
    results = []
    for entries in grouped(cases, lambda case: (case.get("classname"), case.get("name"))).values():
        failed_tries = []
        while len(entries) > 1 and not any(child.tag in _OUTCOMES for child in entries[0]):
            failed_tries.append(as_attempt(_result(entries.pop(0), suite)))
            failed_tries[-1].status = "fail"
        last_tries = [_result(entry, suite) for entry in entries]
        _add_retries(last_tries[0], failed_tries)
        results += last_tries
    return results


def _add_retries(result: Result, failed_tries: list[Attempt]) -> None:
    """The runner's verdict stands: a test is tried again until it passes, so tries have no mean."""
    if failed_tries:
        result.attempts = [*failed_tries, as_attempt(result)]
        result.flaky = result.status == "pass"


def _failed_try(element: Element) -> Attempt:
    if element.tag.endswith("Error"):
        return Attempt(status="error", error=_message(element))
    return Attempt(status="fail", checks=[_failure(element)])


def _result(case: Element, suite: Element) -> Result:
    group, name = case.get("classname") or suite.get("name"), case.get("name")
    if not name:
        raise UserError("a <testcase> has no name")
    result = Result(
        id=f"{group}::{name}" if group else name,
        name=name,
        status="pass",
        category=group,
        latency_ms=Node(case.get("time")).seconds_as_ms,
    )
    _add_properties(result, _properties(case))
    if result.input:
        result.id = NUMBERED_PARAMETER.sub(rf"\1[{digest(result.input)[:12]}]", result.id)
    if failures := case.findall("failure"):
        result.status = "fail"
        result.checks = [_failure(one) for one in failures]
    elif (error := case.find("error")) is not None:
        result.status, result.error = "error", _message(error)
    elif (skipped := case.find("skipped")) is not None or case.get("status") in _NOT_RUN:
        result.status, result.latency_ms = "skipped", None
        reason = None if skipped is None else _message(skipped)
        result.notes = [reason] if reason else []
    _add_retries(result, [_failed_try(child) for child in case if child.tag in _OTHER_TRIES])
    return result


def _failure(element: Element) -> Check:
    label = element.get("type") or phrase("formats.assertion")
    return Check(label=label, passed=False, message=_message(element))


def _message(element: Element) -> str | None:
    """The short message where there is one: the body is a traceback, full of local paths."""
    return (element.get("message") or element.text or "").strip() or None


def _add_properties(result: Result, properties: dict[str, str | None]) -> None:
    """What a test recorded with `record_property`."""
    for key, value in properties.items():
        node = Node(value)
        if field := next((field for field, names in _PROPERTIES.items() if key in names), None):
            setattr(result, field, value)
        elif key in _COUNTS + _AMOUNTS:
            setattr(result, key, node.count if key in _COUNTS else node.amount)
        elif node.number is not None:
            result.metrics[key] = node.number
        elif node:
            result.metadata[key] = value


FORMAT = Format("junit", detect, read)
