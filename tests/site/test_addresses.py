"""A link never dies."""

import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from evalpress.schema import Result, slug
from tests.site.reading import contents, page, run_page
from tests.support import make_run, results, store


def lasting():
    """Pair pages and the later pages of lists show today's state; scripts' data is no page."""
    return {
        name
        for name in contents("public")
        if not name.startswith("assets/") and not name.endswith(".js") and name.count(".") == 1
        if not ("/models/" in name and name.count("/") > 2)
    }


@given(st.lists(st.text(min_size=1) | st.sampled_from(["index", "CON", "a-b", "A b"]), unique=True))
def test_path_parts_are_short_plain_and_distinct(names):
    parts = [slug(name) for name in names]
    assert len(set(parts)) == len(names)
    for part in parts:
        assert len(part) <= 48
        assert set(part) <= set("abcdefghijklmnopqrstuvwxyz0123456789-_")
        assert part not in ("index", "con")


def test_removing_runs_withdraws_their_addresses(evalpress):
    secret = [*results("PF"), Result(id="only-here", status="fail", output="a leaked secret")]
    first, second = store(make_run(secret), make_run("PP", 2))
    evalpress("build")
    published = lasting()
    for folder in ("public", ".evalpress-cache"):
        assert any(b"a leaked secret" in data for data in contents(folder).values()), folder
    evalpress("remove", first.id, "--why", "It leaked.")
    evalpress("build")
    assert published <= lasting()
    assert "withdrawn" in run_page(first, "only-here").text
    assert "It leaked." in run_page(first).text
    assert not any(b"a leaked secret" in data for data in contents("public").values())
    assert not any(b"a leaked secret" in data for data in contents(".evalpress-cache").values())
    evalpress("remove", second.id)
    evalpress("build")
    assert published <= lasting()
    assert "withdrawn" in page("chat/index.html").text


def test_renames_join_the_history_and_keep_old_addresses(evalpress):
    old = store(make_run("PF", model="alpha"))
    evalpress("build")
    published = lasting()
    cases = results("PP")
    cases[1].id = "refund"
    new = store(make_run(cases, 2, model="beta"))
    evalpress.write(
        "evalpress.toml",
        '[history.renamed_models]\nalpha = "beta"\n[suites.chat.renamed_cases]\nc1 = "refund"',
    )
    evalpress("build")
    assert published <= lasting()
    assert "1 case fixed" in run_page(new).text
    assert "It passed 1 of 2 times." in page("chat/cases/refund.html").text
    assert page("chat/cases/c1.html").values("a", "href") == ["refund.html"]
    assert "../../cases/refund.html" in run_page(old, "c1").values("a", "href")
    assert page("chat/latest/c1.html").values("a", "href") == [f"../runs/{new.id}/refund.html"]


def test_grouping_applies_from_its_date_on_and_moves_nothing(evalpress):
    old = store(make_run("PF" * 10))
    evalpress("build")
    published = lasting()
    new = store(make_run("FF" * 10, 9))  # an answer that passes reads the same as the expected one
    evalpress.write("evalpress.toml", "[suites.chat]\ngrouped = { 2026-01-05 = 2 }")
    evalpress("build")
    assert published <= lasting()
    assert len(list(Path("public/chat/runs", old.id).glob("*.html"))) == 21
    assert len(list(Path("public/chat/runs", new.id).glob("*.html"))) == 3
    for result in evalpress.json("show", new.id)["results"]:
        address, _, anchor = result["url"].partition("#")
        assert anchor in page(address).values("article", "id")
        article = page(address).html.partition(f'id="{anchor}"')[2].partition("</article>")[0]
        assert re.search(rf"{result['output']}\b", article)


def test_long_lists_are_paged_and_a_huge_answer_is_cut(evalpress):
    cases = results("U" * 520)
    cases[0].output = "**a** [b](" * 100_000 + "THE END"
    run = store(make_run(cases))
    evalpress("build")
    first, second = run_page(run), run_page(run, "index.2")
    assert "c519.html" not in first.values("a", "href")
    assert "c519.html" in second.values("a", "href")
    huge = run_page(run, "c0")
    assert len(huge.html) < 150_000
    assert "c0.txt" in huge.values("a", "href")
    assert Path("public/chat/runs", run.id, "c0.txt").read_text("utf-8").endswith("THE END")
