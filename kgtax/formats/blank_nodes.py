"""Blank node labels that follow from the statements, so that they are the same on every run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from pyoxigraph import BlankNode, Quad

from kgtax.cache import digest

# Full canonicalisation can take exponential time. Nodes still alike after this go by the file's order.
_ROUNDS = 3


def with_stable_blank_nodes(quads: Sequence[Quad]) -> list[Quad]:
    mentions: dict[BlankNode, list[tuple[Any, ...]]] = defaultdict(list)
    affected = []
    for position, quad in enumerate(quads):
        if "_:" in str(quad):
            terms = tuple(quad)
            affected.append(position)
            for term in terms:
                if isinstance(term, BlankNode):
                    mentions[term].append(terms)
    colours = dict.fromkeys(mentions, "")
    for _ in range(_ROUNDS):
        colours = {
            node: digest(*sorted({_described(terms, node, colours) for terms in statements}))
            for node, statements in mentions.items()
        }
    seen: Counter[str] = Counter()
    labels = {}
    for node, colour in colours.items():
        seen[colour[:12]] += 1
        labels[node] = BlankNode(f"b{colour[:12]}n{seen[colour[:12]]}")
    relabelled = list(quads)
    for position in affected:
        renamed: list[Any] = [labels.get(term, term) for term in quads[position]]
        relabelled[position] = Quad(*renamed)
    return relabelled


def _described(terms: tuple[Any, ...], node: BlankNode, colours: dict[BlankNode, str]) -> str:
    return " ".join("self" if term == node else colours.get(term, str(term)) for term in terms)
