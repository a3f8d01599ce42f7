"""Files that hold many documents: JSON Lines, JSON, Parquet, tables, and one text a line."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

from kgtax import limits
from kgtax.documents.document import Document, check_size
from kgtax.documents.fields import Fields
from kgtax.errors import InputError, first_line
from kgtax.formats.reading import LineFeeder, Source
from kgtax.formats.table_reading import Row, Table, read_table

Outcome = Document | InputError
"""A record that is broken spoils only itself, so its error is yielded, not raised."""
NameRecord = Callable[[int], str]

_JSON_PIECE = 2**16
_ROWS_SAMPLED, _PARQUET_ROWS = 40, 256
_BRACKETED_IRI = re.compile(r"<([^\s<>:]+:[^\s<>]+)>")


def _attempt(make: Callable[..., Document], *arguments: Any) -> Outcome:
    try:
        return make(*arguments)
    except InputError as error:
        return error


def _from_json(record: object, fields: Fields, default_id: str, source: str, line: int) -> Document:
    if isinstance(record, str):
        record = {(fields.text or ("text",))[0]: record}
    if not isinstance(record, dict):
        raise InputError('expected an object such as {"id": "d1", "text": "…"}', source, line)
    # Annif keeps the title in "metadata".
    metadata = record.get("metadata")
    return fields.document(metadata | record if isinstance(metadata, dict) else record, default_id, source, line)


def read_lines(source: Source, fields: Fields, name: NameRecord, *, as_json: bool) -> Iterator[Outcome]:
    longest = limits.DOCUMENT_BYTES.value

    def parse(text: str, line: int, count: int) -> Document:
        check_size(source.check_decoded(text, line).rstrip("\r\n"), source.name, line)
        if not as_json:
            return Document(name(count), text.strip())
        try:
            # Files joined with cat can have a byte-order mark on any line.
            record = json.loads(text.lstrip("\ufeff"), strict=False, parse_constant=lambda _: None)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not valid JSON: {getattr(error, 'msg', error)}", source.name, line) from None
        return _from_json(record, fields, name(count), source.name, line)

    pieces, count = source.lines(longest + 2), 0
    for line, text in enumerate(pieces, 1):
        if text.strip():
            count += 1
            yield _attempt(parse, text, line, count)
        while len(text) == longest + 2 and not text.endswith(("\n", "\r")):
            text = next(pieces, "")


def read_json(source: Source, fields: Fields, name: NameRecord) -> Iterator[Outcome]:
    """An array of records, an object with such an array under "documents", or records one after another."""
    import ijson

    line, count = 1, 0

    def pieces() -> Iterator[bytes]:
        nonlocal line
        ended = False
        for text in source.lines(_JSON_PIECE):
            line += ended
            ended = text.endswith(("\n", "\r"))
            yield source.check_decoded(text, line).encode()

    builder, root, holds_documents = None, "", False
    try:
        for prefix, event, value in ijson.parse(LineFeeder(pieces()), multiple_values=True):
            if (prefix, event) == ("documents", "start_array"):
                builder, holds_documents = None, True
            starts = prefix == "documents.item" if holds_documents else (prefix, event) != ("", "start_array")
            if builder is None and starts and not event.startswith("end_"):
                builder, root = ijson.ObjectBuilder(), prefix
            if builder is not None:
                builder.event(event, value)
                if prefix == root and event not in ("start_map", "start_array", "map_key"):
                    count += 1
                    yield _attempt(_from_json, builder.value, fields, name(count), source.name, line)
                    builder = None
    except (ijson.JSONError, UnicodeError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"not valid JSON: {cause}", source.name, line) from None


def read_parquet(source: Source, fields: Fields, name: NameRecord) -> Iterator[Outcome]:
    import pyarrow
    from pyarrow import parquet

    if not source.stream.seekable():
        raise InputError("Parquet cannot be read from a pipe or an archive; give the file itself", source.name)
    try:
        file = parquet.ParquetFile(source.stream, buffer_size=2**20, pre_buffer=False)
        chosen = fields.among(tuple(file.schema_arrow.names), source.name, 1)
        columns = list(dict.fromkeys(filter(None, (*chosen.text, chosen.id, chosen.labels))))
        batches = file.iter_batches(_PARQUET_ROWS, columns=columns, use_threads=False)
        for count, record in enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), 1):
            yield _attempt(chosen.document, record, name(count), source.name, count)
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"not valid Parquet: {first_line(error)}", source.name) from None


def read_rows(source: Source, kind: str, fields: Fields, name: NameRecord) -> Iterator[Outcome]:
    table = read_table(source, kind, fields.is_known, limits.DOCUMENT_BYTES, in_total=False)
    if table.header is None:
        yield from _read_annif_rows(table, kind, fields, name)
        return
    names = table.header.cells
    fields.among(tuple(names), table.name, table.header.line)

    def parse(row: Row, count: int) -> Document:
        record = dict(zip(reversed(names), reversed(table.cells(row)), strict=True))
        return fields.document(record, name(count), table.name, row.line)

    for count, row in enumerate(table.rows, 1):
        yield _attempt(parse, row, count)


def _read_annif_rows(table: Table, kind: str, fields: Fields, name: NameRecord) -> Iterator[Outcome]:
    """Annif's short-text corpus has no header: a text, a tab, and <IRIs>."""
    first_rows = list(islice(table.rows, _ROWS_SAMPLED))
    with_iris = any(_BRACKETED_IRI.search(" ".join(row.cells[1:])) for row in first_rows)
    is_annif = with_iris or (kind == "tsv" and not _has_columns(first_rows))
    if first_rows and (fields.text or not is_annif):
        fields.among(tuple(first_rows[0].cells), table.name, first_rows[0].line)
    # Among Annif's rows, even a text without subjects has its tab; what comes first without one is a title.
    start = next((n for n, row in enumerate(first_rows) if with_iris and _is_annif_row(row)), 0)
    for count, row in enumerate(chain(first_rows[start:], table.rows), 1):
        yield Document(name(count), row.cells[0].strip(), tuple(_BRACKETED_IRI.findall(" ".join(row.cells[1:]))))


def _has_columns(rows: list[Row]) -> bool:
    return any(cell.strip() for row in rows for cell in row.cells[1:])


def _is_annif_row(row: Row) -> bool:
    return len(row.cells) > 1 and not row.cells[0].startswith("# ")
