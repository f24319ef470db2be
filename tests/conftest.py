import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from evalpress.cli import main
from evalpress.resources import ProjectDir
from tests.support import SHARED

pytest_plugins = ["tests.browser"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

HOST_VARIABLES = ("GITHUB_", "NETLIFY", "VERCEL", "CF_PAGES", "CI_", "COMMIT_REF", "BRANCH", "HEAD")


def drop_host_variables(monkeypatch):
    """The job that runs these tests must not lend its commit and branch to their runs."""
    for name in list(os.environ):
        if name.startswith(HOST_VARIABLES):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _no_host_variables(monkeypatch):
    drop_host_variables(monkeypatch)


@pytest.fixture(scope="session", autouse=True)
def _shared_caches(tmp_path_factory):
    """Compiling the templates is most of a small build, so it is done once."""
    own, shared = ProjectDir.cache, ProjectDir(tmp_path_factory.mktemp("caches"))

    def cache(self, name):
        return own(shared if name == "templates" else self, name)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ProjectDir, "cache", cache)
        yield


def lend_templates(root):
    """Spare a build in another process from compiling what this one's builds have compiled."""
    project = ProjectDir(root)
    shutil.copytree(project.cache("templates"), project.cache_root / "templates")
    (project.cache_root / ".gitignore").write_text("*\n")


class Workspace:
    """An empty project folder, and the command line inside it."""

    def __init__(self, root: Path):
        self.root = root

    def __call__(self, *args, code=0, **options):
        result = CliRunner().invoke(main, [str(a) for a in args], catch_exceptions=False, **options)
        assert result.exit_code == code, result.output
        return result

    def json(self, *args, code=0):
        return json.loads(self(*args, "--json", code=code).stdout)

    def write(self, name, content):
        """Bytes and text go in as they are; anything else as JSON."""
        if not isinstance(content, str | bytes):
            content = json.dumps(content, ensure_ascii=False)
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def page(self, url):
        return (self.root / "public" / url).read_text("utf-8")


@pytest.fixture
def evalpress(tmp_path, monkeypatch):
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    return Workspace(root)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the real sample files (../shared) are not here")
    return SHARED


@pytest.fixture(scope="session")
def samples(shared):
    return shared / "samples"
