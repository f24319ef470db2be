"""Files that hold only totals: runs with metrics and no cases."""

from typing import Any

from generator.errors import UserError
from generator.files.dates import date_order
from generator.files.model_names import model_in
from generator.files.values import decimal_mark, to_number
from generator.formats.base import Reading
from generator.formats.homemade.columns import Listing
from generator.formats.homemade.head import Head, plain_name
from generator.formats.homemade.vocabulary import RUN_FIELDS, key_of
from generator.formats.meaning import explain_metrics, is_quality
from generator.schema import Draft, Totals

_FACTS = frozenset().union(*RUN_FIELDS.values())
_METRIC_NAMES, _VALUES = ("metric", "metrica", "measure"), ("value", "valor", "score", "mean")


def read_totals(listing: Listing, reading: Reading) -> list[Draft]:
    """One run for the file, or one for each row or model. Empty if no number is a score."""
    rows = _from_rows(listing, reading) if listing.records else _by_model(listing.head)
    dates = (v for row in rows for name, v in row.items() if key_of(name) in RUN_FIELDS["date"])
    reading.date_order = reading.date_order or date_order(dates)
    drafts = [_draft(Head(row, reading, listing.strict)) for row in rows]
    return [draft for draft in drafts if draft]


def _from_rows(listing: Listing, reading: Reading) -> list[dict[str, Any]]:
    cells = (cell for record in listing.records for cell in record.fields.values())
    mark = reading.decimal or decimal_mark(cells) or ("," if listing.delimiter == ";" else ".")
    runs: dict[object, dict[str, Any]] = {}
    for place, fields in listing.records:
        facts = {name: value for name, value in fields.items() if key_of(name) in _FACTS}
        rest = {name: value for name, value in fields.items() if name not in facts}
        rest |= {name: n for name, v in rest.items() if (n := to_number(v, mark)) is not None}
        by_key = {key_of(name): value for name, value in rest.items()}
        metric = next((by_key[key] for key in _METRIC_NAMES if key in by_key), None)
        if metric is None:
            runs[place] = listing.head | facts | rest
        else:  # one metric a row
            run = runs.setdefault(repr(facts), listing.head | facts | {"metrics": {}})
            run["metrics"][str(metric)] = next((by_key[k] for k in _VALUES if k in by_key), None)
    return list(runs.values())


def _by_model(head: dict[str, Any]) -> list[dict[str, Any]]:
    """`{"gpt-4o": {"accuracy": 0.9}, …}`, at the top or under one key."""
    for holder, inner in [("", head), *head.items()]:
        if not isinstance(inner, dict):
            continue
        models = {name: value for name, value in inner.items() if isinstance(value, dict)}
        if models and (key_of(holder) in ("models", "modelos") or all(map(model_in, models))):
            shared = {name: value for name, value in head.items() if name not in (holder, *models)}
            return [shared | {"model": name} | figures for name, figures in models.items()]
    return [head]


def _draft(head: Head) -> Draft | None:
    points, totals = head.points(), head.totals()
    metrics = {plain_name(name) if "." in name else name: n for name, n in head.numbers.items()}
    if points and points[1]:
        metrics = {"score": points[0] / points[1]} | metrics
    has_counts = totals.passed is not None or None not in (totals.cases, totals.failed)
    if not (has_counts or head.declared or any(map(is_quality, metrics))):
        return None
    if totals.cases is not None and (totals.passed or 0) + (totals.failed or 0) > totals.cases:
        raise UserError(
            f"it counts more passes and failures than its {totals.cases} cases",
            fix="Mend the totals.",
        )
    if metrics.get("pass_rate", 0) > 1:
        metrics["pass_rate"] /= 100
    draft = Draft(**head.facts, metrics=metrics, metadata=head.metadata)
    draft.totals = None if totals == Totals() else totals
    explain_metrics(draft, stray=metrics.keys() - head.declared)
    return draft
