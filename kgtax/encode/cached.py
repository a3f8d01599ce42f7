"""An encoder that remembers its vectors on disk."""

from collections.abc import Sequence

import numpy as np

from kgtax.cache import KeyValueCache, digest
from kgtax.encode.encoder import Encoder, Role, Vectors
from kgtax.progress import progress

# Vectors are saved this often, so an interrupted run keeps its work.
_TEXTS_PER_STEP = 1024


class CachedEncoder:
    """Each text is cached by itself, so after an edit to a vocabulary only what changed is embedded."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder: Encoder = encoder._encoder if isinstance(encoder, CachedEncoder) else encoder
        self.files, self.arithmetic, self.dimension = encoder.files, encoder.arithmetic, encoder.dimension
        self.device, self.splitter = encoder.device, encoder.splitter
        self._cache = KeyValueCache.named("vectors", digest(encoder.files.revision, encoder.arithmetic))

    def encode(self, texts: Sequence[str], role: Role) -> Vectors:
        keys = [digest(role, text) for text in texts]
        known = self._cache.get(list(dict.fromkeys(keys)))
        size = self.dimension * np.dtype(np.float32).itemsize
        missing = {key: text for key, text in zip(keys, texts, strict=True) if len(known.get(key, b"")) != size}
        # Texts of similar length batch best.
        pending = sorted(missing, key=lambda key: len(missing[key]))
        with progress("Embedding", len(pending)) as advance:
            for start in range(0, len(pending), _TEXTS_PER_STEP):
                some = pending[start : start + _TEXTS_PER_STEP]
                vectors = self._encoder.encode([missing[key] for key in some], role)
                fresh = {key: vector.tobytes() for key, vector in zip(some, vectors, strict=True)}
                self._cache.put(fresh)
                known.update(fresh)
                advance(len(some))
        rows = bytearray().join(known[key] for key in keys)
        return np.frombuffer(rows, np.float32).reshape(len(texts), self.dimension)
