"""A taxonomy in figures, and as a tree of text."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from kgtax.taxonomy.model import Taxonomy

_LINES = 150


def summarise(taxonomy: Taxonomy) -> dict[str, Any]:
    hierarchy, concepts = taxonomy.hierarchy, taxonomy.concepts
    return {
        "taxonomy": taxonomy.name,
        "concepts": len(concepts) + len(taxonomy.deprecated) + len(taxonomy.proposed),
        "deprecated": len(taxonomy.deprecated),
        "proposed": len(taxonomy.proposed),
        "levels": np.bincount(taxonomy.deepened.levels)[1:].tolist(),
        "leaves": int((hierarchy.heights == 0).sum()),
        "several_parents": sum(len(parents) > 1 for parents in hierarchy.parents),
        "cycle_links": len(hierarchy.broken_links),
        "unlabelled": sum(not concept.labelled for concept in concepts),
        "with_synonyms": sum(bool(concept.alt_labels) for concept in concepts),
        "with_notes": sum(bool(concept.definitions or concept.scope_notes) for concept in concepts),
        "lang": taxonomy.lang,
        "languages": list(taxonomy.languages),
        "labelled_by_language": dict(taxonomy.languages),
        "schemes": list(taxonomy.schemes),
    }


def tree_lines(taxonomy: Taxonomy, under: Iterable[str] = (), depth: int | None = None) -> Iterator[str]:
    """Without `depth`, a large taxonomy is shown only as deep and wide as suits a terminal."""
    hierarchy, concepts = taxonomy.deepened, taxonomy.with_proposed
    roots = taxonomy.find_all(under) or hierarchy.tops
    widest = None
    if depth is None:
        depth, widest = _depth_that_fits(taxonomy, list(roots)), _LINES
    expanded: set[int] = set()

    def branch(numbers: Iterable[int], indent: str, level: int) -> Iterator[str]:
        ordered = sorted(numbers, key=lambda number: concepts[number].label.casefold())
        for number in ordered[:widest]:
            last, children = number == ordered[-1], hierarchy.children[number]
            stem, below = ("", "") if level == 1 else ("└─ ", "   ") if last else ("├─ ", "│  ")
            opens = bool(children) and level < depth and number not in expanded
            note = " (proposed)" if number >= len(taxonomy.concepts) else ""
            if children and not opens:
                note += " (see above)" if number in expanded else f" (+{len(children)})"
            yield f"{indent}{stem}{concepts[number].label}{note}"
            if opens:
                expanded.add(number)
                yield from branch(children, indent + below, level + 1)
        if widest and len(ordered) > widest:
            yield f"{indent}… and {len(ordered) - widest:,} more"

    return branch(roots, "", 1)


def _depth_that_fits(taxonomy: Taxonomy, layer: list[int]) -> int:
    depth, lines = 0, 0
    while layer and (depth == 0 or lines + len(layer) <= _LINES):
        depth, lines = depth + 1, lines + len(layer)
        layer = [child for parent in layer for child in taxonomy.deepened.children[parent]]
    return depth
