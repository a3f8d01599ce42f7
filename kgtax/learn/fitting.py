"""The default way to learn: adapt to the unlabelled documents, then fit a ranker on the labelled ones."""

from dataclasses import replace
from typing import Any

from kgtax.cache import digest
from kgtax.classify.classifier import Classifier
from kgtax.classify.default import DefaultScorer, unrelated_vectors, zero_shot_space
from kgtax.formats.reading import StrPath
from kgtax.learn.adaptation import Adaptation, adapt
from kgtax.learn.examples import Examples
from kgtax.learn.observations import observe
from kgtax.learn.parts import Parts
from kgtax.learn.saving import save_parts


def fit(classifier: Classifier, examples: Examples, output: StrPath, level: int | None, seed: int) -> dict[str, Any]:
    taxonomy, encoder, weights = classifier.taxonomy, classifier.encoder, classifier.weights
    space = zero_shot_space(taxonomy, encoder, weights)
    scorer = DefaultScorer(taxonomy, space, weights)
    parts = Parts(space, Adaptation.none(space))
    # The labelled documents stay out of this, so that the ranker meets them as it will meet new ones.
    if examples.unlabelled:
        corpus = observe(examples.unlabelled, classifier, scorer.labels)
        adaptation, weights = adapt(scorer, corpus, unrelated_vectors(encoder, weights))
        parts = Parts(adaptation.applied_to(space), adaptation)
    counts = {"labelled": len(examples.texts), "unlabelled": len(examples.unlabelled)}
    report: dict[str, Any] = {"method": "ranker" if examples.texts else "adapted", **counts}
    fields: dict[str, Any] = {}
    if examples.texts:
        from kgtax.learn.ranker_fitting import fit_ranker

        seen = observe(examples.texts, classifier, scorer.labels)
        fitted = fit_ranker(
            DefaultScorer(taxonomy, parts.space, weights), seen, examples.texts, examples.gold, level, seed
        )
        parts = replace(parts, ranker=fitted.ranker, memory=fitted.memory)
        report |= fitted.report | {"threshold": fitted.threshold}
        fields = {
            "features": fitted.features,
            "threshold": fitted.threshold,
            "trained_on": sorted(map(digest, examples.texts)),
        }
    save_parts(output, classifier, parts, weights=weights, level=level, training=report, **fields)
    return report
