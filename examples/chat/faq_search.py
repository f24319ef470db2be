"""A chat with no model: it answers with the FAQ entry that shares the most words."""

import re

FAQ = [
    "A bike costs 4 euros an hour or 18 euros a day.",
    "We open at 8:00 and close at 19:00 every day.",
    "Helmets and locks are free.",
    "The deposit is 50 euros.",
]
COMMON = {"a", "an", "and", "are", "at", "is", "or", "the", "we"}


def stems(text):
    return {word[:4] for word in re.findall(r"\w+", text.lower()) if word not in COMMON}


def answer(question):
    shared = {entry: len(stems(entry) & stems(question)) for entry in FAQ}
    found = sorted(filter(shared.get, FAQ), key=shared.get, reverse=True)
    return {
        "output": found[0] if found else "I can only help with bike hire.",
        "context": found,
        "tool_calls": [{"name": "search_faq", "arguments": {"query": question}}],
    }
