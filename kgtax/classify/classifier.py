"""One taxonomy with one method and one encoder. Nothing heavy is loaded until it is needed."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from kgtax import __version__
from kgtax.cache import digest
from kgtax.choices import Method, Speed
from kgtax.classify.results import Run
from kgtax.classify.scores import Scorer
from kgtax.classify.selection import Selection
from kgtax.classify.weights import Weights
from kgtax.encode.encoder import Encoder
from kgtax.encode.loading import load_encoder
from kgtax.errors import InputError
from kgtax.taxonomy.model import Taxonomy

AUTO = "auto"


@dataclass(frozen=True)
class EncoderChoice:
    name: str
    device: str = "auto"
    speed: Speed = Speed.BALANCED
    revision: str | None = None

    def load(self) -> Encoder:
        return load_encoder(self.name, self.device, self.speed, self.revision)


@dataclass(frozen=True, eq=False)
class Classifier:
    taxonomy: Taxonomy
    choice: EncoderChoice
    method: Method = Method.DEFAULT
    background: tuple[str, ...] = field(default=(), repr=False)
    weights: Weights = field(default_factory=Weights, repr=False)

    @cached_property
    def encoder(self) -> Encoder:
        return self.choice.load()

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
        parameters = (__version__, repr(self.weights)) if self.method == Method.DEFAULT else self.background
        return self.method.value, digest(*parameters)

    @cached_property
    def run(self) -> Run:
        files, taxonomy, (method, settings) = self.encoder.files, self.taxonomy, self._identity()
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
