"""The store as the server sees it: in terms of taxonomies, results and decisions."""

import hashlib
import logging
import secrets
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad

from kgtax.classify.results import Result
from kgtax.documents.document import Document
from kgtax.export.web_annotations import AnnotationGraph
from kgtax.formats.blank_nodes import with_stable_blank_nodes
from kgtax.formats.rdf_writing import as_ntriples
from kgtax.formats.terms import SKOS, key_of, public_iri
from kgtax.store import graphs
from kgtax.store.supervisor import Classify, Supervisor
from kgtax.taxonomy.model import Taxonomy

log = logging.getLogger(__name__)


class AnnotationStore:
    """Without a folder it is temporary, and holds only the taxonomies."""

    def __init__(self, folder: str | None, classify: Classify, doc_base: str | None = None) -> None:
        self.is_kept, self.doc_base = folder is not None, doc_base
        self._scratch = tempfile.TemporaryDirectory(prefix="kgtax-", ignore_cleanup_errors=True)
        self._supervisor = Supervisor(folder or str(self.scratch_path()), classify)
        self.call = self._supervisor.call

    def scratch_path(self) -> Path:
        return Path(self._scratch.name, secrets.token_hex(8))

    def close(self) -> None:
        self._supervisor.close()
        self._scratch.cleanup()

    def hold_taxonomies(self, taxonomies: Mapping[str, Taxonomy]) -> None:
        """Projects with one vocabulary share the first one's graph, or every query would find it twice."""
        wanted: dict[str, tuple[str, str]] = {}
        for project, taxonomy in taxonomies.items():
            content = b"".join(sorted(as_ntriples(_queryable(taxonomy)).splitlines(keepends=True)))
            if (key := hashlib.sha256(content).hexdigest()) not in [known for known, _ in wanted.values()]:
                (path := self.scratch_path()).write_bytes(content)
                wanted[graphs.taxonomy_graph(project).value] = key, str(path)
        self.call("hold_taxonomies", wanted=wanted)
        for _, written in wanted.values():
            Path(written).unlink()
        for project in set(self.call("projects")) - taxonomies.keys():
            log.warning(
                "The store has annotations of the project %r; serve it as %s=SOURCE to edit them.", project, project
            )

    def write(self, project: str, results: Sequence[Result]) -> None:
        latest = list({result.document.iri(self.doc_base): result for result in results}.values())
        texts = [quad for result in latest for quad in self._described(result.document)]
        self.call(
            "write", project=project, statements=_text([*AnnotationGraph(self.doc_base).statements(latest), *texts])
        )

    def decide(self, project: str, verdicts: Iterable[tuple[Document | str, Mapping[str, bool | None]]]) -> None:
        """For each document or its IRI, whether concepts are accepted. None withdraws a decision."""
        quads: list[Quad] = []
        decided: dict[tuple[str, str], bool | None] = {}
        for document, concepts in verdicts:
            iri = document if isinstance(document, str) else document.iri(self.doc_base)
            quads += [] if isinstance(document, str) else self._described(document)
            decided |= {(iri, public_iri(concept)): accepted for concept, accepted in concepts.items()}
        for pair, accepted in decided.items():
            quads += [] if accepted is None else graphs.decision_statements(*pair, accepted)
        withdrawn = [pair for pair, accepted in decided.items() if accepted is None]
        self.call("decide", project=project, statements=_text(quads), withdrawn=withdrawn)

    def _described(self, document: Document) -> list[Quad]:
        node = NamedNode(document.iri(self.doc_base))
        return [Quad(node, graphs.IDENTIFIER, Literal(document.id)), Quad(node, graphs.TEXT, Literal(document.text))]

    def to_file(self, job: str, **arguments: Any) -> tuple[Path, Any]:
        """Runs a job whose result may be large. The caller removes the file."""
        path = self.scratch_path()
        try:
            return path, self.call(job, path=str(path), **arguments)
        except BaseException:
            for leftover in path.parent.glob(f"{path.name}*"):
                leftover.unlink(missing_ok=True)
            raise


def _text(quads: Iterable[Quad]) -> str:
    return as_ntriples(quads).decode()


def _queryable(taxonomy: Taxonomy) -> Iterator[Quad]:
    """Its statements, with the hierarchy spelt out both ways, so that one path query suits any vocabulary."""
    concepts = taxonomy.with_proposed
    blank = {concept.uri: NamedNode(public_iri(concept.uri)) for concept in concepts if concept.uri.startswith("_:")}
    quads: Iterable[Quad] = with_stable_blank_nodes(taxonomy.graph.quads)
    if blank:
        quads = (Quad(*(blank.get(key_of(term) or "", term) for term in quad.triple)) for quad in quads)
    yield from quads
    broader, narrower = NamedNode(SKOS + "broader"), NamedNode(SKOS + "narrower")
    for link in taxonomy.deepened.links().tolist():
        child, parent = (NamedNode(public_iri(concepts[number].uri)) for number in link)
        yield from (Quad(child, broader, parent), Quad(parent, narrower, child))
