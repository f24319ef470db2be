"""Four small ticket classifiers. All but `keywords` learn from training.csv."""

import csv
import math
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

with Path(__file__).with_name("training.csv").open(encoding="utf-8", newline="") as file:
    TRAINING = [(row["text"], row["label"]) for row in csv.DictReader(file)]
TICKETS_BY_LABEL = Counter(label for _, label in TRAINING)

KEYWORDS = {
    "billing": {"charged", "invoice", "refund", "payment", "fatura", "reembolso"},
    "shipping": {"parcel", "delivery", "courier", "tracking", "entrega", "encomenda"},
    "account": {"password", "login", "account", "senha", "conta"},
    "bug": {"error", "crashes", "broken", "blank", "erro", "trava"},
}


def words(text):
    return re.findall(r"\w+", text.lower())


def fragments(text):
    """Runs of four letters, so that "charged" and "charges" have something in common."""
    padded = [f" {word} " for word in words(text)]
    return [word[at : at + 4] for word in padded for at in range(len(word) - 3)]


def majority(ticket):
    [(label, count)] = TICKETS_BY_LABEL.most_common(1)
    return {"output": label, "confidence": count / len(TRAINING)}


def keywords(ticket):
    hits = {label: len(known.intersection(words(ticket))) for label, known in KEYWORDS.items()}
    return max(hits, key=hits.get) if any(hits.values()) else "No rule matched."


def bayes_on_words(ticket):
    return _naive_bayes(ticket, words)


def bayes_on_fragments(ticket):
    return _naive_bayes(ticket, fragments)


@cache
def _learn(features):
    counts = defaultdict(Counter)
    for text, label in TRAINING:
        counts[label].update(features(text))
    return counts, set().union(*counts.values())


def _naive_bayes(ticket, features):
    """The likeliest label under add-one smoothing, with its posterior as the confidence."""
    counts, vocabulary = _learn(features)
    known = [feature for feature in features(ticket) if feature in vocabulary]
    logs = {
        label: math.log(TICKETS_BY_LABEL[label])
        + sum(math.log((seen[f] + 1) / (seen.total() + len(vocabulary))) for f in known)
        for label, seen in counts.items()
    }
    best = max(logs, key=logs.get)
    return {"output": best, "confidence": 1 / sum(math.exp(x - logs[best]) for x in logs.values())}
