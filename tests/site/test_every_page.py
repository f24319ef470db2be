"""What holds for every kind of page. Portuguese has the longer words, so it is the harder test."""

import re

import pytest

from tests.site.messages import CATALOGUES, read
from tests.site.reading import Page, project, served
from tests.site.showcase import build_showcase
from tests.support import REPO

AXE = REPO / ".tools/node_modules/axe-core/axe.min.js"
# `preload` would fetch the stylesheet, which the pages' policy forbids to scripts.
VIOLATIONS = """async () => (await axe.run({preload: false, resultTypes: ["violations"]}))
  .violations.map(found => `${found.id}: ${found.nodes[0].html}`)"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with project(tmp_path_factory) as evalpress:
        pages = build_showcase(evalpress, "pt-BR")
    with served(evalpress.root / "public") as base:
        yield evalpress.root, base, pages


def visit(tab, site):
    for url in site[2]:
        assert tab.goto(site[1] + url).ok, url
        yield url


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 360)])
def test_axe_finds_no_violation(tab, site, scheme, width):
    if not AXE.exists():
        pytest.skip("axe-core is not installed: `make tools` needs npm")
    tab.emulate_media(color_scheme=scheme)
    tab.set_viewport_size({"width": width, "height": 800})
    tab.add_init_script(path=AXE)
    assert {url: found for url in visit(tab, site) if (found := tab.evaluate(VIOLATIONS))} == {}


def test_no_page_scrolls_sideways_or_asks_another_host(tab, site):
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    tab.set_viewport_size({"width": 360, "height": 800})
    width = """() => {
      for (const folded of document.querySelectorAll("details")) folded.open = true;
      return document.documentElement.scrollWidth;
    }"""
    assert [url for url in visit(tab, site) if tab.evaluate(width) > 360] == []
    assert [url for url in asked if not url.startswith(site[1])] == []


def test_an_answer_takes_the_direction_of_its_own_script(tab, site):
    tab.goto(site[1] + next(url for url in site[2] if url.endswith("/caso-1.html")))
    direction = "element => getComputedStyle(element).direction"
    assert tab.get_by_text("يمكن").first.evaluate(direction) == "rtl"
    assert tab.locator("h1").evaluate(direction) == "ltr"


def test_a_printed_page_drops_the_controls_and_keeps_the_cases(tab, site):
    tab.goto(site[1] + next(url for url in site[2] if "?verdict" in url))
    assert tab.locator("[name=q]").is_visible()
    tab.emulate_media(media="print", color_scheme="dark")
    assert not tab.locator("[name=q]").is_visible()
    assert tab.locator(".cases").is_visible()
    assert tab.evaluate("getComputedStyle(document.body).color") == "rgb(28, 31, 36)"


def words(texts):
    return set(re.findall(r"\b[^\W\d]{2,}\b", re.sub(r"%\(\w+\)s", "", str(texts)).lower()))


def test_no_english_is_left(site):
    messages = [m for m in read(next(p for p in CATALOGUES if p.stem == "pt_BR")) if m.id]
    english = words([m.id for m in messages]) - words([m.string for m in messages])
    english -= {"similarity", "accuracy", "us"}  # names of metrics, and US$
    english -= {"true"}  # in the answers that are JSON
    assert {"the", "passed", "run"} <= english
    for path in (site[0] / "public").rglob("*.html"):
        shown = Page(path)
        hidden = [a.get(key) for _, a in shown.tags for key in ("title", "aria-label")]
        text = re.sub(r"\S+\|\S+|{\w+}", "", shown.text)  # signatures, and a script's blanks
        assert words([text, *filter(None, hidden)]) & english == set(), path
