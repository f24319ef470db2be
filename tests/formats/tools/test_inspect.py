import io
import json
import sys
import zipfile
import zlib

import pytest

from tests.formats.tools.support import FIXTURES, fixture, ingest, ingest_files

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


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


def zstd_archive(frames, declared):
    """An archive whose header is these frames, and claims to unpack to `declared`."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("header.json", b"".join(map(zstd.compress, frames)))
        member = archive.getinfo("header.json")
        member.compress_type, member.file_size, member.CRC = 93, len(declared), zlib.crc32(declared)
    return packed.getvalue()


def test_a_member_may_have_several_zstd_frames(evalpress, log):
    header = json.dumps(log).encode()
    archive = zstd_archive([header[:100], header[100:]], header)
    [run] = ingest(evalpress, evalpress.write("a.eval", archive))
    assert run.suite == "shop"


def test_a_member_that_unpacks_to_more_than_it_declares_is_refused(evalpress, log):
    header = json.dumps(log).encode()
    evalpress.write("a.eval", zstd_archive([header, b" " * 2**20], header))
    assert "not what the archive says" in evalpress("ingest", "a.eval", code=2).stderr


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


@pytest.fixture
def agent(evalpress):
    [run] = ingest(evalpress, FIXTURES / "inspect/agent.eval")
    return run


def test_an_agents_steps_with_those_of_its_sub_agents(agent):
    [case] = agent.cases
    replies = [step for step in case.steps if step.role == "assistant"]
    assert [(step.agent, step.text or step.calls[0].name) for step in replies] == [
        (None, "find_order"),
        (None, "clerk"),
        ("clerk", "find_order"),
        ("clerk", "Order 42."),
        (None, "transfer_to_cashier"),
        ("cashier", "find_order"),
        ("cashier", "Paid back."),
        (None, "Refunded."),
    ]
    assert replies[-1].parts[0].text == "The cashier paid."
    assert all(step.input_tokens == 2010 for step in replies)
    failed, _, found, *_ = case.tool_calls
    assert (failed.arguments, failed.error) == ({"order": 41}, "no such order")
    assert found.result.startswith("A lamp")
    assert found.latency_ms is not None


def test_a_picture_is_an_attachment(agent):
    [case] = agent.cases
    assert (case.input, case.attachments[0].media_type) == ("Refund this.", "image/png")
    assert "base64" not in agent.text


def test_the_answer_is_the_completion_that_was_scored(agent):
    assert agent.cases[0].output == "REFUNDED."


def test_a_model_that_grades_itself_has_only_the_tokens_of_its_answer(agent):
    [case] = agent.cases
    assert (case.input_tokens, case.output_tokens) == (8 * 2010, 8 * 5)
    assert case.cached_tokens == 8 * 2000
    assert agent.judge_model == agent.model


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ({"input_tokens": 10, "input_tokens_cache_read": 2000, "total_tokens": 2015}, (2010, 5)),
        ({"input_tokens": 90, "input_tokens_cache_write": 20, "total_tokens": 115}, (110, 5)),
        ({"input_tokens": 90, "input_tokens_cache_read": 20, "total_tokens": 95}, (90, 5)),
        ({"input_tokens": 10, "reasoning_tokens": 300, "total_tokens": 315}, (10, 305)),
    ],
)
def test_cached_and_reasoning_tokens_count_once(evalpress, log, usage, expected):
    sample = log["samples"][0]
    sample["model_usage"] = {"mockllm/shop-bot": usage | {"output_tokens": 5}}
    [case] = ingest_files(evalpress, {"a.json": log | {"samples": [sample]}})[0].cases
    assert (case.input_tokens, case.output_tokens, case.steps) == (*expected, [])


def test_the_real_agent_logs_give_their_facts(evalpress, shared):
    folder = shared / "agent-samples"
    runs = {run.origin.file: run for run in ingest(evalpress, folder / "inspect")}
    entries = json.loads((folder / "MANIFEST.json").read_text("utf-8"))
    for entry in (entry for entry in entries if entry["format"] == "inspect"):
        run, facts = runs.pop(entry["path"].rpartition("/")[2]), entry["facts"]
        assert ([run.model], run.counts[:3]) == (
            facts["models"],
            (facts["cases"], facts["passed"], facts["failed"]),
        )
        case = run.by_id[facts["case"]["id"]]
        names = [call.name for call in case.tool_calls or []]
        assert (len(names), next(iter(names), None)) == (
            facts["case"]["tool_calls"],
            facts["case"]["first_tool"],
        )
        assert sum(media.is_stored for media in case.attachments) == facts["case"]["images"]
    assert not runs


def test_a_call_that_the_provider_ran_has_its_result(evalpress, log):
    search = {"type": "tool_use", "id": "1", "name": "search", "arguments": "{}", "result": "9"}
    sample = log["samples"][0]
    sample["messages"][-1]["content"] = [search, {"type": "text", "text": "At 9."}]
    [case] = ingest_files(evalpress, {"a.json": log | {"samples": [sample]}})[0].cases
    assert [(call.name, call.result) for call in case.tool_calls] == [("search", "9")]


def test_an_older_log_has_steps_and_nested_events_for_spans(evalpress, log):
    def reply(text, tokens):
        usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
        output = {"choices": [{"message": {"role": "assistant", "content": text}}], "usage": usage}
        return {"event": "model", "model": "mockllm/shop-bot", "output": output}

    sample = log["samples"][0]
    sample["messages"][-1]["tool_calls"] = [{"id": "1", "function": "ask", "arguments": {}}]
    sample["model_usage"]["mockllm/shop-bot"] = {"input_tokens": 70, "output_tokens": 3}
    sample["events"] = [
        reply("Let me ask.", 10),
        {"event": "tool", "id": "1", "function": "ask", "events": [reply("At 9.", 20)]},
        {"event": "step", "type": "scorer", "action": "begin"},
        reply("GRADE: C", 40),
    ]
    [case] = ingest_files(evalpress, {"a.json": log | {"samples": [sample]}})[0].cases
    assert (case.steps[-1].agent, case.steps[-1].text, case.input_tokens) == ("ask", "At 9.", 30)
