"""Hashes and path parts. Published URLs rest on these, so their results never change."""

import hashlib
import json
import re
import unicodedata
from functools import lru_cache

_LONGEST = 48
_RESERVED = frozenset(
    {"index", "assets", "latest", "404", "con", "prn", "aux", "nul"}
    | {f"{port}{n}" for port in ("com", "lpt") for n in range(10)}
)
_SAFE = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+)*")
_ENCODER = json.JSONEncoder(sort_keys=True, default=str)


def digest(*parts: object) -> str:
    """SHA-256, in hex, of JSON-like values."""
    return hashlib.sha256(_ENCODER.encode(parts).encode()).hexdigest()


def ascii_words(text: str, longest: int) -> str:
    """The readable part of a name: lower-case ASCII words joined by hyphens."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", plain)[:longest].strip("-")


@lru_cache(maxsize=4096)
def slug(name: str) -> str:
    """A path part for any name. An altered name gets `--hash`, which no unaltered one has."""
    if len(name) <= _LONGEST and name not in _RESERVED and _SAFE.fullmatch(name):
        return name
    return f"{ascii_words(name, _LONGEST - 12) or 'x'}--{digest(name)[:10]}"
