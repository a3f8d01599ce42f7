"""A graph's statements looked up by property or class, with sub-properties and subclasses followed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from pyoxigraph import Literal, NamedNode, Quad

from kgtax.formats.terms import RDF, RDFS, SKOS, SKOSXL, key_of

Text = tuple[str, str]
"""A literal's language tag, in lower case or empty, and its text."""

_ISO_THES = "http://purl.org/iso25964/skos-thes#"
_GETTY = "http://vocab.getty.edu/ontology#"
# Files use these well-known extensions without declaring what they extend.
_KNOWN_SUBPROPERTIES = {
    SKOS + direction: [
        namespace + direction + kind
        for namespace in (_ISO_THES, _GETTY)
        for kind in ("Generic", "Partitive", "Instantial")
    ]
    for direction in ("broader", "narrower")
}
_KNOWN_SUBCLASSES = {
    SKOS + "Collection": [SKOS + "OrderedCollection", _ISO_THES + "ConceptGroup", _ISO_THES + "ThesaurusArray"]
}
# SKOS makes these sub-properties of broader and narrower, but they point into other vocabularies.
_MAPPINGS = {SKOS + "broadMatch", SKOS + "narrowMatch", SKOS + "relatedMatch"}


class Statements:
    def __init__(self, quads: Iterable[Quad]) -> None:
        grouped: dict[NamedNode, list[Quad]] = defaultdict(list)
        for quad in quads:
            grouped[quad.predicate].append(quad)
        self.by_property = {predicate.value: group for predicate, group in grouped.items()}
        self._subproperties = self._declared(RDFS + "subPropertyOf", _KNOWN_SUBPROPERTIES)
        self._subclasses = self._declared(RDFS + "subClassOf", _KNOWN_SUBCLASSES)

    def _declared(self, relation: str, known: dict[str, list[str]]) -> dict[str, list[str]]:
        narrower = defaultdict(list, {broad: list(narrow) for broad, narrow in known.items()})
        for narrow, broad in links_in(self.by_property.get(relation, ())):
            if narrow not in _MAPPINGS:
                narrower[broad].append(narrow)
        return narrower

    def property_family(self, iri: str) -> list[str]:
        return closure([iri], self._subproperties)

    def class_family(self, iri: str) -> list[str]:
        return closure([iri], self._subclasses)

    def using(self, iri: str) -> Iterator[Quad]:
        for member in self.property_family(iri):
            yield from self.by_property.get(member, ())

    def links(self, iri: str, inverse: str | None = None) -> list[tuple[str, str]]:
        """Subjects and objects of the property, and those of its inverse turned round."""
        backward = [(target, source) for source, target in links_in(self.using(inverse))] if inverse else []
        return [*links_in(self.using(iri)), *backward]

    @cached_property
    def by_class(self) -> dict[str, set[str]]:
        members = defaultdict(set)
        for member, kind in self.links(RDF + "type"):
            members[kind].add(member)
        return dict(members)

    def instances(self, iri: str) -> set[str]:
        return set().union(*(self.by_class.get(kind, ()) for kind in self.class_family(iri)))

    def label_statements(self, iri: str) -> Iterator[tuple[Quad, Literal]]:
        """Each statement that gives a label of this kind, plainly or in SKOS-XL, with the label as written."""
        yield from ((quad, quad.object) for quad in self.using(iri) if isinstance(quad.object, Literal))
        forms = defaultdict(list)
        for quad in self.using(SKOSXL + "literalForm"):
            if isinstance(quad.object, Literal):
                forms[key_of(quad.subject)].append(quad.object)
        for quad in self.using(iri.replace(SKOS, SKOSXL)):
            yield from ((quad, form) for form in forms.get(key_of(quad.object), ()))

    def texts(self, iri: str) -> dict[str, list[Text]]:
        """Each subject's non-blank values. SKOS-XL labels and notes that are resources count as their text."""
        texts: dict[str, list[Text]] = defaultdict(list)
        xl_quads = self.using(iri.replace(SKOS, SKOSXL)) if iri.startswith(SKOS) else ()
        for quads in (self.using(iri), xl_quads):
            for quad in quads:
                value, subject = quad.object, key_of(quad.subject) or ""
                if not isinstance(value, Literal):
                    texts[subject] += self._wrapped_texts.get(key_of(value), ())
                elif text := value.value.strip():
                    texts[subject].append((value.language or "", text))
        return {subject: found for subject, found in texts.items() if found}

    @cached_property
    def _wrapped_texts(self) -> dict[str | None, list[Text]]:
        texts = defaultdict(list)
        for quad in (*self.using(SKOSXL + "literalForm"), *self.using(RDF + "value")):
            if isinstance(value := quad.object, Literal) and (text := value.value.strip()):
                texts[key_of(quad.subject)].append((value.language or "", text))
        return dict(texts)


def links_in(quads: Iterable[Quad]) -> Iterator[tuple[str, str]]:
    for quad in quads:
        if (target := key_of(quad.object)) and (source := key_of(quad.subject)):
            yield source, target


def closure(starts: Iterable[str], neighbours: dict[str, list[str]]) -> list[str]:
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for key in found:
        fresh = [other for other in dict.fromkeys(neighbours.get(key, ())) if other not in seen]
        seen.update(fresh)
        found += fresh
    return found


def grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return dict(groups)
