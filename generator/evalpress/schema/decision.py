"""What the gate decided about a run, and why a failure was let through."""

from typing import ClassVar, Literal

from pydantic import Field, JsonValue

from evalpress.schema.base import Moment, Phrase, Record, Side
from evalpress.schema.names import digest
from evalpress.schema.result import Excuse

# What the gate noticed about a case. Whether that fails the run depends on the rules.
FindingKind = Literal[
    "broken",
    "errored",
    "missing",
    "failed",
    "worsened",
    "expired",
    "unexcused",
    "known",
    "accepted",
    "known_passes",
    "flaky",
    "new",
    "edited",
    "rechecked",
    "dropped",
    "fixed",
]


class Finding(Record):
    kind: FindingKind
    cases: list[str] = Field(description="Ids as the run has them, or else as the baseline has.")
    blocking: bool = False
    graded: bool = Field(False, description="Some of the cases lost a score, and not a pass.")
    assumed: bool = Field(
        False, description="They scored lower, which is only assumed to be worse."
    )
    excuses: dict[str, Excuse] = Field(
        default_factory=dict, description="By case: its `known`, or why it was accepted."
    )


class Decision(Side):
    """Written once, so that a later rule never changes it."""

    kind: ClassVar[str] = "gate"
    run: str = Field(
        description="The scoring that was decided on; later ones inherit the decision."
    )
    passed: bool
    decided_at: Moment = Field(description="Shared by the runs that one command decided.")
    baseline: str | None = None
    pinned: bool = False
    reasons: list[Phrase] = Field(default_factory=list, description="Why it failed.")
    notes: list[Phrase] = Field(default_factory=list)
    findings: list[Finding] = Field(default_factory=list)
    rules: dict[str, JsonValue] = Field(default_factory=dict, description="Other than defaults.")


class Acceptance(Side):
    """The analysis that lets a failed run through, or only some of its cases."""

    kind: ClassVar[str] = "accept"
    why: str = Field(min_length=1)
    accepted_at: Moment
    by: str | None = None
    cases: list[str] = Field(default_factory=list, description="Empty for the whole run.")
    replaces: list[str] = Field(default_factory=list, description="Tags of earlier acceptances.")

    @property
    def tag(self) -> str:
        """Its part of its file's name, so that two branches' acceptances never conflict."""
        return digest(
            self.model_dump(mode="json", exclude_defaults=True, exclude={"format_version"})
        )[:8]
