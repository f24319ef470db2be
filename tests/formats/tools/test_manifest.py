"""Every real file of another tool gives the facts that the samples' manifest states."""

import json
from collections import Counter
from contextlib import chdir
from datetime import UTC, datetime
from functools import cache

import pytest
from pytest import approx

from tests.conftest import Workspace
from tests.formats.tools.support import ingest
from tests.support import SHARED

SAMPLES = SHARED / "samples"
MANIFEST = SAMPLES / "MANIFEST.json"
ENTRIES = [
    entry
    for entry in (json.loads(MANIFEST.read_text("utf-8")) if MANIFEST.is_file() else [])
    if not entry["path"].startswith("homemade/")
]
GRADES = {"C": "pass", "I": "fail"}
# These say what a file looks like, which no run records.
OF_THE_FILE = {"role", "version", "zip_methods", "event_types", "rows_without_timestamp"}


@pytest.fixture(scope="module")
def ingested(tmp_path_factory):
    @cache
    def runs(path):
        with chdir(root := tmp_path_factory.mktemp("project")):
            return ingest(Workspace(root), path)

    return runs


def is_lookup(entry):
    """Questions, guidelines and judgments are no runs: their facts show in their folder's runs."""
    return entry["facts"].get("runs") == 0 and entry["format"] != "helm"


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["path"])
def test_a_file_gives_its_facts(entry, ingested):
    path, facts = SAMPLES / entry["path"], Facts(entry["facts"])
    if is_lookup(entry):
        path = path.parents[1] if entry["format"] == "oab" else SAMPLES / entry["format"]
        facts.pop("runs")
    runs = ingested(path)
    assert {run.origin.format for run in runs} == {entry["format"]}
    CHECKS["lookup" if is_lookup(entry) else entry["format"]](runs, facts)
    check_common(runs, facts)
    assert facts.keys() <= OF_THE_FILE, "a fact was not checked"


@pytest.mark.parametrize("format", sorted({entry["format"] for entry in ENTRIES}))
def test_a_folder_gives_each_run_once(format, ingested):
    files = [
        entry["path"]
        for entry in ENTRIES
        if entry["format"] == format
        and entry["facts"].get("runs")
        and "model_metric" not in entry["path"]
    ]
    one_by_one = [run.source_hash for file in files for run in ingested(SAMPLES / file)]
    assert sorted(run.source_hash for run in ingested(SAMPLES / format)) == sorted(one_by_one)


@pytest.mark.parametrize("entry", [*filter(is_lookup, ENTRIES)][:7], ids=lambda e: e["path"])
def test_a_lookup_named_alone_says_what_to_name(entry, evalpress):
    assert "not a run" in evalpress("ingest", SAMPLES / entry["path"], code=2).stderr
    assert evalpress.json("list") == []


class Facts(dict):
    """Each fact is taken out as it is checked, so that none is passed over."""

    def match(self, **found):
        for name, value in found.items():
            if name in self:
                assert value == self.pop(name), name


def cases_of(runs):
    return [case for run in runs for case in run.cases]


def check_common(runs, facts):
    cases = cases_of(runs)
    statuses = Counter(case.status for case in cases)
    facts.match(runs=len(runs), cases=len(cases), rows=len(cases), suite=runs[0].suite)
    facts.match(unique_ids=len(cases), unique_names=len(cases), unique_keys=len(cases))
    facts.match(passed=statuses["pass"], failed=statuses["fail"], errored=statuses["error"])
    facts.match(skipped=statuses["skipped"], turns=sum(len(case.turns) for case in cases))
    if models := facts.pop("models", None):
        assert {run.model for run in runs} == set(models)
    if stated := facts.pop("timestamp", None) or facts.pop("timestamp_first", None):
        moment = datetime.fromisoformat(stated)
        late = runs[0].started_at - (moment if moment.tzinfo else moment.replace(tzinfo=UTC))
        assert abs(late.total_seconds()) < 1
    if (case_id := facts.pop("sample_case_id", None)) is not None:
        assert str(case_id) in {case.id.rpartition("/")[2] for case in cases}
    if (sample := facts.pop("sample_case", None)) is not None:
        assert any(sample in (case.name, case.input, case.metadata.get("vars")) for case in cases)


def check_lookup(runs, facts):
    for model, stated in facts.pop("per_model", {}).items():
        [run] = [run for run in runs if run.model.replace(":", "-") == model]
        scores = [turn.score for case in run.cases for turn in case.turns]
        found = [len(scores), len(run.cases), sum(scores), min(scores), max(scores)]
        assert found == approx(list(stated.values()))
        assert run.row["metrics"]["exam_points/total"] == approx(stated["score_sum"])
    turns = [turn for case in cases_of(runs) for turn in case.turns]
    facts.match(rows=len(turns), judges=[runs[0].judge_model])
    facts.match(cases=len(runs[0].cases), unique_ids=len(runs[0].cases))
    facts.match(categories=len({case.category for case in runs[0].cases}))
    facts.match(turns=sum(bool(turn.expected) for case in runs[0].cases for turn in case.turns))
    if runs[0].origin.format == "sotuhire":
        joined = [case for case in cases_of(runs) if case.id == facts["sample_case_id"]]
        assert all(case.input and case.expected for case in joined)
    for of_the_lookup_alone in ("models", "timestamp_first"):
        facts.pop(of_the_lookup_alone, None)


def check_bench(runs, facts):
    [run] = runs
    answers = Counter(case.output for case in run.cases)
    stated = Counter(
        {key.replace("None", ""): n for key, n in facts.pop("answer_counts", {}).items()}
    )
    assert not stated or answers == stated
    pairs = {
        f"{pair['model']} vs {pair['other'] or 'guideline'}": pair["mean"]
        for pair in run.metadata.get("agreement", [])
    }
    for name, value in facts.pop("metrics", {}).items():
        if " vs " in name:
            assert pairs[name] == {key.removesuffix("_f1"): v for key, v in value.items()}
        else:
            assert run.row["metrics"][name] == value


def summed(run, name):
    """A run in which every call failed has measured nothing, where the report counts zeros."""
    metrics, cases = run.row["metrics"], run.row["cases"]
    return cases * (metrics.get(name, 0) if run.row["errors"] == cases else metrics[name])


def check_sotuhire(runs, facts):
    run = runs[0]
    if "baseline_id" in facts:
        measured = {key: value for key, value in facts.pop("measured").items() if value is not None}
        assert run.row["metrics"] == measured
        facts.match(**run.metadata, cases=run.row["cases"], model=run.model)
        facts.match(provider=run.provider, dataset_version=run.dataset_version)
        return
    per_run = {
        f"{run.provider}/{run.model}": {
            "cases": run.row["cases"],
            "unique_ids": len(run.by_id),
            "schema_valid": round(summed(run, "schema_validity")),
            "errored": run.row["errors"],
        }
        for run in runs
    }
    facts.match(per_run=per_run, run_id=run.metadata["benchmark_run_id"])
    facts.match(app_version=run.origin.tool_version)
    stated, cases = facts.pop("metrics"), cases_of(runs)
    for name in ("schema_validity", "required_field_completion", "provider_error_rate"):
        assert sum(summed(run, name) for run in runs) / len(cases) == approx(stated[name])
    assert sum(case.input_tokens or 0 for case in cases) == stated["tokens_input"]
    assert sum(case.output_tokens or 0 for case in cases) == stated["tokens_output"]


def check_promptfoo(runs, facts):
    keys = ("cases", "passed", "failed", "errored", "without_output")
    stated = facts.pop("per_run")
    found = [(*run.counts, sum(not case.output for case in run.cases)) for run in runs]
    assert sorted(found) == sorted(tuple(one[key] for key in keys) for one in stated)
    assert len({(run.model, run.variant) for run in runs}) == len(stated)
    assert sum(run.row["passed"] for run in runs) == facts.pop("reported_stats")["successes"]
    assert not any(run.notices for run in runs)


def check_inspect(runs, facts):
    [run] = runs
    tries = [one for case in run.cases for one in case.attempts or [case]]
    facts.match(task=run.suite, sample_rows=len(tries))
    facts.match(epochs=max((len(case.attempts) or 1 for case in run.cases), default=0))
    assert run.partial == (facts.pop("status") != "success")
    assert len(tries) in (0, facts.pop("reported_total_samples"))
    for grades in facts.pop("score_values").values():
        assert Counter(one.status for one in tries) == {GRADES[g]: n for g, n in grades.items()}
    assert bool(run.leads_with) == bool(facts["metrics"])
    for score in facts.pop("metrics"):
        assert run.leads_with[1] == round(run.row["metrics"]["accuracy"], 4)
        assert run.row["metrics"]["accuracy"] == score["accuracy"]
        assert run.row["metrics"]["stderr"] == score["stderr"]


def check_lm_eval(runs, facts):
    [run] = runs
    if "per_filter" in facts:
        tasks = {
            case.category: [c for c in run.cases if c.category == case.category]
            for case in run.cases
        }
        found = [(len(cases), sum(c.status == "pass" for c in cases)) for cases in tasks.values()]
        [stated] = facts.pop("per_filter").values()
        assert (facts.pop("rows"), stated["exact_match_sum"]) in found
        assert facts.pop("cases") == stated["rows"]
        return
    facts.match(backend=run.provider)
    assert facts.pop("groups") in ([], [run.suite])
    evaluated = sum(task["effective"] for task in facts.pop("n_samples").values())
    assert f"states {evaluated:,}" in run.said[0]
    for task, scores in facts.pop("metrics").items():
        prefix = "" if task == run.suite else f"{task}/"
        for name, value in scores.items():
            if "," in name and "_stderr" not in name:
                assert run.row["metrics"][prefix + name.removesuffix(",none")] == value


def check_helm(runs, facts):
    [run] = runs
    for split, value in facts.pop("exact_match", {}).items():
        assert run.row["metrics"][f"exact_match/{split}".removesuffix("/test")] == approx(value)
        facts.pop("rows", None)  # of statistics, most of them bookkeeping
    facts.match(exact_match_sum=run.row["passed"], name=f"{run.suite},model=openai_gpt2")
    facts.pop("runs", None)  # any file of the folder stands for its run
    assert run.leads_with == ("exact_match", 0.1111)
    assert "perplexity" not in run.row["metrics"]


def check_openai_evals(runs, facts):
    facts.match(metrics=runs[0].row["metrics"])
    assert "someone" not in runs[0].text


def check_deepeval(runs, facts):
    [run] = runs
    assert run.model not in facts["judge_models"]
    facts.match(judge_models=[run.judge_model])
    facts.match(reported={"testPassed": run.row["passed"], "testFailed": run.row["failed"]})
    facts.match(conversational_cases=sum(bool(case.messages) for case in run.cases))
    for name, stated in facts.pop("metrics").items():
        checks = Counter(k.passed for case in run.cases for k in case.checks if k.label == name)
        found = [run.row["metrics"][name], checks[True], checks[False], checks[None]]
        assert found == approx(list(stated.values()))
    case_id = facts.pop("sample_case_id")
    assert (case_id in run.by_id) != case_id.startswith("test_case_")


def check_ragas(runs, facts):
    [run] = runs
    assert run.row["metrics"] == approx(facts.pop("means"), abs=1e-6)
    names = facts.pop("columns")[4:]
    missing = Counter(name for case in run.cases for name in names if name not in case.metrics)
    facts.match(non_numeric=missing)
    assert all(case.context and case.output and case.expected for case in run.cases)


def check_junit(runs, facts):
    [run] = runs
    stated = facts.pop("reported")
    assert run.counts[::2] == (int(stated["tests"]), int(stated["failures"]))
    assert not run.notices


CHECKS = {
    "lookup": check_lookup,
    "oab": check_bench,
    "fastchat": check_bench,
    "sotuhire": check_sotuhire,
    "promptfoo": check_promptfoo,
    "inspect": check_inspect,
    "lm-eval": check_lm_eval,
    "helm": check_helm,
    "openai-evals": check_openai_evals,
    "deepeval": check_deepeval,
    "ragas": check_ragas,
    "junit": check_junit,
}
