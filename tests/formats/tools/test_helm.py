import pytest

from tests.formats.tools import synthetic
from tests.formats.tools.support import ingest, ingest_files


def test_a_folder_is_one_run(evalpress):
    [run] = ingest_files(evalpress, synthetic.helm())
    assert (run.suite, run.model, run.counts) == ("shop:topic=refunds", "shop/bot", (2, 1, 1, 0))
    assert run.leads_with[1] == 0.5
    assert run.row["metrics"]["exact_match/valid"] == 1
    assert "perplexity" not in run.row["metrics"]
    wrong = run.by_id["id2"]
    assert (wrong.expected, wrong.choice.predicted) == ("A) 30 dias", "B")
    assert (wrong.latency_ms, wrong.input_tokens) == (500, 12)


@pytest.mark.parametrize("name", synthetic.helm())
def test_any_of_its_files_is_that_same_run(evalpress, name):
    ingest_files(evalpress, synthetic.helm())
    assert len(ingest(evalpress, f"out/{name}")) == 1


def test_statistics_without_requests_are_totals(evalpress):
    files = synthetic.helm()
    del files["run/scenario_state.json"], files["run/per_instance_stats.json"]
    [run] = ingest_files(evalpress, files)
    assert (run.model, run.cases, run.leads_with) == ("shop/bot", [], ("exact_match", 0.5))


def test_the_copies_for_helms_own_pages_are_passed_over(evalpress):
    files = synthetic.helm()
    files["run/display_predictions.json"] = [{"instance_id": "id1", "stats": {"exact_match": 1}}]
    files["run/instances.json"] = [{"id": "id1", "input": {"text": "Qual é o prazo?"}}]
    files["run_specs.json"] = [files["run/run_spec.json"]]
    files["costs.json"] = {"shop/bot": {"num_prompt_tokens": 24}}
    files["groups/json/shop.json"] = {"title": "Shop", "rows": [[{"value": 0.5}]]}
    assert len(ingest_files(evalpress, files)) == 1
