"""All that training needs to know of the texts, read once and kept sparse."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from kgtax.classify.classifier import Classifier
from kgtax.classify.lexical import Lexicon, Wording
from kgtax.classify.streaming import embedded, grouped, texts_of
from kgtax.classify.vectors import document_vectors
from kgtax.documents.document import Document
from kgtax.encode.encoder import Vectors
from kgtax.progress import progress

_CELLS_PER_STEP = 2**21


@dataclass(frozen=True)
class Observations:
    vectors: Vectors
    wording: tuple[sparse.csr_array, ...]

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Any) -> Observations:
        return Observations(self.vectors[rows], tuple(part[rows] for part in self.wording))

    def chunks(self) -> Iterator[tuple[slice, Vectors, Wording]]:
        step = max(1, _CELLS_PER_STEP // self.wording[0].shape[1])
        for start in range(0, len(self), step):
            rows = slice(start, min(len(self), start + step))
            yield rows, self.vectors[rows], Wording(*(part[rows].toarray() for part in self.wording))


def observe(texts: Sequence[str], classifier: Classifier, labels: Lexicon) -> Observations:
    vectors, wordings = [], []
    with progress("Embedding documents", len(texts)) as advance:
        groups = grouped((Document("", text) for text in texts), [classifier])
        for _, batches in embedded(groups, texts_of, [classifier]):
            for batch in batches:
                vectors.append(document_vectors(batch, classifier.weights))
                wordings.append([sparse.csr_array(part) for part in labels.wording(batch)])
                advance(len(batch))
    parts = zip(*wordings, strict=True)
    return Observations(np.concatenate(vectors), tuple(sparse.vstack(part, format="csr") for part in parts))
