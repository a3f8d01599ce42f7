"""Results as a folder of files that can each be loaded by itself."""

import os
import re
from collections.abc import Callable, Iterable
from itertools import chain, islice
from pathlib import Path

from kgtax import limits
from kgtax.classify.results import Result
from kgtax.errors import InputError
from kgtax.formats.reading import StrPath
from kgtax.formats.writing import output_folder

_SHARD = re.compile(r"annotations-\d{5,}\.[a-z0-9]+|\.DS_Store")


def is_for_shards(path: StrPath) -> bool:
    return os.fspath(path).endswith(("/", os.sep)) or (path != "-" and Path(path).is_dir())


def write_shards(
    results: Iterable[Result], path: StrPath, extension: str, write: Callable[[Iterable[Result], Path], None]
) -> None:
    _check_replaceable(Path(path))
    with output_folder(path) as folder:
        waiting = iter(results)
        for number, first in enumerate(waiting):
            others = islice(waiting, max(limits.SHARD_DOCUMENTS.value - 1, 0))
            write(chain([first], others), folder / f"annotations-{number:05}.{extension}")
        _check_replaceable(Path(path))


def _check_replaceable(folder: Path) -> None:
    if folder.is_file() or not all(file.is_file() and _SHARD.fullmatch(file.name) for file in folder.glob("*")):
        raise InputError("exists and holds more than kgtax's shards; name a file, or another folder", folder)
