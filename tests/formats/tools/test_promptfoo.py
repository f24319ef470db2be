import pytest

from tests.formats.tools.support import FIXTURES, fixture, ingest, ingest_files


def plain(runs):
    return next(run for run in runs if run.variant == "plain")


@pytest.mark.parametrize("name", ["shop.json", "shop.jsonl"])
def test_each_prompt_is_a_run_and_only_an_outage_is_an_error(evalpress, name):
    runs = ingest(evalpress, FIXTURES / "promptfoo" / name)
    assert {(run.model, run.variant): run.counts for run in runs} == {
        ("shop-bot", "plain"): (4, 2, 1, 1),
        ("shop-bot", "chat"): (4, 3, 0, 1),
    }
    assert "503" in plain(runs).by_id["outage"].error
    assert plain(runs).by_id["opening hours"].error is None
    assert not any(run.notices or "kept-out-of-runs" in run.text for run in runs)


def test_a_case_is_kept_whole(evalpress):
    run = plain(ingest(evalpress, FIXTURES / "promptfoo/shop.json"))
    refund, hours = run.by_id["refund window"], run.by_id["opening hours"]
    assert run.suite == "Shop questions"
    assert refund.input == "Answer the customer: Qual é o prazo de troca?"
    assert (refund.expected, refund.output, refund.category) == ("30 dias", "São 30 dias.", "facts")
    assert (refund.input_tokens, refund.output_tokens, refund.cost) == (12, 5, 0.001)
    assert [(check.label, check.passed) for check in hours.checks] == [
        ("equals", False),
        ("tone", True),
    ]
    assert hours.metrics["tone"] == 0.75


def test_prompts_side_by_side_answer_the_same_cases(evalpress):
    runs = ingest(evalpress, FIXTURES / "promptfoo/shop.json")
    [chat] = [run for run in runs if run.variant == "chat"]
    comparison = evalpress.json("compare", plain(runs).id, chat.id)
    assert (comparison["fixed"], comparison["edited"]) == (["opening hours"], [])


def test_repeats_are_one_case(evalpress):
    run = plain(ingest(evalpress, FIXTURES / "promptfoo/repeated.json"))
    assert run.counts == (2, 1, 1, 0)
    assert [len(case.attempts) for case in run.cases] == [2, 2]
    assert not run.notices


def test_totals_that_the_rows_do_not_bear_out_are_said(evalpress):
    file = fixture("promptfoo/shop.json")
    file["results"]["stats"]["successes"] = 7
    assert "states 7" in " ".join(plain(ingest_files(evalpress, {"a.json": file})).said)


def test_version_2_tells_a_failed_assertion_from_an_outage(evalpress):
    def row(topic, **fields):
        prompt = {"raw": f"About {topic}", "display": "About {{topic}}"}
        return {"prompt": prompt, "vars": {"topic": topic}, "success": False, **fields}

    rows = [
        row("tea", response={"output": "Hot.", "cached": True}, error="no match", latencyMs=1),
        row("coffee", error="API error"),
    ]
    table = {"body": [{"description": "on tea", "vars": ["tea"]}]}
    stats = {"successes": 0, "failures": 2}
    summary = {"version": 2, "results": rows, "stats": stats, "table": table}
    file = {"results": summary, "config": {"providers": ["openai:small"]}}
    [run] = ingest_files(evalpress, {"a.json": file})
    assert (run.model, run.counts, run.notices) == ("openai:small", (2, 0, 1, 1), [])
    assert run.by_id["on tea"].checks[0].message == "no match"
    assert run.by_id["on tea"].latency_ms is None


def test_its_csv_is_refused_for_its_json(evalpress):
    for table in (
        "q,[a] {{q}},Status,Grader Reason,[b] {{q}},Status,Grader Reason\nx,y,PASS,,z,FAIL,",
        "q,[a] {{q}},[b] {{q}}\nx,[PASS] y,[FAIL] z",
    ):
        said = evalpress("ingest", evalpress.write("r.csv", table), code=2).stderr
        assert "-o results.json" in said
