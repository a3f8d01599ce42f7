"""A taxonomy table as a SKOS graph."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Quad

from kgtax import limits
from kgtax.cache import digest
from kgtax.choices import Repeats
from kgtax.errors import InputError
from kgtax.formats.rdf_reading import Graph
from kgtax.formats.reading import Source
from kgtax.formats.table_reading import read_table
from kgtax.formats.terms import KGTAX, OWL, SKOS, TYPE, escaped_iri, is_valid_iri, looks_like_iri
from kgtax.taxonomy.labels import is_catch_all
from kgtax.taxonomy.skos import PROPOSED, STATUS
from kgtax.taxonomy.tables.columns import LINK_PROPERTIES, TEXT_PROPERTIES, recognise
from kgtax.taxonomy.tables.entries import Entry, read_entries
from kgtax.taxonomy.tables.paths import loosely, minted_iri, resolve_paths

log = logging.getLogger(__name__)

_NO_PARENT = ("-", "0", "-1", "root", "top", "null", "none", "na", "n/a", "#n/a", "nan", "\\n")
_LABEL_ROLES = ("label", "alt_labels", "hidden_labels")


def read_table_as_skos(source: Source, kind: str, base: str | None, lang: str | None, repeats: Repeats) -> Graph:
    table = read_table(source, kind, lambda name: bool(recognise(name)), limits.FILE_BYTES, in_total=True)
    entries = resolve_paths(read_entries(table), base, repeats, source.name)
    if not entries:
        raise InputError("has no rows with concepts", source.name)
    concepts = _Concepts(entries, base, source.name)
    if unlabelled := [entry.line for entry in entries if not entry.label and not entry.deprecated]:
        log.warning("%s, line %d: this row has no label (%d in all).", source.name, unlabelled[0], len(unlabelled))
    if not any(entry.links.get("parent") for entry in entries):
        _nest_dotted_codes(entries, source.name)
    return Graph(tuple(dict.fromkeys(concepts.statements(lang))))


def _nest_dotted_codes(entries: list[Entry], source: str) -> None:
    keys = {entry.key.rstrip("."): entry.key for entry in entries if not looks_like_iri(entry.key)}
    dotted = [entry for entry in entries if "." in entry.key.rstrip(".") and not looks_like_iri(entry.key)]
    parents = [keys.get(entry.key.rstrip(".").rpartition(".")[0]) for entry in dotted]
    if dotted and all(parents):
        log.info("%s: it has no parent column, so an id such as 1.2 is placed under 1.", source)
        for entry, parent in zip(dotted, parents, strict=True):
            entry.links["parent"] = [parent or ""]


class _Concepts:
    """Entries gathered by concept. Several rows may describe one concept, to give it several parents."""

    def __init__(self, entries: list[Entry], base: str | None, source: str) -> None:
        self._base, self._source = base, source
        rows: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            self._check_is_concept(entry)
            if not entry.key:
                place = entry.links.get("parent", []) if is_catch_all(entry.label) else []
                entry.uri = minted_iri(base, entry.label, *place)
            rows[entry.key].append(entry)
        self._rows = {self._iri(key, same): same for key, same in rows.items()}
        self._named: dict[tuple[int, str], set[NamedNode]] = defaultdict(set)
        for concept, same in self._rows.items():
            for entry in same:
                labels = [values[0] for (role, _), values in entry.texts.items() if role == "label"]
                codes = [entry.uri, entry.id, *entry.notations]
                for rank, names in enumerate([[entry.key], codes, labels, map(loosely, codes + labels)]):
                    for name in names:
                        self._named[rank, name].add(concept)

    def _check_is_concept(self, entry: Entry) -> None:
        is_prose = " " in entry.key and not entry.links
        if not entry.label and (not entry.key or is_prose):
            cause = "this row has no label; give it one, or remove the row if it is a note"
            raise InputError(cause, self._source, entry.line)

    def _iri(self, key: str, same: list[Entry]) -> NamedNode:
        first_seen: dict[str, Entry] = {}
        for entry in same:
            for (role, lang), values in entry.texts.items():
                if role == "label" and (first := first_seen.setdefault(lang, entry)).texts[role, lang] != values:
                    cause = f"the id {key!r} is {values[0]!r} here, but {first.label!r} on line {first.line}"
                    raise InputError(cause, self._source, entry.line)
        if (same[0].uri or looks_like_iri(key)) and is_valid_iri(iri := escaped_iri(key)):
            return NamedNode(iri)
        if self._base:
            return NamedNode(self._base + quote(key, safe=""))
        # The label keeps apart the concepts of two tables that are both numbered 1, 2, 3.
        return NamedNode(minted_iri(None, key, max(entry.label for entry in same)))

    def _resolve(self, name: str, role: str, entry: Entry) -> list[NamedNode]:
        name = name.removeprefix("<").removesuffix(">") if looks_like_iri(name[1:]) else name
        for key in ((0, name), (1, name), (2, name), (3, loosely(name))):
            if len(found := self._named.get(key, set())) == 1:
                return list(found)
            if found:
                cause = f"the {role} {name!r} could be any of {len(found)} concepts; use its id"
                raise InputError(cause, self._source, entry.line)
        if name.lower() in _NO_PARENT:
            return []
        if looks_like_iri(name) and is_valid_iri(iri := escaped_iri(name)):
            return [NamedNode(iri)]
        if "," in name:
            parts = filter(None, map(str.strip, name.split(",")))
            return [node for part in parts for node in self._resolve(part, role, entry)]
        raise InputError(f"the {role} {name!r} is not the id or label of any row", self._source, entry.line)

    def statements(self, lang: str | None) -> Iterator[Quad]:
        skos = {
            name: NamedNode(SKOS + name)
            for name in ("Concept", "inScheme", "broader", "narrower", "topConceptOf", "hasTopConcept")
        }
        parents = {
            concept: {p for e in same for name in e.links.get("parent", ()) for p in self._resolve(name, "parent", e)}
            - {concept}
            for concept, same in self._rows.items()
        }
        tops = sorted(concept.value for concept, above in parents.items() if not above)
        scheme = NamedNode(self._base or f"{KGTAX}scheme:{digest(*tops)[:10]}")
        yield Quad(scheme, TYPE, NamedNode(SKOS + "ConceptScheme"))
        for concept, same in self._rows.items():
            yield Quad(concept, TYPE, skos["Concept"])
            yield Quad(concept, skos["inScheme"], scheme)
            for parent in parents[concept]:
                yield Quad(concept, skos["broader"], parent)
                if parent in parents:
                    yield Quad(parent, skos["narrower"], concept)
            if not parents[concept] and not any(entry.deprecated for entry in same):
                yield Quad(concept, skos["topConceptOf"], scheme)
                yield Quad(scheme, skos["hasTopConcept"], concept)
            yield from _texts(concept, same, lang)
            for entry in same:
                yield from self._other_statements(concept, entry)

    def _other_statements(self, concept: NamedNode, entry: Entry) -> Iterator[Quad]:
        for notation in entry.notations or filter(None, [entry.id]):
            yield Quad(concept, NamedNode(SKOS + "notation"), Literal(notation))
        for role in entry.links.keys() & LINK_PROPERTIES.keys():
            for name in entry.links[role]:
                for target in self._resolve(name, role.replace("_", " "), entry):
                    yield Quad(concept, NamedNode(LINK_PROPERTIES[role]), target)
        if entry.deprecated:
            yield Quad(concept, NamedNode(OWL + "deprecated"), Literal(True))
        if entry.proposed:
            yield Quad(concept, NamedNode(STATUS), Literal(PROPOSED))


def _texts(concept: NamedNode, same: list[Entry], default_lang: str | None) -> Iterator[Quad]:
    """A synonym that repeats the label is left out, because SKOS forbids it."""
    texts = [(role, lang, v) for entry in same for (role, lang), values in entry.texts.items() for v in values]
    taken: dict[tuple[str, str], str] = {}
    for role, lang, value in sorted(texts, key=lambda text: list(TEXT_PROPERTIES).index(text[0])):
        lang = lang or (default_lang or "").lower()
        if role == "label" and taken.setdefault(("label of", lang), value) != value:
            role = "alt_labels"
        if role not in _LABEL_ROLES or taken.setdefault((lang, value), role) == role:
            yield Quad(concept, NamedNode(TEXT_PROPERTIES[role]), Literal(value, language=lang or None))
