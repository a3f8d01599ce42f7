"""From a document's own labels to concepts."""

import logging
from collections import Counter
from collections.abc import Iterable
from typing import Any

from kgtax.errors import InputError
from kgtax.taxonomy.hierarchy import Hierarchy
from kgtax.taxonomy.model import Taxonomy

log = logging.getLogger(__name__)

Gold = frozenset[int]

_EXAMPLES = 10


def rolled_up(hierarchy: Hierarchy, concepts: Iterable[int], level: int) -> Gold:
    """Their ancestors at that level, through every parent. A concept above the level has none."""
    return frozenset(number for number in hierarchy.with_ancestors(concepts) if hierarchy.levels[number] == level)


class GoldReader:
    """Keeps count of the labels that it could not take as they stood."""

    def __init__(self, taxonomy: Taxonomy, level: int | None = None) -> None:
        if level is not None and not 1 <= level <= taxonomy.hierarchy.depth:
            raise InputError(f"--level must be from 1 to {taxonomy.hierarchy.depth}, not {level}", taxonomy.name)
        self._taxonomy, self._level = taxonomy, level
        self._replacements = {concept.uri: concept.replaced_by for concept in taxonomy.deprecated}
        self._unknown, self._ambiguous, self._replaced = Counter[str](), Counter[str](), Counter[str]()

    def read(self, labels: Iterable[str]) -> Gold:
        concepts = {number for label in labels for number in self._concepts(label)}
        return rolled_up(self._taxonomy.hierarchy, concepts, self._level) if self._level else frozenset(concepts)

    def _concepts(self, label: str) -> list[int]:
        found, numbers = self._taxonomy.matches(label), self._taxonomy.numbers
        if len(found) > 1:
            self._ambiguous[label] += 1
            return []
        uris = [concept.uri for concept in found]
        for uri in uris:
            uris += [newer for newer in self._replacements.get(uri, ()) if newer not in uris]
        current = [numbers[uri] for uri in uris if uri in numbers]
        if not current:
            self._unknown[label] += 1
        elif len(uris) > 1:
            self._replaced[label] += 1
        return current

    def summary(self) -> dict[str, Any]:
        kinds = {"outside_vocabulary": self._unknown, "ambiguous": self._ambiguous, "replaced": self._replaced}
        return {
            kind: {"count": labels.total(), "examples": [label for label, _ in labels.most_common(_EXAMPLES)]}
            for kind, labels in kinds.items()
        }

    def warn(self) -> None:
        for labels, fault in ((self._unknown, "no current concept"), (self._ambiguous, "several concepts")):
            if labels:
                examples = ", ".join(repr(label) for label, _ in labels.most_common(3))
                log.warning("Labels left out because they name %s: %d, such as %s.", fault, labels.total(), examples)

    def none_usable(self) -> InputError:
        if lost := self._unknown + self._ambiguous:
            example = lost.most_common(1)[0][0]
            return InputError(
                f"none of the documents' labels, such as {example!r}, names one concept", self._taxonomy.name
            )
        below = f" at or below level {self._level}" if self._level else ""
        return InputError(f"no document has labels{below}; name their column or field with --label-column")
