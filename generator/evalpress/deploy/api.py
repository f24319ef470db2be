"""Calling a host's JSON API, and waiting for it."""

import os
import time
from collections.abc import Iterator
from typing import Any

import httpx

from evalpress.errors import UserError

PAUSE = 10.0  # seconds between two polls of something that is not ready
_TRIES = 4


class ApiError(UserError):
    """The host refused a call, or could not be reached. Then `status` is None."""

    def __init__(self, cause: str, status: int | None, fix: str) -> None:
        super().__init__(cause, fix=fix)
        self.status = status


class Api:
    def __init__(self, name: str, base: str, token: str, fix: str) -> None:
        """`fix` says what to do when the host refuses the token."""
        self._name, self._fix = name, fix
        headers = {"Authorization": f"Bearer {token}", "User-Agent": "evalpress"}
        self._client = httpx.Client(base_url=base, headers=headers, timeout=60)

    def call(self, method: str, path: str, **options: Any) -> Any:
        """Return the reply's JSON. A POST is sent only once, since it may have been carried out."""
        status = None
        for number in range(1 if method == "POST" else _TRIES):
            time.sleep(PAUSE * number / 2)
            try:
                response = self._client.request(method, path, **options)
                if response.is_success:
                    return response.json()
            except (httpx.HTTPError, ValueError) as error:
                status, said = None, f"gave no usable reply ({type(error).__name__})"
                continue
            status, said = response.status_code, f"answered {response.status_code}"
            if message := _message(response):
                said += f" ({message})"
            if status < 500 and status != 429:
                break
        fix = self._fix if status in (401, 403, 404) else "Run the job again."
        raise ApiError(f"{self._name} {said} to {method} {path.partition('?')[0]}", status, fix)


def poll(minutes: float) -> Iterator[float]:
    """Yield the minutes waited so far, with a pause between two polls, until the time is up."""
    for number in range(int(minutes * 6) + 1):
        if number:
            time.sleep(PAUSE)
        yield number / 6


def required(variable: str, kind: str) -> str:
    """Return a variable of the environment. `kind` is `secret` or `variable`."""
    if not (value := os.environ.get(variable, "").strip()):
        raise UserError(
            f"{variable} is not set",
            fix=f"Set the {kind} {variable} in the repository's Actions settings, and pass it to "
            "evalpress in the workflow.",
        )
    return value


def _message(response: httpx.Response) -> str:
    try:
        return str(response.json()["message"])[:200]
    except (ValueError, LookupError, TypeError):
        return ""
