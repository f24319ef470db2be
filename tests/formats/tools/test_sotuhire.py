from tests.formats.tools import synthetic
from tests.formats.tools.support import ingest_files


def by_model(evalpress):
    runs = ingest_files(evalpress, synthetic.sotuhire())
    assert len(runs) == 2, "a baseline beside its reports is no run of its own"
    return {run.model: run for run in runs}


def test_golden_cases_give_the_input_and_what_is_expected(evalpress):
    case = by_model(evalpress)["near-1"].by_id["a"]
    assert "Currículo" in case.input
    assert (case.expected, case.dimensions) == ('{\n  "x": 1\n}', {"language": "pt-BR"})


def test_a_failed_call_counts_against_validity_and_earns_no_marks(evalpress):
    run = by_model(evalpress)["near-1"]
    assert run.leads_with == ("schema_validity", 0.5)
    assert (run.by_id["b"].error, run.by_id["b"].metrics) == ("Timeout", {})
    assert run.row["metrics"]["hallucination_rate"] == 0.5
    assert "calibration" not in run.row["metrics"]


def test_a_provider_that_was_given_up_on_is_partial(evalpress):
    assert {name: run.partial for name, run in by_model(evalpress).items()} == {
        "near-1": False,
        "far-1": True,
    }


def test_a_baseline_alone_is_totals(evalpress):
    [run] = ingest_files(evalpress, {"b.json": synthetic.sotuhire()["baselines/b1.json"]})
    assert (run.cases, run.row["cases"], run.leads_with) == ([], 2, ("schema_validity", 0.5))


def test_a_new_golden_case_does_not_store_old_reports_again(evalpress):
    files = synthetic.sotuhire()
    ingest_files(evalpress, files)
    files["golden-cases/review/c.json"] = files["golden-cases/review/a.json"] | {"case_id": "c"}
    assert len(ingest_files(evalpress, files)) == 2
