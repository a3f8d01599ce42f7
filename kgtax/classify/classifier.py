"""One taxonomy with one method and one encoder. Nothing heavy is loaded until it is needed."""

from dataclasses import dataclass, field
from functools import cached_property

from kgtax import __version__
from kgtax.cache import digest
from kgtax.choices import Method, Speed
from kgtax.classify.results import Run
from kgtax.classify.scores import Scorer
from kgtax.classify.weights import Weights
from kgtax.encode.encoder import Encoder
from kgtax.encode.loading import load_encoder
from kgtax.taxonomy.model import Taxonomy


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
        from kgtax.classify.default import DefaultScorer
        from kgtax.classify.published import PriorScorer, UpScorer

        if self.method == Method.PRIOR:
            return PriorScorer(self.taxonomy.concepts, self.encoder)
        if self.method == Method.UP:
            return UpScorer(self.taxonomy, self.encoder, self.background)
        return DefaultScorer(self.taxonomy, self.encoder, self.weights)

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
