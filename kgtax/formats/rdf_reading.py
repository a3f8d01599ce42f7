"""Parsing RDF with Oxigraph: never over the network, and with each literal's lexical form kept."""

import codecs
import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pyoxigraph
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat

from kgtax import limits
from kgtax.errors import InputError
from kgtax.formats.reading import LineFeeder, Source
from kgtax.formats.terms import KGTAX, escaped_iri, is_valid_iri
from kgtax.formats.xml_guard import checked_xml

log = logging.getLogger(__name__)

DEFAULT_BASE = KGTAX + "local/"
SYNTAXES = {
    "turtle": RdfFormat.TURTLE,
    "rdfxml": RdfFormat.RDF_XML,
    "ntriples": RdfFormat.N_TRIPLES,
    "nquads": RdfFormat.N_QUADS,
    "trig": RdfFormat.TRIG,
    "n3": RdfFormat.N3,
    "jsonld": RdfFormat.JSON_LD,
}
SYNTAX_BY_EXTENSION = {
    **{name: name for name in SYNTAXES},
    "ttl": "turtle",
    "rdf": "rdfxml",
    "xml": "rdfxml",
    "owl": "rdfxml",
    "skos": "rdfxml",
    "nt": "ntriples",
    "nq": "nquads",
    "json-ld": "jsonld",
}
_TURTLE_START = re.compile(rb"\s*(#|@prefix|@base|prefix\s|base\s|<https?://)", re.IGNORECASE)
_POSITION = re.compile(r"^Parser error (at|between) line .*?: ")


@dataclass(frozen=True)
class Graph:
    """Statements as the user wrote them, in the file's order."""

    quads: tuple[Quad, ...]
    prefixes: Mapping[str, str] = field(default_factory=dict)


def check_base(base: str, option: str) -> str:
    if not is_valid_iri(base):
        raise InputError(f"{option} must be an absolute IRI, such as https://example.org/id/, not {base!r}")
    return base


def read_rdf(source: Source, syntax: str, base: str | None = None) -> Graph:
    content = source.read(limits.FILE_BYTES, "its size").removeprefix(codecs.BOM_UTF8)
    # .rdf, .owl and .skos name the content as often as the syntax.
    if syntax == "rdfxml" and _TURTLE_START.match(content):
        syntax = "turtle"
    content = checked_xml(content, source.name) if syntax == "rdfxml" else source.decode(content).encode()
    options: dict[str, Any] = {
        "format": SYNTAXES[syntax],
        "base_iri": check_base(base or DEFAULT_BASE, "--base"),
        "rename_blank_nodes": True,
    }
    try:
        parser = pyoxigraph.parse(content, **options)
        return Graph(tuple(parser), parser.prefixes)
    except SyntaxError as error:
        complaint = _POSITION.sub("", error.msg)
    # Published files often have IRIs or language tags that are invalid but whose meaning is plain.
    lines = LineFeeder(iter(content.splitlines(keepends=True)))
    try:
        parser = pyoxigraph.parse(lines, lenient=True, **options)  # type: ignore[arg-type]
        quads = tuple(Quad(*map(_mended, quad)) for quad in parser)
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None) or lines.line
        raise InputError(_explained(getattr(error, "msg", str(error)), syntax), source.name, line) from None
    log.warning("%s: mended invalid IRIs or language tags (%s).", source.name, complaint)
    return Graph(quads, parser.prefixes)


def _mended(term: Any) -> Any:
    if isinstance(term, NamedNode):
        iri = escaped_iri(term.value.strip())
        if not is_valid_iri(iri):
            raise ValueError(f"{term} is not an absolute IRI")
        return NamedNode(iri)
    if isinstance(term, Literal) and term.language is not None:
        tag = term.language.strip().replace("_", "-")
        return Literal(term.value, language=tag or None)
    return term


def _explained(message: str, syntax: str) -> str:
    if "LoadDocumentCallback" in message:
        return (
            "its @context is a remote address, and kgtax never fetches one; download the context and "
            "put its content in place of the address, or get the vocabulary as Turtle or RDF/XML"
        )
    return f"not valid {SYNTAXES[syntax].name}: {_POSITION.sub('', message)}"
