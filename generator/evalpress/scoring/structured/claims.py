"""Which of an answer's claims its sources support, and what its evidence is worth."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from evalpress.scoring.structured.answer import Citation, Stated, citations, statements, texts
from evalpress.scoring.structured.fields import (
    GradedField,
    is_blank,
    is_written,
    same,
    spelt,
    type_of,
)
from evalpress.scoring.structured.keys import StructuredKeys
from evalpress.scoring.terms import Searchable, fold
from evalpress.scoring.words import words

_ENOUGH = 0.6  # of a claim's words
_STEM = 5  # letters, so that "liderou" is found in "liderança"
_SHORTEST_WORD = 4
_NAME = re.compile(r"(?<=[^.!?:] )\w*[A-ZÀ-ÖØ-Þ]\w*[+#]*")
_NUMBER = re.compile(r"(?<!\w)\d+(?:[.,]\d+)*")


class Passage(Searchable):
    def supports(self, claim: Any, month_first: bool) -> bool:
        """It has each of the claim's names and numbers, and most of its other words."""
        if isinstance(claim, list | dict):
            return all(self.supports(part, month_first) for part in texts(claim))
        kind = type_of("", claim)
        if kind in ("date", "amount"):
            return is_written(claim, self._spaced, kind, month_first)
        text = str(claim)
        if self.find(text):
            return True
        if not all(map(self.find, _NAME.findall(text))):
            return False
        for number in _NUMBER.findall(text):
            if not self.find(number) and not is_written(
                number, self._spaced, "amount", month_first
            ):
                return False
        wanted = stems(text)
        return bool(wanted) and len(wanted & self.stems) >= _ENOUGH * len(wanted)

    @cached_property
    def stems(self) -> set[str]:
        return stems(self.text)

    @cached_property
    def _spaced(self) -> str:
        return fold(self.text)


def stems(text: str) -> set[str]:
    """The words that carry a text's content. Short Latin ones are mostly articles and such."""
    found = words(fold(text))
    long = [w for w in found if len(w) >= _SHORTEST_WORD or not (w.isascii() and w.isalpha())]
    return {word[:_STEM] if word.isalpha() else word for word in long or found}


class Sources:
    def __init__(self, keys: StructuredKeys, given: Iterable[str | None]) -> None:
        self.gold = keys.gold_evidence or {}
        allowed = keys.allowed_context_refs or {}
        self._texts = {
            fold(ref): self.gold.get(ref) or allowed.get(ref) for ref in allowed | self.gold
        }
        self._gold_refs = set(map(fold, self.gold))
        self._is_closed = bool(allowed)
        self.whole = Passage("\n".join(filter(None, [*given, *self._texts.values()])))

    def passage(self, cited: Citation) -> Passage | None:
        """The text behind a citation. None if it is made up, not allowed, or beside the point."""
        ref = fold(cited.ref or "")
        if cited.quote:
            if ref and self._is_closed and ref not in self._texts:
                return None
            origin = Passage(text) if (text := self._texts.get(ref)) else self.whole
            return _quoted(cited.quote, origin)
        if text := self._texts.get(ref):
            return Passage(text)
        may_be_quote = ref not in self._texts or " " in ref
        if may_be_quote and (quoted := _quoted(cited.ref or "", self.whole)):
            return quoted
        # Of a reference without a text, all that is known is whether it was annotated.
        return self.whole if ref in (self._gold_refs or self._texts) else None

    def retrieved(self, cited: Iterable[Citation]) -> list[str]:
        """The annotated evidence that these citations name or quote."""
        real = [one for one in cited if self.passage(one)]
        return [ref for ref in self.gold if any(self._retrieves(one, ref) for one in real)]

    def _retrieves(self, cited: Citation, gold_ref: str) -> bool:
        ref = fold(cited.ref or "")
        if ref == fold(gold_ref):
            return True
        return ref not in self._texts and _overlap(str(cited), self.gold[gold_ref] or gold_ref)


def _quoted(quote: str, origin: Passage) -> Passage | None:
    return Passage(quote) if origin.find(quote.strip(" .…\"'“”")) else None


def _overlap(quote: str, gold: str) -> bool:
    """A quotation retrieves a passage if it has all of it, or is at least half of it."""
    if _quoted(gold, Passage(quote)):
        return True
    return 2 * len(quote) >= len(gold) and bool(_quoted(quote, Passage(gold)))


@dataclass(frozen=True)
class Claim:
    text: str
    supported: bool
    invented: bool


@dataclass
class Audit:
    claims: list[Claim] = field(default_factory=list)
    cited: list[tuple[Citation, bool]] = field(default_factory=list)  # and whether it supports
    forbidden: list[str] = field(default_factory=list)  # as the answer writes them


class Auditor:
    def __init__(
        self,
        sources: Sources,
        fields: Sequence[GradedField],
        forbidden: Sequence[str],
        month_first: bool,
    ) -> None:
        self._sources, self._forbidden, self._month_first = sources, forbidden, month_first
        self._fields = {graded.name: graded for graded in fields}

    def audit(self, data: Any) -> Audit:
        said = [*texts(data), *(t for g in self._fields.values() for t in texts(g.given))]
        audit = Audit(forbidden=self._forbidden_in(said))
        stated = [one for one in statements(data) if not is_blank(one.value)]
        for one in stated:
            self._add(audit, one, must_cite=True)
        plain = list(self._plain_fields({one.field for one in stated if one.field}))
        for one in plain:
            self._add(audit, one, must_cite=False)
        counted = self._forbidden_in([t for one in (*stated, *plain) for t in texts(one.value)])
        audit.claims += [Claim(t, False, True) for t in audit.forbidden if t not in counted]
        # Cited for the answer as a whole, unless `evidence` is itself a fact to extract.
        top = data if isinstance(data, dict) else {}
        for cited in citations({k: v for k, v in top.items() if k not in self._fields}):
            is_real = self._sources.passage(cited) is not None
            is_relevant = not self._sources.gold or bool(self._sources.retrieved([cited]))
            audit.cited.append((cited, is_real and is_relevant))
        return audit

    def _plain_fields(self, citing: set[str]) -> Iterator[Stated]:
        """An annotated field is a claim too, and so is each item of a list."""
        for name, graded in self._fields.items():
            if not any(f"{name}.".startswith(f"{other}.") for other in citing):
                items = graded.given if isinstance(graded.given, list) else [graded.given]
                yield from (Stated(name, item, []) for item in items if not is_blank(item))

    def _add(self, audit: Audit, stated: Stated, *, must_cite: bool) -> None:
        truth = self._annotated_truth(stated)
        if truth is None and not self._sources.whole.text:
            return  # there is nothing to verify it against
        support = [truth is not False and self._supports(c, stated, truth) for c in stated.cited]
        audit.cited += zip(stated.cited, support, strict=True)
        if truth is None:
            truth = any(support) or self._sources.whole.supports(stated.value, self._month_first)
        text = ": ".join(filter(None, (stated.field, spelt(stated.value))))
        audit.claims.append(Claim(text, any(support) if must_cite else truth, not truth))

    def _annotated_truth(self, stated: Stated) -> bool | None:
        """What the annotations say of a claim; None if only the source can tell."""
        if self._forbidden_in(list(texts(stated.value))):
            return False
        if (graded := self._fields.get(stated.field or "")) is None:
            return None
        if graded.right or not isinstance(graded.wanted, list) or not graded.wanted:
            return graded.right
        listed = (same(w, stated.value, type_of("", w), self._month_first) for w in graded.wanted)
        return any(listed) or None

    def _supports(self, cited: Citation, stated: Stated, truth: bool | None) -> bool:
        if (passage := self._sources.passage(cited)) is None:
            return False
        if passage.supports(stated.value, self._month_first):
            return True
        # A right value that the source nowhere spells out, such as a class, rests on the annotator.
        is_inferred = truth and not self._sources.whole.supports(stated.value, self._month_first)
        return bool(is_inferred and self._sources.retrieved([cited]))

    def _forbidden_in(self, said: list[str]) -> list[str]:
        return forbidden_in(" | ".join(said), self._forbidden)


def forbidden_in(text: str, terms: Sequence[str]) -> list[str]:
    searchable = Searchable(text)
    return list(dict.fromkeys(found[0] for term in terms if (found := searchable.find(term))))
