"""Reading annotations and decisions."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyoxigraph
from pyoxigraph import Literal, NamedNode, Quad

from kgtax.export.web_annotations import ANNOTATION_PREFIXES
from kgtax.formats.rdf_reading import SYNTAXES
from kgtax.formats.terms import ITSRDF, OA
from kgtax.store import graphs
from kgtax.store.graphs import ANNOTATION, BODY, DECISION, IDENTIFIER, REJECTED, SHARED, SUBJECT, TARGET, TEXT

_CONFIDENCE = NamedNode(ITSRDF + "taConfidence")
_PARTS = (TARGET, NamedNode(OA + "hasSelector"))
_OPENING_LENGTH = 200


class Records:
    def __init__(self, store: pyoxigraph.Store) -> None:
        self._store = store

    def about(self, subject: Any, graph: NamedNode) -> Iterator[Quad]:
        return self._store.quads_for_pattern(subject, None, None, graph)

    def annotations(self, graph: NamedNode, document: Any) -> list[Quad]:
        """All that the graph says of the document."""
        found = list(self.about(document, graph))
        for link in self._store.quads_for_pattern(None, TARGET, document, graph):
            found += self.about(link.subject, graph)
        for quad in found:
            if quad.predicate in _PARTS and value_of(quad.object).startswith(f"{value_of(quad.subject)}:"):
                found += self.about(quad.object, graph)
        return found

    def with_id(self, id: str) -> list[str]:
        return sorted(
            value_of(quad.subject) for quad in self._store.quads_for_pattern(None, IDENTIFIER, Literal(id), SHARED)
        )

    def describe(self, project: str, documents: list[str], whole_text: bool) -> list[dict[str, Any]]:
        rows = []
        for document in map(NamedNode, documents):
            about = {quad.predicate: value_of(quad.object) for quad in self.about(document, SHARED)}
            nodes: dict[Any, dict[Any, str]] = {}
            for graph in (graphs.machine_graph(project), graphs.decision_graph(project)):
                for quad in self.annotations(graph, document):
                    nodes.setdefault(quad.subject, {})[quad.predicate] = value_of(quad.object)
            machine = [(_score(n[_CONFIDENCE]), n[BODY]) for n in nodes.values() if BODY in n and _CONFIDENCE in n]
            decided = [values for node, values in nodes.items() if node.value.startswith(DECISION)]
            if about or nodes:
                rows.append(
                    {
                        "document": document.value,
                        "id": about.get(IDENTIFIER),
                        "text": about[TEXT][: None if whole_text else _OPENING_LENGTH] if TEXT in about else None,
                        "concepts": [{"uri": uri, "score": score} for score, uri in sorted(machine, reverse=True)],
                        "accepted": sorted(values[BODY] for values in decided if BODY in values),
                        "rejected": sorted(values[REJECTED] for values in decided if REJECTED in values),
                    }
                )
        return rows

    def documents(self, project: str, concepts: list[str] | None, least: float, offset: int, limit: int) -> list[str]:
        """Those that a person filed under the concepts, then those that the machine did and nobody rejected."""
        decisions, seen = graphs.decision_graph(project), dict[str, None]()
        for graph in (decisions, graphs.machine_graph(project)):
            bodies = [None] if concepts is None else map(NamedNode, concepts)
            for link in chain.from_iterable(self._store.quads_for_pattern(None, BODY, b, graph) for b in bodies):
                about = [(quad.predicate, value_of(quad.object)) for quad in self.about(link.subject, graph)]
                document = next((v for p, v in about if p == TARGET and not v.startswith(ANNOTATION)), None)
                if document and all(_score(value) >= least for predicate, value in about if predicate == _CONFIDENCE):
                    refusal = graphs.decision_node(document, value_of(link.object))
                    if not any(self._store.quads_for_pattern(refusal, REJECTED, None, decisions)):
                        seen[document] = None
                if len(seen) >= offset + limit:
                    return list(seen)[offset:]
        return list(seen)[offset:]

    def export(self, project: str, syntax: str, path: str) -> None:
        own = (graphs.machine_graph(project), graphs.decision_graph(project))

        def is_its_own(quad: Quad) -> bool:
            links = [link.graph_name for link in self._store.quads_for_pattern(None, TARGET, quad.subject)]
            return not links or any(graph in own for graph in links)

        shared = filter(is_its_own, self._store.quads_for_pattern(None, None, None, SHARED))
        quads = chain(shared, *(self._store.quads_for_pattern(None, None, None, graph) for graph in own))
        prefixes = {} if syntax == "jsonld" else ANNOTATION_PREFIXES
        pyoxigraph.serialize((quad.triple for quad in quads), path, SYNTAXES[syntax], prefixes=prefixes)

    def corpus(self, project: str, path: str) -> None:
        """The documents with accepted concepts, as JSON Lines for `kgtax train`."""
        filed = self._store.quads_for_pattern(None, SUBJECT, None, graphs.decision_graph(project))
        with Path(path).open("w", encoding="utf-8") as file:
            for document in sorted({value_of(quad.subject) for quad in filed}):
                for row in self.describe(project, [document], whole_text=True):
                    if row["text"]:
                        record = {"id": row["id"] or document, "text": row["text"], "labels": row["accepted"]}
                        print(json.dumps(record, ensure_ascii=False), file=file)

    def projects(self) -> list[str]:
        names = (graph.value.removeprefix(graphs.GRAPH).partition(":") for graph in self._store.named_graphs())
        return sorted({project for kind, _, project in names if kind in ("machine", "decisions")})


def value_of(term: Any) -> str:
    return str(getattr(term, "value", ""))


def _score(text: str) -> float:
    try:
        return min(1.0, max(0.0, float(text)))
    except ValueError:
        return 0.0
