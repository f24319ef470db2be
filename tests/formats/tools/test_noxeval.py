from tests.formats.tools import synthetic
from tests.formats.tools.support import ingest_files


def test_failures_errors_and_the_judge(evalpress):
    [run] = ingest_files(evalpress, synthetic.noxeval())
    assert (run.model, run.judge_model, run.counts) == ("shop-bot", "big-judge", (4, 1, 2, 1))
    hours = run.by_id["hours"]
    assert (hours.checks[0].label, hours.judge.probability) == ("missing", 0.25)
    assert run.by_id["order"].error == "HTTP 503"
    assert run.by_id["refund"].tool_calls[0].arguments == {"q": 1}
    assert not run.notices


def test_a_leaked_prompt_is_withheld_in_every_attempt(evalpress):
    files = synthetic.noxeval()
    _, _, outage, leak = files["report.json"]["cases"]
    leak["attempts"] = [dict(leak), outage]
    [run] = ingest_files(evalpress, files)
    assert "kept-out-of-runs" not in run.text
    assert [one.status for one in run.by_id["prompt"].attempts] == ["fail", "error"]
