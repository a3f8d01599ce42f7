"""Learning from documents, and writing the model folder."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from kgtax.choices import TrainingMethod, choose
from kgtax.classify.classifier import Classifier
from kgtax.documents.document import Document, Documents, as_documents
from kgtax.errors import InputError
from kgtax.evaluation.gold import GoldReader
from kgtax.formats.reading import StrPath
from kgtax.languages import guess_language, primary
from kgtax.learn.carrying import carry_over
from kgtax.learn.examples import gather
from kgtax.learn.fitting import fit
from kgtax.learn.folder import check_replaceable
from kgtax.learn.networks.settings import DEFAULT_ENCODER, MULTILINGUAL_ENCODER, Schedule
from kgtax.learn.networks.splitting import split
from kgtax.learn.pbt_flow.flow import PbtFlow, augmented
from kgtax.sources import Settings, Source, is_model_folder

log = logging.getLogger(__name__)

_SAMPLED_FOR_LANGUAGE = 50


def train(
    source: Source,
    documents: Documents | None,
    output: StrPath,
    *,
    method: str = TrainingMethod.DEFAULT,
    level: int | None = None,
    ignore_labels: bool = False,
    seed: int = 0,
    taxonomy: Source | None = None,
    validation: Documents | None = None,
    schedule: Schedule | None = None,
    pbt_flow: PbtFlow | None = None,
    unlabel_sparse: bool = False,
    encoder: str | None = None,
    device: str = "auto",
    speed: str | None = None,
    lang: str | None = None,
    doc_lang: str | None = None,
) -> dict[str, Any]:
    """Writes a model folder, and returns the report that its manifest keeps. docs/training.md has the options."""
    method, settings = choose(TrainingMethod, method), Settings(encoder, device, speed, lang, doc_lang)
    check_replaceable(output)
    if method == TrainingMethod.DEFAULT and (schedule or pbt_flow or validation is not None):
        raise InputError("--pbt-flow, --validation and the options of a network need --method bert or gan-bert")
    if unlabel_sparse and not (pbt_flow and method == TrainingMethod.GAN_BERT):
        raise InputError("--unlabel-sparse needs --method gan-bert and --pbt-flow")
    if not 0 <= seed < 2**31:
        raise InputError(f"--seed must be from 0 to {2**31 - 1}")
    if taxonomy is not None:
        if documents is not None or level or method != TrainingMethod.DEFAULT or not is_model_folder(source):
            raise InputError("--taxonomy carries a model over: give its folder as SOURCE, and no documents or method")
        model = settings.open_model(source)
        return carry_over(model, replace(settings, doc_lang=model.taxonomy.lang).read(taxonomy), output)
    if documents is None:
        raise InputError("give documents to learn from: files, folders, or - for standard input")
    stream = as_documents(documents)
    if is_model_folder(source):
        model = settings.open_model(source)
        log.info("Taking the model's taxonomy and encoder. What it learnt from other documents is not kept.")
        classifier = Classifier(model.taxonomy, model.choice)
    else:
        settings, stream = _with_language_of(stream, settings)
        read = settings.read(source)
        if method != TrainingMethod.DEFAULT and not encoder:
            english = all(primary(tag) == "en" for tag in (read.lang, settings.doc_lang) if tag)
            settings = replace(settings, encoder=DEFAULT_ENCODER if english else MULTILINGUAL_ENCODER)
        classifier = Classifier(read, settings.encoder_for(read))
    reader = GoldReader(classifier.taxonomy, level)
    examples = gather(stream, None if ignore_labels else reader, seed)
    held = None if validation is None else gather(as_documents(validation), reader, seed)
    reader.warn()
    if method == TrainingMethod.DEFAULT:
        return fit(classifier, examples, output, level, seed)
    from kgtax.learn.networks.fine_tuning import Trainer

    stages = pbt_flow and pbt_flow.stages(seed, device, settings.doc_lang or classifier.taxonomy.lang)
    rows = split(examples, held, seed, partial(augmented, list(stages.values())) if stages else None, unlabel_sparse)
    if method == TrainingMethod.GAN_BERT and not rows.unlabelled:
        log.warning("There are no unlabelled documents, which are what GAN-BERT learns more from than BERT.")
    trainer = Trainer(
        replace(classifier, choice=classifier.choice.plain()), method.value, rows, schedule or Schedule(), seed
    )
    return trainer.save(output, trainer.train(), level)


def _with_language_of(documents: Iterator[Document], settings: Settings) -> tuple[Settings, Iterator[Document]]:
    """A model is for one corpus, so unlike annotation it may choose its encoder by the documents."""
    first = list(islice(documents, _SAMPLED_FOR_LANGUAGE))
    if not settings.doc_lang and not settings.encoder:
        settings = replace(settings, doc_lang=guess_language(document.text for document in first))
    return settings, chain(first, documents)
