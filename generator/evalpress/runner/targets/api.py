"""What the providers' APIs share: one address, and a reply that comes whole or as events."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import httpx

from evalpress.config.runner import Endpoint, Limits
from evalpress.errors import UserError
from evalpress.runner import streams
from evalpress.runner.connection import Body, Connection
from evalpress.runner.failures import SetupError
from evalpress.runner.secrets import Secrets
from evalpress.runner.targets.base import Attachment, Question, Reply, Transcript

_AZURE_HOSTS = (".azure.com", ".azure.us", ".azure.cn", ".azure-api.net")


class ModelApi(ABC):
    title: ClassVar[str]
    path: ClassVar[str]  # after the base address
    key_header: ClassVar[str | None] = None  # for the key, unless it is a bearer token
    headers: ClassVar[Mapping[str, str]] = {}

    def __init__(
        self, base: httpx.URL, endpoint: Endpoint, limits: Limits, secrets: Secrets, *, stream: bool
    ) -> None:
        url = base.copy_with(path=self.full_path(base.path.rstrip("/")))
        self._by_deployment = _is_azure(url, endpoint)
        headers = dict(self.headers)
        if self.key_header and endpoint.api_key_env:
            headers[self.key_header] = f"${{{endpoint.api_key_env}}}"
            endpoint = endpoint.model_copy(update={"api_key_env": None})
        endpoint = endpoint.model_copy(update={"headers": headers | endpoint.headers})
        self._connection = Connection(url, endpoint, limits, secrets)
        self._own, self._stream = endpoint.body, stream
        self._refused: dict[object, set[str]] = {}  # by model
        self.name = self._connection.name

    def full_path(self, base: str) -> str:
        return base.removesuffix(self.path) + self.path

    @abstractmethod
    def accepts(self, attachment: Attachment) -> bool:
        """Return whether the API has a kind of part for this file."""

    @abstractmethod
    async def ask(self, question: Question) -> Reply: ...

    @abstractmethod
    def read_whole(self, data: Any, transcript: Transcript, /) -> bool:
        """Read a reply that is not streamed. Return False if it is not of this API's shape."""

    @abstractmethod
    def read_event(self, data: Any, transcript: Transcript, /) -> bool:
        """Read one event of a stream. Return True if it is the last."""

    def check_attachment(self, attachment: Attachment) -> None:
        if attachment.kind == "text" and attachment.data is None:
            raise UserError(
                f"{self.title} takes a text file's content, and {attachment.name!r} is an address",
                fix="Save the file in the project, and attach it by its path.",
            )
        if not self.accepts(attachment):
            raise UserError(
                f"{self.title} takes no {attachment.media_type} file, such as {attachment.name!r}",
                fix="Attach it in another form, or leave the case out with --only.",
            )

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def send(self, request: dict[str, Any], optional: dict[str, Any]) -> tuple[Reply, Any]:
        """Return the reply, and its JSON if it came whole.

        Servers differ in the parameters that they take: an optional one that a server refuses
        by name is left out from then on. The user's own `body` is always sent.
        """
        if self._stream:
            request = {**request, "stream": True}
        refused = self._refused.setdefault(request["model"], set())
        while True:
            tried = {name: value for name, value in optional.items() if name not in refused}
            body = {**tried, **self._own, **request}
            try:
                return await self._post({k: v for k, v in body.items() if v is not None})
            except SetupError as error:
                said = str(error).lower()
                # Refusing `logprobs` refuses `top_logprobs` too.
                named = {name for name in tried if name.removeprefix("top_") in said}
                if not named:
                    raise
                refused |= named

    async def _post(self, request: dict[str, Any]) -> tuple[Reply, Any]:
        transcript = Transcript()
        transcript.shows_calls = True
        transcript.facts["by_deployment"] = self._by_deployment
        async with self._connection.request("POST", request) as body:
            if body.media_type == "text/event-stream":
                await self._read_stream(body, transcript)
                return transcript.reply(), None
            text = body.decode(await body.read())
            body.refuse_a_page(text)
        data = streams.parse(text)
        streams.raise_if_error(data)
        if not self.read_whole(data, transcript):
            raise SetupError(
                f"the reply is not one of {self.title}",
                fix='Check the target\'s `kind`; for a route of your own, it is "http".',
                patience=5,
            )
        return transcript.reply(), data

    async def _read_stream(self, body: Body, transcript: Transcript) -> None:
        async for event in streams.events(body):
            if event.name == "error":
                raise streams.reported(event.data)
            if event.data.strip() == streams.DONE:
                if transcript.awaits_end:
                    raise streams.cut_short()
                return
            if event.data.strip():
                data = streams.parse(event.data)
                streams.raise_if_error(data)
                if self.read_event(data, transcript):
                    return
        if "finish_reason" not in transcript.facts:  # some servers send no closing event
            raise streams.cut_short()


def _is_azure(url: httpx.URL, endpoint: Endpoint) -> bool:
    """Return whether requests name a deployment, which may be called anything."""
    return (
        url.host.endswith(_AZURE_HOSTS)
        or "/openai/deployments/" in url.path
        or "api-version" in url.params
        or "api-key" in map(str.lower, endpoint.headers)
        or (getattr(endpoint, "provider", None) or "").lower().startswith("azure")
    )
