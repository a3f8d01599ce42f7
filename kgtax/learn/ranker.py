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

_RANKS_KEPT = 10


@dataclass(frozen=True)
class Ranker:
    slope: float
    intercept: float
    """With `slope`, it fits zero-shot's odds to how many concepts these documents get. The order stays."""
    trust: float
    trees: Any
    """A LightGBM booster, or None where it did not beat zero-shot."""
    newcomers: tuple[int, ...] = ()
    """Concepts that were added to the vocabulary after training."""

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
            self._keep_newcomers_in_place(odds, zero_shot.probabilities)
        return self._branches(expit(odds) * self._maker.targets)

    def _keep_newcomers_in_place(self, odds: Matrix, zero_shot: Matrix) -> None:
        """The trees would take a new concept for one that nobody uses, so it keeps at least its zero-shot rank."""
        if self._ranker.newcomers:
            by_zero_shot = Device().ranking(zero_shot, min(_RANKS_KEPT, odds.shape[1]))
            by_rank = np.take_along_axis(odds, Device().ranking(odds, by_zero_shot.shape[1]), 1)
            for row, rank in np.argwhere(np.isin(by_zero_shot, self._ranker.newcomers)):
                concept = by_zero_shot[row, rank]
                odds[row, concept] = max(odds[row, concept], by_rank[row, rank] + 0.01)
