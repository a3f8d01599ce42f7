"""A batch of texts, embedded only in the ways that some method asks for, and each piece only once."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kgtax.encode.encoder import Encoder, Vectors
from kgtax.encode.passages import SENTENCE_END, Span
from kgtax.encode.recent import RecentVectors

_SHORTEST_LEAD, _LONGEST_LEAD = 10, 400


class Passage(NamedTuple):
    document: int
    start: int
    text: str


class Batch:
    """The texts must not be blank."""

    def __init__(self, texts: Sequence[str], encoder: Encoder, recent: RecentVectors | None = None) -> None:
        self.texts, self.encoder, self._recent = texts, encoder, recent or RecentVectors()
        self._known: dict[str, Vectors] = {}

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def passages(self) -> list[Passage]:
        """Every part of every text, in order."""
        return [
            passage
            for row, spans in enumerate(self.encoder.splitter.split(self.texts))
            for passage in trimmed(row, self.texts[row], spans)
        ]

    @cached_property
    def first_passages(self) -> np.ndarray:
        """The position in `passages` where each text begins."""
        return np.searchsorted([passage.document for passage in self.passages], np.arange(len(self)))

    @cached_property
    def passage_counts(self) -> np.ndarray:
        return np.diff(self.first_passages, append=len(self.passages))

    @cached_property
    def leads(self) -> list[str]:
        return [lead_of(text.strip()) for text in self.texts]

    @cached_property
    def openings(self) -> list[str]:
        """What the published methods embed: each text, which the encoder cuts at its length."""
        # The first three passages hold all that the encoder reads, and spare it tokenising the rest.
        ends = {
            passage.document: passage.start + len(passage.text)
            for position, passage in enumerate(self.passages)
            if position < self.first_passages[passage.document] + 3
        }
        return [text[: ends[row]].strip() for row, text in enumerate(self.texts)]

    def count_long(self) -> int:
        """How many texts are longer than the encoder's length."""
        return int((self.passage_counts > 1).sum())

    def embed(self, texts: Sequence[str]) -> Vectors:
        if missing := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known |= self._recent.of(missing, self.encoder)
        return np.stack([self._known[text] for text in texts])


def trimmed(row: int, text: str, spans: Sequence[Span]) -> list[Passage]:
    pieces = [(start, text[start:end]) for start, end in spans]
    return [Passage(row, start + len(p) - len(p.lstrip()), p.strip()) for start, p in pieces if p.strip()]


def lead_of(text: str) -> str:
    """The title or first sentence, which in most genres says what the text is."""
    for end in SENTENCE_END.finditer(text, 0, _LONGEST_LEAD):
        if end.start() >= _SHORTEST_LEAD:
            return text[: end.start()]
    return text if len(text) <= _LONGEST_LEAD else text[: _LONGEST_LEAD * 3 // 4].rsplit(" ", 1)[0]
