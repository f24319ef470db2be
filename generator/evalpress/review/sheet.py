"""A run's answers as a sheet to review, with no trace of the checker's or the judge's verdict."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from evalpress.catalog import Catalog
from evalpress.errors import UserError
from evalpress.export import csv_bytes, inert
from evalpress.files.values import to_text
from evalpress.resources import write_atomic
from evalpress.review.keys import Prefill, case_key
from evalpress.review.stored import person, reviews_of
from evalpress.review.words import COLUMNS, REASONS, VERDICTS
from evalpress.schema import Result, Run, Turn, digest
from evalpress.schema.review import Review

SheetRow = dict[str, str | None]  # by the column's English name

_LONGEST_CELL = 32_000  # Excel holds 32,767 UTF-16 units, and breaks the row on more
_NOT_FOR_SHEETS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LEFT_OUT_IF_EMPTY = ("category", "question", "context", "expected")
_WIDTHS = {"question": 45, "context": 45, "expected": 45, "answer": 65, "edit": 40, "note": 30}
_TO_FILL = ("verdict", "reasons", "edit", "note", "reviewer")


@dataclass(frozen=True)
class Sheet:
    """A run's answers, for people to review."""

    run: str
    rows: list[SheetRow]
    language: str

    def csv(self) -> bytes:
        """The sheet as a CSV file, with its headers in the site's language."""
        return csv_bytes(
            [{COLUMNS.word(name, self.language): row[name] for name in row} for row in self.rows]
        )


def make_sheet(
    catalog: Catalog,
    name: str,
    out: Path | None,
    size: int | None,
    *,
    unreviewed: bool,
    force: bool,
    reviewer: str | None,
) -> Sheet:
    """The sheet of a run's newest scoring, also written to `out` if that is given.

    A sheet for one `reviewer` shows nobody else's reviews.
    """
    if out:
        _check_target(out, force)
    summary = catalog.find(name)
    summary = catalog.timeline(summary).newest(summary)
    run, reviews = catalog.run(summary), reviews_of(catalog, summary)
    if reviewer:
        reviews = {
            case: own
            for case, members in reviews.items()
            if (own := [r for r in members if person(r.reviewer) == person(reviewer)])
        }
    results = [r for r in run.cases if _is_reviewable(r) and not (unreviewed and r.id in reviews)]
    if not results:
        which = "answer left" if reviews else "answer"
        raise UserError(
            f"run {run.id} has no {which} to review",
            fix="Errors, skipped cases and withheld answers are not reviewed.",
        )
    if size:
        # Random, but the same each time for a run, and a larger sample holds a smaller one.
        results = sorted(results, key=lambda result: digest(run.id, result.id))[:size]
    language = catalog.config.site.language
    sheet = Sheet(run.id, _rows(run, results, reviews, reviewer, language), language)
    if out:
        is_csv = out.suffix.lower() == ".csv"
        write_atomic(out, sheet.csv() if is_csv else _as_xlsx(sheet.rows, language))
    return sheet


def _check_target(path: Path, force: bool) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise UserError("a sheet is .xlsx or .csv", file=path, fix="Give it one of those endings.")
    if path.exists() and not force:
        raise UserError(
            "this file exists, and may hold someone's reviews",
            file=path,
            fix="Read it with --read, choose another name, or add --force.",
        )


def _is_reviewable(result: Result) -> bool:
    if result.status == "skipped" or "output" in result.withheld:
        return False
    return result.status != "error" or bool(result.output)


def review_cells(review: Review, language: str = "en") -> SheetRow:
    """A review as a row shows it."""
    cells = {
        "verdict": VERDICTS.word(review.verdict, language),
        "reasons": ", ".join(REASONS.word(reason, language) for reason in review.reasons),
        **review.model_dump(include={"edit", "note", "reviewer"}),
    }
    return {name: _cell(text) for name, text in cells.items()}


def _rows(
    run: Run,
    results: Sequence[Result],
    reviews: Mapping[str, Sequence[Review]],
    reviewer: str | None,
    language: str,
) -> list[SheetRow]:
    """A row for each review of a result, or one blank row."""
    rows = []
    for result in results:
        row = {name: _cell(text) for name, text in _row(run, result).items()}
        if result.id not in reviews:
            rows.append(row | {"reviewer": _cell(reviewer)})
        for review in reviews.get(result.id, ()):
            cells = review_cells(review, language)
            rows.append(row | cells | {"key": case_key(result.id, Prefill.of(cells))})
    empty = [name for name in _LEFT_OUT_IF_EMPTY if not any(row[name] for row in rows)]
    return [{name: row.get(name) for name in COLUMNS.terms if name not in empty} for row in rows]


def _as_xlsx(rows: Sequence[SheetRow], language: str) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "evalpress", "B2"
    sheet.append([COLUMNS.word(name, language) for name in rows[0]])
    for row in rows:
        sheet.append([inert(text) for text in row.values()])
    wrapped = Alignment(wrap_text=True, vertical="top")
    tint = PatternFill("solid", fgColor="FFF6D5")
    menus = {"verdict": VERDICTS.words(language), "reasons": REASONS.words(language)}
    for name, cells in zip(rows[0], sheet.columns, strict=True):
        letter = cells[0].coordinate[:-1]
        sheet.column_dimensions[letter].width = _WIDTHS.get(name, 20)
        cells[0].font = Font(bold=True)
        for cell in cells:
            cell.alignment, cell.data_type = wrapped, "s"  # or `#N/A` would be an error value
            if name in _TO_FILL:
                cell.fill = tint
        if words := menus.get(name):
            # A list to pick from that refuses nothing, since several reasons may be typed.
            menu = DataValidation(type="list", formula1=f'"{",".join(words)}"', allow_blank=True)
            menu.add(f"{letter}2:{letter}{len(cells)}")
            sheet.add_data_validation(menu)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def _row(run: Run, result: Result) -> SheetRow:
    earlier = [f"[{m.role}] {m.content}" for m in result.messages if m.role != "system"]
    calls = [f"[{call.name}] {to_text(call.arguments) or ''}" for call in result.tool_calls or ()]
    return {
        "case": result.id,
        "category": result.category,
        "question": _joined(*earlier, _by_turn(result, lambda part: part.input) or result.name),
        "context": _joined(*result.context),
        "expected": _by_turn(result, lambda part: part.expected),
        "answer": _joined(_by_turn(result, lambda part: part.final_output()), *calls),
        "run": run.id,
        "key": case_key(result.id),
    }


def _by_turn(result: Result, read: Callable[[Result | Turn], str | None]) -> str | None:
    """One of a result's texts, numbered by turn in a conversation."""
    texts = [read(turn) for turn in result.turns]
    if len(texts) > 1 and any(texts):
        return _joined(*(f"[{n}] {text}" for n, text in enumerate(texts, 1) if text))
    return read(result) or None


def _joined(*texts: str | None) -> str | None:
    return "\n\n".join(filter(None, texts)) or None


def _cell(text: str | None) -> str | None:
    if not text:
        return None
    units = _NOT_FOR_SHEETS.sub("\ufffd", text).encode("utf-16-le")
    if len(units) > 2 * _LONGEST_CELL:
        return units[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore") + " […]"
    return units.decode("utf-16-le")
