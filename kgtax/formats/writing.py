"""Writing files and folders so that they appear whole or not at all."""

import glob
import gzip
import os
import re
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from kgtax.errors import InputError
from kgtax.formats.reading import StrPath, format_suffix


def _beside(target: Path, kind: str = "part") -> Path:
    return target.with_name(f".{target.name[:100]}.{os.getpid()}.{secrets.token_hex(4)}.{kind}")


def _clear_abandoned(target: Path) -> None:
    """Removes what killed runs had half written, and puts back a folder that one was just replacing."""
    for leftover in target.parent.glob(f".{glob.escape(target.name[:100])}.[0-9]*.????????.*"):
        import psutil

        own = re.fullmatch(rf"\.{re.escape(target.name[:100])}\.(\d{{1,9}})\.[0-9a-f]{{8}}\.(part|old)", leftover.name)
        if own and not psutil.pid_exists(int(own[1])):
            with suppress(OSError):
                if own[2] == "old" and not target.exists():
                    leftover.rename(target)
                else:
                    shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()


@contextmanager
def _explained(path: StrPath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot be written: {(error.strerror or str(error)).lower()}", path) from None


@contextmanager
def open_output(path: StrPath | None) -> Iterator[IO[bytes]]:
    """Standard output for None or '-'; otherwise a file, gzipped if its name ends in .gz."""
    if path is None or path == "-":
        with _explained("standard output"):
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        return
    with _explained(path), _replacing(Path(path)) as file:
        if os.fspath(path).lower().endswith(".gz"):
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield file


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    if path.exists() and not path.is_file():
        # A device or a pipe must be written to, never replaced.
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    _clear_abandoned(target)
    partial = _beside(target)
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def output_folder(path: StrPath) -> Iterator[Path]:
    """An empty folder that takes the place of `path` once the block has ended without error."""
    target = Path(path).resolve()
    partial, previous = _beside(target), _beside(target, "old")
    with _explained(path):
        _clear_abandoned(target)
        try:
            partial.mkdir()
            yield partial
            if target.exists():
                target.rename(previous)
            partial.rename(target)
        finally:
            if previous.exists() and not target.exists():
                previous.rename(target)
            shutil.rmtree(partial, ignore_errors=True)
            shutil.rmtree(previous, ignore_errors=True)


def check_writable(path: StrPath | None) -> None:
    """For a long job, which should not find out at its end."""
    if path is not None and path != "-" and not Path(path).exists():
        with _explained(path):
            tempfile.TemporaryFile(dir=Path(path).resolve().parent).close()


def refuse_overwriting(output: StrPath | None, *inputs: StrPath) -> None:
    """Guards inputs against a command whose output is something of another kind."""
    if output is not None and Path(output).is_file():
        for source in inputs:
            if Path(source).exists() and Path(source).samefile(output):
                raise InputError("is also an input of this command; choose another output file", output)


def output_format(path: StrPath | None, named: str | None, formats: Mapping[str, str], default: str) -> str:
    """The format that was named, or else the one that the extension implies.

    `formats` maps extensions and other aliases, without a dot, to the formats' names.
    """
    names = ", ".join(dict.fromkeys(formats.values()))
    if named is not None:
        key = named.lower()
        if key not in formats and key not in formats.values():
            raise InputError(f"unknown format {named!r}; choose from {names}")
        return formats.get(key, key)
    if path is None or path == "-":
        return default
    if (extension := format_suffix(path)[1:]) not in formats:
        raise InputError(f"its extension implies no format; give --format ({names})", path)
    return formats[extension]
