"""The Taxonomy: the user's statements, untouched, and an indexed view for the numeric code."""

import difflib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kgtax.cache import digest
from kgtax.errors import InputError
from kgtax.formats.rdf_reading import Graph
from kgtax.taxonomy.hierarchy import Hierarchy
from kgtax.taxonomy.labels import as_words


class Concept(NamedTuple):
    """A concept in the taxonomy's chosen language."""

    uri: str
    label: str
    notation: str | None = None
    alt_labels: tuple[str, ...] = ()
    hidden_labels: tuple[str, ...] = ()
    definitions: tuple[str, ...] = ()
    scope_notes: tuple[str, ...] = ()
    labelled: bool = True
    """False when `label` is only a code standing in for a missing label."""
    replaced_by: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Taxonomy:
    name: str
    """The file's name, without its folder."""
    graph: Graph
    concepts: tuple[Concept, ...]
    """The current concepts, ordered by IRI. A concept's position is its number in `hierarchy`."""
    deprecated: tuple[Concept, ...]
    hierarchy: Hierarchy
    proposed: tuple[Concept, ...]
    """Concepts that `kgtax augment` added and nobody has accepted. They are evidence, never answers."""
    deepened: Hierarchy
    """The hierarchy with the proposed concepts, numbered on from the current ones."""
    lang: str | None
    """The language of the concepts' labels; None if they have no tag and it cannot be guessed."""
    languages: Mapping[str, int]
    """How many concepts have a label with each language tag."""
    schemes: tuple[str, ...]
    scheme: str | None
    """The one scheme that the view was limited to, if it was."""
    collections: Mapping[str, tuple[str, ...]]
    """The members of each skos:Collection, under its IRI and under its label."""

    def __repr__(self) -> str:
        return f"<Taxonomy {self.name}: {len(self.concepts):,} concepts, {self.hierarchy.depth} levels>"

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {concept.uri: number for number, concept in enumerate(self.concepts)}

    @cached_property
    def with_proposed(self) -> tuple[Concept, ...]:
        """The concepts of `deepened`, by number."""
        return self.concepts + self.proposed

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever something that classification reads does."""
        return digest(json.dumps([self.concepts, self.proposed, self.deepened.parents]))

    def proposals_under(self, number: int) -> list[Concept]:
        """The proposed concepts that hang from this one, directly or through other proposed ones."""
        size = len(self.concepts)
        found = [child for child in self.deepened.children[number] if child >= size]
        for proposal in found:
            found += [child for child in self.deepened.children[proposal] if child >= size and child not in found]
        return [self.proposed[proposal - size] for proposal in found]

    def matches(self, name: str) -> list[Concept]:
        """The concepts, current or deprecated, that an IRI, a notation or a label names."""
        name = name.strip()
        folded = _folded(name)
        keys = [f"={name.removeprefix('<').removesuffix('>')}", f"#{name}", f"L{name}"]
        keys += [f"l{folded}", f"n{folded}", f"a{folded}", f"d{folded}"]
        return next((self._names[key] for key in keys if key in self._names), [])

    def find(self, name: str) -> int:
        """The number of the one current concept that the name stands for."""
        found = self.matches(name)
        if len(found) > 1:
            options = ", ".join(concept.notation or concept.uri for concept in found[:5])
            raise InputError(f"{name!r} names {len(found)} concepts; choose one of {options}", self.name)
        if not found:
            close = difflib.get_close_matches(name, {concept.label for concept in self.concepts})
            hint = f"; did you mean {' or '.join(map(repr, close))}?" if close else ""
            raise InputError(f"no concept has the IRI, notation or label {name!r}{hint}", self.name)
        if found[0].uri not in self.numbers:
            raise InputError(f"the concept {name!r} is deprecated", self.name)
        return self.numbers[found[0].uri]

    def knows(self, name: str) -> bool:
        return name in self.collections or bool(self.matches(name))

    def find_all(self, names: Iterable[str]) -> set[int]:
        """The concepts with these names. A collection's name stands for its members."""
        found: set[int] = set()
        for name in names:
            if not self.matches(name) and (members := self.collections.get(name)):
                found.update(self.numbers[member] for member in members if member in self.numbers)
            else:
                found.add(self.find(name))
        return found

    @cached_property
    def _names(self) -> dict[str, list[Concept]]:
        # A key's first character is the kind of name, so that an IRI or notation wins over a label.
        names = defaultdict(list)
        for concept in self.concepts:
            keys = {f"={concept.uri}", *(f"a{_folded(label)}" for label in concept.alt_labels)}
            keys |= {f"L{concept.label}", f"l{_folded(concept.label)}"}
            if concept.notation:
                keys |= {f"#{concept.notation}", f"n{_folded(concept.notation)}"}
            for key in keys:
                names[key].append(concept)
        for concept in self.deprecated:
            for key in {f"={concept.uri}", f"d{_folded(concept.label)}", f"d{_folded(concept.notation or '')}"}:
                names[key].append(concept)
        return dict(names)


def _folded(label: str) -> str:
    return " ".join(as_words(label).casefold().split())
