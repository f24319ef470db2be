"""The one reader of the history, and its cache."""

import hashlib
import os
import time
from pathlib import Path

import pytest

from evalpress.analysis.summary import summarise
from evalpress.catalog import Catalog
from evalpress.config import Config
from evalpress.history import RunFile
from evalpress.resources import ProjectDir
from evalpress.schema import Choice, Ratio
from tests.support import make_run, results, store

CASES = results(
    "PFES",
    metrics={"grade": 0.1 + 0.2},
    ratios={"precision": Ratio(part=1, whole=3)},
    choice=Choice(expected="A"),
    latency_ms=12.5,
    input_tokens=3,
)


@pytest.fixture
def parsed(monkeypatch):
    """The ids of the run files that were parsed."""
    ids, load = [], RunFile.load
    monkeypatch.setattr(RunFile, "load", lambda file, *a: ids.append(file.id) or load(file, *a))
    return ids


def everything():
    catalog = Catalog(ProjectDir())
    return [
        (s.run, s.counts, s.measures, s.usage, s.outcomes, list(catalog.results(s)))
        for s in catalog.summaries
    ]


def test_the_cache_gives_back_what_was_summarised(evalpress):
    run = store(make_run(CASES))
    made = summarise(run, Config())
    wanted = [(made.run, made.counts, made.measures, made.usage, made.outcomes, run.cases)]
    assert everything() == wanted
    assert everything() == wanted


def test_listing_parses_only_new_runs(evalpress, parsed):
    store(*(make_run("PF", day) for day in range(1, 6)))
    evalpress("list")
    newest = store(make_run("PP", 9))
    parsed.clear()
    assert len(evalpress.json("list")) == 6
    evalpress("compare", "20260101", "20260102")
    assert parsed == [newest.id]


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:20], lambda data: data.replace(b"1", b"7")],
    ids=["emptied", "cut", "altered"],
)
def test_a_damaged_cache_is_made_again(evalpress, damage):
    store(make_run(CASES))
    wanted = everything()
    for path in Path(".evalpress-cache/runs").iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert everything() == wanted


def test_a_change_of_config_is_seen(evalpress):
    store(make_run("P"))
    evalpress("list")
    evalpress.write("evalpress.toml", '[history.renamed_models]\nm1 = "new"')
    assert [run["model"] for run in evalpress.json("list")] == ["new"]


def test_a_project_where_no_cache_can_be_written_is_still_read(evalpress):
    run = store(make_run(CASES))
    Path(".evalpress-cache").rename("elsewhere")
    Path(".evalpress-cache").write_text("in the way")
    assert everything()[0][-1] == run.cases


def test_a_settled_run_is_read_again_only_if_its_file_was_touched(evalpress, monkeypatch):
    monkeypatch.setattr("evalpress.history.hashes._FINE_TICK_NS", 0)
    hashed, file_digest = [], hashlib.file_digest
    monkeypatch.setattr(hashlib, "file_digest", lambda *a: hashed.append(a) or file_digest(*a))
    run, _ = store(make_run("P", commit="aaa"), make_run("P", 2))
    evalpress("list")
    evalpress("list")
    assert len(hashed) == 2

    path = Path(f"runs/chat/{run.id}.json")
    before = path.stat()
    time.sleep(0.02)  # a tick of the file system's clock
    path.write_bytes(path.read_bytes().replace(b'"aaa"', b'"bbb"'))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert evalpress.json("list")[0]["commit"] == "bbb"
    assert len(hashed) == 3


def test_a_new_file_is_read_again_if_its_clock_gives_only_whole_seconds(evalpress, monkeypatch):
    monkeypatch.setattr("evalpress.history.hashes._FINE_TICK_NS", 0)
    monkeypatch.setattr("evalpress.history.hashes._COARSE_TICK_NS", 3600 * 10**9)
    hashed, file_digest = [], hashlib.file_digest
    monkeypatch.setattr(hashlib, "file_digest", lambda *a: hashed.append(a) or file_digest(*a))
    os.utime(f"runs/chat/{store(make_run('P')).id}.json", (1000, 1000))
    evalpress("list")
    evalpress("list")
    assert len(hashed) == 2


def test_a_case_is_followed_without_loading_runs_that_have_the_same_cases(evalpress):
    store(*(make_run(verdicts, day) for day, verdicts in enumerate(["PF", "FP", "S", "PP"], 1)))
    store(make_run(results("FP", flaky=True)[::-1], 5))
    timeline = Catalog(ProjectDir()).suites["chat"]
    assert list(timeline.verdicts("c0").values()) == ["pass", "fail", "skipped", "pass", "fail"]
    assert list(timeline.verdicts("c1").values()) == ["fail", "pass", "pass", "flaky"]
    assert timeline.verdict(timeline.runs[2], "c1") is None
    assert ["outcomes" in vars(run) for run in timeline.runs] == [False, False, True, False, True]


def test_a_prefix_that_only_one_runs_scorings_share_names_the_newest(evalpress):
    first = store(make_run("P"))
    revision = store(make_run("F", supersedes=first.id))
    assert evalpress.json("show", "20260101")["id"] == revision.id
    store(make_run("P", model="m2"))
    assert "starts the ids of 3 runs" in evalpress("show", "20260101", code=2).stderr


def test_what_a_later_side_file_says_is_not_cached_for_the_run_without_it(evalpress):
    store(make_run(results("PP", context=["Old"])), make_run(results("PF", context=["New"]), 2))
    evalpress.write("suites/chat.yaml", "- {id: c1, input: 'Question 1?', known: {reason: Stale}}")
    wanted = everything()
    for entry in Path(".evalpress-cache/runs").glob("*.results"):
        entry.unlink()  # as in a project that was listed and never built

    # The gate stores its decision, and then reads the results to say what differs.
    assert evalpress.json("gate")["runs"][0]["known"] == ["c1"]
    for decision in Path("runs/chat").glob("*.gate.json"):
        decision.unlink()
    assert everything() == wanted
