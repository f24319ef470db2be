"""What reviews add up to."""

from collections.abc import Iterable
from typing import NamedTuple

from generator.analysis.measures import Measure, share_of
from generator.analysis.outcome import Outcome
from generator.analysis.summary import Summary
from generator.schema.review import Review

# "Insufficient" and "not applicable" say nothing of whether the answer is right.
_ACCEPTS = {"accept": True, "accept_with_edit": True, "reject": False}


class Reviewed(NamedTuple):
    summary: Summary
    outcome: Outcome
    review: Review
    feature: str | None
    checker: bool | None
    judge: bool | None

    @property
    def accepted(self) -> bool | None:
        return _ACCEPTS.get(self.review.verdict)


def acceptance_rate(reviews: Iterable[Reviewed]) -> Measure | None:
    decided = [item.accepted for item in reviews if item.accepted is not None]
    return share_of("accepted", sum(decided), len(decided)) if decided else None
