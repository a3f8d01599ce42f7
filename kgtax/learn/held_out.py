"""How a model did on documents that it was not fitted on, and the threshold that suits it."""

from collections.abc import Sequence

import numpy as np

from kgtax.classify.lexical import Matrix
from kgtax.evaluation.gold import Gold
from kgtax.evaluation.metrics import Ranking

_DEEPEST = 20
_THRESHOLDS = np.arange(2, 96) / 100


class HeldOut:
    def __init__(self, concepts: np.ndarray, probabilities: Matrix, gold: Sequence[Gold]) -> None:
        """The arrays are documents by candidates."""
        order = np.argsort(-probabilities, axis=1, kind="stable")[:, :_DEEPEST]
        self.ranking = Ranking(np.take_along_axis(concepts, order, 1).tolist(), gold)
        passed = np.take_along_axis(probabilities, order, 1) >= _THRESHOLDS[:, None, None]
        wanted = np.array([len(each) for each in gold])
        f1 = (2 * (passed * self.ranking.hits).sum(axis=2) / (passed.sum(axis=2) + wanted)).mean(axis=1)
        # The middle of a plateau is safer than its edge.
        best = np.flatnonzero(f1 >= f1.max() - 0.002)
        self.threshold, self._f1 = float(_THRESHOLDS[best[len(best) // 2]]), f1[best[len(best) // 2]]

    def figures(self) -> dict[str, float]:
        ranking = self.ranking
        figures = {"precision@1": ranking.precision(1), "f1@5": ranking.f1(5), "ndcg@10": ranking.ndcg(10)}
        return {
            name: round(float(np.mean(values)), 4) for name, values in (figures | {"f1@threshold": self._f1}).items()
        }
