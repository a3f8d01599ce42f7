"""Proposals as a spreadsheet, and the decisions made in it as edits."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

from kgtax import limits
from kgtax.augmentation.decisions import Decision, apply_decisions, checked_decision
from kgtax.augmentation.recording import EXAMPLE, GENERATED_BY, MODEL, SUPPORT
from kgtax.errors import InputError
from kgtax.formats.reading import StrPath, sources_in
from kgtax.formats.table_reading import TABLE_FORMATS, column_key, read_table
from kgtax.formats.table_writing import Cell, write_table
from kgtax.formats.writing import open_output, output_format
from kgtax.taxonomy.model import Taxonomy
from kgtax.taxonomy.reading import as_taxonomy
from kgtax.taxonomy.skos import Skos
from kgtax.taxonomy.writing import write_taxonomy

log = logging.getLogger(__name__)

_COLUMNS = (
    "decision",
    "new_label",
    "label",
    "parent",
    "definition",
    "synonyms",
    "documents",
    "examples",
    "model",
    "uri",
)


class Pending(NamedTuple):
    uri: str
    label: str
    parent: str
    """The path down to the parent."""
    definition: str
    synonyms: tuple[str, ...]
    documents: int | None
    examples: tuple[str, ...]
    model: str


def review(
    taxonomy: Taxonomy | StrPath,
    decisions: StrPath | None = None,
    output: StrPath | None = None,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
) -> Taxonomy:
    """Without `decisions`, writes the proposals as a sheet. With a filled-in one, writes the taxonomy that results."""
    taxonomy = as_taxonomy(taxonomy)
    if decisions is not None:
        taxonomy = apply_decisions(taxonomy, list(read_decisions(decisions, encoding)))
        write_taxonomy(taxonomy, output, format)
        return taxonomy
    if not taxonomy.proposed:
        raise InputError("has no proposed concepts; `kgtax augment` adds them", taxonomy.name)
    kind = output_format(output, format, TABLE_FORMATS, "csv")
    with open_output(output) as file:
        write_table([_COLUMNS, *map(_row, pending(taxonomy))], kind, file)
    log.info("Proposals: %d. Write accept, rename or reject in the first column.", len(taxonomy.proposed))
    return taxonomy


def pending(taxonomy: Taxonomy) -> list[Pending]:
    """By parent, and under each the best supported first."""
    skos = Skos(taxonomy.graph.quads)
    support, examples, models = (skos.texts(iri) for iri in (SUPPORT, EXAMPLE, MODEL))
    activities = dict(skos.links(GENERATED_BY))
    rows = []
    for number, concept in enumerate(taxonomy.proposed, len(taxonomy.concepts)):
        path = [taxonomy.with_proposed[n].label for n in taxonomy.deepened.main_path(number)[:-1]]
        count = next((int(text) for _, text in support.get(concept.uri, ()) if text.isdecimal()), None)
        quotes = tuple(sorted(text for _, text in examples.get(concept.uri, ())))
        model = " ".join(text for _, text in models.get(activities.get(concept.uri, ""), ()))
        definition = " ".join(concept.definitions)
        rows.append(
            Pending(concept.uri, concept.label, " > ".join(path), definition, concept.alt_labels, count, quotes, model)
        )
    return sorted(rows, key=lambda row: (row.parent.casefold(), -(row.documents or 0), row.label.casefold()))


def _row(row: Pending) -> list[Cell]:
    support: list[Cell] = ["" if row.documents is None else row.documents, " | ".join(row.examples)]
    return ["", "", row.label, row.parent, row.definition, " | ".join(row.synonyms), *support, row.model, row.uri]


def read_decisions(path: StrPath, encoding: str = "utf-8") -> Iterator[Decision]:
    known = {column_key(name) for name in _COLUMNS}
    for source in sources_in(path, encoding):
        if (kind := TABLE_FORMATS.get(source.suffix[1:] or "csv")) is None:
            raise InputError("decisions must be a CSV, TSV or xlsx sheet that `kgtax review` wrote", source.name)
        table = read_table(source, kind, lambda name: column_key(name) in known, limits.FILE_BYTES, in_total=True)
        names = [column_key(name) for name in table.header.cells] if table.header else []
        for needed in ("decision", "uri"):
            if names.count(needed) != 1:
                line = table.header.line if table.header else 1
                raise InputError(f"the header must have one column named {needed!r}", source.name, line)
        for row in table.rows:
            cells = dict(zip(names, table.cells(row), strict=True))
            verdict, new_label = cells["decision"], cells.get("newlabel", "")
            if verdict or new_label:
                yield checked_decision(cells["uri"], verdict, new_label, cells.get("label", ""), source.name, row.line)
