"""From what the user names as SOURCE, and their options, to a classifier."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from kgtax.choices import Method, Speed, choose
from kgtax.classify.classifier import Classifier, EncoderChoice
from kgtax.documents.document import Documents, as_documents
from kgtax.encode.loading import MULTILINGUAL_ENCODER, SMALL_ENCODERS, default_encoder, default_skim
from kgtax.errors import InputError
from kgtax.formats.reading import StrPath
from kgtax.taxonomy.model import Taxonomy
from kgtax.taxonomy.reading import announce_language, read_taxonomy, require_concepts

if TYPE_CHECKING:
    from kgtax.learn.model import TrainedClassifier

log = logging.getLogger(__name__)

Source = Taxonomy | StrPath

_FEWEST_BACKGROUND_TEXTS = 20


@dataclass(frozen=True)
class Settings:
    """The options that every classifying verb shares. None leaves the choice to kgtax."""

    encoder: str | None = None
    device: str = "auto"
    speed: str | None = None
    lang: str | None = None
    doc_lang: str | None = None

    def read(self, source: Source) -> Taxonomy:
        if isinstance(source, Taxonomy):
            if self.lang and self.lang.lower() != (source.lang or "").lower():
                raise InputError(f"was read in {source.lang!r}; pass lang to read_taxonomy", source.name)
            taxonomy = source
        else:
            taxonomy = read_taxonomy(source, lang=self.lang, doc_lang=self.doc_lang)
        require_concepts(taxonomy)
        if not self.lang:
            announce_language(taxonomy)
        return taxonomy

    def open_model(self, source: Source) -> TrainedClassifier:
        from kgtax.learn.model import open_model

        return open_model(str(source), self.encoder, self.device, self.speed, self.lang)

    def encoder_for(self, taxonomy: Taxonomy) -> EncoderChoice:
        large, speed = default_encoder(taxonomy.lang, self.doc_lang), choose(Speed, self.speed or Speed.BALANCED)
        name = self.encoder or (SMALL_ENCODERS[large] if speed == Speed.FAST else large)
        if not self.encoder and large == MULTILINGUAL_ENCODER:
            log.info("Using the multilingual encoder %s.", name)
        return EncoderChoice(str(name), self.device, speed, skim=default_skim(str(name), speed))


def open_classifiers(
    source: Source, settings: Settings, methods: Iterable[str], background: Documents | None = None
) -> list[Classifier]:
    """One classifier for each method, all on one reading of the source."""
    chosen = [choose(Method, method) for method in methods]
    texts = () if background is None else tuple(d.text for d in as_documents(background) if d.text.strip())
    if background is not None and Method.UP not in chosen:
        raise InputError("--background applies to --method up only")
    if background is not None and len(texts) < _FEWEST_BACKGROUND_TEXTS:
        raise InputError(f"--background needs at least {_FEWEST_BACKGROUND_TEXTS} texts, and about 1,000 is best")
    if is_model_folder(source):
        default: Classifier = settings.open_model(source)
    else:
        taxonomy = settings.read(source)
        default = Classifier(taxonomy, settings.encoder_for(taxonomy))
    return [
        default
        if method == Method.DEFAULT
        else Classifier(default.taxonomy, default.choice.plain(), method, texts if method == Method.UP else ())
        for method in chosen
    ]


def is_model_folder(source: Source) -> bool:
    return not isinstance(source, Taxonomy) and Path(source).is_dir()
