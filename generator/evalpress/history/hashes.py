"""The hashes of stored files, remembered so that a command need not read every run to know it."""

import hashlib
import marshal
import time
import zlib
from contextlib import suppress
from pathlib import Path

from evalpress.resources import ProjectDir, write_atomic

# A file written twice within one tick of its file system's clock keeps its times. A clock that
# gives only whole seconds ticks every one or two, and the others every 16 ms at most.
_SECOND_NS = 10**9
_COARSE_TICK_NS, _FINE_TICK_NS = 2 * _SECOND_NS, _SECOND_NS // 10

_Entry = tuple[tuple[int, int, int, int], bytes]  # the file's size, times and inode; its hash


class FileHashes:
    """As in git's index, a file is read again only if its size, times or inode changed."""

    def __init__(self, project: ProjectDir) -> None:
        self._project = project
        self._path = project.cache_root / "hashes" / "runs"
        self._now = time.time_ns()
        self._known: dict[str, _Entry] = {}
        self._seen: dict[str, _Entry] = {}
        with suppress(OSError, zlib.error, ValueError):  # zlib notices damage
            self._known = marshal.loads(zlib.decompress(self._path.read_bytes()))

    def of(self, path: Path) -> bytes:
        """Return the SHA-256 of the file's content."""
        stat = path.stat()
        state = stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino
        entry = self._known.get(path.name)
        if entry is None or entry[0] != state:
            with path.open("rb", 0) as stream:
                entry = state, hashlib.file_digest(stream, "sha256").digest()
        times = stat.st_mtime_ns, stat.st_ctime_ns
        tick = _FINE_TICK_NS if all(ns % _SECOND_NS for ns in times) else _COARSE_TICK_NS
        if max(times) < self._now - tick:
            self._seen[path.name] = entry
        return entry[1]

    def save(self) -> None:
        """Remember the files that were asked about, and no others."""
        if self._seen != self._known:
            with suppress(OSError):  # a read-only project is still read, only more slowly
                self._project.cache("hashes")
                write_atomic(self._path, zlib.compress(marshal.dumps(self._seen), 1))
