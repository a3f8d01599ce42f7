"""Reading and changing annotations. Each change is one transaction, and doing it twice does no harm."""

import json
import threading
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyoxigraph
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat

from kgtax.errors import InputError, first_line
from kgtax.export.web_annotations import ANNOTATION_PREFIXES
from kgtax.formats.rdf_reading import SYNTAX_BY_EXTENSION, SYNTAXES, read_rdf
from kgtax.formats.reading import sources_in
from kgtax.formats.terms import ITSRDF, OA
from kgtax.store import graphs
from kgtax.store.graphs import ANNOTATION, BODY, DECISION, IDENTIFIER, REJECTED, SHARED, SUBJECT, TARGET, TEXT

_CONFIDENCE = NamedNode(ITSRDF + "taConfidence")
_PARTS = (TARGET, NamedNode(OA + "hasSelector"))
_OPENING_LENGTH = 200


class Records:
    def __init__(self, store: pyoxigraph.Store) -> None:
        self._store, self._writing = store, threading.Lock()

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
            annotations += quad.predicate in (BODY, REJECTED) and _text(quad.subject).startswith((ANNOTATION, DECISION))
            if quad.predicate == IDENTIFIER:
                documents.add(quad.subject)
            if _text(quad.subject).startswith(DECISION):
                decided.append(quad)
        if not annotations:
            raise InputError("holds no annotations that kgtax wrote", name)
        with self._writing:
            if not in_bulk:
                self._merge(project, list(_statements_in(path, name)), replacing=True)
                return annotations
            machine, waiting = graphs.machine_graph(project), iter(documents)
            while some := list(islice(waiting, 1000)):
                self._change([quad for document in some for quad in self._annotations(machine, document)], [])
            others = (quad for quad in _statements_in(path, name) if not _text(quad.subject).startswith(DECISION))
            self._store.bulk_extend(self._placed(project, others))
            self._merge(project, decided, replacing=False)
        return annotations

    def _merge(self, project: str, quads: list[Quad], replacing: bool, gone: Iterable[Quad] = ()) -> None:
        machine, decisions = graphs.machine_graph(project), graphs.decision_graph(project)
        removed, added = list(gone), list(self._placed(project, quads))
        targets = {quad.subject: quad.object for quad in quads if quad.predicate == TARGET}
        for quad in quads:
            if quad.predicate == IDENTIFIER and replacing:
                removed += self._annotations(machine, quad.subject)
            elif quad.predicate == TEXT:
                removed += self._store.quads_for_pattern(quad.subject, TEXT, None, SHARED)
            elif quad.predicate in (BODY, REJECTED) and _text(quad.subject).startswith(DECISION):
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
                if not any(self._about(graphs.decision_node(_text(subject), _text(value)), decisions)):
                    yield Quad(subject, predicate, value, machine)
            else:
                name = _text(subject)
                graph = machine if name.startswith(ANNOTATION) else decisions if name.startswith(DECISION) else SHARED
                yield Quad(subject, predicate, value, graph)

    def _about(self, subject: Any, graph: NamedNode) -> Iterator[Quad]:
        return self._store.quads_for_pattern(subject, None, None, graph)

    def _annotations(self, graph: NamedNode, document: Any) -> list[Quad]:
        """All that the graph says of the document."""
        found = list(self._about(document, graph))
        for link in self._store.quads_for_pattern(None, TARGET, document, graph):
            found += self._about(link.subject, graph)
        for quad in found:
            if quad.predicate in _PARTS and _text(quad.object).startswith(f"{_text(quad.subject)}:"):
                found += self._about(quad.object, graph)
        return found

    def _decision(self, graph: NamedNode, document: NamedNode, concept: NamedNode) -> list[Quad]:
        return [
            *self._about(graphs.decision_node(document.value, concept.value), graph),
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
                removed += [quad for graph in emptied for quad in self._annotations(graph, document)]
                if all(link.graph_name in emptied for link in self._store.quads_for_pattern(None, TARGET, document)):
                    removed += self._about(document, SHARED)
            self._change(removed, [])
        return sum(quad.predicate in (BODY, REJECTED) for quad in removed)

    def with_id(self, id: str) -> list[str]:
        return sorted(
            _text(quad.subject) for quad in self._store.quads_for_pattern(None, IDENTIFIER, Literal(id), SHARED)
        )

    def describe(self, project: str, documents: list[str], whole_text: bool) -> list[dict[str, Any]]:
        rows = []
        for document in map(NamedNode, documents):
            about = {quad.predicate: _text(quad.object) for quad in self._about(document, SHARED)}
            nodes: dict[Any, dict[Any, str]] = {}
            for graph in (graphs.machine_graph(project), graphs.decision_graph(project)):
                for quad in self._annotations(graph, document):
                    nodes.setdefault(quad.subject, {})[quad.predicate] = _text(quad.object)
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
                about = [(quad.predicate, _text(quad.object)) for quad in self._about(link.subject, graph)]
                document = next((v for p, v in about if p == TARGET and not v.startswith(ANNOTATION)), None)
                if document and all(_score(value) >= least for predicate, value in about if predicate == _CONFIDENCE):
                    refusal = graphs.decision_node(document, _text(link.object))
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
            for document in sorted({_text(quad.subject) for quad in filed}):
                for row in self.describe(project, [document], whole_text=True):
                    if row["text"]:
                        record = {"id": row["id"] or document, "text": row["text"], "labels": row["accepted"]}
                        print(json.dumps(record, ensure_ascii=False), file=file)

    def projects(self) -> list[str]:
        names = (graph.value.removeprefix(graphs.GRAPH).partition(":") for graph in self._store.named_graphs())
        return sorted({project for kind, _, project in names if kind in ("machine", "decisions")})


def _text(term: Any) -> str:
    return str(getattr(term, "value", ""))


def _score(text: str) -> float:
    try:
        return min(1.0, max(0.0, float(text)))
    except ValueError:
        return 0.0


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
