"""What a command stored, removed or wrote."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from evalpress.analysis.score_format import ScoreFormat
from evalpress.analysis.summary import Summary
from evalpress.catalog import Catalog
from evalpress.cli.terminal.console import out, out_file, report_error, tell, warn
from evalpress.cli.terminal.layout import counted
from evalpress.phrases import say
from evalpress.schema import Result

if TYPE_CHECKING:
    from evalpress.deploy.init import Initialised
    from evalpress.intake.ingest import Receipt
    from evalpress.intake.removal import Removal
    from evalpress.review.reading import SheetsRead
    from evalpress.review.sheet import Sheet
    from evalpress.site.build import Report
    from evalpress.views import Exported

_PREVIEWED = 3
_ROWS_NAMED = 5


def print_ingest(receipts: Iterable[Receipt], catalog: Catalog, *, dry_run: bool) -> bool:
    """Print each file's receipt as it comes, and return whether all could be ingested."""
    from evalpress.privacy import mask_text

    added = bad_files = 0
    for receipt in receipts:
        if receipt.error:
            bad_files += 1
            report_error(receipt.error)
        elif receipt.passed_over:
            line = f"{receipt.path}: passed over: {receipt.passed_over}"
            tell(mask_text(line, catalog.config.privacy))
        else:
            added += len(receipt.added)
            _print_receipt(receipt, catalog, dry_run)
    runs = counted(added, "run")
    line = f"Dry run: {runs} would be stored." if dry_run else f"Stored {runs}."
    if bad_files:
        line += f" {counted(bad_files, 'file')} could not be ingested."
    elif added and not dry_run:
        line += " `evalpress serve` shows the site."
    tell(line)
    return not bad_files


def print_removal(removal: Removal, *, dry_run: bool) -> None:
    if removal.already_removed:
        tell(f"{removal.ids[0]} was already removed.")
        return
    for run_id in removal.ids:
        out(run_id)
    what = "1 run" if len(removal.ids) == 1 else f"1 run in {len(removal.ids)} revisions"
    if dry_run:
        tell(f"Would remove {what}.")
        return
    tell(f"Removed {what}. Build and deploy again: the last site still shows its text.")
    if paths := " ".join(f"--path {path.as_posix()}" for path in removal.committed):
        warn(
            "git still holds this run in earlier commits, as does every clone and fork.\n"
            "  Revoke any secret that was in it. To rewrite them, commit this removal, then:\n"
            f"  git filter-repo --invert-paths {paths}"
        )
    else:
        tell("No git commit here holds this run. The file that it came from is untouched.")


def print_export(exported: Exported, per: str, path: Path | None) -> None:
    for warning in exported.warnings:
        warn(warning)
    if path:
        tell(f"Exported {counted(exported.rows, per)} to {path}.")
        return
    out_file(exported.data)
    if not exported.rows:
        tell(f"Exported {counted(0, per)}.")


def print_sheet(sheet: Sheet, path: Path | None) -> None:
    from evalpress.review.words import REASONS, VERDICTS

    if path is None:
        out_file(sheet.csv())
    if not any(row["answer"] for row in sheet.rows):
        warn("this run has no answer text, so the sheet lists its cases without answers.")
    answers = {row["case"] for row in sheet.rows}
    tell(f"Answers to review: {len(answers)}, from {sheet.run}.")
    if any(row["verdict"] for row in sheet.rows):
        tell("  Stored reviews are filled in. For a second reviewer, export with --reviewer NAME.")
    tell(f"  Verdicts: {', '.join(VERDICTS.words(sheet.language))}")
    tell(f"  Reasons:  {', '.join(REASONS.words(sheet.language))}")
    tell(f"Then: evalpress review --read {path or 'SHEET'}")


def print_reviews_read(read: SheetsRead) -> None:
    for filed in read.runs:
        changes = f"{filed.new} new, {filed.changed} changed"
        if filed.cleared:
            changes += f", {filed.cleared} cleared"
        out(f"{filed.run}: {changes}; {filed.reviewed} of {filed.cases} results are reviewed.")
    for why, places in read.left_out.items():
        warn(f"{why} ({len(places)}): {', '.join(places[:_ROWS_NAMED])}")


def print_init(done: Initialised) -> None:
    for name, written in done.files.items():
        out(f"wrote {name}" if written else f"kept  {name}")
        if name in done.expected:
            warn(
                f"{name} is not what the deploy expects. Work this into it:\n{done.expected[name]}"
            )
    for warning in done.warnings:
        warn(warning)
    tell("\nNext:")
    for number, step in enumerate(done.next_steps, 1):
        tell(f"  {number}. {step}")


def print_build(report: Report, folder: Path) -> None:
    for warning in report.warnings:
        warn(warning)
    runs = "1 run" if report.runs == 1 else f"{report.runs:,} runs"
    tell(
        f"Built {folder / 'index.html'} from {runs}: "
        f"{report.files:,} files, {report.size / 1e6:,.1f} MB ({report.rendered:,} rendered)."
    )
    if report.room:
        tell(str(report.room))


def _print_receipt(receipt: Receipt, catalog: Catalog, dry_run: bool) -> None:
    tell(f"{receipt.path}: read as {receipt.format}")
    if receipt.added:
        for remark in receipt.remarks:
            tell(f"  {remark}")
    for run_id in receipt.already_stored:
        tell(f"  already stored as {run_id}")
    if receipt.advice:
        tell(f"  {receipt.advice}")
    for run_id in receipt.removed:
        warn(f"{run_id} was removed, so it is not stored again")
    for run in receipt.added:
        out(_line(catalog.summarise_new(run)))
        for notice in run.notices:
            warn(say(notice))
        if dry_run:
            for case in run.cases[:_PREVIEWED]:
                _preview(case)


def _line(summary: Summary) -> str:
    counts, headline = summary.counts, summary.headline
    facts = [counted(summary.cases, "case") if summary.cases else "totals only"]
    if counts["pass"] or counts["fail"]:
        facts.append(f"{counts['pass']} passed")
    if counts["error"]:
        facts.append(counted(counts["error"], "error"))
    if summary.judge_failures:
        facts.append(counted(summary.judge_failures, "judge failure"))
    if headline:
        scores = ScoreFormat()
        score = scores.value(headline)
        if headline.kind == "share":
            counts_text = scores.counts(headline).replace(",", "")  # commas part this line's facts
            score = f"{counts_text} ({score})"
        if headline.asked:
            score += f" on {scores.coverage(headline)}"
        facts.append(f"{headline.key} {score}")
    if summary.set_aside and summary.set_aside != "branch":
        facts.append(summary.set_aside)
    return f"{summary.id}  {summary.run.suite}  {summary.series}  {', '.join(facts)}"


def _preview(case: Result) -> None:
    out(f"  {case.id}: {case.status}", bold=True)
    points = None
    if case.score is not None and case.max is not None:
        points = f"{case.score:g}/{case.max:g}"
    shown = {
        "category": case.category,
        "input": case.input,
        "expected": case.expected,
        "output": case.output,
        "error": case.error,
        "points": points,
        "metrics": ", ".join(f"{name} {value:g}" for name, value in case.metrics.items()),
        "latency": None if case.latency_ms is None else f"{case.latency_ms:g} ms",
    }
    for name, text in shown.items():
        if text:
            line = " ".join(text[:400].split())
            if len(line) > 100:
                line = line[:100] + "..."
            out(f"    {name:<9}{line}")
