"""Less arithmetic for a passage: the encoder reads its opening, and a small companion reads all of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kgtax.encode.encoder import Encoder, Role, Vectors, unit_rows

_LAST_PARTIAL_WORD = re.compile(r"\s+\S{0,30}\Z")


@dataclass(frozen=True)
class Skim:
    """A model folder keeps these, so that new defaults never change its results."""

    companion: str | None = None
    companion_revision: str | None = None
    companion_shares: tuple[float, float] = (0.3, 0.8)
    """The companion's weight when the encoder has read all of a passage, and as it reads next to none."""
    passage_tokens: int = 384
    least_characters: int = 300
    part: float = 0.3

    def opening(self, passage: str) -> str:
        length = max(self.least_characters, int(self.part * len(passage)))
        return passage if len(passage) <= length else _LAST_PARTIAL_WORD.sub("", passage[: length + 1])


class SkimmingEncoder:
    """The two vectors stand side by side, so a dot product is the weighted mean of the two models' cosines."""

    def __init__(self, encoder: Encoder, companion: Encoder | None, skim: Skim) -> None:
        self._encoder, self._companion, self._skim = encoder, companion, skim
        self.files, self.device = encoder.files, encoder.device
        self.splitter = encoder.splitter.with_length(skim.passage_tokens)
        self.dimension = encoder.dimension + (companion.dimension if companion else 0)
        self.arithmetic = f"{encoder.arithmetic} {companion and companion.arithmetic} {skim}"

    def encode(self, texts: Sequence[str], role: Role) -> Vectors:
        openings = list(map(self._skim.opening, texts)) if role == "document" else texts
        own = self._encoder.encode(openings, role)
        if self._companion is None:
            return own
        if role == "query":
            return unit_rows(np.hstack([own, self._companion.encode(texts, role)]))
        skipped = [1 - len(opening) / (len(text) or 1) for opening, text in zip(openings, texts, strict=True)]
        shares = np.interp(skipped, (0, 1), self._skim.companion_shares).astype(np.float32)[:, None]
        return unit_rows(np.hstack([own * (1 - shares), _read_whole(self._companion, texts) * shares]))


def _read_whole(encoder: Encoder, texts: Sequence[str]) -> Vectors:
    """A passage can be longer than the companion's own length."""
    spans = encoder.splitter.split(texts)
    pieces = [text[start:end] for text, own in zip(texts, spans, strict=True) for start, end in own]
    weighted = encoder.encode(pieces, "document") * np.array([len(piece) or 1 for piece in pieces], np.float32)[:, None]
    return unit_rows(np.add.reduceat(weighted, np.cumsum([0, *map(len, spans)])[:-1]))
