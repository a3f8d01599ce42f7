"""Which leaves get children, and the branch-sets in which a model sees them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kgtax.taxonomy.labels import as_words, is_catch_all
from kgtax.taxonomy.model import Taxonomy

# As in the HiLA authors' code.
LEAVES_PER_REQUEST = 10
_OTHER_SIBLINGS_SHOWN = 30
_LONGEST_NOTE = 400


@dataclass(frozen=True)
class Branch:
    ancestors: tuple[int, ...]
    """From the top down to the leaves' parent. Empty for leaves that are top concepts."""
    leaves: tuple[int, ...]
    other_siblings: tuple[int, ...]


def leaves_of_layer(taxonomy: Taxonomy, layer: int, under: Sequence[str] = ()) -> list[int]:
    """Layer 1 goes under the vocabulary's own leaves, layer 2 under the proposals of layer 1, and so on."""
    hierarchy, size = taxonomy.hierarchy, len(taxonomy.concepts)
    within = hierarchy.with_descendants(taxonomy.find_all(under)) if under else range(size)
    leaves = [
        number
        for number in sorted(within)
        if not hierarchy.children[number]
        and taxonomy.concepts[number].labelled
        and not is_catch_all(taxonomy.concepts[number].label)
    ]
    for _ in range(layer - 1):
        leaves = sorted({child for leaf in leaves for child in taxonomy.deepened.children[leaf]})
    return leaves


def branch_sets(taxonomy: Taxonomy, leaves: Sequence[int], most: int) -> list[Branch]:
    """A leaf with several parents is asked about once. A wide branch is split into even parts."""
    hierarchy, concepts = taxonomy.deepened, taxonomy.with_proposed
    by_parent: dict[int | None, list[int]] = defaultdict(list)
    for leaf in leaves:
        by_parent[hierarchy.main_parents[leaf]].append(leaf)
    branches = []
    for parent, wanted in by_parent.items():
        siblings = hierarchy.tops if parent is None else hierarchy.children[parent]
        ordered = sorted(siblings, key=lambda number: (concepts[number].label.casefold(), number))
        places = {number: place for place, number in enumerate(ordered)}
        wanted.sort(key=places.__getitem__)
        parts = -(-len(wanted) // most)
        for part in range(parts):
            some = wanted[part * len(wanted) // parts : (part + 1) * len(wanted) // parts]
            start = max(0, min(places[some[0]] - most, len(ordered) - most - _OTHER_SIBLINGS_SHOWN))
            near = [n for n in ordered[start : start + most + _OTHER_SIBLINGS_SHOWN] if n not in some]
            ancestors = () if parent is None else tuple(hierarchy.main_path(parent))
            branches.append(Branch(ancestors, tuple(some), tuple(near)))
    return branches


def described(
    taxonomy: Taxonomy, branch: Branch, phrases: Mapping[int, Sequence[str]], rejected: Mapping[str, Sequence[str]]
) -> dict[str, Any]:
    """The values that a prompt template gets."""
    concepts = taxonomy.with_proposed

    def label(number: int) -> str:
        return as_words(concepts[number].label)

    def notes(number: int) -> list[str]:
        return [note[:_LONGEST_NOTE] for note in concepts[number].definitions[:1] + concepts[number].scope_notes[:1]]

    leaves = [
        {
            "label": label(leaf),
            "notes": notes(leaf),
            "also_under": [label(p) for p in taxonomy.deepened.parents[leaf] if p not in branch.ancestors[-1:]],
            "phrases": list(phrases.get(leaf, ())),
            "rejected": sorted(rejected.get(concepts[leaf].uri, ())),
        }
        for leaf in branch.leaves
    ]
    return {
        "ancestors": [label(number) for number in branch.ancestors],
        "parent_notes": notes(branch.ancestors[-1]) if branch.ancestors else [],
        "leaves": leaves,
        "other_siblings": [label(number) for number in branch.other_siblings],
    }
