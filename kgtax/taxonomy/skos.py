"""Which resources of a graph are concepts, schemes and collections, as SKOS is really published."""

import re
from collections.abc import Iterable
from functools import cached_property

from pyoxigraph import Literal, Quad

from kgtax.formats.terms import DC, DCTERMS, KGTAX, RDFS, SKOS, key_of, local_name
from kgtax.taxonomy.label_language import LanguagePreference
from kgtax.taxonomy.statements import Statements, Text, closure, grouped, links_in

STATUS = KGTAX + "status"
PROPOSED, ACCEPTED = "proposed", "accepted"
REJECTED_NARROWER = KGTAX + "rejectedNarrower"
LABEL_PROPERTIES = (SKOS + "prefLabel", SKOS + "altLabel", SKOS + "hiddenLabel")

_RETIRED = r"(is|date)?_?(deprecated|retired|obsolete|withdrawn|superseded|inactive)"
_RETIRED_FLAG = re.compile(rf"{_RETIRED}_?(date|on|at)?", re.IGNORECASE)
RETIRED_STATUS = re.compile(rf"(status)?{_RETIRED}\w*", re.IGNORECASE)
_OTHER_NAMES = (RDFS + "label", DCTERMS + "title", DC + "title", "http://schema.org/name", "https://schema.org/name")


class Skos(Statements):
    @cached_property
    def pref_labels(self) -> dict[str, list[Text]]:
        return self.texts(SKOS + "prefLabel")

    @cached_property
    def names(self) -> dict[str, list[Text]]:
        """Preferred labels or, for a resource without any, its rdfs:label or title."""
        names = dict(self.pref_labels)
        for iri in _OTHER_NAMES:
            for quad in self.by_property.get(iri, ()):
                key, value = key_of(quad.subject) or "", quad.object
                if key not in self.pref_labels and isinstance(value, Literal) and value.value.strip():
                    names.setdefault(key, []).append((value.language or "", value.value.strip()))
        return names

    @cached_property
    def top_links(self) -> list[tuple[str, str]]:
        return self.links(SKOS + "topConceptOf", SKOS + "hasTopConcept")

    @cached_property
    def scheme_links(self) -> list[tuple[str, str]]:
        return self.links(SKOS + "inScheme") + self.top_links

    @cached_property
    def broader_links(self) -> list[tuple[str, str]]:
        """Each child with its parent, however that was stated."""
        direct = self.links(SKOS + "broader", SKOS + "narrower")
        if any(child not in self.generated for child, _ in direct):
            return direct
        ancestors = grouped(self.links(SKOS + "broaderTransitive", SKOS + "narrowerTransitive"))
        nearest = []
        for child, above in ancestors.items():
            indirect = {far for near in above if near != child for far in ancestors.get(near, ()) if far != near}
            nearest += [(child, parent) for parent in above if parent not in indirect]
        return nearest + direct

    @cached_property
    def schemes(self) -> set[str]:
        return self.instances(SKOS + "ConceptScheme") | {scheme for _, scheme in self.scheme_links}

    @cached_property
    def members(self) -> dict[str, list[str]]:
        """Each collection's direct members."""
        empty: dict[str, list[str]] = {key: [] for key in self.instances(SKOS + "Collection")}
        return empty | grouped(self.links(SKOS + "member"))

    @cached_property
    def concepts(self) -> set[str]:
        """Typed concepts, and untyped resources that are described like one. A dangling IRI is not one."""
        typed = self.instances(SKOS + "Concept")
        linked = {key for link in self.broader_links + self.links(SKOS + "related") for key in link}
        linked.update(concept for concept, _ in self.top_links)
        untyped = linked - typed
        if untyped:
            untyped &= self.names.keys() | {key_of(q.subject) for q in self.using(SKOS + "broader")}
        if labelled := self.pref_labels.keys() - typed:
            in_scheme = {key for key, _ in self.scheme_links} if typed <= self.generated else set()
            untyped |= labelled - (set().union(*self.by_class.values()) - in_scheme)
        return typed | (untyped - self.schemes - self.members.keys())

    @cached_property
    def replacements(self) -> dict[str, list[str]]:
        superseded = [link for s in ("http", "https") for link in self.links(f"{s}://schema.org/supersededBy")]
        return grouped(self.links(DCTERMS + "isReplacedBy") + superseded)

    @cached_property
    def retired(self) -> set[str]:
        """Publishers have their own properties for this, so they are recognised by name."""
        retired = {old for old, new in self.replacements.items() if new != [old]}
        for iri, quads in self.by_property.items():
            if _RETIRED_FLAG.fullmatch(local_name(iri)):
                retired |= _subjects(q for q in quads if _value(q).lower() not in ("false", "0", "no", ""))
            elif local_name(iri).lower().endswith("status"):
                retired |= _subjects(q for q in quads if RETIRED_STATUS.fullmatch(local_name(_value(q))))
        for kind, members in self.by_class.items():
            if RETIRED_STATUS.fullmatch(local_name(kind)):
                retired |= members
        return retired

    @cached_property
    def proposed(self) -> set[str]:
        return _subjects(quad for quad in self.by_property.get(STATUS, ()) if _value(quad) == PROPOSED)

    @cached_property
    def generated(self) -> set[str]:
        """Concepts from `kgtax augment`. They say nothing about the publisher's conventions."""
        return _subjects(self.by_property.get(STATUS, ()))

    def name_of(self, key: str, preference: LanguagePreference) -> str | None:
        return next(iter(preference.ordered(self.names.get(key, ()))), None)

    def concepts_of(self, scheme: str) -> set[str]:
        """Concepts linked to the scheme, and those below them that name no scheme of their own."""
        linked = {concept for concept, named in self.scheme_links if named == scheme}
        if not linked:
            links = (link for quads in self.by_property.values() for link in links_in(quads))
            linked = {source if target == scheme else target for source, target in links if scheme in (source, target)}
        placed = {concept for concept, _ in self.scheme_links}
        children = grouped((parent, child) for child, parent in self.broader_links if child not in placed)
        return set(closure(linked, children)) & self.concepts


def _value(quad: Quad) -> str:
    return str(getattr(quad.object, "value", "")).strip()


def _subjects(quads: Iterable[Quad]) -> set[str]:
    return {key for quad in quads if (key := key_of(quad.subject))}
