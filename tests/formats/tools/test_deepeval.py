import pytest

from tests.formats.tools.support import FIXTURES, fixture, ingest, ingest_files


@pytest.fixture
def saved():
    return fixture("deepeval/shop.json")


@pytest.mark.parametrize("name", ["shop.json", "returned.json"])
def test_a_metrics_fault_is_an_error_and_the_judge_is_no_model(evalpress, name):
    [run] = ingest(evalpress, FIXTURES / "deepeval" / name)
    assert (run.counts, run.notices) == ((3, 1, 1, 1), [])
    assert run.row["metrics"] == {"Includes": 0.5}
    assert run.judge_model == "shop-judge" != run.model
    refund, hours, order = run.cases
    assert (refund.id, refund.expected, refund.output) == ("refund", "30 dias", "São 30 dias.")
    assert hours.checks[0].message == "Looked for at 9."
    assert (order.error_kind, order.metrics) == ("scorer", {})


def test_positional_names_are_not_ids(evalpress, saved):
    shifted = fixture("deepeval/shop.json")
    _, hours, order = shifted["testRunData"]["testCases"]
    hours["name"], order["name"] = "test_case_7", "test_chat[case8]"
    first, second = ingest_files(evalpress, {"a.json": saved, "b.json": shifted})
    assert list(first.by_id) == list(second.by_id)
    assert (first.model, first.cases[0].latency_ms) == ("shop-bot", 250)


def test_the_hidden_folder_is_one_run(evalpress, saved):
    files = {
        ".deepeval/.latest_test_run.json": saved,
        ".deepeval/.latest_run_full.json": saved["testRunData"],
        ".deepeval/.deepeval-cache.json": {"test_cases_lookup_map": {"x": {"score": 1}}},
    }
    assert len(ingest_files(evalpress, files)) == 1


def test_an_uploaded_run_is_read_from_its_full_copy(evalpress, saved):
    files = {
        ".deepeval/.latest_test_run.json": {"testRunLink": "https://example.org/run"},
        ".deepeval/.latest_run_full.json": saved["testRunData"],
    }
    assert [run.counts for run in ingest_files(evalpress, files)] == [(3, 1, 1, 1)]


def test_the_file_of_an_interrupted_run_is_partial(evalpress, saved):
    [run] = ingest_files(evalpress, {".deepeval/.temp_test_run_data.json": saved["testRunData"]})
    assert run.partial


def test_a_conversation_and_a_metric_where_lower_is_better(evalpress):
    said = ["Oi", "Olá!", "Qual é o prazo?", "30 dias."]
    turns = [
        {"role": r, "content": c} for r, c in zip(["user", "assistant"] * 2, said, strict=True)
    ]
    metric = {"name": "Rudeness", "threshold": 0.5, "score": 0.1, "success": True}
    case = {"name": "chat", "success": True, "turns": turns, "metricsData": [metric]}
    [run] = ingest_files(
        evalpress, {"a.json": {"conversationalTestCases": [case], "testPassed": 1}}
    )
    [chat] = run.cases
    assert [*(message.content for message in chat.messages), chat.input, chat.output] == said
    assert run.scorers["Rudeness"].direction == "lower"
