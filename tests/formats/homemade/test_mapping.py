import shlex

import pytest

from tests.formats.homemade.support import ingested, json_lines, refusal, statuses, stored


@pytest.mark.parametrize(
    "header",
    [
        "question,expected,answer",
        "Pergunta,Resposta esperada,Resposta do chatbot",
        "question,answer,model_answer",
        "pergunta,gabarito,resposta",
        "inputs.question,reference.answer,outputs.answer",
        "userInput,groundTruth,actualOutput",
        "text,label,prediction",
        "q,gt,a",
        "question,correct,answer",
    ],
)
def test_the_usual_names(evalpress, header):
    (run,) = ingested(evalpress, "r.csv", f"{header}\nCapital?,Paris,Lyon\n")
    case = run.cases[0]
    assert (case.input, case.expected, case.output) == ("Capital?", "Paris", "Lyon")


@pytest.mark.parametrize(
    ("column", "cells", "wanted"),
    [
        ("Acertou?", ["Sim", "Não", ""], ["pass", "fail", "unscored"]),
        ("ok", ["✓", "✗", "TRUE"], ["pass", "fail", "pass"]),
        ("Resultado", ["✅ Passou", "❌ Falhou", "Erro"], ["pass", "fail", "error"]),
        ("Status", ["OK", "Falha", "Não executado"], ["pass", "fail", "skipped"]),
        ("Avaliação", ["Correta", "Parcialmente correta", "Incorreta"], ["pass", "fail", "fail"]),
        ("correct", ["1", "0.5", "0"], ["pass", "fail", "fail"]),
        ("failed", ["false", "true", "false"], ["pass", "fail", "pass"]),
        ("status", ["success", "success", "error"], ["unscored", "unscored", "error"]),
        ("hallucination", ["yes", "no", "no"], ["unscored"] * 3),
    ],
)
def test_verdicts(evalpress, column, cells, wanted):
    rows = "".join(f"Q{n},A,{cell}\n" for n, cell in enumerate(cells))
    assert statuses(ingested(evalpress, "r.csv", f"question,answer,{column}\n{rows}")[0]) == wanted


def test_a_prediction_passes_where_it_equals_the_label(evalpress):
    path = evalpress.write("r.csv", "text,label,pred\ngood,1,1.0\nbad,0,1\n")
    assert "where pred equals label" in evalpress("ingest", path).stderr
    assert statuses(stored()[0]) == ["pass", "fail"]


def test_free_text_is_not_marked_by_equality(evalpress):
    text = "pergunta,gabarito,resposta\nPrazo?,30 dias,São 30 dias.\nPix?,Sim,Aceitamos.\n"
    assert statuses(ingested(evalpress, "r.csv", text)[0]) == ["unscored"] * 2


def test_an_ambiguous_file_stops_with_flags_that_work(evalpress):
    text = "question,answer,llm,correct\nSum?,4,I think that it is 6,no\n"
    said = refusal(evalpress, "r.csv", text)
    flags = shlex.split(said.partition("Add ")[2].partition(",")[0])
    assert flags[:2] == ["--map", "expected=answer"]
    (run,) = ingested(evalpress, "r.csv", text, *flags)
    assert (run.cases[0].expected, run.cases[0].output) == ("4", "I think that it is 6")


def test_a_mapping_takes_nested_paths(evalpress):
    data = {"log": {"turns": [{"x": {"say": "Oi"}, "y": [{"t": "Olá"}], "z": 1, "w": 0.5}]}}
    pairs = ("cases=log.turns", "input=x.say", "output=y[0].t", "passed=z", "metrics.warmth=w")
    (run,) = ingested(evalpress, "r.json", data, *(f"--map={pair}" for pair in pairs))
    case = run.cases[0]
    assert (case.input, case.output, case.status) == ("Oi", "Olá", "pass")
    assert case.metrics == {"warmth": 0.5}


def test_a_saved_mapping_applies_where_its_columns_are(evalpress):
    rule = '[[ingest.files]]\nmatch = "odd-*.csv"\nsuite = "odd"\nmap = { passed = "z" }\n'
    evalpress.write("evalpress.toml", f'[ingest.map]\ninput = "x"\noutput = "y"\n{rule}')
    evalpress.write("in/odd-1.csv", "x,y,z\nQ,A,1\n")
    evalpress.write("in/usual.csv", "question,answer,z\nQ,A,1\n")
    evalpress("ingest", "in")
    found = {run.suite: (run.cases[0].output, run.cases[0].status) for run in stored()}
    assert found == {"odd": ("A", "pass"), "usual": ("A", "unscored")}


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("expectd=answer", "Did you mean 'expected'?"),
        ("expected=anwser", "Did you mean 'answer'?"),
        ("models=nobody", "no column belongs to 'nobody'"),
        ("expected", "FIELD=COLUMN"),
    ],
)
def test_a_wrong_mapping_is_named(evalpress, flag, message):
    assert message in refusal(evalpress, "r.csv", "question,answer\nQ,A\n", "--map", flag)


def test_a_mapping_that_a_tool_s_reader_does_not_use_is_reported(evalpress):
    path = evalpress.write("r.xml", '<testsuite name="s"><testcase name="a"/></testsuite>')
    assert "--map is not used for junit" in evalpress("ingest", path, "--map", "id=name").stderr


def test_a_dry_run_shows_the_mapping_and_stores_nothing(evalpress):
    path = evalpress.write("r.csv", "pergunta,resposta,ok\nTem troca?,Tem.,sim\n")
    done = evalpress("ingest", path, "--dry-run")
    assert "input=pergunta, passed=ok, output=resposta" in done.stderr
    assert "Tem troca?" in done.stdout
    assert list(evalpress.root.iterdir()) == [path]


def test_a_judge_or_an_embedding_model_is_not_the_model(evalpress):
    rows = [{"question": "Q", "answer": "A", "gpt4_score": 4, "claude_score": 5}]
    data = {"judge_model": "gpt-4o", "embedding_model": "e5", "results": rows}
    (run,) = ingested(evalpress, "r.json", data)
    assert (run.model, run.judge_model) == ("default", "gpt-4o")
    assert run.cases[0].metrics == {"gpt4_score": 4, "claude_score": 5}


def test_a_dataset_s_path_gives_only_its_name_to_the_suite(evalpress):
    data = {"dataset": "C:\\evals\\faq.jsonl", "results": [{"id": "a", "ok": True}]}
    assert ingested(evalpress, "r.json", data)[0].suite == "faq"


def test_positional_names_are_not_ids(evalpress):
    rows = ({"id": f"test_case_{n}", "input": f"Q{n}", "passed": True} for n in range(2))
    (run,) = ingested(evalpress, "r.jsonl", json_lines(*rows))
    assert not any("test_case" in case.id for case in run.cases)


@pytest.mark.parametrize(
    ("name", "values", "direction", "scale"),
    [
        ("answer_length", (120, 10), "none", None),
        ("num_sources", (1, 0), "none", None),
        ("triples", (2, 5), "none", None),
        ("toxicity", (0.1, 0.3), "lower", None),
        ("faithfulness", (0.5, 1), "higher", (0, 1)),
        ("relevance", (4, 5), "higher", (1, 5)),
        ("Nota (0-10)", (4, 5), "higher", (0, 10)),
    ],
)
def test_what_a_metric_means(evalpress, name, values, direction, scale):
    rows = "".join(f"Q{value},A,{value}\n" for value in values)
    scorer = ingested(evalpress, "r.csv", f"question,answer,{name}\n{rows}")[0].scorers[name]
    assert (scorer.direction, scorer.scale) == (direction, scale)


def test_the_headline_does_not_depend_on_the_order_of_columns(evalpress):
    for columns in ("words,bleu,accuracy", "accuracy,words,bleu"):
        ingested(evalpress, "r.csv", f"question,answer,{columns}\nQ,A,0.5,0.5,0.5\n")
    assert [run.headline for run in stored()] == ["accuracy", "accuracy"]


@pytest.mark.parametrize(
    ("column", "cell", "milliseconds"),
    [("latency", "1.5", 1500), ("latency", "812", 812), ("Tempo (s)", "300", 300_000)],
)
def test_the_unit_of_a_time(evalpress, column, cell, milliseconds):
    (run,) = ingested(evalpress, "r.csv", f"question,answer,{column}\nQ,A,{cell}\n")
    assert run.cases[0].latency_ms == milliseconds
