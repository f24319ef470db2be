"""What each job made and links to: for checking every link, and for skipping it next time."""

import html
import os
import pickle
import posixpath
import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from evalpress.errors import UserError
from evalpress.resources import write_atomic
from evalpress.site.build.output import Output

# Users' text can't pass for an attribute, since its quotes are escaped.
_LINK, _SOURCE, _ANCHOR = (re.compile(b' %b="([^"]*)"' % name) for name in (b"href", b"src", b"id"))
_PLAIN_NAME = re.compile(r"[\w.-]+\.html")
_EXTERNAL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|/")
_MOST_SHOWN = 20


class Links:
    """What the pages of one job offer and what they link to."""

    def __init__(self) -> None:
        self.anchors: list[str] = []
        self.targets: dict[str, str] = {}  # each with a page that links to it
        self._folders: dict[str, tuple[set[bytes], dict[str, str]]] = {}

    def read(self, path: str, page: bytes) -> None:
        anchors = {anchor.decode() for anchor in _ANCHOR.findall(page)}
        self.anchors += [f"{path}#{anchor}" for anchor in anchors if anchor != "main"]
        folder = path.rpartition("/")[0]
        seen, starts = self._folders.setdefault(folder, (set(), {}))
        for raw in {*_LINK.findall(page), *_SOURCE.findall(page)} - seen:
            link = raw.decode()
            if link.startswith("#"):
                if link[1:] not in anchors:
                    self.targets[path + link] = path
                continue
            seen.add(raw)
            # Most links differ only in their last part, so the folders are resolved once.
            way, slash, name = link.rpartition("/")
            if (start := starts.get(way := way + slash)) is None:
                start = starts[way] = _start(folder, way)
            if start and _PLAIN_NAME.fullmatch(name):
                self.targets[start + name] = path
            elif target := _resolve(folder, link):
                self.targets[target] = path


def _start(folder: str, way: str) -> str:
    """Where a link's folders lead; empty if that is the root, or no folder of the site."""
    target = None if "?" in way or "#" in way else _resolve(folder, f"{way}x")
    return target[:-1] if target else ""


def _resolve(folder: str, link: str) -> str | None:
    """None for a link that leaves the site."""
    if _EXTERNAL.match(link):
        return None
    # Split before unquoting: `?category=C%23` has no anchor.
    address, _, anchor = html.unescape(link).partition("#")
    address, anchor = unquote(address.partition("?")[0]), unquote(anchor)
    if not address:
        return None
    if address.endswith("/"):
        address += "index.html"
    target = posixpath.normpath(f"{folder or '.'}/{address}")
    if target.startswith("../"):
        return None
    return f"{target}#{anchor}" if anchor and anchor != "main" else target


def refuse_broken(links: Iterable[tuple[str, str]]) -> None:
    """Report every (page, target) at once."""
    if broken := sorted(set(links)):
        lines = [f"\n  {page} links to {target}" for page, target in broken[:_MOST_SHOWN]]
        more = f"\n  and {len(broken) - _MOST_SHOWN} more" if len(broken) > _MOST_SHOWN else ""
        raise UserError(
            f"broken links, so the last site was left as it is:{''.join(lines)}{more}",
            fix="Fix your notes, pages or templates; their links start at the site's root.",
        )


@dataclass(frozen=True)
class JobRecord:
    """What a job made. The lists are packed, since a long history has millions of links."""

    key: str
    seal: int  # of the files' sizes and times: a file that was touched since is made again
    seal_in_seconds: int  # the same after an archive that keeps only whole seconds, as CI's may
    count: int  # of files
    size: int
    largest: int
    packed_files: bytes
    packed_anchors: bytes
    packed_targets: bytes
    packed_linked_anchors: bytes  # the few targets that have one
    packed_sources: bytes  # for each target, a page that links to it

    @classmethod
    def of(cls, key: str, files: Sequence[tuple[str, os.stat_result]], links: Links) -> "JobRecord":
        sizes = [stat.st_size for _, stat in files]
        return cls(
            key=key,
            seal=_seal(stat for _, stat in files),
            seal_in_seconds=_seal((stat for _, stat in files), precision=10**9),
            count=len(sizes),
            size=sum(sizes),
            largest=max(sizes, default=0),
            packed_files=_pack(path for path, _ in files),
            packed_anchors=_pack(links.anchors),
            packed_targets=_pack(links.targets),
            packed_linked_anchors=_pack(target for target in links.targets if "#" in target),
            packed_sources=_pack(links.targets.values()),
        )

    @property
    def files(self) -> list[str]:
        return _unpack(self.packed_files)

    @property
    def anchors(self) -> list[str]:
        return _unpack(self.packed_anchors)

    def broken_links(self, offered: set[str]) -> list[tuple[str, str]]:
        """Each (page, target) whose target is not among the addresses offered."""
        if offered.issuperset(targets := _unpack(self.packed_targets)):
            return []
        links = zip(_unpack(self.packed_sources), targets, strict=True)
        return [(page, target) for page, target in links if target not in offered]

    @property
    def linked_anchors(self) -> list[str]:
        return _unpack(self.packed_linked_anchors)

    def is_untouched(self, output: Output) -> bool:
        """Whether its files are still as the build left them."""
        try:
            return _seal(output.stats(self.files)) in (self.seal, self.seal_in_seconds)
        except OSError:
            return False


Ledger = dict[str, JobRecord]  # by the job's name


def _seal(stats: Iterable[os.stat_result], precision: int = 10**6) -> int:
    """`precision` is in nanoseconds. Some archivers round the last of them."""
    return hash(tuple((stat.st_size, stat.st_mtime_ns // precision * precision) for stat in stats))


def _pack(lines: Iterable[str]) -> bytes:
    return zlib.compress("\0".join(lines).encode(), 1)


def _unpack(packed: bytes) -> list[str]:
    text = zlib.decompress(packed).decode()
    return text.split("\0") if text else []


def load_ledger(path: Path) -> Ledger:
    try:
        return dict(pickle.loads(zlib.decompress(path.read_bytes())))  # zlib notices damage
    except Exception:  # the cache is disposable, whatever is wrong with it
        return {}


def save_ledger(path: Path, ledger: Ledger) -> None:
    write_atomic(path, zlib.compress(pickle.dumps(ledger), 0))  # its lists are packed already
