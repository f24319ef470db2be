"""A result's texts, rendered within a budget so that no answer swamps its page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from markupsafe import Markup

from evalpress.schema import Answer, Mark, Result, Turn, split_reasoning
from evalpress.site.text.answers import answer_html
from evalpress.site.text.diff import FieldDiff, field_diff, word_diff

_LONGEST_TEXT, _SHORTEST_CUT, MOST_ITEMS = 30_000, 400, 100
PAGE_BUDGET = 90_000  # characters


@dataclass(frozen=True, slots=True)
class Text:
    html: Markup
    raw: str | None  # given where Markdown changed the look
    cut: int  # characters left out
    blank: bool
    reasoning: "Text | None" = None  # what a model wrote before its answer


@dataclass(frozen=True, slots=True)
class Difference:
    words: Markup | None
    fields: FieldDiff | None


@dataclass(frozen=True, slots=True)
class Exchange:
    turn: Turn | Result
    question: Text | None
    expected: Text | None
    answer: Text | None
    difference: Difference | None


def _text(text: str, length: int, marks: Sequence[Mark] = ()) -> Text:
    html, changed = answer_html(text[:length], marks)
    return Text(html, text[:length] if changed else None, len(text) - length, not text.strip())


# Questions, and many answers, recur from run to run. Only short ones are kept, to bound memory.
_LONGEST_KEPT = 4000
_kept_text, _kept_diff = lru_cache(maxsize=2048)(_text), lru_cache(maxsize=512)(word_diff)


class Texts:
    def __init__(self, budget: int = PAGE_BUDGET) -> None:
        self._left = budget
        self.any_cut = False

    def show(self, text: str | None, marks: Sequence[Mark] = ()) -> Text | None:
        if text is None:
            return None
        shown = text[: max(min(_LONGEST_TEXT, self._left), _SHORTEST_CUT)]
        self._left -= len(shown)
        self.any_cut |= len(shown) < len(text)
        if not marks and len(text) < _LONGEST_KEPT:
            return _kept_text(text, len(shown))
        return _text(text, len(shown), marks)

    def answer(self, record: Answer, marks: Sequence[Mark] = ()) -> Text | None:
        """Return the answer, with any reasoning that the model wrote into it set apart."""
        if (shown := self.show(record.final_output(), marks)) is None:
            return None
        outputs = getattr(record, "turn_outputs", None) or [record.output]
        thoughts = [split_reasoning(output or "")[0] for output in outputs]
        if not any(thoughts):
            return shown
        return replace(shown, reasoning=self.show("\n\n".join(filter(None, thoughts))))

    def attempts(self, result: Result) -> list[Text | None]:
        self.any_cut |= len(result.attempts) > MOST_ITEMS
        return [self.answer(attempt) for attempt in result.attempts[:MOST_ITEMS]]

    def some(self, texts: Sequence[str]) -> list[Text | None]:
        self.any_cut |= len(texts) > MOST_ITEMS
        return [self.show(text) for text in texts[:MOST_ITEMS]]

    def difference(
        self, old: str | None, new: str | None, *, by_word: bool = True
    ) -> Difference | None:
        if not old or not new:
            return None
        if fields := field_diff(old, new):
            return Difference(None, fields)
        if not by_word:
            return None
        diff = _kept_diff if len(old) + len(new) < _LONGEST_KEPT else word_diff
        words = diff(old, new) if self._left > len(new) else None
        self._left -= len(words or "")
        return Difference(words, None) if words else None

    def exchanges(self, result: Result) -> list[Exchange]:
        self.any_cut |= len(result.turns) > MOST_ITEMS
        turns: Sequence[Turn | Result] = result.turns[:MOST_ITEMS] or [result]
        return [self._exchange(turn, result) for turn in turns]

    def _exchange(self, turn: Turn | Result, result: Result) -> Exchange:
        shared_checks = result.checks if result.turns else []
        marks = [mark for check in (*turn.checks, *shared_checks) for mark in check.marks]
        answer = self.answer(turn, marks)
        question, expected = self.show(turn.input), self.show(turn.expected)
        # Beside a full pass, a third copy of the texts would mark words that cost nothing.
        by_word = not is_full_pass(result)
        difference = self.difference(turn.expected, turn.final_output(), by_word=by_word)
        return Exchange(turn, question, expected, answer, difference)


def is_full_pass(result: Result) -> bool:
    """Whether it passed and lost no points."""
    return result.status == "pass" and (result.max is None or result.score == result.max)


def full_text(result: Result) -> bytes:
    """Every text of a result. The byte order mark tells a browser that it is UTF-8."""
    parts = [(message.role, message.content) for message in result.messages]
    parts += [("input", result.input or ""), *(("context", text) for text in result.context)]
    parts += [("expected", result.expected or ""), ("output", result.output or "")]
    sections = [f"--- {name} ---\n{text}" for name, text in parts if text]
    return "\n\n".join(sections).encode("utf-8-sig")
