import shutil
from contextlib import contextmanager
from functools import cache

import pytest
from httpx._transports import default

from evalpress.deploy import api
from evalpress.site import build
from evalpress.site.build import isolated
from tests.conftest import Workspace, drop_host_variables
from tests.deploy.hosting import Hosting
from tests.repository import PLAIN_GIT

# Each client would load every root certificate, though the mocks use none.
_ssl_context = cache(default.create_ssl_context)


@contextmanager
def _hosted(evalpress, monkeypatch):
    if missing := [tool for tool in ("bash", "curl", "git", "jq", "tar") if not shutil.which(tool)]:
        pytest.skip(f"the workflows' steps need {', '.join(missing)}")
    monkeypatch.setattr(api, "PAUSE", 0)
    monkeypatch.setattr(default, "create_ssl_context", _ssl_context)
    for name, value in PLAIN_GIT.items():
        monkeypatch.setenv(name, value)
    with Hosting(evalpress) as started:

        def build_if_wanted(*arguments):
            return build.build(*arguments) if started.builds else build.Report(0, 0, 0, 0, [])

        monkeypatch.setattr(isolated, "build_in_subprocess", build_if_wanted)
        yield started


@pytest.fixture
def hosting(evalpress, monkeypatch):
    with _hosted(evalpress, monkeypatch) as started:
        yield started


@pytest.fixture(scope="module")
def _first_deploy(tmp_path_factory):
    root = tmp_path_factory.mktemp("deployed") / "project"
    root.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        drop_host_variables(patch)
        with _hosted(Workspace(root), patch) as started:
            started.init("--host", "github-pages")
            assert started.merge().codes == [0, 0, 0]
    return started


@pytest.fixture
def deployed(_first_deploy, hosting):
    """A project on Pages, with one good run recorded and published."""
    hosting.go_on_from(_first_deploy)
    return hosting
