"""The gate through the command line, on synthetic runs."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from evalpress.history import History
from evalpress.resources import ProjectDir
from evalpress.schema import Check, Ratio, Scorer
from tests.support import make_run, results, store


def gate(evalpress, *args, code=0):
    [run] = evalpress.json("gate", *args, code=code)["runs"]
    return run


def changed(verdicts, index, **fields):
    cases = results(verdicts)
    cases[index] = cases[index].model_copy(update=fields)
    return cases


def graded(values, key="rougeL"):
    cases = results("U" * len(values))
    for case, value in zip(cases, values, strict=True):
        case.metrics = {key: value}
    return cases


def decisions(evalpress):
    return {path.name: path.read_bytes() for path in evalpress.root.glob("runs/*/*.gate.json")}


def test_an_empty_history_passes(evalpress):
    assert "no runs yet" in evalpress("gate").stderr
    assert evalpress.json("gate") == {"passed": True, "runs": []}


def test_a_first_run_passes_and_says_so(evalpress):
    store(make_run("PFF"))
    assert "nothing to compare" in evalpress("gate").stdout


def test_a_broken_case_is_printed_with_its_message_and_link(evalpress):
    evalpress.write("evalpress.toml", '[site]\nbase_url = "https://example.org/evals/"')
    check = Check(label="names the deadline", passed=False, message="missing: 30 dias")
    _, run = store(make_run("PPF"), make_run(changed("PFP", 1, checks=[check]), day=2))
    printed = evalpress("gate", code=1).stdout
    assert "names the deadline: missing: 30 dias" in printed
    assert f"https://example.org/evals/chat/runs/{run.id}/c1.html" in printed


@pytest.mark.parametrize(
    ("last", "kind"),
    [("F", "broken"), ("E", "errored"), ("S", "missing"), ("U", "missing"), ("", "missing")],
)
def test_a_case_that_no_longer_passes_fails_the_gate(evalpress, last, kind):
    store(make_run("P" * 20), make_run("P" * 19 + last, day=2))
    assert gate(evalpress, code=1)[kind] == ["c19"]


def test_a_case_that_never_passed_may_fail_error_or_go(evalpress):
    store(make_run("P" * 20 + "FFF"), make_run("P" * 20 + "FE", day=2))
    assert gate(evalpress)["findings"] == []


@pytest.mark.parametrize(
    ("suite", "code"),
    [
        ("cases:\n- {id: c0, input: a}\n", 0),
        ("cases:\n- {id: c0, input: a}\n- {id: c1, input: b}\n", 1),
        ("metrics: [rouge1]\n", 1),
    ],
)
def test_only_the_suite_file_can_drop_a_case(evalpress, suite, code):
    store(make_run("PP"), make_run("P", day=2))
    evalpress.write("suites/chat.yaml", suite)
    assert gate(evalpress, code=code)["missing" if code else "dropped"] == ["c1"]


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"input": "Another?"}, "edited"),
        ({"checker": "v2"}, "rechecked"),
        ({"flaky": True}, "flaky"),
    ],
)
def test_listed_but_no_regression(evalpress, fields, kind):
    store(make_run("PP"), make_run(changed("PFF", 1, **fields), day=2))
    run = gate(evalpress)
    assert (run[kind], run["new"], run["broken"]) == (["c1"], ["c2"], [])


def test_a_renamed_case_is_still_held_to_its_past(evalpress):
    evalpress.write("evalpress.toml", '[suites.chat.renamed_cases]\nc1 = "refund"')
    store(make_run("PP"), make_run(changed("PF", 1, id="refund"), day=2))
    run = gate(evalpress, code=1)
    assert (run["broken"], run["missing"]) == (["refund"], [])


def test_a_broken_build_stays_red_until_it_is_accepted(evalpress):
    good, _ = store(make_run("PP"), make_run("PF", day=2))
    assert not gate(evalpress, code=1)["repeated"]
    assert gate(evalpress, code=1)["repeated"]
    again = store(make_run("PF", day=3))
    assert gate(evalpress, code=1)["baseline"] == good.id
    before = decisions(evalpress)
    evalpress("accept", "latest", "--why", "The policy changed.")
    run = gate(evalpress)
    assert (run["state"], run["why"]) == ("accepted", "The policy changed.")
    assert decisions(evalpress) == before
    store(make_run("PF", day=4))
    assert gate(evalpress)["baseline"] == again.id


def test_a_retry_repeats_every_decision_of_the_last_command(evalpress):
    store(make_run("PP"), make_run("PF", day=2), make_run("PP", day=3, model="m2"))
    for _ in range(2):
        assert len(evalpress.json("gate", code=1)["runs"]) == 2
    store(make_run("PP", day=4, model="m2"))
    for _ in range(2):
        assert gate(evalpress)["model"] == "m2"


def test_a_new_rule_rewrites_no_decision(evalpress):
    store(make_run("PF"))
    evalpress("gate")
    before = decisions(evalpress)
    evalpress.write("evalpress.toml", "[gate.floors]\npass_rate = 0.9")
    assert "--dry-run" in evalpress("gate", "latest").stderr
    assert (
        "pass_rate is 0.5, below its floor of 0.9" in evalpress("gate", "--dry-run", code=1).stdout
    )
    assert decisions(evalpress) == before


def test_a_revision_inherits_the_decision(evalpress):
    _, bad = store(make_run("PP"), make_run("PF", day=2))
    evalpress("gate", code=1)
    store(make_run("PF", day=2, supersedes=bad.id, scored_at=bad.started_at))
    assert gate(evalpress, code=1)["repeated"]


def test_a_removed_baseline_leaves_the_decision_readable(evalpress):
    good, _ = store(make_run("PP"), make_run("P", day=2))
    evalpress("gate", code=1)
    History(ProjectDir()).remove(good)
    assert gate(evalpress, code=1)["findings"][0]["url"] is None


def test_pinned_baselines(evalpress):
    first, second, _ = store(make_run("PP"), make_run("PF", day=2), make_run("PF", day=3))
    assert gate(evalpress, "--dry-run")["baseline"] == second.id
    evalpress.write("evalpress.toml", f'[gate]\nbaseline = "{first.id[:10]}"')
    assert gate(evalpress, code=1)["pinned"]
    assert not gate(evalpress, "--baseline", second.id)["stored"]
    assert gate(evalpress, first.id)["baseline"] is None
    store(make_run("F", day=4, suite="other"))
    assert gate(evalpress)["baseline"] is None


def test_a_slip_in_the_baseline_marks_no_run(evalpress):
    other, _, bad = store(make_run("PP", suite="x"), make_run("PP", day=2), make_run("PF", day=3))
    assert "different suites" in evalpress("gate", bad.id, "--baseline", other.id, code=1).stdout
    evalpress("gate", bad.id, "--baseline", bad.id)
    assert decisions(evalpress) == {}


def test_an_unknown_pin_stores_nothing(evalpress):
    store(make_run("P", suite="a"), make_run("P", day=2))
    evalpress.write("evalpress.toml", '[suites.chat.gate]\nbaseline = "1999"')
    assert "gate.baseline" in evalpress("gate", code=2).stderr
    assert decisions(evalpress) == {}


def test_a_preview_is_held_to_main_and_is_never_a_baseline(evalpress):
    main, _ = store(make_run("PF", branch="main"), make_run("PP", day=2, branch="pr-1"))
    evalpress("gate")
    store(make_run("FP", day=3, branch="pr-2"))
    assert gate(evalpress, code=1)["baseline"] == main.id
    store(make_run("PF", day=4, branch="main"))
    assert gate(evalpress)["baseline"] == main.id


@pytest.mark.parametrize(
    ("run", "reason"),
    [(make_run("PPE"), "gate.incomplete"), (make_run("PP", partial=True), "gate.partial")],
)
def test_an_incomplete_run_fails_even_as_the_first(evalpress, run, reason):
    store(run)
    assert gate(evalpress, code=1)["reason_codes"] == [reason]


def test_an_incomparable_run_fails_with_the_reason(evalpress):
    store(make_run("P"), make_run(changed("P", 0, input="Another?"), day=2))
    codes = gate(evalpress, code=1)["reason_codes"]
    assert codes[0] == "gate.incomparable"
    assert codes[1].startswith("compare.")


def test_a_strict_suite_fails_on_any_failure_and_may_change_its_cases(evalpress):
    store(make_run("PF", strict=True))
    assert gate(evalpress, code=1)["failed"] == ["c1"]
    for day in (2, 3):
        store(make_run(changed("P", 0, id=f"seed-{day}"), day=day, strict=True))
        evalpress("gate")


@pytest.mark.parametrize(("broken", "code"), [(5, 0), (6, 1)])
def test_a_noisy_suite_fails_only_on_a_significant_drop(evalpress, broken, code):
    evalpress.write("evalpress.toml", '[suites.chat.gate]\nmode = "noisy"')
    store(make_run("P" * 20), make_run("F" * broken + "P" * (20 - broken), day=2))
    assert len(gate(evalpress, code=code)["broken"]) == broken


@pytest.mark.parametrize(
    ("after", "direction", "code"),
    [
        ([0.4] * 8, "higher", 1),
        ([0.4] * 8, "lower", 0),
        ([0.6] * 8, "lower", 1),
        ([0.3, 0.6] * 4, "higher", 0),
    ],
)
def test_without_verdicts_the_headline_is_tested(evalpress, after, direction, code):
    scorers = {"rougeL": Scorer(direction=direction)}
    store(make_run(graded([0.5] * 8), scorers=scorers), make_run(graded(after), 2, scorers=scorers))
    assert len(gate(evalpress, code=code)["worsened"]) == 8 * code


@pytest.mark.parametrize(
    ("config", "reasons"),
    [
        ("floors = {pass_rate = 0.9}\nmax_errors = 1", []),
        ("floors = {pass_rate = 0.91}", ["gate.floor"]),
        ("floors = {pass_rat = 0.1}", ["gate.unmeasured"]),
        ("ceilings = {toxicity = 0.1}", ["gate.ceiling"]),
        ("category_floors = {facts = 1}", ["gate.category_floor"]),
        ("category_floors = {fact = 0}", ["gate.category_unmeasured"]),
        ("max_errors = 0", ["gate.errors"]),
        (
            "max_errors = 0\nfloors = {points = 1}\n[suites.chat.gate]\nmax_errors = 1",
            ["gate.floor"],
        ),
    ],
)
def test_limits(evalpress, config, reasons):
    evalpress.write("evalpress.toml", f"[gate]\n{config}")
    store(make_run(results("P" * 18 + "FE", category="facts", metrics={"toxicity": 0.2})))
    assert gate(evalpress, code=int(bool(reasons)))["reason_codes"] == reasons


def test_a_floor_in_percent_is_refused(evalpress):
    evalpress.write("evalpress.toml", "[gate.floors]\npass_rate = 90")
    assert "fraction" in evalpress("gate", code=2).stderr


@pytest.mark.parametrize(
    ("key", "part", "code"),
    [
        ("schema_validity", 4, 1),
        ("evidence_precision", 4, 1),
        ("evidence_precision", 6, 0),
        ("unsupported_claim_rate", 6, 1),
        ("unsupported_claim_rate", 4, 0),
        ("evidence_recall", 4, 0),
    ],
)
def test_protected_metrics_whatever_latency_gains(evalpress, key, part, code):
    before = results("PP", ratios={key: Ratio(part=5, whole=10)}, latency_ms=900)
    after = results("PP", ratios={key: Ratio(part=part, whole=10)}, latency_ms=9)
    store(make_run(before), make_run(after, day=2))
    assert gate(evalpress, code=code)["reason_codes"] == ["gate.protected"] * code


def test_a_protected_metric_ignores_new_cases_and_may_not_vanish(evalpress):
    key = "schema_validity"
    store(make_run(graded([1, 1], key)), make_run(graded([1, 1, 0], key), day=2))
    evalpress("gate")
    store(make_run("PPP", day=3))
    assert "gate.protected_lost" in gate(evalpress, code=1)["reason_codes"]


def test_accept_needs_a_reason_and_keeps_secrets_out(evalpress):
    store(make_run("PP"), make_run("PF", day=2))
    evalpress("accept", "latest", "--why", " ", code=2)
    secret = "sk-" + "a1B2" * 12
    evalpress("accept", "latest", "--why", f"The key {secret} expired.")
    run = gate(evalpress)
    assert run["broken"] == ["c1"]
    assert "expired" in run["why"]
    assert secret not in run["why"]


def test_markdown_keeps_users_text_inert(evalpress):
    odd = "``` @team <img src=x> [a](https://example.org) \n# h \x1b[31m`"
    cases = [changed(v, 0, id=odd, checks=[Check(label=odd, passed=v == "P")]) for v in "PF"]
    evalpress.write("evalpress.toml", '[gate.floors]\n"<b>*x*" = 1')
    store(make_run(cases[0], model=odd), make_run(cases[1], day=2, model=odd))
    text = evalpress("gate", "--markdown", "-", code=1).stdout
    inline = [child for token in MarkdownIt().parse(text) for child in token.children or ()]
    assert {t.type for t in inline} == {"text", "code_inline", "strong_open", "strong_close"}
    assert [t.type for t in inline if "@team" in t.content] == ["code_inline"] * 3
    assert "\x1b" not in text


def test_markdown_fits_a_comment_and_adds_to_a_job_summary(evalpress):
    checks = [Check(label=f"{n}" + "é" * 400, passed=False) for n in range(5)]
    store(make_run("P" * 300), make_run(results("F" * 300, checks=checks), day=2))
    summary = evalpress.write("summary.md", "Earlier step\n")
    evalpress("gate", "--markdown", summary, code=1, env={"GITHUB_STEP_SUMMARY": str(summary)})
    text = summary.read_text("utf-8")
    assert text.startswith("Earlier step\n## evalpress gate: failed")
    assert "…and 290 more" in text
    assert len(text.encode()) < 65_536


def test_junit_fails_exactly_when_the_gate_does(evalpress):
    store(make_run("PPF"), make_run(changed("PFF", 1, output="<b>\x00&"), day=2))
    evalpress("gate", "--junit", "out/gate.xml", code=1)
    root = ElementTree.parse("out/gate.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "skipped")] == ["4", "2", "1"]
    assert "<b>\ufffd&" in root.find(".//testcase[@name='c1']/failure").text
    evalpress("accept", "latest", "--why", "Known.")
    assert ElementTree.fromstring(evalpress("gate", "--junit", "-").stdout).get("failures") == "0"
    assert "can go to stdout" in evalpress("gate", "--junit", "-", "--json", code=2).stderr


def test_the_gate_imports_nothing_heavy(evalpress):
    store(make_run("PP"), make_run("PP", day=2))
    command = [sys.executable, "-X", "importtime", "-m", "evalpress", "gate"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "pydantic" in imported
    assert not imported & {"pandas", "numpy", "jinja2", "httpx", "openpyxl", "yaml"}
