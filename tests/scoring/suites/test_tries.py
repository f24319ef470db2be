"""Cases that were asked several times, scored by a suite."""

from tests.scoring.suites.support import newest, write_suite
from tests.site.reading import contents

BOT = """
import itertools
replies = itertools.cycle({replies!r})
def answer(question):
    return next(replies)
"""


def run_twice(evalpress, suite, replies):
    config = '[run]\nconcurrency = 1\n[targets.t]\nkind = "python"\nfunction = "bot.py:answer"'
    evalpress.write("evalpress.toml", config)
    evalpress.write("bot.py", BOT.format(replies=replies))
    write_suite(evalpress, suite)
    evalpress("run", "chat", "--repeat", 2)
    return newest().cases[0]


def tries(result):
    return [attempt.status for attempt in result.attempts]


def test_a_repeated_conversation_is_scored_again(evalpress):
    suite = "- {id: a, turns: [{input: one, contains: yes}, {input: two, contains: [[ten]]}]}"
    assert tries(run_twice(evalpress, suite, ["yes", "ten", "yes", "10"])) == ["pass", "fail"]
    assert "Nothing changes" in evalpress("rescore").stderr
    write_suite(evalpress, suite.replace("[[ten]]", "[[ten, 10]]"))
    evalpress("rescore")
    assert tries(newest().cases[0]) == ["pass", "pass"]
    write_suite(evalpress, suite.replace("[[ten]]", "[[10]]"))
    evalpress("rescore")
    [result] = newest().cases
    assert (tries(result), result.turns[1].output) == (["fail", "pass"], "ten")


def test_each_try_is_scored_again_on_its_own_calls_and_tokens(evalpress):
    suite = "- {id: a, input: q, calls: search, thresholds: output_tokens < 8}"
    replies = [{"output": text, "tool_calls": ["search"], "output_tokens": 5} for text in "xy"]
    assert tries(run_twice(evalpress, suite, replies)) == ["pass", "pass"]
    assert "Nothing changes" in evalpress("rescore").stderr


def test_a_leak_in_one_try_withholds_all_its_turns(evalpress):
    suite = "- {id: a, leak_markers: <ctx>, turns: [one, two]}"
    result = run_twice(evalpress, suite, ["fine", "fine", "hush", "<ctx> hush"])
    assert result.status == "fail"
    assert not any(b"hush" in data for data in contents(evalpress.root / "runs").values())


def test_a_source_that_lets_a_try_fail_keeps_its_rule(evalpress):
    attempts = [{"passed": "30" in text, "answer": text} for text in ("30 dias", "7", "30")]
    case = {"id": "a", "question": "q", "passed": True, "answer": "30 dias", "attempts": attempts}
    report = {"tool": {"name": "noxeval"}, "total": 1, "passed": 1, "cases": [case]}
    write_suite(evalpress, "defaults: {max_chars: 80}")
    evalpress("ingest", evalpress.write("report.json", report), "--suite", "chat")
    [result] = newest().cases
    assert (result.status, tries(result)) == ("pass", ["pass", "fail", "pass"])
    write_suite(evalpress, "defaults: {forbids: dias}")
    evalpress("rescore")
    assert newest().cases[0].status == "fail"
