"""Fitting the ranker, and finding by cross-validation whether and how far to trust it."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import lightgbm
import numpy as np
from scipy import optimize, sparse
from scipy.special import expit

from kgtax.classify.default import DefaultScorer
from kgtax.classify.lexical import Matrix
from kgtax.classify.structure import indicator
from kgtax.classify.words import Stems
from kgtax.evaluation.gold import Gold
from kgtax.learn.features import Candidates, FeatureMaker
from kgtax.learn.held_out import HeldOut
from kgtax.learn.memory import Memory, hashed_terms
from kgtax.learn.observations import Observations
from kgtax.learn.ranker import Ranker
from kgtax.progress import progress

log = logging.getLogger(__name__)

_FEWEST_FOR_TREES, _MOST_FOR_TREES = 20, 3000
_FEATURE_FOLDS, _TREE_FOLDS = 10, 4
_HALF_TRUSTED_AT = 25
_MOST_ROUNDS, _PATIENCE = 300, 20
# The trees are used only if they beat zero-shot by this many standard errors.
_PROOF = 1.5
_TREES = {
    "objective": "binary",
    "learning_rate": 0.06,
    "num_leaves": 8,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.5,
    "lambda_l2": 20,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


class Fitted(NamedTuple):
    ranker: Ranker
    memory: Memory
    features: tuple[str, ...]
    threshold: float
    report: dict[str, Any]


def fit_ranker(
    scorer: DefaultScorer, seen: Observations, texts: Sequence[str], gold: Sequence[Gold], level: int | None, seed: int
) -> Fitted:
    maker = FeatureMaker(scorer, level)
    expected = [maker.zero_shot(vectors, wording).expected for _, vectors, wording in seen.chunks()]
    terms, labels = hashed_terms(texts, Stems(scorer.taxonomy.lang)), indicator(gold, len(maker.targets))
    # Stored vectors have half the digits, and training must see what later runs will.
    vectors = seen.vectors.astype(np.float16).astype(np.float32)
    order = np.random.default_rng(seed).permutation(len(seen))
    memory = Memory(vectors, terms, labels, sparse.vstack(expected, format="csr"), seen.wording[0].minimum(1)).rows(
        order
    )
    rows, candidates = _out_of_fold(maker, memory, seen[order])
    row_gold = [gold[row] for row in order[rows]]
    right = np.array(
        [[n in each for n in some] for some, each in zip(candidates.concepts.tolist(), row_gold, strict=True)]
    )
    slope, intercept = _calibration(candidates.log_odds, right)
    ranker, start = Ranker(slope, intercept, 0, None), slope * candidates.log_odds + intercept
    held_out = zero_shot = HeldOut(candidates.concepts, expit(start), row_gold)
    if len(rows) >= _FEWEST_FOR_TREES and right.any() and not right.all():
        trust = len(seen) / (len(seen) + _HALF_TRUSTED_AT)
        trees, corrections = _boost(candidates, start, right, seed)
        corrected = HeldOut(candidates.concepts, expit(start + trust * corrections), row_gold)
        gains = corrected.ranking.ndcg(10) - zero_shot.ranking.ndcg(10)
        if gains.mean() > _PROOF * gains.std() / np.sqrt(len(gains)):
            ranker, held_out = Ranker(slope, intercept, trust, trees), corrected
    if ranker.trees is None:
        log.info("These labels did not prove better than zero-shot, so the model keeps its order of concepts.")
    report = {"cross_validated": held_out.figures(), "zero_shot": zero_shot.figures(), "uses_trees": bool(ranker.trees)}
    return Fitted(ranker, memory, candidates.names, held_out.threshold, report)


def _out_of_fold(maker: FeatureMaker, memory: Memory, seen: Observations) -> tuple[np.ndarray, Candidates]:
    """Each document's features, from a memory that lacks it."""
    everything = np.arange(len(seen))
    used = everything[:_MOST_FOR_TREES]
    folds = [used[fold::_FEATURE_FOLDS] for fold in range(min(_FEATURE_FOLDS, len(used)))]
    parts = []
    with progress("Making features", len(used)) as advance:
        for fold in folds:
            # A lone document makes no trees, so there it does no harm that it sees itself.
            others = memory.rows(np.setdiff1d(everything, fold) if len(seen) > 1 else everything)
            for some, vectors, wording in seen[fold].chunks():
                parts.append(
                    maker.candidates(maker.zero_shot(vectors, wording), others, vectors, memory.terms[fold[some]])
                )
                advance(len(vectors))
    concepts, features, names, odds = zip(*parts, strict=True)
    return np.concatenate(folds), Candidates(
        np.concatenate(concepts), np.concatenate(features), names[0], np.concatenate(odds)
    )


def _calibration(odds: Matrix, right: np.ndarray) -> tuple[float, float]:
    """Platt scaling, held near "no change" until there are labels enough to move it."""
    x, y = odds.ravel().astype(float), right.ravel()

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        z, moved = line[0] * x + line[1], (line - [1, 0]) * [20, 2]
        errors = expit(z) - y
        return (np.logaddexp(0, z) - y * z).sum() + moved @ (line - [1, 0]) / 2, moved + [errors @ x, errors.sum()]  # noqa: RUF005

    slope, intercept = optimize.minimize(loss, [1, 0], jac=True, bounds=[(0.3, 3), (None, None)]).x
    return float(slope), float(intercept)


def _boost(candidates: Candidates, start: Matrix, right: np.ndarray, seed: int) -> tuple[Any, Matrix]:
    """The trees, and each document's corrections from trees that did not see it."""
    features, options = candidates.features.reshape(right.size, -1), _TREES | {"seed": seed}
    data = lightgbm.Dataset(features, right.ravel(), init_score=start.ravel(), feature_name=list(candidates.names))
    fold_of = np.repeat(np.arange(len(right)) * _TREE_FOLDS // len(right), right.shape[1])
    folds = [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(_TREE_FOLDS)]
    with progress("Fitting trees") as advance:
        callbacks: list[Any] = [lightgbm.early_stopping(_PATIENCE, verbose=False), lambda _: advance(1)]
        tried: Any = lightgbm.cv(options, data, _MOST_ROUNDS, folds, callbacks=callbacks, return_cvbooster=True)
    rounds, corrections = len(tried["valid binary_logloss-mean"]), np.zeros(right.size, np.float32)
    for booster, (_, held) in zip(tried["cvbooster"].boosters, folds, strict=True):
        corrections[held] = booster.predict(features[held], raw_score=True, num_iteration=rounds)
    return lightgbm.train(options, data, rounds), corrections.reshape(right.shape)
