"""What evalpress stores: runs, their results, and the files beside them."""

from generator.schema.base import FORMAT_VERSION, Phrase, Record, Side, Words
from generator.schema.names import digest, slug
from generator.schema.result import (
    Attempt,
    Check,
    Choice,
    Judgment,
    Mark,
    Message,
    Ratio,
    Result,
    Status,
    ToolCall,
    Turn,
)
from generator.schema.run import Draft, Origin, Run, RunHeader, Scorer, Totals, make_run_id

__all__ = [
    "FORMAT_VERSION",
    "Attempt",
    "Check",
    "Choice",
    "Draft",
    "Judgment",
    "Mark",
    "Message",
    "Origin",
    "Phrase",
    "Ratio",
    "Record",
    "Result",
    "Run",
    "RunHeader",
    "Scorer",
    "Side",
    "Status",
    "ToolCall",
    "Totals",
    "Turn",
    "Words",
    "digest",
    "make_run_id",
    "slug",
]
