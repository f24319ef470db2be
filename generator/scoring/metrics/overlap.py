"""How much of two texts' wording is the same: ROUGE, BLEU and edit similarity."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cache, lru_cache
from itertools import count, pairwise
from typing import Any

from rapidfuzz.distance import LCSseq, Levenshtein

from generator.scoring.words import composed, spaced, words


def rouge1(reference: str, answer: str) -> float:
    return _shared_f1(*_numbered(reference, answer))


def rouge2(reference: str, answer: str) -> float:
    wanted, given = _numbered(reference, answer)
    return _shared_f1(list(pairwise(wanted)), list(pairwise(given)))


def rouge_l(reference: str, answer: str) -> float:
    """rouge-score fills a table in Python; a bit-parallel search finds the same length."""
    wanted, given = _numbered(reference, answer)
    return _f1(LCSseq.similarity(wanted, given), wanted, given)


def bleu(reference: str, answer: str) -> float:
    score = _sacrebleu().sentence_score(spaced(answer), [spaced(reference)]).score
    return min(float(score) / 100, 1.0)  # a perfect match comes out a hair above 100


def similarity(reference: str, answer: str) -> float:
    return Levenshtein.normalized_similarity(composed(reference), composed(answer))


@lru_cache(maxsize=16)  # the three kinds of ROUGE ask for the same pair in a row
def _numbered(reference: str, answer: str) -> tuple[list[int], list[int]]:
    wanted, given = words(reference), words(answer)
    number = dict(zip(dict.fromkeys(wanted + given), count())).__getitem__
    return list(map(number, wanted)), list(map(number, given))


def _shared_f1(wanted: Sequence[Hashable], given: Sequence[Hashable]) -> float:
    ours, theirs = Counter(wanted), Counter(given)
    shared = sum(min(ours[gram], theirs[gram]) for gram in ours.keys() & theirs.keys())
    return _f1(shared, wanted, given)


def _f1(shared: int, wanted: Sequence[object], given: Sequence[object]) -> float:
    if not shared:
        return 0.0
    precision, recall = shared / len(given), shared / len(wanted)
    return 2 * precision * recall / (precision + recall)


@cache
def _sacrebleu() -> Any:
    from sacrebleu.metrics import BLEU

    return BLEU(effective_order=True)
