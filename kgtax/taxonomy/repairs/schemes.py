"""Repairs to types, concept schemes and top concepts."""

from kgtax.cache import digest
from kgtax.formats.terms import KGTAX, SKOS, TYPE
from kgtax.taxonomy.editor import Editor
from kgtax.taxonomy.statements import grouped

_TOP_OF, _HAS_TOP = SKOS + "topConceptOf", SKOS + "hasTopConcept"


def add_types(editor: Editor) -> None:
    skos = editor.skos
    for kind, keys in ((SKOS + "Concept", skos.concepts), (SKOS + "ConceptScheme", skos.schemes - skos.concepts)):
        for key in sorted(keys - skos.by_class.get(kind, set()) - skos.members.keys()):
            editor.add("missing type", key, TYPE.value, kind)


def place_in_scheme(editor: Editor, base: str | None) -> None:
    """With several schemes, a concept that names none goes only into those that its ancestors are in."""
    skos = editor.skos
    schemes = sorted(skos.schemes - skos.concepts - skos.members.keys())
    if not schemes and skos.concepts:
        usable = base and base not in skos.concepts and base not in skos.members
        schemes = [base if base and usable else f"{KGTAX}scheme:{digest(min(skos.concepts))[:10]}"]
        editor.add("no concept scheme", schemes[0], TYPE.value, SKOS + "ConceptScheme")
    unplaced = skos.concepts - {concept for concept, _ in skos.links(SKOS + "inScheme")}
    for scheme in schemes if unplaced else ():
        for concept in sorted(unplaced if len(schemes) == 1 else unplaced & skos.concepts_of(scheme)):
            editor.add("concept in no scheme", concept, SKOS + "inScheme", scheme)


def set_top_concepts(editor: Editor) -> None:
    skos = editor.skos
    current = skos.concepts - skos.retired
    placed = set(skos.scheme_links)
    parents = grouped(skos.broader_links)
    stated = editor.stating([_TOP_OF], [_HAS_TOP])
    for concept, scheme in sorted(placed):
        if any((parent, scheme) in placed for parent in parents.get(concept, ())):
            editor.remove("top concept with a parent", stated.get((concept, scheme), ()))
        elif concept in current and (concept not in parents or (concept, scheme) in stated):
            editor.add("missing top concept", concept, _TOP_OF, scheme)
            editor.add("missing top concept", scheme, _HAS_TOP, concept)
