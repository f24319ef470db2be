"""Real git repositories for tests, untouched by the settings of whoever runs them."""

import os
import subprocess

PLAIN_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_SETTINGS = ["user.name=Tester", "user.email=tester@example.org", "init.defaultBranch=main"]


def git(folder, *arguments):
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    done = subprocess.run(
        ["git", *settings, *map(str, arguments)],
        cwd=folder,
        env=os.environ | PLAIN_GIT,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit_all(folder, message="Change something"):
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", message)
    return git(folder, "rev-parse", "HEAD")
