"""Telling the user, once for each language, when the encoder or the labels don't suit the documents."""

import logging
from collections.abc import Sequence

from kgtax.classify.classifier import Classifier
from kgtax.documents.document import Document
from kgtax.encode.hub import ModelFiles
from kgtax.languages import guess_language, primary

log = logging.getLogger(__name__)


class LanguageCheck:
    def __init__(self, classifiers: Sequence[Classifier]) -> None:
        self._classifiers = list({id(classifier.taxonomy): classifier for classifier in classifiers}.values())
        self._seen: set[str] = set()

    def check(self, documents: list[Document]) -> None:
        language = guess_language(document.text for document in documents[:50]) if self._classifiers else None
        if language is None or language in self._seen:
            return
        self._seen.add(language)
        for classifier in self._classifiers:
            taxonomy = classifier.taxonomy
            if not _suits(classifier.choice.files, language):
                log.warning(
                    "The documents seem to be in %r, which the encoder %s was not made for. "
                    "Use --doc-lang %s without --encoder, or name a multilingual encoder.",
                    *(language, classifier.choice.files.name, language),
                )
            elif language != primary(taxonomy.lang or "") and language in map(primary, taxonomy.languages):
                log.info("The documents seem to be in %r; --lang %s would use those labels.", language, language)


def _suits(encoder: ModelFiles, language: str) -> bool:
    """False only if the model's card lists its languages and this is not one of them."""
    known = encoder.languages()
    return not known or language in known or "multilingual" in known
