"""From each concept's own probability to its branch's."""

import numpy as np

from kgtax.classify.lexical import Matrix
from kgtax.classify.scores import Scores
from kgtax.classify.structure import subtrees
from kgtax.encode.device import Device
from kgtax.taxonomy.hierarchy import Hierarchy


class BranchScores:
    """A branch scores the chance that at least one of its concepts applies."""

    def __init__(self, hierarchy: Hierarchy, level: int | None, device: Device) -> None:
        self._subtrees, self._device = subtrees(hierarchy), device
        self._is_answer = hierarchy.levels == level

    def __call__(self, direct: Matrix) -> Scores:
        branch = -np.expm1(self._subtrees @ np.log1p(-direct.clip(0, 1 - 1e-6)).T).T
        return Scores(self._device.put(direct), self._device.put(np.where(self._is_answer, direct, branch)))
