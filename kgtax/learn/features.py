"""A row of features for each document and each of its likely concepts. None names a concept."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit

from kgtax.classify.default import DefaultScorer
from kgtax.classify.lexical import Matrix, Wording
from kgtax.classify.structure import child_means, parent_means
from kgtax.classify.words import WORD
from kgtax.encode.encoder import Vectors, unit_rows
from kgtax.learn.memory import Memory
from kgtax.taxonomy.labels import as_words

CANDIDATES = 100
_EXPECTED_KEPT = 20
_RAREST = 1e-9


class ZeroShot(NamedTuple):
    probabilities: Matrix
    """Of the concept itself or, for a model of one level, of its branch."""
    expected: sparse.csr_array
    features: dict[str, Matrix]


class Candidates(NamedTuple):
    concepts: NDArray[np.intp]
    """Documents by candidates."""
    features: NDArray[np.float32]
    """Documents by candidates by features."""
    names: tuple[str, ...]
    log_odds: Matrix
    """Zero-shot's, which the trees correct."""


class FeatureMaker:
    def __init__(self, scorer: DefaultScorer, level: int | None) -> None:
        taxonomy, hierarchy = scorer.taxonomy, scorer.taxonomy.hierarchy
        self._scorer, self._level = scorer, level
        # In single precision, rounding depends on the batch, and a tree can turn that into a step.
        self._precise_concepts = scorer.space.concepts.astype(np.float64)
        self._parents, self._children = parent_means(hierarchy), child_means(hierarchy)
        self.targets = np.array([concept.labelled for concept in taxonomy.concepts])
        if level:
            self.targets &= hierarchy.levels == level
        shape = {
            "level": hierarchy.levels,
            "children_count": [len(children) for children in hierarchy.children],
            "label_words": [len(WORD.findall(as_words(concept.label))) for concept in taxonomy.concepts],
        }
        self._shape = {name: np.array([values], np.float32) for name, values in shape.items()}

    def zero_shot(self, vectors: Vectors, wording: Wording) -> ZeroShot:
        scorer, space = self._scorer, self._scorer.space
        meaning = (unit_rows(vectors - space.centre) @ self._precise_concepts.T).astype(np.float32) + space.bias
        evidence = meaning + scorer.from_words(wording)
        direct, branch = map(np.asarray, scorer.probabilities(evidence))
        probabilities = (branch if self._level else direct) * self.targets
        features = {
            "zero_shot": probabilities,
            "branch": branch,
            "evidence": evidence,
            "behind_best": evidence - evidence.max(axis=1, keepdims=True),
            "meaning": meaning,
            "meaning_behind_best": meaning - meaning.max(axis=1, keepdims=True),
            "parent_zero_shot": direct @ self._parents.T,
            "parent_branch": branch @ self._parents.T,
            "under": branch - direct,
            **wording._asdict(),
        }
        kept = min(_EXPECTED_KEPT, probabilities.shape[1])
        least = np.partition(probabilities, -kept, axis=1)[:, -kept, None]
        return ZeroShot(probabilities, sparse.csr_array(probabilities * (probabilities >= least)), features)

    def candidates(self, zero_shot: ZeroShot, memory: Memory, vectors: Vectors, terms: sparse.csr_array) -> Candidates:
        learnt = memory.features(vectors, terms, zero_shot.expected)
        ridge = learnt["ridge"]
        around = {
            "ridge_behind_best": ridge - ridge.max(axis=1, keepdims=True),
            "parent_ridge": ridge @ self._parents.T,
            "children_ridge": ridge @ self._children.T,
            "sibling_errors": (learnt["ridge_on_errors"] @ self._children.T) @ self._parents.T,
        }
        promise = zero_shot.probabilities + 0.2 * np.maximum(ridge, 0) + 0.1 * learnt["frequency"]
        promise += 0.01 * zero_shot.features["counts"].clip(0, 1)
        count = min(CANDIDATES, int(self.targets.sum()))
        concepts = np.sort(np.argpartition(np.where(self.targets, -promise, np.inf), count - 1)[:, :count])
        matrices = zero_shot.features | learnt | around | self._shape
        columns = [np.take_along_axis(np.broadcast_to(m, promise.shape), concepts, 1) for m in matrices.values()]
        features = np.stack(columns, axis=-1, dtype=np.float32)
        return Candidates(
            concepts, features, tuple(matrices), log_odds(np.take_along_axis(zero_shot.probabilities, concepts, 1))
        )


def log_odds(probabilities: Matrix) -> Matrix:
    return np.asarray(logit(probabilities.clip(_RAREST, 1 - 1e-6)), np.float32)
