"""From a matrix of scores to each document's best concepts and its path."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgtax.classify.scores import Scores
from kgtax.encode.device import Device
from kgtax.errors import InputError
from kgtax.taxonomy.model import Taxonomy

Pick = tuple[int, float]
"""A concept's number and its score."""
Reorder = Callable[[list[list[Pick]]], list[list[Pick]]]
"""A second opinion on the order of each document's best concepts, of which it sees at least RERANKED."""
RERANKED = 5


class Picks(NamedTuple):
    concepts: list[Pick]
    path: list[Pick]


@dataclass(frozen=True)
class Selection:
    """Which concepts may be chosen. It never changes a score."""

    k: int = 5
    threshold: float | None = None
    level: int | None = None
    min_level: int | None = None
    under: Sequence[str] = ()
    exclude: Sequence[str] = ()
    no_assign: Sequence[str] = ()

    def __post_init__(self) -> None:
        for option, value in (("-k", self.k), ("--level", self.level), ("--min-level", self.min_level)):
            if value is not None and value < 1:
                raise InputError(f"{option} must be 1 or more, not {value}")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise InputError(f"--threshold must be from 0 to 1, not {self.threshold}")
        for name in ("under", "exclude", "no_assign"):
            names = getattr(self, name)
            object.__setattr__(self, name, (names,) if isinstance(names, str) else tuple(names))


class Selector:
    def __init__(self, taxonomy: Taxonomy, selection: Selection) -> None:
        self._hierarchy, self.selection = taxonomy.hierarchy, selection
        self._allowed = _allowed(taxonomy, selection)
        self._columns = np.flatnonzero(self._allowed)
        self._on_paths = self._hierarchy.mask(self._hierarchy.with_ancestors(self._columns.tolist()))
        self._under = self._hierarchy.with_descendants(taxonomy.find_all(selection.under))

    def pick(self, scores: Scores, device: Device, reorder: Reorder | None = None) -> list[Picks]:
        ranked = scores.direct if scores.branch is None or self.selection.level is None else scores.branch
        k = self.selection.k
        best = self._best(ranked, self._columns, max(k, RERANKED) if reorder else k, device)
        if reorder:
            best = [picks[:k] for picks in reorder(best)]
        if scores.branch is None:
            paths = self._best_of_each_level(scores, device)
        else:
            paths = [self._chain(picks[0], row) for picks, row in zip(best, device.get(scores.branch), strict=True)]
        least = self.selection.threshold or 0
        return [
            Picks([pick for pick in picks if pick[1] >= least], path) for picks, path in zip(best, paths, strict=True)
        ]

    @staticmethod
    def _best(scores: NDArray[np.float32], columns: NDArray[np.intp], k: int, device: Device) -> list[list[Pick]]:
        candidates = scores if len(columns) == scores.shape[1] else scores[:, device.put(columns)]
        order = device.ranking(candidates, min(k, len(columns)))
        values = device.get(candidates[device.put(np.arange(len(order))[:, None]), device.put(order)])
        return [
            list(zip(numbers, row, strict=True))
            for numbers, row in zip(columns[order].tolist(), _rounded(values), strict=True)
        ]

    def _best_of_each_level(self, scores: Scores, device: Device) -> list[list[Pick]]:
        levels = self._hierarchy.levels
        by_level = []
        for level in range(1, levels[self._columns].max() + 1):
            allowed = self._allowed & (levels == level)
            if len(columns := np.flatnonzero(allowed if allowed.any() else self._on_paths & (levels == level))):
                by_level.append(self._best(scores.direct, columns, 1, device))
        return [[picks[0] for picks in document] for document in zip(*by_level, strict=True)]

    def _chain(self, best: Pick, branch: NDArray[np.float32]) -> list[Pick]:
        """The path through a concept: up by its likeliest nearest parents, and down by its likeliest children."""
        hierarchy, levels = self._hierarchy, self._hierarchy.levels
        chain = [best[0]]
        while parents := hierarchy.parents[chain[0]]:
            chain.insert(0, max(parents, key=lambda p: (p in self._under, -levels[p], branch[p])))
        while children := [
            c for c in hierarchy.children[chain[-1]] if self._on_paths[c] and levels[c] > levels[chain[-1]]
        ]:
            chain.append(max(children, key=branch.__getitem__))
        while not self._allowed[chain[-1]]:
            chain.pop()
        # A reranked concept scores more than its branch did.
        floors = dict.fromkeys(chain[: chain.index(best[0]) + 1], best[1])
        return [(n, max(score, floors.get(n, 0))) for n, score in zip(chain, _rounded(branch[chain]), strict=True)]


def _rounded(scores: NDArray[np.float32]) -> Any:
    """Cosines can be negative, and digits past the fourth differ between machines."""
    return (np.rint(np.minimum(np.maximum(scores, 0, dtype=np.float64), 1) * 1e4) / 1e4).tolist()


def _allowed(taxonomy: Taxonomy, selection: Selection) -> NDArray[np.bool_]:
    hierarchy = taxonomy.hierarchy
    allowed = np.array([concept.labelled for concept in taxonomy.concepts], bool)
    if selection.under:
        allowed &= hierarchy.mask(hierarchy.with_descendants(taxonomy.find_all(selection.under)))
    allowed &= ~hierarchy.mask(hierarchy.with_descendants(taxonomy.find_all(selection.exclude)))
    allowed &= ~hierarchy.mask(taxonomy.find_all(selection.no_assign))
    allowed &= hierarchy.levels >= (selection.min_level or 1)
    if selection.level is not None:
        allowed &= hierarchy.levels == selection.level
    if not allowed.any():
        cause = f"the options leave no concept to choose (the deepest level is {hierarchy.depth})"
        raise InputError(cause, taxonomy.name)
    return allowed
