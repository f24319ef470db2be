"""Keep git small: cut long tool results, and leave out the steps and media that the config does.

This comes after scoring and masking, so checks see everything and no secret is cut in half.
"""

from evalpress.config.sections import HistoryConfig, Keep
from evalpress.files.json_text import as_text
from evalpress.phrases import phrase
from evalpress.schema import Answer, Result, Run, ToolCall

MOST_RESULT_CHARACTERS = 100_000


def trim(run: Run, config: HistoryConfig) -> None:
    """Change the run in place."""
    for result in run.cases:
        if not _keeps(config.keep_media, result):
            for media in result.all_media():
                media.omitted = media.omitted or phrase("media.not_kept")
        for answer in result.answers():
            if not _keeps(config.keep_steps, result):
                _drop_steps(answer)
            for call in answer.tool_calls or ():
                _cut(call)
            for step in answer.steps:
                for call in step.calls:
                    _cut(call)


def _keeps(setting: Keep, result: Result) -> bool:
    if setting == "failures":
        return result.status in ("fail", "error") or result.flaky
    return setting == "all"


def _drop_steps(answer: Answer) -> None:
    """The count and the calls stay, so trends and the table of tools cover every result."""
    answer.steps_not_kept = answer.step_count()
    answer.steps = []
    for call in answer.tool_calls or ():
        call.result, call.media, call.cut = None, [], 0


def _cut(call: ToolCall) -> None:
    text = as_text(call.result)
    if len(text) > MOST_RESULT_CHARACTERS:
        call.result = text[:MOST_RESULT_CHARACTERS]
        call.cut += len(text) - MOST_RESULT_CHARACTERS
