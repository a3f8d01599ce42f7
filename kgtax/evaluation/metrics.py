"""The metrics. Each takes a weight for every document, so that a bootstrap is one more matrix product."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from kgtax.classify.structure import indicator

Floats = NDArray[np.float64]
Sets = Sequence[Collection[int]]

_RESAMPLES, _CELLS_PER_STEP = 500, 2**22
_BINS = 10


def ratio(above: Floats, below: Floats) -> Floats:
    """Zero where there is nothing to divide by."""
    return np.asarray(above / np.where(below > 0, below, 1), np.float64)


def resamples(documents: int) -> Iterator[Floats]:
    """Blocks of rows, each row how often a resample has each document. They are the same on every call."""
    random, step = np.random.default_rng(0), max(1, min(100, _CELLS_PER_STEP // documents))
    for start in range(0, _RESAMPLES, step):
        yield random.multinomial(documents, [1 / documents] * documents, min(step, _RESAMPLES - start)).astype(float)


class Overlap:
    """Predicted sets against gold ones. Only concepts that occur on either side count, as in scikit-learn."""

    def __init__(self, predicted: Sets, gold: Sets) -> None:
        self.concepts = np.array(sorted(set(chain(*predicted, *gold))), np.intp)
        width = int(self.concepts.max(initial=0)) + 1
        self.predicted, self.gold = (indicator(sets, width)[:, self.concepts] for sets in (predicted, gold))
        self.right = self.predicted * self.gold

    def macro_f1(self, weights: Floats) -> Floats:
        sizes = weights @ (self.predicted + self.gold)
        return ratio(ratio(2 * (weights @ self.right), sizes).sum(axis=1), (sizes > 0).sum(axis=1))

    def micro_f1(self, weights: Floats) -> Floats:
        return ratio(2 * weights @ self.right.sum(axis=1), weights @ (self.predicted + self.gold).sum(axis=1))

    def accuracy(self, weights: Floats) -> Floats:
        """Of the documents that have gold, the share with a right prediction."""
        return ratio(weights @ (self.right.sum(axis=1) > 0), weights @ (self.gold.sum(axis=1) > 0))


class Ranking:
    """Lists of concepts, best first, against gold sets. The results have one value for each document."""

    def __init__(self, ranked: Sequence[Sequence[int]], gold: Sets) -> None:
        self.hits = np.zeros((len(gold), max([1, *map(len, ranked)])))
        for row, (concepts, right) in enumerate(zip(ranked, gold, strict=True)):
            self.hits[row, : len(concepts)] = [concept in right for concept in concepts]
        self._given, self._wanted = (np.array([len(each) for each in sets], float) for sets in (ranked, gold))

    def precision(self, k: int) -> Floats:
        return ratio(self.hits[:, :k].sum(axis=1), np.minimum(self._given, k))

    def recall(self, k: int) -> Floats:
        return ratio(self.hits[:, :k].sum(axis=1), self._wanted)

    def f1(self, k: int) -> Floats:
        return ratio(2 * self.hits[:, :k].sum(axis=1), np.minimum(self._given, k) + self._wanted)

    def ndcg(self, k: int) -> Floats:
        discounts, hits = 1 / np.log2(np.arange(k) + 2), self.hits[:, :k]
        ideal = np.cumsum([0, *discounts])[np.minimum(self._wanted, k).astype(int)]
        return ratio(hits @ discounts[: hits.shape[1]], ideal)


class Calibration:
    """How often the best concept is right, by its score, in bins of equal width."""

    def __init__(self, scores: Floats, right: Floats) -> None:
        self._bins = np.eye(_BINS)[np.minimum((scores * _BINS).astype(int), _BINS - 1)]
        self._scores, self._right = scores, right

    def error(self, weights: Floats) -> Floats:
        gaps = weights @ (self._bins * (self._scores - self._right)[:, None])
        return ratio(abs(gaps).sum(axis=1), weights.sum(axis=1))

    def bins(self) -> list[dict[str, float]]:
        return [
            {
                "score": round(float(self._scores[inside].mean()), 4),
                "right": round(float(self._right[inside].mean()), 4),
                "documents": int(inside.sum()),
            }
            for inside in self._bins.T.astype(bool)
            if inside.any()
        ]
