"""SotuHire benchmark reports, joined with their golden cases: one run a provider and model."""

import json
from pathlib import Path

from pydantic import JsonValue

from evalpress.errors import UserError
from evalpress.files.source import Source
from evalpress.files.values import mean
from evalpress.formats.base import Format, Reading
from evalpress.formats.cases import check_figure, check_totals, grouped
from evalpress.formats.tools.common import SHARE, agrees, merged, metric_names, set_tokens
from evalpress.formats.tools.node import Node, document, require_json
from evalpress.phrases import phrase
from evalpress.schema import Check, Draft, Origin, Ratio, Result, Scorer, Totals, digest

_HEADLINE = "schema_validity"
_LOWER_IS_BETTER = {"hallucination_rate", "unsupported_claim_rate", "provider_error_rate"}
_GOLDEN_FOLDERS = ("golden-cases", "golden_cases", "golden")


def _is_report(top: Node) -> bool:
    return top.has("benchmark_run_id") and top["results"].is_list


def _is_baseline(top: Node) -> bool:
    return top.has("baseline_id", "measured")


def _is_golden_case(top: Node) -> bool:
    return top.has("case_id", "task_id", "input", "expected_fields")


def _is_companion(source: Source) -> bool:
    return _is_baseline(document(source)) or _is_golden_case(document(source))


def detect(source: Source) -> bool:
    return _is_report(document(source)) or _is_companion(source)


def read(source: Source, reading: Reading) -> list[Draft]:
    top = document(source)
    if _is_baseline(top):
        return [_baseline(top)]
    if _is_golden_case(top):
        reading.remarks.append("holds a golden case, not a run; it is read with the reports")
        return []
    source.excerpts = []  # a report is the same run after a golden case or a baseline is added
    golden = {case["case_id"].name: case for case in _golden_cases(source)}
    groups = grouped(top["results"].rows("result"), _subject)
    longest = max(map(len, groups.values()), default=0)
    drafts = [_draft(top, rows, golden, longest) for rows in groups.values()]
    for draft in drafts:
        draft.started_at = reading.moment(top["started_at"].value)
        draft.metadata |= _thresholds(source, draft)
        if sum(other.provider == draft.provider for other in drafts) == 1:
            _compare_aggregate(draft, top["aggregate"]["by_provider"][draft.provider or ""])
        if sum(other.model == draft.model for other in drafts) > 1:
            draft.variant = draft.provider
    return drafts


def _subject(record: Node) -> tuple[str | None, str | None]:
    return record["provider"].name, (record["model"] or record["provider"]).name


def _nearby(source: Source, pattern: str) -> list[Path]:
    folder = source.path.absolute().parent
    return sorted(path for top in (folder, folder.parent) for path in top.glob(pattern))


def _golden_cases(source: Source) -> list[Node]:
    paths = (path for name in _GOLDEN_FOLDERS for path in _nearby(source, f"{name}/**/*.json"))
    return [document(require_json(source.companion(path))) for path in paths]


def _thresholds(source: Source, draft: Draft) -> dict[str, JsonValue]:
    """A baseline repeats a report's totals. Beside reports, it only lends them its limits."""
    for path in _nearby(source, "baselines/*.json"):
        baseline = document(Source(path))
        about = (baseline["suite"].name, *_subject(baseline))
        if _is_baseline(baseline) and about == (draft.suite, draft.provider, draft.model):
            source.companion(path)
            return baseline.pick("baseline_id", "thresholds", "targets")
    return {}


def _draft(top: Node, rows: list[Node], golden: dict[str | None, Node], longest: int) -> Draft:
    provider, model = _subject(rows[0])
    cases = merged(_result(row, golden.get(row["case_id"].name, Node())) for row in rows)
    draft = Draft(
        suite=top["suite"].name,
        model=model,
        provider=provider,
        commit=top["git_sha"].name,
        dataset_version=top["dataset_version"].name,
        prompt_version=digest(top["prompt_versions"].value)[:8] if top["prompt_versions"] else None,
        origin=Origin(format="sotuhire", tool_version=top["app_version"].name),
        headline=_HEADLINE,
        cases=cases,
        scorers={name: _scorer(name) for name in (_HEADLINE, *metric_names(cases))},
        metadata=top.pick("benchmark_run_id", "app_version", "seed", "environment"),
    )
    if top["status"].name not in (None, "completed"):
        draft.partial = True
        draft.notices.append(phrase("formats.stopped", status=top["status"].name))
    if len(rows) < longest:  # the benchmark gives up on a provider that keeps failing
        draft.partial = True
        draft.notices.append(phrase("formats.fewer_cases", found=len(rows), of=longest))
    return draft


def _scorer(name: str) -> Scorer:
    signature = f"sotuhire|{name}"
    if name.startswith(("latency", "tokens", "estimated_cost")):
        return Scorer(signature=signature, direction="none")
    if name in _LOWER_IS_BETTER:
        return Scorer(signature=signature, direction="lower", scale=SHARE)
    return Scorer(signature=signature, direction="higher", scale=SHARE)


def _result(row: Node, golden: Node) -> Result:
    if not (case_id := row["case_id"].name):
        raise UserError("a result has no case_id")
    error, valid, metrics = row["error_type"].name, row["schema_valid"].flag, row["metrics"].numbers
    if error:  # a failed call gets perfect marks for claiming nothing: only its zeros count
        metrics = {n: v for n, v in metrics.items() if v == 0 and n not in _LOWER_IS_BETTER}
    validity = Node(metrics.pop(_HEADLINE, None)).share
    if validity is None:  # a diagnostic call has no schema, and says `false` all the same
        valid = None
    dimensions = Node(golden.pick("career_moment", "language") | row.pick("domain"))
    message = row["schema_error"].name
    check = Check(label=phrase("formats.valid_schema"), passed=valid, message=message)
    result = Result(
        id=case_id,
        name=case_id,  # the input is a JSON object, which makes a poor title
        status="error" if error else "unscored",
        error=": ".join(filter(None, [error, row["sanitized_message"].name])) or None,
        category=row["task_id"].name,
        dimensions={name: value.text or "" for name, value in dimensions.fields.items()},
        tags=golden["tags"].texts,
        input=_indented(golden["input"]),
        expected=_indented(golden["expected_fields"]),
        checks=[] if error or valid is None else [check],
        metrics=metrics,
        ratios={} if validity is None else {_HEADLINE: Ratio(part=validity, whole=1)},
        confidence=(row["confidence"] or row["metrics"]["confidence"]).share,
        schema_valid=None if error else valid,
        fallback=row["fallback_used"].flag,
        retries=row["retries"].count,
        latency_ms=row["latency_ms"].amount,
        input_tokens=row["input_tokens"].count,
        output_tokens=row["output_tokens"].count,
        cost=row["estimated_cost"].amount,
        metadata=row.pick("prompt_id", "prompt_version", "error_category")
        | golden.pick("forbidden_claims", "required_evidence_refs", "expected_confidence_range"),
    )
    set_tokens(result, result.input_tokens, result.output_tokens, row["total_tokens"].count)
    return result


def _indented(node: Node) -> str | None:
    return json.dumps(node.value, ensure_ascii=False, indent=2) if node.has() else node.text


def _compare_aggregate(draft: Draft, aggregate: Node) -> None:
    check_totals(draft, Totals(cases=aggregate["cases"].count))
    reported = aggregate.numbers
    draft.metadata["reported"] = dict(reported)
    if "provider_error_rate" in reported:
        draft.metrics["provider_error_rate"] = reported["provider_error_rate"]
        draft.scorers["provider_error_rate"] = _scorer("provider_error_rate")
    has_errors = any(case.status == "error" for case in draft.cases)
    for name in metric_names(draft.cases):
        stated, counted = reported.get(name), mean(case.metrics.get(name) for case in draft.cases)
        if stated is None or counted is None or agrees(counted, stated):
            continue
        if has_errors:
            draft.notices.append(phrase("formats.errors_not_measured", name=name, stated=stated))
        else:
            check_figure(draft, name, stated, counted)


def _baseline(top: Node) -> Draft:
    provider, model = _subject(top)
    return Draft(
        suite=top["suite"].name,
        model=model,
        provider=provider,
        dataset_version=top["dataset_version"].name,
        headline=_HEADLINE,
        metrics=top["measured"].numbers,
        scorers={name: _scorer(name) for name in top["measured"].numbers},
        totals=Totals(cases=top["cases"].count),
        notices=[*top["notes"].texts],
        metadata=top.pick("baseline_id", "seed", "status", "thresholds", "targets"),
    )


FORMAT = Format("sotuhire", detect, read, _is_companion)
