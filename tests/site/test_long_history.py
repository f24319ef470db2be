"""A case with more results than its page holds, and a run with more text than a script should."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from evalpress.schema import Result
from tests.site.reading import contents, page, run_page
from tests.support import make_run, results, store


def linked_runs(shown):
    """The runs that the page's strip links to, in order."""
    return re.findall(r'href="../runs/([^/]+)/c0.html" title', shown.html)


def test_each_result_is_on_one_of_its_cases_pages(evalpress):
    runs = store(*(make_run("F" if day % 5 == 0 else "P", day) for day in range(1, 136)))
    evalpress("build")
    first, oldest, middle = (page(f"chat/cases/c0{n}.html") for n in ("", ".2", ".3"))
    ids = [run.id for run in runs]
    assert [*map(linked_runs, (oldest, middle, first))] == [ids[:100], ids[100:110], ids[110:]]
    assert "It passed 108 of 135 times." in first.text
    assert "the latest results of each model: 25 of 135" in first.text
    assert "Apr 11, 2026 – Apr 20, 2026 · Jan 1, 2026 – Apr 10, 2026" in first.text
    assert "These are 100 of its earlier results, from Jan 1, 2026 to Apr 10, 2026." in oldest.text
    assert "c0.2.html" in middle.values("a", "href")


def test_many_models_stay_on_a_cases_first_page(evalpress):
    runs = store(*(make_run("P", model=f"m{n}") for n in range(35)))
    evalpress("build")
    assert sorted(linked_runs(page("chat/cases/c0.html"))) == sorted(run.id for run in runs)


def test_earlier_pages_are_made_again_only_when_their_results_change(evalpress):
    runs = store(*(make_run("PF", day) for day in range(2, 70, 2)))
    evalpress("build")
    earlier = Path("public/chat/cases/c0.2.html")
    before = earlier.read_bytes()
    store(make_run("FF", 80))
    evalpress("build")
    assert earlier.read_bytes() == before
    for change in (lambda: store(make_run("FP", 3)), lambda: evalpress("remove", runs[0].id)):
        change()
        evalpress("build")
        assert earlier.read_bytes() != before
        before = earlier.read_bytes()
        evalpress("build", "--out", f"cold-{len(before)}")
        assert contents("public") == contents(f"cold-{len(before)}")


@pytest.mark.parametrize(
    ("fields", "has_diffs"),
    [
        ({"status": "pass"}, False),
        ({"status": "pass", "score": 2, "max": 2}, False),
        ({"status": "pass", "score": 1, "max": 2}, True),
        ({"status": "fail"}, True),
        ({"status": "unscored"}, True),
    ],
)
def test_only_a_full_pass_goes_without_word_diffs(evalpress, fields, has_diffs):
    def run(day, answer):
        return make_run([Result(id="a", expected="You have 30 days", output=answer, **fields)], day)

    before, after = store(run(1, "You have thirty days"), run(2, "You have 30 whole days"))
    evalpress("build")
    shown = run_page(after, "a")
    assert shown.html.count("whole</ins>") == (2 if has_diffs else 0)
    assert ("The answer changed. The previous answer" in shown.text) != has_diffs
    assert f"../{before.id}/a.html" in shown.values("a", "href")


def test_packed_texts_are_searched_and_compared_from_disk(evalpress, tab):
    def run(day, verdicts):
        cases = results(verdicts)
        for case in cases:
            case.output += " palavra" * 900
        cases[2].output = "A ação </script> 😀" + cases[2].output
        return make_run(cases, day)

    first, second = store(run(1, "PPPP"), run(2, "PPFP"))
    evalpress("build")
    folder = evalpress.root / "public/chat/runs" / second.id
    assert (folder / "cases.1.js").stat().st_size < 2000
    tab.goto((folder / "index.html").as_uri() + "?q=acao")
    expect(tab.locator(".cases tbody a")).to_have_text(["Question 2?"])
    tab.goto(
        (evalpress.root / "public/chat/compare.html").as_uri() + f"?a={first.id}&b={second.id}"
    )
    expect(tab.locator("main")).to_contain_text("A ação </script> 😀Another answer 2")


def test_a_model_that_seldom_runs_stays_on_a_cases_first_page(evalpress):
    rare = store(make_run("F", 1, model="monthly"))
    store(*(make_run("P", day) for day in range(2, 70)))
    evalpress("build")
    linked = linked_runs(page("chat/cases/c0.html"))
    assert rare.id in linked
    assert len(linked) == 1 + 28


def test_other_branches_neither_count_for_a_case_nor_speak_for_it(evalpress):
    edited = [Result(id="c0", status="pass", input="A draft?", expected="Draft", output="Draft")]
    main = store(make_run("F", 1), make_run("F", 2), make_run("F", 50))
    store(*(make_run(edited, day, branch="pr") for day in (*range(3, 40), 51)))
    evalpress("build")
    shown = page("chat/cases/c0.html")
    assert "It passed 0 of 3 times. That leaves out 38 results from other branches." in shown.text
    assert "A draft?" not in shown.text
    assert "was edited" not in shown.text
    assert linked_runs(shown)[:3] == [run.id for run in main]
    assert "m1 · Other branch ✓" in shown.text
    assert "Jan 1 ✕✕✕ Feb 19" in run_page(main[2], "c0").text


def test_a_result_says_when_its_previous_run_is_not_the_one_just_before(evalpress):
    runs = store(*(make_run(v, day) for day, v in enumerate(("PP", "FE", "FP", "FP"), 1)))
    evalpress("build")
    assert "the previous run is that of Jan 1, 2026, 12:00 UTC." in run_page(runs[2], "c0").text
    assert "the previous run is that of" not in run_page(runs[3], "c0").text


def test_an_edited_or_dropped_case_says_so(evalpress):
    def asked(day, question):
        return make_run([Result(id="a", status="pass", input=question, output=question)], day)

    _, edited, _ = store(asked(1, "2+2?"), asked(2, "3+3?"), make_run("P", 3))
    evalpress("build")
    assert "The case changed. The answer changed." in run_page(edited, "a").text
    assert "No model's latest run has this case." in page("chat/cases/a.html").text
    assert "latest run has this case" not in page("chat/cases/c0.html").text


def test_an_answer_that_always_passed_does_not_vary_for_having_come_on_a_second_try(evalpress):
    store(make_run("P", 1), make_run(results("P", flaky=True), 2), make_run("P", 3))
    evalpress("build")
    text = page("chat/cases/c0.html").text
    assert "1 distinct answer ✓ Passed Right answer 0" in text
    assert "3 times since" in text
