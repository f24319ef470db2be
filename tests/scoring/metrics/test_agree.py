import json
import re

import pytest

from evalpress.scoring.metrics import overlap
from tests.scoring.metrics.scored import ingest, section, text_of

GUIDELINES = ["o prazo é curto", "cabe recurso"]


def answer(evalpress, model, first, second, day=1, more=()):
    turns = [
        {"input": f"Q{n}", "expected": expected, "output": output}
        for n, (expected, output) in enumerate(zip(GUIDELINES, (first, second), strict=True))
    ]
    ingest(evalpress, [{"id": "q", "turns": turns}, *more], model, day)


def matrices(evalpress, suite="s"):
    evalpress("build")
    return text_of(section(evalpress.page(f"{suite}/models/index.html"), "agreement"))


def matrix(shown, title):
    """The text from this title to the next one."""
    return re.split(r", (?:mean|turn) ", shown.split(title)[1])[0]


def by_pair(records):
    return {(record["model"], record["other"]): record for record in records}


def test_every_pair_and_the_guideline_by_turn_and_on_average(evalpress):
    lost = {"id": "lost", "input": "Q", "error": "timeout"}
    answer(evalpress, "one", "o prazo é curto", "não cabe", more=[lost])
    answer(evalpress, "two", "o prazo", "", more=[{"id": "lost", "input": "Q", "output": "x"}])
    runs = {path: path.read_bytes() for path in evalpress.root.glob("runs/*/*")}
    pairs = by_pair(evalpress.json("agree"))
    assert list(pairs) == [("one", "two"), ("one", None), ("two", "one"), ("two", None)]
    assert [turn["rouge1"] for turn in pairs["one", None]["turns"]] == [1, 0.5]
    assert pairs["one", "two"]["cases"] == 1
    assert pairs["one", "two"]["metrics"]["rouge1"] == pytest.approx(1 / 3)
    assert pairs["two", "one"]["turns"][0]["bleu"] == overlap.bleu("o prazo é curto", "o prazo")
    assert pairs["two", "one"]["turns"][0]["bleu"] != pairs["one", "two"]["turns"][0]["bleu"]
    assert all(path.read_bytes() == data for path, data in runs.items())
    shown = matrices(evalpress)
    assert "Guideline one 0.333 0.750" in matrix(shown, "ROUGE-1, mean")
    assert "Guideline one 0.667 1.000" in matrix(shown, "ROUGE-1, turn 1")


def test_one_model_says_why_it_cannot_be_paired(evalpress):
    answer(evalpress, "one", "o prazo", "cabe")
    assert "can't be paired: it is the only model" in evalpress("agree", "s").stderr


def test_another_question_under_the_same_id_is_not_paired(evalpress):
    for model in ("one", "two"):
        ingest(evalpress, [{"id": "q", "input": f"Who is {model}?", "output": "me"}], model)
    done = evalpress("agree")
    assert "no other model answered" in done.stderr and done.stdout == ""


def test_bad_arguments(evalpress):
    assert "no runs yet" in evalpress("agree", code=2).stderr
    answer(evalpress, "one", "o prazo", "cabe")
    assert "no run has the suite" in evalpress("agree", "other", code=2).stderr
    assert "'rougeL'" in evalpress("agree", "--metric", "rougel", code=2).stderr


def test_a_later_metric_joins_the_earlier_ones(evalpress):
    answer(evalpress, "one", "o prazo", "cabe")
    answer(evalpress, "two", "o prazo", "cabe")
    evalpress("agree")
    evalpress("agree", "--metric", "similarity")
    shown = matrices(evalpress)
    assert "BLEU" in shown and "similarity" in shown


def test_values_about_earlier_runs_and_guidelines_are_not_shown(evalpress):
    answer(evalpress, "one", "o prazo é curto", "cabe")
    answer(evalpress, "two", "o prazo é curto", "cabe")
    evalpress("agree", "--metric", "rouge1")
    evalpress.write("suites/s.yaml", "cases: [{id: q, turns: [{expected: x}, {expected: y}]}]")
    evalpress("rescore")
    shown = matrices(evalpress)
    assert "1.000" in shown and "Guideline" not in shown
    answer(evalpress, "two", "outra", "coisa", day=2)
    evalpress("build")
    assert 'id="agreement"' not in evalpress.page("s/models/index.html")


def test_the_pairwise_metrics_of_a_source_fill_the_same_matrices(evalpress, samples):
    folder = samples / "oab/reinan-2026-05/results/oab_bench"
    evalpress("ingest", folder, "--suite", "s")
    stated = json.loads((folder / "model_metric/gemma2-2b.json").read_text("utf-8"))[0]
    shown = matrices(evalpress)
    assert "as reported by the source" in shown
    for title, turn, metric in (
        ("BERTScore F1, mean", "average", "bertscore_f1"),
        ("BLEU, turn 2", "turn_2", "bleu"),
    ):
        row = " ".join(f"{scores[turn][metric]:.3f}" for scores in stated.values())
        assert f"gemma2:2b {row}" in matrix(shown, title)


def test_six_real_models_against_the_guidelines_and_each_other(evalpress, samples):
    evalpress.write("suites/oab-bench.yaml", "metrics: [rougeL]")
    evalpress("ingest", samples / "fastchat/oab-bench")
    pairs = by_pair(evalpress.json("agree", "--metric", "rougeL"))
    assert len(pairs) == 36 and {pair["cases"] for pair in pairs.values()} == {105}
    for run in evalpress.json("list"):
        assert pairs[run["model"], None]["metrics"] == pytest.approx(
            {"rougeL": run["metrics"]["rougeL"]}
        )


def test_a_multiple_choice_suite_is_measured_only_when_named(evalpress):
    evalpress.write("suites/s.yaml", "- {id: q, input: Q, choices: AB, expected: B}")
    ingest(evalpress, {"q": "Letra B"})
    assert evalpress.json("agree") == []
    assert len(evalpress.json("agree", "s")) == 1
