"""A run's commit and branch come from the host's variables, or else from git."""

import pytest

from tests.repository import commit_all, git

RUN = {"cases": [{"id": "a", "passed": True}]}


def ingested(evalpress):
    evalpress("ingest", evalpress.write("results.json", RUN))
    (run,) = evalpress.json("list")
    return run["commit"], run["branch"]


@pytest.mark.parametrize(
    ("variables", "branch"),
    [
        ({"COMMIT_REF": "abc", "BRANCH": "main"}, "main"),
        ({"VERCEL_GIT_COMMIT_SHA": "abc", "VERCEL_GIT_COMMIT_REF": "dev"}, "dev"),
        ({"CF_PAGES_COMMIT_SHA": "abc", "CF_PAGES_BRANCH": "dev"}, "dev"),
        ({"CI_COMMIT_SHA": "abc", "CI_COMMIT_BRANCH": "dev"}, "dev"),
        ({"GITHUB_SHA": "abc", "GITHUB_HEAD_REF": "", "GITHUB_REF_NAME": "main"}, "main"),
        ({"GITHUB_SHA": "abc", "GITHUB_HEAD_REF": "fix", "GITHUB_REF_NAME": "7/merge"}, "fix"),
        ({"GITHUB_SHA": "abc", "GITHUB_HEAD_REF": "main"}, "pull/main"),  # a fork's own main
        ({"GITHUB_SHA": "abc", "GITHUB_REF_NAME": "v1", "GITHUB_REF_TYPE": "tag"}, None),
        ({"GITHUB_SHA": "old", "EVALPRESS_COMMIT": "abc", "EVALPRESS_BRANCH": "dev"}, "dev"),
    ],
)
def test_a_host_says(evalpress, monkeypatch, variables, branch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert ingested(evalpress) == ("abc", branch)


@pytest.mark.parametrize(("flags", "branch"), [(["-c", "ação"], "ação"), (["--detach"], None)])
def test_git_says(evalpress, flags, branch):
    git(evalpress.root, "init")
    commit = commit_all(evalpress.root)
    git(evalpress.root, "switch", *flags)
    assert ingested(evalpress) == (commit, branch)


def test_git_need_not_be_installed(evalpress, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert ingested(evalpress) == (None, None)
