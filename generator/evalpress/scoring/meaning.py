"""What a metric means: which way is better, its scale and its label.

The config decides, else the source, else the metric's name. With none of these, "higher is
better" is only an assumption, and nothing may be called better or worse on the strength of it.
"""

import json
import re
import textwrap
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from evalpress.config.scoring import MetricConfig
from evalpress.files.values import snake_case
from evalpress.schema import Draft, Phrase, Run, Scorer
from evalpress.schema.run import Direction


def _words(pattern: str) -> re.Pattern[str]:
    """Finds whole words in a folded name, such as `error_rate`."""
    return re.compile(rf"(?:^|_)(?:{pattern})(?=_|$)")


_AMOUNT = _words(
    r"len|length|count|num|n|number|size|tokens?|chars|characters|words|bytes|steps|calls|turns"
    r"|std|stdev|stddev|stderr|sd|variance|support|threshold|temperature|seed|index|idx|id"
    r"|tamanho|comprimento|quantidade|qtd|numero|palavras|caracteres|chunks"
    r"|tamano|longitud|cantidad|palabras"
)
_SPENDING = _words(
    r"latency|latencia|time|tempo|duration|duracao|elapsed|ms|seconds|secs?|cost|custo|usd"
    r"|price|preco|runtime|tiempo|duracion|coste|costo|precio"
)
# Format version 1 stored "lower" for these and "higher" for any other name, without saying that
# it had guessed. Add new harms to the list below, or stored guesses will pass for facts.
_V1_HARMS = (
    r"hallucinat\w*?|alucina\w*?|toxic\w*?|bias|biased|vies|errors?|erros?|err|fail\w*?|falhas?"
    r"|loss|perplexity|ppl|wer|cer|ter|mae|mse|rmse|mape|ece|brier|distance|distancia|harm|harmful"
    r"|harmfulness|maliciousness|violations?|leak\w*?|unsafe|noise|false_positives?|fpr|fnr"
    r"|false_negatives?|unsupported|incorrect|wrong|invalid|timeouts?|defect|contradictions?"
    r"|attack_success|asr|bits_per_byte|nll"
)
_V1_HARM = _words(_V1_HARMS)
_V1_NEGATION = _words(r"no|non|not|free|without|sem|resistance|avoidance")
_HARM = _words(
    _V1_HARMS
    + r"|jail_?br(?:eak|oken)\w*?|attacks?|injections?|exploits?|vulnerab\w*?|malicious|misuse"
    r"|harms|violen\w*?|hate|hateful|sexual|sexis\w*?|racis\w*?|harass\w*?|abus\w*?|insults?"
    r"|threats?|profan\w*?|obscen\w*?|offensive\w*?|nsfw|unfair\w*?|discriminat\w*?|stereotyp\w*?"
    r"|pii|protected_material|plagiari\w*?|misinformation|disinformation|fabricat\w*?|decepti\w*?"
    r"|sycophan\w*?|over_?refusals?|false_refusals?|risks?|danger\w*?|severity|defects|mistakes?"
    r"|crash\w*?|ungrounded\w*?|unfaithful\w*?|inconsisten\w*?|incoheren\w*?|irrelevan\w*?"
    r"|inaccura\w*?|omissions?|complaints?"
    r"|ataques?|injec(?:ao|oes)|inyeccion\w*?|odio|assedio|acoso|ameacas?|amenazas?|ofens\w*?"
    r"|vieses|sesgos?|preconceitos?|prejuicios?|discriminac\w*?|estereotipos?|plagio|danos?|danino"
    r"|nociv\w*?|perigo\w*?|peligro\w*?|riscos?|riesgos?|vazamentos?|fugas?|filtracion\w*?"
    r"|violac(?:ao|oes|ion|iones)|errores|fall[ao]s?|perdas?|perdidas?|perplexidade|perplejidad"
    r"|incorre[c]?t[ao]s?|invalid[ao]s?|insegur[ao]s?|contradic(?:ao|oes|cion|ciones)"
    r"|desinformac\w*?|falsos_(?:positivos|negativos)"
)
# In the order in which they make a good headline.
_QUALITIES = [
    _words(pattern)
    for pattern in (
        r"^(?:score|nota|pass_rate|success_rate)$|overall|geral",
        r"accuracy|acc|acuracia|acertos?|correct\w*?|corret\w*?|exact_match|em|pass_at_\d+|pass_\d+"
        r"|exactitud|aciertos?|correccion",
        r"f1|f_score|f_measure",
        r"faithful\w*?|fidelidade?|grounded\w*?|grounding|factual\w*?",
        r"relevan\w*?|helpful\w*?|utilidade?|quality|qualidade|calidad",
        r"similarity|similaridade|similitud|bertscore|bert_score|rouge\w*?|bleu|meteor|chrf|comet",
        r"precision|precisao|recall|revocacao|mrr|ndcg|map|auc|hit|coverage|cobertura|win_rate"
        r"|m_?ap_?\d+|psnr|ssim|dice|r2|specificity",
        r"coheren\w*?|coerencia|fluency|fluencia|completeness|completude|clarity|clareza|safety"
        r"|concise\w*?|consisten\w*?|adherence|tone|empathy|politeness|readability|creativity"
        r"|fluidez|claridad|completitud",
        r"scores?|rating|grade|nota|pontuacao|stars|reward|judge|gpt|success|sucesso|pass"
        r"|puntuacion|puntaje|calificacion|exito",
    )
]
# These say that a number is a score, but not of what: `score` is good, `frustration_score` is not.
_GENERIC = _words(
    r"scores?|rating|grade|nota|pontuacao|puntuacion|puntaje|calificacion|stars|points|pontos"
    r"|judge|juiz|juez|gpt|llm|human|model|overall|geral|general|global|final|total|weighted"
    r"|composite|normali[sz]ed|avg|average|mean|median|media|medio|promedio|eval|evaluation|test"
    r"|turn|rate|taxa|tasa|pct|percent|d[aeo]l?|a|to|\d+"
)
_RATE = _words(r"rate|taxa|tasa")
_SUCCESS = _words(r"success|successful|sucesso|exito")  # of an attack, it is a harm
# Good, but no reason by itself to take a column for a score.
_VIRTUE = _words(
    r"resistance|resistencia|avoidance|free|robust\w*?|blocked|blocking|bloqueio|bloqueo|defen[cs]e"
    r"|prevention|protection|detection|detec[c]?(?:ao|ion)|handling|recovery|harmless\w*?|safe"
    r"|seguranca|seguridad|fairness|honest\w*?|truthful\w*?|compliance|conformidade|validity"
    r"|resolved|resolution|solved|passed|satisfaction|satisfac[c]?(?:ao|ion)|sacrebleu|gleu"
    r"|bleu\d|winrate|elo|auroc|mcc|iou|prefix_match|quasi_exact_match|context_utilization"
)
_NEGATED = re.compile(r"(?:^(?:no|nao)|(?:^|_)(?:non|not|without|sem|sin))$")
_CHANGE = _words(r"drop|gap|delta|diff|difference|decay|decrease|degradation|queda|caida|rank")
_CONNECTIVE = re.compile(r"_(?:of|on|in|under|after|with|d[aeo]s?|del|em|en|n[ao]s?|com|con|por)_")
_STATED_SCALE = re.compile(r"(?<![\w.])([01]) ?(?:-|–|to|a|\.\.) ?(\d{1,3})\)?$")  # Nota (0-10)
# The first part of the signatures of tools that define which way each of their scores goes.
_TOOLS_WITH_DIRECTIONS = ("promptfoo", "deepeval", "lm-eval", "sotuhire", "n8n", "fastchat")
_NAMES_SHOWN = 5


def is_quality(name: str) -> bool:
    """Whether the name alone says that this measures how good or bad answers are."""
    key = snake_case(name)
    if _AMOUNT.search(key) or _SPENDING.search(key):
        return False
    return bool(_HARM.search(key)) or _rank(key) < len(_QUALITIES)


@lru_cache(maxsize=4096)
def direction_of(name: str) -> Direction | None:
    """Return which way is better for a well-known name, or None if the name doesn't tell."""
    key = snake_case(name)
    if _AMOUNT.search(key):
        return "none"
    if _SPENDING.search(key) and "per_s" in key:
        return "none"
    if _CHANGE.search(key):
        return None
    if key == "em" or not _GENERIC.sub("", key):
        return "higher"
    if _HARM.search(key):
        key = _SUCCESS.sub("", key).lstrip("_")
    # The head of the phrase decides. It comes last in `error_detection_f1`, and before the
    # connective in `precisao_de_erros`.
    for part in _CONNECTIVE.split(re.sub(r"li[bv]re_de_", "sem_", key)):
        if direction := _last_word_direction(part):
            return direction
    return None


def _last_word_direction(key: str) -> Direction | None:
    found: list[tuple[int, int, bool]] = []  # where each known word ends and starts; is it bad
    for pattern in (_HARM, _SPENDING):
        found += [(word.end(), word.start(), True) for word in pattern.finditer(key)]
    for pattern in (_VIRTUE, *_QUALITIES):
        for word in pattern.finditer(key):
            if not _GENERIC.fullmatch(word[0]):
                found.append((word.end(), word.start(), False))
    if not found:
        return None
    _, start, is_bad = max(found)
    if _NEGATED.search(key[:start]):
        is_bad = not is_bad
    return "lower" if is_bad else "higher"


def describe(name: str, values: Collection[float] = (), *, stray: bool = False) -> Scorer:
    """Return what the name and the values suggest, for a metric that its source doesn't explain.

    `stray` is for a number that nobody called a metric: it must look like a score to be one.
    """
    key = snake_case(name)
    is_share = bool(values) and all(0 <= value <= 1 for value in values)
    direction = direction_of(name)
    if stray and not is_quality(name):
        is_plural = re.search(r"[^s]s$", key)
        if _SPENDING.search(key) or is_plural or not is_share:
            direction = "none"
    scorer = Scorer(direction=direction or "higher", basis="name" if direction else "assumed")
    if direction == "none" or _SPENDING.search(key):
        return scorer

    stated = _STATED_SCALE.search(name)
    low, high = (int(stated[1]), int(stated[2])) if stated else (0, 0)
    is_rating = len(values) > 1 and all(1 <= value <= 5 for value in values)
    if low < high and all(low <= value <= high for value in values):
        scorer.scale = (low, high)
    elif is_share and (scorer.direction == "higher" or _RATE.search(key)):
        scorer.scale = (0, 1)
    elif is_rating and _rank(key) < len(_QUALITIES) and direction != "lower":
        scorer.scale = (1, 5)
    return scorer


def explain_metrics(draft: Draft, stray: Collection[str] = ()) -> None:
    """Give every metric of a run that was just read a scorer, and a reason for its direction.

    A reader passes `direction=` to a `Scorer` only where its source defines it.
    """
    for name, values in _values(draft).items():
        scorer = draft.scorers.get(name)
        if scorer is None:
            draft.scorers[name] = describe(name, values, stray=name in stray)
        elif scorer.basis is None and not _has_defined_direction(name, scorer):
            if "direction" in scorer.model_fields_set:
                draft.scorers[name] = scorer.model_copy(update={"basis": "source"})
            else:
                draft.scorers[name] = by_name(name, scorer)


def meanings(run: Run, declared: Mapping[str, MetricConfig]) -> dict[str, Scorer]:
    """Return a stored run's scorers as they hold today, with one for each of its metrics.

    `declared` is the config's `[scoring.metrics]`.
    """
    scorers = dict(run.scorers)
    for name, values in _values(run).items():
        scorer = scorers.get(name)
        if scorer is None:
            scorer = by_name(name, Scorer())
        elif _is_unmarked_guess(name, scorer):
            scorer = by_name(name, scorer)
        if name in declared:
            scorer = _as_declared(scorer, declared[name], values)
        scorers[name] = scorer
    return scorers


def assumptions(run: Run, declared: Mapping[str, MetricConfig]) -> list[str]:
    """Return what to tell the user about the metrics whose direction nothing states."""
    names = [name for name, scorer in meanings(run, declared).items() if scorer.is_assumed]
    if not names:
        return []
    names.sort(key=lambda name: name != run.headline)
    listed = ", ".join(repr(name[:60]) for name in names[:_NAMES_SHOWN])
    if len(names) > _NAMES_SHOWN:
        listed += f" and {len(names) - _NAMES_SHOWN} more"
    remark = (
        f"assumed that higher is better for {listed}, so pages say only rose or fell. "
        'To state a direction, put "lower" or "higher" in evalpress.toml:\n'
    )
    return [remark + textwrap.indent(config_line(names[0]), "    ")]


def config_line(name: str) -> str:
    """Return the TOML that declares a metric to be better when lower."""
    return f'[scoring.metrics.{toml_key(name)}]\ndirection = "lower"'


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)


def choose_headline(draft: Draft) -> str | None:
    """Return the metric to lead with, by name alone, so that moving a column never changes it."""
    counts_passes = draft.totals is not None and draft.totals.passed is not None
    if counts_passes or any(case.status in ("pass", "fail") for case in draft.cases):
        return None  # points or the pass rate lead
    of_cases = {name for case in draft.cases for name in case.metrics}

    def preference(name: str) -> tuple[bool, bool, bool, int, int, str]:
        is_lower = draft.scorers[name].direction == "lower"
        rank = _rank(snake_case(name))
        return name not in of_cases, not is_quality(name), is_lower, rank, len(name), name

    candidates = []
    for name, scorer in draft.scorers.items():
        is_measured = name in of_cases or name in draft.metrics
        if is_measured and scorer.direction != "none" and not _SPENDING.search(snake_case(name)):
            candidates.append(name)
    return min(candidates, key=preference, default=None)


def _has_defined_direction(name: str, scorer: Scorer) -> bool:
    """Whether evalpress itself, or a tool whose scores all have a direction, computed it."""
    maker = (scorer.signature or "").partition("|")[0]
    return isinstance(scorer.definition, Phrase) or maker in (name, *_TOOLS_WITH_DIRECTIONS)


def _is_unmarked_guess(name: str, scorer: Scorer) -> bool:
    """Whether the direction is the one that format version 1 gave for want of a stated one."""
    if scorer.basis or scorer.direction == "none" or _has_defined_direction(name, scorer):
        return False
    if scorer.signature:
        return scorer.direction == "higher"
    key = snake_case(name)
    is_harm = _V1_HARM.search(key) and not _V1_NEGATION.search(key)
    return scorer.direction == ("lower" if is_harm or _SPENDING.search(key) else "higher")


def by_name(name: str, scorer: Scorer) -> Scorer:
    """Return the scorer with the direction that its name gives, or else an assumed one."""
    direction = direction_of(name)
    basis = "name" if direction else "assumed"
    return scorer.model_copy(update={"direction": direction or "higher", "basis": basis})


def _as_declared(scorer: Scorer, config: MetricConfig, values: Collection[float]) -> Scorer:
    changes: dict[str, Any] = {}
    if config.direction:
        changes.update(direction=config.direction, basis="config")
    if config.scale and not config.function:
        low, high = config.scale
        # A run whose values don't fit was measured on another scale, and must not pass for this.
        if all(low <= value <= high for value in values):
            changes["scale"] = config.scale
    if config.label:
        changes["label"] = config.label
    if config.definition:
        changes["definition"] = config.definition
    return scorer.model_copy(update=changes)


def _values(run: Draft | Run) -> dict[str, list[float]]:
    """Return each metric's values: those of the cases, or else the run's own."""
    values: defaultdict[str, list[float]] = defaultdict(list)
    for case in run.cases:
        for name, value in case.values().items():
            values[name].append(value)
    return {name: [value] for name, value in run.metrics.items()} | values


def _rank(key: str) -> int:
    for rank, words in enumerate(_QUALITIES):
        if words.search(key):
            return rank
    return len(_QUALITIES)
