"""GitHub: the deploys that hosts report to it, a pull request's comment, and Pages."""

import os
from itertools import count
from typing import Any

from evalpress.deploy.api import Api, ApiError, poll, required
from evalpress.deploy.trigger import Deploy, NothingToAsk
from evalpress.errors import UserError
from evalpress.files.json_path import pick

_PERMISSIONS = (
    "Check the job's permissions. `ci` needs `contents: write` and `pull-requests: write`, with "
    "`deployments: read` and `statuses: read` to find a deploy, and `pages: read` for Pages. "
    "`publish` on Pages needs `contents: write`, `pages: write` and `id-token: write`."
)
_PAGES_SOURCE = "In the repository's Settings > Pages, choose GitHub Actions as the source."
_PAGES_FAILURES = (
    *("deployment_failed", "deployment_content_failed"),
    *("deployment_cancelled", "deployment_lost"),
)
_OUR_PEOPLE = ("OWNER", "MEMBER", "COLLABORATOR")


class GitHub:
    """The repository in which the job runs."""

    def __init__(self) -> None:
        if not (os.environ.get("GITHUB_API_URL") and os.environ.get("GITHUB_REPOSITORY")):
            raise UserError(
                "this needs GitHub Actions",
                fix="On another CI, run `evalpress ci --url URL`, and publish what it builds.",
            )
        base = f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}"
        self._api = Api("GitHub", base, required("GITHUB_TOKEN", "secret"), _PERMISSIONS)

    def wait_for_deploy(self, commit: str, *, production: bool, named: str | None) -> Deploy:
        """Return this commit's deploy once it is live, as Vercel and others report it."""
        for waited in poll(20):
            deployments = self._deployments(production, named, sha=commit)
            if deployments:
                statuses = self._statuses(deployments[0])
                if deploy := _live(deployments[0], statuses):
                    return deploy
                if statuses and statuses[0]["state"] in ("error", "failure", "inactive"):
                    raise NothingToAsk(f"the deploy's state is {statuses[0]['state']}")
            # A host may report the deploy only when it is built. Until then, a status is pending.
            elif waited >= 3 and not self._is_building(commit):
                raise NothingToAsk(f"no host has reported a deploy of {commit[:8]} to GitHub")
        raise UserError("the deploy was not ready after 20 minutes", fix="Run the job again.")

    def live_deploy(self, named: str | None) -> Deploy:
        """Return the newest production deploy that succeeded."""
        for deployment in self._deployments(True, named):
            if deploy := _live(deployment, self._statuses(deployment)):
                return deploy
        raise UserError(
            "GitHub knows of no production deploy",
            fix="Set the variable EVAL_URL, the live chat's address, in the Actions settings.",
        )

    def comment(self, pull: int, commit: str | None, text: str, *, may_start: bool) -> None:
        """Update the comment that has the same first line, unless `commit` is outdated."""
        if pick(self._api.call("GET", f"/pulls/{pull}"), "head.sha") != commit:
            return
        marker, body = text.partition("\n")[0], {"body": text}
        for page in count(1):
            query = {"per_page": 100, "page": page}
            comments = self._api.call("GET", f"/issues/{pull}/comments", params=query)
            for comment in comments:
                # A stranger who starts a comment with the marker could edit the report later.
                is_ours = pick(comment, "user.type") == "Bot"
                is_ours |= comment.get("author_association") in _OUR_PEOPLE
                if is_ours and (comment.get("body") or "").startswith(marker):
                    self._api.call("PATCH", f"/issues/comments/{comment['id']}", json=body)
                    return
            if len(comments) < 100:
                break
        if may_start:
            self._api.call("POST", f"/issues/{pull}/comments", json=body)

    def pages_address(self) -> str:
        """Return where Pages serves the site, if a workflow may publish it."""
        try:
            pages = self._api.call("GET", "/pages")
        except ApiError as error:
            if error.status != 404:
                raise
            raise UserError("GitHub Pages is not switched on", fix=_PAGES_SOURCE) from None
        if pages.get("build_type") == "legacy":
            raise UserError(
                "GitHub Pages serves a branch, and publishing would replace that site",
                fix=f"{_PAGES_SOURCE} To keep that site, see `--into` in `evalpress init --help`.",
            )
        return str(pages["html_url"])

    def deploy_pages(self, artifact: int, commit: str) -> None:
        """Publish an uploaded site, and wait until it is served."""
        request = {
            "artifact_id": artifact,
            "pages_build_version": commit,
            "oidc_token": _identity_token(),
        }
        name = self._api.call("POST", "/pages/deployments", json=request).get("id") or commit
        for _ in poll(10):
            status = self._api.call("GET", f"/pages/deployments/{name}").get("status")
            if status == "succeed":
                return
            if status in _PAGES_FAILURES:
                raise UserError(f"GitHub Pages reports {status}", fix="Run the job again.")
        raise UserError("GitHub Pages took over 10 minutes", fix="Run the job again.")

    def _deployments(self, production: bool, named: str | None, **query: str) -> list[Any]:
        """The chat's deployments, newest first."""
        found = []
        for deployment in self._api.call("GET", "/deployments", params={**query, "per_page": 100}):
            name = deployment["environment"].casefold()
            is_production = deployment.get("production_environment") or name.startswith("prod")
            is_chosen = name != "github-pages" and (named or "").casefold() in name
            if is_chosen and bool(is_production) == production:
                found.append(deployment)
        names = sorted({deployment["environment"] for deployment in found})
        if len(names) > 1:
            raise UserError(
                f"several deploys could be the chat: {', '.join(names)}",
                fix="Give a part of its name as the action's `environment`, or --environment.",
            )
        return found

    def _statuses(self, deployment: Any) -> list[Any]:
        return list(self._api.call("GET", f"/deployments/{deployment['id']}/statuses"))

    def _is_building(self, commit: str) -> bool:
        statuses = self._api.call("GET", f"/commits/{commit}/status")["statuses"]
        return any(status["state"] == "pending" for status in statuses)


def job_address() -> str | None:
    """Return the page of this job's workflow run, which lists its artifacts."""
    parts = [os.environ.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "RUN_ID")]
    return "{}/{}/actions/runs/{}".format(*parts) if all(parts) else None


def _live(deployment: Any, statuses: list[Any]) -> Deploy | None:
    for status in statuses:
        if status["state"] == "success":
            # `target_url` is often a log's address, to which the chat's secrets must not go.
            if not status.get("environment_url"):
                raise UserError(
                    f"the deploy to {deployment['environment']} names no address",
                    fix="Have it report an `environment_url`, or give the action a `url`.",
                )
            return Deploy(deployment["sha"], status["environment_url"])
    return None


def _identity_token() -> str:
    """The token with which Pages checks the job's branch and environment."""
    address = os.environ.get("ACTIONS_ID_TOKEN_REQUEST_URL")
    if not address:
        raise UserError("the job can't prove itself to Pages", fix="Give it `id-token: write`.")
    token = os.environ.get("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "")
    api = Api("GitHub", "", token, _PERMISSIONS)
    return str(api.call("GET", address)["value"])
