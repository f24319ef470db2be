"""The same results, laid out in every way that people lay them out."""

import pytest

from tests.formats.homemade.support import ingested, json_lines, statuses, stored, workbook

RIGHT, WRONG = {"answer": "Paris", "correct": True}, {"answer": "Lyon", "correct": False}
ONE, TWO = {"question": "Q1", **RIGHT}, {"question": "Q2", **WRONG}
HEADER = ["question", "answer", "correct"]


@pytest.mark.parametrize(
    "content",
    [
        [ONE, TWO],
        json_lines(ONE, TWO),
        json_lines({"temperature": 0}, ONE, TWO, {"accuracy": 0.5}),
        {"data": {"resultados": [ONE, TWO]}, "config": {"stop": [{"text": "."}]}},
        {"first": ONE, "second": TWO},
        {"facts": [ONE], "safety": [TWO]},
        {"total": 2, "passed": [{"answer": "Paris", "id": 1}], "failed": [{"answer": "Lyon"}]},
        {key: [ONE[key], TWO[key]] for key in HEADER},
        {key: {"0": ONE[key], "1": TWO[key]} for key in HEADER},
        {"columns": HEADER, "data": [list(ONE.values()), list(TWO.values())]},
        [{"request": {"question": c["question"]}, "result": c} for c in (ONE, TWO)],
    ],
)
def test_the_list_of_cases_is_found(evalpress, content):
    (run,) = ingested(evalpress, "r.json", content)
    assert [(c.output, c.status) for c in run.cases] == [("Paris", "pass"), ("Lyon", "fail")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.csv", "model,question,answer,ok\ngpt4,Q,Paris,1\nmine,Q,Lyon,0\n"),
        ("r.csv", "question,gpt4_answer,gpt4_correct,mine_answer,mine_correct\nQ,Paris,1,Lyon,0\n"),
        (
            "r.csv",
            "pergunta;Resposta (gpt4);Resposta (mine);OK (gpt4);OK (mine)\nQ;Paris;Lyon;s;n\n",
        ),
        ("r.json", [{"question": "Q", "results": {"gpt4": RIGHT, "mine": WRONG}}]),
        (
            "r.json",
            [
                {
                    "question": "Q",
                    "responses": [{"model": "gpt4"} | RIGHT, {"model": "mine"} | WRONG],
                }
            ],
        ),
        ("r.json", {"gpt4": [ONE], "mine": [ONE | WRONG]}),
        ("r.xlsx", workbook(gpt4=[HEADER, ["Q", "Paris", True]], mine=[HEADER, ["Q", "Lyon", 0]])),
    ],
    ids=range(7),
)
def test_each_model_gets_a_run(evalpress, name, content):
    runs = ingested(evalpress, name, content)
    found = [(run.model, run.cases[0].output, *statuses(run)) for run in runs]
    assert found == [("gpt4", "Paris", "pass"), ("mine", "Lyon", "fail")]
    assert runs[0].cases[0].id == runs[1].cases[0].id


@pytest.mark.parametrize(
    ("rows", "field", "wanted"),
    [
        ("Q1,4,4,5\nQ2,Paris,Paris,Lyon", "output", "5"),
        ("Q1,x,PASS,FAIL\nQ2,y,PASS,PASS", "status", "fail"),
        ("Q1,x,4.5,2\nQ2,y,3,5", "metrics", {"score": 2}),
    ],
)
def test_a_column_named_after_a_model_is_read_by_its_values(evalpress, rows, field, wanted):
    runs = ingested(evalpress, "r.csv", f"question,expected,gpt-4o,llama3.1:8b\n{rows}\n")
    assert [run.model for run in runs] == ["gpt-4o", "llama3.1:8b"]
    assert getattr(runs[1].cases[0], field) == wanted


def test_models_with_unknown_names_can_be_listed(evalpress):
    runs = ingested(evalpress, "r.csv", "question,old,new\nQ,Lyon,Paris\n", "--map=models=old,new")
    assert {run.model: run.cases[0].output for run in runs} == {"old": "Lyon", "new": "Paris"}


def test_a_judge_s_comment_is_not_a_model_s_answer(evalpress):
    (run,) = ingested(evalpress, "r.csv", "question,answer,gpt_rating,gpt_comment\nQ,A,4,Fine\n")
    assert (run.model, run.cases[0].output) == ("default", "A")


def test_parts_of_one_answer_are_not_models(evalpress):
    parts = [f"predicted_{p},true_{p},{p}_correct" for p in ("mood", "goal")]
    (run,) = ingested(evalpress, "r.csv", f"id,{','.join(parts)}\n1,sad,sad,1,buy,ask,0\n")
    assert run.cases[0].output == '{"goal": "buy", "mood": "sad"}'


def test_one_row_a_metric(evalpress):
    text = "question,metric,score\nQ1,recall,0.9\nQ1,tone,0.5\nQ2,recall,0.7\n"
    (run,) = ingested(evalpress, "r.csv", text)
    assert [case.metrics for case in run.cases] == [{"recall": 0.9, "tone": 0.5}, {"recall": 0.7}]


def test_a_whole_api_reply_gives_its_text_and_tokens(evalpress):
    reply = {"choices": [{"message": {"content": "Oi"}}], "usage": {"completion_tokens": 4}}
    (run,) = ingested(evalpress, "r.json", [{"prompt": "Q", "response": reply}])
    assert (run.cases[0].output, run.cases[0].output_tokens) == ("Oi", 4)


def test_a_merged_cell_names_the_model_of_the_rows_below(evalpress):
    runs = ingested(evalpress, "r.csv", "model,id,ok\na,1,1\n,2,0\nb,1,1\n,2,1\n")
    assert [statuses(run) for run in runs] == [["pass", "fail"], ["pass", "pass"]]


def test_a_sheet_that_grows_adds_only_its_new_run(evalpress):
    text = "date,id,ok\n"
    for day in ("2026-03-01", "2026-03-02", "2026-03-03"):
        text += f"{day},a,1\n{day},b,0\n"
        ingested(evalpress, "log.csv", text)
    assert [(run.started_at.day, len(run.cases)) for run in stored()] == [(1, 2), (2, 2), (3, 2)]


def test_totals_that_the_cases_contradict_are_reported_and_stored(evalpress):
    path = evalpress.write("r.json", {"summary": {"total": 2, "passed": 2}, "results": [ONE, TWO]})
    assert "states 2, but its cases give 1" in evalpress("ingest", path).stderr
    assert [notice.code for notice in stored()[0].notices] == ["ingest.totals.passed"]


@pytest.mark.parametrize("head", [{"total": 5}, {"status": "interrupted"}])
def test_a_run_that_was_cut_short_is_partial(evalpress, head):
    assert ingested(evalpress, "r.json", head | {"results": [ONE, TWO]})[0].partial


def test_facts_above_the_header(evalpress):
    (run,) = ingested(
        evalpress, "r.csv", "Modelo:,m1,\nData: 2026-03-05,,\nid,resposta,ok\n1,A,1\n"
    )
    assert (run.model, run.started_at.day) == ("m1", 5)


def test_categories_that_each_count_from_one(evalpress):
    text = "id,category,question,ok\n1,facts,Q1,1\n2,facts,Q2,1\n1,tone,Q3,0\n"
    (run,) = ingested(evalpress, "r.csv", text)
    assert [case.id for case in run.cases] == ["facts/1", "facts/2", "tone/1"]


def test_a_setting_that_varies_makes_variants(evalpress):
    runs = ingested(evalpress, "r.csv", "id,temperature,ok\na,0,1\nb,0,1\na,1,0\nb,1,1\n")
    assert {run.variant for run in runs} == {"temperature 0", "temperature 1"}


@pytest.mark.parametrize(
    "parts",
    [
        {"turns": [{"user": "Oi", "assistant": "Olá", "ok": ok} for ok in (True, False)]},
        {"metrics": [{"name": "tone", "score": 0.2, "success": False, "reason": "Curt"}]},
    ],
)
def test_a_failed_part_fails_its_case(evalpress, parts):
    assert statuses(ingested(evalpress, "r.json", [{"id": "a", **parts}])[0]) == ["fail"]
