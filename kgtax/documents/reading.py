"""Documents from files, folders, archives and standard input, one at a time."""

import codecs
import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kgtax import limits
from kgtax.documents.document import Document, check_size
from kgtax.documents.extraction import EXTRACTORS
from kgtax.documents.fields import Fields, parse_labels
from kgtax.documents.rdf_resources import read_resources
from kgtax.documents.records import Outcome, read_json, read_lines, read_parquet, read_rows
from kgtax.errors import InputError
from kgtax.formats.rdf_reading import SYNTAX_BY_EXTENSION, SYNTAXES
from kgtax.formats.reading import Source, StrPath, format_suffix, is_clutter, sources_in
from kgtax.formats.table_reading import TABLE_FORMATS

log = logging.getLogger(__name__)

DOCUMENT_FORMATS = {
    **{kind: kind for kind in ("jsonl", "json", "lines", "parquet", *EXTRACTORS)},
    "ndjson": "jsonl",
    "txt": "text",
    "md": "markdown",
    "htm": "html",
    "xhtml": "html",
    **TABLE_FORMATS,
    **SYNTAX_BY_EXTENSION,
}
# In Annif's full-text corpora, a.txt has its subjects in a.tsv or a.key.
_SUBJECT_FILES = (".tsv", ".key")


def read_documents(
    paths: StrPath | Iterable[StrPath],
    *,
    text_column: str | Sequence[str] = (),
    id_column: str | None = None,
    label_column: str | None = None,
    encoding: str = "utf-8",
    format: str | None = None,
    on_error: Callable[[InputError], None] | None = None,
) -> Iterator[Document]:
    """Streams the documents in files and folders; "-" is standard input.

    A broken document raises InputError, unless `on_error` is given, which then receives the error.
    """
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if format is not None and format.lower() not in DOCUMENT_FORMATS:
        known = ", ".join(dict.fromkeys(DOCUMENT_FORMATS.values()))
        raise InputError(f"unknown document format {format!r}; choose from {known}")
    for path in listed:
        if path != "-" and not Path(path).exists():
            raise InputError("no such file or folder", path)
    texts = (text_column,) if isinstance(text_column, str) else tuple(text_column)
    reader = _Reader(Fields(texts, id_column, label_column), encoding, format and format.lower(), len(listed) > 1)
    return _sifted((outcome for path in listed for outcome in reader.read(path)), on_error)


def count_documents(paths: Sequence[StrPath]) -> int | None:
    """How many documents there are, if that can be told without parsing them."""
    total = 0
    for path in (file for given in paths for file in (_files_in(Path(given)) if Path(given).is_dir() else [given])):
        kind = DOCUMENT_FORMATS.get(format_suffix(path)[1:])
        if kind in EXTRACTORS:
            total += 1
        elif kind == "jsonl" and Path(path).is_file():
            total += sum(piece.endswith("\n") for source in sources_in(path) for piece in source.lines(2**20))
        else:
            return None
    return total


def _sifted(outcomes: Iterator[Outcome], on_error: Callable[[InputError], None] | None) -> Iterator[Document]:
    outcome = None
    for outcome in outcomes:
        if isinstance(outcome, Document):
            yield outcome
        elif on_error is None:
            raise outcome
        else:
            on_error(outcome)
    if outcome is None:
        log.warning("The input holds no documents.")


def _files_in(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot be read: {error.strerror}", error.filename)

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        present = set(files)
        for path in (Path(parent, name) for name in sorted(files) if not is_clutter(name)):
            if path.suffix not in _SUBJECT_FILES or f"{path.stem}.txt" not in present:
                yield path


@dataclass(frozen=True)
class _Reader:
    fields: Fields
    encoding: str
    format: str | None
    several_inputs: bool

    def read(self, path: StrPath) -> Iterator[Outcome]:
        passed_over: Counter[str] = Counter()
        is_folder = path != "-" and Path(path).is_dir()
        has_many = is_folder or format_suffix(path) == ".zip"
        found = False
        for file in _files_in(Path(path)) if is_folder else [path]:
            name = Path(file).relative_to(path).as_posix() if is_folder else Path(file).name
            try:
                for source in sources_in(file, self.encoding):
                    if has_many and not self.format and source.suffix[1:] not in DOCUMENT_FORMATS:
                        passed_over[source.suffix or "no extension"] += 1
                        continue
                    found = True
                    member = source.name.removeprefix(os.fspath(file)) if file != "-" else ""
                    yield from self._read_source(source, name + member, has_many)
            except InputError as error:
                if not is_folder:
                    raise
                found = True
                yield error
        kinds = ", ".join(f"{suffix} ({count})" for suffix, count in passed_over.most_common(5))
        if not found:
            raise InputError("holds no documents" + (f", only files of other kinds: {kinds}" if kinds else ""), path)
        if kinds:
            log.warning("%s: passed over files that kgtax cannot read: %s.", path, kinds)

    def _read_source(self, source: Source, name: str, has_many: bool) -> Iterator[Outcome]:
        def name_record(count: int) -> str:
            return f"{name}:{count}" if has_many or self.several_inputs else str(count)

        kind = self._kind(source)
        if kind in EXTRACTORS:
            try:
                text = EXTRACTORS[kind](source)
                check_size(text, source.name)
                yield Document("1" if name == "-" else name, text, self._subjects(source))
            except InputError as error:
                yield error
        elif kind in SYNTAXES:
            yield from read_resources(source, kind, name_record)
        elif kind == "parquet":
            yield from read_parquet(source, self.fields, name_record)
        elif kind == "json":
            yield from read_json(source, self.fields, name_record)
        elif kind in TABLE_FORMATS:
            yield from read_rows(source, kind, self.fields, name_record)
        else:
            yield from read_lines(source, self.fields, name_record, as_json=kind == "jsonl")

    def _kind(self, source: Source) -> str:
        opening = source.stream.peek().removeprefix(codecs.BOM_UTF8).lstrip()
        if kind := DOCUMENT_FORMATS.get(self.format or source.suffix[1:]):
            return "json" if kind == "jsonl" and opening[:1] == b"[" else kind
        if source.suffix:
            raise InputError("its extension names no document format; give one with --doc-format", source.name)
        return "jsonl" if opening[:1] == b"{" else "json" if re.match(rb"\[\s*\{", opening) else "text"

    def _subjects(self, text: Source) -> tuple[str, ...]:
        candidates = [Path(text.name).with_suffix(suffix) for suffix in _SUBJECT_FILES if text.suffix == ".txt"]
        lines = [
            line.partition("\t")[0]
            for path in filter(Path.is_file, candidates)
            for source in sources_in(path, self.encoding)
            for line in source.checked_lines(limits.DOCUMENT_BYTES, "its size")
        ]
        return parse_labels(lines)
