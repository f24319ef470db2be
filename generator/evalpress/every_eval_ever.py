"""Runs in the Every Eval Ever schema: for each, a JSON file of scores and a file of its cases."""

import hashlib
import json
import math
import re
import time
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evalpress import __version__, urls
from evalpress.analysis.calls import answers_with_steps
from evalpress.analysis.measures import PASS_RATE, Measure
from evalpress.analysis.summary import Summary
from evalpress.analysis.tasks import scale_of, task_keys
from evalpress.catalog import Catalog
from evalpress.errors import UserError
from evalpress.export import json_lines, timestamp
from evalpress.files.json_text import as_text
from evalpress.phrases import say
from evalpress.schema import Result, Step, Turn

SCHEMA_VERSION = "0.3.0"
_UNKNOWN = "unknown"
_NOT_PORTABLE = re.compile(r'[<>:"\\|?*\x00-\x1f]')
_RESERVED = re.compile(r"data|(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_LONGEST_NAME = 60  # characters, each of up to four bytes
Record = dict[str, Any]


def write(catalog: Catalog, runs: Sequence[Summary], folder: Path | None) -> tuple[int, list[str]]:
    """Write the runs under `folder/data/`. Return how many were written, and what was left out."""
    if folder is None or folder.is_file():
        fix = "Name a folder with --out, such as --out eee."
        raise UserError("Every Eval Ever has two files a run, in a folder", file=folder, fix=fix)
    written, warnings = 0, []
    for summary in runs:
        measures, undirected = _measures(summary)
        if undirected:
            warnings.append(
                f"Left out, since the schema must say which way is better: {', '.join(undirected)}."
                " Give each a direction under [scoring.metrics]."
            )
        if not measures:
            warnings.append(f"Run {summary.id} is left out, since it has no score to write.")
            continue
        if "/" not in _model_id(summary):
            warnings.append(
                f"The developer of {summary.series.model!r} is not known, which the validator warns"
                " of. Name it developer/model under [history.renamed_models]."
            )
        for path, data in _files(catalog, summary, measures).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)
        written += 1
    return written, list(dict.fromkeys(warnings))


def _measures(summary: Summary) -> tuple[list[Measure], list[str]]:
    """Return the measures that have a known direction, and the keys of the others."""
    measures, undirected = [], []
    for key, measure in summary.measures.items():
        scorer = summary.scorer(key)
        if scorer.is_assumed or scorer.direction == "none":
            undirected.append(key)
        elif math.isfinite(measure.value):
            measures.append(measure)
    return measures, undirected


def _files(catalog: Catalog, summary: Summary, measures: list[Measure]) -> dict[str, bytes]:
    # The name must look like a random UUID. It comes from the run, so that none is written twice.
    seed = hashlib.sha256(f"{summary.run.suite}/{summary.id}".encode()).digest()
    developer, slash, model = _model_id(summary).partition("/")
    if not slash:
        developer, model = _UNKNOWN, developer
    parts = [_folder_name(name) for name in (summary.run.suite, developer, model)]
    stem = "/".join(["data", *parts, str(uuid.UUID(bytes=seed[:16], version=4))])

    record = _run_record(catalog, summary, measures)
    files = {}
    # The schema requires `is_correct`, so it has no place for a result without a verdict.
    judged = [
        case for case in catalog.run(summary).cases if case.status in ("pass", "fail", "error")
    ]
    if judged and PASS_RATE in summary.measures:
        path = f"{stem}_samples.jsonl"
        files[path] = json_lines(_sample(summary, result) for result in judged)
        record["detailed_evaluation_results"] = {
            "format": "jsonl",
            "file_path": path,
            "hash_algorithm": "sha256",
            "checksum": hashlib.sha256(files[path]).hexdigest(),
            "total_rows": len(judged),
        }
    files[f"{stem}.json"] = f"{json.dumps(record, ensure_ascii=False, indent=2)}\n".encode()
    return files


def _folder_name(name: str) -> str:
    """Return a name that every file system, and the datastore, takes as one folder."""
    name = _NOT_PORTABLE.sub("-", name.replace("/", "_"))[:_LONGEST_NAME].strip(". ") or "_"
    return f"_{name}" if _RESERVED.fullmatch(name) else name


def _model_id(summary: Summary) -> str:
    """Return `developer/model`, or only the model. A path on a disk names no developer."""
    name = summary.series.model
    developer, _, model = name.partition("/")
    if model and re.fullmatch(r"\w[\w.-]*", developer):
        return f"{_folder_name(developer)}/{_folder_name(model)}"
    return _folder_name(name.strip("/"))


def _evaluation_id(summary: Summary) -> str:
    return f"{summary.run.suite}/{_model_id(summary)}/{summary.id}"


def _run_record(catalog: Catalog, summary: Summary, measures: list[Measure]) -> Record:
    run, site = summary.run, catalog.config.site
    library = {"name": "evalpress", "version": __version__}
    if run.origin:
        library = {"name": run.origin.format, "version": run.origin.tool_version or _UNKNOWN}
    about = {
        "exported_by": f"evalpress {__version__}",
        "run": run.id,
        "url": site.base_url and urls.absolute(site.base_url, urls.run(run)),
        "commit": run.commit,
        "set_aside": summary.set_aside,
        "notices": [say(notice) for notice in run.notices] or None,
    }
    return {
        "schema_version": SCHEMA_VERSION,
        "evaluation_id": _evaluation_id(summary),
        "evaluation_timestamp": timestamp(run.started_at),
        "retrieved_timestamp": str(int(time.time())),
        "source_metadata": _given(
            source_name=site.title,
            source_type="evaluation_run" if summary.outcomes else "documentation",
            source_organization_name=site.title or _UNKNOWN,
            source_organization_url=site.home_url,
            evaluator_relationship="other",
            additional_details=_as_texts(about),
        ),
        "eval_library": library,
        "model_info": _given(
            name=summary.series.model,
            id=_model_id(summary),
            inference_platform=run.provider,
            additional_details={"deployment_type": _UNKNOWN, "model_availability": _UNKNOWN},
        ),
        "evaluation_results": [_score(summary, measure) for measure in measures],
    }


def _score(summary: Summary, measure: Measure) -> Record:
    run, key = summary.run, measure.key
    name, slash, metric = key.partition("/")
    if not (slash and name in task_keys(summary)):
        name, metric = run.suite, key
    scorer = summary.scorer(key)
    meaning = _given(
        metric_name=metric,
        evaluation_description=say(scorer.definition) or None,
        metric_unit=scorer.unit,
        lower_is_better=scorer.direction == "lower",
        additional_details=_as_texts({"signature": scorer.signature, "judge": run.judge_model}),
    )
    if (scale := scale_of(summary, key)) and scale[0] <= measure.value <= scale[1]:
        meaning |= {"score_type": "continuous", "min_score": scale[0], "max_score": scale[1]}
    uncertainty = _given(num_samples=measure.cases)
    if measure.interval:
        low, high = measure.interval
        uncertainty["confidence_interval"] = {"lower": low, "upper": high, "confidence_level": 0.95}
    if measure.kind == "total" and key in run.standard_errors:
        uncertainty["standard_error"] = {"value": run.standard_errors[key]}
    counts = {"part": measure.part, "whole": measure.whole, "cases_asked": measure.asked}
    counts["errors"] = summary.counts["error"] or None
    setup = {**run.settings, "variant": run.variant, "prompt_version": run.prompt_version}
    return {
        "evaluation_result_id": key,
        "evaluation_name": name,
        "source_data": _given(
            dataset_name=name,
            source_type="other",
            additional_details=_as_texts({"version": run.dataset_version}),
        ),
        "metric_config": meaning,
        "score_details": _given(
            score=measure.value, details=_as_texts(counts), uncertainty=uncertainty or None
        ),
        "generation_config": _given(additional_details=_as_texts(setup)),
    }


def _sample(summary: Summary, result: Result) -> Record:
    passed = result.status == "pass"
    about = {
        **{f"metric.{name}": value for name, value in result.values().items()},
        "category": result.category,
        "points": result.score,
        "max_points": result.max,
        "withheld": result.withheld or None,
    }
    sample = _given(
        schema_version=SCHEMA_VERSION,
        evaluation_id=_evaluation_id(summary),
        model_id=_model_id(summary),
        evaluation_name=summary.run.suite,
        evaluation_result_id=PASS_RATE,
        sample_id=result.id,
        input={"raw": result.input or "", "reference": _listed(result.expected)},
        answer_attribution=[],
        evaluation={"score": float(passed), "is_correct": passed},
        token_usage=_tokens(result),
        performance=_given(
            latency_ms=result.latency_ms, time_to_first_token_ms=result.first_token_ms
        ),
        error=result.error or ("error" if result.status == "error" else None),
        metadata=_as_texts(about),
    )
    messages = _messages(result)
    if not messages:
        output = {"raw": _listed(result.output)}
        return sample | {"interaction_type": "single_turn", "output": output}
    calls = sum(len(message.get("tool_calls", ())) for message in messages)
    sample["evaluation"] |= {"num_turns": len(messages), "tool_calls_count": calls}
    return sample | {
        "interaction_type": "agentic" if calls else "multi_turn",
        "messages": [{"turn_idx": n, **message} for n, message in enumerate(messages)],
    }


def _tokens(result: Result) -> Record | None:
    if result.input_tokens is None or result.output_tokens is None:
        return None
    return _given(
        input_tokens=result.input_tokens,
        output_tokens=result.output_tokens,
        total_tokens=result.input_tokens + result.output_tokens,
        input_tokens_cache_read=result.cached_tokens,
        reasoning_tokens=result.reasoning_tokens,
    )


def _messages(result: Result) -> list[Record]:
    """Return the exchange, if it was more than one question and one answer."""
    messages: list[Record] = []
    for answer in answers_with_steps(result):
        for step in answer.steps:
            messages += _step_messages(step, len(messages))
    if messages:
        return messages
    earlier = [{"role": said.role, "content": said.content} for said in result.messages]
    if not result.turns and all(said["role"] == "system" for said in earlier):
        return []
    turns: Sequence[Turn | Result] = result.turns or [result]
    for turn in turns:
        messages.append({"role": "user", "content": turn.input})
        messages.append({"role": "assistant", "content": turn.output})
    return [*earlier, *messages]


def _step_messages(step: Step, place: int) -> list[Record]:
    """Return a step's own message, then one for each answer of a tool."""
    thoughts = [part.text for part in step.parts if part.kind == "reasoning" and part.text]
    own = _given(role=step.role, content=step.text, reasoning_trace="\n".join(thoughts) or None)
    messages = [own]
    for number, call in enumerate(step.calls):
        call_id = call.id or f"call-{place}-{number}"
        arguments = call.arguments
        if not isinstance(arguments, dict):
            arguments = {"arguments": arguments}
        made = _given(id=call_id, name=call.name, arguments=_as_texts(arguments))
        own.setdefault("tool_calls", []).append(made)
        answer = call.error if call.result is None else call.result
        if answer is not None:
            messages.append({"role": "tool", "content": as_text(answer), "tool_call_id": [call_id]})
    return messages


def _given(**fields: Any) -> Record:
    return {name: value for name, value in fields.items() if value is not None}


def _as_texts(fields: Record) -> dict[str, str] | None:
    """The schema's free-form tables hold only strings."""
    return {name: as_text(value) for name, value in fields.items() if value is not None} or None


def _listed(text: str | None) -> list[str]:
    return [] if text is None else [text]
