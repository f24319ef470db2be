"""What differs, in words: one wording for the pages, the terminal and the gate's report."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from evalpress.analysis.call_format import arguments_line
from evalpress.analysis.calls import CallPair, result_text
from evalpress.analysis.differences import (
    CasePart,
    Changed,
    Differences,
    Group,
    PromptChange,
    short_commit,
)
from evalpress.analysis.documents import DocumentPair
from evalpress.i18n import ENGLISH, N_, Language, shortened

MOST_SETTINGS, LONGEST_VALUE, SHARED_START = 12, 80, 20
_MOST_DOCUMENTS, _MOST_ONE_SIDED = 6, 6
_ORDER = ("added", "gone", "edited", "moved")
_PLACEHOLDER = re.compile(r"%\((\w+)\)s")

FACTS = {
    "model": N_("Model"),
    "variant": N_("Variant"),
    "provider": N_("Provider"),
    "answered_by": N_("Answered by"),
    "prompt_version": N_("Prompt version"),
    "dataset_version": N_("Dataset version"),
    "judge_model": N_("Judge"),
    "stop_reason": N_("Why it stopped"),
}
COMPARED = {
    "settings": N_("the settings"),
    "prompt": N_("the prompt"),
    "prompt_version": N_("the prompt's version"),
    "answered_by": N_("the model that answered"),
    "commit": N_("the commit"),
    "documents": N_("the retrieved documents"),
    "calls": N_("the tool calls"),
    "results": N_("what the tools returned"),
}
CASE_PARTS: dict[CasePart, str] = {
    "documents": N_("Cases whose retrieved documents differ: %(count)s"),
    "calls": N_("Cases whose tool calls differ: %(count)s"),
    "results": N_("Cases in which the same calls returned something else: %(count)s"),
    "prompt": N_("Cases whose system prompt differs: %(count)s"),
    "case": N_("Cases that were edited: %(count)s"),
    "checker": N_("Cases whose checker changed: %(count)s"),
}
WORDS = {
    "setting": N_("Setting %(name)s: %(change)s"),
    "scorer": N_("The way %(name)s is scored changed"),
    "prompt": N_("The prompt changed"),
    "prompt_lines": N_("The prompt changed (lines: %(added)s added, %(removed)s removed)"),
    "no_documents": N_("Retrieved documents were recorded before, and none are now"),
    "no_calls": N_("Tool calls were recorded before, and none are now"),
    "commits": N_("Commits %(first)s to %(second)s"),
    "one_sided": N_("Not recorded in one of the runs, so not compared: %(names)s."),
    "nothing": N_("Nothing recorded differs. Compared: %(names)s."),
    "unrecorded": N_(
        "Nothing recorded differs, but no part of the setup is recorded in both runs."
    ),
    "withheld": N_("Cases with withheld text, and so not compared in full: %(count)s."),
    "more": N_("and %(num)s more"),
}
_DOCUMENTS = {
    "added": N_("Document %(name)s is new here, at rank %(rank)s"),
    "gone": N_("Document %(name)s is gone, from rank %(was)s"),
    "edited": N_("Document %(name)s has other text, at rank %(rank)s"),
    "retitled": N_("Document %(name)s has another title, at rank %(rank)s"),
    "moved": N_("Document %(name)s moved from rank %(was)s to %(rank)s"),
}
_TRAITS = {
    "new": N_("%(share)s retrieved %(name)s, which is new"),
    "added": N_("%(share)s retrieved %(name)s, and did not before"),
    "gone": N_("%(share)s no longer retrieved %(name)s"),
    "edited": N_("%(share)s retrieved %(name)s, with other text"),
    "retitled": N_("%(share)s retrieved %(name)s, under another title"),
    "first": N_("%(share)s had %(name)s move up to rank 1"),
    "call": N_("%(share)s parted from the earlier calls at %(name)s"),
    "no_call": N_("%(share)s left out a call of %(name)s"),
    "result": N_("%(share)s got something else back from %(name)s"),
    "model": N_("%(share)s got the answer from %(name)s, and did not before"),
}


class Span(NamedTuple):
    text: str
    style: Literal["plain", "code", "old", "new", "name"] = "plain"


@dataclass(frozen=True)
class Line:
    kind: Literal[
        "change", "prompt", "commits", "document", "calls", "result", "cases", "group", "note"
    ]
    spans: Sequence[Span]
    url: str | None = None  # on another site
    cases: Sequence[str] = ()  # the cases that it is about
    document: DocumentPair | None = None

    @property
    def text(self) -> str:
        """Plain text on one line. It quotes users' text, so escape it for wherever it goes."""
        return "".join(
            f"“{span.text}”" if span.style == "name" else span.text for span in self.spans
        )


class DiffLine(NamedTuple):
    sign: Literal["+", "-", " ", "…"]
    text: str


def describe(found: Differences, language: Language = ENGLISH) -> list[Line]:
    """Return the block's lines. There is always one, since "nothing" is said too."""
    return list(_Writer(language).lines(found))


def plain_lines(found: Differences) -> list[str]:
    """Return the block as English text, with each address after its line."""
    return [f"{line.text}: {line.url}" if line.url else line.text for line in describe(found)]


def prompt_diff(change: PromptChange | None) -> list[DiffLine]:
    """Return the changed lines with one line around them; nothing if the text is private."""
    if change is None or change.before is None or change.after is None:
        return []
    from rapidfuzz.distance import Indel

    old, new = prompt_lines(change.before), prompt_lines(change.after)
    every: list[DiffLine] = []
    for step in Indel.opcodes(old, new):
        if step.tag == "insert":
            every += [DiffLine("+", text) for text in new[step.dest_start : step.dest_end]]
        elif step.tag == "equal":
            every += [DiffLine(" ", text) for text in old[step.src_start : step.src_end]]
        else:
            every += [DiffLine("-", text) for text in old[step.src_start : step.src_end]]
    ordered: list[DiffLine] = []
    for _, stretch in groupby(every, lambda line: line.sign == " "):
        ordered += sorted(stretch, key=lambda line: line.sign == "+")
    lines: list[DiffLine] = []
    last = 0
    for place, line in enumerate(ordered):
        if any(near.sign != " " for near in ordered[max(place - 1, 0) : place + 2]):
            if lines and place > last + 1:
                lines.append(DiffLine("…", ""))
            lines.append(line)
            last = place
    return lines


def prompt_lines(prompt: str) -> list[str]:
    """Return the lines that a diff is made of."""
    return prompt.strip().splitlines()


def from_first_difference(old: str, new: str, context: int) -> tuple[str, str]:
    """Return both texts without the start that they share, but for its last `context` letters."""
    from rapidfuzz.distance import Prefix

    skipped = Prefix.similarity(old, new) - context
    if skipped <= 0:
        return old, new
    return f"…{old[skipped:]}", f"…{new[skipped:]}"


class _Writer:
    def __init__(self, language: Language) -> None:
        self._language = language

    def lines(self, found: Differences) -> Iterator[Line]:
        gettext = self._language.gettext
        for group in found.groups:
            yield self._group(group, found)
        for fact in found.facts:
            yield Line("change", [Span(f"{gettext(FACTS[fact.name])}: "), *_from_to(fact)])
        for setting in found.settings[:MOST_SETTINGS]:
            name = Span(_short(setting.name), "code")
            yield Line("change", self._fill(WORDS["setting"], name=name, change=_from_to(setting)))
        yield from self._more(len(found.settings) - MOST_SETTINGS)
        for part in found.vanished:
            yield Line("change", self._fill(WORDS[f"no_{part}"]))
        documents = sorted(found.changed_documents, key=lambda pair: _ORDER.index(pair.change))
        yield from map(self._document, documents[:_MOST_DOCUMENTS])
        yield from self._more(len(documents) - _MOST_DOCUMENTS)
        if found.other_result:
            yield self._other_result(found.other_result)
        if found.fork:
            yield self._fork(found.fork)
        if found.prompt:
            yield self._prompt(found.prompt)
        for metric in found.scorers[:MOST_SETTINGS]:
            yield Line("change", self._fill(WORDS["scorer"], name=Span(_short(metric), "code")))
        yield from self._more(len(found.scorers) - MOST_SETTINGS)
        if found.case_edited:
            edited = gettext("The question, what came with it or the expected answer was edited")
            yield Line("change", [Span(edited)])
        if found.rechecked:
            yield Line("change", [Span(gettext("The checker changed"))])
        for part, message in CASE_PARTS.items():
            if cases := found.cases.get(part):
                yield Line("cases", self._fill(message, count=len(cases)), cases=cases)
        if commits := found.commits:
            first, second = (Span(short_commit(one), "code") for one in commits[:2])
            spans = self._fill(WORDS["commits"], first=first, second=second)
            yield Line("commits", spans, commits.url)
        yield from self._notes(found)

    def _notes(self, found: Differences) -> Iterator[Line]:
        language = self._language
        if found.is_empty and found.compared:
            names = [
                language.gettext(COMPARED[name]) for name in COMPARED if name in found.compared
            ]
            yield Line("note", self._fill(WORDS["nothing"], names=Span(", ".join(names))))
        elif found.is_empty:
            yield Line("note", self._fill(WORDS["unrecorded"]))
        if found.withheld:
            yield Line("note", self._fill(WORDS["withheld"], count=found.withheld))
        if found.one_sided:
            names = [_short(setting.name) for setting in found.one_sided[:_MOST_ONE_SIDED]]
            if len(found.one_sided) > _MOST_ONE_SIDED:
                names.append("…")
            yield Line("note", self._fill(WORDS["one_sided"], names=Span(", ".join(names), "code")))

    def _group(self, group: Group, found: Differences) -> Line:
        language = self._language
        share = language.ngettext(
            "%(some)s of %(num)s broken case",
            "%(some)s of %(num)s broken cases",
            found.broken,
            some=language.number(len(group.cases)),
        )
        is_document = group.trait not in ("call", "no_call", "result", "model")
        name = Span(_short(group.name), "name" if is_document else "code")
        spans = self._fill(_TRAITS[group.trait], share=Span(share), name=name)
        if group.passing:
            elsewhere = language.gettext(
                "(cases that still pass: %(some)s of %(all)s)",
                some=language.number(group.still_passing),
                all=language.number(group.passing),
            )
            spans.append(Span(f" {elsewhere}"))
        return Line("group", spans, cases=group.cases)

    def _document(self, pair: DocumentPair) -> Line:
        name, was = Span(pair.document.name, "name"), (pair.before or pair.document).rank
        message = _DOCUMENTS["retitled" if pair.is_retitled else pair.change]
        spans = self._fill(message, name=name, rank=pair.document.rank, was=was)
        return Line("document", spans, document=pair)

    def _other_result(self, pair: CallPair) -> Line:
        assert pair.before
        assert pair.after
        name = Span(_short(pair.after.call.name), "code")
        old, new = result_text(pair.before.call), result_text(pair.after.call)
        if old == new:
            message = N_("The same call of %(name)s returned other files")
            return Line("result", self._fill(message, name=name))
        message = N_("The same call of %(name)s returned something else: %(change)s")
        change = _from_to(Changed("", old or '""', new or '""'))
        return Line("result", self._fill(message, name=name, change=change))

    def _fork(self, fork: CallPair) -> Line:
        gettext, sides = self._language.gettext, []
        for placed in (fork.before, fork.after):
            if placed is None:
                sides.append(gettext("no call"))
            elif fork.change == "arguments":
                sides.append(f"{placed.call.name}({arguments_line(placed.call, sort=True)})")
            elif fork.change == "failure" and placed.call.error is not None:
                sides.append(gettext("%(tool)s failed", tool=placed.call.name))
            else:
                sides.append(placed.call.name)
        change = _from_to(Changed("", *sides))
        if fork.after is None:
            return Line("calls", self._fill(N_("The calls part ways: %(change)s"), change=change))
        message = N_("The calls part ways at step %(step)s: %(change)s")
        if fork.after.turn:
            message = N_("The calls part ways at step %(step)s of turn %(turn)s: %(change)s")
        step, turn = fork.after.step, fork.after.turn or 0
        return Line("calls", self._fill(message, step=step, turn=turn, change=change))

    def _prompt(self, change: PromptChange) -> Line:
        signs = [line.sign for line in prompt_diff(change)]
        message = WORDS["prompt_lines" if signs else "prompt"]
        return Line("prompt", self._fill(message, added=signs.count("+"), removed=signs.count("-")))

    def _more(self, count: int) -> Iterator[Line]:
        if count > 0:
            yield Line("change", self._fill(WORDS["more"], num=count))

    def _fill(self, message: str, **parts: Span | Iterable[Span] | int) -> list[Span]:
        """Return the translated message as spans, so that users' text stays apart from ours."""
        spans = []
        pieces = _PLACEHOLDER.split(self._language.translations.gettext(message))
        for position, piece in enumerate(pieces):
            part = parts[piece] if position % 2 else Span(piece)
            if isinstance(part, int):
                spans.append(Span(self._language.number(part)))
            elif isinstance(part, Span):
                spans.append(part)
            else:
                spans.extend(part)
        return [span for span in spans if span.text]


def _from_to(changed: Changed) -> list[Span]:
    old, new = changed.before or "", changed.after or ""
    if max(len(old), len(new)) > LONGEST_VALUE:
        old, new = from_first_difference(old, new, SHARED_START)
    return [Span(_short(old), "old"), Span(" → "), Span(_short(new), "new")]


def _short(text: str) -> str:
    return shortened(re.sub(r"[\r\n]", "↵", text[: LONGEST_VALUE + 1]), LONGEST_VALUE)
