"""What differs and since when, on the pages of a synthetic RAG history."""

import json
import random
import re
import shutil
from itertools import permutations

import pytest

from evalpress import Project
from evalpress.analysis.difference_format import describe
from evalpress.schema import Attempt, Message, Result, Scorer, ToolCall
from tests.site import retrieval
from tests.site.reading import contents, page, project, run_page
from tests.site.retrieval import COMMITS, HOURS, POLICY, case
from tests.support import make_run, results, store

RANGE = "https://github.com/acme/bot/compare/{}...{}"


def graded(points, faithfulness):
    return [
        Result(id="essay", status="pass", score=points, max=10),
        Result(id="free", status="unscored", metrics={"faithfulness": faithfulness}),
    ]


def second_try():
    tries = [Attempt(status="fail", output="A wrong try"), Attempt(status="pass", output="Right")]
    return [results("P")[0].model_copy(update={"flaky": True, "attempts": tries})]


def any_run(day):
    """A run that records a random part of everything that can differ."""
    pick = random.Random(day).choice
    documents = pick([[None], [POLICY, HOURS], [POLICY, None]])
    tools, rules = pick([None, ["find"], ["find", "refund"]]), pick([None, "A", "B", "AB"])
    cases = results("".join(pick("PPPFFE") for _ in range(4)), answered_by=pick([None, "x", "y"]))
    for one in cases:
        one.context = [json.dumps(document)] if (document := pick(documents)) else []
        one.tool_calls = tools and [ToolCall(name=pick(tools))]
        one.messages = [Message(role="system", content=f"Rule {pick(rules)}")] if rules else []
        one.checker, one.expected, one.metrics = pick("11112"), pick("11112"), {"f": 1.0}
    values = [None, 1, 1.0, "<b>%(name)s", "long " * 30 + "😀", "long " * 30 + "end"]
    return make_run(
        cases,
        day,
        "any",
        model=pick("xy"),
        commit=pick([None, COMMITS[0], COMMITS[0][:8], "v1.2"]),
        prompt_version=pick([None, "1", "2"]),
        prompt=pick([None, None, "a\nb\nc\nd\ne\nf", "b\nc\nd\ne\ng\nh"]),
        settings={
            name: pick(values) for name in pick(["", "k", "2k1", "abcdefghijklmnopqrstuvwxyz"])
        },
        scorers={"f": Scorer(signature=pick("112"))},
    )


ANY = [any_run(day) for day in range(1, 13)]
GRADED = [make_run(graded(9, 0.9), 1, "graded"), make_run(graded(6, 0.4), 2, "graded")]
FLAKY = [make_run("P", 1, "flaky"), make_run(second_try(), 2, "flaky")]
GAPS = [
    make_run("PPPP", 1, "gaps", branch="main"),
    make_run("FFPP", 2, "gaps", branch="main"),
    make_run("EFPP", 3, "gaps", branch="main"),
    make_run("PPPP", 4, "gaps", branch="try-this"),
    make_run("FFPP", 5, "gaps", branch="main"),
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with project(tmp_path_factory) as evalpress:
        runs = retrieval.ingest(evalpress)
        evalpress("gate", runs[3], "--baseline", runs[1], code=1)
        store(*GRADED, *FLAKY, *GAPS, *ANY)
        evalpress("build")
        yield evalpress, runs


def faq(site, day, name="index"):
    return page(f"faq/runs/{site[1][day - 1]}/{name}.html")


def test_a_run_groups_its_broken_cases_and_says_what_differs(site):
    shown = faq(site, 3)
    assert "2 of 3 broken cases retrieved Refunds (2019) , which is new" in shown.text
    assert "Setting top_k: 3 → 1" in shown.text
    assert "Setting temperature" not in shown.text
    assert "<del>− Cite the policy.</del><ins>+ Be brief.</ins>" in shown.html
    assert RANGE.format(*COMMITS[1:3]) in shown.values("a", "href")


def test_a_changed_case_names_its_document(site):
    assert "The answer changed. Document Refunds (2019) is new here" in faq(site, 3).text.replace(
        " ,", ","
    )


def test_a_run_that_still_fails_the_gate_is_set_against_the_baseline(site):
    assert "What differs from the gate's baseline 2 of 3 broken cases" in faq(site, 4).text
    assert "What differs from the gate's baseline" not in faq(site, 3).text


def test_the_compare_page_says_what_python_does(site, tab):
    evalpress, runs = site
    tab.goto((evalpress.root / "public/any/compare.html").as_uri())
    pairs = [(a.id, b.id) for a, b in permutations(ANY, 2)]
    answers = tab.evaluate(
        """(pairs) => Promise.all(pairs.map(async (ids) => {
            const runs = await Promise.all(ids.map(loadRun));
            const card = differencesCard(...runs, compareRuns(...runs, null), () => "");
            for (const part of card.querySelectorAll("small, .prompt-diff")) part.remove();
            return [...card.querySelectorAll("li, .soft")].map((line) =>
                [line.textContent.replace("↗", "").trim(), line.querySelector("a")?.href ?? null]);
        }))""",
        pairs,
    )
    catalog = Project(evalpress.root).run().catalog
    for ids, theirs in zip(pairs, answers, strict=True):
        lines = describe(catalog.differences(*map(catalog.find, ids)))
        assert theirs == [[line.text, line.url] for line in lines if line.kind != "group"]

    tab.goto((evalpress.root / "public/faq/compare.html").as_uri() + f"?a={runs[0]}&b={runs[4]}")
    tab.click("#differs summary")
    assert (
        tab.inner_text(".prompt-diff") == "  You help customers.\n− Cite the policy.\n+ Be brief."
    )
    tab.click("#differs >> text=lamp")
    assert tab.url.endswith(f"{runs[4]}/lamp.html")


def test_a_run_says_when_nothing_differs(site):
    said = "Nothing recorded differs. Compared: the settings, the prompt, the commit, the retrieved"
    assert said in faq(site, 5).text
    assert "What differs" not in faq(site, 1).text
    assert "no part of the setup is recorded in both runs" in run_page(GAPS[1]).text


def test_a_failure_is_set_against_its_last_pass(site):
    shown = faq(site, 5, "lamp")
    assert "Failing since May 13, 2026, commit ccccccc (3 runs)." in shown.text
    assert "It last passed on May 12, 2026, commit bbbbbbb." in shown.text
    assert "What differs from the last run in which it passed Setting top_k: 3 → 1" in shown.text
    assert RANGE.format(COMMITS[1], COMMITS[3]) in shown.values("a", "href")
    assert (
        "Failing since May 13, 2026, commit ccccccc (3 runs)." in page("faq/cases/lamp.html").text
    )
    assert "No earlier run of this series passed it." in faq(site, 2, "never").text
    assert "Failing since" not in faq(site, 1, "never").text


def test_documents_are_ranked_and_marked(site):
    shown = faq(site, 5, "lamp")
    for said in (
        "1 Refunds (2019) ↗ + Added Score 0.91",
        "2 Opening hours ↑ Moved from rank 3",
        "3 Shipping ≠ Edited",
        "Refund policy ↗ − Gone, from rank 1",
    ):
        assert said in shown.text
    assert "https://example.org/2019" in shown.values("a", "href")
    assert '"title"' not in shown.text
    assert "Added" not in faq(site, 2, "lamp").text


def test_errors_and_other_previews_do_not_end_a_streak(site):
    text = run_page(GAPS[4], "c0").text
    assert "Failing since Jan 2, 2026 (2 runs). It last passed on Jan 1, 2026." in text


def test_strips_carry_dates(site):
    assert "✓ May 12 ✕ May 13" in page("faq/cases/lamp.html").text
    assert "May 11 ✓✓✕ May 13" in faq(site, 3, "lamp").text


def test_a_second_try_stays_visible(site):
    text = page("flaky/cases/c0.html").text
    assert "1 pass came only on a second try." in text
    assert "A wrong try" in text
    grid = page("flaky/cases/index.html")
    assert "1/2 Question 0? A wrong try" in grid.text
    assert grid.values("a", "title").count("Passed on a second try") == 1


def test_a_graded_result_says_from_what_it_fell(site):
    assert "In the previous run: Passed, 9/10." in run_page(GRADED[1], "essay").text
    assert "0.9 → 0.4" in run_page(GRADED[1], "free").text


def test_the_guilty_document_is_three_clicks_from_the_front_page(site, tab):
    evalpress, runs = site
    tab.goto((evalpress.root / "public/index.html").as_uri())
    tab.click(f'a[href="faq/runs/{runs[-1]}/index.html"]')
    tab.click("a:text-is('What about lamp?')")
    tab.click("text=is new here")
    assert "within 7 days" in tab.inner_text(":target")


def test_old_results_stay_as_they_are_and_a_warm_build_is_a_cold_one(evalpress):
    runs = retrieval.ingest(evalpress, days=(1, 2))
    store(*(make_run(verdict, day) for day, verdict in enumerate("P" + "F" * 9, 2)))
    evalpress("build")
    old = evalpress.page(f"faq/runs/{runs[1]}/never.html")
    retrieval.ingest(evalpress, days=(3,))
    # The first failure is too far back for the last result's strip, but not for its streak.
    evalpress("remove", "20260103", "--why", "A mistake")
    evalpress("build")
    assert evalpress.page(f"faq/runs/{runs[1]}/never.html") == old
    shutil.rmtree(".evalpress-cache")
    evalpress("build", "--out", "cold")
    assert contents("public") == contents("cold")


def test_a_private_prompt_and_withheld_documents_reach_no_file(evalpress):
    evalpress.write("evalpress.toml", '[[privacy.withhold]]\nfields = ["context"]\n')
    for day, document in ((1, POLICY), (3, HOURS)):
        run = retrieval.run_file(day) | {"cases": [case("lamp", day == 1, document)]}
        evalpress("ingest", evalpress.write("run.json", run))
    evalpress("build")
    everything = b"".join([*contents("public").values(), *contents("runs").values()])
    assert b"The prompt changed" in everything
    for private in (b"Be brief", b"Cite the policy", b"Refund policy", b"Opening hours"):
        assert private not in everything
    printed = evalpress("show", "--case", "lamp").stdout
    assert "The prompt changed" in printed
    assert not re.search("Be brief|Cite the policy|Refund policy|Opening hours", printed)
