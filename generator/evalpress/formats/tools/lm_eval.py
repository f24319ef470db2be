"""lm-evaluation-harness: `results_<time>.json` and its `samples_<task>_<time>.jsonl`."""

import re
from pathlib import Path
from typing import Any

from evalpress.errors import UserError
from evalpress.files.source import Source
from evalpress.files.values import mean, snake_case
from evalpress.formats.base import Format, Reading
from evalpress.formats.cases import check_totals, grouped
from evalpress.formats.tools import chat
from evalpress.formats.tools.common import (
    GENERATION,
    keep_reported,
    lead_with,
    metric_names,
    suite_name,
    verdict,
)
from evalpress.formats.tools.node import Node, document, lines, require_json
from evalpress.phrases import phrase
from evalpress.privacy import storable_settings
from evalpress.schema import Check, Draft, Origin, Result, Scorer, Totals
from evalpress.scoring.meaning import describe

_TIME = r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?"
_RESULTS = re.compile(rf"results_({_TIME})\.json")
_SAMPLES = re.compile(rf"samples_(.+)_({_TIME})\.jsonl?(?:\.gz)?")
_MODEL_ARGUMENTS = ("peft", "delta", "pretrained", "model", "path", "engine")
_RANDOM_NAME = re.compile(r"[a-z0-9]{8}")  # made up in each run whose arguments name no model
_VERDICTS = {
    "acc",
    "acc_norm",
    "acc_bytes",
    "acc_mutual_info",
    "exact_match",
    "em",
    "math_verify",
    "pass@1",
    "pass_at_1",
}
_NOT_METRICS = {"doc_id", "target", "doc", "filter", "doc_hash", "prompt_hash", "target_hash"}
_RAW = "perplexity"  # a document's value is a log-likelihood, which only the total turns into one
_QUESTIONS = ("question", "problem", "query", "prompt", "input", "goal", "pergunta")
_UNNAMED = "filter_"
_LOADING = ("revision", "dtype", "max_length", "quantization", "load_in_4bit", "load_in_8bit")
_CONTEXTS = ("passage", "context", "support")


def _is_results(source: Source) -> bool:
    top = document(source)
    return top["results"].has() and top["versions"].has() and bool(top["config"] or top["configs"])


def _is_samples(source: Source) -> bool:
    return lines(source)[0].has("doc_id", "doc", "target", "filtered_resps")


def read(source: Source, reading: Reading) -> list[Draft]:
    if _is_results(source):
        named = _RESULTS.fullmatch(source.name)
        return [_draft(document(source), _samples(source, named[1]) if named else {}, reading)]
    if not (named := _SAMPLES.fullmatch(source.name)):
        return [_draft(Node(), {"": lines(source)}, reading)]
    results = require_json(source.companion(source.path.with_name(f"results_{named[2]}.json")))
    samples = _samples(source, named[2]) if results else {named[1]: lines(source)}
    draft = _draft(document(results), samples, reading)
    day, _, time = named[2].partition("T")
    draft.started_at = draft.started_at or reading.moment(f"{day}T{time.replace('-', ':')}")
    return [draft]


def _samples(source: Source, time: str) -> dict[str, Node]:
    """By task. A run's files share the time in their names."""

    def rows(path: Path) -> Node:
        return lines(source if path == source.path else require_json(source.companion(path)))

    named = ((path, _SAMPLES.fullmatch(path.name)) for path in source.path.parent.iterdir())
    return {name[1]: rows(path) for path, name in sorted(named) if name and name[2] == time}


def _draft(top: Node, samples: dict[str, Node], reading: Reading) -> Draft:
    tasks = top["results"].fields
    children = {child for group in top["group_subtasks"].fields.values() for child in group.texts}
    roots = [task for task in tasks if task not in children] or list(samples)
    alone = len(tasks or samples) == 1
    draft = Draft(
        suite=suite_name(roots),
        model=_model(top),
        provider=(top["model_source"] or top["config"]["model"]).name,
        started_at=reading.moment(top["date"].value),
        origin=Origin(format="lm-eval", tool_version=top["lm_eval_version"].name),
        cases=[
            result
            for task, rows in samples.items()
            for result in _results_of(rows, top, task, alone=alone)
        ],
        metadata=top["config"].pick("limit") | top.pick("n-shot"),
        settings=_settings(top),
    )
    for case in draft.cases:
        for name in [name for name in case.metrics if name not in draft.scorers]:
            draft.scorers[name] = _scorer(top, case.category or next(iter(samples)), name)
    if any(f",{_UNNAMED}" in name for name in metric_names(draft.cases)):
        draft.notices.append(phrase("formats.first_filter"))
    evaluated = sum(task["effective"].count or 0 for task in top["n-samples"].fields.values())
    if draft.cases and evaluated:
        check_totals(draft, Totals(cases=evaluated))
    _add_scores(draft, top, roots, all_listed=len(draft.cases) >= max(evaluated, 1))
    return draft


def _settings(top: Node) -> dict[str, Any]:
    config = top["config"]
    return storable_settings(
        _arguments(config["gen_kwargs"]).pick(*GENERATION)
        | _arguments(config["model_args"]).pick(*GENERATION, *_LOADING)
        | config.pick("random_seed", "fewshot_seed")
        | top.pick("system_instruction", "fewshot_as_multiturn", "chat_template_sha", "versions")
    )


def _arguments(given: Node) -> Node:
    """The harness records arguments as an object, or as they were typed: `a=1,b=2`."""
    if not isinstance(given.value, str):
        return given
    pairs = (pair.partition("=") for pair in given.value.split(","))
    return Node({name.strip(): value for name, _, value in pairs})


def _model(top: Node) -> str | None:
    """`config.model` is only the backend, such as `hf` or `vllm`."""
    given = _arguments(top["config"]["model_args"])
    named = [] if _RANDOM_NAME.fullmatch(top["model_name"].name or "") else [top["model_name"]]
    candidates = [*(given[key] for key in _MODEL_ARGUMENTS), *named, top["config"]["model"]]
    return next((one.name for one in candidates if one.name), None)


def _scores(top: Node, task: str) -> dict[str, float]:
    """Keys are `metric,filter`; releases before 0.4 have no filters."""
    found = top["results"][task].numbers
    filtered = {key: value for key, value in found.items() if "," in key} or found
    config = top["configs"][task]
    declared = [
        f"{metric['metric'].name},{one['name'].name or 'none'}"
        for one in config["filter_list"] or [Node()]
        for metric in config["metric_list"]
    ]
    # The task's own order says which leads, even after a formatter has sorted the file's keys.
    ordered = {key: filtered[key] for key in declared if key in filtered} | filtered
    return {
        _metric_name(*key.split(",", 1)): value
        for key, value in ordered.items()
        if "_stderr" not in key and key not in ("alias", "name", "sample_len")
    }


def _scorer(top: Node, task: str, name: str) -> Scorer:
    metric = name.partition(",")[0]
    higher = top["higher_is_better"][task][metric].flag
    if higher is None:
        return describe(metric).model_copy(update={"signature": f"lm-eval|{name}"})
    return Scorer(signature=f"lm-eval|{name}", direction="higher" if higher else "lower")


def _add_scores(draft: Draft, top: Node, roots: list[str], *, all_listed: bool) -> None:
    """A single task or group leads with its first score; tasks side by side have no total."""
    tasks = list(top["results"].fields)
    leader = roots[0] if len(roots) == 1 and _scores(top, roots[0]) else None
    for task in sorted(tasks, key=lambda task: task not in roots):
        for metric, value in _scores(top, task).items():
            name = metric if task == leader else f"{task}/{metric}"
            draft.scorers[name] = _scorer(top, task, metric)
            if (error := _standard_error(top, task, metric)) is not None:
                draft.standard_errors[name] = error
            if task == leader:
                keep_reported(draft, name, value)
            else:
                draft.metrics[name] = value
    parts = _scored_tasks(top, top["group_subtasks"][leader].texts if leader else roots)
    if len(parts) > 1:
        draft.tasks = parts
    if not (name := next(iter(draft.metrics), "")):
        return
    if leader:
        graded = mean(c.metrics.get(name, c.metrics.get(f"{name}/cases")) for c in draft.cases)
        lead_with(draft, name, graded)
    elif not all_listed:
        draft.headline = name


def _standard_error(top: Node, task: str, name: str) -> float | None:
    """The harness writes "N/A" where it computed none."""
    metric, _, filter_name = name.partition(",")
    found = top["results"][task].numbers
    error = found.get(f"{metric}_stderr,{filter_name or 'none'}", found.get(f"{metric}_stderr"))
    return error if error is not None and error >= 0 else None


def _scored_tasks(top: Node, names: list[str]) -> list[str]:
    """Return these tasks and groups. A group with no score of its own gives way to its tasks."""
    seen = list(dict.fromkeys(names))
    for name in seen:
        if not _scores(top, name):
            seen += [task for task in top["group_subtasks"][name].texts if task not in seen]
    return [name for name in seen if _scores(top, name)]


def _metric_name(metric: str, filter_name: str | None = None) -> str:
    return metric if filter_name in (None, "none") else f"{metric},{filter_name}"


def _results_of(rows: Node, top: Node, task: str, *, alone: bool) -> list[Result]:
    """A document has one row for each filter, and ids restart in each task."""
    documents = grouped(rows.rows("sample"), lambda row: row["doc_id"].name)
    if None in documents:
        raise UserError("a sample has no doc_id")
    _name_filters(list(documents.values()), _filters(top, task))
    reported, category = list(_scores(top, task)), None if alone else task
    # One fraction, as in TruthfulQA, shows that a metric's 0 and 1 are not verdicts either.
    graded = {
        name
        for filters in documents.values()
        for name, (value, _) in _document_scores(filters).items()
        if value not in (0, 1)
    }
    return [
        _result(f"{doc_id}" if alone else f"{task}/{doc_id}", category, filters, reported, graded)
        for doc_id, filters in documents.items()
    ]


def _filters(top: Node, task: str) -> list[str]:
    """Return the names of a task's filters, in the order in which the harness ran them."""
    declared = [one["name"].name or "none" for one in top["configs"][task]["filter_list"]]
    reported = [key.partition(",")[2] for key in top["results"][task].fields if "," in key]
    return declared or list(dict.fromkeys(reported))


def _name_filters(documents: list[list[Node]], filters: list[str]) -> None:
    """Older releases write the documents once for each filter, without saying which."""
    if not filters:
        fewest = min(map(len, documents), default=0)
        filters = ["none", *(f"{_UNNAMED}{number}" for number in range(2, fewest + 1))]
    for rows in documents:
        # Several GPUs may each write a document, so a filter's rows can be more than one.
        for position, row in enumerate(rows):
            if not row["filter"]:
                index = position * len(filters) // max(len(rows), len(filters))
                row.value["filter"] = filters[index]


def _metric_keys(row: Node) -> list[str]:
    """Later releases list a row's metrics; in earlier ones they are its other keys."""
    keys = {snake_case(key): key for key in row.fields}
    if listed := row["metrics"].texts:
        return [name if row.has(name) else keys.get(snake_case(name), name) for name in listed]
    return [key for key in row.fields if key not in _NOT_METRICS]


def _document_scores(rows: list[Node]) -> dict[str, tuple[float, Node]]:
    """Each value with the row that it is from."""
    return {
        _metric_name(metric, row["filter"].name): (value, row)
        for row in rows
        for metric in _metric_keys(row)
        if metric != _RAW and (value := row[metric].number) is not None
    }


def _result(
    case_id: str, task: str | None, rows: list[Node], reported: list[str], graded: set[str]
) -> Result:
    result, scores = Result(id=case_id, category=task), _document_scores(rows)
    names = [*(name for name in reported if name in scores), *scores]
    result.metrics = {name: scores[name][0] for name in names}
    _add_texts(result, rows[0], next(iter(names), ""))
    if names and names[0] not in graded and _is_verdict(names[0]):
        value, row = scores[names[0]]
        extracted = row["filtered_resps"][0].value
        is_excerpt = isinstance(extracted, str) and result.output not in (None, extracted)
        message = phrase("formats.extracted", answer=extracted) if is_excerpt else None
        result.status = verdict(value == 1)
        result.checks = [Check(label=names[0], passed=value == 1, message=message)]
    return result


def _is_verdict(name: str) -> bool:
    metric = name.partition(",")[0]
    return metric in _VERDICTS or metric.endswith("_acc")


def _add_texts(result: Result, row: Node, metric: str) -> None:
    doc, arguments = row["doc"], row["arguments"]
    requests = [_in_order(request) for request in _in_order(arguments)]
    prompt = requests[0][0] if requests and requests[0] else Node()
    # The prompt holds examples and a model's chat template, so the document's question is better.
    asked = next((doc[key].text for key in _QUESTIONS if isinstance(doc[key].value, str)), None)
    asked = asked or chat.question(prompt if prompt[0].has() else prompt[0] or prompt)[1]
    result.context = [text for key in _CONTEXTS for text in doc[key].texts]
    result.expected = "\n".join(row["target"].texts) or None
    responses = [one[0] if one.is_list else one for one in row["resps"]]
    options = (doc["options"] or doc["choices"]["text"] or doc["choices"]).texts
    if responses and responses[0].is_list:  # log-likelihoods of continuations
        options = options or _continuations(requests)
        _add_likeliest(result, requests, responses, metric)
    elif _is_flat_likelihood(row["resps"][0]):
        _add_likeliest(result, requests, list(row["resps"]), metric)
    elif responses and not _scores_a_text(row, requests):
        result.output = responses[0].text
    listed = "\n".join(f"- {option}" for option in options) if len(options) > 1 else None
    result.input = "\n\n".join(filter(None, [asked, listed])) or None


def _is_flat_likelihood(response: Node) -> bool:
    """A log-likelihood, and whether its continuation is the one that the model would write."""
    return response[0].number is not None and response[1].text in ("True", "False", "true", "false")


def _scores_a_text(row: Node, requests: list[list[Node]]) -> bool:
    """A perplexity task has no prompt or answer: the response is the text's log-likelihood."""
    if any(row.has(metric) for metric in ("word_perplexity", "byte_perplexity", "bits_per_byte")):
        return True
    likelihood = row["resps"][0][0] or row["resps"][0]
    has_no_settings = bool(requests) and len(requests[0]) == 1
    is_number = isinstance(likelihood.value, float) or has_no_settings
    return is_number and (likelihood.number or 0) < 0


def _in_order(listed: Node) -> list[Node]:
    """A list, which later releases write as an object: `arg_0`, `arg_1`, … `arg_10`."""
    return [listed[key] for key in sorted(listed.fields, key=lambda k: (len(k), k))] or [*listed]


def _continuations(requests: list[list[Node]]) -> list[str]:
    return [(request[1].text or "").strip() for request in requests if len(request) > 1]


def _add_likeliest(
    result: Result, requests: list[list[Node]], responses: list[Node], metric: str
) -> None:
    """The model writes nothing: its answer is the likeliest option, by the leading metric."""
    options = _continuations(requests)
    scores = [number for one in responses if (number := one[0].number) is not None]
    if len(set(options)) < 2 or len(options) != len(scores):
        return
    half = len(options) // 2
    if options[:half] == options[half:]:  # each option is scored again without the question
        options = options[:half]
        if metric == "acc_mutual_info":
            scores = [scores[n] - scores[half + n] for n in range(half)]
    for position, option in enumerate(options):
        if metric == "acc_norm":
            scores[position] /= len(option) or 1
        elif metric == "acc_bytes":
            scores[position] /= len(option.encode()) or 1
    result.output = options[max(range(len(options)), key=scores.__getitem__)]
    by_index = {str(n): option for n, option in enumerate(options)}
    result.expected = by_index.get(result.expected or "", result.expected)


FORMAT = Format(
    "lm-eval",
    detect=lambda source: _is_results(source) or _is_samples(source),
    read=read,
    is_companion=_is_samples,
)
