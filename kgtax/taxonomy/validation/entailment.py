"""What a file's own extensions of SKOS entail, spelt out so that plain SHACL sees it."""

from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Quad

from kgtax.formats.terms import OWL, SKOS, TYPE, resource
from kgtax.taxonomy.skos import LABEL_PROPERTIES, Skos

_EXTENSIBLE = (
    *("broader", "narrower", "related", "broaderTransitive", "narrowerTransitive", "semanticRelation"),
    *("exactMatch", "closeMatch", "broadMatch", "narrowMatch", "relatedMatch", "mappingRelation"),
    *("inScheme", "topConceptOf", "hasTopConcept", "member", "notation", "definition", "scopeNote", "note"),
)


def entailed(skos: Skos) -> Iterator[Quad]:
    """Statements from sub-properties, SKOS-XL labels, untyped concepts and publishers' marks of retirement."""
    for name in _EXTENSIBLE:
        general = NamedNode(SKOS + name)
        for special in skos.property_family(general.value):
            if not special.startswith(SKOS):
                yield from (Quad(q.subject, general, q.object) for q in skos.by_property.get(special, ()))
    for iri in LABEL_PROPERTIES:
        plain = NamedNode(iri)
        yield from (Quad(q.subject, plain, label) for q, label in skos.label_statements(iri) if q.predicate != plain)
    yield from missing_types(skos)
    for key in skos.retired & skos.concepts:
        yield Quad(resource(key), NamedNode(OWL + "deprecated"), Literal(True))


def missing_types(skos: Skos) -> Iterator[Quad]:
    for key in sorted(skos.concepts - skos.by_class.get(SKOS + "Concept", set())):
        yield Quad(resource(key), TYPE, NamedNode(SKOS + "Concept"))
