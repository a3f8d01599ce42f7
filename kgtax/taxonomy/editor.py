"""A graph being edited, with a record of each change."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pyoxigraph import DefaultGraph, Literal, NamedNode, Quad

from kgtax.formats.rdf_reading import Graph
from kgtax.formats.terms import key_of, resource, shortened
from kgtax.languages import standard_case
from kgtax.taxonomy.skos import Skos

QuadsByLink = dict[tuple[str, str], list[Quad]]


@dataclass(frozen=True)
class Change:
    reason: str
    action: str
    """'added' or 'removed'."""
    statement: Quad

    def __str__(self) -> str:
        return f"{self.reason}: {self.action} {' '.join(map(_shown, self.statement.triple))}"


def _shown(term: Any) -> str:
    if isinstance(term, Literal) and term.language:
        return f"{Literal(term.value)}@{standard_case(term.language)}"
    return shortened(term.value) if isinstance(term, NamedNode) and shortened(term.value) != term.value else str(term)


class Editor:
    def __init__(self, graph: Graph) -> None:
        self._prefixes = graph.prefixes
        self._quads = dict.fromkeys(graph.quads)
        graph_names = Counter(quad.graph_name for quad in self._quads)
        self._graph_names = [name for name, _ in graph_names.most_common()] or [DefaultGraph()]
        self.changes: list[Change] = []
        self.skos, self._changes_seen = Skos(self._quads), 0

    def refresh(self) -> None:
        """Makes `skos` show the changes so far."""
        if self._changes_seen < len(self.changes):
            self.skos, self._changes_seen = Skos(self._quads), len(self.changes)

    def graph(self) -> Graph:
        return Graph(tuple(self._quads), self._prefixes)

    def add(self, reason: str, subject: str, predicate: str, value: str | Literal) -> None:
        """Adds the statement to the fullest graph, unless some graph has it."""
        terms = (resource(subject), NamedNode(predicate), resource(value) if isinstance(value, str) else value)
        candidates = [Quad(*terms, name) for name in self._graph_names]
        if not any(quad in self._quads for quad in candidates):
            self._quads[candidates[0]] = None
            self.changes.append(Change(reason, "added", candidates[0]))

    def remove(self, reason: str, quads: Iterable[Quad]) -> None:
        for quad in quads:
            if quad in self._quads:
                del self._quads[quad]
                self.changes.append(Change(reason, "removed", quad))

    def stating(self, forward: Iterable[str], backward: Iterable[str] = ()) -> QuadsByLink:
        """The statements behind each link, by any of the properties or, turned round, of their inverses."""
        stated = defaultdict(list)
        for properties, step in ((forward, 1), (backward, -1)):
            for quad in (quad for iri in properties for quad in self.skos.using(iri)):
                source, target = (key_of(quad.subject), key_of(quad.object))[::step]
                if source and target:
                    stated[source, target].append(quad)
        return dict(sorted(stated.items()))
