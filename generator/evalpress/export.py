"""The one builder of run and result rows: for JSON, CSV, frames and the site's data files.

Users' scripts read these keys: add some, never rename one.
"""

from __future__ import annotations

import codecs
import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

from evalpress import urls
from evalpress.analysis.calls import answers_with_steps, mean_steps, placed_calls, steps_taken
from evalpress.analysis.comparison import Comparison
from evalpress.analysis.difference_format import plain_lines, prompt_diff
from evalpress.analysis.differences import Differences
from evalpress.analysis.leaderboard import Leaderboard
from evalpress.analysis.measures import PASS_RATE, POINTS
from evalpress.analysis.shifts import Shift
from evalpress.analysis.summary import Summary
from evalpress.analysis.usage import tokens_of
from evalpress.catalog import Catalog
from evalpress.media.loading import file_name
from evalpress.phrases import say
from evalpress.schema import Answer, Media, Result, Run, Step, ToolCall

if TYPE_CHECKING:
    import pandas as pd

Cell = str | int | float | bool | None
TableRow = dict[str, Cell]
AnyCell = TypeVar("AnyCell")

# Spreadsheets also read the full-width forms as the start of a formula.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
# Valid inside a JSON string, but some readers of JSON Lines end a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def run_record(catalog: Catalog, summary: Summary) -> dict[str, Any]:
    """A run as `list --json` prints it."""
    run, usage = summary.run, summary.usage
    newest = catalog.timeline(summary).newest(summary)
    points = None
    if measure := summary.measures.get(POINTS):
        points = {"score": measure.part, "max": measure.whole, "rate": measure.value}
    return {
        "id": run.id,
        "suite": run.suite,
        "model": summary.series.model,
        "started_at": timestamp(run.started_at),
        **_scores(summary),
        "url": urls.run(run),
        "skipped": summary.counts["skipped"],
        "unscored": summary.counts["unscored"],
        "judge_failures": summary.judge_failures,
        "known_failures": summary.known,
        "points": points,
        "headline": summary.headline_key,
        "intervals": {key: m.interval for key, m in summary.measures.items() if m.interval},
        "variant": run.variant,
        "prompt_version": run.prompt_version,
        "commit": run.commit,
        "branch": run.branch,
        "set_aside": summary.set_aside,
        "supersedes": run.supersedes,
        "superseded_by": None if newest.id == summary.id else newest.id,
        "latency_median_ms": usage.latency_median,
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cost": usage.cost,
        "steps_per_case": usage.steps.value if usage.steps else None,
        **_repeats(summary),
        "notices": [say(notice) for notice in run.notices],
    }


def result_records(catalog: Catalog, summary: Summary) -> list[dict[str, Any]]:
    """A run's results as `show --json` prints them."""
    return [
        {
            "id": result.id,
            "status": result.status,
            "input": result.input,
            "expected": result.expected,
            "output": result.output,
            "metrics": result.values(),
            "url": urls.result(summary.run, result.id, catalog.config),
            "name": result.name,
            "category": result.category,
            "tags": result.tags,
            "score": result.score,
            "max": result.max,
            "checks": [
                {
                    "label": say(c.label),
                    "passed": c.passed,
                    "message": say(c.message) or None,
                    "step": c.step,
                    "judge": c.judge,
                }
                for c in result.checks
            ],
            "error": result.error,
            "latency_ms": result.latency_ms,
            "input_tokens": result.input_tokens,
            "output_tokens": result.output_tokens,
            "cached_tokens": result.cached_tokens,
            "reasoning_tokens": result.reasoning_tokens,
            "cost": result.cost,
            "withheld": result.withheld,
            "metric_errors": result.metric_errors,
            "known": result.known.model_dump(mode="json", exclude={"by"}) if result.known else None,
            "current_id": case,
            **_agent_fields(result),
            "attachments": _attachments(result),
            "attempts": [
                {
                    "status": one.status,
                    "output": one.output,
                    "error": one.error,
                    **_agent_fields(one),
                }
                for one in result.attempts
            ],
        }
        for case, result in _by_case(summary, catalog.run(summary))
    ]


def comparison_record(found: Comparison) -> dict[str, Any]:
    """A comparison as `compare --json` prints it."""
    return {
        "a": found.before.id,
        "b": found.after.id,
        "metric": found.key,
        "shared": found.shared,
        "a_value": found.was,
        "b_value": found.now,
        "delta": found.delta,
        "interval": found.interval,
        "test": found.test,
        "p_value": found.p_value,
        "verdict": found.verdict,
        "reason": say(found.reason) or None,
        "fixed": found.fixed,
        "broken": found.broken,
        "improved": found.improved,
        "worsened": found.worsened,
        "added": found.added,
        "removed": found.removed,
        "edited": found.edited,
        "rechecked": found.rechecked,
        "errored": found.errored,
        "skipped": found.skipped,
    }


def differences_record(found: Differences) -> dict[str, Any]:
    """What differs between two runs, as `compare --json` and `gate --json` have it."""
    return {
        "lines": plain_lines(found),
        "compared": found.compared,
        "facts": [fact._asdict() for fact in found.facts],
        "settings": [setting._asdict() for setting in found.settings],
        "not_compared": [setting._asdict() for setting in found.one_sided],
        "scorers": found.scorers,
        "no_longer_recorded": found.vanished,
        "prompt_changed": found.prompt is not None,
        "prompt_diff": [sign + text for sign, text in prompt_diff(found.prompt)],
        "commits": found.commits._asdict() if found.commits else None,
        "cases": found.cases,
        "withheld": found.withheld,
        "groups": [group._asdict() for group in found.groups],
    }


def shift_record(shift: Shift) -> dict[str, Any]:
    """A lasting shift, as in `changes --json`."""
    run = shift.run
    return {
        "suite": run.run.suite,
        "model": run.series.model,
        "variant": run.series.variant,
        "measure": shift.measure,
        "kind": shift.kind,
        "verdict": shift.verdict,
        "run": run.id,
        "commit": run.run.commit,
        "started_at": timestamp(run.started_at),
        "before": shift.before,
        "after": shift.after,
        "cases": list(shift.cases),
        "shared": shift.shared,
        "runs_before": shift.runs_before,
        "runs_after": shift.runs_after,
        "previous_run": shift.previous.id,
        "last_run": shift.last.id,
    }


def score_record(summary: Summary, key: str | None) -> dict[str, Any]:
    """A model's latest run as `scores.json` has it. `key` is the suite's headline."""
    score = summary.measure(key)
    return {
        "model": summary.series.model,
        "variant": summary.series.variant,
        "run": summary.id,
        "url": urls.run(summary.run),
        "started_at": timestamp(summary.started_at),
        "set_aside": summary.set_aside,
        "score": score.value if score else None,
        "interval": score.interval if score else None,
        "scored_cases": score.cases if score else None,
        **_scores(summary),
    }


def run_row(catalog: Catalog, summary: Summary) -> TableRow:
    """A run as `export --per run` has it: the figures of its record, flat."""
    record = run_record(catalog, summary)
    low, high = record["intervals"].get(PASS_RATE, (None, None))
    points = record["points"] or {}
    return {
        **_identity(summary),
        **_pick(record, "commit", "branch", "prompt_version", "set_aside"),
        **_pick(record, "cases", "passed", "failed", "errors", "pass_rate"),
        "pass_rate_low": low,
        "pass_rate_high": high,
        "points": points.get("score"),
        "max_points": points.get("max"),
        "latency_median_ms": record["latency_median_ms"],
        "latency_p95_ms": summary.usage.latency_p95,
        **_pick(record, "input_tokens", "output_tokens", "cost", "judge_failures"),
        **(_pick(record, "steps_per_case") if summary.usage.steps else {}),
        **_prefixed("metric", record["metrics"]),
    }


def result_rows(catalog: Catalog, summary: Summary, run: Run | None = None) -> list[TableRow]:
    """A run's results as `export` has them. `run` saves reading `catalog.run(summary)` again."""
    identity = _identity(summary)
    return [
        {
            **identity,
            "case": result.id,
            "category": result.category,
            "status": result.status,
            "score": result.score,
            "max": result.max,
            "input": result.input,
            "expected": result.expected,
            "output": result.output,
            "error": result.error,
            "failed_checks": _lines(say(c.label) for c in result.checks if c.passed is False),
            "tags": _lines(result.tags),
            "latency_ms": result.latency_ms,
            "input_tokens": result.input_tokens,
            "output_tokens": result.output_tokens,
            "total_tokens": tokens_of(result),
            "cost": result.cost,
            **({"steps": mean_steps(result)} if summary.usage.steps else {}),
            "current_case": case,
            **_prefixed("dimension", result.dimensions),
            **_prefixed("metric", result.values()),
            **_prefixed("metric_error", result.metric_errors),
        }
        for case, result in _by_case(summary, run or catalog.run(summary))
    ]


def leaderboard_rows(board: Leaderboard) -> list[TableRow]:
    """A leaderboard as `leaderboard.csv` has it: a row a model, in its order."""
    rows = []
    for row in board.rows:
        best, worst = row.rank or (None, None)
        low, high = row.interval or (None, None)
        record: TableRow = {
            "model": row.series.model,
            "variant": row.series.variant,
            "rank_best": best,
            "rank_worst": worst,
            "mean": row.mean,
            "mean_low": low,
            "mean_high": high,
            "cost_per_case": row.cost_per_case,
            "latency_median_ms": row.latency_median,
        }
        for column in board.columns:
            cell = column.cells.get(row.series)
            score = cell.score if cell else None
            record[f"score.{column.name}"] = score.value if score else None
            record[f"cases.{column.name}"] = score.cases if score else None
            record[f"standard_error.{column.name}"] = cell.standard_error if cell else None
            record[f"not_counted.{column.name}"] = (say(cell.reason) or None) if cell else None
            record[f"run.{column.name}"] = cell.run.id if cell else None
        rows.append(record)
    return rows


def frame(rows: Sequence[TableRow]) -> pd.DataFrame:
    """The rows as a DataFrame, with `started_at` as a time."""
    import pandas as pd

    table = pd.DataFrame(rows)
    if rows:
        table["started_at"] = pd.to_datetime(table["started_at"], utc=True, format="ISO8601")
    return table


def table_bytes(rows: Sequence[TableRow], *, as_lines: bool, for_excel: bool) -> bytes:
    """The rows as JSON Lines or CSV, in which every row has every column."""
    if not as_lines:
        return csv_bytes(rows, for_excel=for_excel)
    blank = dict.fromkeys(_columns(rows))
    return json_lines(blank | row for row in rows)


def json_lines(records: Iterable[Mapping[str, object]]) -> bytes:
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return lines.translate(_LINE_BREAKS).encode()


def csv_bytes(rows: Sequence[Mapping[str, object]], *, for_excel: bool = True) -> bytes:
    """Every column that any row has. For Excel, a byte order mark says that this is UTF-8."""
    data = io.BytesIO()  # a `StringIO` would take four bytes a character
    data.write(codecs.BOM_UTF8 if for_excel else b"")
    with io.TextIOWrapper(data, "utf-8", "replace", newline="", write_through=True) as text:
        if columns := _columns(rows):
            writer = csv.writer(text)
            writer.writerow(map(inert, columns))
            writer.writerows([inert(row.get(name)) for name in columns] for row in rows)
        return data.getvalue()


def inert(cell: AnyCell) -> AnyCell | str:
    """Text that a spreadsheet would run as a formula gets a leading `'`. Numbers stay numbers."""
    if isinstance(cell, str) and (
        cell.startswith(("\t", "\r")) or cell.lstrip().startswith(_FORMULA_STARTS)
    ):
        return f"'{cell}"
    return cell


def timestamp(when: datetime) -> str:
    """`2026-05-21T14:03:00Z`"""
    return when.isoformat().replace("+00:00", "Z")


def _scores(summary: Summary) -> dict[str, Any]:
    rate = summary.measures.get(PASS_RATE)
    return {
        "cases": summary.cases,
        "passed": summary.counts["pass"],
        "failed": summary.counts["fail"],
        "errors": summary.counts["error"],
        "pass_rate": rate.value if rate else None,
        "metrics": {key: measure.value for key, measure in summary.metrics.items()},
    }


def _repeats(summary: Summary) -> dict[str, Any]:
    rates = summary.repeats.rates if summary.repeats else []
    return {
        "pass_at_k": {str(rate.k): rate.any_passes.value for rate in rates},
        "pass_hat_k": {str(rate.k): rate.all_pass.value for rate in rates},
    }


def _agent_fields(answer: Answer) -> dict[str, Any]:
    """The lists are empty where nothing was recorded; the counts are then None."""
    steps = []
    for turn, part in enumerate(answers_with_steps(answer), 1):
        for number, step in enumerate(part.steps, 1):
            place = {"number": number, "turn": None if part is answer else turn}
            steps.append({**place, **_step(step)})
    placed = placed_calls(answer)
    return {
        "steps": steps,
        "step_count": steps_taken(answer),
        "tool_calls": [_call(one.call) for one in placed or ()],
        "tool_call_count": None if placed is None else len(placed),
        "stop_reason": answer.stop_reason,
    }


def _step(step: Step) -> dict[str, Any]:
    reasoning = [part.text for part in step.parts if part.kind == "reasoning" and part.text]
    return {
        "role": step.role,
        "agent": step.agent,
        "text": step.text,
        "reasoning": _lines(reasoning),
        "attachments": [_media(media, "step") for media in step.media],
        "calls": [_call(call) for call in step.calls],
        **_pick(vars(step), "latency_ms", "input_tokens", "output_tokens", "cost"),
    }


def _call(call: ToolCall) -> dict[str, Any]:
    return {
        **_pick(vars(call), "name", "arguments", "result", "error", "id", "latency_ms", "cut"),
        "attachments": [_media(media, "step") for media in call.media],
    }


def _attachments(result: Result) -> list[dict[str, Any]]:
    """Each file once, under the first place that has it."""
    shown = [result, *result.turns]
    places = {
        "question": result.attachments,
        "answer": [media for part in shown for media in part.output_media],
        "step": [media for part in shown for media in Answer.all_media(part)],
        "expected": result.expected_media,
    }
    found: dict[object, dict[str, Any]] = {}
    for place, records in places.items():
        for media in records:
            found.setdefault(media.hash or (media.url, media.name), _media(media, place))
    return list(found.values())


def _media(media: Media, place: str) -> dict[str, Any]:
    return {
        "media_type": media.media_type,
        "url": urls.media(file_name(media)) if media.is_stored else None,
        "in": place,
        **_pick(vars(media), "name", "size", "width", "height"),
        "remote_url": media.url,
        "omitted": say(media.omitted) or None,
    }


def _identity(summary: Summary) -> TableRow:
    return {
        "run": summary.id,
        "suite": summary.run.suite,
        "model": summary.series.model,
        "variant": summary.series.variant,
        "started_at": timestamp(summary.started_at),
    }


def _by_case(summary: Summary, run: Run) -> Iterable[tuple[str, Result]]:
    """Each result with today's name of its case."""
    return zip(summary.outcomes, run.cases, strict=True)


def _columns(rows: Sequence[Mapping[str, object]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _pick(record: Mapping[str, Any], *keys: str) -> TableRow:
    return {key: record[key] for key in keys}


def _prefixed(prefix: str, values: Mapping[str, Cell]) -> TableRow:
    """Users' own columns have a prefix, so that none can replace one of ours."""
    return {f"{prefix}.{name}": value for name, value in values.items()}


def _lines(texts: Iterable[str]) -> str | None:
    return "\n".join(texts) or None
