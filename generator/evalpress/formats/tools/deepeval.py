"""DeepEval: `.deepeval/.latest_test_run.json`, or a file of its results folder."""

from collections import Counter
from pathlib import PureWindowsPath

from pydantic.alias_generators import to_camel

from evalpress.files.case_ids import is_throwaway
from evalpress.files.source import Source
from evalpress.files.values import snake_case
from evalpress.formats.base import Format, Reading
from evalpress.formats.cases import NO_ID, check_totals, finish_cases, grouped
from evalpress.formats.tools import chat
from evalpress.formats.tools.common import NUMBERED_PARAMETER, scale_of, verdict
from evalpress.formats.tools.node import Node, document
from evalpress.phrases import phrase
from evalpress.privacy import storable_settings
from evalpress.schema import Check, Draft, Result, Scorer, Totals, digest

_FULL_COPY = ".latest_run_full.json"  # the same run again, with its traces
_UNFINISHED = ".temp_test_run_data.json"  # deleted when a run ends
_MODEL_KEYS = ("model", "model_name", "llm", "generation_model")
_LOWER_BY_NAME = ("bias", "toxicity", "hallucination", "misuse")


def _run(source: Source) -> Node:
    top = document(source)
    returned = top["test_results"] or top  # what `evaluate()` returns, saved by its caller
    if returned[0].has("success", "metrics_data"):
        return Node({"testCases": [_as_saved(row) for row in returned], "testPassed": None})
    return top["testRunData"] or top


def _as_saved(record: Node) -> object:
    """With its keys spelt as in DeepEval's own files."""
    if not record.has():
        return record.value
    fields = {to_camel(key): one.value for key, one in record.fields.items()}
    if record["metrics_data"].is_list:
        fields["metricsData"] = [_as_saved(metric) for metric in record["metrics_data"]]
    return fields


def _is_bookkeeping(source: Source) -> bool:
    keys = document(source).fields.keys()
    return bool(keys) and keys <= {"testRunLink", "test_cases_lookup_map"}


def detect(source: Source) -> bool:
    run = _run(source)
    has_cases = run["testCases"].is_list or run["conversationalTestCases"].is_list
    has_totals = any(run.has(key) for key in ("metricsScores", "runDuration", "testPassed"))
    return (has_cases and has_totals) or _is_bookkeeping(source)


def read(source: Source, reading: Reading) -> list[Draft]:
    if _is_bookkeeping(source):
        reading.remarks.append("is DeepEval's cache, or its link to an uploaded run, not the run")
        return []
    run = _run(source)
    if source.name == ".latest_test_run.json":
        source.companion(source.path.with_name(_FULL_COPY))
    rows = [*run["testCases"].rows("test case"), *run["conversationalTestCases"].rows("test case")]
    names = Counter(row["name"].name for row in rows)
    measured = [metric for row in rows for metric in _metrics(row)]
    judges = dict.fromkeys(name for one in measured if (name := one["evaluationModel"].name))
    settings = Node(
        {snake_case(key): one.value for key, one in run["hyperparameters"].fields.items()}
    )
    test_file = PureWindowsPath(run["testFile"].name or "").stem  # reads both kinds of slash
    draft = Draft(
        suite=run["datasetAlias"].name or test_file or None,
        model=settings.first(*_MODEL_KEYS).name,
        judge_model=", ".join(judges) or None,
        dataset_version=run["datasetVersion"].name,
        cases=finish_cases(_result(row, names) for row in rows),
        metadata=run.pick("identifier") | settings.pick("temperature", "top_k", "chunk_size"),
        settings=storable_settings(
            settings.pick(*(k for k in settings.fields if k not in _MODEL_KEYS))
        ),
    )
    if source.name == _UNFINISHED:
        draft.partial = True
        draft.notices.append(phrase("formats.interrupted"))
    for name, found in grouped(measured, _name).items():
        draft.scorers[name] = _scorer(name, found, draft.cases)
    check_totals(draft, Totals(passed=run["testPassed"].count, failed=run["testFailed"].count))
    return [draft]


def _metrics(row: Node) -> list[Node]:
    return (row["metricsData"] or row["metricsMetadata"]).rows("metric")


def _name(metric: Node) -> str:
    return (metric["name"] or metric["metric"]).name or "score"


def _case_id(name: str | None, names: Counter[str | None]) -> str:
    """A name counts if it is the case's own, not its place or a test that many cases share."""
    if not name or names[name] > 1 or is_throwaway(name) or NUMBERED_PARAMETER.search(name):
        return NO_ID
    return name


def _result(row: Node, names: Counter[str | None]) -> Result:
    metrics = _metrics(row)
    result = Result(
        id=_case_id(row["name"].name, names),
        status=verdict(row["success"].flag),
        tags=row["tags"].texts,
        input=row["input"].text,
        expected=(row["expectedOutput"] or row["expectedOutcome"]).text,
        output=row["actualOutput"].text,
        context=(row["retrievalContext"] or row["context"]).texts,
        tool_calls=chat.tool_calls(_calls(row)),
        checks=[_check(one) for one in (*metrics, *row["classifications"])],
        checker=digest([(_name(one), one["threshold"].number) for one in metrics])[:12],
        metrics={_name(m): score for m in metrics if (score := m["score"].number) is not None},
        # `runDuration` and `evaluationCost` are the judge's, not the model's.
        latency_ms=row["completionTime"].seconds_as_ms,
        cost=row["tokenCost"].amount,
        input_tokens=row["inputTokenCount"].count,
        output_tokens=row["outputTokenCount"].count,
        metadata=row.pick("scenario", "comments", "metadata", "additionalMetadata"),
    )
    if row["turns"]:
        turns = [
            turn.pick("role") | {"content": turn["content"].value, "tool_calls": _calls(turn).value}
            for turn in row["turns"]
        ]
        chat.add_conversation(result, Node(turns))
    result.metric_errors = {_name(one): error for one in metrics if (error := one["error"].name)}
    errors = list(result.metric_errors.values())
    if errors and not any(check.passed is False for check in result.checks):
        result.status, result.error, result.error_kind = "error", errors[0], "scorer"
    return result


def _calls(record: Node) -> Node:
    """Return the tools called, with their arguments under the usual key."""
    calls = record["toolsCalled"] if record.has("toolsCalled") else record["tools_called"]
    if not calls.is_list:
        return Node()
    renamed = []
    for call in calls:
        arguments = call["input_parameters" if call.has("input_parameters") else "inputParameters"]
        renamed.append(call.pick("name", "output") | {"arguments": arguments.value})
    return Node(renamed)


def _check(metric: Node) -> Check:
    return Check(
        label=_name(metric),
        passed=None if metric["error"] else metric["success"].flag,
        message=(metric["error"] or metric["reason"]).text,
    )


def _scorer(name: str, found: list[Node], cases: list[Result]) -> Scorer:
    """Releases differ on which way bias and toxicity point, so the verdicts are asked first."""
    lower = name.lower().startswith(_LOWER_BY_NAME)
    for one in found:
        score, threshold, passed = one["score"].number, one["threshold"].number, one["success"].flag
        if score is not None and threshold not in (None, score) and passed is not None:
            lower = (score < (threshold or 0)) == passed
            break
    settings = [
        f"{key}={found[0][key].text}" for key in found[0].pick("evaluationModel", "threshold")
    ]
    return Scorer(
        signature="|".join(["deepeval", name, *settings]),
        direction="lower" if lower else "higher",
        scale=scale_of(name, cases),
    )


FORMAT = Format("deepeval", detect, read, lambda source: source.name == _FULL_COPY)
