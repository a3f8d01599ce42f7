"""The ranker: boosted trees that correct zero-shot's odds, one model for all concepts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from kgtax.classify.batch import Batch
from kgtax.classify.default import DefaultScorer
from kgtax.classify.lexical import Matrix
from kgtax.classify.scores import Scores
from kgtax.classify.vectors import document_vectors
from kgtax.classify.words import Stems
from kgtax.encode.device import Device
from kgtax.learn.branches import BranchScores
from kgtax.learn.features import FeatureMaker, log_odds
from kgtax.learn.memory import Memory, hashed_terms


@dataclass(frozen=True)
class Ranker:
    slope: float
    intercept: float
    """With `slope`, it fits zero-shot's odds to how many concepts these documents get. The order stays."""
    trust: float
    trees: Any
    """A LightGBM booster, or None where it did not beat zero-shot."""

    def log_odds(self, features: Matrix, zero_shot_odds: Matrix) -> Matrix:
        odds = self.slope * zero_shot_odds + self.intercept
        if self.trees is not None:
            corrections = self.trees.predict(features.reshape(-1, features.shape[-1]), raw_score=True)
            odds = odds + self.trust * corrections.reshape(odds.shape)
        return np.asarray(odds, np.float32)


class RankerScorer(DefaultScorer):
    """It works in NumPy on any device: trees would turn a GPU's rounding into visible differences."""

    def __init__(self, base: DefaultScorer, ranker: Ranker, memory: Memory, level: int | None, device: Device) -> None:
        super().__init__(base.taxonomy, base.space, base.weights)
        self._ranker, self._memory, self._maker = ranker, memory, FeatureMaker(base, level)
        self._stems, self._branches = Stems(base.taxonomy.lang), BranchScores(base.taxonomy.hierarchy, level, device)

    def score(self, batch: Batch) -> Scores:
        vectors, ranker = document_vectors(batch, self.weights), self._ranker
        zero_shot = self._maker.zero_shot(vectors, self.labels.wording(batch))
        odds = ranker.slope * log_odds(zero_shot.probabilities) + ranker.intercept
        if ranker.trees is not None:
            candidates = self._maker.candidates(
                zero_shot, self._memory, vectors, hashed_terms(batch.texts, self._stems)
            )
            ranked = ranker.log_odds(candidates.features, candidates.log_odds)
            odds = np.minimum(odds, ranked.min(axis=1, keepdims=True) - 1e-3)
            np.put_along_axis(odds, candidates.concepts, ranked, 1)
        return self._branches(expit(odds) * self._maker.targets)
