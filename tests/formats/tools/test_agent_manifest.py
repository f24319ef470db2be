"""Every real file of an agent's run gives the facts that the samples' manifest states."""

import json
from collections import Counter
from contextlib import chdir
from functools import cache

import pytest
from pytest import approx

from evalpress.phrases import say
from tests.conftest import Workspace
from tests.formats.tools.support import ingest
from tests.support import SHARED

SAMPLES = SHARED / "agent-samples"
MANIFEST = SAMPLES / "MANIFEST.json"
ENTRIES = json.loads(MANIFEST.read_text("utf-8")) if MANIFEST.is_file() else []
# These say what a file looks like, which no run records.
OF_THE_FILE = {"schema", "trajectory_format", "server_side_calls", "tool_spans", "line", "trial"}
STATUSES = {"resolved": "passed", "unresolved": "failed", "error": "errors"}


@pytest.fixture(scope="module")
def ingested(shared, tmp_path_factory):
    @cache
    def runs(path):
        with chdir(root := tmp_path_factory.mktemp("project")):
            found = ingest(Workspace(root), path)
            for run in found:
                run.shown = Workspace(root).json("show", run.id)
            return found

    return runs


def tries_of(run):
    return [one for case in run.cases for one in case.attempts or [case]]


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["path"][-70:])
def test_a_file_gives_its_facts(entry, ingested, evalpress):
    path, facts = SAMPLES / entry["path"], entry["facts"]
    if facts["cases"] is None:
        evalpress("ingest", path, code=2)
        assert evalpress.json("list") == []
        return
    [run] = ingested(path)
    assert not facts["models"] or [run.model] == facts["models"]
    assert (len(run.cases), run.said) == (facts["cases"], [])
    statuses = Counter(one.status for one in tries_of(run))
    assert facts["trials"] in (None, statuses.total())
    if facts["passed"] is not None:
        assert (statuses["pass"], statuses["fail"]) == (facts["passed"], facts["failed"])
    elif path.name != "result.json":  # a job takes its verdicts from its trials
        assert set(statuses) == {"unscored"}
    assert facts.get("cases_passing_every_trial") in (None, run.row["passed"])
    found = figures(run)
    for name, value in (facts["headline"] | facts.get("computed", {})).items():
        assert found[name] == (value if isinstance(value, str | list) else approx(value)), name
    if facts["case"]:
        check_case(run, facts["case"])


def figures(run):
    """Return the run's numbers under the names that the tools give them."""
    first, metrics = run.cases[0], run.row["metrics"]
    found = {**metrics, "rewards": metrics, f"{run.variant}__{run.suite}": [metrics]}
    found |= {"agent": run.variant, "mean_reward": metrics.get("reward")}
    found |= {"exit_status": first.stop_reason, "total_steps": len(first.steps)}
    found["api_calls"] = sum(step.role == "assistant" for step in first.steps)
    for field, names in {
        "input_tokens": ("total_prompt_tokens", "n_input_tokens", "tokens_sent"),
        "output_tokens": ("total_completion_tokens", "n_output_tokens", "tokens_received"),
        "cached_tokens": ("total_cached_tokens", "n_cache_tokens"),
        "cost": ("cost_usd", "instance_cost", "total_cost"),
    }.items():
        found |= dict.fromkeys(names, getattr(first, field))
    found["agent_cost"] = sum(case.cost or 0 for case in run.cases)
    for name in ("total", "submitted", "completed"):
        found[f"{name}_instances"] = len(run.cases)
    for name, key in STATUSES.items():
        found[f"{name}_instances"] = run.row[key]
    found["empty_patch_instances"] = sum(not case.output for case in run.cases)
    for k, share in (run.shown.get("pass_hat_k") or {"1": run.row["pass_rate"]}).items():
        found[f"pass^{k}"] = share
    for group in ("FAIL_TO_PASS", "PASS_TO_PASS"):
        found[group] = {"success": 0, "failure": 0}
    for check in first.checks:
        if check.label.endswith("_TO_PASS"):
            counts = check.message.params
            failed = counts.get("failed", 0)
            passed = counts.get("passed") or counts["of"] - failed
            assert f"{failed or passed} of {passed + failed}" in say(check.message)
            found[check.label] = {"success": passed, "failure": failed}
    return found


def check_case(run, stated):
    case = run.cases[0] if stated["id"] == "line 1" else run.by_id[stated["id"]]
    answer = case.attempts[stated["trial"]] if case.attempts else case
    calls = answer.calls_in_steps() or []
    media = [*case.attachments, *(one for call in calls for one in call.media)]
    kinds = Counter(one.media_type.partition("/")[0] for one in media if one.is_stored)
    found = {
        "id": stated["id"],
        "tool_calls": len(calls),
        "first_tool": calls[0].name if calls else None,
        "images": kinds["image"],
        "audio": kinds["audio"],
        "steps": len(answer.steps),
        "turns": len(case.turns) or 1,
        "user_tool_calls": sum(len(step.calls) for step in answer.steps if step.role == "user"),
    }
    for name, value in stated.items():
        if name not in OF_THE_FILE and value is not None:
            assert found[name] == value, name


@pytest.mark.parametrize(
    ("folder", "runs"), [("harbor", 1), ("swe-bench", 1), ("swe-agent", 1), ("adk", 7), ("otel", 4)]
)
def test_a_folder_gives_each_run_once(ingested, folder, runs):
    assert len(ingested(SAMPLES / folder)) == runs


def test_swe_benchs_files_are_joined(ingested):
    [run] = ingested(SAMPLES / "swe-bench")
    assert (run.model, run.counts) == ("deepseek/deepseek-chat", (23, 8, 15, 0))
    assert all(case.output.startswith("diff --git") for case in run.cases)
    assert sum(bool(case.steps and case.checks and case.input) for case in run.cases) == 6
