"""One case in one run."""

from typing import Literal, Self

from pydantic import Field, JsonValue, model_validator

from generator.schema.base import Amount, Count, Record, Share, Words
from generator.schema.names import digest

Status = Literal["pass", "fail", "error", "skipped", "unscored"]
TURN_TEXTS = ("input", "expected", "output")
# The scorer of the checks that a Python target returns. They count beside a suite's own.
TARGET_SCORER = "target"


class Message(Record):
    role: str
    content: str


class ToolCall(Record):
    name: str
    arguments: JsonValue = None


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


class Turn(Record):
    """One exchange of a case that is answered and scored turn by turn."""

    input: str | None = None
    expected: str | None = None
    output: str | None = None
    score: float | None = None
    max: Amount | None = None
    metrics: dict[str, float] = Field(default_factory=dict)
    checks: list[Check] = Field(default_factory=list)
    before_suite: dict[str, JsonValue] = Field(default_factory=dict)


class Attempt(Record):
    """One try at a case that was asked more than once."""

    status: Status = "unscored"
    output: str | None = None
    error: str | None = None
    score: float | None = None
    max: Amount | None = None
    metrics: dict[str, float] = Field(default_factory=dict)
    checks: list[Check] = Field(default_factory=list)
    turn_outputs: list[str | None] = Field(default_factory=list, description="Of a conversation.")
    tool_calls: list[ToolCall] | None = None
    latency_ms: Amount | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    total_tokens: Count | None = None
    cost: Amount | None = None
    retries: Count | None = None
    before_suite: dict[str, JsonValue] = Field(default_factory=dict)


class Result(Record):
    id: str = Field(min_length=1)
    status: Status = "unscored"
    name: str | None = Field(None, description="A title for the case, if its input is not one.")
    category: str | None = None
    dimensions: dict[str, str] = Field(default_factory=dict)
    tags: list[str] = Field(default_factory=list)

    messages: list[Message] = Field(default_factory=list, description="What came before `input`.")
    input: str | None = None
    context: list[str] = Field(default_factory=list, description="Retrieved documents.")
    expected: str | None = None
    output: str | None = None
    turns: list[Turn] = Field(default_factory=list)
    tool_calls: list[ToolCall] | None = Field(None, description="Null when not recorded.")

    error: str | None = None
    error_kind: Literal["network", "timeout", "response", "scorer"] | None = None
    score: float | None = None
    max: Amount | None = None
    checks: list[Check] = Field(default_factory=list)
    checker: str | None = Field(None, description="A hash of the checks that gave the verdict.")
    metrics: dict[str, float] = Field(default_factory=dict)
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

    latency_ms: Amount | None = None
    first_token_ms: Amount | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    total_tokens: Count | None = Field(None, description="Where the source doesn't split them.")
    cost: Amount | None = Field(None, description="An estimate, in US dollars.")
    retries: Count | None = None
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
    before_suite: dict[str, JsonValue] = Field(
        default_factory=dict, description="What a suite's scoring replaced, so it can be undone."
    )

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

    def case_key(self) -> str:
        """Equal for two results that asked and expected the same.

        System messages are left out: they are the prompt under test, not the case.
        """
        asked = [(m.role, m.content) for m in self.messages if m.role != "system"]
        return self.case_hash or digest(asked, self.input, self.expected)[:12]

    def answer_key(self) -> str | None:
        """Equal for two results with the same answer; None when no answer was recorded."""
        return self.answer_hash or (None if self.output is None else digest(self.output)[:12])
