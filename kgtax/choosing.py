"""From texts to chosen concepts, in plain numbers that a journal can keep and a cluster can send."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from functools import cached_property
from typing import Any, NamedTuple

from kgtax.cache import digest
from kgtax.choices import Method
from kgtax.classify.batch import Batch
from kgtax.classify.classifier import Classifier
from kgtax.classify.default import DefaultScorer
from kgtax.classify.explanation import explain as find_evidence
from kgtax.classify.results import Evidence, Result, Run, Suggestion
from kgtax.classify.selection import Pick, Selection, Selector
from kgtax.classify.streaming import embedded
from kgtax.documents.document import Document
from kgtax.reranking import Reranker


class Choice(NamedTuple):
    """For one text and one taxonomy. It comes back from JSON as lists."""

    concepts: list[Pick]
    path: list[Pick]
    evidence: list[tuple[Any, ...]]


Choices = Sequence[Choice]
"""One for each taxonomy."""


class Chooser:
    def __init__(
        self,
        classifiers: Sequence[Classifier],
        selections: Sequence[Selection],
        explain: bool,
        reranker: Reranker | None = None,
    ) -> None:
        self.classifiers, self.selections, self.explain = classifiers, selections, explain
        self.reranker = reranker
        self._selectors = _selectors(classifiers, selections)

    @cached_property
    def runs(self) -> list[Run]:
        reranker = self.reranker.name if self.reranker else None
        pairs = zip(self.classifiers, self.selections, strict=True)
        return [replace(classifier.run, level=selection.level, reranker=reranker) for classifier, selection in pairs]

    @cached_property
    def identity(self) -> str:
        """A hash of all that a choice depends on, besides the text."""
        orders = (concept.uri for classifier in self.classifiers for concept in classifier.taxonomy.concepts)
        return digest(repr((self.runs, self.selections, self.explain)), *orders)

    def choose[Item](
        self, items: Iterable[Item], texts_in: Callable[[Item], list[str]]
    ) -> Iterator[tuple[Item, list[Choices]]]:
        for item, batches in embedded(items, texts_in, self.classifiers):
            each = map(self._choices, self.classifiers, self._selectors, batches, strict=False)
            yield item, list(zip(*each, strict=True))

    def _choices(self, classifier: Classifier, selector: Selector, batch: Batch) -> Iterator[Choice]:
        scorer = classifier.scorer
        reorder = self.reranker.for_texts(classifier.taxonomy, batch.texts) if self.reranker else None
        for row, picks in enumerate(selector.pick(scorer.score(batch), classifier.encoder.device, reorder)):
            evidence = []
            if self.explain and isinstance(scorer, DefaultScorer):
                evidence = find_evidence(scorer, batch, row, [number for number, _ in picks.concepts])
            yield Choice(picks.concepts, picks.path, list(map(astuple, evidence)))

    def result(self, document: Document, choices: Choices | None) -> Result:
        """A blank document has no choices."""
        thresholded = self.selections[0].threshold is not None
        if choices is None:
            return Result(document, (), ((),) * len(self.classifiers), thresholded)
        concepts, paths = zip(*map(_suggestions, self.classifiers, self.runs, choices, strict=True), strict=True)
        best_first = sorted((suggestion for some in concepts for suggestion in some), key=lambda s: -s.score)
        return Result(document, tuple(best_first), paths, thresholded)


def _selectors(classifiers: Sequence[Classifier], selections: Sequence[Selection]) -> list[Selector]:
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


def _suggestions(classifier: Classifier, run: Run, choice: Choice) -> tuple[list[Suggestion], tuple[Suggestion, ...]]:
    """The concepts and the path."""
    taxonomy, (picks, steps, reasons) = classifier.taxonomy, choice
    # The published methods' paths need not be chains.
    chain = [number for number, _ in steps] if classifier.method == Method.DEFAULT else []

    def labels_of(numbers: list[int]) -> tuple[str, ...]:
        return tuple([taxonomy.concepts[number].label for number in numbers])

    chain_labels, main_path = labels_of(chain), taxonomy.hierarchy.main_path

    def suggestion(pick: Pick, evidence: Evidence | None = None) -> Suggestion:
        number, score = pick
        concept = taxonomy.concepts[number]
        on_chain = number in chain
        labels = chain_labels[: chain.index(number)] if on_chain else labels_of(main_path(number)[:-1])
        return Suggestion(concept.uri, concept.notation, concept.label, score, labels, run, evidence)

    evidence: Sequence[Evidence | None] = [Evidence(*reason) for reason in reasons] if reasons else [None] * len(picks)
    return list(map(suggestion, picks, evidence, strict=False)), tuple(map(suggestion, steps))
