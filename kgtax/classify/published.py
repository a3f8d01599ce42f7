"""The published zero-shot methods: the prior, and Upwards Score Propagation (Bongiovanni et al., 2023)."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kgtax.classify.batch import Batch
from kgtax.classify.scores import Scores
from kgtax.encode.cached import CachedEncoder
from kgtax.encode.device import Array, Device
from kgtax.encode.encoder import Encoder, Vectors
from kgtax.taxonomy.hierarchy import Hierarchy
from kgtax.taxonomy.labels import as_words
from kgtax.taxonomy.model import Concept, Taxonomy

CONSTANT_ALPHA = 0.2
_ALPHA_PERCENTILE = 99


def label_vectors(concepts: Sequence[Concept], encoder: Encoder) -> tuple[Vectors, NDArray[np.intp]]:
    """A vector for each distinct bare label, and each concept's row. A missing label's vector is zero."""
    rows: dict[str, int] = {}
    numbers = [rows.setdefault(as_words(c.label) if c.labelled else "", len(rows)) for c in concepts]
    vectors = CachedEncoder(encoder).encode(list(rows), "query")
    if "" in rows:
        vectors[rows[""]] = 0
    return vectors, np.array(numbers, np.intp)


class PriorScorer:
    """The cosine between the text and each bare label."""

    def __init__(self, concepts: Sequence[Concept], encoder: Encoder) -> None:
        self._device = encoder.device
        # Concepts with one label share one column, so that they tie exactly in every batch.
        vectors, columns = label_vectors(concepts, encoder)
        self._vectors, self._columns = self._device.put(vectors), self._device.put(columns)

    def score(self, batch: Batch) -> Scores:
        return Scores((self._device.put(batch.embed(batch.openings)) @ self._vectors.T)[:, self._columns])

    def percentiles(self, unrelated: Vectors) -> NDArray[np.float32]:
        texts, step = self._device.put(unrelated), 4096
        parts = [
            np.percentile(self._device.get(self._vectors[start : start + step] @ texts.T), _ALPHA_PERCENTILE, axis=1)
            for start in range(0, len(self._vectors), step)
        ]
        return np.asarray(np.concatenate(parts)[self._device.get(self._columns)], np.float32)


class Propagation:
    """UP's rule, applied in steps. One step has every parent of one height meet its nth child."""

    def __init__(self, hierarchy: Hierarchy, alphas: NDArray[np.float32], device: Device) -> None:
        self._device = device
        meetings = defaultdict(list)
        for parent, (height, children) in enumerate(zip(hierarchy.heights.tolist(), hierarchy.children, strict=True)):
            for turn, child in enumerate(children):
                meetings[height, turn].append((parent, child))
        self._steps = []
        for _, pairs in sorted(meetings.items()):
            parents, turn_children = np.array(pairs).T
            self._steps.append(tuple(map(device.put, (parents, turn_children, alphas[parents]))))
        self._is_parent = device.put(hierarchy.heights > 0)

    def __call__(self, priors: Array) -> Array:
        xp = self._device.xp
        scores = xp.where(self._is_parent, xp.clip(priors, 0, None), priors)
        for parents, children, alpha in self._steps:
            own, child = scores[:, parents], scores[:, children]
            raised = xp.where(child >= alpha, child, xp.clip(own * xp.exp(child - own), None, 1))
            scores[:, parents] = xp.where(child > own, raised, own)
        return scores


class UpScorer:
    """Children raise their parents. Proposed concepts take part, as in HiLA, and are then dropped."""

    def __init__(self, taxonomy: Taxonomy, encoder: Encoder, background: Sequence[str] = ()) -> None:
        self._size = len(taxonomy.concepts)
        self._prior = PriorScorer(taxonomy.with_proposed, encoder)
        alphas = np.full(taxonomy.deepened.size, CONSTANT_ALPHA, np.float32)
        if background:
            alphas = self._prior.percentiles(CachedEncoder(encoder).encode(background, "document"))
        self._propagate = Propagation(taxonomy.deepened, alphas, encoder.device)

    def score(self, batch: Batch) -> Scores:
        return Scores(self._propagate(self._prior.score(batch).direct)[:, : self._size])
