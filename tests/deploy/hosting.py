"""A project, its remote, and mocks of its deploys and its hosts."""

import json
import shutil
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

from evalpress.deploy.branch import Branch
from tests.deploy.actions import Runner
from tests.deploy.hosts import NETLIFY_TOKEN, GitHub, Netlify, serving
from tests.repository import commit_all, git

SOURCE = "git+https://example.org/evalpress.git"
CHAT_TOKEN = "made-up-chat-token-7431"
BYPASS = "made-up-bypass-secret-5512"
ANSWERS = {
    "return": "You can return it within 30 days, with the receipt.",
    "Sundays": "No, the shop is closed on Sundays.",
}
REFUSAL = "Sorry, I can't help with that."
RELEASE = Path(__file__).with_name("release")  # as `init` of release 1.0 wrote them


def netlify_deploy(commit, url, state="ready", context="production"):
    return {"commit_ref": commit, "context": context, "state": state, "links": {"permalink": url}}


def pull_request(commit, repository="shop/chat", branch="change"):
    head = {"sha": commit, "ref": branch, "repo": {"full_name": repository}}
    return {"pull_request": {"number": 7, "head": head}}


class Hosting(ExitStack):
    def __init__(self, evalpress):
        super().__init__()
        self.evalpress, self.root = evalpress, evalpress.root
        self.remote = self.root.with_name("remote.git")
        self.asked = []  # each request to a chat: its address and its authorization
        self.builds = False  # building is most of a job's time, so a test of pages asks for it
        self.headers = {}  # of the last of them
        git(self.root.parent, "init", "--bare", self.remote)
        git(self.root, "init")
        git(self.root, "remote", "add", "origin", self.remote)
        secrets = {"EVAL_TOKEN": CHAT_TOKEN, "NETLIFY_AUTH_TOKEN": NETLIFY_TOKEN}
        secrets["VERCEL_AUTOMATION_BYPASS_SECRET"] = BYPASS
        self.variables = {"NETLIFY_SITE_ID": "site-1", "NETLIFY_REPORT_SITE_ID": "report-1"}
        self.netlify = Netlify()
        netlify = self.enter_context(serving(self.netlify))
        settings = {"vars": self.variables, "secrets": secrets}
        self.runner = Runner(
            self.remote, self.root.parent, settings, {"API": netlify, "TRIES": "4"}
        )
        self.github = GitHub(self.runner)
        github = self.enter_context(serving(self.github))
        self.runner.variables = {
            "NETLIFY_API_URL": netlify,
            "GITHUB_API_URL": github,
            "GITHUB_SERVER_URL": "https://code.example",
            "ACTIONS_ID_TOKEN_REQUEST_URL": f"{github}/identity?api-version=2.0",
        }

    def init(self, *flags):
        self.evalpress("init", "--install-from", SOURCE, *flags)
        return self._connect()

    def init_as_released(self, host, form):
        flags = ("--results", "results") if form == "results" else ()
        self.evalpress("init", "--install-from", SOURCE, "--host", host, *flags)
        shutil.rmtree(self.root / ".github/actions")
        shutil.copy(RELEASE / f"{host}-{form}.yml", self.root / ".github/workflows/evalpress.yml")
        shutil.copy(RELEASE / f"{form}.toml", self.root / "evalpress.toml")
        return self._connect()

    def go_on_from(self, other):
        """Take a copy of another's repositories, and of what its jobs left on the hosts."""
        shutil.rmtree(self.remote)
        shutil.copytree(other.remote, self.remote)
        shutil.copytree(other.root, self.root, dirs_exist_ok=True)
        git(self.root, "remote", "set-url", "origin", self.remote)
        self.runner.permissions |= other.runner.permissions
        self.runner.caches += other.runner.caches
        self.runner.uploads += other.runner.uploads
        self.github.versions += other.github.versions
        self.github.served = other.github.served
        self.deploy(self.tip())  # the other's chat has closed

    def _connect(self):
        config = Path("evalpress.toml")
        config.write_text(
            config.read_text().replace("#headers", "headers").replace("#answer", "answer")
        )
        return self.push()

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def push(self, branch="main"):
        """Commit what is in the folder, on top of the remote's main branch."""
        commit_all(self.root)
        if git(self.remote, "branch", "--list", "main"):
            git(self.root, "pull", "--rebase", "origin", "main")
        git(self.root, "push", "origin", f"+HEAD:refs/{'' if '/' in branch else 'heads/'}{branch}")
        return git(self.root, "rev-parse", "HEAD")

    def protect_main(self):
        """Only the test's own pushes get through, as those of someone who may bypass the rule."""
        hook = self.remote / "hooks/update"
        hook.write_text('#!/bin/sh\n[ "$1" != refs/heads/main ] || [ -z "$GITHUB_ACTIONS" ]\n')
        hook.chmod(0o755)

    @contextmanager
    def just_before_a_push(self, rival):
        """The next commit of runs is made, then `rival` runs, and only then is it pushed."""
        push, waiting = Branch.push, [rival]

        def late_push(branch, commit):
            if waiting:
                waiting.pop()()
            return push(branch, commit)

        with mock.patch.object(Branch, "push", late_push):
            yield
        assert not waiting

    def chat(self, **changes):
        """A new deploy of the shop's chat, at an address of its own."""

        def reply(method, path, headers, body):
            self.asked.append((url + path, headers["Authorization"]))
            self.headers = headers
            known = (text for word, text in (ANSWERS | changes).items() if word in body.decode())
            return {"reply": {"text": next(known, REFUSAL)}}

        url = self.enter_context(serving(reply))
        return url

    def deploy(self, commit, *, preview=False, **changes):
        """Both hosts report the deploy, at first as still building."""
        url, context = self.chat(**changes), "deploy-preview" if preview else "production"
        self.netlify.deploys[:] = [
            [netlify_deploy(commit, url, state, context)] for state in ("building", "ready")
        ]
        self.github.deployed(
            commit, url, "Preview" if preview else "Production", "queued", "success"
        )
        return url

    def merge(self, **changes):
        """Push to the main branch, deploy it, and run the workflow."""
        commit = self.push()
        self.deploy(commit, **changes)
        return self.runner.run("push", commit)

    def propose(self, **changes):
        """Push to a pull request, deploy its preview, and run the workflow."""
        self.github.head = commit = self.push("change")
        self.deploy(commit, preview=True, **changes)
        return self.runner.run("pull_request", commit, pull_request(commit))

    def tip(self, branch="main"):
        return git(self.remote, "rev-parse", branch)

    def stored(self, ending=".json", branch="main"):
        """The runs on a branch of the remote, or one kind of the files beside them."""
        paths = git(self.remote, "ls-tree", "-r", "--name-only", branch).splitlines()
        chosen = (p for p in paths if "runs/" in p and _ending(p) == ending)
        runs = [json.loads(git(self.remote, "show", f"{branch}:{path}")) for path in chosen]
        return sorted(runs, key=lambda run: (run.get("started_at", ""), run.get("sequence", 0)))


def _ending(path):
    """`.json` for a run, and `.gate.json` for a decision, whatever its tag."""
    return "." + ".".join(path.split(".")[1:][-2:])
