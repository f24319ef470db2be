"""Filling in the starter files, and writing those that aren't there yet."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import jinja2

from evalpress.deploy.source import Source

PYTHON = "3.11"
REQUIREMENTS = "requirements-evalpress.txt"
HISTORY_BRANCH = "evalpress-runs"
# These two are relative to the repository's root.
WORKFLOW = ".github/workflows/evalpress.yml"
ACTION = ".github/actions/evalpress/action.yml"

_FILES = Path(__file__).with_name("files")
_ON_GITHUB = re.compile(
    r"evalpress @ git\+https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?@([\w./-]+)"
)
_CHAT_SECRETS = (
    *("EVAL_TOKEN", "OPENAI_API_KEY"),
    *("VERCEL_AUTOMATION_BYPASS_SECRET", "NETLIFY_SITE_PASSWORD"),
)


@dataclass(frozen=True)
class Starter:
    host: str | None
    suite: str
    results: str | None = None  # another tool's files: the short form, which asks nothing
    main_branch: str | None = None  # unless it is `main` or `master`
    folder: str = ""  # of the project within its repository, with a final slash
    install: str = f"-r {REQUIREMENTS}"  # pip's arguments
    only_this_suite: bool = False  # otherwise each deploy is asked all of them
    history_branch: str | None = None
    out: str = "public"
    site: str | None = None  # the owner's own site, of which `out` is a part
    site_is_theirs: bool = False  # the owner's own build publishes, so the workflow must not
    site_is_source: bool = False  # `site` may be what a generator reads, and not what it writes
    uses_ai_sdk: bool = False
    remote_action: str | None = None  # `owner/name@ref`; otherwise the project gets a copy

    @property
    def publishes(self) -> bool:
        """Whether the workflow hands the site to its host. Netlify may build it from git."""
        return not self.site_is_theirs and bool(self.host == "github-pages" or self.history_branch)

    @property
    def action(self) -> str:
        return self.remote_action or f"./{posixpath.dirname(ACTION)}"

    @property
    def build_command(self) -> str:
        out = "" if self.out == "public" else f" --out {shlex.quote(self.out)}"
        return f"python -m pip install {self.install} && evalpress build{out}"

    def at_top(self, path: str) -> str:
        """Return the way from the project's folder to a path of the repository's root."""
        return "../" * self.folder.count("/") + path


def action_of(source: Source | None) -> str | None:
    """Return the action of the very commit that a deploy would install, if GitHub has it."""
    found = _ON_GITHUB.fullmatch(source.requirement) if source else None
    return f"{found[1]}@{found[2]}" if found else None


def render(starter: Starter, source: Source | None, *, with_suite: bool) -> dict[str, bytes]:
    """Return each file's path from the project's folder, and its content."""
    templates = {"evalpress.toml": "evalpress.toml", ".gitignore": "gitignore"}
    if with_suite:
        templates[f"suites/{starter.suite}.yaml"] = "suite.yaml"
    if starter.host == "netlify" and not starter.history_branch:
        templates["netlify.toml"] = "netlify.toml"
    if starter.host:
        templates[starter.at_top(WORKFLOW)] = "workflow.yml"
    if source:
        templates[REQUIREMENTS] = "requirements.txt"
    values = {
        **asdict(starter),
        "python": PYTHON,
        "branches": json.dumps(
            [starter.main_branch] if starter.main_branch else ["main", "master"]
        ),
        "requirement": source and source.requirement,
        "action": starter.action,
        "publishes": starter.publishes,
        "build_command": starter.build_command,
        "permissions": _permissions(starter),
        "inputs": _evaluate_inputs(starter),
        "publish_inputs": _publish_inputs(starter),
        "variables": _variables(starter),
    }
    environment = _environment()
    files = {
        path: environment.get_template(f"{name}.j2").render(values).encode()
        for path, name in templates.items()
    }
    if starter.host and not starter.remote_action:
        files[starter.at_top(ACTION)] = (_FILES / "action.yml").read_bytes()
    return files | (source.files if source else {})


def write_new(path: Path, content: bytes) -> bool:
    """False if anything is there already, even a broken link."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True


def next_steps(starter: Starter) -> Iterator[str]:
    if starter.results:
        yield f"Have your tool write its files to {starter.results}: the deploy ingests them."
    else:
        yield "Write your questions in suites/, and describe your chat in evalpress.toml."
        yield f"Try it: evalpress run {starter.suite} --url URL, then evalpress serve"
    if starter.host == "netlify":
        yield from _netlify_steps(starter)
    elif starter.host:
        yield from _pages_steps(starter)
    if starter.host and not starter.results:
        yield (
            "If deploys are behind a login, add the secret VERCEL_AUTOMATION_BYPASS_SECRET or "
            "NETLIFY_SITE_PASSWORD. Netlify's team login has no bypass."
        )
    if starter.host and starter.history_branch:
        yield f"Runs go to the branch {starter.history_branch}. `evalpress pull` brings them here."
    elif starter.host:
        yield (
            "Runs are committed to the main branch, so a rule that protects it must let the "
            "workflow through. `init --history branch` needs no such exception."
        )


def _netlify_steps(starter: Starter) -> Iterator[str]:
    if starter.history_branch:
        yield (
            "In Netlify, add a site for the report that is linked to no repository. In the "
            "repository's Actions settings, add its id as the variable NETLIFY_REPORT_SITE_ID, "
            "and the secret NETLIFY_AUTH_TOKEN."
        )
        if not starter.results:
            yield "There too, add the variable NETLIFY_SITE_ID, of the chat's site."
        yield "Commit, and push to GitHub."
        return
    if starter.site:
        yield f"End your site's build command with: {starter.build_command}"
    else:
        base = f", with {starter.folder} as its base directory" if starter.folder else ""
        yield f"Commit, push to GitHub, and import the repository in Netlify{base}."
    if not starter.results:
        yield (
            "In the repository's Actions settings, add the variable NETLIFY_SITE_ID (of the "
            "chat's site) and the secret NETLIFY_AUTH_TOKEN."
        )


def _pages_steps(starter: Starter) -> Iterator[str]:
    if starter.site_is_theirs and not starter.site:
        yield "To publish inside your site, delete the workflow and run `init --into SITE/evals`."
    elif starter.site_is_theirs:
        if starter.site_is_source:
            starter = replace(starter, site="BUILT", out=f"BUILT/{posixpath.basename(starter.out)}")
        yield (
            "Your own workflow publishes the site. Give it `contents: write`, and add to `on`\n"
            "       workflow_run: { workflows: [evalpress], types: [completed], "
            f"branches: [{starter.main_branch or 'main, master'}] }}\n"
            "     After its build, replace upload-pages-artifact and deploy-pages with\n"
            f"       - uses: {starter.action}\n"
            f"         with: {_flow(_publish_inputs(starter))}"
        )
        if starter.site_is_source:
            yield "There, replace BUILT with the folder that your build writes, such as dist."
    else:
        yield "In the repository's Settings > Pages, choose GitHub Actions as the source."
    yield "Commit, and push to GitHub."


def _shared_inputs(starter: Starter) -> dict[str, str]:
    inputs = {}
    if starter.folder:
        inputs["folder"] = starter.folder.rstrip("/")
    if not starter.remote_action:
        inputs["requirements"] = REQUIREMENTS
    return inputs


def _destination(starter: Starter) -> dict[str, str]:
    inputs = {"host": str(starter.host)}
    if starter.out != "public":
        inputs["out"] = starter.out
    if starter.site:
        inputs["site"] = starter.site
    return inputs


def _evaluate_inputs(starter: Starter) -> dict[str, str]:
    if starter.results:
        inputs = {"results": starter.results}
    else:
        inputs = {"deploys": "netlify" if starter.host == "netlify" else "github"}
        if starter.only_this_suite:
            inputs["suites"] = starter.suite
    if starter.publishes:
        inputs |= _destination(starter)
    elif starter.out != "public":
        inputs["out"] = starter.out
    return inputs | _shared_inputs(starter)


def _publish_inputs(starter: Starter) -> dict[str, str]:
    return {"command": "publish"} | _destination(starter) | _shared_inputs(starter)


def _permissions(starter: Starter) -> list[str]:
    permissions = ["contents: write", "pull-requests: write"]
    if starter.host == "github-pages":
        if not starter.results:
            permissions += ["deployments: read", "statuses: read"]
        if starter.publishes:
            permissions.append("pages: read")
    return permissions


def _variables(starter: Starter) -> dict[str, str]:
    """The evaluating step's variables, each with its place in the repository's settings."""
    variables = {}
    if starter.host == "netlify" and starter.publishes:
        variables["NETLIFY_REPORT_SITE_ID"] = "vars"
    if starter.host == "netlify" and (starter.publishes or not starter.results):
        variables["NETLIFY_AUTH_TOKEN"] = "secrets"
    if not starter.results:
        variables["NETLIFY_SITE_ID" if starter.host == "netlify" else "EVAL_URL"] = "vars"
        variables |= dict.fromkeys(_CHAT_SECRETS, "secrets")
    return variables


def _quoted(text: str) -> str:
    """A JSON string is a YAML and a TOML string too."""
    return json.dumps(text, ensure_ascii=False)


def _flow(inputs: Mapping[str, str]) -> str:
    return "{ " + ", ".join(f"{name}: {_quoted(value)}" for name, value in inputs.items()) + " }"


def _environment() -> jinja2.Environment:
    # Workflows and configs use {{ }} themselves.
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FILES),
        variable_start_string="<{",
        variable_end_string="}>",
        block_start_string="<%",
        block_end_string="%>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"quoted": _quoted, "flow": _flow, "shell": shlex.quote}
    return environment
