"""Netlify: waiting for the chat's deploy, and uploading the site."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import quote

from evalpress.deploy.api import Api, poll, required
from evalpress.deploy.trigger import Deploy, NothingToAsk
from evalpress.errors import UserError
from evalpress.files.json_path import pick

CHAT_SITE, REPORT_SITE = "NETLIFY_SITE_ID", "NETLIFY_REPORT_SITE_ID"
_UPLOADS_AT_A_TIME = 5


class NetlifySite:
    def __init__(self, variable: str) -> None:
        """`variable` holds the site's id."""
        self._path = f"/sites/{quote(required(variable, 'variable'), safe='')}"
        self._api = Api(
            "Netlify",
            os.environ.get("NETLIFY_API_URL") or "https://api.netlify.com/api/v1",
            required("NETLIFY_AUTH_TOKEN", "secret"),
            f"Check {variable}, and that NETLIFY_AUTH_TOKEN has access to that site.",
        )

    def wait_for_deploy(self, commit: str, *, production: bool) -> Deploy:
        """Return this commit's deploy once it is live. Netlify tells GitHub nothing."""
        for waited in poll(20):
            deploys = [
                deploy
                for deploy in self._api.call("GET", f"{self._path}/deploys?per_page=100")
                if deploy.get("commit_ref") == commit
                and (deploy.get("context") == "production") == production
            ]
            if not deploys:
                if waited >= 3:
                    raise NothingToAsk(f"Netlify has no deploy of {commit[:8]}")
                continue
            state = "skipped" if deploys[0].get("skipped") else deploys[0].get("state")
            if state == "ready":
                return Deploy(commit, _permalink(deploys[0]))
            if state in ("error", "rejected", "skipped"):
                raise NothingToAsk(f"the deploy's state is {state}")
        raise UserError("the deploy was not ready after 20 minutes", fix="Run the job again.")

    def live_deploy(self, commit: str) -> Deploy:
        """Return the published deploy. `commit` stands in if it was not made from git."""
        if not (deploy := self._api.call("GET", self._path).get("published_deploy")):
            raise NothingToAsk("Netlify has published no deploy yet")
        return Deploy(deploy.get("commit_ref") or commit, _permalink(deploy))

    def report_address(self) -> str:
        """Return the site's address, if an upload would replace nothing that Netlify builds."""
        site = self._api.call("GET", self._path)
        if pick(site, "build_settings.repo_url") and not pick(site, "build_settings.stop_builds"):
            raise UserError(
                f"Netlify builds the site in {REPORT_SITE} from git: an upload would replace it",
                fix="Give the id of a site that is linked to no repository.",
            )
        return str(site.get("ssl_url") or site["url"])

    def upload(self, folder: Path) -> int:
        """Publish a folder, and return how many files Netlify did not have yet."""
        hashes = {}
        for path in sorted(folder.rglob("*")):
            inside = path.relative_to(folder)
            if path.is_file() and not any(part.startswith(".") for part in inside.parts):
                hashes[f"/{inside.as_posix()}"] = hashlib.sha1(path.read_bytes()).hexdigest()
        request = {"files": hashes, "async": True}
        name = self._api.call("POST", f"{self._path}/deploys", json=request)["id"]
        deploy = self._wait(name, "prepared", "uploading", "uploaded", "ready")
        by_hash = {sha1: path for path, sha1 in hashes.items()}
        missing = [by_hash[sha1] for sha1 in set(deploy.get("required") or ())]

        def send(path: str) -> None:
            self._api.call(
                "PUT",
                f"/deploys/{name}/files{quote(path)}",
                content=(folder / path[1:]).read_bytes(),
                headers={"Content-Type": "application/octet-stream"},
            )

        with ThreadPoolExecutor(_UPLOADS_AT_A_TIME) as pool:
            list(pool.map(send, missing))
        self._wait(name, "ready")
        return len(missing)

    def _wait(self, name: str, *states: str) -> Any:
        for _ in poll(10):
            deploy = self._api.call("GET", f"/deploys/{name}")
            if deploy.get("state") in states:
                return deploy
            if deploy.get("state") == "error":
                cause = f"Netlify refused the site: {deploy.get('error_message')}"
                raise UserError(cause, fix="See the deploy's log on Netlify.")
        raise UserError("Netlify took over 10 minutes", fix="Run the job again.")


def _permalink(deploy: Any) -> str:
    """The address of this one deploy, even after a newer one goes live."""
    return str(pick(deploy, "links.permalink") or deploy["deploy_ssl_url"])
