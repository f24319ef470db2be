"""Asking one case, turn by turn, with a journal of the answers for `--resume`."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evalpress.config.privacy import PrivacyConfig
from evalpress.files.model_names import without_release
from evalpress.files.values import total
from evalpress.formats.messages import has_more_than_text
from evalpress.phrases import phrase
from evalpress.privacy import mask_record, secrets_in
from evalpress.resources import write_atomic
from evalpress.runner.failures import CallError
from evalpress.runner.pacing import Pacer
from evalpress.runner.secrets import Secrets
from evalpress.runner.targets.base import SUMMED, Attachment, Question, Reply, Target
from evalpress.schema import Check, Message, Part, Record, Result, Step, Turn, digest
from evalpress.schema.base import Moment

_SUMMED = (*SUMMED, "latency_ms", "retries")
_FINISH_NOTES = {
    "length": "runner.cut_at_limit",
    "max_tokens": "runner.cut_at_limit",
    "max_output_tokens": "runner.cut_at_limit",
    "model_context_window_exceeded": "runner.cut_at_limit",
    "refusal": "runner.filtered",
    "content_filter": "runner.filtered",
    "content-filter": "runner.filtered",
}


class JournalHeader(Record):
    """A journal's first line, which gives a resumed run its original time and id."""

    started_at: Moment
    nonce: str
    commit: str | None
    branch: str | None


class _Entry(Record):
    key: str
    reply: Reply


class Journal:
    """Each answer of an unfinished run, written down as it arrives."""

    def __init__(self, path: Path, header: JournalHeader, replies: dict[str, Reply]) -> None:
        self.path, self.header, self.replies = path, header, replies

    @classmethod
    def fresh(cls, path: Path, commit: str | None, branch: str | None) -> "Journal":
        """An older journal stays until there is an answer to put in its place."""
        now = datetime.now(UTC).replace(microsecond=0)
        header = JournalHeader(
            started_at=now, nonce=os.urandom(8).hex(), commit=commit, branch=branch
        )
        return cls(path, header, {})

    @classmethod
    def read(cls, path: Path) -> "Journal | None":
        try:
            first, *rest = path.read_bytes().split(b"\n")
            journal = cls(path, JournalHeader.model_validate_json(first), {})
        except (FileNotFoundError, ValidationError):
            return None
        for line in rest:
            with suppress(ValidationError):  # a kill may tear a line
                entry = _Entry.model_validate_json(line)
                journal.replies[entry.key] = entry.reply
        return journal

    def save(self, key: str, reply: Reply) -> None:
        if not self.replies:
            write_atomic(self.path, self.header.model_dump_json().encode())
        line = _Entry(key=key, reply=reply).model_dump_json(exclude_defaults=True)
        with self.path.open("ab") as file:
            file.write(f"\n{line}".encode())  # the break comes first, to end a torn line
        self.replies[key] = reply

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)


@dataclass
class Asker:
    target: Target
    pacer: Pacer
    journal: Journal
    secrets: Secrets
    model: str | None
    prompt: str | None
    seed: int | None
    privacy: PrivacyConfig

    async def ask(self, blank: Result, files: Sequence[Attachment], attempt: int) -> Result:
        """Return `blank` with its answers, unscored. Each turn sees the real answers before it."""
        system = [Message(role="system", content=self.prompt)] if self.prompt else []
        messages = [*system, *blank.messages]
        seed = None if self.seed is None else self.seed + attempt
        conversation = digest(self.journal.header.nonce, blank.id, attempt)[:16]
        attached_to = len(messages)
        replies: list[Reply] = []
        for text in [turn.input for turn in blank.turns] or [blank.input]:
            messages = [*messages, Message(role="user", content=text or "")]
            question = Question(
                blank.id, messages, self.model, seed, conversation, files, attached_to
            )
            try:
                reply = await self._reply(question)
            except CallError as error:
                return _failed(self._answered(blank, replies), error)
            replies.append(reply)
            messages = [*messages, Message(role="assistant", content=reply.output)]
        return self._answered(blank, replies)

    async def _reply(self, question: Question) -> Reply:
        files = [file.url for file in question.attachments]
        messages = [message.model_dump() for message in question.messages]
        key = digest(question.conversation, messages, *files)
        if key in self.journal.replies:
            return self.journal.replies[key]
        reply, retries = await self.pacer.call(partial(self.target.ask, question))
        reply = Reply(**self.secrets.mask_data(reply.model_dump()) | {"retries": retries})
        # An answer that holds someone's key is scored as it came, and so is never written down.
        secrets = secrets_in(messages, self.privacy)
        if mask_record(reply, self.privacy, secrets) == reply:
            self.journal.save(key, reply)
        return reply

    def _answered(self, blank: Result, replies: Sequence[Reply]) -> Result:
        fields = blank.model_dump()
        exchanges = _exchanges(blank, replies)
        has_steps = any(map(_shows_its_steps, replies))
        for turn, reply, steps in zip(fields["turns"], replies, exchanges, strict=False):
            turn.update(output=reply.output, stop_reason=reply.finish_reason)
            if has_steps:
                own = Turn(steps=steps, tool_calls=reply.tool_calls)
                turn.update(own.model_dump(include={"steps", "tool_calls"}))
        if has_steps:
            fields["steps"] = [step for steps in exchanges for step in steps]
        if replies:
            fields |= _facts(blank, replies) | self._authorship(replies)
            fields |= _own_verdict(fields["checks"])
            fields["output"] = None if blank.turns else replies[0].output
        return Result.model_validate(fields)

    def _authorship(self, replies: Sequence[Reply]) -> dict[str, Any]:
        names = [reply.answered_by for reply in replies if reply.answered_by]
        if not names or not self.model or any(reply.by_deployment for reply in replies):
            return {"answered_by": _last(names)}
        others = [name for name in names if without_release(name) != without_release(self.model)]
        return {"answered_by": _last(others or names), "fallback": bool(others)}


def _shows_its_steps(reply: Reply) -> bool:
    """Return False for bare text or a bare list of calls, which may hide any number of steps."""
    return has_more_than_text(reply.steps) or len(reply.steps) > 1 or reply.tool_calls == []


def _exchanges(blank: Result, replies: Sequence[Reply]) -> list[list[Step]]:
    """Return the steps of each turn that was answered: its question, and what followed."""
    questions = [turn.input for turn in blank.turns] or [blank.input]
    exchanges: list[list[Step]] = []
    for text, reply in zip(questions, replies, strict=False):
        asked = Step(role="user", parts=[Part(text=text)] if text else [])
        if not exchanges:
            asked.parts += [Part(kind="media", media=m.model_copy()) for m in blank.attachments]
        answered = reply.steps or [Step(role="assistant", parts=[Part(text=reply.output)])]
        exchanges.append([asked, *answered])
    return exchanges


def _facts(blank: Result, replies: Sequence[Reply]) -> dict[str, Any]:
    tools = [reply.tool_calls for reply in replies if reply.tool_calls is not None]
    notes = dict.fromkeys(_FINISH_NOTES.get(reply.finish_reason or "") for reply in replies)
    return {
        **{name: total(getattr(reply, name) for reply in replies) for name in _SUMMED},
        "first_token_ms": replies[0].first_token_ms,
        "stop_reason": replies[-1].finish_reason,
        "output_media": [media for reply in replies for media in reply.output_media],
        "tool_calls": [call for calls in tools for call in calls] if tools else None,
        "context": [text for reply in replies for text in reply.context] or blank.context,
        "checks": [check for reply in replies for check in reply.checks],
        "metrics": {name: value for reply in replies for name, value in reply.metrics.items()},
        "metadata": blank.metadata | {k: v for r in replies for k, v in r.metadata.items()},
        "confidence": replies[-1].confidence,
        "trace_url": _last(reply.trace_url for reply in replies),
        "notes": [*blank.notes, *(phrase(code) for code in notes if code)],
    }


def _own_verdict(checks: Sequence[Check]) -> dict[str, Any]:
    """What the target's own checks say, before the suite adds its own."""
    if not (verdicts := [check.passed for check in checks if check.passed is not None]):
        return {}
    worth = [check for check in checks if check.max and check.passed is not None]
    return {
        "status": "pass" if all(verdicts) else "fail",
        "score": total(check.score for check in worth),
        "max": total(check.max for check in worth),
    }


def _failed(result: Result, error: CallError) -> Result:
    result.status, result.error, result.error_kind = "error", str(error), error.kind
    result.retries = (result.retries or 0) + error.retries
    # These were of the earlier turns only.
    result.score = result.latency_ms = result.first_token_ms = result.stop_reason = None
    return result


def _last(values: Iterable[str | None]) -> str | None:
    given = [value for value in values if value]
    return given[-1] if given else None
