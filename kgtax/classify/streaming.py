"""Taking a stream of documents a batch at a time. One batch is embedded while others are read and scored."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from kgtax.choices import Method
from kgtax.classify.batch import Batch
from kgtax.classify.classifier import Classifier
from kgtax.classify.suitability import LanguageCheck
from kgtax.cores import usable_cores
from kgtax.documents.document import Document
from kgtax.encode.recent import RecentVectors

log = logging.getLogger(__name__)


# A few seconds of work: enough to fill the hardware, and little enough to keep progress and output moving.
_CHARACTERS_PER_CORE, _CHARACTERS_ON_GPU = 50_000, 2_000_000
_MOST_SCORES, _MOST_DOCUMENTS = 2**22, 4096
# With two, one batch is tokenised while the other has the model.
_BATCHES_AHEAD = 2


def _characters_per_batch(classifiers: Sequence[Classifier]) -> int:
    return _CHARACTERS_PER_CORE * usable_cores() if classifiers[0].choice.is_on_cpu else _CHARACTERS_ON_GPU


def grouped(
    documents: Iterable[Document], classifiers: Sequence[Classifier], languages: LanguageCheck | None = None
) -> Iterator[list[Document]]:
    languages = languages or LanguageCheck(classifiers)
    concepts = max(len(classifier.taxonomy.concepts) for classifier in classifiers)
    most = min(_MOST_DOCUMENTS, max(16, _MOST_SCORES // concepts))
    group: list[Document] = []
    characters, budget = 0, _characters_per_batch(classifiers)
    for document in documents:
        group.append(document)
        characters += len(document.text)
        if characters >= budget or len(group) >= most:
            languages.check(group)
            yield group
            group, characters = [], 0
    if group:
        languages.check(group)
        yield group


def texts_of(documents: Iterable[Document]) -> list[str]:
    return [document.text for document in documents if document.text.strip()]


def embedded[Item](
    items: Iterable[Item], texts_in: Callable[[Item], list[str]], classifiers: Sequence[Classifier]
) -> Iterator[tuple[Item, list[Batch]]]:
    """Each item with a batch for each classifier, or with none if it has no texts.

    Items are taken on the caller's thread, because many sources of documents allow no other.
    """
    abandoned, cut = threading.Event(), 0
    recent: dict[int, RecentVectors] = {}
    waiting: deque[tuple[Item, list[Batch], Future[None]]] = deque()

    def embed(batches: list[Batch]) -> None:
        for classifier, batch in zip(classifiers, batches, strict=False):
            # In steps, so that an interrupt need not wait for the whole of a huge document.
            for some in _steps(classifier.texts_to_embed(batch), 3 * _characters_per_batch(classifiers)):
                if not abandoned.is_set():
                    batch.embed(some)

    def finished(leaving: int) -> Iterator[tuple[Item, list[Batch]]]:
        nonlocal cut
        while len(waiting) > leaving:
            item, batches, embedding = waiting.popleft()
            embedding.result()
            pairs = zip(classifiers, batches, strict=False)
            cut += max((batch.count_long() for c, batch in pairs if c.method != Method.DEFAULT), default=0)
            yield item, batches

    with ThreadPoolExecutor(_BATCHES_AHEAD) as pool:
        try:
            for item in items:
                batches = []
                if texts := texts_in(item):
                    encoders = {id(c.encoder): c.encoder for c in classifiers}
                    shared = {n: Batch(texts, e, recent.setdefault(n, RecentVectors())) for n, e in encoders.items()}
                    batches = [shared[id(classifier.encoder)] for classifier in classifiers]
                waiting.append((item, batches, pool.submit(embed, batches)))
                yield from finished(_BATCHES_AHEAD)
            yield from finished(0)
        finally:
            abandoned.set()
    if cut:
        log.warning("As published, prior and up read only the start of a long text; %d were cut.", cut)


def _steps(texts: list[str], characters: int) -> Iterator[list[str]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        if (size := size + len(text)) >= characters or end == len(texts):
            yield texts[start:end]
            start, size = end, 0
