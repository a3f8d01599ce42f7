"""Writing results in any output format, as they come."""

import json
import sys
from collections.abc import Iterable
from typing import IO, TYPE_CHECKING, Any

from kgtax.classify.results import Result
from kgtax.errors import import_extra
from kgtax.export.parquet import write_parquet
from kgtax.export.rows import spreadsheet_rows, write_terminal_table
from kgtax.export.shards import is_for_shards, write_shards
from kgtax.export.web_annotations import ANNOTATION_PREFIXES, AnnotationGraph
from kgtax.formats.rdf_reading import SYNTAX_BY_EXTENSION, SYNTAXES, check_base
from kgtax.formats.rdf_writing import NOT_IN_XML, to_rdflib, write_stream
from kgtax.formats.reading import StrPath
from kgtax.formats.table_reading import TABLE_FORMATS
from kgtax.formats.table_writing import write_table
from kgtax.formats.writing import open_output, output_format

if TYPE_CHECKING:
    import rdflib

ANNOTATION_FORMATS = {
    "txt": "table",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "json": "json",
    "parquet": "parquet",
    **TABLE_FORMATS,
    **SYNTAX_BY_EXTENSION,
}


def write_annotations(
    results: Iterable[Result], path: StrPath | None = None, *, format: str | None = None, doc_base: str | None = None
) -> None:
    """Writes in the format that the extension implies: to a folder as shards, and without a path to standard output."""
    doc_base = doc_base and check_base(doc_base, "--doc-base")
    if path is not None and is_for_shards(path):
        kind = output_format(None, format, ANNOTATION_FORMATS, "jsonl")
        extension = SYNTAXES[kind].file_extension if kind in SYNTAXES else "txt" if kind == "table" else kind
        write_shards(results, path, extension, lambda some, file: _write_file(some, file, kind, doc_base))
    else:
        default = "table" if sys.stdout.isatty() else "jsonl"
        _write_file(results, path, output_format(path, format, ANNOTATION_FORMATS, default), doc_base)


def _write_file(results: Iterable[Result], path: StrPath | None, kind: str, doc_base: str | None) -> None:
    with open_output(path) as output:
        if kind in SYNTAXES:
            write_rdf(results, kind, output, doc_base)
        elif kind in TABLE_FORMATS:
            write_table(spreadsheet_rows(results), kind, output)
        elif kind == "parquet":
            write_parquet(results, output)
        elif kind == "table":
            write_terminal_table(results, output)
        elif kind == "jsonl":
            for result in results:
                output.write(_as_json(result) + b"\n")
                output.flush()
        else:
            output.write(b"[")
            output.writelines((b",\n" if n else b"\n") + _as_json(result) for n, result in enumerate(results))
            output.write(b"\n]\n")


def write_rdf(results: Iterable[Result], syntax: str, output: IO[bytes], doc_base: str | None) -> None:
    graph = AnnotationGraph(doc_base, _fit_for_xml if syntax == "rdfxml" else str)
    write_stream(graph.statements(results), syntax, {} if syntax == "jsonld" else ANNOTATION_PREFIXES, output)


# In quotes, so that a notebook can show the signature before rdflib is imported.
def to_graph(results: Iterable[Result], *, doc_base: str | None = None) -> "rdflib.Graph":  # noqa: UP037
    """The results as Web Annotations in an rdflib graph."""
    return to_rdflib(AnnotationGraph(doc_base and check_base(doc_base, "--doc-base")).statements(results))


def to_dataframe(results: Iterable[Result]) -> Any:
    """A pandas DataFrame with the rows of the CSV output: one for each concept."""
    rows = spreadsheet_rows(results)
    columns = next(rows)
    cells = [[None if cell == "" else cell for cell in row] for row in rows]
    return import_extra("pandas", "pandas").DataFrame(cells, columns=columns).astype({"rank": "Int64", "score": float})


def _as_json(result: Result) -> bytes:
    return json.dumps(result.as_dict(), ensure_ascii=False).encode()


def _fit_for_xml(text: str) -> str:
    return NOT_IN_XML.sub("\ufffd", text)
