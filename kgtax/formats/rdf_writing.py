"""Writing RDF in a fixed order, so that two versions of a file diff well."""

import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, TYPE_CHECKING

import pyoxigraph
from pyoxigraph import DefaultGraph, Quad

from kgtax.errors import InputError
from kgtax.formats.blank_nodes import with_stable_blank_nodes
from kgtax.formats.rdf_reading import SYNTAXES, Graph
from kgtax.formats.terms import PREFIXES, TYPE
from kgtax.languages import standard_case

if TYPE_CHECKING:
    import rdflib

log = logging.getLogger(__name__)

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Oxigraph lower-cases language tags. It escapes every quote in a literal, so these find only real tags.
_TAGS = {
    "rdfxml": re.compile(r'(xml:lang=")([a-z]+-[a-z0-9-]+)'),
    "jsonld": re.compile(r'("@language":")([a-z]+-[a-z0-9-]+)'),
}
_TURTLE_TAG = re.compile(r'("(?:[^"\\]++|\\.)*+"@?)((?<=@)[a-z]+(?:-[a-z0-9]+)+)?')
_WITH_NAMED_GRAPHS = ("nquads", "trig", "jsonld")


def write_graph(graph: Graph, syntax: str, output: IO[bytes]) -> None:
    quads: Iterable[Quad] = graph.quads
    if syntax not in _WITH_NAMED_GRAPHS and any(quad.graph_name != DefaultGraph() for quad in quads):
        log.info("%s has no named graphs, so they are merged. TriG keeps them.", SYNTAXES[syntax].name)
        quads = (Quad(quad.subject, quad.predicate, quad.object) for quad in quads)
    ordered = sorted(with_stable_blank_nodes(list(dict.fromkeys(quads))), key=_position)
    if syntax == "rdfxml":
        _check_fits_xml(ordered)
    written = pyoxigraph.serialize(ordered, format=SYNTAXES[syntax], prefixes=_used_prefixes(graph, syntax))
    assert written is not None
    text = _TAGS.get(syntax, _TURTLE_TAG).sub(_in_standard_case, written.decode())
    if syntax == "jsonld":
        text = json.dumps(json.loads(text), indent=1, ensure_ascii=False)
    elif syntax in ("turtle", "trig", "n3"):
        text = text.replace(" .\n", " .\n\n").replace(" .\n\n@prefix", " .\n@prefix")
    output.write(text.rstrip("\n").encode() + b"\n")


def write_stream(quads: Iterator[Quad], syntax: str, prefixes: Mapping[str, str], output: IO[bytes]) -> None:
    """Writes statements as they come, in flat memory."""
    pyoxigraph.serialize(quads, output, SYNTAXES[syntax], prefixes=dict(prefixes))


def to_rdflib(quads: Iterable[Quad]) -> rdflib.Graph:
    import rdflib

    graph = rdflib.Graph()
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    return graph.parse(data=as_ntriples(quads), format="nt")


def as_ntriples(quads: Iterable[Quad]) -> bytes:
    return pyoxigraph.serialize((quad.triple for quad in quads), format=SYNTAXES["ntriples"]) or b""


def _in_standard_case(found: re.Match[str]) -> str:
    return found[1] + standard_case(found[2]) if found[2] else found[0]


def _position(quad: Quad) -> tuple[str, str, bool, str, str]:
    predicate = quad.predicate
    return str(quad.graph_name), str(quad.subject), predicate != TYPE, str(predicate), str(quad.object)


def _used_prefixes(graph: Graph, syntax: str) -> dict[str, str]:
    if syntax == "jsonld":
        return {}
    # Each syntax has its own rules for a prefix's name; these names suit all.
    own = {p: iri for p, iri in graph.prefixes.items() if re.fullmatch(r"(?!xml)[A-Za-z][A-Za-z0-9_-]*", p)}
    own = {prefix: iri for prefix, iri in own.items() if PREFIXES.get(prefix, iri) == iri}
    offered = {prefix: iri for prefix, iri in PREFIXES.items() if iri not in own.values()} | own
    statements = as_ntriples(graph.quads)
    return {prefix: iri for prefix, iri in sorted(offered.items()) if f"<{iri}".encode() in statements}


def _check_fits_xml(quads: list[Quad]) -> None:
    for quad in quads:
        if found := NOT_IN_XML.search(getattr(quad.object, "value", "")):
            cause = f"the control character U+{ord(found[0]):04X} in {quad.predicate} of {quad.subject}"
            raise InputError(f"RDF/XML cannot hold {cause}; write Turtle instead")
    for predicate in {quad.predicate for quad in quads}:
        if not re.search(r"[^\W\d][\w.-]*\Z", predicate.value):
            raise InputError(f"RDF/XML cannot hold a property named {predicate}; write Turtle instead")
