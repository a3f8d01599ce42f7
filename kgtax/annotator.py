"""Annotating documents: the main job, for the command line and for Python."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from kgtax.choices import Method
from kgtax.classify.batch import Batch
from kgtax.classify.classifier import Classifier
from kgtax.classify.default import DefaultScorer
from kgtax.classify.explanation import explain as find_evidence
from kgtax.classify.results import Evidence, Result, Suggestion
from kgtax.classify.selection import Pick, Selection, Selector
from kgtax.classify.streaming import BatchStream
from kgtax.documents.document import Documents, as_documents
from kgtax.errors import InputError
from kgtax.llm.choice import Llm
from kgtax.reranking import Reranker
from kgtax.sources import Settings, Source, open_classifiers

Suggestions = tuple[Suggestion, ...]


class Annotator:
    """Loads a taxonomy or model folder once, to annotate many documents. docs/python.md has the options."""

    def __init__(
        self,
        source: Source,
        *,
        also: Sequence[Source] = (),
        method: str = Method.DEFAULT,
        encoder: str | None = None,
        device: str = "auto",
        speed: str | None = None,
        lang: str | None = None,
        doc_lang: str | None = None,
        background: Documents | None = None,
        rerank: Llm | None = None,
    ) -> None:
        if rerank is not None and method != Method.DEFAULT:
            raise InputError("--rerank needs --method default")
        settings = Settings(encoder, device, speed, lang, doc_lang)
        background = None if background is None else list(as_documents(background))
        sources = [source, *([also] if isinstance(also, str) else also)]
        self.classifiers = [open_classifiers(each, settings, [method], background)[0] for each in sources]
        self.reranker = None if rerank is None else Reranker(rerank, device)
        self._selectors = lru_cache(maxsize=16)(partial(_selectors, self.classifiers))
        self._languages_seen: set[str] = set()

    def annotate(
        self,
        documents: Documents,
        *,
        k: int = 5,
        threshold: float | str | None = None,
        level: int | None = None,
        min_level: int | None = None,
        under: Sequence[str] = (),
        exclude: Sequence[str] = (),
        no_assign: Sequence[str] = (),
        explain: bool = False,
    ) -> Iterator[Result]:
        """One result for each document, in order. Documents are read only as results are taken."""
        selection = Selection(k, None, level, min_level, under, exclude, no_assign)
        if explain and not all(classifier.explains for classifier in self.classifiers):
            raise InputError("--explain needs --method default, and a model that is not a network")
        selections = tuple(classifier.completed(selection, threshold) for classifier in self.classifiers)
        return self._results(documents, self._selectors(selections), explain)

    def _results(self, documents: Documents, selectors: list[Selector], explain: bool) -> Iterator[Result]:
        thresholded = selectors[0].selection.threshold is not None
        for group, batches in BatchStream(as_documents(documents), self.classifiers, self._languages_seen):
            by_taxonomy = [
                _suggest(classifier, selector, batch, self.reranker, explain)
                for classifier, selector, batch in zip(self.classifiers, selectors, batches or (), strict=False)
            ]
            for document in group:
                found = [next(each) for each in by_taxonomy] if document.text.strip() else [((), ())] * len(selectors)
                concepts = sorted((s for suggestions, _ in found for s in suggestions), key=lambda s: -s.score)
                yield Result(document, tuple(concepts), tuple(path for _, path in found), thresholded)


def annotate(source: Source, documents: Documents, **options: Any) -> list[Result]:
    """Annotates in one call. It takes the options of Annotator and of Annotator.annotate, and no others."""
    loading = {name: options.pop(name) for name in Annotator.__init__.__kwdefaults__ or () if name in options}
    return list(Annotator(source, **loading).annotate(documents, **options))


def _selectors(classifiers: list[Classifier], selections: tuple[Selection, ...]) -> list[Selector]:
    """With several taxonomies, a named concept constrains only those that have it."""
    taxonomies = [classifier.taxonomy for classifier in classifiers]
    named = {option: getattr(selections[0], option) for option in ("under", "exclude", "no_assign")}
    unknown = [name for names in named.values() for name in names if not any(t.knows(name) for t in taxonomies)]
    taxonomies[0].find_all(unknown)
    selectors = []
    for taxonomy, selection in zip(taxonomies, selections, strict=True):
        own: dict[str, Any] = {option: list(filter(taxonomy.knows, names)) for option, names in named.items()}
        selectors.append(Selector(taxonomy, replace(selection, **own)))
    return selectors


def _suggest(
    classifier: Classifier, selector: Selector, batch: Batch, reranker: Reranker | None, explain: bool
) -> Iterator[tuple[Suggestions, Suggestions]]:
    """Each text's concepts and path."""
    taxonomy, scorer = classifier.taxonomy, classifier.scorer
    run = replace(classifier.run, level=selector.selection.level, reranker=reranker.name if reranker else None)
    reorder = reranker.for_texts(taxonomy, batch.texts) if reranker else None

    def suggestion(pick: Pick, path: list[int], evidence: Evidence | None = None) -> Suggestion:
        number, score = pick
        # The published methods' paths need not be chains.
        on_path = number in path and classifier.method == Method.DEFAULT
        above = path[: path.index(number)] if on_path else taxonomy.hierarchy.main_path(number)[:-1]
        concept, labels = taxonomy.concepts[number], tuple(taxonomy.concepts[n].label for n in above)
        return Suggestion(concept.uri, concept.notation, concept.label, score, labels, run, evidence)

    for row, picks in enumerate(selector.pick(scorer.score(batch), classifier.encoder.device, reorder)):
        path = [number for number, _ in picks.path]
        reasons: Sequence[Evidence | None] = [None] * len(picks.concepts)
        if explain and isinstance(scorer, DefaultScorer):
            reasons = find_evidence(scorer, batch, row, [number for number, _ in picks.concepts])
        concepts = (suggestion(pick, path, why) for pick, why in zip(picks.concepts, reasons, strict=True))
        yield tuple(concepts), tuple(suggestion(pick, path) for pick in picks.path)
