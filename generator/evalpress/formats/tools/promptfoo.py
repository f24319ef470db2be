"""promptfoo: `promptfoo eval -o results.json`, versions 2 and 3, its JSON Lines and CSV."""

import re
from collections import Counter
from typing import Any, NamedTuple

from evalpress.files.source import Source
from evalpress.formats.base import Format, Reading
from evalpress.formats.cases import check_totals, grouped
from evalpress.formats.tools import chat
from evalpress.formats.tools.common import (
    GENERATION,
    merged,
    metric_names,
    scale_of,
    set_tokens,
    verdict,
)
from evalpress.formats.tools.node import Node, document, lines
from evalpress.formats.tools.promptfoo_steps import Extras
from evalpress.formats.tools.promptfoo_table import is_table, read_groups
from evalpress.phrases import phrase
from evalpress.privacy import storable_settings
from evalpress.schema import Check, Draft, Origin, Result, Scorer, Totals, Words, digest

_PROVIDER_ERROR = 2  # of `failureReason`; 1 is a failed assertion
_LONGEST_VARIANT = 60
# Assertions whose value is a whole right answer, and those whose value is a part of one.
_WHOLE_ANSWER = {"equals", "similar", "factuality", "levenshtein", "rouge-n", "bleu", "gleu"}
_PART = re.compile(r"i?contains(-all|-any)?|starts-with")
_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_SAYS_NOTHING = "Assertion passed"


class _Column(NamedTuple):
    """One provider with one prompt."""

    model: str | None
    prompt: str
    position: int | None


def detect(source: Source) -> bool:
    if is_table(source):
        return True
    summary = _summary(source)
    if summary.has("version", "stats"):
        return summary["results"].is_list
    return summary["results"][0].has("promptIdx", "testIdx", "success")


def _summary(source: Source) -> Node:
    top = document(source)
    if top["results"].has("results"):
        return top["results"]
    return top if top["results"].is_list else Node({"results": lines(source).value})


def read(source: Source, reading: Reading) -> list[Draft]:
    if is_table(source):
        return _read_table(source, reading)
    top, summary = document(source), _summary(source)
    rows = summary["results"].rows("result")
    results, extras = _results(rows, summary), Extras(top)
    for result, row in zip(results, rows, strict=True):
        extras.add_to(result, row)
    columns = grouped(range(len(rows)), lambda n: _column(rows[n], top["config"]))
    variants = _variants(list(columns))
    longest = max(map(len, columns.values()), default=0)
    disagreements = _disagreements(results, summary["stats"])
    drafts = []
    for column, members in columns.items():
        draft = _draft(top, summary, column, [results[n] for n in members])
        draft.started_at = reading.moment((summary["timestamp"] or top["createdAt"]).value)
        draft.variant = variants[column]
        if len(members) < longest:
            draft.notices.append(phrase("formats.fewer_cases", found=len(members), of=longest))
        draft.judge_model = _grader(rows[members[0]])
        draft.notices += disagreements
        _add_derived_metrics(draft, _prompt(summary, column), top["config"]["derivedMetrics"])
        drafts.append(draft)
    return drafts


def _read_table(source: Source, reading: Reading) -> list[Draft]:
    groups = read_groups(source)
    columns = [_Column(group.model, group.prompt, n) for n, (group, _) in enumerate(groups)]
    variants = _variants(columns)
    reading.remarks.append(
        "promptfoo's CSV has no date, assertions or usage; `promptfoo eval -o results.json` does"
    )
    drafts = []
    for column, (_, cases) in zip(columns, groups, strict=True):
        drafts.append(_draft(Node(), Node(), column, cases))
        drafts[-1].variant = variants[column]
    return drafts


def _add_derived_metrics(draft: Draft, prompt: Node, declared: Node) -> None:
    """promptfoo works these out from the sums of the named scores, for the run as a whole."""
    formulas = {one["name"].name: one["value"].value for one in declared}
    of_cases = set(metric_names(draft.cases))
    counted = prompt["metrics"]["namedScoresCount"]
    for name, value in prompt["metrics"]["namedScores"].numbers.items():
        if name in of_cases or (counted[name] and name not in formulas):
            continue
        formula = formulas.get(name)
        draft.metrics[name] = value
        draft.scorers[name] = Scorer(
            signature=f"promptfoo-derived|{name}|{digest(formula)[:8]}",
            definition=formula if isinstance(formula, str) else None,
        )


def _draft(top: Node, summary: Node, column: _Column, results: list[Result]) -> Draft:
    cases, version = merged(results), top["metadata"]["promptfooVersion"].name
    return Draft(
        suite=top["config"]["description"].name,
        model=column.model,
        prompt_version=_prompt_version(summary, column),
        prompt=_template(summary, column),
        settings=_settings(top["config"]["providers"], column.model),
        origin=Origin(format="promptfoo", tool_version=version),
        cases=cases,
        scorers={
            name: Scorer(signature=f"promptfoo|{name}", scale=scale_of(name, cases))
            for name in metric_names(cases)
        },
        metadata=top.pick("evalId"),
    )


def _disagreements(results: list[Result], stats: Node) -> list[Words]:
    """The totals are of the whole file. Older versions count errors among the failures."""
    passed, failed = stats["successes"].count, stats["failures"].count
    whole_file = Draft(cases=results)
    if passed is not None and failed is not None:
        cases = passed + failed + (stats["errors"].count or 0)
        check_totals(whole_file, Totals(cases=cases, passed=passed))
    return whole_file.notices


def _column(row: Node, config: Node) -> _Column:
    provider = row["provider"]
    if not provider and not config["providers"][1]:  # early rows don't name the only provider
        provider = config["providers"][0] or config["providers"]
    model = ((provider["label"] or provider["id"]) if provider.has() else provider).name
    if model and model.startswith("file://"):
        model = model.replace("\\", "/").rpartition("/")[2]
    label = (row["prompt"]["label"] or row["prompt"]["display"]).name or ""
    return _Column(model, label.removeprefix(f"[{model}] "), row["promptIdx"].count)


def _variants(columns: list[_Column]) -> dict[_Column, str | None]:
    """A name for each prompt where there are several; a provider listed twice is numbered."""
    several = len({column.prompt for column in columns}) > 1
    seen: Counter[tuple[str | None, str]] = Counter()
    variants = {}
    for column in sorted(columns, key=lambda column: column.position or 0):
        seen[column.model, column.prompt] += 1
        times = seen[column.model, column.prompt]
        parts = [_shortened(column.prompt) if several else "", f"({times})" if times > 1 else ""]
        variants[column] = " ".join(parts).strip() or None
    return variants


def _shortened(label: str) -> str:
    plain = " ".join(label.split())
    if len(plain) <= _LONGEST_VARIANT and plain == label:
        return label
    return f"{plain[: _LONGEST_VARIANT - 8]}… {digest(label)[:6]}"


def _prompt(summary: Node, column: _Column) -> Node:
    """Return the prompt's record, which has the totals of its column."""
    if column.position is not None:
        return (summary["prompts"] or summary["table"]["head"]["prompts"])[column.position]
    for prompt in summary["table"]["head"]["prompts"]:
        label = (prompt["label"] or prompt["display"]).name or ""
        is_of_the_model = prompt["provider"].name in (None, column.model)
        if is_of_the_model and label.removeprefix(f"[{column.model}] ") == column.prompt:
            return prompt
    return Node()


def _template(summary: Node, column: _Column) -> str | None:
    return None if column.position is None else summary["prompts"][column.position]["raw"].text


def _prompt_version(summary: Node, column: _Column) -> str:
    return digest(_template(summary, column) or column.prompt)[:8]


def _settings(providers: Node, model: str | None) -> dict[str, Any]:
    """Nothing for a provider that is listed twice, since a result doesn't say which one it was."""
    own = [one for one in providers if model in (one["label"].name, one["id"].name, one.value)]
    return storable_settings(own[0]["config"].pick(*GENERATION)) if len(own) == 1 else {}


def _results(rows: list[Node], summary: Node) -> list[Result]:
    """A test is known by its description, and by its variables where that is not enough."""
    described = _descriptions(summary["table"])
    names = [row["testCase"]["description"].name or described.get(_cells(row)) for row in rows]
    asked = [digest(_variables(row).value)[:12] for row in rows]
    asserted = [digest(row["testCase"]["assert"].value)[:6] for row in rows]
    tests = set(zip(names, asked, asserted, strict=True))
    by_name = Counter(name for name, _ in {test[:2] for test in tests})
    by_variables = Counter(test[:2] for test in tests)
    results = []
    for row, name, variables, assertions in zip(rows, names, asked, asserted, strict=True):
        parts = [
            name,
            variables if name is None or by_name[name] > 1 else None,
            assertions if by_variables[name, variables] > 1 else None,
        ]
        results.append(_result(row, "-".join(filter(None, parts)), name))
    return results


def _variables(row: Node) -> Node:
    """Without what promptfoo adds at run time, which differs from one row to the next."""
    given = (row["testCase"]["vars"] or row["vars"]).fields
    added = ("_conversation", "sessionId", "__")
    return Node({key: node.value for key, node in given.items() if not key.startswith(added)})


def _descriptions(table: Node) -> dict[frozenset[str], str | None]:
    """Version 2 has the descriptions only in its table."""
    return {frozenset(line["vars"].texts): line["description"].name for line in table["body"]}


def _cells(row: Node) -> frozenset[str]:
    return frozenset(text for node in row["vars"].fields.values() if (text := node.text))


def _result(row: Node, case_id: str, name: str | None) -> Result:
    response, variables, about = row["response"], _variables(row), row["testCase"]["metadata"]
    earlier, asked = chat.question(row["prompt"]["raw"])
    cached, finish = response["cached"].flag, response["finishReason"].name
    result = Result(
        id=case_id,
        name=name,
        status=verdict(row["success"].flag),
        category=(about["category"] or about["pluginId"]).name,
        tags=about["tags"].texts,
        messages=earlier,
        input=asked,
        context=variables["context"].texts,
        output=response["output"].text,
        # A cached answer took no time, and 0 stands for a price that promptfoo doesn't know.
        latency_ms=None if cached else row["latencyMs"].amount,
        cost=(response["cost"] or row["cost"]).amount or None,
        stop_reason=None if finish in ("stop", "tool_calls") else finish,
        notes=[phrase("formats.cached")] if cached else [],
        metadata={"vars": variables.value} if variables else {},
    )
    _add_usage(result, response["tokenUsage"])
    if _is_error(row):
        result.status, result.error = "error", (response["error"] or row["error"]).text
    _add_assertions(result, row, variables)
    if variables:  # the rendered prompt changes with the template, and the case does not
        result.case_hash = digest(variables.value, result.expected)[:12]
    return result


def _add_usage(result: Result, usage: Node) -> None:
    details = usage["completionDetails"]
    set_tokens(
        result,
        usage["prompt"].count or None,
        usage["completion"].count or None,
        usage["total"].count,
        cached=details["cacheReadInputTokens"].count or usage["cached"].count,
        cache_written=details["cacheCreationInputTokens"].count,
        reasoning=details["reasoning"].count,
    )


def _is_error(row: Node) -> bool:
    """`error` is also set when an assertion fails."""
    if row["success"].flag:
        return False
    if row["response"]["error"] or row["failureReason"].count == _PROVIDER_ERROR:
        return True
    unanswered = not (row["gradingResult"] or row["response"].has("output"))
    return bool(row["error"]) and unanswered and not row.has("failureReason")


def _add_assertions(result: Result, row: Node, variables: Node) -> None:
    grading = row["gradingResult"]
    # A set of assertions is listed once as a whole, and again one by one.
    graded = [one for one in grading["componentResults"] if not one["componentResults"]]
    if not graded and grading["assertion"]:
        graded = [grading]
    declared = _flattened(row["testCase"]["assert"]) or [one["assertion"] for one in graded]
    assertions = [(one["type"].name or "", _value(one, variables)) for one in declared]
    result.expected = _expected(assertions)
    result.checker = digest(assertions, [one["threshold"].value for one in declared])[:12]
    result.checks = [_check(one, variables) for one in graded]
    broken = [one for one in graded if one["metadata"]["graderError"].flag]
    for one in broken:
        if metric := one["assertion"]["metric"].name:
            result.metric_errors[metric] = one["reason"].text or "error"
    if broken and result.status == "fail" and all(c.passed is not False for c in result.checks):
        result.status, result.error_kind = "error", "scorer"
        result.error = broken[0]["reason"].text
    if result.status == "error":
        return
    result.metrics = Node(row.pick("score")).numbers | row["namedScores"].numbers
    for metric in result.metric_errors:  # promptfoo scores a grader's fault as 0
        result.metrics.pop(metric, None)
    if result.status == "fail" and all(check.passed for check in result.checks):
        reason = (grading["reason"] or row["error"]).text
        result.checks.append(Check(label="promptfoo", passed=False, message=reason))
    elif not declared:
        result.notes.append(phrase("formats.no_assertions"))


def _grader(row: Node) -> str | None:
    provider = row["testCase"]["options"]["provider"]
    return (provider["id"] if provider.has() else provider).name


def _flattened(assertions: Node) -> list[Node]:
    return [one for entry in assertions for one in (entry["assert"] or [entry])]


def _value(assertion: Node, variables: Node) -> str:
    """Its value with plain `{{name}}` filled in. Nothing else of a template is ever run."""
    value = assertion["value"]
    template = "\n".join(value.texts)
    return _PLACEHOLDER.sub(lambda found: variables[found[1]].text or found[0], template)


def _expected(assertions: list[tuple[str, str]]) -> str | None:
    literal = [(kind, value) for kind, value in assertions if not value.startswith("file://")]
    whole = [value for kind, value in literal if kind in _WHOLE_ANSWER]
    parts = [value for kind, value in literal if _PART.fullmatch(kind)]
    return "\n".join(whole[:1] or parts) or None


def _check(graded: Node, variables: Node) -> Check:
    assertion, reason = graded["assertion"], graded["reason"].text or ""
    value = graded["metadata"]["renderedAssertionValue"].text or _value(assertion, variables)
    said = [value if value not in reason else "", reason if reason != _SAYS_NOTHING else ""]
    return Check(
        label=(assertion["metric"] or assertion["type"]).name or "promptfoo",
        passed=None if graded["metadata"]["graderError"].flag else graded["pass"].flag,
        message="\n".join(filter(None, said)) or None,
    )


FORMAT = Format("promptfoo", detect, read)
