"""Retrieved documents: read from their stored text, and matched with those of another result."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from evalpress.i18n import shortened
from evalpress.schema import Result, digest

DocumentChange = Literal["same", "moved", "edited", "added", "gone"]

_KEYS = {
    "id": ("id", "chunk_id", "doc_id", "document_id", "_id"),
    "title": ("title", "titulo", "título", "name", "filename", "file_name"),
    "url": ("url", "link", "uri", "source", "fonte"),
    "text": (
        *("text", "content", "page_content", "pageContent", "chunk", "body", "snippet"),
        *("texto", "conteudo", "conteúdo", "trecho"),
    ),
    "score": ("score", "relevance_score", "similarity", "_score"),
}
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Document:
    rank: int  # counted from 1
    text: str | None = None
    id: str | None = None
    title: str | None = None
    url: str | None = None  # as recorded: it may be a path
    score: float | None = None
    rest: dict[str, Any] = field(default_factory=dict)  # the keys that none of these stands for

    @property
    def words(self) -> str:
        """Its text, with single spaces."""
        return " ".join((self.text or "").split())

    @property
    def name(self) -> str:
        """What to call it in a sentence."""
        name = " ".join((self.title or self.id or self.url or self.words).split())
        return shortened(name, _LONGEST_NAME)

    @property
    def identity(self) -> tuple[str | None, ...]:
        """Equal for the same document in the results of other cases."""
        if self.title or self.url:
            return self.title, self.url
        return (self.id or self.words,)


class DocumentPair(NamedTuple):
    before: Document | None
    after: Document | None
    change: DocumentChange

    @property
    def document(self) -> Document:
        """The later side, or the earlier one if it is gone."""
        found = self.after or self.before
        assert found is not None
        return found

    @property
    def is_retitled(self) -> bool:
        """Whether it was edited in its title alone."""
        if not (self.change == "edited" and self.before and self.after):
            return False
        return not _conflict(self.before.words, self.after.words)


def documents_of(result: Result) -> list[Document]:
    """Return the result's documents, best first. One that came as an object is stored as JSON."""
    return [_read(text, rank) for rank, text in enumerate(result.context, 1)]


def knows_documents(result: Result) -> bool:
    """Return False if they are withheld, or if the case gave no answer to bring any with it."""
    if "context" in result.withheld:
        return False
    return bool(result.context) or result.status not in ("error", "skipped")


def documents_key(result: Result) -> str | None:
    """Return hashes of the documents, to be compared part by part; None if they are not known.

    A part is empty where the source doesn't record it, so adding titles changes no document.
    """
    if not knows_documents(result):
        return None
    documents = documents_of(result)
    texts = [document.words for document in documents]
    titles = [document.title for document in documents]
    ids = [] if any(texts) else [document.id or document.url for document in documents]
    hashes = [digest(part)[:8] if any(part) else "" for part in (texts, titles, ids)]
    return ":".join([str(len(documents)), *hashes])


def align_documents(old: Sequence[Document], new: Sequence[Document]) -> list[DocumentPair] | None:
    """Return the new documents in order, each with its earlier self, and then those that are gone.

    None if the two sides have nothing to tell a document by, as when one has only ids.
    """
    if old and new and not (_recorded(old) & _recorded(new)):
        return None
    left, earlier = list(old), dict[int, Document]()
    for is_match in _MATCHES:
        for document in new:
            if document.rank in earlier:
                continue
            if match := next((one for one in left if is_match(one, document)), None):
                earlier[document.rank] = match
                left.remove(match)
    pairs = [_pair(earlier.get(document.rank), document) for document in new]
    return pairs + [DocumentPair(document, None, "gone") for document in left]


def _read(stored: str, rank: int) -> Document:
    try:
        data = json.loads(stored) if stored.startswith("{") else None
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        return Document(rank, stored)
    if isinstance(data.get("metadata"), dict):
        data = data.pop("metadata") | data
    found: dict[str, Any] = {}
    for name, keys in _KEYS.items():
        if key := next((key for key in keys if _fits(name, data.get(key))), None):
            value = data.pop(key)
            found[name] = value if name == "score" else str(value)
    if not found.keys() - {"score"}:
        return Document(rank, stored)
    return Document(rank, rest=data, **found)


def _fits(name: str, value: object) -> bool:
    if name == "score":
        is_whole = type(value) is int and abs(value) < 1e15
        return is_whole or (type(value) is float and math.isfinite(value))
    return (isinstance(value, str) and bool(value.strip())) or (name == "id" and type(value) is int)


def _recorded(documents: Sequence[Document]) -> set[str]:
    names = ("text", "id", "title", "url")
    return {name for name in names if any(getattr(one, name) for one in documents)}


def _agree(one: str | None, other: str | None) -> bool:
    return bool(one) and one == other


def _conflict(one: str | None, other: str | None) -> bool:
    return bool(one and other) and one != other


def _same_id(one: Document, other: Document) -> bool:
    """Some sources number their documents by rank, so an id under another title proves nothing."""
    is_renamed = _conflict(one.title, other.title) and not _agree(one.url, other.url)
    return _agree(one.id, other.id) and not is_renamed


def _same_source(one: Document, other: Document) -> bool:
    if _conflict(one.id, other.id) or _conflict(one.url, other.url):
        return False
    return _agree(one.url, other.url) or _agree(one.title, other.title)


# From the surest to the weakest. Chunks of one page share its title and address.
_MATCHES: tuple[Callable[[Document, Document], bool], ...] = (
    lambda one, other: one.identity == other.identity and _agree(one.words, other.words),
    lambda one, other: _agree(one.words, other.words),
    _same_id,
    _same_source,
)


def _pair(before: Document | None, after: Document) -> DocumentPair:
    if before is None:
        return DocumentPair(None, after, "added")
    if _conflict(before.words, after.words) or _conflict(before.title, after.title):
        return DocumentPair(before, after, "edited")
    return DocumentPair(before, after, "same" if before.rank == after.rank else "moved")
