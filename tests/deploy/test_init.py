"""What `init` writes."""

import json
import re
import shutil
import subprocess
from importlib import metadata

import pytest
import yaml

from evalpress.config import load_config
from evalpress.deploy import Starter, find_source, render
from evalpress.resources import ProjectDir
from tests.deploy.hosting import SOURCE
from tests.repository import commit_all, git
from tests.support import REPO, make_run, store

WORKFLOW = ".github/workflows/evalpress.yml"
ACTION = ".github/actions/evalpress/action.yml"
DEPLOY_FILES = {WORKFLOW, ACTION, "requirements-evalpress.txt"}
ON_PAGES = Starter("github-pages", "shop"), None
HOSTS = ["netlify", "github-pages"]


def init(evalpress, *flags, **options):
    return evalpress("init", "--install-from", SOURCE, *flags, **options)


def contents(evalpress):
    paths = (path for path in evalpress.root.rglob("*") if path.is_file())
    return {path.relative_to(evalpress.root).as_posix(): path.read_bytes() for path in paths}


def workflow(evalpress):
    return yaml.safe_load(contents(evalpress)[WORKFLOW])


def actionlint(*paths):
    tool = shutil.which("actionlint", path=REPO / ".tools/actionlint/bin")
    if not (tool := tool or shutil.which("actionlint")):
        pytest.skip("actionlint is not installed; `make tools` tries to")
    shellcheck = shutil.which("shellcheck", path=REPO / ".tools/actionlint/bin") or "shellcheck"
    done = subprocess.run([tool, "-shellcheck", shellcheck, *paths], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "flags",
    [
        (),
        ("--results", 'it\'s "here": $HOME', "--history", "branch"),
        ("--suite", "ação", "--history", "branch"),
        ("--suite", "ação", "--into", "../website/evals"),
    ],
)
def test_the_workflow_is_short_and_actionlint_accepts_it(evalpress, monkeypatch, host, flags):
    git(evalpress.root, "init")  # so that actionlint checks the action's inputs too
    evalpress.write("website/index.html", "")
    for number in range(30):
        evalpress.write(f"evals/suites/s{number}.yaml", "cases: []")
    monkeypatch.chdir("evals")
    init(evalpress, "--host", host, *flags)
    assert len((evalpress.root / WORKFLOW).read_text().splitlines()) <= 60
    actionlint(evalpress.root / WORKFLOW)


def test_the_actions_steps_pass_actionlint_as_a_workflows(evalpress):
    """Actionlint reads no action's steps, so they are put in a workflow."""
    assert (REPO / "action.yml").read_bytes() == render(*ON_PAGES, with_suite=False)[ACTION]
    action = yaml.safe_load((REPO / "action.yml").read_text())
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    outputs = {name: output["value"] for name, output in action["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": action["runs"]["steps"]}
    as_workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    actionlint(evalpress.write("steps.yml", yaml.safe_dump(as_workflow)))


def test_actionlint_accepts_this_repositorys_own():
    actionlint(*(REPO / ".github/workflows").glob("*.yml"))


def test_this_repository_deploys_by_the_same_recipe():
    files = render(Starter("netlify", "shop", install="."), None, with_suite=False)
    assert (REPO / "netlify.toml").read_text() == files["netlify.toml"].decode()


@pytest.mark.parametrize(
    ("flags", "extra"),
    [
        ((), {"suites/starter.yaml", "netlify.toml", *DEPLOY_FILES}),
        (("--host", "github-pages", "--results", "out"), DEPLOY_FILES),
        (("--host", "none"), {"suites/starter.yaml"}),
    ],
)
def test_each_form_writes_only_what_it_needs(evalpress, flags, extra):
    init(evalpress, *flags)
    assert set(contents(evalpress)) == {"evalpress.toml", ".gitignore", *extra}


def test_nothing_is_overwritten(evalpress):
    init(evalpress)
    for name in contents(evalpress):
        evalpress.write(name, "# mine\n")
    again = init(evalpress)
    assert set(contents(evalpress).values()) == {b"# mine\n"}
    assert "wrote" not in again.stdout
    assert "evalpress build" in again.stderr  # what netlify.toml lacks


def test_every_commented_setting_can_be_switched_on(evalpress):
    init(evalpress)
    text = contents(evalpress)["evalpress.toml"].decode()
    evalpress.write("evalpress.toml", re.sub(r"(?m)^#(?=\S)", "", text))
    config = load_config(ProjectDir())
    assert (config.site.noindex, config.privacy.withhold[0].tags) == (True, ["private"])


def test_the_commit_of_a_run_is_no_trigger(evalpress):
    init(evalpress, "--host", "netlify")
    assert workflow(evalpress)[True]["push"]["paths-ignore"] == ["runs/**"]  # `on` reads as true


def test_an_existing_suite_and_main_branch_are_used(evalpress):
    evalpress.write("suites/loja.yaml", "cases: []")
    git(evalpress.root, "init")
    git(evalpress.root, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    init(evalpress)
    written = contents(evalpress)
    assert "suites/starter.yaml" not in written
    assert workflow(evalpress)[True]["push"]["branches"] == ["trunk"]
    assert load_config(ProjectDir()).history.main_branch == "trunk"


def test_a_windows_path_is_spelt_for_the_linux_runner(evalpress):
    init(evalpress, "--results", ".\\out\\evals")
    assert b'results: "./out/evals"' in contents(evalpress)[WORKFLOW]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--results", "C:\\out"), "give a plain path"),
        (("--results", "${{ secrets.X }}"), "give a plain path"),
        (("--suite", "../x"), "use only letters"),
        (("--into", "."), "a new folder inside your site"),
        (("--into", "../outside/evals"), "a new folder inside your site"),
        (("--into", "site/evals", "--history", "branch"), "the history has to be there"),
        (("--install-from", "evalpress"), "neither an address nor"),
        (("--install-from", "evalpress-9-py3-none-any.whl"), "any.whl: No such file"),
        (("--install-from", "https://ana:secret@example.org/evalpress.git"), "holds credentials"),
    ],
)
def test_bad_flags_write_nothing(evalpress, flags, said):
    printed = init(evalpress, *flags, code=2).output
    assert said in printed and "ana:secret" not in printed
    assert contents(evalpress) == {}


@pytest.mark.parametrize(
    ("url", "requirement"),
    [
        ("https://example.org/e.git", "evalpress @ git+https://example.org/e.git@abc"),
        ("https://token@example.org/e.git", "./vendor/evalpress-"),
        ("file:///checkouts/e", "./vendor/evalpress-"),
    ],
)
def test_a_deploy_installs_the_same_commit_or_else_a_copy(monkeypatch, url, requirement):
    origin = json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc"}})
    installed = metadata.distribution("evalpress")
    read = installed.read_text
    installed.read_text = lambda name: origin if name == "direct_url.json" else read(name)
    monkeypatch.setattr(metadata, "distribution", lambda _: installed)
    assert find_source(None).requirement.startswith(requirement)


@pytest.mark.parametrize(
    ("version", "slot"),
    [("^6.0.1", "ui_messages"), ("latest", "ui_messages"), ("^4.3", "messages")],
)
def test_the_starter_asks_an_ai_sdk_route_in_its_own_shape(evalpress, version, slot):
    evalpress.write("package.json", {"dependencies": {"ai": version}})
    init(evalpress)
    assert load_config(ProjectDir()).targets["chat"].body["messages"] == f"{{{{{slot}}}}}"


@pytest.mark.parametrize("in_git", [True, False])
def test_init_and_check_name_what_git_ignores(evalpress, in_git):
    if in_git:
        git(evalpress.root, "init")
    evalpress.write(".gitignore", "node_modules/\nruns/\nvendor\n")
    wheel = evalpress.write("node_modules/evalpress-1-py3-none-any.whl", "")
    for said in (evalpress("init", "--install-from", wheel).stderr, evalpress("check").stderr):
        assert "git ignores runs/ (.gitignore, line 2: runs/)" in said
        assert f"git ignores vendor/{wheel.name} (.gitignore, line 3: vendor)" in said
    evalpress.write(".gitignore", "runs/\nvendor\n!/runs/\n!/vendor/\n")
    assert "git ignores" not in evalpress("check").stderr


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("requirements-evalpress.txt", "evalpress[bertscore]>=1\n", "not ours"),
        ("requirements-evalpress.txt", "./vendor/evalpress-1.whl\n", "which is not there"),
        ("accepted/a.toml", '[[accept]]\nsuite = "a"\nwhy = ""', "accept[0].why: say why"),
        ("netlify.toml", 'command = "evalpress build"', "Netlify builds the main branch"),
        (WORKFLOW, "run: evalpress run x\nrun: git add -- runs", "commits runs to the main"),
        (".github/workflows/docs.yml", "uses: actions/deploy-pages@v5", "replace the other's"),
        ("evalpress.toml", '[targets.a]\nurl = "${SHOP_URL}"', "names SHOP_URL"),
    ],
)
def test_check_names_what_would_break_the_deploy(evalpress, name, text, said):
    assert "warning" not in init(evalpress, "--host", "github-pages").stderr
    evalpress.write(name, text)
    assert said in evalpress("check").stderr


@pytest.mark.parametrize(
    ("name", "text", "flags", "said"),
    [
        (".github/workflows/docs.yml", "uses: actions/deploy-pages@v5", (), "publishes nothing"),
        ("docs/index.html", "", (), "publishes nothing"),
        ("web/package.json", "{}", ("--into", "web/dist/evals"), 'site: "web/dist"'),
    ],
)
def test_the_workflow_never_replaces_the_owners_pages_site(evalpress, name, text, flags, said):
    evalpress.write(name, text)
    assert said in init(evalpress, "--host", "github-pages", *flags).stderr
    assert list(workflow(evalpress)["jobs"]) == ["evaluate"]


def test_an_apps_own_public_folder_is_not_built_into(evalpress):
    evalpress.write("public/robots.txt", "")
    init(evalpress, "--host", "github-pages")
    assert workflow(evalpress)["jobs"]["publish"]["steps"][-1]["with"]["out"] == "evalpress-site"


def test_a_host_does_not_publish_a_history_that_was_deleted(evalpress, monkeypatch):
    git(evalpress.root, "init")
    store(make_run("P"))
    commit_all(evalpress.root)
    shutil.rmtree("runs")
    commit_all(evalpress.root)
    monkeypatch.setenv("CI", "true")
    assert "git had runs there" in evalpress("build", code=2).stderr


@pytest.mark.parametrize(
    ("files", "into", "site"),
    [
        (["web/index.html"], "web/dist/evals", "web/dist"),
        (["web/index.html", "web/dist/index.html"], "web/dist/evals", "web/dist"),
        (["web/index.html"], "web/public/evals", "BUILT"),
        (["web/index.html"], "web/evals", "BUILT"),
        ([], "web/static/evals", "BUILT"),
    ],
)
def test_a_generators_output_is_published_and_never_its_sources(evalpress, files, into, site):
    for name in ("web/package.json", *files):
        evalpress.write(name, "{}")
    evalpress.write(".gitignore", "dist/\n")
    said = init(evalpress, "--host", "github-pages", "--into", into).stderr
    assert f'out: "{site}/evals", site: "{site}"' in said
    assert list(workflow(evalpress)["jobs"]) == ["evaluate"]
