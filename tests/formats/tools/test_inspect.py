import io
import json
import zipfile

import pytest

from tests.formats.tools.support import FIXTURES, fixture, ingest, ingest_files


@pytest.fixture
def log():
    return fixture("inspect/shop.json")


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, value in members.items():
            archive.writestr(name, json.dumps(value))
    return packed.getvalue()


@pytest.mark.parametrize("name", ["shop.json", "shop.eval"])
def test_epochs_stay_together_and_give_inspects_accuracy(evalpress, name):
    [run] = ingest(evalpress, FIXTURES / "inspect" / name)
    assert (run.suite, run.model, run.counts) == ("shop", "mockllm/shop-bot", (3, 1, 2, 0))
    assert run.leads_with[1] == run.row["metrics"]["accuracy"] == 0.5
    hours = run.by_id["hours"]
    assert [(one.status, one.output) for one in hours.attempts] == [
        ("pass", "We open at 9."),
        ("fail", "We open at 10."),
    ]
    assert (hours.input, hours.expected, hours.input_tokens) == ("When do you open?", "at 9", 24)
    assert "f1" in hours.metrics
    assert not run.notices


def test_a_killed_run_keeps_the_samples_it_finished(evalpress, log):
    members = {"_journal/start.json": {"eval": log["eval"]}, "samples/../a.json": log["samples"][0]}
    [run] = ingest(evalpress, evalpress.write("logs/killed.eval", zipped(members)))
    assert (run.partial, len(run.cases)) == (True, 1)
    assert "did not finish" in run.said[0]


def test_an_archive_cut_short_is_refused(evalpress):
    evalpress.write("a.eval", (FIXTURES / "inspect/shop.eval").read_bytes()[:9000])
    assert "damaged or cut short" in evalpress("ingest", "a.eval", code=2).stderr


def test_a_sample_that_raised_is_an_error(evalpress, log):
    for sample in log["samples"]:
        if sample["id"] == "abroad":
            sample |= {"scores": {}, "error": {"message": "RateLimitError"}}
    [run] = ingest_files(evalpress, {"a.json": log})
    assert run.counts == (3, 1, 1, 1)
    assert run.by_id["abroad"].error == "RateLimitError"


def test_partial_credit_is_half_and_an_unreadable_score_is_none(evalpress, log):
    for sample in log["samples"]:
        sample["scores"]["includes"]["value"] = "P" if sample["id"] == "hours" else "maybe"
    [run] = ingest_files(evalpress, {"a.json": log})
    assert (run.by_id["hours"].score, run.by_id["refund"].status) == (0.5, "unscored")


def test_the_grader_is_not_the_model(evalpress, log):
    log["eval"]["model_roles"] = {"grader": {"model": "big-judge"}}
    [run] = ingest_files(evalpress, {"a.json": log})
    assert (run.model, run.judge_model) == ("mockllm/shop-bot", "big-judge")


def test_an_eval_sets_own_files_are_passed_over(evalpress, log):
    header = {key: value for key, value in log.items() if key != "samples"}
    files = {"a.json": log, "logs.json": {"a.json": header}}
    files["eval-set.json"] = {"eval_set_id": "x", "tasks": [{"name": "shop", "sequence": 0}]}
    assert len(ingest_files(evalpress, files)) == 1
