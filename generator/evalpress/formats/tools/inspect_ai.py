"""Inspect AI: an evaluation log, as `.json` or `.eval`."""

from collections.abc import Iterable
from typing import Any

from evalpress.files.repositories import web_address
from evalpress.files.source import Source
from evalpress.files.values import mean
from evalpress.formats.base import Format, Reading
from evalpress.formats.cases import check_totals
from evalpress.formats.tools.common import (
    GENERATION,
    agrees,
    lead_with,
    merged,
    scale_of,
    success_rate,
)
from evalpress.formats.tools.inspect_archive import Archive, is_archive
from evalpress.formats.tools.inspect_samples import Lead, result_of
from evalpress.formats.tools.inspect_transcript import Transcript
from evalpress.formats.tools.node import Node, document
from evalpress.phrases import phrase
from evalpress.privacy import storable_settings
from evalpress.schema import Draft, Origin, Scorer, Totals, digest

_MEANS = ("accuracy", "mean")
# These score correctness. A task's own scorer may report an "accuracy" of attacks.
_BUILT_IN = (
    "includes",
    "match",
    "pattern",
    "answer",
    "choice",
    "exact",
    "f1",
    "math",
    "model_graded_qa",
    "model_graded_fact",
)
_SPREADS = ("stderr", "std", "var")


def _is_log(top: Node) -> bool:
    return top["eval"].has("task", "model", "created")


def _is_listing(source: Source) -> bool:
    """What an eval set or a bundle writes beside its logs."""
    top = document(source)
    first = next(iter(top.fields.values()), Node())
    return _is_log(first) or first.has("eval_id", "task_id") or top.has("eval_set_id", "tasks")


def detect(source: Source) -> bool:
    return is_archive(source) or _is_log(document(source)) or _is_listing(source)


def read(source: Source, reading: Reading) -> list[Draft]:
    if not _is_log(document(source)) and _is_listing(source):
        reading.remarks.append("is a list of Inspect logs, not a log")
        return []
    if source.is_zip:
        archive = Archive(source)
        return [_draft(archive.header(), archive.samples(), reading)]
    return [_draft(document(source), document(source)["samples"].rows("sample"), reading)]


def _settings(spec: Node, plan: Node) -> dict[str, Any]:
    solvers = {step["solver"].name or "": step["params"].value for step in plan["steps"]}
    return storable_settings(
        spec["config"].pick("message_limit", "token_limit", "time_limit")
        | spec["model_generate_config"].pick(*GENERATION)
        | plan["config"].pick(*GENERATION)
        | spec.pick("task_args")
        | ({"solvers": list(solvers), "solver": solvers} if solvers else {})
    )


def _draft(log: Node, samples: Iterable[Node], reading: Reading) -> Draft:
    spec = log["eval"]
    leading = _leading_score(log)
    lead = _lead(leading, spec)
    draft = Draft(
        suite=spec["task"].name,
        model=spec["model"].name,
        started_at=reading.moment(spec["created"].value),
        commit=spec["revision"]["commit"].name,
        repository=web_address(spec["revision"]["origin"].text),
        judge_model=_grader(spec),
        settings=_settings(spec, log["plan"]),
        origin=Origin(format="inspect", tool_version=spec["packages"]["inspect_ai"].name),
        metadata=spec.pick("task_version")
        | spec["config"].pick("limit", "epochs")
        | spec["model_generate_config"].pick("temperature", "max_tokens", "reasoning_effort"),
    )
    _add_cases(draft, samples, spec, lead)
    if log["status"].name != "success":
        draft.partial = True
        draft.notices.append(phrase("formats.stopped", status=log["status"].name or "?"))
    elif draft.cases:
        check_totals(draft, Totals(cases=log["results"]["total_samples"].count))
    _describe_scorers(draft, spec)
    for score in _scores(log):
        _add_reported(draft, score, leads=score.value is leading.value)
    _choose_headline(draft, leading, log["results"]["headline"]["metric"].name, lead)
    return draft


def _add_cases(draft: Draft, samples: Iterable[Node], spec: Node, lead: Lead) -> None:
    """In the dataset's order: an archive lists samples as they finish."""
    order = {one.name: n for n, one in enumerate(spec["dataset"]["sample_ids"])}
    tries = []
    for sample in samples:
        transcript = Transcript(sample)
        tries.append((sample["epoch"].count or 1, result_of(sample, transcript, lead, draft.model)))
        draft.judge_model = draft.judge_model or transcript.grader()
    tries.sort(
        key=lambda one: (order.get(one[1].id, len(order)), len(one[1].id), one[1].id, one[0])
    )
    draft.cases = merged(result for _, result in tries)
    for case in draft.cases:
        if not case.attempts and case.score in (0, 1):  # the verdict says it all
            case.score = case.max = None


def _scores(log: Node) -> list[Node]:
    results = log["results"]
    if results.has("scorer"):  # version 1 has a single scorer
        return [Node({"name": results["scorer"]["name"].value, **results.pick("metrics")})]
    return list(results["scores"])


def _leading_score(log: Node) -> Node:
    """The one that the task names as its headline, else the first."""
    named = log["results"]["headline"]
    wanted = {"scorer": named["scorer"], "name": named["score"], "reducer": named["reducer"]}
    for score in (scores := _scores(log)):
        if all(score[key].value == value.value for key, value in wanted.items() if value):
            return score
    return scores[0] if scores else Node()


def _lead(score: Node, spec: Node) -> Lead:
    declared = spec["scorers"][0]
    metrics = [*score["metrics"].fields] or [m["name"].text or "" for m in declared["metrics"]]
    return Lead(
        scorer=(score["scorer"] or score["name"] or declared["name"]).name,
        key=score["name"].name,
        is_accuracy=any(name.rpartition("/")[2] == "accuracy" for name in metrics),
    )


def _grader(spec: Node) -> str | None:
    roles = spec["model_roles"]
    named = [(roles["grader"] or roles["judge"])["model"]]
    named += [scorer["options"]["model"] for scorer in spec["scorers"]]
    return next((one.name for one in named if isinstance(one.value, str)), None)


def _describe_scorers(draft: Draft, spec: Node) -> None:
    """A scorer's options may hold a grader's settings, so only their hash is kept."""
    options = {one["name"].name: digest(one["options"].value)[:8] for one in spec["scorers"]}
    checker = digest(list(options.items()))[:12]
    for case in draft.cases:
        case.checker = checker if options else None
        for name in case.metrics.keys() - draft.scorers.keys():
            signature = "|".join(filter(None, ["inspect", name, options.get(name)]))
            draft.scorers[name] = Scorer(signature=signature, scale=scale_of(name, draft.cases))
            if name in _BUILT_IN:
                draft.scorers[name].direction = "higher"


def _add_reported(draft: Draft, score: Node, *, leads: bool) -> None:
    owner = [] if leads else [score["name"].name, score["reducer"].name]
    for metric, found in score["metrics"].fields.items():
        if (value := found["value"].number) is None:
            continue
        name = "/".join(filter(None, [*owner, metric]))
        counted = mean(case.metrics.get(score["name"].name or "") for case in draft.cases)
        if not leads and metric in _MEANS and agrees(counted, value):
            continue  # the cases give this number under the scorer's name
        draft.metrics[name] = value
        if metric.rpartition("_")[2] in _SPREADS:
            draft.scorers[name] = Scorer(direction="none", definition=phrase("formats.spread"))


def _choose_headline(draft: Draft, score: Node, named: str | None, lead: Lead) -> None:
    metric = named or next(iter(score["metrics"].fields), None)
    if metric not in draft.metrics or metric is None:
        return
    graded = mean(case.metrics.get(lead.key or "") for case in draft.cases)
    is_mean = metric in _MEANS and score["reducer"].name in (None, "mean")
    if not is_mean:
        draft.headline = metric
    elif success_rate(draft.cases) is None and agrees(graded, draft.metrics[metric]):
        draft.headline = lead.key
    else:
        lead_with(draft, metric, success_rate(draft.cases) if graded is None else graded)
    if is_mean and any(case.status == "error" for case in draft.cases):
        draft.notices.append(phrase("formats.errors_left_out", name=metric))


FORMAT = Format("inspect", detect, read)
