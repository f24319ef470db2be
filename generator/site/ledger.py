"""What each job of the last build made, so that the next can skip those with the same inputs."""

import os
import pickle
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from generator.resources import write_atomic
from generator.site.output import Output


@dataclass(frozen=True)
class Made:
    """The lists are packed, since a long history has millions of links."""

    key: str
    seal: int  # of the files' sizes and times: a file that was touched since is made again
    size: int
    largest: int
    packed_files: bytes
    packed_anchors: bytes
    packed_links: bytes

    @property
    def files(self) -> list[str]:
        return _unpack(self.packed_files)

    @property
    def offers(self) -> list[str]:
        return self.files + _unpack(self.packed_anchors)

    @property
    def links(self) -> Iterable[tuple[str, str]]:
        """(target, a page that links to it)"""
        lines = _unpack(self.packed_links)
        return zip(lines[::2], lines[1::2], strict=True)

    def still_holds(self, key: str, output: Output) -> bool:
        try:
            return key == self.key and seal(output.stats(self.files)) == self.seal
        except OSError:
            return False


def seal(stats: Iterable[os.stat_result]) -> int:
    return hash(tuple((stat.st_size, stat.st_mtime_ns) for stat in stats))


def pack(lines: Iterable[str]) -> bytes:
    return zlib.compress("\0".join(lines).encode(), 1)


def _unpack(packed: bytes) -> list[str]:
    text = zlib.decompress(packed).decode()
    return text.split("\0") if text else []


def load_ledger(path: Path) -> dict[str, Made]:
    try:
        return dict(pickle.loads(path.read_bytes()))
    except Exception:  # the cache is disposable, whatever is wrong with it
        return {}


def save_ledger(path: Path, ledger: dict[str, Made]) -> None:
    write_atomic(path, pickle.dumps(ledger))
