"""Scoring with a trained network. Its encoder runs like any other, so only the two layers on top are here."""

import numpy as np
from scipy.special import expit

from kgtax.classify.batch import Batch
from kgtax.classify.scores import Scores
from kgtax.encode.device import Device
from kgtax.learn.branches import BranchScores
from kgtax.learn.folder import Arrays
from kgtax.taxonomy.hierarchy import Hierarchy

LEAK = 0.2


class HeadScorer:
    def __init__(self, arrays: Arrays, hierarchy: Hierarchy, level: int | None, device: Device) -> None:
        self._arrays, self._size, self._branches = arrays, hierarchy.size, BranchScores(hierarchy, level, device)

    def score(self, batch: Batch) -> Scores:
        """A long document gets each concept's highest score in any passage."""
        arrays, vectors = self._arrays, batch.embed([passage.text for passage in batch.passages])
        hidden = vectors * vectors.shape[1] ** 0.5 @ arrays["hidden.weight"].T + arrays["hidden.bias"]
        logits = np.maximum(hidden, LEAK * hidden) @ arrays["output.weight"].T + arrays["output.bias"]
        direct = np.zeros((len(batch), self._size), np.float32)
        direct[:, arrays["concepts"]] = expit(np.maximum.reduceat(logits, batch.first_passages))
        return self._branches(direct)
