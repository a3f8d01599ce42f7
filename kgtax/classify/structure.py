"""The hierarchy as sparse matrices, so that evidence moves along it in one product."""

from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from kgtax.taxonomy.hierarchy import Hierarchy

_LEAVES_AT_BOTTOM = 0.9


def indicator(sets: Sequence[Collection[int]], width: int) -> sparse.csr_array:
    columns = np.fromiter(chain.from_iterable(map(sorted, sets)), np.int32)
    starts = np.cumsum([0, *map(len, sets)])
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(sets), width))


def mean_over(pairs: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """The matrix whose row r averages the columns that are paired with r."""
    rows, columns = pairs.reshape(-1, 2).T
    shares = (1 / np.bincount(rows)[rows]).astype(np.float32) if len(rows) else np.zeros(0, np.float32)
    return sparse.csr_array((shares, (rows, columns)), shape=shape)


def parent_means(hierarchy: Hierarchy) -> sparse.csr_array:
    return mean_over(hierarchy.links(), (hierarchy.size, hierarchy.size))


def child_means(hierarchy: Hierarchy) -> sparse.csr_array:
    return mean_over(hierarchy.links()[:, ::-1], (hierarchy.size, hierarchy.size))


def subtrees(hierarchy: Hierarchy) -> sparse.csr_array:
    """Row c has a 1 for c and for each concept under it, however many ways lead there."""
    reach = (child_means(hierarchy) + sparse.eye_array(hierarchy.size, format="csr")).astype(bool)
    for _ in range(int(hierarchy.heights.max(initial=0)).bit_length()):
        reach = reach @ reach
    return reach.astype(np.float32)


def files_at_leaves(hierarchy: Hierarchy) -> bool:
    """Whether this looks like a classification scheme, whose branches all reach the bottom level.

    There, a document has one leaf, and inner concepts only group. In a thesaurus it has several, at any depth.
    """
    return bool((hierarchy.levels[hierarchy.heights == 0] == hierarchy.depth).mean() >= _LEAVES_AT_BOTTOM)
