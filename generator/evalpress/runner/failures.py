"""Why a call failed, and whether that ends one try, one case or the whole run."""

import json
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Literal

import httpx

from evalpress.files.json_text import as_text

Kind = Literal["network", "timeout", "response"]

_LONGEST_DETAIL = 300
_PAGE = re.compile(
    r"\s*(<!--.*?-->\s*)?<(!doctype\s+html|html|head|body|form)\b", re.IGNORECASE | re.DOTALL
)
_TITLE = re.compile(r"<title[^>]{0,200}>([^<]{1,200})", re.IGNORECASE)
_KEY_TROUBLE = re.compile(r"api[ _-]?key", re.IGNORECASE)  # Gemini answers 400 to a wrong key
_NO_CREDIT = re.compile("insufficient_quota|credit balance is too low")
# Gemini says these in the error's details, and sends no Retry-After. A gateway may quote them.
_DAILY_QUOTA = re.compile(r"quotaId\W{1,9}[\w-]*PerDay")
_RETRY_DELAY = re.compile(r"retryDelay\W{1,9}(\d{1,9}(?:\.\d+)?)s")
VERCEL_VARIABLE, NETLIFY_VARIABLE = "VERCEL_AUTOMATION_BYPASS_SECRET", "NETLIFY_SITE_PASSWORD"
VERCEL_LOGIN = (
    "The deploy is behind Vercel's login. Create a secret under Settings > Deployment Protection "
    f"> Protection Bypass for Automation, and set {VERCEL_VARIABLE} to it; it is sent as "
    "x-vercel-protection-bypass."
)
NETLIFY_LOGIN = (
    f"The deploy is behind Netlify's login. If that is a password, set {NETLIFY_VARIABLE} to it. "
    "A private project or a team login has no bypass: make the deploy public, or use a password."
)
_CHECK_KEY = "Check the key or token, and that the address is not behind a login."
CHECK_ADDRESS = (
    "Check the address (an API's often ends in /v1), the model, and that the server is up."
)


class CallError(Exception):
    """A call that gave no answer. Left alone, it becomes one case's error."""

    def __init__(
        self,
        cause: str,
        kind: Kind = "response",
        *,
        transient: bool = False,
        wait: float | None = None,
        status: int | None = None,
    ) -> None:
        super().__init__(cause)
        self.kind, self.transient, self.wait, self.status = kind, transient, wait, status
        self.retries = 0


class SetupError(CallError):
    """A failure that a wrong address, key or config explains.

    It stops the run once `patience` calls have failed so with none answered. A patience of zero
    stops it even after answers, as when a token expires.
    """

    def __init__(
        self,
        cause: str,
        kind: Kind = "response",
        *,
        fix: str,
        patience: int,
        transient: bool = False,
        wait: float | None = None,
    ) -> None:
        super().__init__(cause, kind, transient=transient, wait=wait)
        self.fix, self.patience = fix, patience


def status_error(response: httpx.Response, body: str) -> CallError:
    """What a status other than success means. `body` is already masked."""
    status = response.status_code
    cause = ": ".join(filter(None, [f"HTTP {status}", _detail(body) or response.reason_phrase]))
    if status in (401, 403) and (fix := host_login_fix(response, body)):
        return SetupError(cause, fix=fix, patience=0)
    if status == 402 or (status in (400, 429) and _NO_CREDIT.search(body)):
        return SetupError(cause, fix="Add credit to the provider's account.", patience=0)
    if status in (401, 407):
        return SetupError(cause, fix=_CHECK_KEY, patience=0)
    if status == 429 and _DAILY_QUOTA.search(body):
        fix = "Go on tomorrow with --resume, or raise the quota."
        return SetupError(f"the daily quota is spent ({cause})", fix=fix, patience=0)
    if status in (408, 409, 429) or status >= 500:
        wait = retry_after(response.headers)
        if wait is None and (delay := _RETRY_DELAY.search(body)):
            wait = float(delay[1]) + 1  # Gemini rounds its wait down to whole seconds
        return CallError(cause, "network", transient=True, wait=wait, status=status)
    # After good answers, a 403 is a firewall that dislikes one question.
    if status == 403 or _KEY_TROUBLE.search(body):
        return SetupError(cause, fix=_CHECK_KEY, patience=1)
    if status in (404, 405):
        return SetupError(cause, fix=CHECK_ADDRESS, patience=1)
    return SetupError(cause, fix="Check the request's `body` in evalpress.toml.", patience=5)


def is_page(response: httpx.Response, body: str) -> bool:
    """The type alone won't do: some frameworks label any plain answer as HTML."""
    media = response.headers.get("content-type", "html")
    return "html" in media.lower() and _PAGE.match(body[:2000]) is not None


def login_page(what: str, response: httpx.Response, body: str = "") -> SetupError:
    fix = host_login_fix(response, body) or _CHECK_KEY
    return SetupError(f"{what}; it may be a login page", fix=fix, patience=0)


def host_login_fix(response: httpx.Response, body: str) -> str | None:
    """Return how to pass the host's own login, if this response is that and not the route's."""
    headers = response.headers
    signs = f"{response.url.host} {headers.get('location')} {headers.get('set-cookie')}".lower()
    if any(sign in signs for sign in ("vercel.com", "_vercel_sso_nonce")):
        return VERCEL_LOGIN
    if "app.netlify.com" in signs:
        return NETLIFY_LOGIN
    server = headers.get("server", "").lower()
    if "x-vercel-protection-bypass" in body or "vercel_auth" in body:
        return VERCEL_LOGIN
    if response.is_success or not is_page(response, body):
        return None
    if "vercel" in server or "x-vercel-id" in headers:
        return VERCEL_LOGIN
    if "netlify" in server or "x-nf-request-id" in headers:
        return NETLIFY_LOGIN
    return None


def describe_page(body: str) -> str:
    title = _TITLE.search(body)
    return f"a web page titled {shorten(title[1])!r}" if title else "a web page"


def retry_after(headers: httpx.Headers) -> float | None:
    """Seconds to wait: `retry-after-ms`, else `Retry-After` as seconds or as a date."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value := headers.get(name, "")):
            return float(value) / per_second
    try:
        moment = parsedate_to_datetime(headers.get("retry-after", ""))
    except (ValueError, OverflowError):
        return None
    moment = moment.replace(tzinfo=moment.tzinfo or UTC)
    return max(0.0, (moment - datetime.now(UTC)).total_seconds())


def message_in(error: Any) -> str:
    """The sentence inside an error object, however deep a server nests it."""
    if isinstance(error, list) and error:
        return message_in(error[0])
    if isinstance(error, dict):
        for key in ("error", "message", "errorText", "detail"):
            if error.get(key) and error[key] is not True:
                return message_in(error[key])
    return as_text(error)


def shorten(text: str) -> str:
    """Mask first: a secret that is cut in two is no longer recognised."""
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_DETAIL else f"{line[:_LONGEST_DETAIL]}…"


def _detail(body: str) -> str:
    if _PAGE.match(body[:2000]):
        return describe_page(body)
    try:
        return message_in(json.loads(body))
    except (ValueError, RecursionError):
        return body.strip()
