"""What differs between two runs, or two results of a case. It is never said to be the cause.

What only one side recorded is listed apart, since it may well have been the same.
site_src/js/compare-differences.js repeats the rules for two runs.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple
from urllib.parse import quote

from pydantic import JsonValue

from evalpress.analysis.calls import CallPair, align_calls, calls_key, first_other_result, has_calls
from evalpress.analysis.comparison import change_of
from evalpress.analysis.documents import (
    DocumentPair,
    align_documents,
    documents_of,
    knows_documents,
)
from evalpress.analysis.outcome import Outcome, outcome_of
from evalpress.analysis.summary import Summary
from evalpress.config import Config
from evalpress.privacy.names import MASK
from evalpress.schema import Result, RunHeader
from evalpress.schema.settings import prompt_hash, prompt_of, settings_of

ReadResult = Callable[[Summary, Outcome], Result]
# What can differ case by case.
CasePart = Literal["documents", "calls", "results", "prompt", "case", "checker"]
# `new`: no case of the earlier run retrieved it. `added`: these cases did not.
Trait = Literal[
    "new", "added", "gone", "edited", "retitled", "first", "call", "no_call", "result", "model"
]

_MOST_GROUPS = 5


class Changed(NamedTuple):
    name: str
    before: str | None  # None where it was not recorded
    after: str | None


class Commits(NamedTuple):
    before: str
    after: str
    url: str | None


class PromptChange(NamedTuple):
    """Both texts are None unless the config publishes the prompt and both runs stored it."""

    before: str | None
    after: str | None


class Group(NamedTuple):
    """Broken cases that have a difference in common."""

    trait: Trait
    name: str  # of the document, the tool or the model
    cases: list[str]
    still_passing: int  # the cases that have it too, and passed in both runs
    passing: int  # those that passed in both runs, and record enough to tell


@dataclass
class Differences:
    before: Summary
    after: Summary
    # By the name of the run's field: model, variant, provider, answered_by, prompt_version, ….
    facts: list[Changed] = field(default_factory=list)
    settings: list[Changed] = field(default_factory=list)
    prompt: PromptChange | None = None
    commits: Commits | None = None
    scorers: list[str] = field(default_factory=list)  # the metrics that are scored another way
    # The first side had documents or calls, and no case of the second run records any.
    vanished: list[CasePart] = field(default_factory=list)
    one_sided: list[Changed] = field(default_factory=list)  # settings that one run didn't record
    # What both sides recorded: settings, prompt, answered_by, commit, documents, calls, results.
    compared: list[str] = field(default_factory=list)
    withheld: int = 0  # the cases whose documents or calls can't be compared for that

    # Between two runs.
    cases: dict[CasePart, list[str]] = field(default_factory=dict)
    broken: int = 0
    groups: list[Group] = field(default_factory=list)

    # Between two results.
    documents: list[DocumentPair] | None = None  # None unless both recorded theirs
    fork: CallPair | None = None  # where their calls part ways
    other_result: CallPair | None = None  # the same call, before any fork
    case_edited: bool = False
    rechecked: bool = False

    @property
    def changed_documents(self) -> list[DocumentPair]:
        return [pair for pair in self.documents or () if pair.change != "same"]

    @property
    def is_empty(self) -> bool:
        """Whether all that both sides recorded is the same."""
        of_runs = self.facts, self.settings, self.prompt, self.commits, self.scorers, self.cases
        of_results = self.changed_documents, self.fork, self.case_edited, self.rechecked
        return not any((*of_runs, *of_results, self.other_result, self.vanished))


class Setup(NamedTuple):
    """How a run was set up, as texts that are equal where nothing changed."""

    facts: dict[str, str]
    settings: dict[str, str]
    prompt_hash: str | None
    prompt: str | None  # only where it may be published
    answered_by: dict[str, int]
    signatures: dict[str, str]  # by metric


def setup_of(summary: Summary, config: Config) -> Setup:
    """Return what the run says about how it was set up."""
    run = summary.run
    facts = {
        "model": summary.series.model,
        "variant": run.variant,
        "provider": run.provider,
        "prompt_version": run.prompt_version,
        "dataset_version": run.dataset_version,
        "judge_model": run.judge_model,
    }
    hashed, text = prompt_of(run)
    if not config.privacy.publish_prompt or text == MASK:
        text = None
    # Two masked values look the same whatever they were.
    settings = {name: _text(value) for name, value in settings_of(run).items() if value != MASK}
    known = {name: value for name, value in facts.items() if value}
    signatures = {}
    for name, scorer in run.scorers.items():
        if scorer.signature and name in summary.metrics:
            signatures[name] = scorer.signature
    return Setup(known, settings, hashed, text, summary.answered_by, signatures)


def recorded_parts(summary: Summary) -> dict[CasePart, bool]:
    """Return whether the run has documents and calls; False if it has no trace of them.

    A part is left out where errors or withholding hide it, or each case says that it made no call.
    """
    answered = [o for o in summary.outcomes.values() if o.status not in ("error", "skipped")]
    parts: dict[CasePart, bool] = {}
    if answered and (summary.has_documents or all(o.documents_key for o in answered)):
        parts["documents"] = summary.has_documents
    if any(has_calls(o.calls_key) for o in answered):
        parts["calls"] = True
    elif answered and not any(o.calls_key for o in answered):
        parts["calls"] = False
    return parts


def between_runs(
    before: Summary, after: Summary, config: Config, read: ReadResult | None = None
) -> Differences:
    """Return what differs. With `read`, the broken cases are grouped by what they share."""
    found = between_setups(before, after, config)
    _compare_answerers(found, before.answered_by, after.answered_by)
    for was, now in _shared(before, after):
        found.withheld += was.hidden or now.hidden
        for part in _parts_that_differ(found, was, now):
            found.cases.setdefault(part, []).append(now.id)
    if read and "prompt" in found.cases and not found.prompt:
        _find_shared_prompt(found, config, read)
    if found.prompt:
        found.cases.pop("prompt", None)
    if read:
        _group_broken(found, read)
    return found


def between_results(setups: Differences, was: Result, now: Result, config: Config) -> Differences:
    """Return what differs between a case's results, given what `between_setups` found."""
    before, after = setups.before, setups.after
    # The dataset's version also changes with other cases.
    facts = [fact for fact in setups.facts if fact.name != "dataset_version"]
    scorers = [name for name in setups.scorers if name in now.values()]
    found = replace(setups, facts=facts, scorers=scorers, compared=list(setups.compared))
    had = {"documents": bool(was.context), "calls": has_calls(calls_key(was))}
    is_known = now.status not in ("error", "skipped")
    found.vanished = [part for part in setups.vanished if had[part] and is_known]
    if was.answered_by and now.answered_by:
        _compare_answerers(found, {was.answered_by: 1}, {now.answered_by: 1})
    if not found.prompt:
        _compare_system_messages(found, was, now, config)
    found.case_edited = was.case_key() != now.case_key()
    earlier, later = outcome_of(was), outcome_of(now)
    found.rechecked = change_of(earlier, later) == "rechecked"
    found.withheld = int(earlier.hidden or later.hidden)
    if was.stop_reason and now.stop_reason and was.stop_reason != now.stop_reason:
        found.facts.append(Changed("stop_reason", was.stop_reason, now.stop_reason))
    found.documents = _documents(before, was, after, now)
    if found.documents:
        _note_compared(found, "documents")
    alignment = align_calls(was, now)
    if alignment and alignment.pairs and not {"error", "skipped"} & {was.status, now.status}:
        _note_compared(found, "calls")
        found.other_result = first_other_result(alignment)
        if earlier.results_key and later.results_key:
            _note_compared(found, "results")
        if (fork := alignment.fork) is not None:
            found.fork = alignment.next_calls(fork)
    return found


def between_setups(before: Summary, after: Summary, config: Config) -> Differences:
    """Return what differs in the two runs as wholes, without reading any result."""
    found = Differences(before, after)
    had, has = recorded_parts(before), recorded_parts(after)
    found.vanished = [part for part in had if had[part] and has.get(part) is False]
    old, new = setup_of(before, config), setup_of(after, config)
    found.facts = [fact for fact in _changed(old.facts, new.facts) if None not in fact]
    for setting in _changed(old.settings, new.settings):
        (found.one_sided if None in setting else found.settings).append(setting)
    found.scorers = [
        one.name for one in _changed(old.signatures, new.signatures) if None not in one
    ]
    if old.settings.keys() & new.settings.keys():
        _note_compared(found, "settings")
    if old.prompt_hash and new.prompt_hash:
        _note_compared(found, "prompt")
        if old.prompt_hash != new.prompt_hash:
            found.prompt = _prompt_change(old.prompt, new.prompt)
    elif before.run.prompt_version and after.run.prompt_version:
        _note_compared(found, "prompt_version")
    if (first := before.run.commit) and (second := after.run.commit):
        _note_compared(found, "commit")
        if not is_same_commit(first, second):
            found.commits = Commits(first, second, _range_url(before, after, config))
    return found


def range_pattern(run: RunHeader, config: Config) -> str | None:
    """Return the address of a range of commits, with `{range}` to fill in; None if unknown."""
    site = config.site
    if site.repository is None and site.commit_url:
        start, is_usual, _ = site.commit_url.partition("/commit/{commit}")
        return f"{start}/compare/{{range}}" if is_usual else None
    root = _repository_pages(run, config)
    return root and f"{root}/compare/{{range}}"


def commit_url(run: RunHeader, config: Config) -> str | None:
    """Return the address of the run's commit; None if it is not known."""
    root = _repository_pages(run, config)
    pattern = config.site.commit_url or (root and f"{root}/commit/{{commit}}")
    return pattern.replace("{commit}", quote(run.commit)) if pattern and run.commit else None


def short_commit(commit: str) -> str:
    """Return the start of a hash, or a tag as it is."""
    return commit[:7] if re.fullmatch("[0-9a-fA-F]{12,64}", commit) else commit[:24]


def _repository_pages(run: RunHeader, config: Config) -> str | None:
    """GitLab keeps a repository's own pages under `/-/`."""
    address = run.repository if config.site.repository is None else config.site.repository
    if not address or not re.fullmatch(r"https?://[^\s@?#]+", address):
        return None
    address = address.rstrip("/").removesuffix(".git")
    is_gitlab = "gitlab" in address.split("/")[2] and not address.endswith("/-")
    return f"{address}/-" if is_gitlab else address


def _range_url(before: Summary, after: Summary, config: Config) -> str | None:
    pattern, other = range_pattern(after.run, config), range_pattern(before.run, config)
    if pattern is None or other not in (None, pattern):
        return None
    older, newer = sorted((before, after), key=lambda summary: summary.started_at)
    commits = [quote(summary.run.commit or "", safe="") for summary in (older, newer)]
    return pattern.replace("{range}", "...".join(commits))


def is_same_commit(one: str, other: str) -> bool:
    """Return whether two names are equal, or one is the other's hash cut to 7 digits or more."""
    short, long = sorted((one.lower(), other.lower()), key=len)
    return short == long or (bool(re.fullmatch("[0-9a-f]{7,}", short)) and long.startswith(short))


def _text(value: JsonValue) -> str:
    """`3`, `3.0` and `"3"` are one value, since sources differ in how they write it."""
    if isinstance(value, str):
        return value or '""'
    return json.dumps(_plain_numbers(value), ensure_ascii=False, sort_keys=True)


def _plain_numbers(value: JsonValue) -> JsonValue:
    if isinstance(value, list):
        return [_plain_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _changed(old: Mapping[str, str], new: Mapping[str, str]) -> list[Changed]:
    rows = [Changed(name, old.get(name), new.get(name)) for name in {**new, **old}]
    return [row for row in rows if row.before != row.after]


def _note_compared(found: Differences, name: str) -> None:
    if name not in found.compared:
        found.compared.append(name)


def _prompt_change(old: str | None, new: str | None) -> PromptChange:
    """Masking can make two prompts look alike."""
    return PromptChange(old, new) if old and new and old != new else PromptChange(None, None)


def _compare_system_messages(found: Differences, was: Result, now: Result, config: Config) -> None:
    old, new = was.system_prompt(), now.system_prompt()
    if not old or not new or MASK in (old, new):
        return
    _note_compared(found, "prompt")
    if prompt_hash(old) != prompt_hash(new):
        is_public = config.privacy.publish_prompt
        found.prompt = _prompt_change(old, new) if is_public else PromptChange(None, None)


def _find_shared_prompt(found: Differences, config: Config, read: ReadResult) -> None:
    """Where every case of a run has the same system message, that is the run's prompt."""
    runs, case = (found.before, found.after), found.cases["prompt"][0]
    if all(len({o.prompt_key for o in run.outcomes.values()} - {None}) == 1 for run in runs):
        was, now = (read(run, run.outcomes[case]) for run in runs)
        _compare_system_messages(found, was, now, config)


def _compare_answerers(found: Differences, old: dict[str, int], new: dict[str, int]) -> None:
    if not old or not new:
        return
    _note_compared(found, "answered_by")
    was, now = answerers_text(old), answerers_text(new)
    if was != now and Changed("model", was, now) not in found.facts:
        found.facts.append(Changed("answered_by", was, now))


def answerers_text(counts: Mapping[str, int]) -> str:
    """Return the models that answered, each with its number of cases if there are several."""
    if len(counts) == 1:
        return next(iter(counts))
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    return ", ".join(f"{name} ({counts[name]})" for name in ranked)


def _shared(before: Summary, after: Summary) -> Iterator[tuple[Outcome, Outcome]]:
    for case, now in after.outcomes.items():
        if was := before.outcomes.get(case):
            yield was, now


def _parts_that_differ(found: Differences, was: Outcome, now: Outcome) -> Iterator[CasePart]:
    change = change_of(was, now)
    if change in ("errored", "skipped"):
        return
    if change == "edited":
        yield "case"
        return  # another question is bound to retrieve and call other things
    if change == "rechecked":
        yield "checker"
    if not (was.calls_key or was.prompt_key or was.results_key or was.documents_key):
        return
    keys: dict[CasePart, tuple[str | None, str | None]] = {
        "calls": (was.calls_key, now.calls_key),
        "prompt": (was.prompt_key, now.prompt_key),
    }
    if was.calls_key == now.calls_key:  # other calls are bound to return other things
        keys["results"] = was.results_key, now.results_key
    if found.before.has_documents and found.after.has_documents:
        keys["documents"] = was.documents_key, now.documents_key
    for part, (old, new) in keys.items():
        if old and new:
            _note_compared(found, part)
            pieces = zip(old.split(":"), new.split(":"), strict=True)
            if any(one and other and one != other for one, other in pieces):
                yield part


def _documents(
    before: Summary, was: Result, after: Summary, now: Result
) -> list[DocumentPair] | None:
    """An empty list is "nothing was retrieved" only in a run that records documents."""
    for summary, result in ((before, was), (after, now)):
        if not summary.has_documents or not knows_documents(result):
            return None
    return align_documents(documents_of(was), documents_of(now))


def _group_broken(found: Differences, read: ReadResult) -> None:
    before, after = found.before, found.after
    broken, passing = [], []
    for was, now in _shared(before, after):
        change = change_of(was, now)
        if change == "broken":
            broken.append(now.id)
        elif change == "same" and now.status == "pass":
            passing.append(now.id)
    found.broken = len(broken)
    parts: tuple[CasePart, ...] = "documents", "calls", "results"
    moved = {case for part in parts for case in found.cases.get(part, ())}
    has_several_models = max(len(before.answered_by), len(after.answered_by)) > 1

    def traits(case: str) -> dict[tuple[Trait, object], str]:
        if case not in moved and not has_several_models:
            return {}
        was, now = read(before, before.outcomes[case]), read(after, after.outcomes[case])
        return _traits(before, was, after, now)

    members: dict[tuple[Trait, object], list[str]] = {}
    names: dict[tuple[Trait, object], str] = {}
    for case in broken:
        for key, name in traits(case).items():
            members.setdefault(key, []).append(case)
            names[key] = name
    shared = [key for key, cases in members.items() if len(cases) >= min(2, len(broken))]
    if not shared:
        return
    others: dict[tuple[Trait, object], set[str]] = {key: set() for key in shared}
    for case in passing:
        for key in traits(case).keys() & others.keys():
            others[key].add(case)
    shared.sort(key=lambda key: (-len(members[key]), len(others[key])))
    known: set[object] = set()
    if any(trait == "added" for trait, _ in shared):
        for outcome in before.outcomes.values():
            for document in documents_of(read(before, outcome)):
                known.update((document.identity, document.name))
    is_whole = all(outcome.documents_key for outcome in before.outcomes.values())
    for key in shared[:_MOST_GROUPS]:
        trait, identity = key
        if trait == "added" and is_whole and not {identity, names[key]} & known:
            trait = "new"
        told = others[key].union(case for case in passing if _can_tell(trait, found, case))
        found.groups.append(Group(trait, names[key], members[key], len(others[key]), len(told)))


def _can_tell(trait: Trait, found: Differences, case: str) -> bool:
    """Return whether both runs record what it takes to see that the case lacks the trait."""
    sides = found.before.outcomes[case], found.after.outcomes[case]
    if trait == "model":
        return True
    if trait in ("call", "no_call"):
        return all(side.calls_key for side in sides)
    if trait == "result":
        return all(side.results_key for side in sides)
    return all(side.documents_key for side in sides)


def _traits(
    before: Summary, was: Result, after: Summary, now: Result
) -> dict[tuple[Trait, object], str]:
    """Return each of a case's differences under a key that other cases may share, with a name."""
    traits: dict[tuple[Trait, object], str] = {}
    pairs = _documents(before, was, after, now) or []
    old = {pair.before.identity for pair in pairs if pair.before}
    new = {pair.after.identity for pair in pairs if pair.after}
    for pair in pairs:
        identity, name = pair.document.identity, pair.document.name
        if pair.change == "moved" and pair.document.rank == 1:
            traits["first", identity] = name
        elif pair.change == "edited":
            traits["retitled" if pair.is_retitled else "edited", identity] = name
        elif pair.change == "added" and identity not in old:  # or it is another chunk of one page
            traits["added", identity] = name
        elif pair.change == "gone" and identity not in new:
            traits["gone", identity] = name
    alignment = align_calls(was, now)
    if alignment and (same := first_other_result(alignment)) and same.after:
        traits["result", same.after.call.name] = same.after.call.name
    if alignment and alignment.fork is not None:
        fork = alignment.pairs[alignment.fork]
        if fork.after:
            traits["call", fork.after.call.name] = fork.after.call.name
        elif fork.before:
            traits["no_call", fork.before.call.name] = fork.before.call.name
    if was.answered_by and now.answered_by and was.answered_by != now.answered_by:
        traits["model", now.answered_by] = now.answered_by
    return traits
