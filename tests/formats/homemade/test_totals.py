import pytest

from tests.formats.homemade.support import ingested, refusal, stored


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.csv", "model,accuracy\ngpt4,0.8\nllama3,0.7\n"),
        ("r.csv", "Sistema;accuracy\ngpt4;80%\nllama3;0,7\n"),
        ("r.csv", "metric,gpt4,llama3\naccuracy,0.8,0.7\n"),
        ("r.csv", "model,metric,value\ngpt4,accuracy,0.8\nllama3,accuracy,0.7\n"),
        ("r.json", {"gpt4": {"accuracy": 0.8}, "llama3": {"accuracy": 0.7}}),
        ("r.json", [{"name": "gpt4", "accuracy": 0.8}, {"name": "llama3", "accuracy": 0.7}]),
    ],
)
def test_totals_are_runs_with_metrics_and_no_cases(evalpress, name, content):
    runs = ingested(evalpress, name, content)
    found = [(run.model, run.metrics, run.cases) for run in runs]
    assert found == [("gpt4", {"accuracy": 0.8}, []), ("llama3", {"accuracy": 0.7}, [])]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.json", {"total": 1200, "passed": 1020, "f1": 0.2}),
        ("r.json", {"total": 1200, "passed": 1020, "failures": [{"id": "a", "answer": "x"}]}),
        ("r.csv", "Modelo;Acertos;Total\nm;1.020;1.200\n"),
        ("r.csv", "category,total,passed\nfacts,1000,900\nsafety,200,120\n"),
    ],
)
def test_counts_give_a_pass_rate(evalpress, name, content):
    assert "pass_rate 1020/1200 (85%)" in evalpress("ingest", evalpress.write(name, content)).stdout


def test_a_leaderboard_needs_no_known_metric(evalpress):
    runs = ingested(evalpress, "r.csv", "model,mmlu,price\na,65.2,3\nb,60,1\n")
    assert [(run.headline, run.metrics["mmlu"]) for run in runs] == [("mmlu", 65.2), ("mmlu", 60)]


def test_a_table_of_days_is_a_series(evalpress):
    runs = ingested(evalpress, "r.csv", "data;nota\n25/03/2026;7,5\n02/04/2026;8\n46140;9\n")
    assert [f"{run.started_at:%m-%d}" for run in runs] == ["03-25", "04-02", "04-28"]


def test_impossible_counts_are_refused(evalpress):
    assert "more passes" in refusal(evalpress, "r.json", {"total": 2, "passed": 3})


def test_a_file_with_no_scores_is_no_run(evalpress):
    assert "found no list of cases" in refusal(evalpress, "r.json", {"name": "app", "port": 80})


def test_a_garbled_total_is_missing_and_named(evalpress):
    file = evalpress.write("r.csv", "model,accuracy,f1\na,0.9l,0.8\nb,0.7,0.6\n")
    assert "'0.9l' at row 2" in evalpress("ingest", file).stderr
    garbled = next(run for run in stored() if run.model == "a")
    assert (garbled.metrics, garbled.metadata) == ({"f1": 0.8}, {})
