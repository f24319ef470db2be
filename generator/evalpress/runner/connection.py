"""HTTP to one address: its secret headers, redirects, and a cap on what comes back."""

import asyncio
import base64
import ipaddress
import re
import ssl
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from functools import cache
from typing import Any

import httpx
from socksio import SOCKSError

from evalpress import __version__
from evalpress.config.runner import Endpoint, Limits
from evalpress.errors import UserError
from evalpress.runner import failures
from evalpress.runner.failures import CallError, SetupError
from evalpress.runner.secrets import Secrets

_MOST_REDIRECTS = 5
_DRAIN_SECONDS = 0.05
_PUBLIC_HEADERS = {"user-agent": f"evalpress/{__version__}", "accept": "*/*"}
_SECRET_NAME = re.compile(r"auth|key|token|secret|cookie|passw|bypass", re.IGNORECASE)
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)

_ORIGIN = re.compile(r"^(\w+://)?[^/?]*")


class Body:
    """A response that is read as it arrives."""

    def __init__(self, response: httpx.Response, most_bytes: int) -> None:
        self.response, self.most_bytes = response, most_bytes
        self._unread = response.aiter_bytes()

    @property
    def media_type(self) -> str:
        content_type: str = self.response.headers.get("content-type", "")
        return content_type.partition(";")[0].strip().lower()

    async def chunks(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._unread:
            size += len(chunk)
            if size > self.most_bytes:
                raise CallError(f"the reply is longer than max_reply_bytes ({self.most_bytes:,})")
            yield chunk

    async def read(self) -> bytes:
        return b"".join([chunk async for chunk in self.chunks()])

    async def finish(self) -> None:
        """Readers stop at the last event, but a connection is reused only if read to the end."""
        with suppress(TimeoutError, httpx.HTTPError):
            async with asyncio.timeout(_DRAIN_SECONDS):
                await anext(self._unread, None)

    def decode(self, data: bytes) -> str:
        return data.decode(self.response.encoding or "utf-8", "replace").removeprefix("\ufeff")

    def refuse_a_page(self, text: str) -> None:
        if failures.is_page(self.response, text):
            raise failures.login_page(
                f"the reply is {failures.describe_page(text)}", self.response, text
            )


class Connection:
    def __init__(
        self, url: httpx.URL, endpoint: Endpoint, limits: Limits, secrets: Secrets
    ) -> None:
        self.url = url.copy_with(userinfo=b"")
        self.name = secrets.mask(_public_url(url))
        self._secrets, self._most_bytes = secrets, limits.max_reply_bytes
        self._headers = _private_headers(url, endpoint, secrets)
        try:
            self._client = httpx.AsyncClient(
                verify=_certificates(),
                timeout=None,  # the pacer limits the whole call
                limits=httpx.Limits(
                    max_connections=None, max_keepalive_connections=limits.concurrency
                ),
                trust_env=not _is_loopback(url),  # no proxy for this machine
            )
        except (ValueError, httpx.InvalidURL):
            raise UserError(  # without the address, which may hold a password
                "the environment names a proxy that can't be used",
                fix="HTTPS_PROXY, HTTP_PROXY and ALL_PROXY take http://, https:// or socks5:// "
                "addresses, and NO_PROXY a list of hosts.",
            ) from None

    def add_header(self, name: str, value: str) -> None:
        """Send this with every request to our own host, unless the config gives that header."""
        _check_header(name, value)
        self._headers.setdefault(name, value)

    async def send_to_root(
        self, method: str, form: Mapping[str, str] | None = None
    ) -> tuple[httpx.Response, str]:
        """Return the response of the host's front page, and its text. No redirect is followed."""
        url = self.url.copy_with(raw_path=b"/")
        request = httpx.Request(method, url, headers=_PUBLIC_HEADERS, data=form)
        with _network_errors():
            response = await self._client.send(request, stream=True)
            async with aclosing(response):
                body = Body(response, self._most_bytes)
                return response, body.decode(await body.read())

    async def aclose(self) -> None:
        await self._client.aclose()

    @asynccontextmanager
    async def request(
        self, method: str, json: Any = None, query: Mapping[str, str] | None = None
    ) -> AsyncIterator[Body]:
        """A successful response. Any trouble, also while it is read, is a `CallError`."""
        url = self.url.copy_merge_params(query) if query else self.url
        with _network_errors():
            async with aclosing(await self._follow(method, url, json)) as response:
                body = Body(response, self._most_bytes)
                if not response.is_success:
                    raise await self._status_error(body)
                yield body
                await body.finish()

    async def _follow(self, method: str, url: httpx.URL, json: Any) -> httpx.Response:
        """httpx would carry every header but Authorization to another host."""
        for _ in range(_MOST_REDIRECTS + 1):
            at_home = _same_site(self.url, url)
            if not at_home and self._secrets.mask(str(url)) != str(url):
                raise _bad_redirect(f"it redirects a secret to another host, {url.host}")
            # A bare Request takes no cookies, so no case sees the session of another.
            headers = _PUBLIC_HEADERS | (self._headers if at_home else {})
            request = httpx.Request(method, url, headers=headers, json=json)
            response = await self._client.send(request, stream=True)
            if response.next_request is None:
                return response
            await response.aclose()
            url = response.next_request.url
            drops_body = method != "GET" and response.status_code in (302, 303)
            if drops_body or failures.host_login_fix(response, ""):
                raise failures.login_page(f"it redirects to {_public_url(url)}", response)
        raise _bad_redirect(f"it redirects more than {_MOST_REDIRECTS} times")

    async def _status_error(self, body: Body) -> CallError:
        text = self._secrets.mask(body.decode(await body.read()))
        error = failures.status_error(body.response, text)
        if not _same_site(self.url, body.response.url):
            elsewhere = _public_url(body.response.url)
            error.args = (f"redirected to {elsewhere}, without your headers: {error}",)
        return error


@contextmanager
def _network_errors() -> Iterator[None]:
    try:
        yield
    except (httpx.ConnectError, httpx.ProxyError, SOCKSError) as error:
        if isinstance(error, httpx.ConnectError):
            cause, fix = f"could not connect: {error}", failures.CHECK_ADDRESS
        else:
            cause, fix = f"the proxy refused: {error}", "Check HTTPS_PROXY and ALL_PROXY."
        raise SetupError(cause, "network", fix=fix, patience=1, transient=True) from None
    except httpx.HTTPError as error:
        cause = f"the connection broke: {str(error) or type(error).__name__}"
        raise CallError(cause, "network", transient=True) from None


@cache
def _certificates() -> ssl.SSLContext:
    """Loading them is slow, and a run may have a sheet, a target and a judge."""
    return httpx.create_ssl_context()


def _bad_redirect(cause: str) -> SetupError:
    return SetupError(cause, fix="Give the route's final address.", patience=1)


def _check_header(name: str, value: str) -> None:
    if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
        raise UserError(
            f"the header {name!r} has a character that HTTP does not allow",
            fix="Look for a line break or an accent in its name or value.",
        )


def _private_headers(url: httpx.URL, endpoint: Endpoint, secrets: Secrets) -> dict[str, str]:
    headers = {}
    if url.userinfo:
        secrets.remember(url.password or url.username)
        login = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
        headers["authorization"] = f"Basic {login}"
    if endpoint.api_key_env:
        headers["authorization"] = f"Bearer {secrets.read(endpoint.api_key_env)}"
    for name, value in endpoint.headers.items():
        headers[name.lower()] = secrets.expand(value).strip()
    for name, value in headers.items():
        _check_header(name, value)
    # A secret may also have been written out in the config or on the command line.
    for name, value in [*headers.items(), *url.params.multi_items()]:
        if _SECRET_NAME.search(name):
            secrets.remember(value.rpartition(" ")[2])
    return headers


def parse_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text.strip())
        if url.scheme in ("http", "https") and url.host and (url.port or 0) <= 65535:
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    raise UserError(  # without the text, which may hold a secret
        "the address is not a whole http:// or https:// URL",
        fix="Write it as in --url http://localhost:8080/v1, or as `url` in evalpress.toml.",
    )


def resolve_url(configured: str | None, given: str | None, secrets: Secrets) -> httpx.URL:
    """`--url` replaces the configured address. If it is only a host, the configured path stays."""
    if given is None:
        if not configured or configured.startswith("/"):
            raise UserError(
                "there is no address to ask",
                fix="Give one, as in --url http://localhost:8080/v1, or set it in evalpress.toml.",
            )
        return parse_url(secrets.expand(configured))
    url = parse_url(given)
    if not configured or url.path != "/":
        return url
    path = secrets.expand(_ORIGIN.sub("", configured))
    route = parse_url(f"http://host/{path.removeprefix('/')}")
    joined = url.copy_with(raw_path=route.raw_path)
    return joined.copy_merge_params(url.params) if url.params else joined


def _public_url(url: httpx.URL) -> str:
    """Passwords and query strings are left out."""
    return f"{url.scheme}://{url.netloc.decode()}{url.path}"


def _same_site(home: httpx.URL, other: httpx.URL) -> bool:
    """The same scheme, host and port, or the ordinary move from http to https."""
    upgraded = other.scheme == "https" and home.port is None
    return (home.host, home.port) == (other.host, other.port) and (
        home.scheme == other.scheme or upgraded
    )


def _is_loopback(url: httpx.URL) -> bool:
    try:
        return ipaddress.ip_address(url.host).is_loopback
    except ValueError:
        return url.host == "localhost"
