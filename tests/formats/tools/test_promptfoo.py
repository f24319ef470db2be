import json
from statistics import fmean

import pytest

from evalpress.analysis.usage import tokens_of
from evalpress.schema import digest
from tests.formats.tools.support import DOT, FIXTURES, fixture, ingest, ingest_files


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
    assert not any(run.notices for run in runs)


def test_a_providers_config_gives_its_settings_and_never_its_headers(evalpress):
    file = fixture("promptfoo/shop.json")
    # The promptfoo that wrote this file had masked the header itself.
    [provider] = file["config"]["providers"]
    provider["config"] = {"temperature": 0.5, "headers": {"X-Shop": "kept-out-of-runs"}}
    run = plain(ingest_files(evalpress, {"a.json": file}))
    assert run.settings == {"temperature": 0.5}
    assert "kept-out-of-runs" not in run.text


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


def one_row(**fields):
    """The fixture, with its first result alone and changed."""
    file = fixture("promptfoo/shop.json")
    row = file["results"]["results"][0]
    file["results"] |= {"results": [row | fields], "stats": {}}
    return file


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ({"completion": 2, "total": 246, "completionDetails": {"reasoning": 226}}, (18, 228, None)),
        (
            {"completion": 228, "total": 246, "completionDetails": {"reasoning": 226}},
            (18, 228, None),
        ),
        ({"completion": 2, "total": 120, "cached": 100}, (118, 2, None)),
        ({"completion": 2, "total": 20, "cached": 20}, (18, 2, None)),
        ({"completion": 2, "total": 90}, (18, 2, 90)),
    ],
)
def test_reasoning_and_cached_tokens_count_once(evalpress, usage, expected):
    file = one_row(response={"output": "Yes.", "tokenUsage": {"prompt": 18} | usage})
    [case] = ingest_files(evalpress, {"a.json": file})[0].cases
    assert (case.input_tokens, case.output_tokens, case.total_tokens) == expected


def test_a_reasoning_model_uses_the_tokens_that_its_file_states(evalpress, samples):
    runs = ingest(evalpress, samples / "promptfoo/llmmath-v3")
    [run] = [run for run in runs if "grok-3-mini" in run.model]
    assert round(fmean(tokens_of(case) for case in run.cases)) == 707


def test_derived_metrics_are_the_runs(evalpress):
    file = fixture("promptfoo/shop.json")
    file["config"]["derivedMetrics"] = [{"name": "mean_tone", "value": "tone / __count"}]
    for number, prompt in enumerate(file["results"]["prompts"]):
        prompt["metrics"]["namedScores"]["mean_tone"] = 0.25 + number
    runs = ingest_files(evalpress, {"a.json": file})
    assert {run.variant: run.metrics for run in runs} == {
        "plain": {"mean_tone": 0.25},
        "chat": {"mean_tone": 1.25},
    }
    assert runs[0].scorers["mean_tone"].definition == "tone / __count"


def test_a_trace_gives_the_calls_in_order(evalpress):
    def span(start, **attributes):
        return {"name": "x", "startTime": start, "endTime": start + 20, "attributes": attributes}

    refund = span(50, **{"gen_ai.tool.name": "refund"}) | {"statusCode": 2, "statusMessage": "late"}
    find = span(10, **{"tool.name": "find", "tool.arguments": '{"order": 42}', "tool.output": "ok"})
    spans = [refund, span(0, **{"gen_ai.tool.definitions": "[]"}), find]
    traces = [{"traceId": "other", "spans": [find]}, {"traceId": "ours", "spans": spans}]
    [case] = ingest_files(evalpress, {"a.json": one_row(traceId="ours") | {"traces": traces}})[
        0
    ].cases
    assert [(c.name, c.arguments, c.result, c.error, c.latency_ms) for c in case.tool_calls] == [
        ("find", {"order": 42}, "ok", None, 20),
        ("refund", None, None, "late", 20),
    ]
    assert (case.steps[0].text, case.steps[-1].text) == (case.input, case.output)


def test_tools_on_offer_are_not_calls(evalpress):
    call = {"type": "function_call", "name": "find", "arguments": "{}", "call_id": "1"}
    raw = {"output": [call], "tools": [{"type": "function", "name": "refund"}]}
    file = one_row(response={"output": "…", "raw": raw})
    [case] = ingest_files(evalpress, {"a.json": file})[0].cases
    assert [call.name for call in case.tool_calls] == ["find"]


def test_a_reply_that_only_calls_tools(evalpress):
    calls = [{"id": "1", "type": "function", "function": {"name": "find", "arguments": '{"q": 1}'}}]
    [case] = ingest_files(evalpress, {"a.json": one_row(response={"output": calls})})[0].cases
    assert [(call.name, call.arguments) for call in case.tool_calls] == [("find", {"q": 1})]


def test_pictures_are_media_and_never_text(evalpress):
    parts = [
        {"type": "text", "text": "What is it?"},
        {"type": "image_url", "image_url": {"url": DOT}},
    ]
    encoded, kept, lost = DOT.partition(",")[2], "a" * 64, "b" * 64
    file = one_row(
        prompt={"raw": json.dumps([{"role": "user", "content": parts}]), "label": "see"},
        testCase={"vars": {"picture": encoded}},
        response={"output": f"![dot](promptfoo://blob/{kept}) promptfoo://blob/{lost}"},
    )
    file["blobAssets"] = [{"hash": kept, "mimeType": "image/png", "data": encoded}]
    [run] = ingest_files(evalpress, {"a.json": file})
    [case] = run.cases
    assert (case.input, case.attachments[0].media_type) == ("What is it?", "image/png")
    assert [media.is_stored for media in case.output_media] == [True, False]
    assert encoded not in run.text


TABLES = {
    "columns": """\
Description,q,[a] {{q}},Status,Score,Named Scores,Metric: tone,Grader Reason,Comment
sum,'=1+1,2,PASS,1.00,"{""tone"":0.5}",0.50,All assertions passed,
,Why?,"So.
---
Bye",FAIL,0.00,,,Wanted more,
,How?,503,ERROR,0.00,,,,
""",
    "cells": """Description,q,[a] {{q}}
sum,=1+1,"[PASS] (1.00, tone: 0.50)

2

Pass Reason: All assertions passed"
,Why?,"[FAIL] (0.00)

Wanted more
---
So.
---
Bye

Fail Reason: Wanted more"
,How?,"[ERROR] (0.00)

503"
""",
}


@pytest.mark.parametrize("layout", TABLES)
def test_its_csv(evalpress, layout):
    [run] = ingest_files(evalpress, {"a.csv": TABLES[layout]})
    added, why, how = run.cases
    assert (run.model, run.counts) == ("a", (3, 1, 1, 1))
    assert (added.id, added.input, added.output) == ("sum", "=1+1", "2")
    assert added.metrics == {"score": 1, "tone": 0.5}
    assert (why.output, why.checks[0].message) == ("So.\n---\nBye", "Wanted more")
    assert (why.id, how.error) == (digest({"q": "Why?"})[:12], "503")


def test_each_provider_of_a_csv_is_a_run(evalpress):
    table = "q,[a] {{q}},Status,Grader Reason,[b] {{q}},Status,Grader Reason\nx,y,PASS,,z,FAIL,no"
    runs = ingest_files(evalpress, {"a.csv": table})
    assert {run.model: (run.cases[0].output, run.cases[0].status) for run in runs} == {
        "a": ("y", "pass"),
        "b": ("z", "fail"),
    }
