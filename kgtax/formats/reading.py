"""Opening a user's file, which may be compressed, as bytes or lines of text."""

import codecs
import gzip
import io
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from kgtax import limits
from kgtax.errors import InputError, first_line

StrPath = str | os.PathLike[str]

_CHUNK = 2**20
# Small files can be very repetitive and do no harm.
_RATIO_APPLIES_FROM = 32 * 2**20
_UNDECODABLE = re.compile("[\udc80-\udcff\x00]")


@dataclass(frozen=True)
class Source:
    """An open, unpacked file. `name` is for messages; `suffix` tells the format."""

    name: str
    suffix: str
    stream: io.BufferedReader[Any]
    encoding: str = "utf-8"

    def read(self, limit: limits.Limit, what: str) -> bytes:
        whole = io.BytesIO()
        while chunk := self.stream.read(_CHUNK):
            whole.write(chunk)
            limit.check(whole.tell(), what, self.name)
        return whole.getvalue()

    def decode(self, content: bytes) -> str:
        try:
            return content.decode(self._codec)
        except UnicodeDecodeError as error:
            raise self._not_decodable(content.count(b"\n", 0, error.start) + 1) from None

    def lines(self, longest: int) -> Iterator[str]:
        """Lines with their ends, in pieces of at most `longest`. Pass each to `check_decoded`."""
        text = io.TextIOWrapper(self.stream, self._codec, errors="surrogateescape", newline="")
        try:
            yield from iter(lambda: text.readline(longest), "")
        except UnicodeError:
            raise self._not_decodable(None) from None

    def check_decoded(self, text: str, line: int) -> str:
        if found := _UNDECODABLE.search(text):
            if found[0] == "\x00" and text.count("\x00") < len(text) / 4:
                raise InputError("there is a NUL character in the text; remove it", self.name, line)
            raise self._not_decodable(line)
        return text

    def checked_lines(self, limit: limits.Limit, what: str, *, in_total: bool = True) -> Iterator[str]:
        """Decoded lines, whose length in total, or else each by itself, is within the limit."""
        longest, length = limit.value, 0
        for number, line in enumerate(self.lines(longest + 1), 1):
            length = len(line) + (length if in_total else 0)
            if length > longest:
                limit.check(length, what, self.name, number)
            yield self.check_decoded(line, number)

    @property
    def _codec(self) -> str:
        return "utf-8-sig" if codecs.lookup(self.encoding).name == "utf-8" else self.encoding

    def _not_decodable(self, line: int | None) -> InputError:
        cause = (
            f"this is not {self.encoding.upper()} text; name its encoding with --encoding "
            "(Excel on Windows writes cp1252, or utf-16 for Unicode text), or save it as UTF-8"
        )
        return InputError(cause, self.name, line)


class LineFeeder(io.RawIOBase):
    """Hands a parser one line for each read, so that its errors can be given a line number."""

    def __init__(self, lines: Iterator[bytes]) -> None:
        self._lines, self._rest = lines, memoryview(b"")
        self.line = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._rest and len(buffer) and (following := next(self._lines, b"")):
            self._rest = memoryview(following)
            self.line += 1
        piece, self._rest = self._rest[: len(buffer)], self._rest[len(buffer) :]
        buffer[: len(piece)] = piece
        return len(piece)


class _Unpacked(io.RawIOBase):
    """A decompressing stream that stops as soon as it looks like a bomb."""

    def __init__(self, stream: Any, packed: IO[bytes], name: str) -> None:
        self._stream, self._packed, self._name, self._size = stream, packed, name, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count: int = self._stream.readinto(buffer)
        except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
            raise InputError(f"cannot be unpacked: {first_line(error)}", self._name) from None
        self._size += count
        if self._size > _RATIO_APPLIES_FROM:
            _check_ratio(self._size, self._packed.tell(), self._name)
        return count


def _check_ratio(unpacked: int, packed: int, name: str) -> None:
    limits.COMPRESSION_RATIO.check(unpacked / max(packed, 1), "its compression ratio", name)


def checked_zip(file: IO[bytes], name: str) -> zipfile.ZipFile:
    """Opens a zip, xlsx or docx file. zipfile never reads past the declared sizes that this checks."""
    try:
        archive = zipfile.ZipFile(file)
    except zipfile.BadZipFile, NotImplementedError, ValueError:
        raise InputError("the file is damaged, or is not what its extension says", name) from None
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.FILE_BYTES.check(unpacked, "its unpacked size", name)
    if unpacked > _RATIO_APPLIES_FROM:
        _check_ratio(unpacked, file.seek(0, os.SEEK_END), name)
    return archive


def is_clutter(part: str) -> bool:
    """Whether a file or folder name is one that an operating system or editor left behind."""
    return part.startswith((".", "~$", "__MACOSX")) or part.lower() in ("thumbs.db", "desktop.ini")


def format_suffix(name: StrPath) -> str:
    """The extension that tells the format: '.ttl' for both a.ttl and A.TTL.gz."""
    return Path(os.fspath(name).lower().removesuffix(".gz")).suffix


def sources_in(path: StrPath, encoding: str = "utf-8") -> Iterator[Source]:
    """The file itself, unpacked if it is gzipped, or each file in it if it is a zip."""
    name = os.fspath(path)
    with ExitStack() as stack:
        file = stack.enter_context(_open_bytes(name, encoding))
        if name.lower().endswith(".zip"):
            archive = checked_zip(file, name)
            for member in sorted(archive.namelist()):
                if member.endswith("/") or any(map(is_clutter, PurePosixPath(member).parts)):
                    continue
                try:
                    stream = stack.enter_context(archive.open(member))
                except (RuntimeError, zipfile.BadZipFile) as error:
                    raise InputError(f"cannot be unpacked: {first_line(error)}", name) from None
                unpacked = io.BufferedReader(_Unpacked(stream, file, name))
                yield Source(f"{name}/{member}", format_suffix(member), unpacked, encoding)
        elif name.lower().endswith(".gz"):
            unpacked = io.BufferedReader(_Unpacked(gzip.GzipFile(fileobj=file), file, name))
            yield Source(name, format_suffix(name), unpacked, encoding)
        else:
            yield Source("standard input" if name == "-" else name, format_suffix(name), file, encoding)


@contextmanager
def _open_bytes(name: str, encoding: str) -> Iterator[io.BufferedReader]:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}") from None
    try:
        file = open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-")  # noqa: SIM115
    except OSError as error:
        hint = "; kgtax reads local files only, so download it first" if "://" in name else ""
        raise InputError(f"{(error.strerror or 'cannot be read').lower()}{hint}", name) from None
    with file:
        yield file
