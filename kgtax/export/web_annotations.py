"""Results as W3C Web Annotations, with IRIs that are the same on every run."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple

from pyoxigraph import Literal, NamedNode, Quad

from kgtax.cache import digest
from kgtax.classify.results import Evidence, Result, Run
from kgtax.formats.terms import DCTERMS, ITSRDF, KGTAX, OA, PREFIXES, PROV, RDFS, TYPE, XSD, public_iri

ANNOTATION_PREFIXES = {
    prefix: PREFIXES[prefix] for prefix in ("oa", "prov", "itsrdf", "dcterms", "rdfs", "xsd", "kgtax")
}

_CONTEXT_LENGTH = 32

Value = NamedNode | Literal | str | None


class AnnotationGraph:
    """Turns results into statements. A run or a concept is described once, when it first appears."""

    def __init__(self, doc_base: str | None = None, clean: Callable[[str], str] = str) -> None:
        self._doc_base, self._clean = doc_base, clean
        self._runs: dict[Run, NamedNode] = {}
        self._labelled: set[str] = set()

    def statements(self, results: Iterable[Result]) -> Iterator[Quad]:
        for result in results:
            yield from self._of_result(result)

    def _about(self, subject: NamedNode, *pairs: tuple[str, Value]) -> Iterator[Quad]:
        for predicate, value in pairs:
            if value is not None:
                term = Literal(self._clean(value)) if isinstance(value, str) else value
                yield Quad(subject, NamedNode(predicate), term)

    def _of_result(self, result: Result) -> Iterator[Quad]:
        document, text_hash = NamedNode(result.document.iri(self._doc_base)), digest(result.document.text)
        concepts = [NamedNode(public_iri(suggestion.uri)) for suggestion in result.concepts]
        subjects = [(DCTERMS + "subject", concept) for concept in concepts if result.thresholded]
        yield from self._about(document, (DCTERMS + "identifier", result.id), *subjects)
        for concept, suggestion in zip(concepts, result.concepts, strict=True):
            if suggestion.run not in self._runs:
                yield from self._of_run(suggestion.run)
            run = self._runs[suggestion.run]
            annotation = NamedNode(f"{KGTAX}annotation:{digest(document.value, text_hash, concept.value, run.value)}")
            passage = NamedNode(f"{annotation.value}:passage") if suggestion.evidence else None
            yield from self._about(
                annotation,
                (TYPE.value, NamedNode(OA + "Annotation")),
                (OA + "motivatedBy", NamedNode(OA + "classifying")),
                (OA + "hasTarget", document),
                (OA + "hasTarget", passage),
                (OA + "hasBody", concept),
                (ITSRDF + "taConfidence", Literal(str(suggestion.score), datatype=NamedNode(XSD + "double"))),
                (PROV + "wasGeneratedBy", run),
            )
            if passage and suggestion.evidence:
                yield from self._of_passage(passage, document, result.document.text, suggestion.evidence)
            if concept.value not in self._labelled:
                self._labelled.add(concept.value)
                yield from self._about(concept, (RDFS + "label", suggestion.label))

    def _of_passage(self, passage: NamedNode, document: NamedNode, text: str, evidence: Evidence) -> Iterator[Quad]:
        selector = NamedNode(f"{passage.value}:quote")
        yield from self._about(
            passage,
            (TYPE.value, NamedNode(OA + "SpecificResource")),
            (OA + "hasSource", document),
            (OA + "hasSelector", selector),
            (KGTAX + "matchedLabel", evidence.label),
        )
        yield from self._about(
            selector,
            (TYPE.value, NamedNode(OA + "TextQuoteSelector")),
            (OA + "exact", evidence.passage),
            (OA + "prefix", text[max(0, evidence.start - _CONTEXT_LENGTH) : evidence.start] or None),
            (OA + "suffix", text[evidence.end : evidence.end + _CONTEXT_LENGTH] or None),
        )

    def _of_run(self, run: Run) -> Iterator[Quad]:
        activity = self._runs[run] = NamedNode(f"{KGTAX}run:{digest(json.dumps(astuple(run)))}")
        taxonomy, agent = (NamedNode(f"{KGTAX}taxonomy:{run.taxonomy_fingerprint}"), NamedNode(KGTAX + "software"))
        yield from self._about(
            activity,
            (TYPE.value, NamedNode(PROV + "Activity")),
            (PROV + "wasAssociatedWith", agent),
            (PROV + "used", taxonomy),
            (KGTAX + "method", run.method),
            (KGTAX + "encoder", run.encoder),
            (KGTAX + "encoderRevision", run.encoder_revision),
            (KGTAX + "speed", run.speed),
            (KGTAX + "reranker", run.reranker),
        )
        yield from self._about(agent, (TYPE.value, NamedNode(PROV + "SoftwareAgent")), (RDFS + "label", "kgtax"))
        yield from self._about(
            taxonomy,
            (TYPE.value, NamedNode(PROV + "Entity")),
            (RDFS + "label", run.taxonomy),
            (DCTERMS + "language", run.lang),
            *((PROV + "wasDerivedFrom", NamedNode(public_iri(scheme))) for scheme in run.schemes),
        )
