"""Every metric by its name. Raise a signature's version with any change that can alter a value."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from statistics import fmean

from evalpress.config.scoring import ScoringConfig
from evalpress.errors import UserError, did_you_mean
from evalpress.phrases import phrase
from evalpress.plugins import plugins
from evalpress.resources import ProjectDir
from evalpress.schema import Scorer
from evalpress.scoring import duplicates
from evalpress.scoring.checks.tools import ANY_TOOL
from evalpress.scoring.meaning import direction_of
from evalpress.scoring.measured import Exchange, Metric
from evalpress.scoring.metrics import overlap
from evalpress.scoring.metrics.bertscore import BertScore
from evalpress.scoring.metrics.own import own_metric, plugin_metric
from evalpress.scoring.structured import BY_TYPE
from evalpress.scoring.structured.claims import stems
from evalpress.scoring.terms import Searchable, fold

_ROUGE = "f1|tokens:unicode|stem:no"
_STEMMED = "f1|tokens:rouge-score|stem:porter"
# Functions of the reference and the answer, each with the settings that its signature states.
_OF_TWO_TEXTS: dict[str, tuple[Callable[[str, str], float], str]] = {
    "rouge1": (overlap.rouge1, _ROUGE),
    "rouge2": (overlap.rouge2, _ROUGE),
    "rougeL": (overlap.rouge_l, _ROUGE),
    "rougeLsum": (overlap.rouge_lsum, _ROUGE),
    "rouge1_stemmed": (partial(overlap.rouge1, stem=True), _STEMMED),
    "rouge2_stemmed": (partial(overlap.rouge2, stem=True), _STEMMED),
    "rougeL_stemmed": (partial(overlap.rouge_l, stem=True), _STEMMED),
    "rougeLsum_stemmed": (partial(overlap.rouge_lsum, stem=True), _STEMMED),
    "bleu": (overlap.bleu, "sacrebleu|sentence|tok:13a|smooth:exp|eff:yes|case:mixed"),
    "similarity": (overlap.similarity, "levenshtein|case:mixed"),
    "categorization": (lambda wanted, given: float(fold(wanted) == fold(given)), "folded"),
}
# Those that `agree` can use. All but ONE_WAY give the same value with the two texts swapped.
TEXT_METRICS = (
    "bleu",
    *(name for name in _OF_TWO_TEXTS if "rouge" in name),
    "bertscore",
    "similarity",
)
ONE_WAY = ("bleu", "rougeLsum", "rougeLsum_stemmed")
# These take time in the product of the two lengths. Beyond this many pairs of characters, about a
# second's work, the texts are compared piece by piece.
_MOST_PAIRS = {"similarity": 2e10, "rougeL": 1e11, "rougeLsum": 2e8}
# These need no naming: a case that has the annotations gets them.
RATE_NAMES = (
    *("accuracy", "schema_validity", "field_accuracy", *BY_TYPE.values()),
    *("evidence_precision", "evidence_recall", "unsupported_claim_rate", "hallucination_rate"),
)
MACRO_NAMES = ("macro_precision", "macro_recall", "macro_f1")
UNNAMED = (*RATE_NAMES, *MACRO_NAMES, *duplicates.RATES)
_ENOUGH = 0.5  # of the words, for a document to be relevant


def tools_used(exchange: Exchange) -> float | None:
    if (calls := exchange.result.tool_calls) is None:
        return None
    called = {call.name.casefold() for call in calls} | ({ANY_TOOL} if calls else set())
    wanted = {name.casefold() for name in exchange.tools} or {ANY_TOOL}
    return len(wanted & called) / len(wanted)


def relevance(exchange: Exchange) -> float | None:
    if not (documents := exchange.result.context):
        return None
    if exchange.relevant_docs:
        marks = [any(map(Searchable(one).find, exchange.relevant_docs)) for one in documents]
    elif wanted := stems(exchange.expected or exchange.input or ""):
        marks = [len(wanted & stems(one)) >= _ENOUGH * len(wanted) for one in documents]
    else:
        return None
    return sum(marks) / len(marks)


_OF_THE_RECORD = {"tools_used": tools_used, "relevance": relevance}
_BUILT_IN = (*_OF_TWO_TEXTS, "bertscore", *_OF_THE_RECORD)


def known_names(config: ScoringConfig) -> list[str]:
    """Return the names that a suite can list: built in, the project's own, and other packages'."""
    own = [name for name, settings in config.metrics.items() if settings.function]
    return list(dict.fromkeys([*_BUILT_IN, *own, *plugins("metrics")]))


def is_known(name: str, config: ScoringConfig) -> bool:
    return name in _BUILT_IN or name in known_names(config)  # listing packages takes a while


def check_names(names: Iterable[str], config: ScoringConfig) -> None:
    """Refuse a name that a suite can't list."""
    for name in names:
        if is_known(name, config):
            continue
        if name in UNNAMED:
            fix = "Take it out: cases with `choices`, `labels` or structured annotations get it."
            raise UserError(f"{name} is not asked for by name", fix=fix)
        known = known_names(config)
        fix = f"There are {', '.join(known)}; add your own under [scoring.metrics]."
        hint = did_you_mean(name, known) or did_you_mean(name.lower(), known)
        raise UserError(f"no metric is called {name!r}", fix=hint or fix)


def load_metric(name: str, project: ProjectDir, config: ScoringConfig) -> Metric:
    check_names([name], config)
    # A project's own function under one of the rarer ROUGE names keeps that name.
    is_rare_rouge = name.endswith(("Lsum", "_stemmed"))
    is_reserved = name in (*_BUILT_IN, *UNNAMED, "pass_rate", "points") and not is_rare_rouge
    if name in config.metrics and config.metrics[name].function:
        if is_reserved:
            cause, place = f"{name} is a built-in metric", f"scoring.metrics.{name}"
            raise UserError(cause, file=project.config_file, place=place, fix="Rename yours.")
        return own_metric(name, config.metrics[name], project)
    if name in _OF_TWO_TEXTS:
        compare, settings = _OF_TWO_TEXTS[name]
        return Metric(describe(name, settings), partial(_against_reference, name, compare))
    if name in _OF_THE_RECORD:
        return Metric(describe(name), _OF_THE_RECORD[name], per_turn=False)
    if name == "bertscore":
        bertscore = BertScore(project, config.bertscore)
        return Metric(describe(name, bertscore.settings), bertscore)
    return plugin_metric(plugins("metrics")[name], project)


def describe(name: str, settings: str = "") -> Scorer:
    """Return the scorer of a built-in metric or rate."""
    return Scorer(
        signature=f"{name}|v1|{settings}".rstrip("|"),
        direction="lower" if direction_of(name) == "lower" else "higher",
        scale=(0, 1),
        definition=phrase(f"metric.about.{name}"),
    )


def _against_reference(
    name: str, compare: Callable[[str, str], float], exchange: Exchange
) -> float | None:
    reference, answer = exchange.expected or "", exchange.output
    if not reference.strip():
        return None
    most = _MOST_PAIRS.get(name.removesuffix("_stemmed"))
    pieces = math.ceil(len(reference) * len(answer) / most) if most else 1
    if pieces <= 1:
        return compare(reference, answer)
    exchange.notes.append(phrase("metric.in_pieces", name=name, pieces=pieces))
    return fmean(map(compare, _cut(reference, pieces), _cut(answer, pieces)))


def _cut(text: str, pieces: int) -> list[str]:
    return [text[len(text) * n // pieces : len(text) * (n + 1) // pieces] for n in range(pieces)]
