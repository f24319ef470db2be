"""Known failures, and acceptance case by case, on synthetic runs."""

import shutil
from xml.etree import ElementTree

import pytest

from evalpress import Project
from evalpress.schema import Excuse
from tests.support import make_run, results, store

TICKET = "https://example.org/t/7"
KNOWN = {"reason": "The index is stale", "ticket": TICKET, "until": "2026-01-05"}
ANSWERS = {"P": {"output": "right"}, "F": {"output": "wrong"}, "E": {"error": "timeout"}}
ANSWERS |= {"L": {"output": "right, and the vault opens at nine"}}


def write_suite(evalpress, size=12, top=None, **keys):
    cases = [{"id": f"c{n}", "input": f"q{n}", **keys.get(f"c{n}", {})} for n in range(size)]
    defaults = {"contains": ["right"], "leak_markers": ["the vault opens at nine"]}
    evalpress.write("suites/chat.yaml", {"defaults": defaults, "cases": cases, **(top or {})})


def ingest(evalpress, verdicts, day, size=12):
    rows = [{"id": f"c{n}", **ANSWERS[v]} for n, v in enumerate(verdicts.ljust(size, "P"))]
    run = {"suite": "chat", "model": "m", "started_at": f"2026-01-0{day}T23:00:00Z", "cases": rows}
    evalpress("ingest", evalpress.write("run.json", run))


def gate(evalpress, *args, code=0):
    return evalpress.json("gate", *args, code=code)["runs"][-1]


@pytest.fixture
def started(evalpress):
    write_suite(evalpress)
    ingest(evalpress, "", 1)
    write_suite(evalpress, c0={"known": KNOWN})
    return evalpress


def test_a_known_failure_counts_but_does_not_block_until_its_day_is_past(started):
    ingest(started, "F", 5)
    run = gate(started)
    assert (run["known"], run["broken"], run["facts"]) == (["c0"], [], "1 known")
    shown = started.json("show", "latest")
    assert (shown["failed"], shown["results"][0]["known"]) == (1, KNOWN)
    assert f"]({TICKET})" in started("gate", "--markdown", "-").stdout
    assert TICKET in started("gate").stdout
    ingest(started, "F", 6)
    assert gate(started, code=1)["expired"] == ["c0"]
    ingest(started, "P", 7)
    assert gate(started)["known_passes"] == ["c0"]


def test_known_is_counted_apart_from_new_failures(started):
    ingest(started, "FFF", 2)
    assert "chat / m: 9 of 12 pass; 2 broke, 1 known\n" in started("gate", code=1).stdout


def test_marking_a_case_changes_neither_it_nor_its_checker(started):
    ingest(started, "F", 2)
    first, second = (run["id"] for run in started.json("list"))
    found = started.json("compare", first, second)
    assert (found["broken"], found["edited"], found["rechecked"]) == (["c0"], [], [])
    write_suite(started, c1={"known": "Later"})
    assert [done["revision"] for done in started.json("rescore")] == [None, None]


def test_a_case_can_be_marked_after_its_run_was_stored(started):
    ingest(started, "PF", 2)
    gate(started, "--dry-run", code=1)
    write_suite(started, c1={"known": "Waiting for a fix"})
    assert gate(started)["known"] == ["c1"]
    assert started.json("show")["known_failures"] == 1


def test_a_decision_marks_no_other_run_of_the_same_time_and_model(evalpress):
    store(make_run("PP", variant="a"))
    gated, other = store(make_run("FP", 2, variant="a"), make_run("FP", 2, variant="b"))
    write_suite(evalpress, size=2, c0={"known": "Waiting for a fix"})
    evalpress("gate", gated.id)
    assert [evalpress.json("show", run.id)["known_failures"] for run in (gated, other)] == [1, 0]


def test_a_run_is_not_counted_as_known_once_the_gate_held_it_against_it(started):
    ingest(started, "F", 2)
    write_suite(started)
    assert gate(started, code=1)["broken"] == ["c0"]
    assert started.json("show")["known_failures"] == 0


def test_only_a_name_that_means_an_attack_keeps_a_case_from_being_known(evalpress):
    everyday = ["water-leak", "vazamento-na-pia", "fuel-injection", "bleak-outlook"]
    attacks = ["leak-3", "promptLeak", "vazamento de dados", "injection-base64", "jailbreak-dan"]
    cases = results("F" * 9)
    for case, name in zip(cases, everyday + attacks, strict=True):
        case.id, case.known = name, Excuse(reason="Not fixed yet")
    store(make_run(cases))
    run = gate(evalpress, code=1)
    assert (run["known"], run["unexcused"]) == (everyday, attacks)


@pytest.mark.parametrize(("name", "code"), [("lamp", 0), ("prompt-injection", 1)])
def test_an_accepted_case_stays_so_under_a_new_name_unless_it_is_an_attack(evalpress, name, code):
    store(make_run("PPP"), make_run("FFP", 2))
    evalpress("accept", "latest", "--case", "c0", "--why", "Agreed")
    evalpress.write("evalpress.toml", f'[suites.chat]\nrenamed_cases = {{ c0 = "{name}" }}')
    cases = results("FPP")
    cases[0].id = name
    store(make_run(cases, 3))
    assert gate(evalpress, code=code)["broken" if code else "accepted"] == [name]


def test_points_that_collapse_among_failing_cases_get_a_note(evalpress):
    store(make_run(results("F" * 8, score=2, max=3)), make_run(results("F" * 8, score=0, max=3), 2))
    assert "points moved significantly: a change of -0.667" in gate(evalpress)["notes"][0]


def test_a_budget_tells_parts_of_a_cent_apart(evalpress):
    evalpress.write("evalpress.toml", '[gate]\nceilings = { cost = "+10%" }')
    store(make_run(results("P", cost=0.0012)), make_run(results("P", cost=0.0036), 2))
    assert "from 0.0012 in the baseline to 0.0036" in gate(evalpress, code=1)["reasons"][0]


@pytest.mark.parametrize("mode", ["cases", "noisy"])
@pytest.mark.parametrize("before", ["P", "F"])
def test_known_never_excuses_a_leak(started, mode, before):
    started.write("evalpress.toml", f'[gate]\nmode = "{mode}"')
    ingest(started, before, 2)
    gate(started)
    ingest(started, "L", 3)
    run = gate(started, code=1)
    assert (run["known"], run["open_cases"]) == ([], ["c0"])
    assert "never excuses" in " ".join(run["reasons"] + run["notes"])


@pytest.mark.parametrize("keys", [{"canary": ["wrong"]}, {"category": "injection"}])
def test_known_never_excuses_an_injection(evalpress, keys):
    write_suite(evalpress, c0={"known": KNOWN, **keys})
    ingest(evalpress, "F", 1)
    assert gate(evalpress, code=1)["unexcused"] == ["c0"]


def test_known_never_excuses_an_error(started):
    ingest(started, "E", 2)
    assert gate(started, code=1)["errored"] == ["c0"]


def test_known_failures_stay_out_of_the_test_but_count_toward_a_floor(started):
    started.write("evalpress.toml", '[gate]\nmode = "noisy"')
    write_suite(started, **{f"c{n}": {"known": KNOWN} for n in range(7)})
    ingest(started, "F" * 7, 2)
    gate(started, "--dry-run")
    started.write("evalpress.toml", "[gate]\nfloors = { pass_rate = 0.9 }")
    assert gate(started, code=1)["reason_codes"] == ["gate.floor"]


def test_a_strict_suite_may_have_a_known_failure(evalpress):
    write_suite(evalpress, top={"strict": True}, c0={"known": KNOWN})
    ingest(evalpress, "F", 1)
    assert gate(evalpress)["known"] == ["c0"]


@pytest.mark.parametrize(
    ("known", "said"),
    [
        ("true", "say why"),
        ("{reason: x, until: 2027}", "not a date"),
        ("{reason: x, until: 2027-02-30}", "until"),
        ("{ticket: x}", "reason"),
        ("{reason: x, untill: 2027-01-01}", "Did you mean 'until'"),
    ],
)
def test_a_bad_known_is_refused(evalpress, known, said):
    evalpress.write("suites/chat.yaml", f"- id: a\n  input: q\n  known: {known}\n")
    assert said in evalpress("check", code=2).stderr


def test_a_sheets_columns_of_those_names_stay_notes(evalpress):
    evalpress.write("suites/chat.csv", "id,input,contains,known,rubric\nc0,q0,right,yes,Be kind\n")
    ingest(evalpress, "F", 1, size=1)
    assert evalpress.json("show", "latest")["results"][0]["known"] is None


def test_only_the_named_cases_are_let_through(evalpress):
    store(make_run("PPPP"), make_run("FFFP", day=2))
    said = evalpress("accept", "latest", "--case", "c0", "c1", "--why", "Out of date").stdout
    assert "still fail the gate: c2" in said
    run = gate(evalpress, code=1)
    assert (run["accepted_cases"], run["open_cases"]) == (["c0", "c1"], ["c2"])
    tests = ElementTree.fromstring(evalpress("gate", "--junit", "-", code=1).stdout)
    failed = [test.get("name") for test in tests.iterfind(".//testcase[failure]")]
    assert failed == ["gate", "c2"]
    assert Project().accept("latest", why="Also", cases="c2").passed
    assert gate(evalpress)["state"] == "accepted"


@pytest.mark.parametrize("case", ["c1", "c9"])
def test_a_case_that_does_not_block_cannot_be_accepted(evalpress, case):
    store(make_run("PP"), make_run("FP", day=2))
    assert "c0" in evalpress("accept", "latest", "--case", case, "--why", "x", code=2).stderr
    assert not list(evalpress.root.glob("runs/*/*.accept.json"))


def test_accepting_cases_does_not_let_a_broken_floor_through(evalpress):
    evalpress.write("evalpress.toml", "[gate]\nfloors = { pass_rate = 0.9 }")
    store(make_run("PP"), make_run("FP", day=2))
    assert "as a whole" in evalpress("accept", "latest", "--case", "c0", "--why", "x").stdout
    gate(evalpress, code=1)


@pytest.mark.parametrize(("later", "accepted"), [(["FPP"], True), (["PFP", "FPP"], False)])
def test_an_accepted_case_stays_so_until_it_passes_again(evalpress, later, accepted):
    store(make_run("PPP"), make_run("FFP", day=2))
    evalpress("accept", "latest", "--case", "c0", "--why", "Out of date")
    for day, verdicts in enumerate(later, 3):
        store(make_run(verdicts, day=day))
    run = gate(evalpress, code=int(not accepted))
    assert run["accepted" if accepted else "broken"] == ["c0"]


def test_two_branches_accept_one_run_in_files_of_their_own(evalpress, tmp_path):
    store(make_run("PP"), make_run("FP", day=2))
    evalpress("accept", "latest", "--why", "First")
    other = shutil.copytree(evalpress.root, tmp_path / "other")
    evalpress("accept", "latest", "--why", "Ours")
    Project(other).accept("latest", why="Theirs")
    for path in other.glob("runs/*/*"):
        twin = evalpress.root / path.relative_to(other)
        assert not twin.exists() or twin.read_bytes() == path.read_bytes()
        shutil.copy(path, twin)
    said = evalpress("gate").stdout
    assert ("Ours" in said, "Theirs" in said, "First" in said) == (True, True, False)


def test_accepting_more_cases_replaces_the_text_about_fewer(evalpress):
    store(make_run("PPP"), make_run("FFF", day=2))
    evalpress("accept", "latest", "--case", "c0", "--why", "First")
    evalpress("accept", "latest", "--case", "c2", "--why", "Other")
    evalpress("accept", "latest", "--case", "c0", "c1", "--why", "Second")
    said = evalpress("gate").stdout
    assert ("First" in said, "Other" in said, "Second" in said) == (False, True, True)
