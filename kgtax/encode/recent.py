"""The vectors of the texts that a run saw last, so that a repeated one is not embedded again."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

from kgtax.encode.encoder import Encoder, Vectors

_MOST_TEXTS = 8192


class RecentVectors:
    def __init__(self) -> None:
        self._vectors: OrderedDict[str, Vectors] = OrderedDict()
        self._lock = threading.Lock()

    def of(self, texts: Sequence[str], encoder: Encoder) -> dict[str, Vectors]:
        with self._lock:
            found = {text: self._vectors.pop(text) for text in texts if text in self._vectors}
            self._vectors.update(found)
        if missing := [text for text in texts if text not in found]:
            # A row would keep its whole matrix alive.
            found |= {text: row.copy() for text, row in zip(missing, encoder.encode(missing, "document"), strict=True)}
        with self._lock:
            self._vectors.update(found)
            while len(self._vectors) > _MOST_TEXTS:
                self._vectors.popitem(last=False)
        return found
