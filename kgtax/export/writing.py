"""Writing results in any output format, as they come."""

import json
import sys
from collections.abc import Iterable
from typing import IO, TYPE_CHECKING

from kgtax.classify.results import Result
from kgtax.export.rows import spreadsheet_rows, write_terminal_table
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
    **TABLE_FORMATS,
    **SYNTAX_BY_EXTENSION,
}


def write_annotations(
    results: Iterable[Result], path: StrPath | None = None, *, format: str | None = None, doc_base: str | None = None
) -> None:
    """Writes in the format that the extension implies. Without a path, it writes to standard output."""
    kind = output_format(path, format, ANNOTATION_FORMATS, "table" if sys.stdout.isatty() else "jsonl")
    doc_base = doc_base and check_base(doc_base, "--doc-base")
    with open_output(path) as output:
        if kind in SYNTAXES:
            write_rdf(results, kind, output, doc_base)
        elif kind in TABLE_FORMATS:
            write_table(spreadsheet_rows(results), kind, output)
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


def to_graph(results: Iterable[Result], *, doc_base: str | None = None) -> "rdflib.Graph":
    """The results as Web Annotations in an rdflib graph."""
    return to_rdflib(AnnotationGraph(doc_base and check_base(doc_base, "--doc-base")).statements(results))


def _as_json(result: Result) -> bytes:
    return json.dumps(result.as_dict(), ensure_ascii=False).encode()


def _fit_for_xml(text: str) -> str:
    return NOT_IN_XML.sub("\ufffd", text)
