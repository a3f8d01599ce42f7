"""Carrying a model over to a new version of its vocabulary, without its corpus."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from kgtax.classify.classifier import Classifier
from kgtax.classify.default import zero_shot_space
from kgtax.classify.structure import indicator
from kgtax.errors import InputError
from kgtax.evaluation.gold import GoldReader
from kgtax.formats.reading import StrPath
from kgtax.formats.terms import KGTAX
from kgtax.languages import primary
from kgtax.learn.model import NETWORKS, TrainedClassifier
from kgtax.learn.parts import Parts
from kgtax.learn.saving import save_parts
from kgtax.taxonomy.model import Taxonomy


def carry_over(model: TrainedClassifier, taxonomy: Taxonomy, output: StrPath) -> dict[str, Any]:
    manifest = model.folder.manifest
    if manifest.kind in NETWORKS:
        raise InputError(
            f"a {manifest.kind} model has a fixed output for each concept; train it again", model.folder.path
        )
    if taxonomy.lang and manifest.lang and primary(taxonomy.lang) != primary(manifest.lang):
        raise InputError(f"is in {taxonomy.lang!r}, and the model in {manifest.lang!r}", taxonomy.name)
    mapping = _successors(model.taxonomy, taxonomy)
    if not mapping.nnz:
        raise InputError("has none of the model's concepts, so there is nothing to carry over", taxonomy.name)
    parts, space = Parts.read(model.folder), zero_shot_space(taxonomy, model.encoder, model.weights)
    adaptation = parts.adaptation.carried_over(mapping, space)
    memory = parts.memory.with_columns(mapping) if parts.memory else None
    ranker = parts.ranker
    if ranker is not None:
        known = np.setdiff1d(np.arange(mapping.shape[0]), ranker.newcomers)
        ranker = replace(ranker, newcomers=tuple(np.flatnonzero(mapping[known].sum(axis=0) == 0).tolist()))
    carried = Parts(adaptation.applied_to(space), adaptation, ranker, memory)
    changes = {"added": int((mapping.sum(axis=0) == 0).sum()), "removed": int((mapping.sum(axis=1) == 0).sum())}
    report = manifest.training | {"carried_over": changes}
    kept = manifest.model_dump(include={"encoder", "encoder_revision", "level", "features", "threshold", "trained_on"})
    save_parts(output, Classifier(taxonomy, model.choice, weights=model.weights), carried, training=report, **kept)
    return report


def _successors(old: Taxonomy, new: Taxonomy) -> sparse.csr_array:
    """Old concepts by new ones. A retired concept hands what was learnt of it to its replacement."""
    reader, rows = GoldReader(new), []
    for concept in old.concepts:
        # An IRI that was minted from a table changes with the label, but the table's id stays.
        by_id = concept.uri.startswith(KGTAX) and concept.notation and not new.matches(concept.uri)
        rows.append(reader.read([str(concept.notation) if by_id else concept.uri]))
    return indicator(rows, len(new.concepts)).astype(np.float32)
