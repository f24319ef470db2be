"""A Python function of the project, for an engine that has no server."""

import asyncio
import inspect
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError

from evalpress.errors import UserError
from evalpress.files.json_text import as_text
from evalpress.formats.messages import is_conversation, read_steps
from evalpress.phrases import phrase
from evalpress.resources import ProjectDir
from evalpress.runner import streams
from evalpress.runner.failures import CallError, SetupError
from evalpress.runner.targets import openai
from evalpress.runner.targets.base import Attachment, Question, Reply, Transcript, steps_after
from evalpress.runner.targets.route import read_provider_reply
from evalpress.schema import Check
from evalpress.schema.base import first_error
from evalpress.schema.result import TARGET_SCORER
from evalpress.scoring.project_code import described, find_function, project_code

_OPTIONAL = ("messages", "attachments", "model", "seed", "case_id", "conversation")
# The keys of a returned mapping that go to the reply as they are.
_FACTS = (
    *("context", "confidence", "finish_reason", "first_token_ms", "answered_by", "trace_url"),
    *("input_tokens", "cached_tokens", "output_tokens", "reasoning_tokens", "cost"),
)
_MEASURED_HERE = ("latency_ms", "retries")


class Function:
    def __init__(self, address: str, project: ProjectDir) -> None:
        self.name = address
        try:
            self._function, _ = find_function(address, project)
            self._first, self._named = _parameters(self._function)
        except UserError as error:
            raise UserError(error.cause, file=project.config_file, fix=error.fix) from None
        self._importable = ExitStack()  # the function may import its neighbours when it is called
        self._importable.enter_context(project_code(project))

    def check_attachment(self, attachment: Attachment) -> None:
        if "attachments" not in self._named and "messages" not in self._named:
            raise UserError(
                f"{self.name} is never given attachments, such as {attachment.name!r}",
                fix="Give the function a parameter `attachments`, or `messages`.",
            )

    async def ask(self, question: Question) -> Reply:
        known = {
            **vars(question),
            "messages": question.as_messages(openai.as_part),
            "attachments": [
                {"name": a.name, "media_type": a.media_type, "data": a.data, "url": a.url}
                for a in question.attachments
            ],
        }
        first = [question.text] if self._first else []
        call = partial(self._function, *first, **{name: known[name] for name in self._named})
        transcript = Transcript()
        try:
            value = await _in_thread(call)
            if inspect.isawaitable(value):
                value = await value
        except (Exception, SystemExit) as error:
            raise CallError(f"{self.name} raised {described(error)}") from None
        transcript.facts["latency_ms"] = transcript.elapsed_ms()
        try:
            self._read(_as_data(value), question, transcript)
            return transcript.reply()
        except ValidationError as error:
            cause, place = first_error(error)
            raise _unusable(f"a bad {place}: {cause}") from None
        except (TypeError, ValueError, RecursionError) as error:
            raise _unusable(f"a value of the wrong kind: {error}") from None

    def _read(self, value: Any, question: Question, transcript: Transcript) -> None:
        if read_provider_reply(value, transcript):
            if "model" not in self._named:  # then the run's model is only a label
                transcript.facts.pop("answered_by", None)
        elif isinstance(value, Mapping) and ("output" in value or not _is_exchange(value)):
            _read_mapping(dict(value), question, transcript)
        else:
            _read_mapping({"output": value}, question, transcript)

    async def aclose(self) -> None:
        self._importable.close()


def _parameters(function: Callable[..., Any]) -> tuple[bool, list[str]]:
    """Whether the function takes the question first, and what else it asks for by name."""
    signature = inspect.signature(function)
    named = [name for name in signature.parameters if name in _OPTIONAL]
    first = next(iter(signature.parameters), None) not in _OPTIONAL
    positional = [""] if first else []
    try:
        signature.bind(*positional, **dict.fromkeys(named))
    except TypeError as error:
        raise UserError(
            f"the target's function can't be called: {error}",
            fix=f"It takes the question, then by name any of: {', '.join(_OPTIONAL)}.",
        ) from None
    return first, named


def _in_thread(call: Callable[[], Any]) -> asyncio.Future[Any]:
    """A daemon thread, unlike a pool's, can't keep the process alive by hanging."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            if isinstance(error, StopIteration) or not isinstance(error, Exception):
                error = RuntimeError(described(error))  # these can't cross into a coroutine
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return asyncio.wrap_future(future)


def _as_data(value: Any) -> Any:
    """Return the value with the SDKs' message objects, which are pydantic models, as JSON data."""
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_none=True)
    if isinstance(value, Mapping):
        return {key: _as_data(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_data(item) for item in value]
    return value


def _as_json(value: Any) -> Any:
    """Return a tool's arguments and results as JSON holds them: a date, say, becomes text."""
    return streams.parse(as_text(value))


def _is_exchange(value: Any) -> bool:
    """Return whether these are messages, and not a structured answer that has a `type`."""
    if not is_conversation(value):
        return False
    items = value if isinstance(value, list) else [value]
    kinds = [(item.get("role"), item.get("type")) for item in items]
    return any(role == "assistant" or kind in ("ai", "function_call") for role, kind in kinds)


def _read_mapping(given: dict[Any, Any], question: Question, transcript: Transcript) -> None:
    """Read `output` or `messages`. Other keys are as in a run file: numbers are metrics."""
    facts = transcript.facts
    output, messages = given.pop("output", None), None
    if _is_exchange(given.get("messages")):
        messages = given.pop("messages")
    elif _is_exchange(output):
        output, messages = None, output
    if messages is None and output is None:
        raise _unusable("no output")
    if messages is not None:
        transcript.shows_calls = True
        transcript.set_steps(steps_after(question, read_steps(_as_json(messages))))
    if output is not None:
        facts["output"] = as_text(output)
    if (calls := given.pop("tool_calls", None)) is not None:
        transcript.list_calls(_as_json(list(calls)))

    if "stop_reason" in given:
        given["finish_reason"] = given.pop("stop_reason")
    if isinstance(documents := given.get("context"), list | tuple):
        # A document that is an object is stored as JSON, as a route's or a file's is.
        given["context"] = [as_text(_as_data(document)) for document in documents]
    for key in _FACTS:
        if (fact := given.pop(key, None)) is not None:
            facts[key] = fact
    verdict_keys = ("passed", "score", "max") if "max" in given else ("passed",)
    overall = {key: given.pop(key) for key in verdict_keys if key in given}
    facts["checks"] = _checks(given.pop("checks", None) or [], overall)

    own_metrics, own_metadata = given.pop("metrics", None) or {}, given.pop("metadata", None) or {}
    metrics, metadata = {}, {}
    for key, item in given.items():
        if key in _MEASURED_HERE:
            continue
        if type(item) in (int, float):
            metrics[str(key)] = item
        else:
            metadata[str(key)] = item
    facts["metrics"] = {**metrics, **own_metrics}
    facts["metadata"] = {**metadata, **own_metadata}


def _checks(given: Any, overall: dict[str, Any]) -> list[Check]:
    """A list of checks, or a mapping from label to verdict. An overall verdict is one more."""
    if isinstance(given, Mapping):
        given = [{"label": label, "passed": verdict} for label, verdict in given.items()]
    last = [{"label": phrase("runner.own_verdict"), **overall}] if overall else []
    return [_completed(Check.model_validate(check)) for check in [*given, *last]]


def _completed(check: Check) -> Check:
    """Full marks pass, and a pass earns full marks."""
    check.scorer = TARGET_SCORER
    if check.max and check.score is not None and check.passed is None:
        check.passed = check.score >= check.max
    if check.max and check.score is None and check.passed is not None:
        check.score = check.max if check.passed else 0
    return check


def _unusable(what: str) -> SetupError:
    fix = 'Return text, messages, or a dict such as {"output": "Yes.", "context": ["…"]}.'
    return SetupError(f"the function returned {what}", fix=fix, patience=5)
