"""What the rest of kgtax knows about an encoder."""

from collections.abc import Sequence
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from kgtax.encode.device import Device
from kgtax.encode.hub import ModelFiles
from kgtax.encode.passages import Splitter

Vectors = NDArray[np.float32]
# Concepts take a model's query prompt, and documents its document prompt.
Role = Literal["query", "document"]


class Encoder(Protocol):
    files: ModelFiles
    arithmetic: str
    """The runtime and precision. With the model's revision, it fixes the vectors."""
    dimension: int
    device: Device
    splitter: Splitter

    def encode(self, texts: Sequence[str], role: Role) -> Vectors:
        """One unit vector for each text, which is cut at the model's length."""
        ...


def unit_rows(vectors: Vectors) -> Vectors:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
