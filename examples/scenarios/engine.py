"""Plays bulls and cows: guesses a code from how many digits are in place, and how many elsewhere.

`play` is the referee, and alone knows the secret. A strategy sees only the codes that still fit.
"""

import math
import re
from collections import Counter
from itertools import product

PROBES = 60


def clue(secret, guess):
    in_place = sum(a == b for a, b in zip(secret, guess, strict=True))
    shared = sum(min(secret.count(digit), guess.count(digit)) for digit in set(guess))
    return in_place, shared - in_place


def lowest_first(codes):
    return codes[0]


def most_informative(codes):
    """Of some evenly spaced codes, the one whose clue is expected to leave the fewest bits."""

    def bits_left(guess):
        return sum(n * math.log2(n) for n in Counter(clue(code, guess) for code in codes).values())

    return min(codes[:: math.ceil(len(codes) / PROBES)], key=bits_left)


STRATEGIES = {"lowest-first": lowest_first, "most-informative": most_informative}


def play(question, model):
    secret, highest, allowed = re.findall(r"\d+", question)
    codes = ["".join(code) for code in product("123456789"[: int(highest)], repeat=len(secret))]
    entropy_start = math.log2(len(codes))
    guesses, lines = [], []
    while codes and secret not in guesses and len(guesses) < int(allowed):
        guess = STRATEGIES[model](codes)
        in_place, elsewhere = told = clue(secret, guess)
        codes = [code for code in codes if clue(code, guess) == told]
        guesses.append(guess)
        lines.append(f"1. `{guess}`: {in_place} in place, {elsewhere} elsewhere; {len(codes)} left")
    return {
        "output": "\n".join([*lines, "", _conclusion(codes)]),
        "metrics": {
            "guesses": len(guesses),
            "entropy_start": entropy_start,
            "entropy_end": math.log2(max(len(codes), 1)),
        },
        "checks": [
            {
                "label": "never repeats a guess",
                "passed": len(set(guesses)) == len(guesses),
                "max": 1,
            }
        ],
    }


def _conclusion(codes):
    if len(codes) == 1:
        return f"The code is {codes[0]}."
    return f"Out of guesses, with {len(codes)} codes left." if codes else "No code fits the clues."
