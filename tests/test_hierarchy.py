import numpy as np
from hypothesis import given
from support import graphs

from kgtax.classify.structure import subtrees
from kgtax.taxonomy.hierarchy import Hierarchy


def reaches(links, start):
    found, pending = {start}, [start]
    for node in pending:
        fresh = {parent for child, parent in links if child == node} - found
        found |= fresh
        pending += fresh
    return found


@given(graphs())
def test_only_links_on_cycles_are_broken_and_none_remains(graph):
    size, links = graph
    hierarchy = Hierarchy(size, links)
    assert sorted(hierarchy.top_down) == list(range(size))
    assert sorted([*map(tuple, hierarchy.links().tolist()), *hierarchy.broken_links]) == links
    assert all(child in reaches(links, parent) for child, parent in hierarchy.broken_links)


@given(graphs())
def test_a_level_is_the_shortest_depth(graph):
    hierarchy = Hierarchy(*graph)
    for concept, parents in enumerate(hierarchy.parents):
        assert hierarchy.levels[concept] == 1 + min((hierarchy.levels[p] for p in parents), default=0)
        assert len(hierarchy.main_path(concept)) == hierarchy.levels[concept]


@given(graphs(acyclic=True))
def test_the_subtree_matrix_counts_each_descendant_once(graph):
    hierarchy = Hierarchy(*graph)
    expected = [hierarchy.mask(hierarchy.with_descendants([concept])) for concept in range(hierarchy.size)]
    assert np.array_equal(subtrees(hierarchy).toarray(), expected)


def test_a_cycle_with_nothing_above_it_opens_at_the_declared_top():
    assert Hierarchy(3, [(0, 1), (1, 2), (2, 0)], declared_tops={1}).tops == [1]
