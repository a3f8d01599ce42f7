"""One vector for each concept, from all its wordings; and one for each document, from all its passages."""

from collections.abc import Iterator
from itertools import compress

import numpy as np
from scipy import sparse

from kgtax.classify.batch import Batch
from kgtax.classify.lexical import telling_proposals
from kgtax.classify.structure import child_means, parent_means
from kgtax.classify.weights import Weights
from kgtax.encode.cached import CachedEncoder
from kgtax.encode.encoder import Encoder, Vectors, unit_rows
from kgtax.progress import progress
from kgtax.taxonomy.labels import as_words
from kgtax.taxonomy.model import Taxonomy

_ANCESTORS_NAMED = 2
_CONCEPTS_PER_STEP = 512


def concept_vectors(taxonomy: Taxonomy, encoder: Encoder, weights: Weights) -> Vectors:
    cached, size = CachedEncoder(encoder), len(taxonomy.concepts)
    labels = [as_words(concept.label) if concept.labelled else "" for concept in taxonomy.concepts]
    own = np.zeros((size, encoder.dimension), np.float32)
    with progress("Embedding concepts", size) as advance:
        for start in range(0, size, _CONCEPTS_PER_STEP):
            numbers = range(start, min(size, start + _CONCEPTS_PER_STEP))
            kinds = [
                (number - start, weight, texts)
                for number in numbers
                for weight, texts in _wordings(taxonomy, labels, number, weights)
                if weight and texts
            ]
            if kinds:
                rows, shares, wordings = zip(*kinds, strict=True)
                embedded = cached.encode([text for texts in wordings for text in texts], "query")
                # Each kind of wording has its weight, however many of that kind there are.
                by_kind = unit_rows(_sums(embedded, [len(texts) for texts in wordings]))
                mixing = sparse.csr_array((shares, (rows, range(len(rows)))), (len(numbers), len(rows)), np.float32)
                own[start : numbers.stop] = unit_rows(mixing @ by_kind)
            advance(len(numbers))
    with_children = unit_rows(own + weights.children * (child_means(taxonomy.hierarchy) @ own))
    return unit_rows(with_children + weights.parents * (parent_means(taxonomy.hierarchy) @ with_children))


def _sums(vectors: Vectors, counts: list[int]) -> Vectors:
    """The sums of consecutive runs of rows."""
    runs = sparse.csr_array((np.ones(len(vectors), np.float32), np.arange(len(vectors)), np.cumsum([0, *counts])))
    return np.asarray(runs @ vectors)


def _wordings(
    taxonomy: Taxonomy, labels: list[str], number: int, weights: Weights
) -> Iterator[tuple[float, list[str]]]:
    concept, label = taxonomy.concepts[number], labels[number]
    if label:
        above = [labels[n] for n in taxonomy.hierarchy.main_path(number)[:-1] if labels[n]][-_ANCESTORS_NAMED:]
        yield weights.about, [f"This text is about {label}."]
        yield weights.path, [" > ".join([*above, label])]
        yield weights.qualified, [f"{label} ({', '.join(reversed(above))})" if above else label]
        yield weights.synonyms, [*concept.alt_labels, *concept.hidden_labels]
        yield weights.definition, [f"{label}: {text}" for text in concept.definitions]
        yield weights.scope_note, [f"{label}: {text}" for text in concept.scope_notes]
        yield weights.proposals, telling_proposals(taxonomy, number)


def _lead_weights(batch: Batch, weights: Weights) -> Vectors:
    return np.where(batch.passage_counts > 1, weights.lead, weights.short_lead).astype(np.float32)


def document_parts(batch: Batch, weights: Weights) -> list[str]:
    """Every passage, and then the leads that count."""
    return [*(passage.text for passage in batch.passages), *compress(batch.leads, _lead_weights(batch, weights))]


def document_vectors(batch: Batch, weights: Weights) -> Vectors:
    texts, shares = [passage.text for passage in batch.passages], _lead_weights(batch, weights)
    passages, embedded_leads = np.split(batch.embed(document_parts(batch, weights)), [len(texts)])
    leads = np.zeros((len(batch), passages.shape[1]), np.float32)
    leads[shares != 0] = embedded_leads
    lengths = np.array([len(text) for text in texts], np.float32)[:, None]
    whole = unit_rows(_sums(passages * lengths, batch.passage_counts.tolist()))
    return unit_rows(whole + weights.first_passage * passages[batch.first_passages] + shares[:, None] * leads)
