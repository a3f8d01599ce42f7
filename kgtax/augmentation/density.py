"""Label density (D1 and D2, from the HiLA paper), which says beforehand whether deepening is likely to help."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from kgtax.classify.published import label_vectors
from kgtax.encode.encoder import Encoder
from kgtax.taxonomy.labels import is_catch_all
from kgtax.taxonomy.model import Taxonomy

# A smaller change in D1 is no trend.
_LEVEL_WITHIN = 0.01
_CROWDED_SHOWN, _FEWEST_IN_A_CROWD = 10, 3


class Family(NamedTuple):
    parent: int | None
    level: int
    """The children's."""
    d1: float | None
    d2: float | None


def measure_density(taxonomy: Taxonomy, encoder: Encoder) -> dict[str, Any]:
    hierarchy, concepts = taxonomy.deepened, taxonomy.with_proposed
    vectors, rows = label_vectors(concepts, encoder)

    def family(parent: int | None, level: int, members: Iterable[int]) -> Family:
        children = vectors[rows[[n for n in members if concepts[n].labelled]]].astype(np.float64)
        total, count = children.sum(axis=0), len(children)
        d1 = float((total @ total - count) / (count * (count - 1))) if count > 1 else None
        has_d2 = parent is not None and count and concepts[parent].labelled
        return Family(parent, level, d1, float(total @ vectors[rows[parent]]) / count if has_d2 else None)

    families = {
        parent: family(parent, int(hierarchy.levels[parent]) + 1, children)
        for parent, children in enumerate(hierarchy.children)
        if children
    }
    whole = _by_level([family(None, 1, hierarchy.tops), *families.values()], hierarchy.depth)
    branches = [
        {"uri": concepts[top].uri, "label": concepts[top].label}
        | _by_level([families[n] for n in hierarchy.with_descendants([top]) if n in families], hierarchy.depth)
        for top in sorted(filter(families.__contains__, hierarchy.tops), key=lambda top: concepts[top].label.casefold())
    ]
    for branch in branches:
        branch["trend"] = _trend([whole["d1"][0], *branch["d1"][1:]])
    crowded = [
        {"uri": concepts[parent].uri, "label": concepts[parent].label, "d1": round(each.d1, 4), "leaves": leaves}
        for parent, each in sorted(families.items(), key=lambda item: -(item[1].d1 or 0))
        if each.d1 is not None
        and not is_catch_all(concepts[parent].label)
        and (leaves := sum(not hierarchy.children[c] for c in hierarchy.children[parent])) >= _FEWEST_IN_A_CROWD
    ][:_CROWDED_SHOWN]
    trend = _trend(whole["d1"])
    return whole | {"trend": trend, "branches": branches, "crowded": crowded, "advice": _advice(trend, branches)}


def _by_level(families: list[Family], depth: int) -> dict[str, Any]:
    values = defaultdict(list)
    for each in families:
        for name, value in (("d1", each.d1), ("d2", each.d2)):
            if value is not None:
                values[name, each.level].append(value)
    return {
        name: [round(fmean(values[name, level]), 4) if values[name, level] else None for level in range(1, depth + 1)]
        for name in ("d1", "d2")
    }


def _trend(d1: list[float | None]) -> str:
    """From the first level that has a figure to the last."""
    known = [value for value in d1 if value is not None]
    if len(known) < 2:
        return "unknown"
    return "level" if abs(known[-1] - known[0]) < _LEVEL_WITHIN else "rises" if known[-1] > known[0] else "falls"


def _advice(trend: str, branches: list[dict[str, Any]]) -> str:
    advice = {
        "rises": "D1 rises with depth: sibling leaves are alike, so narrower concepts may help tell them apart.",
        "falls": "D1 falls with depth: the leaves are already distinct. Augmenting is unlikely to improve "
        "classification, and may harm --method up.",
        "level": "D1 hardly changes with depth, so expect little gain from augmenting.",
        "unknown": "There are too few levels for a trend. Augment a copy, and compare the two with `kgtax evaluate`.",
    }[trend]
    rising = [branch["label"] for branch in branches if branch["trend"] == "rises"]
    if rising and len(rising) < len(branches):
        advice += f" It rises in {len(rising)} of {len(branches)} branches; start with --under {rising[0]!r}."
    return advice
