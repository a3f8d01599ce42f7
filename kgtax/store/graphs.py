"""The store's named graphs, and how a person's decision is written in them. This is format 1."""

from collections.abc import Iterator
from datetime import UTC, datetime

from pyoxigraph import Literal, NamedNode, Quad

from kgtax.cache import digest
from kgtax.formats.terms import DCTERMS, KGTAX, OA, TYPE, XSD

GRAPH = KGTAX + "graph:"
# The default graph is a union that keeps duplicates, so what several projects may say has one graph.
SHARED = NamedNode(GRAPH + "documents")
ANNOTATION, DECISION = KGTAX + "annotation:", KGTAX + "decision:"

TARGET, BODY, SUBJECT = NamedNode(OA + "hasTarget"), NamedNode(OA + "hasBody"), NamedNode(DCTERMS + "subject")
IDENTIFIER, TEXT = NamedNode(DCTERMS + "identifier"), NamedNode(KGTAX + "text")
REJECTED = NamedNode(KGTAX + "rejectedConcept")


def machine_graph(project: str) -> NamedNode:
    return NamedNode(f"{GRAPH}machine:{project}")


def decision_graph(project: str) -> NamedNode:
    return NamedNode(f"{GRAPH}decisions:{project}")


def taxonomy_graph(project: str) -> NamedNode:
    return NamedNode(f"{GRAPH}taxonomy:{project}")


def decision_node(document: str, concept: str) -> NamedNode:
    return NamedNode(DECISION + digest(document, concept))


def decision_statements(document: str, concept: str, accepted: bool) -> Iterator[Quad]:
    """A rejection has no oa:hasBody, or queries for a concept's documents would find it."""
    node, now = decision_node(document, concept), datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    yield Quad(node, TYPE, NamedNode(OA + "Annotation"))
    yield Quad(node, NamedNode(OA + "motivatedBy"), NamedNode(OA + ("classifying" if accepted else "assessing")))
    yield Quad(node, TARGET, NamedNode(document))
    yield Quad(node, BODY if accepted else REJECTED, NamedNode(concept))
    yield Quad(node, NamedNode(DCTERMS + "created"), Literal(now, datatype=NamedNode(XSD + "dateTime")))
