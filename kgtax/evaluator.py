"""Scoring methods against the labels that documents already have."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from kgtax.cache import digest
from kgtax.choices import Method
from kgtax.classify.selection import Picks, Selection, Selector
from kgtax.classify.streaming import embedded, grouped, texts_of
from kgtax.documents.document import Document, Documents, as_documents
from kgtax.errors import InputError
from kgtax.evaluation.gold import Gold, GoldReader
from kgtax.evaluation.scoring import DEEPEST_RANK, Scorecard
from kgtax.formats.reading import StrPath
from kgtax.formats.rendering import REPORT_FORMATS, render_report
from kgtax.formats.writing import open_output, output_format
from kgtax.llm.choice import Llm
from kgtax.reranking import Reranker
from kgtax.sources import Settings, Source, open_classifiers

log = logging.getLogger(__name__)


def evaluate(
    source: Source,
    documents: Documents,
    *,
    method: str | Sequence[str] = Method.DEFAULT,
    k: int = 5,
    threshold: float | str | None = None,
    level: int | None = None,
    min_level: int | None = None,
    under: Sequence[str] = (),
    exclude: Sequence[str] = (),
    no_assign: Sequence[str] = (),
    rerank: Llm | None = None,
    background: Documents | None = None,
    encoder: str | None = None,
    device: str = "auto",
    speed: str | None = None,
    lang: str | None = None,
    doc_lang: str | None = None,
) -> dict[str, Any]:
    """The report that docs/evaluation.md describes. Several methods share one pass over the documents."""
    methods = list(dict.fromkeys([method] if isinstance(method, str) else method))
    classifiers = open_classifiers(source, Settings(encoder, device, speed, lang, doc_lang), methods, background)
    own = next((c for c in classifiers if c.method == Method.DEFAULT), classifiers[0])
    selection = own.completed(Selection(k, None, level, min_level, under, exclude, no_assign), threshold)
    taxonomy, reader = own.taxonomy, GoldReader(own.taxonomy, selection.level)
    selector = Selector(taxonomy, replace(selection, k=max(k, DEEPEST_RANK), threshold=None))
    rerankers: list[Reranker | None] = [None] * len(classifiers)
    if rerank is not None:
        if own.method != Method.DEFAULT:
            raise InputError("--rerank needs --method default")
        methods, classifiers, rerankers = (
            [*methods, "reranked"],
            [*classifiers, own],
            [*rerankers, Reranker(rerank, device)],
        )
    gold: list[Gold] = []
    counts = {"without_labels": 0, "seen_in_training": 0}

    def labelled() -> Iterator[Document]:
        for document in as_documents(documents):
            if concepts := reader.read(document.labels):
                gold.append(concepts)
                counts["seen_in_training"] += digest(document.text.strip()) in own.trained_on
                yield Document(document.id, document.text)
            else:
                counts["without_labels"] += 1

    picks: list[list[Picks]] = [[] for _ in classifiers]
    for group, batches in embedded(grouped(labelled(), classifiers), texts_of, classifiers):
        for number, (classifier, reranker) in enumerate(zip(classifiers, rerankers, strict=True)):
            found: Iterator[Picks] = iter(())
            if batches:
                reorder = reranker.for_texts(taxonomy, batches[number].texts) if reranker else None
                found = iter(
                    selector.pick(classifier.scorer.score(batches[number]), classifier.encoder.device, reorder)
                )
            picks[number] += [next(found) if document.text.strip() else Picks([], []) for document in group]
    if not gold:
        raise reader.none_usable()
    reader.warn()
    if counts["seen_in_training"]:
        log.warning(
            "The model was trained on %d of these documents, so its figures flatter it.", counts["seen_in_training"]
        )
    cards = [Scorecard(taxonomy, each, gold, k, selection.threshold) for each in picks]
    reports = {
        str(name): card.report(None if card is cards[0] else cards[0]) | (reranker.summary() if reranker else {})
        for name, card, reranker in zip(methods, cards, rerankers, strict=True)
    }
    return {
        "taxonomy": taxonomy.name,
        "encoder": own.run.encoder,
        "documents": len(gold),
        **counts,
        "labels": reader.summary(),
        "levels": cards[0].levels,
        "rolled_up_to": selection.level,
        "threshold": selection.threshold,
        "methods": reports,
    }


def write_evaluation(report: dict[str, Any], path: StrPath | None = None, format: str | None = None) -> None:
    kind = output_format(path, format, REPORT_FORMATS, "text")
    with open_output(path) as output:
        output.write(render_report("evaluation", kind, report))
