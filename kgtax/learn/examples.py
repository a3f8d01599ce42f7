"""The documents that training works from."""

import logging
import random
from collections.abc import Iterable
from dataclasses import dataclass

from kgtax import limits
from kgtax.documents.document import Document
from kgtax.errors import InputError
from kgtax.evaluation.gold import Gold, GoldReader

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    gold: list[Gold]
    """One for each of `texts`."""
    unlabelled: list[str]


def gather(documents: Iterable[Document], reader: GoldReader | None, seed: int) -> Examples:
    """Without a reader, labels are ignored. A text that occurs twice is one example, so it cannot test itself."""
    labelled, unlabelled = _Sample(seed), _Sample(seed)
    had_labels = False
    for document in documents:
        if text := document.text.strip():
            had_labels |= bool(reader and document.labels)
            gold = reader.read(document.labels) if reader else Gold()
            (labelled if gold else unlabelled).add(text, gold)
    if not labelled.kept and not unlabelled.kept:
        raise InputError("there is no document with text to learn from")
    if reader and had_labels and not labelled.kept:
        raise reader.none_usable()
    for sample, kind in ((labelled, "labelled"), (unlabelled, "unlabelled")):
        if sample.seen > sample.size:
            variable = limits.TRAINING_DOCUMENTS.variable
            log.info("Using a random %d of the %d %s documents (%s).", sample.size, sample.seen, kind, variable)
    others = [text for text in unlabelled.kept if text not in labelled.kept]
    return Examples(list(labelled.kept), list(labelled.kept.values()), others)


class _Sample:
    """A reservoir, so that a corpus of any length takes bounded time and memory to learn from."""

    def __init__(self, seed: int) -> None:
        self.size, self.seen = limits.TRAINING_DOCUMENTS.value, 0
        self.kept: dict[str, Gold] = {}
        self._random, self._places = random.Random(seed), list[str]()

    def add(self, text: str, gold: Gold) -> None:
        if text in self.kept:
            self.kept[text] |= gold
            return
        self.seen += 1
        if len(self._places) < self.size:
            self._places.append(text)
        elif (place := self._random.randrange(self.seen)) < self.size:
            del self.kept[self._places[place]]
            self._places[place] = text
        else:
            return
        self.kept[text] = gold
