"""What a build promises: the same bytes, warm or cold, and never a half-made site."""

import os
import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import jinja2
import pytest

from evalpress import Project
from evalpress.resources import BUNDLED
from evalpress.site.compiler import LeanGenerator
from evalpress.site.text.excerpt import escaped
from tests.site.reading import contents, page
from tests.support import make_run, results, store

BUILD = [sys.executable, "-m", "evalpress", "build"]


def rendered(outcome):
    return int(re.search(r"\(([\d,]+) rendered", outcome.stderr)[1].replace(",", ""))


def cold(evalpress):
    """The same project, built elsewhere with no run or page remembered."""
    copy = evalpress.root.with_name("copy")
    shutil.rmtree(copy, ignore_errors=True)
    left_out = shutil.ignore_patterns("public", ".evalpress-cache")
    shutil.copytree(evalpress.root, copy, ignore=left_out)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(copy)
        evalpress("build")
    return contents(copy / "public")


def test_an_empty_history_says_how_to_add_a_run(evalpress):
    evalpress("build")
    assert "evalpress ingest results.json" in page("index.html").text


def test_the_same_history_gives_the_same_bytes_on_any_machine(evalpress, monkeypatch):
    store(make_run("PFE"), make_run("PPF", day=2), make_run("FPF", day=2, model="m2"))
    for out, seed, zone, locale in (("a", "1", "UTC", "C"), ("b", "2", "Asia/Tokyo", "C.UTF-8")):
        for name, value in (("PYTHONHASHSEED", seed), ("TZ", zone), ("LC_ALL", locale)):
            monkeypatch.setenv(name, value)
        subprocess.run([*BUILD, "--out", out], check=True)
        shutil.rmtree(".evalpress-cache")
    assert contents("a") == contents("b")
    assert len(contents("a")) > 30


@pytest.mark.parametrize("seed", [0, 1])
def test_a_warm_build_gives_the_bytes_of_a_cold_one(evalpress, seed):
    rng = random.Random(seed)

    def add(day, model="m1", **fields):
        return store(make_run("".join(rng.choices("PPFE", k=5)), day, model=model, **fields))

    first, second, third = (
        store(make_run(v, day)) for day, v in ((2, "PPF"), (4, "PFP"), (6, "F"))
    )
    footer = '{% extends "evalpress/base.html" %}{% block footer %}Ours{% endblock %}'
    config = '[site]\ntitle = "T"\n[suites.chat.renamed_cases]\nc0 = "first"'
    changes = [
        lambda: add(9),
        lambda: add(3),  # between two that are published
        lambda: add(7, model="m2"),
        lambda: add(8, branch="draft"),
        lambda: evalpress.write("templates/base.html", footer),
        lambda: evalpress.write("evalpress.toml", config),
        lambda: evalpress.write(f"runs/chat/{first.id}.md", "A *note*."),
        lambda: evalpress.write("suites/chat.md", "What this suite is for."),
        lambda: evalpress.write("site_src/about.md", "# About\nUs."),
        lambda: evalpress("remove", second.id),
        lambda: evalpress("accept", third.id, "--why", "Known."),
        lambda: Path("public/chat/cases/c1.html").write_text("meddled with"),
    ]
    rng.shuffle(changes)
    evalpress("build")
    for step in range(0, len(changes), 2):
        for change in changes[step : step + 2]:
            change()
        evalpress("build")
        assert contents("public") == cold(evalpress)


def test_a_new_run_leaves_the_pages_of_earlier_ones_alone(evalpress):
    old = store(*(make_run("PF" * 10, day) for day in (1, 2, 3)))
    everything = rendered(evalpress("build"))
    assert rendered(evalpress("build")) == 0
    pages = [path for run in old for path in Path("public/chat/runs", run.id).iterdir()]
    before = [path.stat().st_mtime_ns for path in pages]
    store(make_run("PP" * 10, 4))
    assert rendered(evalpress("build")) < everything - 40
    assert [path.stat().st_mtime_ns for path in pages] == before


def test_a_new_version_renders_everything_again(evalpress, monkeypatch):
    store(make_run("PF"))
    everything = rendered(evalpress("build"))
    monkeypatch.setattr("jinja2.__version__", "99")
    assert rendered(evalpress("build")) == everything


def test_the_cache_is_disposable(evalpress):
    store(make_run("PF"), make_run("PP", 2))
    subprocess.run(BUILD, check=True)  # in a process of its own, which shares no cache
    site = contents("public")
    for path in Path(".evalpress-cache").rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    subprocess.run(BUILD, check=True)
    assert contents("public") == site


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("runs/chat/20260301-120000-m1-00000000.json", "{", "20260301-120000-m1-00000000.json"),
        ("runs/chat/20260301-120000-m1-00000000.json", {"format_version": 99}, "Upgrade"),
        ("templates/result.html", "{{ no_such_thing }}", "result.html"),
        ("templates/home.html", "\n{% if %}", "line 2"),
        ("site_src/about.md", "[gone](nowhere.html) [lost](index.html#lost)", "index.html#lost"),
        ("site_src/method.md", "Ours", "two pages have the address method.html"),
        ("evalpress.toml", '[site]\ntitel = "x"', "title"),
        ("evalpress.toml", '[site]\nlogo = "none.png"', "site.logo"),
        ("evalpress.toml", '[site]\nlanguage = "xx"', "site.language"),
    ],
)
def test_a_failed_build_leaves_the_last_site_whole(evalpress, name, content, complaint):
    store(make_run("U"))
    evalpress("build")
    site = contents("public")
    store(make_run("UU", suite="other"))
    evalpress.write(name, content)
    assert complaint in evalpress("build", code=2).stderr
    assert contents("public") == site


def test_a_build_removes_only_what_it_wrote(evalpress):
    evalpress.write("site_src/about.md", "# About")
    theirs = evalpress.write("web/evals/notes/theirs.txt", "theirs")
    evalpress("build", "--out", "web/evals")
    assert Path("web/evals/about.html").exists()
    Path("site_src/about.md").unlink()
    shutil.rmtree(".evalpress-cache")
    evalpress("build", "--out", "web/evals")
    assert not Path("web/evals/about.html").exists()
    assert theirs.read_text() == "theirs"


def test_a_build_never_replaces_another_sites_file(evalpress):
    evalpress.write("web/index.html", "theirs")
    assert "did not write this" in evalpress("build", "--out", "web", code=2).stderr
    assert contents("web") == {"index.html": b"theirs"}


@pytest.mark.parametrize("out", [".", "..", "runs", "runs/site", "templates", "suites/x"])
def test_an_output_folder_may_not_hold_the_inputs(evalpress, out):
    store(make_run("P"))
    history = contents("runs")
    assert "inputs" in evalpress("build", "--out", out, code=2).stderr
    assert contents("runs") == history


def test_the_build_warns_before_the_hosts_cap(evalpress, monkeypatch):
    store(make_run(results("U" * 30)))
    evalpress.write("evalpress.toml", '[site]\nhost = "cloudflare"')
    assert "warning" not in evalpress("build").stderr.lower()
    monkeypatch.setattr("evalpress.site.build.caps._CAPS", {"cloudflare": {"files": 100}})
    said = evalpress("build").stderr
    assert "warning" in said.lower()
    assert "over the cap of 100 on cloudflare. Move to a host without this cap" in said
    assert "the next run may not fit" in said


@pytest.mark.parametrize("unit", ["files", "bytes"])
@pytest.mark.parametrize("config", ["", "[suites.chat]\ngrouped = { 2026-01-01 = 2 }"])
def test_the_runs_that_are_said_to_fit_about_fill_the_cap(evalpress, monkeypatch, unit, config):
    def used():
        report = Project().build(in_process=True)
        return report, report.files if unit == "files" else report.size

    evalpress.write("evalpress.toml", f'[site]\nhost = "cloudflare"\n{config}')
    store(*(make_run("PPPF" * 5, day) for day in range(1, 13)))
    _, before = used()
    caps = {"cloudflare": {unit: 2 * before}}
    monkeypatch.setattr("evalpress.site.build.caps._CAPS", caps)
    room = used()[0].room
    assert f"about {room.runs} more runs fit under the cap of" in evalpress("build").stderr
    store(*(make_run("PPPF" * 5, 13 + day) for day in range(room.runs)))
    assert 0.75 * before < used()[1] - before < 1.05 * before


def test_no_room_is_stated_without_a_cap_on_the_whole_site(evalpress):
    store(make_run("PF"))
    assert Project().build(in_process=True).room is None
    evalpress.write("evalpress.toml", '[site]\nhost = "netlify"')
    assert Project().build(in_process=True).room is None


def test_a_build_prunes_only_what_is_old_and_can_be_made_again(evalpress):
    names = [
        f"{folder}/old" for folder in ("judge", "bertscore", "builds", "journals", "conflicts")
    ]
    for name in names:
        os.utime(evalpress.write(f".evalpress-cache/{name}", "x"), (0, time.time() - 91 * 86400))
    os.utime(evalpress.write(".evalpress-cache/judge/new", "x"), (0, time.time() - 89 * 86400))
    evalpress("build")
    left = [name for name in (*names, "judge/new") if Path(".evalpress-cache", name).exists()]
    assert left == ["journals/old", "conflicts/old", "judge/new"]


def test_cached_templates_keep_no_language(evalpress):
    store(make_run("F"))
    evalpress.write("templates/home.html", '{{ "pass"|status }} {{ 0.5|number ~ "!" }}')
    evalpress("build")
    assert page("index.html").text == "Passed 0.5!"
    evalpress.write("evalpress.toml", '[site]\nlanguage = "pt-BR"')
    evalpress("build")
    assert page("index.html").text == "Aprovado 0,5!"


def test_ingest_can_build_at_once(evalpress):
    evalpress.write("a.json", {"suite": "chat", "cases": [{"id": "a", "passed": True}]})
    evalpress.write("b.json", "{")
    assert "--dry-run" in evalpress("ingest", "a.json", "--build", "--dry-run", code=2).stderr
    evalpress("ingest", "a.json", "b.json", "--build", code=2)
    assert not Path("public").exists()
    said = subprocess.run([*BUILD[:-1], "ingest", "a.json", "--build"], capture_output=True).stderr
    assert b"from 1 run" in said
    assert contents("public") == cold(evalpress)


def test_a_cut_template_cache_is_made_again(evalpress):
    store(make_run("PF"))
    subprocess.run(BUILD, check=True)
    site = contents("public")
    for path in Path(".evalpress-cache/templates").iterdir():
        path.write_bytes(path.read_bytes()[:20])
    shutil.rmtree("public")
    subprocess.run(BUILD, check=True)
    assert contents("public") == site


def test_a_site_restored_without_dot_files_still_drops_a_removed_run(evalpress):
    store(make_run("P"), make_run(results("F", name="PRIVATE"), 2))
    evalpress("build")
    theirs = evalpress.write("public/chat/theirs.html", "theirs")
    Path("public/.evalpress-files").unlink()
    evalpress("remove", "latest")
    evalpress("build")
    assert not any(b"PRIVATE" in data for data in contents("public").values())
    assert theirs.exists()


def test_at_every_step_of_publishing_each_page_has_its_stylesheet(evalpress, monkeypatch):
    store(make_run("PF"))
    evalpress("build")
    evalpress.write("site_src/x.css", "a{color:red}")
    replace, steps = os.replace, []

    def watched(source, target):
        replace(source, target)
        if str(target).startswith("public"):
            site = contents("public")
            pages = b"".join(data for name, data in site.items() if name.endswith(".html"))
            wanted = set(re.findall(rb"assets/site[^\"]*css", pages))
            scratch = [path.name for path in Path("public").rglob(".*") if path.name != ".nojekyll"]
            steps.append(({name.decode() for name in wanted} - site.keys(), scratch))

    monkeypatch.setattr(os, "replace", watched)
    evalpress("build")
    assert len(steps) > 5
    assert steps == [(set(), [".evalpress-files"])] * len(steps)


def test_spawned_workers_build_what_forked_ones_do(evalpress, monkeypatch):
    store(make_run("PF"), make_run("PP", 2))
    Project().build("forked", in_process=True)
    monkeypatch.setattr("evalpress.site.build.workers._START_METHOD", "spawn")
    shutil.rmtree(".evalpress-cache")
    Project().build("spawned", in_process=True)
    assert contents("spawned") == contents("forked")


def test_the_lean_compiler_agrees_with_jinja_and_still_takes_effect():
    """It overrides methods of Jinja's code generator, which a new Jinja may rename or change."""
    source = """
        {% macro row(x, end="!") %}{{ x.real }}{{ end }}{{ caller() if caller }}{% endmacro %}
        {{ text if text }} {{ text if not text }}
        {{ text }} {{ text|safe }} {{ text.upper() }} {{ row(1, end=text) }} {{ row(*[2]) }}
        {% call row(3) %}{{ text }}{% endcall %}
        {% for n in range(2) %}{{ loop.index }}{{ loop.cycle("a", text) }}{% endfor %}"""
    pages, calls = [], []
    for generator in (jinja2.compiler.CodeGenerator, LeanGenerator):
        env, file = jinja2.Environment(autoescape=True), str(BUNDLED / "templates" / "x.html")
        env.code_generator_class = generator
        template = jinja2.Template.from_code(env, env.compile(source, "x.html", file), env.globals)
        pages.append(template.render(text="<a & 'b'>"))
        code = env.compile("{{ a.b(c) }}", "x.html", file, raw=True)
        calls.append(["environment.getattr(" in code, "context.call(" in code])
    assert pages[0] == pages[1]
    assert calls == [[True, True], [False, False]]
    assert template.root_render_func.__globals__["escape"] is escaped
