"""Writing a taxonomy as RDF or as a table."""

import logging

from kgtax.choices import Layout, choose
from kgtax.errors import InputError
from kgtax.formats.rdf_reading import SYNTAXES
from kgtax.formats.rdf_writing import write_graph
from kgtax.formats.reading import StrPath
from kgtax.formats.table_writing import write_table
from kgtax.formats.writing import open_output, output_format
from kgtax.taxonomy.editor import Change
from kgtax.taxonomy.model import Taxonomy
from kgtax.taxonomy.reading import TAXONOMY_FORMATS, as_taxonomy
from kgtax.taxonomy.repairs.repairing import repair as repaired
from kgtax.taxonomy.tables.from_skos import path_lines, table_rows

log = logging.getLogger(__name__)


def convert(
    taxonomy: Taxonomy | StrPath,
    output: StrPath | None,
    *,
    format: str | None = None,
    layout: str = Layout.PARENTS,
    repair: bool = False,
    lang: str | None = None,
    base: str | None = None,
) -> list[Change]:
    """Writes the taxonomy in the format that the extension implies, and returns what `repair` changed."""
    taxonomy, changes = as_taxonomy(taxonomy), list[Change]()
    if repair:
        taxonomy, changes = repaired(taxonomy, lang=lang, base=base)
    write_taxonomy(taxonomy, output, format, layout)
    return changes


def write_taxonomy(
    taxonomy: Taxonomy, path: StrPath | None, format: str | None = None, layout: str = Layout.PARENTS
) -> None:
    kind, layout = output_format(path, format, TAXONOMY_FORMATS, "turtle"), choose(Layout, layout)
    if layout != Layout.PARENTS and kind not in ("csv", "tsv", "xlsx"):
        raise InputError("--layout applies to CSV, TSV and xlsx only")
    with open_output(path) as output:
        if kind in SYNTAXES:
            write_graph(taxonomy.graph, kind, output)
            return
        if kind == "txt":
            output.write("".join(path_lines(taxonomy)).encode())
        else:
            write_table(table_rows(taxonomy, layout, kind), kind, output)
    full = kind != "txt" and layout == Layout.PARENTS
    kept = "labels, notes, links and status" if full else "IRIs, labels and places"
    log.info("This table holds the concepts' %s. Only RDF keeps every statement.", kept)
