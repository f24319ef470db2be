"""Real files, against the facts in their manifest."""

import json
from statistics import fmean

import pytest

from tests.formats.homemade.support import statuses, stored


@pytest.fixture
def facts(samples):
    entries = json.loads((samples / "MANIFEST.json").read_bytes())
    return {entry["path"].removeprefix("homemade/"): entry["facts"] for entry in entries}


@pytest.fixture
def sample(evalpress, samples, facts):
    def ingest(path):
        evalpress("ingest", samples / "homemade" / path)
        return stored(), facts[path]

    return ingest


def mean(run, name):
    if name == "latency":
        return fmean(case.latency_ms for case in run.cases if case.latency_ms is not None) / 1000
    return fmean(case.metrics[name] for case in run.cases if name in case.metrics)


def test_scenarios_give_their_points(evalpress, shared):
    assert "points 14/16 (87.5%)" in evalpress("ingest", shared / "examples/scenarios.json").stdout
    (run,) = stored()
    lost = {case.id: case.max - case.score for case in run.cases if case.status == "fail"}
    assert lost == {"Fato simples": 1, "Criatividade": 1}
    assert (run.cases[0].latency_ms, run.cases[0].metrics) == (15370, {"worlds": 1, "triples": 2})
    assert (run.notices, run.metrics) == ([], {})


def test_a_folder_of_dated_runs_is_one_series(evalpress, samples, facts):
    evalpress("ingest", samples / "homemade/rag-chat-history")
    runs = {run.started_at.isoformat(): run for run in stored()}
    wanted = [fact for path, fact in facts.items() if path.endswith("/eval_results.jsonl")]
    assert len(runs) == len(wanted) == 7
    for fact in wanted:
        run = runs[fact["timestamp_from_sidecar"]]
        assert (run.suite, run.model, run.judge_model) == ("rag-chat-history", "default", "gpt-4")
        assert (len(run.cases), set(statuses(run))) == (fact["cases"], {"unscored"})
        assert len({case.input for case in run.cases}) == fact["unique_keys"]
        assert (run.headline, run.scorers[run.headline].scale) == ("gpt_groundedness", (1, 5))
        assert run.scorers["answer_length"].direction == "none"
        assert "someone" not in run.model_dump_json(exclude={"cases"})
        for name, value in fact["means"].items():
            assert mean(run, name) == pytest.approx(value, abs=1e-5)


def test_four_models_in_one_table(sample):
    runs, facts = sample("llmdrift/LEETCODE_EASY_EVAL.csv")
    found = {run.model: (len(run.cases), statuses(run).count("pass")) for run in runs}
    assert found == {model: (f["cases"], f["passed"]) for model, f in facts["per_run"].items()}
    assert {f"{run.started_at:%Y%m%d}" for run in runs} == {"20230702"}
    assert runs[0].cases[0].id == facts["sample_case_id"]
    assert all(case.output and not case.expected for case in runs[0].cases)


def test_portuguese_keys(sample):
    (run,), facts = sample("assistente-rag-pt/resultados_full.json")
    assert statuses(run) == ["pass"] * facts["cases"]
    assert (run.model, run.cases[0].id) == ("default", facts["sample_case"])
    assert run.started_at.isoformat().startswith(facts["timestamp"])
    assert mean(run, "latency") * 1000 == pytest.approx(facts["means"]["latencia_total_ms"])


def test_scores_with_reasons(sample):
    (run,), facts = sample("motos-deepeval-csv/deepeval_metric11.csv")
    assert (len(run.cases), run.cases[0].input) == (facts["cases"], facts["sample_case"])
    assert {name: round(mean(run, name), 6) for name in facts["means"]} == facts["means"]
    assert [notice.code for notice in run.notices] == ["ingest.error_as_zero"]


def test_pairs_of_expected_and_actual_fields(sample):
    (run,), facts = sample("deal-pipeline/results_20260417_090000.json")
    assert [statuses(run).count(s) for s in ("pass", "fail")] == [facts["passed"], facts["failed"]]
    assert run.started_at.isoformat() == "2026-04-17T09:00:00+00:00"
    sides = run.cases[1].expected, run.cases[1].output
    assert [json.loads(side)["severity"] for side in sides] == ["watch", "act"]
