"""The default method: meaning and wording, weighed together and turned into probabilities."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kgtax.classify.batch import Batch
from kgtax.classify.lexical import Lexicon, Matrix, Wording
from kgtax.classify.scores import Scores
from kgtax.classify.structure import files_at_leaves, parent_means, subtrees
from kgtax.classify.unrelated import UNRELATED_TEXTS
from kgtax.classify.vectors import concept_vectors, document_vectors
from kgtax.classify.weights import Weights
from kgtax.encode.cached import CachedEncoder
from kgtax.encode.device import Array, Device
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


def unrelated_vectors(encoder: Encoder, weights: Weights) -> Vectors:
    return document_vectors(Batch(UNRELATED_TEXTS, CachedEncoder(encoder)), weights)


def zero_shot_space(taxonomy: Taxonomy, encoder: Encoder, weights: Weights) -> Space:
    concepts = concept_vectors(taxonomy, encoder, weights)
    # Encoders differ in what cosine they give to unrelated things, so evidence is measured against that.
    chance = unrelated_vectors(encoder, weights) @ concepts.T
    typical = np.median(chance)
    spread = max(float(np.median(abs(chance - typical))) * _MAD_TO_SIGMA, 1e-4)
    bias = np.full(len(concepts), -typical / spread)
    if files_at_leaves(taxonomy.hierarchy):
        bias -= weights.grouping * (taxonomy.hierarchy.heights > 0)
    bias[[not concept.labelled for concept in taxonomy.concepts]] = _NEVER
    return Space(concepts / spread, np.zeros(encoder.dimension, np.float32), bias.astype(np.float32))


class DefaultScorer:
    def __init__(self, taxonomy: Taxonomy, space: Space, weights: Weights, device: Device | None = None) -> None:
        self.taxonomy, self.weights, self.space, self.device = taxonomy, weights, space, device or Device()
        self._concepts, self._bias = self.device.put(self.space.concepts), self.device.put(self.space.bias)
        self._parents, self._subtrees = parent_means(taxonomy.hierarchy), subtrees(taxonomy.hierarchy)
        self._power = 1.0 if files_at_leaves(taxonomy.hierarchy) else weights.thesaurus_power

    @cached_property
    def labels(self) -> Lexicon:
        return Lexicon(self.taxonomy)

    def score(self, batch: Batch) -> Scores:
        return self.probabilities(self.evidence(document_vectors(batch, self.weights), self.labels.wording(batch)))

    def evidence(self, vectors: Vectors, wording: Wording) -> Array:
        documents = self.device.put(unit_rows(vectors - self.space.centre))
        return documents @ self._concepts.T + self._bias + self.device.put(self.from_words(wording))

    def from_words(self, wording: Wording) -> Matrix:
        weights = self.weights
        own = (
            weights.mentions * np.log1p(wording.counts)
            + weights.phrase * wording.phrases
            + weights.coverage * wording.coverage**2
            + weights.lead_coverage * wording.lead_coverage**2
            + weights.proposed_words * wording.proposed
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
