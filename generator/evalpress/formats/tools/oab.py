"""Bar-exam results: FastChat's layout as JSON arrays, with each model's totals beside them."""

from pathlib import Path

from evalpress.files.source import Source
from evalpress.formats.base import Format, Reading
from evalpress.formats.tools.common import SHARE, earliest, lead_with, success_rate
from evalpress.formats.tools.fastchat import (
    ANSWERS,
    METRICS,
    Bench,
    answered_runs,
    as_file_name,
    stem,
)
from evalpress.formats.tools.node import Node, document, lines
from evalpress.phrases import phrase
from evalpress.schema import Draft, Scorer
from evalpress.schema.agreement import REPORTED

_GUIDELINE = "guideline"
_EXAM_METRICS = {"accuracy", "precision", "recall", "f1"}


def _is_answers(source: Source) -> bool:
    first = document(source)[0]
    is_reference = first["model_id"].text == "guidelines"
    return first.has("question_id", "model_id") and first["choices"][0].has() and not is_reference


def _is_totals(source: Source) -> bool:
    top = document(source)
    totals = top[0].fields
    if top[1] or not totals:
        return False
    pairs = all(" vs " in key and value.has("average") for key, value in totals.items())
    return pairs or set(totals) == _EXAM_METRICS


def read(source: Source, reading: Reading) -> list[Draft]:
    bench = Bench(source)
    if _is_totals(source):
        return [_totals_alone(source, bench, reading)]
    drafts = answered_runs(source, bench, reading)
    if len(drafts) == 1 and (path := _file_of_same_name(source, bench, METRICS)):
        for totals in bench.rows(path)[:1]:
            _add_totals(drafts[0], totals)
            # Not its pairs with other models, which grow with every model that is added.
            source.excerpts = [*(source.excerpts or []), drafts[0].metrics]
    return drafts


def _file_of_same_name(source: Source, bench: Bench, kind: str) -> Path | None:
    return next((path for path in bench.files(kind) if stem(path) == stem(source.path)), None)


def _totals_alone(source: Source, bench: Bench, reading: Reading) -> Draft:
    """The file's name gives the model, spelt as its answers or its pairs spell it."""
    totals, name = document(source)[0], stem(source.path)
    path = _file_of_same_name(source, bench, ANSWERS)
    answers = lines(Source(path) if path else None)
    paired = (model for pair in totals.fields for model in pair.split(" vs "))
    spelt = next((model for model in paired if as_file_name(model) == as_file_name(name)), name)
    draft = Draft(
        suite=bench.name,
        variant=bench.variant,
        model=answers[0]["model_id"].name or spelt,
        started_at=earliest((row["tstamp"] for row in answers), reading),
    )
    _add_totals(draft, totals)
    return draft


def _add_totals(draft: Draft, totals: Node) -> None:
    for name, value in totals.numbers.items():
        draft.metrics[name] = value
        draft.scorers[name] = Scorer(scale=SHARE)
        if name in _EXAM_METRICS - {"accuracy"}:
            draft.scorers[name].definition = phrase("formats.macro_average")
    if "accuracy" in draft.metrics and (measured := success_rate(draft.cases)) is not None:
        lead_with(draft, "accuracy", measured)
    pairs = []
    for pair, scores in totals.fields.items():
        model, versus, other = pair.partition(" vs ")
        if not versus:
            continue
        turns = [_text_metrics(one) for key, one in scores.fields.items() if key.startswith("turn")]
        pairs.append(
            {
                "model": model,
                "other": None if other == _GUIDELINE else other,
                "mean": _text_metrics(scores["average"]),
                "turns": turns,
            }
        )
        if other == _GUIDELINE:
            scorer = Scorer(scale=SHARE, definition=phrase("formats.against_guideline"))
            draft.metrics |= scores["average"].numbers
            draft.scorers |= dict.fromkeys(scores["average"].numbers, scorer)
    draft.metadata |= Node({REPORTED: pairs}).pick(REPORTED)


def _text_metrics(scores: Node) -> dict[str, float]:
    """Under the names that `evalpress agree` gives them, so that both fill one matrix."""
    return {name.removesuffix("_f1"): value for name, value in scores.numbers.items()}


FORMAT = Format(
    "oab",
    detect=lambda source: _is_answers(source) or _is_totals(source),
    read=read,
    is_companion=_is_totals,
)
