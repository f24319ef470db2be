"""Inspect AI's `.eval`: a zip of JSON files. Members are read in memory, never written to disk."""

import io
import struct
import sys
import zipfile
import zlib
from collections.abc import Iterator

from evalpress.errors import UserError
from evalpress.files.limits import check_archive
from evalpress.files.source import Source
from evalpress.formats.tools.node import Node, document, require_json

_HEADER, _START = "header.json", "_journal/start.json"
_ZSTANDARD = 93  # the number of the zip compression method
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and the extra field
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    RuntimeError,
    ValueError,
    OverflowError,
)


def is_archive(source: Source) -> bool:
    """By the names in its bytes, so that an archive that was cut short is still known."""
    return source.is_zip and any(name.encode() in source.data for name in (_START, _HEADER))


class Archive:
    def __init__(self, source: Source) -> None:
        self._source = source
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(source.data))
        except _DAMAGE as error:
            raise _damaged(error) from None
        check_archive(self._zip, source.path)
        # A sample that was retried is appended under the same name, and the last one counts.
        self._members = {member.filename: member for member in self._zip.infolist()}

    def header(self) -> Node:
        """A run that was killed has only the note that it started."""
        if _HEADER in self._members:
            return self._json(_HEADER)
        if _START in self._members:
            return Node({"status": "started", "eval": self._json(_START)["eval"].value})
        raise _damaged(f"it has no {_HEADER}")

    def samples(self) -> Iterator[Node]:
        """One at a time, since each carries its whole transcript."""
        names = (n for n in self._members if n.startswith("samples/") and n.endswith(".json"))
        return map(self._json, names)

    def _json(self, name: str) -> Node:
        try:
            data = self._unpack(self._members[name])
        except _DAMAGE as error:
            raise _damaged(error) from None
        return document(require_json(Source(self._source.path, data)))

    def _unpack(self, member: zipfile.ZipInfo) -> bytes:
        """Never more than the declared size, which was checked against the limit."""
        if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            with self._zip.open(member) as file:
                return file.read(member.file_size + 1)
        if member.compress_type != _ZSTANDARD:
            raise ValueError(f"unknown compression method {member.compress_type}")
        # Inspect splits a large member into several frames, and `zipfile` reads only the first.
        data = _unzstd(self._packed(member), member.file_size + 1)
        if len(data) != member.file_size or zlib.crc32(data) != member.CRC:
            raise ValueError(f"{member.filename!r} is not what the archive says it is")
        return data

    def _packed(self, member: zipfile.ZipInfo) -> bytes:
        lengths = _LOCAL_HEADER.unpack_from(self._source.data, member.header_offset)
        start = member.header_offset + _LOCAL_HEADER.size + sum(lengths)
        return self._source.data[start : start + member.compress_size]


def _unzstd(packed: bytes, most: int) -> bytes:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        with zstd.open(io.BytesIO(packed)) as file:
            return file.read(most)
    except zstd.ZstdError as error:
        raise ValueError(str(error)) from None


def _damaged(cause: object) -> UserError:
    return UserError(f"this Inspect log is damaged or cut short: {cause}", fix="Copy it again.")
