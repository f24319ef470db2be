"""The gate when the suite's checks change between two runs."""

from tests.scoring.suites.support import ingest, write_suite

CASES = "cases: [{id: a, contains: yes}, {id: b, contains: yes}, {id: c, contains: yes}]"


def after_a_new_default(evalpress, answers, code):
    write_suite(evalpress, CASES)
    ingest(evalpress, {"a": "yes", "b": "yes", "c": "yes, at length"})
    write_suite(evalpress, f"defaults: {{max_chars: 5}}\n{CASES}")
    ingest(evalpress, answers, day=2)
    [run] = evalpress.json("gate", code=code)["runs"]
    return run


def test_a_new_default_check_is_no_regression(evalpress):
    run = after_a_new_default(evalpress, {"a": "yes", "b": "yes", "c": "yes, at length"}, code=0)
    assert (run["broken"], run["rechecked"]) == ([], ["c"])
    assert "checked again" in run["notes"][0]


def test_a_new_default_check_hides_no_regression(evalpress):
    run = after_a_new_default(evalpress, {"a": "yes", "b": "no", "c": "yes, at length"}, code=1)
    assert (run["broken"], run["rechecked"]) == (["b"], ["c"])
    assert run["reason_codes"] == ["gate.broken"]


def test_a_repeated_decision_shows_the_score_that_it_judged(evalpress):
    write_suite(evalpress, CASES)
    ingest(evalpress, dict.fromkeys("abc", "yes"))
    ingest(evalpress, {"a": "yes", "b": "yes", "c": "yep"}, day=2)
    evalpress("gate", code=1)
    write_suite(evalpress, CASES.replace("contains: yes", "contains: [[yes, yep]]"))
    evalpress("rescore")
    assert "FAILED  chat / m1: 2 of 3 pass" in evalpress("gate", code=1).stdout
    assert "PASSED  chat / m1: 3 of 3 pass" in evalpress("gate", "--dry-run").stdout
