"""Taking a stream of documents a batch at a time, and telling the user when the encoder doesn't suit them."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence

from kgtax.choices import Method
from kgtax.classify.batch import Batch
from kgtax.classify.classifier import Classifier
from kgtax.documents.document import Document
from kgtax.encode.encoder import Encoder
from kgtax.languages import guess_language, primary

log = logging.getLogger(__name__)

# A few seconds of work: enough to fill the hardware, and little enough to keep progress and output moving.
_CHARACTERS_PER_CORE, _CHARACTERS_ON_GPU = 50_000, 4_000_000
_MOST_SCORES, _MOST_DOCUMENTS = 2**22, 4096


class BatchStream:
    """Yields documents with, for each classifier, the batch of those that are not blank (None if all are)."""

    def __init__(
        self, documents: Iterable[Document], classifiers: Sequence[Classifier], languages_seen: set[str] | None = None
    ) -> None:
        self._documents, self._classifiers = documents, classifiers
        self._language_checked = set() if languages_seen is None else languages_seen

    def __iter__(self) -> Iterator[tuple[list[Document], list[Batch] | None]]:
        cut = 0
        for documents in self._groups():
            texts = [document.text for document in documents if document.text.strip()]
            if not texts:
                yield documents, None
                continue
            shared = {id(c.encoder): Batch(texts, c.encoder) for c in self._classifiers}
            batches = [shared[id(classifier.encoder)] for classifier in self._classifiers]
            self._check_language(texts)
            pairs = zip(self._classifiers, batches, strict=True)
            cut += max((batch.count_long() for c, batch in pairs if c.method != Method.DEFAULT), default=0)
            yield documents, batches
        if cut:
            log.warning("As published, prior and up read only the start of a long text; %d were cut.", cut)

    def _groups(self) -> Iterator[list[Document]]:
        concepts = max(len(classifier.taxonomy.concepts) for classifier in self._classifiers)
        most = min(_MOST_DOCUMENTS, max(16, _MOST_SCORES // concepts))
        group: list[Document] = []
        characters, budget = 0, _CHARACTERS_PER_CORE * (os.cpu_count() or 1)
        for document in self._documents:
            group.append(document)
            characters += len(document.text)
            if characters >= budget or len(group) >= most:
                yield group
                group, characters = [], 0
                if self._classifiers[0].encoder.device.torch_name not in (None, "cpu"):
                    budget = _CHARACTERS_ON_GPU
        if group:
            yield group

    def _check_language(self, texts: list[str]) -> None:
        language = guess_language(texts[:50])
        if language is None or language in self._language_checked:
            return
        self._language_checked.add(language)
        for classifier in {id(c.taxonomy): c for c in self._classifiers}.values():
            taxonomy = classifier.taxonomy
            if not suits(classifier.encoder, language):
                log.warning(
                    "The documents seem to be in %r, which the encoder %s was not made for. "
                    "Use --doc-lang %s without --encoder, or name a multilingual encoder.",
                    *(language, classifier.encoder.files.name, language),
                )
            elif language != primary(taxonomy.lang or "") and language in map(primary, taxonomy.languages):
                log.info("The documents seem to be in %r; --lang %s would use those labels.", language, language)


def suits(encoder: Encoder, language: str) -> bool:
    """False only if the model's card lists its languages and this is not one of them."""
    known = encoder.files.languages()
    return not known or language in known or "multilingual" in known
