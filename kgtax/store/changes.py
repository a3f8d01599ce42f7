"""Changing annotations and decisions. Each change is one transaction, and doing it twice does no harm."""

import threading
from collections.abc import Iterable, Iterator
from itertools import batched
from typing import Any

import pyoxigraph
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat

from kgtax.errors import InputError, first_line
from kgtax.formats.rdf_reading import SYNTAX_BY_EXTENSION, SYNTAXES, read_rdf
from kgtax.formats.reading import sources_in
from kgtax.store import graphs
from kgtax.store.graphs import ANNOTATION, BODY, DECISION, IDENTIFIER, REJECTED, SHARED, SUBJECT, TARGET, TEXT
from kgtax.store.records import Records, value_of


class Changes:
    def __init__(self, store: pyoxigraph.Store) -> None:
        self._store, self._records, self._writing = store, Records(store), threading.Lock()

    def write(self, project: str, statements: str) -> None:
        """`statements` are N-Triples. A document's earlier machine annotations go, if it is given with its id."""
        quads = list(pyoxigraph.parse(statements, RdfFormat.N_TRIPLES))
        with self._writing:
            self._merge(project, quads, replacing=True)

    def decide(self, project: str, statements: str, withdrawn: list[list[str]]) -> None:
        quads, decisions = list(pyoxigraph.parse(statements, RdfFormat.N_TRIPLES)), graphs.decision_graph(project)
        with self._writing:
            gone = [quad for pair in withdrawn for quad in self._decision(decisions, *map(NamedNode, pair))]
            self._merge(project, quads, replacing=False, gone=gone)

    def load(self, project: str, path: str, name: str, in_bulk: bool) -> int:
        """Adds what `kgtax annotate` or `export` wrote. In bulk it takes flat memory, but is not one transaction."""
        documents: set[Any] = set()
        annotations, decided = 0, []
        for quad in _statements_in(path, name):
            annotations += quad.predicate in (BODY, REJECTED) and value_of(quad.subject).startswith(
                (ANNOTATION, DECISION)
            )
            if quad.predicate == IDENTIFIER:
                documents.add(quad.subject)
            if value_of(quad.subject).startswith(DECISION):
                decided.append(quad)
        if not annotations:
            raise InputError("holds no annotations that kgtax wrote", name)
        with self._writing:
            if not in_bulk:
                self._merge(project, list(_statements_in(path, name)), replacing=True)
                return annotations
            machine = graphs.machine_graph(project)
            for some in batched(documents, 1000, strict=False):
                self._change([quad for document in some for quad in self._records.annotations(machine, document)], [])
            others = (quad for quad in _statements_in(path, name) if not value_of(quad.subject).startswith(DECISION))
            self._store.bulk_extend(self._placed(project, others))
            self._merge(project, decided, replacing=False)
            # A bulk load leaves many overlapping files, and every later write would search each of them.
            self._store.optimize()
        return annotations

    def _merge(self, project: str, quads: list[Quad], replacing: bool, gone: Iterable[Quad] = ()) -> None:
        machine, decisions = graphs.machine_graph(project), graphs.decision_graph(project)
        removed, added = list(gone), list(self._placed(project, quads))
        targets = {quad.subject: quad.object for quad in quads if quad.predicate == TARGET}
        for quad in quads:
            if quad.predicate == IDENTIFIER and replacing:
                removed += self._records.annotations(machine, quad.subject)
            elif quad.predicate == TEXT:
                removed += self._store.quads_for_pattern(quad.subject, TEXT, None, SHARED)
            elif quad.predicate in (BODY, REJECTED) and value_of(quad.subject).startswith(DECISION):
                if not isinstance(document := targets.get(quad.subject), NamedNode) or not isinstance(
                    quad.object, NamedNode
                ):
                    raise InputError(f"the decision {quad.subject} lacks its document or concept")
                overruled = Quad(document, SUBJECT, quad.object, machine)
                removed += [*self._decision(decisions, document, quad.object), overruled]
                added += [Quad(document, SUBJECT, quad.object, decisions)] if quad.predicate == BODY else []
        overruled_now = {quad for quad in removed if quad.predicate == SUBJECT and quad not in self._store}
        self._change(removed, [q for q in added if q.graph_name != machine or q not in overruled_now])

    def _placed(self, project: str, quads: Iterable[Quad]) -> Iterator[Quad]:
        machine, decisions = graphs.machine_graph(project), graphs.decision_graph(project)
        for quad in quads:
            subject, predicate, value = quad.subject, quad.predicate, quad.object
            if predicate == SUBJECT:
                # What a person has decided, a threshold does not.
                if not any(self._records.about(graphs.decision_node(value_of(subject), value_of(value)), decisions)):
                    yield Quad(subject, predicate, value, machine)
            else:
                name = value_of(subject)
                graph = machine if name.startswith(ANNOTATION) else decisions if name.startswith(DECISION) else SHARED
                yield Quad(subject, predicate, value, graph)

    def _decision(self, graph: NamedNode, document: NamedNode, concept: NamedNode) -> list[Quad]:
        return [
            *self._records.about(graphs.decision_node(document.value, concept.value), graph),
            Quad(document, SUBJECT, concept, graph),
        ]

    def _change(self, removed: Iterable[Quad], added: Iterable[Quad]) -> None:
        """Only an update is one transaction. Terms print with their escapes, so no text can end its literal."""
        new = set(added)
        operations = {"DELETE": set(removed) - new, "INSERT": new}
        parts = []
        for verb, quads in operations.items():
            blocks = [
                f"GRAPH {graph} {{ {' . '.join(str(quad.triple) for quad in quads if quad.graph_name == graph)} }}"
                for graph in {quad.graph_name for quad in quads}
            ]
            parts.append(f"{verb} DATA {{ {' '.join(blocks)} }}")
        self._store.update(" ; ".join(parts))

    def delete(self, project: str, documents: list[str], decisions_too: bool) -> int:
        """A document's id and text go once no annotation of any project is left on it."""
        emptied = [graphs.machine_graph(project), *([graphs.decision_graph(project)] if decisions_too else [])]
        with self._writing:
            removed: list[Quad] = []
            for document in map(NamedNode, documents):
                removed += [quad for graph in emptied for quad in self._records.annotations(graph, document)]
                if all(link.graph_name in emptied for link in self._store.quads_for_pattern(None, TARGET, document)):
                    removed += self._records.about(document, SHARED)
            self._change(removed, [])
        return sum(quad.predicate in (BODY, REJECTED) for quad in removed)


def _statements_in(path: str, name: str) -> Iterator[Quad]:
    for source in sources_in(path):
        if (syntax := SYNTAX_BY_EXTENSION.get(source.suffix[1:])) is None:
            raise InputError("annotations are loaded from RDF; write them with -o annotations.ttl", name)
        try:
            # XML is read whole, because its entities must be checked first.
            quads = (
                read_rdf(source, syntax).quads
                if syntax == "rdfxml"
                else pyoxigraph.parse(source.stream, SYNTAXES[syntax])
            )
            for quad in quads:
                if not isinstance(quad.subject, NamedNode) or not isinstance(quad.object, NamedNode | Literal):
                    raise InputError("has blank nodes, so kgtax did not write it", name)
                yield quad
        except SyntaxError as error:
            raise InputError(f"not valid {SYNTAXES[syntax].name}: {first_line(error)}", name, error.lineno) from None
        except InputError as error:
            raise InputError(error.cause, name, error.line) from None
