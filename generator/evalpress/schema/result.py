"""One case in one run."""

from datetime import date, datetime
from typing import Literal, Self

from pydantic import Field, JsonValue, model_validator

from evalpress.schema.base import Amount, Count, Record, Share, Words
from evalpress.schema.names import digest
from evalpress.schema.steps import Media, Step, ToolCall, split_reasoning

Status = Literal["pass", "fail", "error", "skipped", "unscored"]
TURN_TEXTS = ("input", "expected", "output")
# The scorer of the checks that a Python target returns. They count beside a suite's own.
TARGET_SCORER = "target"
# How format version 1 wrote Anthropic's blocks into a message's text.
_TOOL_BLOCKS = tuple(f'{{"type": "{kind}"' for kind in ("tool_result", "tool_use", "thinking"))


class Message(Record):
    role: str
    content: str


class Mark(Record):
    """A stretch of the answer, as it is written there, that a check matched."""

    text: str
    good: bool


class Check(Record):
    label: Words
    passed: bool | None = Field(None, description="Null when the check could not decide.")
    message: Words | None = None
    score: float | None = None
    max: Amount | None = None
    scorer: str | None = Field(None, description="A key of the run's `scorers`.")
    marks: list[Mark] = Field(default_factory=list)
    step: Count | None = Field(None, description="The step that it is about, counted from 1.")
    judge: str | None = Field(None, description="The model that decided it, if one did.")


class Ratio(Record):
    """A rate's two counts. A run's rate is the ratio of their sums, not a mean of rates."""

    part: Amount
    whole: Amount


class Choice(Record):
    """A multiple-choice letter or class label. `predicted` is null when none was found."""

    expected: str
    predicted: str | None = None


class Judgment(Record):
    """A judge's opinion. It stands beside the checker's verdict and never replaces it."""

    model: str | None = None
    passed: bool | None = None
    probability: Share | None = Field(None, description="That the answer is right.")
    scores: dict[str, float] = Field(default_factory=dict)
    reason: str | None = None
    error: str | None = None


class Opinion(Judgment):
    """What a judge said to a question that one of the suite's checks asks."""

    hash: str = Field(description="Of the question, the turn and the expected answer.")
    signature: str | None = Field(None, description="Of the judge's model and prompt.")


class Excuse(Record):
    """Why a failing case need not fail the gate."""

    reason: str
    ticket: str | None = None
    until: date | None = Field(
        None, description="The last day, in UTC, of the runs that it covers."
    )
    by: str | None = None

    def has_expired(self, started_at: datetime) -> bool:
        """By the run's own date, so that the answer is the same on any later day."""
        return self.until is not None and started_at.date() > self.until


class Answer(Record):
    """What a result, each of its tries and each of its turns hold: an answer, and how it scored."""

    output: str | None = None
    output_media: list[Media] = Field(default_factory=list)
    steps: list[Step] = Field(default_factory=list, description="The whole exchange, in order.")
    tool_calls: list[ToolCall] | None = Field(
        None, description="The evaluated agent's own, in order. Null when not recorded."
    )
    steps_not_kept: Count | None = Field(None, description="The agent's steps, if only counted.")
    stop_reason: str | None = None

    score: float | None = None
    max: Amount | None = None
    checks: list[Check] = Field(default_factory=list)
    metrics: dict[str, float] = Field(default_factory=dict)
    opinions: list[Opinion] = Field(default_factory=list, description="Those that checks read.")

    latency_ms: Amount | None = None
    first_token_ms: Amount | None = None
    input_tokens: Count | None = Field(None, description="Cached ones included.")
    output_tokens: Count | None = Field(None, description="Reasoning included.")
    cached_tokens: Count | None = Field(None, description="Those of the input read from a cache.")
    reasoning_tokens: Count | None = Field(None, description="Those of the output spent thinking.")
    total_tokens: Count | None = Field(None, description="Where the source doesn't split them.")
    cost: Amount | None = Field(None, description="An estimate, in US dollars.")
    retries: Count | None = None

    before_suite: dict[str, JsonValue] = Field(
        default_factory=dict, description="What a suite's scoring replaced, so it can be undone."
    )

    @model_validator(mode="after")
    def _list_calls(self) -> Self:
        """Code that doesn't care about steps can read `tool_calls`."""
        if self.steps and self.tool_calls is None:
            self.tool_calls = self.calls_in_steps()
        return self

    def final_output(self) -> str | None:
        """The answer proper: `output` without any reasoning that the model wrote into it."""
        return None if self.output is None else split_reasoning(self.output)[1]

    def calls_in_steps(self) -> list[ToolCall]:
        """The calls of the evaluated agent and its sub-agents, never a simulated user's."""
        return [call for step in self.steps if step.role == "assistant" for call in step.calls]

    def step_count(self) -> int | None:
        """How many steps the agent and its sub-agents took; None when they were not recorded."""
        if not self.steps:
            return self.steps_not_kept
        return sum(step.role == "assistant" for step in self.steps)

    def all_media(self) -> list[Media]:
        """Every media record held here, at any depth. A file may be named more than once."""
        found = list(self.output_media)
        for step in self.steps:
            found.extend(step.media)
            for call in step.calls:
                found.extend(call.media)
        for call in self.tool_calls or ():
            found.extend(call.media)
        return found


class _Question(Record):
    input: str | None = None
    expected: str | None = None


class Turn(Answer, _Question):
    """One exchange of a case that is answered and scored turn by turn."""


class Attempt(Answer):
    """One try at a case that was asked more than once."""

    status: Status = "unscored"
    error: str | None = None
    turn_outputs: list[str | None] = Field(default_factory=list, description="Of a conversation.")
    turn_steps: list[Count] = Field(default_factory=list, description="Its steps in each turn.")

    def final_output(self) -> str | None:
        return _final_of_turns(self.output, self.turn_outputs)


class _Case(Record):
    """A class of its own, so that these fields come first in a stored result."""

    id: str = Field(min_length=1)
    status: Status = "unscored"
    name: str | None = Field(None, description="A title for the case, if its input is not one.")
    category: str | None = None
    dimensions: dict[str, str] = Field(default_factory=dict)
    tags: list[str] = Field(default_factory=list)

    messages: list[Message] = Field(default_factory=list, description="What came before `input`.")
    input: str | None = None
    attachments: list[Media] = Field(default_factory=list, description="Sent with the question.")
    context: list[str] = Field(default_factory=list, description="Retrieved documents.")
    expected: str | None = None
    expected_media: list[Media] = Field(default_factory=list)


class Result(Answer, _Case):
    turns: list[Turn] = Field(default_factory=list)

    error: str | None = None
    error_kind: Literal["network", "timeout", "response", "scorer"] | None = None
    checker: str | None = Field(None, description="A hash of the checks that gave the verdict.")
    metric_errors: dict[str, str] = Field(
        default_factory=dict, description="Metrics whose judge or scorer failed, and what it said."
    )
    ratios: dict[str, Ratio] = Field(default_factory=dict)
    choice: Choice | None = None
    group: Choice | None = Field(
        None, description="Its annotated group of duplicates, and the one its answer put it in."
    )
    confidence: Share | None = None
    judge: Judgment | None = None
    notes: list[Words] = Field(default_factory=list, description="Caveats about this result.")

    attempts: list[Attempt] = Field(default_factory=list, description="Every try, if several.")
    flaky: bool = Field(False, description="It failed, and passed when asked again to confirm.")

    known: Excuse | None = Field(None, description="The suite's `known`, when the run was stored.")

    schema_valid: bool | None = None
    fallback: bool | None = None
    answered_by: str | None = Field(None, description="The model that really answered.")
    trace_url: str | None = None

    withheld: list[str] = Field(default_factory=list, description="Fields left out on purpose.")
    case_hash: str | None = Field(
        None, description="Stands in for a case's text that is withheld or holds the prompt."
    )
    answer_hash: str | None = Field(None, description="Stands in for a withheld answer.")
    metadata: dict[str, JsonValue] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _join_turns(self) -> Self:
        """Code that doesn't care about turns can read `input`, `expected` and `output`."""
        if self.turns:
            for field in TURN_TEXTS:
                if getattr(self, field) is None:
                    setattr(self, field, self.joined(field))
        return self

    def joined(self, field: str) -> str | None:
        texts = [text for turn in self.turns if (text := getattr(turn, field)) is not None]
        return "\n\n".join(texts) if texts else None

    def final_output(self) -> str | None:
        if not self.turns:
            return super().final_output()
        return _final_of_turns(self.output, [turn.output for turn in self.turns])

    def system_prompt(self) -> str | None:
        """The system message that the exchange starts with, if it was recorded."""
        if self.messages and self.messages[0].role == "system":
            return self.messages[0].content
        return self.steps[0].text if self.steps and self.steps[0].role == "system" else None

    def all_tokens(self) -> int | None:
        """The source's own total, or else the sum of what was sent and received."""
        if self.total_tokens is not None:
            return self.total_tokens
        if self.input_tokens is None and self.output_tokens is None:
            return None
        return (self.input_tokens or 0) + (self.output_tokens or 0)

    def judges(self) -> list[str]:
        """The models that decided any of its checks."""
        return list(dict.fromkeys(check.judge for check in self.all_checks() if check.judge))

    def all_checks(self) -> list[Check]:
        """Its own checks, then those of its turns."""
        return [*self.checks, *(check for turn in self.turns for check in turn.checks)]

    def values(self) -> dict[str, float]:
        """Every number that it was given, by name: a judge's scores, rates and metrics."""
        values = dict(self.judge.scores) if self.judge else {}
        for name, ratio in self.ratios.items():
            if ratio.whole:
                values[name] = ratio.part / ratio.whole
        for name, value in self.metrics.items():
            if name not in self.ratios:  # a run's figure is made from the counts, if it has them
                values[name] = value
        return values

    def case_key(self) -> str:
        """Equal for two results that asked and expected the same.

        System messages are left out: they are the prompt under test, not the case.
        """
        if self.case_hash:
            return self.case_hash
        earlier, question = self._question()
        media = [_media_keys(self.attachments), _media_keys(self.expected_media)]
        if any(media):
            return digest(earlier, question, self.expected, media)[:12]
        return digest(earlier, question, self.expected)[:12]

    def _question(self) -> tuple[list[tuple[str, str]], str | None]:
        """The conversation before the question, and the question.

        Format version 1 kept an agent's whole exchange in `messages`. What the agent did after
        the question is no part of the case, and a tool's output is never the question.
        """
        chat = [(m.role, m.content) for m in self.messages if m.role != "system"]
        if not any(role == "tool" or text.startswith(_TOOL_BLOCKS) for role, text in chat):
            return chat, self.input
        has_question = self.input is not None and not self.input.startswith(_TOOL_BLOCKS)
        for position in reversed(range(len(chat))):
            role, text = chat[position]
            if role != "user" or text.startswith(_TOOL_BLOCKS):
                continue
            if text == self.input or not has_question:
                return [said for said in chat[:position] if said[0] != "tool" and said[1]], text
        return chat, self.input

    def answer_key(self) -> str | None:
        """Equal for two results with the same answer; None when no answer was recorded."""
        if self.answer_hash:
            return self.answer_hash
        if self.output_media:
            return digest(self.output, _media_keys(self.output_media))[:12]
        return None if self.output is None else digest(self.output)[:12]

    def answers(self) -> list[Answer]:
        """This result, its turns and its tries."""
        return [self, *self.turns, *self.attempts]

    def all_media(self) -> list[Media]:
        found = [*self.attachments, *self.expected_media, *super().all_media()]
        for answer in (*self.turns, *self.attempts):
            found.extend(answer.all_media())
        return found


def _final_of_turns(output: str | None, turns: list[str | None]) -> str | None:
    """Split each turn alone, or a tag left open in one would swallow the next."""
    if output is None:
        return None
    texts = [text for text in turns if text is not None]
    if "\n\n".join(texts) != output:
        texts = [output]
    return "\n\n".join(split_reasoning(text)[1] for text in texts)


def _media_keys(media: list[Media]) -> list[str | None]:
    return [one.hash or one.url or one.name for one in media]
