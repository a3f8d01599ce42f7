"""What the labelled documents say about a new one: by their meaning, their words, and their concepts' habits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np
from scipy import linalg, sparse

from kgtax.classify.lexical import Matrix
from kgtax.classify.words import WORD, Stems
from kgtax.encode.encoder import Vectors, unit_rows

_BUCKETS = 2**18
# The ridge's cost is cubic in its documents. The other features use them all.
MOST_IN_RIDGE = 4000
_RIDGE = 1.0
_NEIGHBOURS, _NEIGHBOUR_SHARPNESS = 20, 8.0
_BELIEF_IN_ZERO_SHOT = 2.0


def hashed_terms(texts: Sequence[str], stems: Stems) -> sparse.csr_array:
    """Each text's stems, as numbers that do not give the text away."""
    rows = [
        np.unique([crc32(stems.of(w).encode()) % _BUCKETS for w in WORD.findall(t)], return_counts=True) for t in texts
    ]
    columns, counts = (np.concatenate(each) for each in zip(*rows, strict=True))
    starts = np.cumsum([0, *(len(row[0]) for row in rows)])
    return sparse.csr_array(
        (1 + np.log(counts, dtype=np.float32), columns.astype(np.int32), starts), (len(texts), _BUCKETS)
    )


@dataclass(frozen=True)
class Memory:
    """Rows are the labelled documents. Columns are the taxonomy's concepts."""

    vectors: Vectors
    terms: sparse.csr_array
    gold: sparse.csr_array
    expected: sparse.csr_array
    """The zero-shot probabilities of each document's likeliest concepts."""
    named: sparse.csr_array
    """1 where the document has one of the concept's labels."""

    def rows(self, rows: np.ndarray) -> Memory:
        return Memory(self.vectors[rows], self.terms[rows], self.gold[rows], self.expected[rows], self.named[rows])

    def with_columns(self, mapping: sparse.csr_array) -> Memory:
        """`mapping` is old concepts by new ones."""
        gold, expected, named = ((part @ mapping).minimum(1) for part in (self.gold, self.expected, self.named))
        return Memory(self.vectors, self.terms, gold, expected, named)

    def features(self, vectors: Vectors, terms: sparse.csr_array, expected: sparse.csr_array) -> dict[str, Matrix]:
        """Each is documents by concepts, or one row that holds for all documents."""
        by_meaning, by_words = self._similarities(vectors, terms)
        kernel = _kernel(by_meaning, by_words)
        # The ridge's weights for each new document, so that one solution serves every target.
        weights = np.asarray(linalg.cho_solve(self._factor, kernel[:, :MOST_IN_RIDGE].T, check_finite=False).T)
        gold, seen = self.gold[:MOST_IN_RIDGE], self.expected[:MOST_IN_RIDGE]
        ridge = (weights @ gold).astype(np.float32)
        return {
            "ridge": ridge,
            "ridge_on_errors": ridge - (weights @ seen).astype(np.float32),
            "neighbours": _votes(by_meaning) @ self.gold,
            "word_neighbours": _votes(by_words) @ self.gold,
            "companions": (expected @ self._companions).toarray(),
            **self._habits,
        }

    def _similarities(self, vectors: Vectors, terms: sparse.csr_array) -> tuple[Matrix, Matrix]:
        centre, own = self._centred
        return unit_rows(vectors - centre) @ own.T, (self._weighted(terms) @ self._own_terms).toarray()

    @cached_property
    def _centred(self) -> tuple[Vectors, np.ndarray]:
        centre = (self.vectors.sum(axis=0) / (len(self.vectors) + 5)).astype(np.float32)
        # Double precision, so that rounding does not depend on the batch.
        return centre, unit_rows(self.vectors - centre).astype(float)

    @cached_property
    def _rarity(self) -> Matrix:
        holding = np.bincount(self.terms.indices, minlength=_BUCKETS)
        return np.log((2 + len(self.vectors)) / (1 + holding), dtype=np.float32)

    def _weighted(self, terms: sparse.csr_array) -> sparse.csr_array:
        weighted = terms.copy()
        weighted.data *= self._rarity[weighted.indices]
        weighted.data /= np.repeat(np.sqrt(weighted.power(2).sum(axis=1)), np.diff(weighted.indptr))
        return weighted

    @cached_property
    def _own_terms(self) -> sparse.csr_array:
        return self._weighted(self.terms).T.tocsr()

    @cached_property
    def _factor(self) -> tuple[Matrix, bool]:
        kernel = _kernel(*self._similarities(self.vectors[:MOST_IN_RIDGE], self.terms[:MOST_IN_RIDGE]))
        factor, lower = linalg.cho_factor(kernel[:, :MOST_IN_RIDGE] + _RIDGE * np.eye(len(kernel)))
        return factor, lower

    @cached_property
    def _companions(self) -> sparse.csr_array:
        """How often a concept is gold when zero-shot expects another."""
        return sparse.diags_array(1 / (1 + self.expected.sum(axis=0))) @ (self.expected.T @ self.gold)

    @cached_property
    def _habits(self) -> dict[str, Matrix]:
        times, expected, named = (part.sum(axis=0) for part in (self.gold, self.expected, self.named))
        usual = (self.named * self.gold).sum() / max(named.sum(), 1)
        belief = _BELIEF_IN_ZERO_SHOT
        scale = times.sum() / max(expected.sum(), 1e-6)
        habits = {
            "frequency": times / len(self.vectors),
            "used_over_expected": (times + belief) / (scale * expected + belief),
            "used_when_named": ((self.named * self.gold).sum(axis=0) + belief * usual) / (named + belief),
        }
        return {name: values[None, :].astype(np.float32) for name, values in habits.items()}


def _kernel(by_meaning: Matrix, by_words: Matrix) -> Matrix:
    return np.asarray(by_meaning / 2 + (by_meaning / 2 + 0.5) ** 4 / 2 + by_words)


def _votes(similarities: Matrix) -> Matrix:
    k = min(_NEIGHBOURS, similarities.shape[1])
    least = np.partition(similarities, -k, axis=1)[:, -k, None]
    weights = np.exp(_NEIGHBOUR_SHARPNESS * (similarities - 1)) * (similarities >= least) * (similarities > 0)
    # Far neighbours have little to say, so the votes add up to less than 1.
    return np.asarray(weights / (weights.sum(axis=1, keepdims=True) + np.exp(_NEIGHBOUR_SHARPNESS * -0.7)), np.float32)
