"""What every method gives: a matrix of scores, documents by concepts."""

from typing import NamedTuple, Protocol

from kgtax.classify.batch import Batch
from kgtax.encode.device import Array


class Scores(NamedTuple):
    direct: Array
    """How well the concept itself fits. On the encoder's device."""
    branch: Array | None = None
    """How well it or anything under it fits. A method without this picks each level by itself."""


class Scorer(Protocol):
    def score(self, batch: Batch) -> Scores: ...
