"""Reading a taxonomy file of any format."""

import gc
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kgtax.choices import Repeats, choose
from kgtax.errors import InputError
from kgtax.formats.rdf_reading import SYNTAX_BY_EXTENSION, Graph, check_base, read_rdf
from kgtax.formats.reading import StrPath, sources_in
from kgtax.formats.table_reading import TABLE_FORMATS
from kgtax.taxonomy.indexing import index_graph
from kgtax.taxonomy.label_language import checked_tag
from kgtax.taxonomy.model import Taxonomy
from kgtax.taxonomy.tables.to_skos import read_table_as_skos

log = logging.getLogger(__name__)

TAXONOMY_FORMATS = {**SYNTAX_BY_EXTENSION, "json": "jsonld", **TABLE_FORMATS, "txt": "txt"}


def read_taxonomy(
    path: StrPath,
    *,
    lang: str | None = None,
    doc_lang: str | None = None,
    scheme: str | None = None,
    base: str | None = None,
    encoding: str = "utf-8",
    format: str | None = None,
    repeats: str = Repeats.AUTO,
) -> Taxonomy:
    """Reads SKOS or a table.

    Without `lang`, the labels are those in `doc_lang`, or else in English, or else in the fullest language.
    """
    lang, doc_lang = lang and checked_tag(lang, "--lang"), doc_lang and checked_tag(doc_lang, "--doc-lang")
    base = base and check_base(base, "--base")
    name = Path(path).name
    with _without_garbage_collection():
        graph = _read_graph(path, format, base, encoding, lang, choose(Repeats, repeats))
        if not graph.quads:
            raise InputError("holds no statements", path)
        return index_graph(graph, name, lang, doc_lang, scheme)


def as_taxonomy(source: Taxonomy | StrPath) -> Taxonomy:
    return source if isinstance(source, Taxonomy) else read_taxonomy(source)


def require_concepts(taxonomy: Taxonomy) -> None:
    if not any(concept.labelled for concept in taxonomy.concepts):
        raise InputError("has no current SKOS concepts with labels", taxonomy.name)


def announce_language(taxonomy: Taxonomy) -> None:
    """Tells the user which labels were chosen for them."""
    if len(taxonomy.languages) > 1 or taxonomy.lang not in ("en", None):
        others = f" (--lang chooses from {', '.join(taxonomy.languages)})" if len(taxonomy.languages) > 1 else ""
        log.info("%s: using the labels in %r%s.", taxonomy.name, taxonomy.lang or "no language", others)


def _read_graph(
    path: StrPath, format: str | None, base: str | None, encoding: str, lang: str | None, repeats: Repeats
) -> Graph:
    is_archive = str(path).lower().endswith(".zip")
    graphs: list[Graph] = []
    tables: dict[str, Graph | InputError] = {}
    for source in sources_in(path, encoding):
        kind = TAXONOMY_FORMATS.get((format or source.suffix[1:]).lower())
        if kind in SYNTAX_BY_EXTENSION:
            graphs.append(read_rdf(source, kind, base))
        elif kind and not (is_archive and Path(source.name).name.lower().startswith(("readme", "licen"))):
            try:
                tables[source.name] = read_table_as_skos(source, kind, base, lang, repeats)
            except InputError as error:
                tables[source.name] = error  # It matters only if the archive has nothing better.
        elif not is_archive:
            known = ", ".join(dict.fromkeys(TAXONOMY_FORMATS.values()))
            cause = f"unknown format {format!r}" if format else "its extension names no taxonomy format"
            raise InputError(f"{cause}; --taxonomy-format takes {known}", source.name)
    if graphs:
        prefixes = {prefix: iri for graph in graphs for prefix, iri in graph.prefixes.items()}
        return Graph(sum((graph.quads for graph in graphs), ()), prefixes)
    if len(tables) != 1:
        raise InputError(f"holds {len(tables)} tables and no RDF; unpack the one that is the taxonomy", path)
    if isinstance(table := tables.popitem()[1], InputError):
        raise table
    return table


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Reading makes millions of objects that all stay alive; scanning them would double the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
