"""In a real browser: getting to an answer, filtering, keys, and copying a link."""

import pytest
from playwright.sync_api import expect

from tests.site.reading import project, served
from tests.support import make_run, results, store


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    def run(verdicts, day):
        cases = results(verdicts)
        for n, case in enumerate(cases):
            case.category, case.latency_ms = ("even", "odd")[n % 2], 100 + n
        cases[4].output = "São trinta dias, com a nota fiscal."
        return make_run(cases, day)

    with project(tmp_path_factory) as evalpress:
        _, latest = store(run("PPPFPP", 1), run("PFPFPP", 2))
        long = store(make_run("U" * 510, suite="long"))
        evalpress("build", "--out", "web/team/evals")
        yield evalpress.root / "web", latest, long


@pytest.fixture(params=["from disk", "under a sub-path"])
def base(site, request):
    if request.param == "from disk":
        yield f"{site[0].as_uri()}/team/evals/"
    else:
        with served(site[0]) as address:
            yield f"{address}team/evals/"


@pytest.fixture
def run_url(site, base):
    return f"{base}chat/runs/{site[1].id}/"


def titles(tab):
    return tab.locator(".cases tbody a")


def test_without_scripts_a_failed_answer_is_two_clicks_away(browser, base, run_url):
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(f"{base}index.html")
        tab.get_by_role("link", name="chat", exact=True).click()
        tab.get_by_role("link", name="Question 1?").first.click()
        assert tab.url == f"{run_url}c1.html"
        direct = context.new_page()
        direct.goto(f"{base}chat/latest/c1.html")
        expect(direct.get_by_text("Another answer 1").first).to_be_visible()
        assert direct.url == tab.url
        direct.goto(f"{run_url}index.html")
        expect(titles(direct)).to_have_count(6)
        expect(direct.locator("form")).to_be_hidden()


def test_a_filtered_view_can_be_shared(tab, run_url):
    tab.goto(f"{run_url}index.html")
    tab.select_option("[name=verdict]", "fail")
    expect(titles(tab)).to_have_text(["Question 1?", "Question 3?"])
    tab.select_option("[name=change]", "broken")
    expect(titles(tab)).to_have_text(["Question 1?"])
    shared = tab.url
    tab.goto("about:blank")
    tab.goto(shared)
    expect(titles(tab)).to_have_text(["Question 1?"])
    expect(tab.locator("output")).to_have_text("1 of 6 cases")


def test_search_reaches_the_answers_whatever_their_accents(tab, run_url):
    tab.goto(f"{run_url}index.html")
    tab.keyboard.press("/")
    tab.keyboard.type("SAO nota")
    expect(titles(tab)).to_have_text(["Question 4?"])


def test_a_category_leads_to_its_cases_and_they_can_be_sorted(tab, run_url):
    tab.goto(f"{run_url}index.html")
    tab.get_by_role("link", name="even", exact=True).first.click()
    tab.select_option("[name=sort]", "slowest")
    expect(titles(tab)).to_have_text(["Question 4?", "Question 2?", "Question 0?"])


def test_search_covers_every_page_of_a_long_run(tab, site, base):
    tab.goto(f"{base}long/runs/{site[2].id}/index.html?q=question+509")
    expect(titles(tab)).to_have_text(["Question 509?"])


def test_keys_step_through_the_failures(tab, run_url):
    tab.goto(f"{run_url}index.html")
    tab.keyboard.press("n")
    tab.keyboard.press("Enter")
    tab.wait_for_url(f"{run_url}c1.html")
    tab.keyboard.press("n")
    tab.wait_for_url(f"{run_url}c3.html")
    tab.keyboard.press("p")
    tab.wait_for_url(f"{run_url}c1.html")


def test_the_link_can_be_copied(tab, run_url):
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.goto(f"{run_url}c1.html")
    tab.get_by_role("button", name="Copy link").click()
    expect(tab.get_by_role("button", name="Copied")).to_be_visible()
    assert tab.evaluate("navigator.clipboard.readText()") == f"{run_url}c1.html"
