"""HELM: one run is a folder of `scenario_state.json`, `run_spec.json` and the statistics."""

import re

from evalpress.errors import UserError
from evalpress.files.source import Source
from evalpress.files.values import mean
from evalpress.formats.base import Format, Reading
from evalpress.formats.cases import grouped
from evalpress.formats.messages import read_media
from evalpress.formats.tools import chat
from evalpress.formats.tools.common import (
    GENERATION,
    earliest,
    keep_reported,
    lead_with,
    merged,
    metric_names,
    verdict,
)
from evalpress.formats.tools.node import Node, document, require_json
from evalpress.privacy import storable_settings
from evalpress.schema import Check, Choice, Draft, Part, Result, Scorer, Step

# Bookkeeping, and the best of several completions (`exact_match@5`).
_NOT_A_SCORE = re.compile(
    r"num_.*|finish_reason_.*|training_.*|inference_.*|batch_size|prompt_truncated|logprob"
    r"|max_prob|platt_(coef|intercept)|logprob_per_byte|predicted_index|[a-z].*@\d+"
)
_LOWER_IS_BETTER = re.compile(
    r"(platt_)?ece_.*|perplexity|bits_per_byte|.*toxic.*|bias_.*|.*_difference|distance"
    r"|longest_common_prefix_length|edit_similarity"
)
_BEST_AT_ZERO = re.compile(r"bbq_metric_.*_bias")  # from -1 to 1
# A run doesn't name its main metric. These are the leaderboards', the most particular first.
_VERDICTS = (
    "chain_of_thought_correctness",
    "math_equiv_chain_of_thought",
    "math_equiv",
    "final_number_exact_match",
    "exact_match_indicator",
    "omni_math_accuracy",
    "bbq_accuracy",
    "program_accuracy",
    "annotation_financebench_label_correct_answer",
    "pass",
)
_GRADED = (
    "ifeval_strict_accuracy",
    "wildbench_score_rescaled",
    "safety_score",
    "air_score",
    "test_avg",
    "ruler_string_match_part",
    "openai_mrcr_accuracy",
    "f1_set_match",
    "rouge_2",
    "f1_score",
    "bleu_4",
    "NDCG@10",
    "RR@10",
    "bits_per_byte",
)
# Scenarios whose leaderboard leads with another metric than the lists above would give.
_OF_A_SCENARIO = {
    "wmt_14": "bleu_4",
    "med_qa": "quasi_exact_match",
    "lsat_qa": "quasi_exact_match",
    "legal_support": "quasi_exact_match",
    "lextreme": "classification_macro_f1",
    "lex_glue": "classification_macro_f1",
}
_OF_A_TEXT = ("perplexity", "bits_per_byte")
_MATCHES = ("quasi_exact_match", "exact_match")
_MODEL_IN_NAME = re.compile(r"(?<=[:,])model(_deployment)?=[^,]*,?")

_OF_A_RUN = {f"{name}.json" for name in ("instances", "display_predictions", "display_requests")}
_OF_A_SUITE = {
    f"{name}.json"
    for name in ("runs", "run_specs", "runs_to_run_suites", "groups", "groups_metadata", "costs")
} | {"schema.json", "summary.json"}

_Key = tuple[str | None, str | None, int | None]


def _part(source: Source) -> str | None:
    top = document(source)
    if _is_for_display(source):
        return "display"
    if top.has("adapter_spec", "request_states"):
        return "scenario_state"
    if top.has("scenario_spec", "adapter_spec"):
        return "run_spec"
    if top.has("name", "definition_path"):
        return "scenario"
    if top[0].has("instance_id", "stats"):
        return "per_instance_stats"
    return "stats" if top[0].has("count", "sum_squared") and top[0]["name"].has("name") else None


def _is_for_display(source: Source) -> bool:
    """`helm-summarize` writes the runs again, in many shapes, for HELM's own pages."""
    folder = source.path.absolute().parent
    if source.name in _OF_A_RUN:
        return (folder / "run_spec.json").is_file()
    if source.name not in _OF_A_SUITE and "groups" not in (folder.name, folder.parent.name):
        return False
    return any((above / "run_specs.json").is_file() for above in (folder, *folder.parents[:2]))


def read(source: Source, reading: Reading) -> list[Draft]:
    def part(name: str) -> Node:
        beside = source.path.with_name(f"{name}.json")
        return document(source if _part(source) == name else require_json(source.companion(beside)))

    if _part(source) == "display":
        reading.remarks.append("is a copy for HELM's own pages; a run is read from its own folder")
        return []
    state, spec, stats = part("scenario_state"), part("run_spec"), part("stats")
    per_instance, scenario = part("per_instance_stats"), part("scenario")
    if not (state or stats):
        reading.remarks.append(
            "is part of a HELM run, without its scenario_state.json or stats.json"
        )
        return []
    adapter, requests = state["adapter_spec"] or spec["adapter_spec"], state["request_states"]
    splits = {one["name"]["split"].name for one in stats} | {
        r["instance"]["split"].name for r in requests
    }
    split = "test" if "test" in splits else "valid"
    cases = _cases(requests, per_instance, split)
    fresh = (r["result"] for r in requests if not r["result"]["cached"].flag)
    run_name = _MODEL_IN_NAME.sub("", spec["name"].name or "").rstrip(":,")
    draft = Draft(
        suite=run_name or scenario["name"].name or "helm",
        model=adapter["model"].name,
        started_at=earliest((result["request_datetime"] for result in fresh), reading),
        cases=cases,
        metadata=adapter.pick("method", "max_train_instances", "max_eval_instances", "temperature"),
        settings=storable_settings(adapter.pick(*GENERATION, "num_outputs", "num_train_trials")),
        prompt=adapter["instructions"].text,
    )
    _add_scores(draft, _scores(stats, split), adapter["method"].text or "")
    draft.cases = merged(cases)
    return [draft]


def _scores(stats: Node, main_split: str) -> dict[str, float]:
    """Plain names are for the main split. The others are `exact_match/valid`."""
    scores = {}
    for stat in stats:
        about, value = stat["name"], stat["mean"].number
        name, perturbation = about["name"].name, about["perturbation"]
        if name and value is not None and not _NOT_A_SCORE.fullmatch(name):
            if perturbation["computed_on"].text not in (None, "perturbed"):
                continue
            split = about["split"].name if about["split"].name != main_split else None
            parts = [name, split, about["sub_split"].name, perturbation["name"].name]
            scores["/".join(filter(None, parts))] = value
    return scores


def _cases(requests: Node, per_instance: Node, split: str) -> list[Result]:
    def key(instance_id: Node, owner: Node, trial: Node) -> _Key:
        return instance_id.name, owner["perturbation"].text, trial["train_trial_index"].count

    stats = grouped(per_instance.rows("statistic"), lambda s: key(s["instance_id"], s, s))
    asked = grouped(requests.rows("request"), lambda r: key(r["instance"]["id"], r["instance"], r))
    return [
        _result(found[0], Node([s.value for one in stats.get(at, []) for s in one["stats"]]), split)
        for at, found in asked.items()
    ]


def _result(request: Node, stats: Node, split: str) -> Result:
    instance, answer = request["instance"], request["result"]
    if not instance["id"].name:
        raise UserError("an instance has no id")
    usage = {stat["name"]["name"].name: stat["mean"].count for stat in stats}
    right = [
        r["output"]["text"].text or ""
        for r in instance["references"]
        if any(tag.keyword == "correct" for tag in r["tags"])
    ]
    mapping = request["output_mapping"]
    options = {letter: mapping[letter].text for letter in sorted(mapping.fields)}
    listed = [f"{letter}) {text}" for letter, text in options.items()]
    # Where each option is scored apart, the completion is only an echo of the prompt.
    completion = Node() if request["reference_index"] else answer["completions"][0]
    output = completion["text"].text
    if (likeliest := usage.get("predicted_index")) is not None:
        output = instance["references"][likeliest]["output"]["text"].text
    result = Result(
        id="/".join(filter(None, [instance["id"].name, instance["perturbation"]["name"].name])),
        category=instance["split"].name,
        input="\n\n".join([*instance["input"]["text"].texts, *listed]) or None,
        expected="\n".join(right) or None,
        output=output,
        metrics=_scores(stats, split),
        latency_ms=answer["request_time"].seconds_as_ms,
        input_tokens=usage.get("num_prompt_tokens"),
        output_tokens=usage.get("num_output_tokens"),
    )
    if key := next((letter for letter, text in options.items() if text in right), None):
        picked = (output or "").strip()
        result.expected = f"{key}) {options[key]}"
        result.choice = Choice(expected=key, predicted=picked if picked in options else None)
    if not instance["input"]["text"]:
        _add_other_input(result, instance["input"])
    if thinking := completion["thinking"]["text"].text:
        reply = Step(
            role="assistant", parts=[Part(kind="reasoning", text=thinking), Part(text=output)]
        )
        chat.set_steps(result, [Step(role="user", parts=[Part(text=result.input)]), reply])
    if answer["success"].flag is False:
        result.status, result.error, result.metrics = "error", answer["error"].text, {}
    return result


def _add_other_input(result: Result, given: Node) -> None:
    """A chat, or text among pictures, stands in place of the input's `text`."""
    if given["messages"] and not result.input:
        result.case_hash = result.case_key()  # stored runs know such a case without its chat
        result.messages, result.input = chat.question(given["messages"])
    objects = list(given["multimedia_content"]["media_objects"])
    if texts := [text for one in objects for text in one["text"].texts]:
        result.input = "\n\n".join([*texts, *filter(None, [result.input])])
    result.attachments = [read_media(path) for one in objects for path in one["location"].texts]


def _add_scores(draft: Draft, reported: dict[str, float], method: str) -> None:
    if method != "language_modeling":  # elsewhere these describe the model's own words, or nothing
        for scores in (reported, *(case.metrics for case in draft.cases)):
            for name in [name for name in scores if name.startswith(_OF_A_TEXT)]:
                del scores[name]
    known = [*reported, *metric_names(draft.cases)]
    main = _main_metric(known, method, draft.suite or "")
    if main and main in (*_VERDICTS, *_MATCHES):
        for case in draft.cases:
            _add_verdict(case, main)
    if any(c.status == "pass" and c.choice and not c.choice.predicted for c in draft.cases):
        # HELM found the letter inside a longer answer, and doesn't say which.
        for case in draft.cases:
            case.choice = None
    measured = mean(case.metrics.get(main or "") for case in draft.cases)
    for name in dict.fromkeys(known):
        draft.scorers[name] = _scorer(name)
    for name, value in reported.items():
        keep_reported(draft, name, value)
    if main in reported and main:
        lead_with(draft, main, measured)


def _scorer(name: str) -> Scorer:
    metric, signature = name.partition("/")[0], f"helm|{name}"
    if _BEST_AT_ZERO.fullmatch(metric):
        return Scorer(signature=signature, direction="none")
    if _LOWER_IS_BETTER.fullmatch(metric):
        return Scorer(signature=signature, direction="lower")
    if metric in (*_VERDICTS, *_GRADED, *_MATCHES):
        return Scorer(signature=signature, direction="higher")
    return Scorer(signature=signature)


def _main_metric(known: list[str], method: str, suite: str) -> str | None:
    scenario = suite.partition(":")[0]
    own = (_OF_A_SCENARIO.get(scenario), f"{scenario}_accuracy")  # the latter is MedHELM's way
    matches = _MATCHES[::-1] if method.startswith("multiple_choice") else _MATCHES
    return next((n for n in (*own, *_VERDICTS, *_GRADED, *matches) if n in known), None)


def _add_verdict(case: Result, main: str) -> None:
    value = next((v for name, v in case.metrics.items() if name.partition("/")[0] == main), None)
    if value in (0, 1):
        case.status = verdict(value == 1)
        case.checks = [Check(label=main, passed=value == 1)]


FORMAT = Format(
    "helm",
    detect=lambda source: _part(source) is not None,
    read=read,
    is_companion=lambda source: _part(source) not in (None, "scenario_state"),
)
