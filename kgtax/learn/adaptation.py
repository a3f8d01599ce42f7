"""Moving the concepts towards the documents that fall under them, without labels: soft k-means."""

import logging
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from kgtax.classify.default import DefaultScorer, Space
from kgtax.classify.lexical import Wording
from kgtax.classify.weights import Weights
from kgtax.encode.encoder import Vectors, unit_rows
from kgtax.learn.observations import Observations

log = logging.getLogger(__name__)

_ROUNDS = 4
# With this many documents, each change is made by half.
_HALF_TRUSTED_AT = 200
# Where the median best score is this low, zero-shot is mostly wrong, and adapting would entrench its errors.
_SURE_BETWEEN = (0.2, 0.35)
# Taking away all of the mean would erase what a skewed corpus is about.
_CENTRING = 0.5
_PULL, _PSEUDO_DOCUMENTS = 2.0, 4.0
_PRIOR, _GAIN = 0.25, 0.25
_CONFIDENCE_SAMPLE = 1000
_LENDERS = 3


@dataclass(frozen=True)
class Adaptation:
    """What was learnt, apart from the vocabulary's own vectors, so that it can be carried to a new version."""

    centre: NDArray[np.float32]
    concept_centre: NDArray[np.float32]
    pulls: Vectors
    priors: NDArray[np.float32]
    scale_and_offset: NDArray[np.float32]

    @classmethod
    def none(cls, space: Space) -> Adaptation:
        origin, scale = np.zeros_like(space.centre), np.linalg.norm(space.concepts, axis=1).max()
        return cls(
            origin, origin, np.zeros_like(space.concepts), np.zeros_like(space.bias), np.array([scale, 0], np.float32)
        )

    def directions(self, space: Space) -> Vectors:
        return unit_rows(unit_rows(unit_rows(space.concepts) - self.concept_centre) + self.pulls)

    def applied_to(self, space: Space) -> Space:
        scale, offset = self.scale_and_offset
        return Space(self.directions(space) * scale, self.centre, space.bias + self.priors + offset)

    def carried_over(self, mapping: sparse.csr_array, space: Space) -> Adaptation:
        """A new concept borrows from the old ones nearest to it, or it could never compete with them."""
        sources = mapping.sum(axis=0)
        pulls, priors = (mapping.T @ self.pulls) / sources.clip(1)[:, None], (mapping.T @ self.priors) / sources.clip(1)
        old, vectors = np.flatnonzero(sources), unit_rows(space.concepts)
        old_vectors = vectors[old]
        for number in np.flatnonzero(sources == 0):
            nearest = old[np.argsort(old_vectors @ vectors[number])[-_LENDERS:]]
            pulls[number], priors[number] = pulls[nearest].mean(axis=0), max(0, priors[nearest].mean())
        return replace(self, pulls=pulls.astype(np.float32), priors=priors.astype(np.float32))


def adapt(scorer: DefaultScorer, corpus: Observations, unrelated: Vectors) -> tuple[Adaptation, Weights]:
    """`scorer` is the zero-shot one. The weights that come back keep the scores as cautious as its are."""
    space, sample = scorer.space, corpus[:: -(-len(corpus) // _CONFIDENCE_SAMPLE)]
    _, vectors, wording = next(sample.chunks())
    confidences = scorer.probabilities(scorer.evidence(vectors, wording)).direct.max(axis=1)
    sureness = float(np.interp(np.median(confidences), _SURE_BETWEEN, (0, 1)))
    if sureness < 0.5:
        log.info("Zero-shot is unsure of most of these documents, so little is learnt from them. Labels would help.")
    trust = sureness * len(corpus) / (len(corpus) + _HALF_TRUSTED_AT)
    spread = _spread(sample.vectors, space.concepts)
    adaptation = replace(
        Adaptation.none(space),
        centre=_CENTRING * trust * corpus.vectors.mean(axis=0),
        concept_centre=_CENTRING * trust * unit_rows(space.concepts).mean(axis=0),
    )
    documents = unit_rows(corpus.vectors - adaptation.centre)
    residuals = documents - _CENTRING * documents.mean(axis=0)

    def rescaled(adaptation: Adaptation, gain: float) -> Adaptation:
        """Evidence keeps its unit, and texts on other subjects keep their low scores."""
        scale = gain * spread / _spread(unit_rows(sample.vectors - adaptation.centre), adaptation.directions(space))
        unshifted = replace(adaptation, scale_and_offset=np.array([scale, 0], np.float32)).applied_to(space)
        offset = (space.evidence(unrelated).max(axis=1) - unshifted.evidence(unrelated).max(axis=1)).mean()
        return replace(adaptation, scale_and_offset=np.array([scale, offset], np.float32))

    words = [sparse.csr_array(scorer.from_words(wording)) for _, _, wording in corpus.chunks()]
    adaptation = rescaled(adaptation, 1)
    for _ in range(_ROUNDS):
        current, start = adaptation.applied_to(space), 0
        masses, sums = np.zeros_like(space.bias), np.zeros_like(space.concepts)
        for some in words:
            rows, start = slice(start, start + some.shape[0]), start + some.shape[0]
            evidence = current.evidence(corpus.vectors[rows]) + some.toarray()
            shares = np.exp((scorer.weights.sharpness * (evidence - evidence.max(axis=1, keepdims=True))).clip(-50))
            shares /= shares.sum(axis=1, keepdims=True)
            masses, sums = masses + shares.sum(axis=0), sums + shares.T @ residuals[rows]
        priors = _PRIOR * trust * np.log1p(masses)
        pulls = _PULL * trust * sums / (masses + _PSEUDO_DOCUMENTS)[:, None]
        learnt = replace(adaptation, pulls=pulls, priors=(priors - priors @ masses / masses.sum()).astype(np.float32))
        adaptation = rescaled(learnt, 1 + _GAIN * trust)
    return adaptation, _as_cautious(scorer, adaptation.applied_to(space), vectors, wording, float(confidences.mean()))


def _spread(documents: Vectors, concepts: Vectors) -> float:
    return max(float((documents @ concepts.T).std(axis=1).mean()), 1e-6)


def _as_cautious(scorer: DefaultScorer, space: Space, vectors: Vectors, wording: Wording, wanted: float) -> Weights:
    """Concepts that have moved to their documents look surer than they have become."""
    adapted = DefaultScorer(scorer.taxonomy, space, scorer.weights)
    evidence, usual = adapted.evidence(vectors, wording), scorer.weights.sharpness

    def excess(sharpness: float) -> float:
        adapted.weights = replace(scorer.weights, sharpness=sharpness)
        return float(adapted.probabilities(evidence).direct.max(axis=1).mean() - wanted)

    least = usual / 3
    sharpness = (
        usual
        if excess(usual) <= 0
        else least
        if excess(least) >= 0
        else optimize.brentq(excess, least, usual, xtol=0.005)
    )
    return replace(scorer.weights, sharpness=round(sharpness, 3))
