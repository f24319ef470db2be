"""A suite's cases from a sheet that is published as CSV."""

import re
from contextlib import aclosing

import httpx

from evalpress.config.runner import Endpoint, Limits
from evalpress.errors import UserError
from evalpress.runner.connection import Connection, parse_url
from evalpress.runner.failures import CallError
from evalpress.runner.pacing import Pacer
from evalpress.runner.secrets import Secrets

_PUBLISH = "Publish the sheet (File > Share > Publish to web, as CSV) and give that address."
_GOOGLE_PAGE = re.compile(r"(/spreadsheets/d/.+)/(edit|view|pubhtml)")


async def download_sheet(source: str, limits: Limits) -> bytes:
    """It is fetched with none of the target's headers."""
    secrets = Secrets()
    url = csv_address(parse_url(secrets.expand(source)))
    async with aclosing(Connection(url, Endpoint(), limits, secrets)) as connection:
        name = f"the sheet at {url.host}"  # its path is all that guards an unlisted sheet

        async def fetch() -> bytes:
            async with connection.request("GET") as body:
                data = await body.read()
                body.refuse_a_page(body.decode(data))
                return data

        try:
            return (await Pacer(name, limits, secrets).call(fetch))[0]
        except CallError as error:
            raise UserError(f"{name}: {error}", fix=_PUBLISH) from None
        except UserError as error:
            raise UserError(error.cause, fix=_PUBLISH) from None


def csv_address(url: httpx.URL) -> httpx.URL:
    """People paste the address of the page on which they see a Google sheet."""
    page = _GOOGLE_PAGE.fullmatch(url.path)
    if url.host != "docs.google.com" or not page:
        return url
    route, key = ("pub", "output") if page[2] == "pubhtml" else ("export", "format")
    tab = url.params.get("gid") or httpx.QueryParams(url.fragment).get("gid")
    params = {key: "csv"}
    if tab:
        params["gid"] = tab
    return url.copy_with(path=f"{page[1]}/{route}", params=params, fragment=None)
