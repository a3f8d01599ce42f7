"""A model folder as a classifier."""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from kgtax.cache import digest
from kgtax.classify.classifier import AUTO, Classifier, EncoderChoice
from kgtax.classify.default import DefaultScorer
from kgtax.classify.results import Run
from kgtax.classify.scores import Scorer
from kgtax.classify.selection import Selection
from kgtax.encode.hub import locate_model
from kgtax.errors import InputError
from kgtax.formats.reading import StrPath
from kgtax.learn.folder import ENCODER, TAXONOMY, Folder, damaged, open_folder
from kgtax.taxonomy.reading import read_taxonomy

NETWORKS = ("bert", "gan-bert")


@dataclass(frozen=True, eq=False)
class TrainedClassifier(Classifier):
    folder: Folder = field(kw_only=True)

    def _build_scorer(self) -> Scorer:
        manifest, device = self.folder.manifest, self.encoder.device
        if manifest.kind in NETWORKS:
            from kgtax.learn.networks.head import HeadScorer

            return HeadScorer(self.folder.arrays(), self.taxonomy.hierarchy, manifest.level, device)
        from kgtax.learn.parts import Parts
        from kgtax.learn.ranker import RankerScorer

        parts = Parts.read(self.folder)
        if parts.ranker and parts.memory:
            base = DefaultScorer(self.taxonomy, parts.space, self.weights)
            return RankerScorer(base, parts.ranker, parts.memory, manifest.level, device)
        return DefaultScorer(self.taxonomy, parts.space, self.weights, device)

    @property
    def explains(self) -> bool:
        return self.folder.manifest.kind not in NETWORKS

    @cached_property
    def trained_on(self) -> frozenset[str]:
        return frozenset(self.folder.manifest.trained_on)

    def completed(self, selection: Selection, threshold: float | str | None) -> Selection:
        manifest = self.folder.manifest
        if manifest.level and selection.level not in (None, manifest.level):
            raise InputError(f"was trained for --level {manifest.level}, not {selection.level}", self.folder.path)
        own = manifest.threshold if threshold == AUTO and manifest.threshold is not None else threshold
        return super().completed(replace(selection, level=selection.level or manifest.level), own)

    def _identity(self) -> tuple[str, str]:
        manifest = self.folder.manifest
        return manifest.kind, digest(json.dumps(manifest.files), repr(manifest.weights))

    @cached_property
    def run(self) -> Run:
        return replace(super().run, encoder=self.folder.manifest.encoder)


def open_model(
    path: StrPath, encoder: str | None = None, device: str = "auto", speed: str | None = None, lang: str | None = None
) -> TrainedClassifier:
    """An option may repeat what the model was trained with, but not differ from it."""
    folder = open_folder(path)
    manifest = folder.manifest
    conflicts = {
        "--speed": (speed and speed != manifest.speed, manifest.speed.value),
        "--lang": (lang and lang.lower().replace("_", "-") != (manifest.lang or "").lower(), manifest.lang),
        "--encoder": (encoder and not _is_its_encoder(str(encoder), folder), manifest.encoder),
    }
    for option, (differs, own) in conflicts.items():
        if differs:
            raise InputError(f"was trained with {option} {own}; leave the option out, or train again", path)
    taxonomy = read_taxonomy(folder.path / TAXONOMY, lang=manifest.lang, scheme=manifest.scheme)
    if tuple(concept.uri for concept in taxonomy.concepts) != manifest.concepts:
        raise damaged(path, "its taxonomy has other concepts than its manifest")
    choice = EncoderChoice(manifest.encoder, device, manifest.speed, manifest.encoder_revision, manifest.skim)
    if manifest.encoder_inside:
        choice = replace(choice, name=str((folder.path / ENCODER).resolve()), revision=None)
    return TrainedClassifier(replace(taxonomy, name=manifest.taxonomy), choice, weights=manifest.weights, folder=folder)


def _is_its_encoder(name: str, folder: Folder) -> bool:
    if Path(name).expanduser().is_dir():
        return locate_model(name).revision == folder.manifest.encoder_revision
    return folder.manifest.encoder in (name, f"sentence-transformers/{name}")
