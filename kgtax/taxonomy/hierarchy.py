"""The shape of a taxonomy: numbered concepts with several parents, uneven depth and no cycles."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Link = tuple[int, int]
"""A child and its parent."""
Neighbours = tuple[tuple[int, ...], ...]


class Hierarchy:
    def __init__(self, size: int, links: Iterable[Link], declared_tops: Collection[int] = ()) -> None:
        """Links that close a cycle are left out, and listed in `broken_links`."""
        kept = sorted(set(links))
        self.size = size
        self.broken_links: list[Link] = []
        self._index(kept)
        if len(self.top_down) < size:
            self.broken_links = _cycle_links(size, kept, self.children, declared_tops)
            self._index(sorted(set(kept) - set(self.broken_links)))
        self.levels = np.array(_distances(self.tops, self.children), np.int64) + 1
        """Each concept's shortest depth, from 1 at the top."""

    def _index(self, links: list[Link]) -> None:
        self.parents = _grouped(self.size, links)
        self.children = _grouped(self.size, ((parent, child) for child, parent in links))
        self.tops = [concept for concept, parents in enumerate(self.parents) if not parents]
        waiting = [len(parents) for parents in self.parents]
        self.top_down = list(self.tops)
        """Every concept comes after all of its parents."""
        for concept in self.top_down:
            for child in self.children[concept]:
                waiting[child] -= 1
                if not waiting[child]:
                    self.top_down.append(child)

    @property
    def depth(self) -> int:
        return int(self.levels.max(initial=0))

    @cached_property
    def heights(self) -> NDArray[np.int64]:
        """The length of the longest way down from each concept; 0 for a leaf."""
        heights = [0] * self.size
        for concept in reversed(self.top_down):
            for parent in self.parents[concept]:
                heights[parent] = max(heights[parent], heights[concept] + 1)
        return np.array(heights, np.int64)

    @cached_property
    def main_parents(self) -> list[int | None]:
        """Each concept's first parent on a shortest way to the top."""
        levels = self.levels.tolist()
        return [min(parents, key=levels.__getitem__, default=None) for parents in self.parents]

    def main_path(self, concept: int) -> list[int]:
        """A shortest chain from the top down to the concept."""
        path = [concept]
        while (parent := self.main_parents[path[-1]]) is not None:
            path.append(parent)
        return path[::-1]

    def with_descendants(self, concepts: Iterable[int]) -> set[int]:
        return _reachable(concepts, self.children)

    def with_ancestors(self, concepts: Iterable[int]) -> set[int]:
        return _reachable(concepts, self.parents)

    def links(self) -> NDArray[np.intp]:
        """One row for each child and parent."""
        pairs = [(child, parent) for child, parents in enumerate(self.parents) for parent in parents]
        return np.array(pairs, np.intp).reshape(-1, 2)

    def mask(self, concepts: Iterable[int]) -> NDArray[np.bool_]:
        mask = np.zeros(self.size, bool)
        mask[list(concepts)] = True
        return mask


def _grouped(size: int, pairs: Iterable[Link]) -> Neighbours:
    groups: list[list[int]] = [[] for _ in range(size)]
    for key, value in pairs:
        groups[key].append(value)
    return tuple(map(tuple, groups))


def _reachable(starts: Iterable[int], neighbours: Neighbours) -> set[int]:
    found = set(starts)
    pending = list(found)
    while pending:
        fresh = [other for other in neighbours[pending.pop()] if other not in found]
        found.update(fresh)
        pending += fresh
    return found


def _distances(starts: Sequence[int], neighbours: Neighbours) -> list[int]:
    distances = [-1] * len(neighbours)
    for start in starts:
        distances[start] = 0
    queue = list(starts)
    for concept in queue:
        for other in neighbours[concept]:
            if distances[other] < 0:
                distances[other] = distances[concept] + 1
                queue.append(other)
    return distances


def _cycle_links(size: int, links: list[Link], children: Neighbours, tops: Collection[int]) -> list[Link]:
    """The links on cycles whose parent lies no nearer to the top than its child."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    matrix = coo_array((np.ones(len(links)), np.array(links).T), shape=(size, size))
    component = connected_components(matrix, connection="strong")[1].tolist()
    has_parent = {component[child] for child, parent in links if component[child] != component[parent]}
    # A cycle with nothing above it starts at a declared top concept, or else at its broadest member.
    entries: dict[int, int] = {}
    for concept in sorted(range(size), key=lambda c: (c not in tops, -len(children[c]))):
        if component[concept] not in has_parent:
            entries.setdefault(component[concept], concept)
    distance = _distances(list(entries.values()), children)
    return [
        (child, parent)
        for child, parent in links
        if component[child] == component[parent] and (distance[parent], parent) >= (distance[child], child)
    ]
