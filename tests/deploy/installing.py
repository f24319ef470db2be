"""A fresh environment that has evalpress's declared dependencies and nothing else, made offline."""

import os
import shutil
import subprocess
import sysconfig
import tomllib
import venv
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from tests.repository import PLAIN_GIT, commit_all, git
from tests.support import REPO

_SOURCES = ("generator", "templates", "site_src")
_FILES = ("pyproject.toml", "README.md", "LICENSE", ".gitignore")
_OFFLINE_PIP = {
    "PIP_CONFIG_FILE": os.devnull,
    "PIP_NO_INDEX": "1",
    "PIP_NO_CACHE_DIR": "1",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "PIP_NO_BUILD_ISOLATION": "0",  # to pip, 0 switches the isolation off
}


def repository_copy(folder):
    """Today's sources as a git repository, so that whatever git ignores is missed here too."""
    for name in _SOURCES:
        shutil.copytree(REPO / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in _FILES:
        shutil.copy(REPO / name, folder)
    git(folder, "init")
    commit_all(folder)
    return folder


class Environment:
    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self._bin = folder / "bin"
        packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
        declared = tomllib.loads((REPO / "pyproject.toml").read_text())["project"]["dependencies"]
        for package in _needed([*declared, "pip", "hatchling", "editables"]).values():
            for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
                if not (packages / top).exists():
                    (packages / top).symlink_to(package.locate_file(top))

    def sh(self, script, folder):
        """What a bash script prints. Every command in it must succeed."""
        person = {"NAME": "Tester", "EMAIL": "tester@example.org"}
        variables = {f"GIT_{r}_{k}": v for r in ("AUTHOR", "COMMITTER") for k, v in person.items()}
        # Without the development environment, whose evalpress would hide a missing one.
        path = [self._bin, Path(shutil.which("git")).parent, os.defpath]
        variables["PATH"] = os.pathsep.join(map(str, path))
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=folder,
            env=variables | PLAIN_GIT | _OFFLINE_PIP,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert done.returncode == 0, f"{script}\n{done.stdout}"
        return done.stdout


def _needed(requirements):
    found, waiting = {}, _that_apply(requirements, extra="")
    while waiting:
        if (wanted := waiting.pop()) in found:
            continue
        found[wanted] = metadata.distribution(wanted[0])
        waiting += _that_apply(found[wanted].requires or (), extra=wanted[1])
    return found


def _that_apply(requirements, extra):
    """Each (package, extra) that this Python needs."""
    wanted = []
    for need in map(Requirement, requirements):
        if not need.marker or need.marker.evaluate({"extra": extra}):
            wanted += [(need.name, its_extra) for its_extra in ("", *need.extras)]
    return wanted
