"""Finding concepts by a part of any of their names, in any language."""

import heapq
import unicodedata
from typing import NamedTuple

from kgtax.taxonomy.labels import as_words
from kgtax.taxonomy.model import Taxonomy
from kgtax.taxonomy.skos import LABEL_PROPERTIES, Skos

_MOST_WORDS = 20


class Hit(NamedTuple):
    concept: int
    name: str
    fit: float
    """1 if the name is the query; otherwise how much of it the query covers, and how early."""


class ConceptSearch:
    def __init__(self, taxonomy: Taxonomy, skos: Skos) -> None:
        others = [skos.texts(iri) for iri in LABEL_PROPERTIES]
        self._names = [
            (_plain(name), number, name, name == concept.label)
            for number, concept in enumerate(taxonomy.concepts)
            for name in dict.fromkeys(
                [concept.label, concept.notation, *(text for texts in others for _, text in texts.get(concept.uri, ()))]
            )
            if name
        ]

    def search(self, query: str, limit: int) -> list[Hit]:
        plain = _plain(query)
        words = sorted(set(plain.split()), key=len, reverse=True)[:_MOST_WORDS]
        best: dict[int, tuple[float, bool, str]] = {}
        for folded, number, name, is_label in self._names if words else ():
            if words[0] in folded and all(word in folded for word in words):
                start = 0.4 if folded.startswith(plain) else 0.3 if f" {plain}" in folded else 0.1
                fit = 1.0 if folded == plain else start + 0.5 * min(1, len(plain) / len(folded))
                best[number] = max(best.get(number, (0, False, "")), (fit, is_label, name))
        ranked = heapq.nlargest(limit, best.items(), key=lambda item: item[1][:2])
        return [Hit(number, name, fit) for number, (fit, _, name) in ranked]


def _plain(name: str) -> str:
    folded = unicodedata.normalize("NFKD", as_words(name).casefold())
    return " ".join(
        ("".join(c for c in folded if not unicodedata.combining(c)) if not folded.isascii() else folded).split()
    )
