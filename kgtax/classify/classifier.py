"""One taxonomy with one method and one encoder. Nothing heavy is loaded until it is needed."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from kgtax import __version__
from kgtax.cache import digest
from kgtax.choices import Method, Speed
from kgtax.classify.batch import Batch
from kgtax.classify.results import Run
from kgtax.classify.scores import Scorer
from kgtax.classify.selection import Selection
from kgtax.classify.vectors import document_parts
from kgtax.classify.weights import Weights
from kgtax.encode.device import choose_device
from kgtax.encode.encoder import Encoder
from kgtax.encode.hub import ModelFiles, locate_model
from kgtax.encode.loading import load_encoder, run_model
from kgtax.encode.skimming import Skim, SkimmingEncoder
from kgtax.errors import InputError
from kgtax.taxonomy.model import Taxonomy

AUTO = "auto"


@dataclass(frozen=True)
class EncoderChoice:
    name: str
    device: str = "auto"
    speed: Speed = Speed.BALANCED
    revision: str | None = None
    skim: Skim | None = None

    def plain(self) -> EncoderChoice:
        """For whatever is defined by one encoder's own vectors, as the published methods are."""
        return replace(self, skim=None)

    @cached_property
    def is_on_cpu(self) -> bool:
        return choose_device(self.device) == "cpu"

    @cached_property
    def files(self) -> ModelFiles:
        return locate_model(self.name, self.revision)

    def pinned_skim(self) -> Skim | None:
        if self.skim is None or self.skim.companion is None or self.skim.companion_revision:
            return self.skim
        return replace(self.skim, companion_revision=locate_model(self.skim.companion).revision)

    @cached_property
    def loaded(self) -> Encoder:
        encoder = run_model(self.files, self.device, self.speed)
        if (skim := self.pinned_skim()) is None:
            return encoder
        if skim.companion is None:
            return SkimmingEncoder(encoder, None, skim)
        companion = load_encoder(skim.companion, self.device, self.speed, skim.companion_revision)
        return SkimmingEncoder(encoder, companion, skim)


@dataclass(frozen=True, eq=False)
class Classifier:
    taxonomy: Taxonomy
    choice: EncoderChoice
    method: Method = Method.DEFAULT
    background: tuple[str, ...] = field(default=(), repr=False)
    weights: Weights = field(default_factory=Weights, repr=False)

    @property
    def encoder(self) -> Encoder:
        return self.choice.loaded

    @cached_property
    def scorer(self) -> Scorer:
        return self._build_scorer()

    def _build_scorer(self) -> Scorer:
        from kgtax.classify.default import DefaultScorer, zero_shot_space
        from kgtax.classify.published import PriorScorer, UpScorer

        if self.method == Method.PRIOR:
            return PriorScorer(self.taxonomy.concepts, self.encoder)
        if self.method == Method.UP:
            return UpScorer(self.taxonomy, self.encoder, self.background)
        space = zero_shot_space(self.taxonomy, self.encoder, self.weights)
        return DefaultScorer(self.taxonomy, space, self.weights, self.encoder.device)

    def texts_to_embed(self, batch: Batch) -> list[str]:
        """What its scorer will ask the batch for, so that it can be embedded beforehand."""
        if self.method != Method.DEFAULT:
            return batch.openings
        return document_parts(batch, self.weights) if self.explains else [passage.text for passage in batch.passages]

    @property
    def explains(self) -> bool:
        return self.method == Method.DEFAULT

    @property
    def trained_on(self) -> frozenset[str]:
        """Hashes of the texts whose labels it has seen."""
        return frozenset()

    def completed(self, selection: Selection, threshold: float | str | None) -> Selection:
        """The selection with what a trained model has settled."""
        if threshold == AUTO:
            raise InputError("--threshold auto needs a model that was trained on labelled documents")
        try:
            return replace(selection, threshold=None if threshold is None else float(threshold))
        except ValueError:
            raise InputError(f"--threshold must be a number from 0 to 1, or auto, not {threshold!r}") from None

    def _identity(self) -> tuple[str, str]:
        """The method's name, and a hash of its parameters."""
        own = (__version__, repr(self.weights), repr(self.choice.pinned_skim()))
        return self.method.value, digest(*(own if self.method == Method.DEFAULT else self.background))

    @cached_property
    def run(self) -> Run:
        files, taxonomy, (method, settings) = self.choice.files, self.taxonomy, self._identity()
        return Run(
            method=method,
            encoder=files.name,
            encoder_revision=files.revision,
            speed=self.choice.speed.value,
            taxonomy=taxonomy.name,
            taxonomy_fingerprint=taxonomy.fingerprint,
            schemes=taxonomy.schemes,
            lang=taxonomy.lang,
            settings=settings,
        )
