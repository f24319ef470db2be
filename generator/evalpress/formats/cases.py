"""The last steps of every reader: ids, repeats, and a look at the file's own totals."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from evalpress.errors import UserError
from evalpress.files.case_ids import derive_ids
from evalpress.files.column_names import key_of
from evalpress.phrases import phrase
from evalpress.schema import Draft, Result, Status, Totals, digest
from evalpress.scoring.repeats import merge_repeats

Item = TypeVar("Item")
Key = TypeVar("Key")

NO_ID = "\0"  # `Result(id=NO_ID, …)` gets its id from `finish_cases`
# The note on a result whose source lost its question. Ingest looks for it in the run before.
UNIDENTIFIED = "formats.unidentified"
_TRACES = "traces"  # in the metadata of a repeated case: the ids of each try
_TRACE_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])")


class TraceIds(NamedTuple):
    trace: str
    span: str | None = None  # where one trace holds several answers


class Found(NamedTuple):
    result: Result
    place: str | None = None  # for errors: `row 7`
    repeat: Hashable = None  # the epoch or trial, where a case was asked more than once


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Return the items by their key, with the groups in the order of their first items."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def finish_cases(found: Iterable[Result | Found]) -> list[Result]:
    """Derive missing ids, merge the repeats of a case, and refuse any other repeated id."""
    entries = [entry if isinstance(entry, Found) else Found(entry) for entry in found]
    _derive_missing_ids(entries)
    tries: dict[str, dict[Hashable, Found]] = {}
    for entry in entries:
        earlier = tries.setdefault(entry.result.id, {})
        if entry.repeat in earlier:
            raise _repeated(entry, earlier[entry.repeat])
        earlier[entry.repeat] = entry
    return [_merged([one.result for one in group.values()]) for group in tries.values()]


def trace_ids_of_tries(case: Result) -> list[TraceIds | None]:
    """Return where each try at a case says that its trace is."""
    if not case.attempts:
        return [_trace_ids(case)]
    listed = case.metadata.get(_TRACES)
    if not isinstance(listed, list):
        return []
    found: list[TraceIds | None] = []
    for ids in listed:
        match ids:
            case [str() as trace, str() | None as span]:
                found.append(TraceIds(trace, span))
            case _:
                found.append(None)
    return found


def _trace_ids(result: Result) -> TraceIds | None:
    """A trace's id is in the metadata, in the trace's address, or is the case's own id."""
    ids = {}
    for key, value in result.metadata.items():
        if isinstance(value, str) and value and ("trace" in key.lower() or "span" in key.lower()):
            ids[key_of(key.rpartition(".")[2]).removeprefix("otel_")] = value
    if trace := ids.get("trace_id") or ids.get("traceid") or ids.get("trace"):
        return TraceIds(trace, ids.get("span_id"))
    in_address = _TRACE_ID.findall(result.trace_url or "")
    if in_address or _TRACE_ID.fullmatch(result.id):
        return TraceIds(in_address[-1] if in_address else result.id)
    return None


def _merged(tries: list[Result]) -> Result:
    result = merge_repeats(tries)
    if len(tries) > 1 and any(traces := [_trace_ids(one) for one in tries]):
        result.metadata[_TRACES] = [[ids.trace, ids.span] if ids else None for ids in traces]
    return result


def check_totals(draft: Draft, stated: Totals) -> None:
    """Add a notice for each count that the file states and its cases contradict."""
    statuses = Counter(case.status for case in draft.cases)
    tries = Counter(status for case in draft.cases for status in _statuses(case))
    for name in Totals.model_fields:
        # A file may count each try, and may count errors among its failures.
        possible = [number for counts in (statuses, tries) for number in _counted(name, counts)]
        if (number := getattr(stated, name)) is not None and number not in possible:
            draft.notices.append(
                phrase(f"ingest.totals.{name}", stated=number, counted=possible[0])
            )


def check_figure(draft: Draft, name: str, stated: float, counted: float) -> None:
    """Add a notice if a stated sum or mean is not the counted one, rounding aside."""
    decimals = len(f"{stated:.6f}".rstrip("0").partition(".")[2])
    if abs(stated - counted) > 0.5 * 10**-decimals + 1e-6:
        draft.notices.append(
            phrase("ingest.totals.figure", name=name, stated=stated, counted=round(counted, 4))
        )


def _statuses(case: Result) -> list[Status]:
    return [one.status for one in case.attempts] or [case.status]


def _counted(name: str, counts: Counter[Status]) -> list[int]:
    return {
        "cases": [counts.total(), counts.total() - counts["skipped"]],
        "passed": [counts["pass"]],
        "failed": [counts["fail"], counts["fail"] + counts["error"]],
        "errors": [counts["error"]],
    }[name]


def _derive_missing_ids(entries: list[Found]) -> None:
    nameless = (entry for entry in entries if entry.result.id == NO_ID)
    for one_round in grouped(nameless, lambda entry: entry.repeat).values():
        results = [entry.result for entry in one_round]
        ids = derive_ids([(_asked(result), _told_apart_by(result)) for result in results])
        for result, case_id in zip(results, ids, strict=True):
            result.id = case_id


def _asked(result: Result) -> str | None:
    """The user's side of the conversation. The system's is the prompt under test."""
    earlier = [message.content for message in result.messages if message.role == "user"]
    return "\n\n".join([*earlier, result.input or ""]).strip() or result.name


def _told_apart_by(result: Result) -> str | None:
    """One question may be asked of many pictures, each a case of its own."""
    if result.attachments:
        return digest([media.hash or media.url or media.name for media in result.attachments])
    return result.expected


def _repeated(entry: Found, first: Found) -> UserError:
    also = f" (first at {first.place})" if first.place else ""
    return UserError(
        f"the case id {entry.result.id!r} is repeated{also}",
        place=entry.place,
        fix="Give each case its own id or, if these are tries at one case, "
        "give each row its own `repeat` number.",
    )
