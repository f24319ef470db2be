"""Enough of GitHub Actions to run a workflow and a composite action against a local repository.

Shell steps run for real. Other people's actions are stood in for by what their docs promise.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from contextlib import chdir
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from unittest import mock

import yaml
from click.testing import CliRunner

from evalpress.cli import main
from tests.conftest import lend_templates
from tests.repository import PLAIN_GIT, git
from tests.support import REPO

_TOKEN = re.compile(r"'[^']*'|[A-Za-z_][\w.-]*|&&|\|\||!(?!=)")
_OPERATORS = {"&&": " and ", "||": " or ", "!": " not "}
_FUNCTIONS = {
    "always": lambda: True,
    "cancelled": lambda: False,
    "startsWith": lambda text, start: text.lower().startswith(start.lower()),
}
_ONE_COMMAND = re.compile(r"evalpress (?:ci|publish)\b.*")


def evaluate(expression, context):
    """Names that the context lacks are empty, as they are on GitHub."""

    def in_python(found):
        token = found[0]
        if token in _OPERATORS or token in _FUNCTIONS or token.startswith("'"):
            return _OPERATORS.get(token, token)
        value = context
        for key in token.split("."):
            value = value.get(key, "") if isinstance(value, dict) else ""
        return repr(value)

    return eval(f"({_TOKEN.sub(in_python, expression)})", dict(_FUNCTIONS))


def expand(text, context):
    def spell(found):
        value = evaluate(found[1], context)
        return str(value).lower() if isinstance(value, bool) else str(value)

    return re.sub(r"\$\{\{(.*?)\}\}", spell, str(text))


@cache
def _parsed(text):
    return yaml.safe_load(text)


def _expanded(table, context):
    return {name: expand(value, context) for name, value in (table or {}).items()}


def _is_due(step, context, all_went_well):
    condition = step.get("if", "'yes'").removeprefix("${{").removesuffix("}}")
    even_so = "always()" in condition or "cancelled()" in condition
    return (all_went_well or even_so) and evaluate(condition, context)


@dataclass
class Outcome:
    jobs: dict[str, str] = field(default_factory=dict)  # in the order they ended
    log: str = ""
    summary: str = ""
    site: Path | None = None  # what was uploaded for Pages
    artifacts: dict[str, Path] = field(default_factory=dict)
    codes: list[int] = field(default_factory=list)  # of `evalpress ci` and `evalpress publish`


@dataclass
class Runner:
    remote: Path
    scratch: Path
    settings: dict  # `vars` and `secrets`
    overrides: dict  # of steps' variables, to aim them at a mock and keep them short
    before: dict = field(default_factory=dict)  # what happens elsewhere just before a named step
    variables: dict = field(default_factory=dict)  # that every step gets
    permissions: dict = field(default_factory=dict)  # of each job's token
    caches: list = field(default_factory=list)
    uploads: list = field(default_factory=list)

    def run(self, event_name, sha, event=None, *, attempt=1):
        workflow = _parsed(git(self.remote, "show", "main:.github/workflows/evalpress.yml"))
        assert event_name in workflow[True]  # YAML reads `on` as true
        event = {"repository": {"default_branch": "main"}, **(event or {})}
        github = {"event_name": event_name, "sha": sha, "event": event, "repository": "shop/chat"}
        github |= {"run_id": len(self.permissions), "run_attempt": attempt}
        context, outcome = {"github": github, "needs": {}, **self.settings}, Outcome()
        context["env"] = _expanded(workflow.get("env"), context)
        defaults = workflow.get("defaults", {}).get("run", {})
        for name, job in workflow["jobs"].items():
            needs = job.get("needs", [])
            needed = [outcome.jobs[n] for n in ([needs] if isinstance(needs, str) else needs)]
            outcome.jobs[name], context["steps"] = "skipped", {}
            if _is_due(job, context, set(needed) <= {"success"}):
                github["token"] = f"made-up-job-token-{len(self.permissions)}"
                self.permissions[github["token"]] = job.get("permissions", {})
                workspace = Path(tempfile.mkdtemp(dir=self.scratch))
                passed = self._steps(job["steps"], defaults, workspace, context, outcome)
                outcome.jobs[name] = "success" if passed else "failure"
                context["needs"][name] = {"outputs": _expanded(job.get("outputs"), context)}
        return outcome

    def _steps(self, steps, defaults, workspace, context, outcome):
        all_went_well = True
        for step in steps:
            if not _is_due(step, context, all_went_well):
                continue
            self.before.pop(step.get("name"), lambda: None)()
            if "evalpress" in step.get("uses", ""):
                passed, outputs = self._composite(step, workspace, context, outcome)
            elif "uses" in step:
                passed, outputs = True, self._action(step, workspace, context, outcome)
            else:
                folder = workspace / expand(
                    (defaults | step).get("working-directory", "."), context
                )
                passed, outputs = self._shell(step, folder, context, outcome)
            state = "success" if passed else "failure"
            context["steps"][step.get("id")] = {"outcome": state, "outputs": outputs}
            all_went_well &= passed or "continue-on-error" in step
        return all_went_well

    def _composite(self, step, workspace, context, outcome):
        home = workspace / step["uses"] if step["uses"].startswith("./") else REPO
        action = _parsed((home / "action.yml").read_text())
        inputs = {name: spec.get("default", "") for name, spec in action["inputs"].items()}
        assert step["with"].keys() <= inputs.keys()
        inner = {
            "github": context["github"],  # a composite action sees no secrets
            "inputs": _expanded(inputs | step["with"], context),
            "env": _expanded(step.get("env"), context) | {"GITHUB_ACTION_PATH": str(home)},
            "steps": {},
        }
        passed = self._steps(action["runs"]["steps"], {}, workspace, inner, outcome)
        outputs = {name: spec["value"] for name, spec in action["outputs"].items()}
        return passed, _expanded(outputs, inner)

    def _action(self, step, workspace, context, outcome):
        name, inputs = step["uses"].partition("@")[0], _expanded(step.get("with"), context)
        paths = inputs.get("path", "").splitlines()
        assert not any({".", ".."} & set(path.split("/")) for path in paths)
        if name == "actions/checkout":
            self._checkout(workspace, inputs.get("ref") or context["github"]["sha"], inputs)
        elif name == "actions/upload-pages-artifact":
            outcome.site = workspace / inputs["path"]
            self.uploads.append(outcome.site)
            return {"artifact_id": len(self.uploads) - 1}
        elif name == "actions/upload-artifact":
            outcome.artifacts[inputs["name"]] = workspace / inputs["path"]
        elif name == "actions/cache/save":
            self.caches.append(Path(tempfile.mkdtemp(dir=self.scratch), "cache.tar"))
            with tarfile.open(self.caches[-1], "w") as archive:
                for path in filter(Path.exists, map(Path, paths)):
                    archive.add(path, path.relative_to(workspace))
        elif name == "actions/cache/restore" and self.caches:
            subprocess.run(["tar", "-xf", self.caches[-1], "-C", workspace], check=True)
        return {}

    def _checkout(self, workspace, ref, inputs):
        if inputs.get("fetch-depth") == "0":
            git(workspace, "clone", "--branch", ref, self.remote.as_uri(), ".")
            return
        git(workspace, "init")
        git(workspace, "remote", "add", "origin", self.remote.as_uri())
        git(workspace, "fetch", "--depth=1", "origin", ref)
        git(workspace, "checkout", "--detach", "FETCH_HEAD")

    def _shell(self, step, folder, context, outcome):
        assert "${{" not in step["run"], "an event's text must never become part of a script"
        files, github = Path(tempfile.mkdtemp(dir=self.scratch)), context["github"]
        output, summary, event = files / "output", files / "summary", files / "event.json"
        output.touch()
        summary.touch()
        event.write_text(json.dumps(github["event"]))
        (files / "sleep").symlink_to(shutil.which("true"))
        # test_installed.py installs for real. Here, what would be installed only has to exist.
        (files / "python").write_text(
            f'#!/bin/bash\n[ "$2" = pip ] || exec {sys.executable} -IS "$@"\ntest -e "${{@: -1}}"\n'
        )
        (files / "python").chmod(0o755)
        own = _expanded(step.get("env"), context)
        own |= {name: value for name, value in self.overrides.items() if name in own}
        assert not any("https://" in value for value in own.values()), "only mocks may be asked"
        head = github["event"].get("pull_request", {}).get("head", {})
        variables = {
            "PATH": os.pathsep.join(
                map(str, (files, Path(sys.executable).parent, os.getenv("PATH")))
            ),
            "PYTHONPATH": os.getenv("PYTHONPATH", ""),
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_NAME": github["event_name"],
            "GITHUB_EVENT_PATH": str(event),
            "GITHUB_REPOSITORY": github["repository"],
            "GITHUB_RUN_ID": str(github["run_id"]),
            "GITHUB_RUN_ATTEMPT": str(github["run_attempt"]),
            "GITHUB_SHA": github["sha"],
            "GITHUB_REF_NAME": "7/merge" if head else "main",
            "GITHUB_HEAD_REF": head.get("ref", ""),
            "GITHUB_OUTPUT": str(output),
            "GITHUB_STEP_SUMMARY": str(summary),
        }
        if self.permissions[github["token"]].get("id-token") == "write":
            variables["ACTIONS_ID_TOKEN_REQUEST_TOKEN"] = github["token"]
        variables = PLAIN_GIT | self.variables | variables | context["env"] | own
        if _ONE_COMMAND.fullmatch(step["run"]):
            code, printed = _in_this_process(step["run"], folder, variables)
            outcome.codes.append(code)
        else:
            if "evalpress build" in step["run"]:
                lend_templates(folder)
            done = subprocess.run(
                ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
                cwd=folder,
                env=variables,
                capture_output=True,
                encoding="utf-8",
            )
            code, printed = done.returncode, done.stdout + done.stderr
        outcome.log += f"## {step['name']}\n{printed}"
        outcome.summary += summary.read_text("utf-8")
        return code == 0, dict(line.split("=", 1) for line in output.read_text().splitlines())


def _in_this_process(command, folder, variables):
    """Starting Python for each step would take most of these tests' time."""
    with chdir(folder), mock.patch.dict(os.environ, variables, clear=True):
        arguments = [os.path.expandvars(word) for word in shlex.split(command)[1:]]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code != 70, result.output
    return result.exit_code, result.output
