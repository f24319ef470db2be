"""What people's own evaluation scripts write. The files are made up."""

from unicodedata import normalize

import pytest

from tests.formats.homemade.support import ingested, refusal, statuses, stored


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({"result": "PASS (3/3)"}, {"result": "FAIL - no source"}, ["pass", "fail"]),
        ({"verdict": "CORRECT"}, {"verdict": "HALLUCINATED"}, ["pass", "fail"]),
        ({"judgment": "correct"}, {"judgment": "incorrect"}, ["pass", "fail"]),
        ({"passed": "3/3"}, {"passed": "1/3"}, ["pass", "fail"]),
        ({"failures": []}, {"failures": ["no source"]}, ["pass", "fail"]),
        ({"criteria": [{"passed": True}]}, {"criteria": [{"passed": False}]}, ["pass", "fail"]),
        ({"ok": True, "skipped": False}, {"ok": False, "skipped": True}, ["pass", "skipped"]),
        ({"ok": True}, {"ok": False, "answer": "ERROR: 429"}, ["pass", "error"]),
        ({"ok": True, "answer": "ERROR: a log"}, {"ok": False}, ["pass", "fail"]),
    ],
)
def test_verdicts(evalpress, first, second, expected):
    rows = [{"question": "A?", "answer": "a"} | first, {"question": "B?", "answer": "b"} | second]
    [run] = ingested(evalpress, "r.json", rows)
    assert statuses(run) == expected
    assert run.cases[0].output == rows[0]["answer"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.json", {"cases": [{"question": "Q?", "expected": "yes", "final_answer": "no way"}]}),
        ("r.json", [{"ticket": "Q?", "expected": "yes", "got": "no way"}]),
        ("r.csv", "question,gold_decision,decision\nQ?,yes sir,no way\n"),
        ("r.csv", "inputs,reference_outputs,outputs\n{'q': 'Q?'},{'a': 'yes'},{'a': 'no way'}\n"),
        ("r.csv", "question,expected,answer\nQ?,yes,no way\n".encode("utf-16-le")),
    ],
)
def test_texts(evalpress, name, content):
    [case] = ingested(evalpress, name, content)[0].cases
    assert (case.input, case.expected[:3], case.output) == ("Q?", "yes", "no way")


def test_a_spare_text_is_suggested_as_the_answer(evalpress):
    file = evalpress.write("r.csv", "question,ok,poem\nQ?,1,Roses are red\n")
    assert "--map output=poem" in evalpress("ingest", file).stderr


def test_each_run_may_name_its_model_in_its_summary(evalpress):
    rows = [{"id": "a", "passed": True, "seconds": 1.5}]
    runs = ingested(evalpress, "r.json", [{"summary": {"model": m}, "rows": rows} for m in "xy"])
    assert [(run.model, run.cases[0].latency_ms) for run in runs] == [("x", 1500), ("y", 1500)]


def test_graded_questions_are_cases_under_any_name(evalpress):
    content = {"accuracy": 0.5, "breakdown": [{"question": "Q?", "f1": 0.2}]}
    assert ingested(evalpress, "r.json", content)[0].cases[0].metrics == {"f1": 0.2}


def test_one_verdict_never_stands_for_two_columns(evalpress):
    assert "called 'ok'" in refusal(evalpress, "r.csv", "question,ok,ok\nQ?,1,0\n")


def test_full_width_digits_are_numbers(evalpress):
    wide = "".join(chr(ord(sign) + 0xFEE0) for sign in "12.5%")
    [run] = ingested(evalpress, "r.csv", f"question,f1\nQ?,{wide}\n")
    assert run.cases[0].metrics == {"f1": 0.125}


def test_decomposed_accents_make_the_same_case_and_series(evalpress):
    for form in ("NFC", "NFD"):
        word = normalize(form, "ação")
        cases = [{"id": word, "input": word, "passed": True}, {"input": f"{word}?", "passed": True}]
        evalpress(
            "ingest", evalpress.write("r.json", {"suite": word, "model": word, "cases": cases})
        )
    one, other = ((r.suite, r.model, [(c.id, c.input) for c in r.cases]) for r in stored())
    assert one == other
