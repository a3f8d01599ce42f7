"""The default method: meaning and wording, weighed together and turned into probabilities."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kgtax.classify.batch import Batch
from kgtax.classify.lexical import LabelIndex, Matrix
from kgtax.classify.scores import Scores
from kgtax.classify.structure import files_at_leaves, parent_means, subtrees
from kgtax.classify.unrelated import UNRELATED_TEXTS
from kgtax.classify.vectors import concept_vectors, document_vectors
from kgtax.classify.weights import Weights
from kgtax.classify.words import WORD
from kgtax.encode.cached import CachedEncoder
from kgtax.encode.device import Array
from kgtax.encode.encoder import Encoder, Vectors, unit_rows
from kgtax.taxonomy.model import Taxonomy

_MAD_TO_SIGMA = 1.4826
_NEVER = -1e4
# In a tiny vocabulary, being the best of the concepts says little.
_FEWEST_RIVALS = 10
# A text counts as on topic from this far above the best that chance would give, and this quickly.
_TOPIC_MARGIN, _TOPIC_SLOPE = 1.0, 2.0


@dataclass(frozen=True)
class Space:
    """Evidence from meaning is unit(document - centre) · concept + bias. Training changes only this."""

    concepts: Vectors
    centre: NDArray[np.float32]
    bias: NDArray[np.float32]

    def evidence(self, documents: Vectors) -> Matrix:
        return unit_rows(documents - self.centre) @ self.concepts.T + self.bias


def zero_shot_space(taxonomy: Taxonomy, encoder: Encoder, weights: Weights) -> Space:
    concepts = concept_vectors(taxonomy, encoder, weights)
    # Encoders differ in what cosine they give to unrelated things, so evidence is measured against that.
    chance = document_vectors(Batch(UNRELATED_TEXTS, CachedEncoder(encoder)), weights) @ concepts.T
    typical = np.median(chance)
    spread = max(float(np.median(abs(chance - typical))) * _MAD_TO_SIGMA, 1e-4)
    # A concept near the middle of the vocabulary is near many texts that are not about it.
    centrality = concepts @ concepts.mean(axis=0)
    bias = -(typical + weights.hub * (centrality - centrality.mean())) / spread
    if files_at_leaves(taxonomy.hierarchy):
        bias -= weights.grouping * (taxonomy.hierarchy.heights > 0)
    bias[[not concept.labelled for concept in taxonomy.concepts]] = _NEVER
    return Space(concepts / spread, np.zeros(encoder.dimension, np.float32), bias.astype(np.float32))


class DefaultScorer:
    def __init__(self, taxonomy: Taxonomy, encoder: Encoder, weights: Weights, space: Space | None = None) -> None:
        self.taxonomy, self.weights, self.device = taxonomy, weights, encoder.device
        self.space = space or zero_shot_space(taxonomy, encoder, weights)
        self.labels = LabelIndex(taxonomy)
        self._concepts, self._bias = self.device.put(self.space.concepts), self.device.put(self.space.bias)
        self._parents, self._subtrees = parent_means(taxonomy.hierarchy), subtrees(taxonomy.hierarchy)
        self._power = 1.0 if files_at_leaves(taxonomy.hierarchy) else weights.thesaurus_power

    def score(self, batch: Batch) -> Scores:
        documents = self.device.put(unit_rows(document_vectors(batch, self.weights) - self.space.centre))
        evidence = documents @ self._concepts.T + self._bias + self.device.put(self.wording(batch))
        return self.probabilities(evidence)

    def wording(self, batch: Batch) -> Matrix:
        """Evidence from the labels that the texts contain."""
        weights, height = self.weights, len(batch)
        words = [WORD.findall(passage.text) for passage in batch.passages]
        rows = [passage.document for passage in batch.passages]
        counts, phrases = self.labels.mentions(words, rows, height)
        leads = [WORD.findall(lead) for lead in batch.leads]
        own = (
            weights.mentions * np.log1p(counts)
            + weights.phrase * phrases
            + weights.coverage * self.labels.coverage(words, rows, height) ** 2
            + weights.lead_coverage * self.labels.coverage(leads, range(height), height) ** 2
        )
        return np.asarray(own + weights.parent_words * (self._parents @ own.T).T, np.float32)

    def probabilities(self, evidence: Array) -> Scores:
        xp, device = self.device.xp, self.device
        best = xp.amax(evidence, axis=1, keepdims=True)
        # The floor keeps the ranking far down the list from underflowing into ties of zero.
        odds = xp.exp(xp.clip(self.weights.sharpness * (evidence - best), -80, None))
        shares = odds / xp.sum(odds, axis=1, keepdims=True)
        by_chance = math.sqrt(2 * math.log(max(evidence.shape[1], _FEWEST_RIVALS)))
        on_topic = self.weights.ceiling / (1 + xp.exp(_TOPIC_SLOPE * xp.clip(by_chance + _TOPIC_MARGIN - best, -9, 4)))
        branch_shares = device.put((self._subtrees @ device.get(shares).T).T)
        return Scores(on_topic * shares**self._power, on_topic * branch_shares**self._power)
