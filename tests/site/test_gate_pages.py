"""The gate's decisions and acceptances on built pages, from synthetic runs."""

from types import SimpleNamespace

import pytest

from tests.site.following import behind, href, run_path
from tests.site.reading import page, project, run_page
from tests.support import make_run, results, store

WHY = "The <b>refund</b> window is now 14 days."


def gated(evalpress, verdicts, day, code, **fields):
    run = store(make_run(verdicts, day=day, **fields))
    evalpress("gate", run.id, code=code)
    return run


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    with project(tmp_path_factory) as evalpress:
        first = gated(evalpress, "P" * 14, 1, 0)
        accepted = gated(evalpress, "PP" + "F" * 12, 2, 1)
        evalpress("accept", accepted.id, "--why", WHY, "--by", "QA")
        short = gated(evalpress, "P", 3, 1)
        gated(evalpress, "PP", 1, 0, suite="calm")
        shaky = results("PP")
        shaky[1].flaky = True
        flaky = gated(evalpress, shaky, 2, 0, suite="calm")
        gated(evalpress, "FF", 3, 1, suite="calm", branch="idea")
        ungated = store(make_run("PF", suite="ungated"))
        evalpress("build")
        yield SimpleNamespace(
            first=first, accepted=accepted, short=short, flaky=flaky, ungated=ungated
        )


def test_a_first_run_says_that_there_was_nothing_to_compare(runs):
    text = run_page(runs.first).text
    assert "Gate passed" in text
    assert "There was nothing to compare" in text


def test_a_run_that_was_never_gated_claims_nothing(runs):
    assert "Gate " not in run_page(runs.ungated).text + page("ungated/index.html").text


def test_the_analysis_stands_beside_the_run_with_what_it_let_through(runs):
    text, path = run_page(runs.accepted).text, run_path(runs.accepted)
    assert "Regression accepted Baseline: the previous run" in text
    assert "Cases that passed and now fail: 12. Accepted by QA" in text
    assert WHY in text
    assert behind(path, 'id="gate"', "All of them") == [f"c{n}" for n in range(2, 14)]


def test_a_missing_case_leads_to_the_baselines_answer(runs):
    assert "Gate failed Baseline: the previous run" in run_page(runs.short).text
    link = href(run_path(runs.short), 'id="gate"', "Question 1?")
    assert link == f"../{runs.accepted.id}/c1.html"


def test_a_flaky_case_is_listed_and_is_no_failure(runs):
    assert "passed when asked again: 1 (does not fail the gate)" in run_page(runs.flaky).text


def test_the_suite_page_leads_with_the_decision_and_marks_the_trend(runs):
    suite = page("chat/index.html")
    assert suite.text.index("Gate failed Run of Jan 3") < suite.text.index("Pass rate over 3 runs")
    assert ">accepted</text>" in suite.html
    assert ">gate failed</text>" in suite.html
    assert WHY in suite.text


def test_a_failed_preview_does_not_turn_the_suite_red(runs):
    top = page("calm/index.html").text.partition("Pass rate over")[0]
    assert "Gate passed Run of Jan 2" in top
    assert "Gate failed" not in top


def test_a_later_build_follows_an_acceptance_and_a_removed_baseline(evalpress):
    first, second = gated(evalpress, "PP", 1, 0), gated(evalpress, "P", 2, 1)
    evalpress("build")
    evalpress("accept", second.id, "--why", WHY)
    evalpress("remove", first.id)
    evalpress("build")
    text = run_page(second).text
    assert "Regression accepted Its baseline is no longer in the history." in text
    assert "have no verdict now: 1 c1" in text
