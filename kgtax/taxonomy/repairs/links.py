"""Repairs to the links between concepts."""

from kgtax.formats.terms import SKOS
from kgtax.taxonomy.editor import Editor
from kgtax.taxonomy.indexing import build_hierarchy
from kgtax.taxonomy.statements import closure, grouped

_BROADER, _NARROWER, _RELATED = SKOS + "broader", SKOS + "narrower", SKOS + "related"
_UP = (_BROADER, SKOS + "broaderTransitive")
_DOWN = (_NARROWER, SKOS + "narrowerTransitive")


def take_groupings_out_of_hierarchy(editor: Editor) -> None:
    """Only concepts may be broader or related. What lay under a collection becomes its member."""
    skos = editor.skos
    schemes, collections = skos.schemes - skos.concepts, skos.members.keys() - skos.concepts
    groupings = schemes | collections
    links = editor.stating([_BROADER], [_NARROWER])
    above_collection = grouped(link for link in links if link[0] in collections)
    reason = "collection or scheme used as a concept"
    for (child, parent), quads in links.items():
        if child in groupings or parent in groupings:
            editor.remove(reason, quads)
        if parent in schemes and child not in schemes:
            editor.add(reason, child, SKOS + "inScheme", parent)
        elif parent in collections:
            editor.add(reason, parent, SKOS + "member", child)
            for ancestor in closure([parent], above_collection):
                if child not in groupings and ancestor not in groupings:
                    editor.add(reason, child, _BROADER, ancestor)
    for link, quads in editor.stating([_RELATED]).items():
        if not groupings.isdisjoint(link):
            editor.remove(reason, quads)


def break_cycles(editor: Editor) -> None:
    keys = sorted({key for link in editor.skos.broader_links for key in link})
    links = editor.stating(_UP, _DOWN)
    for child, parent in build_hierarchy(editor.skos, keys).broken_links:
        editor.remove("cycle", links[keys[child], keys[parent]])


def unrelate_ancestors(editor: Editor) -> None:
    parents = grouped(editor.stating([*_UP, SKOS + "broadMatch"], [*_DOWN, SKOS + "narrowMatch"]))
    for (source, target), quads in editor.stating([_RELATED, SKOS + "relatedMatch"]).items():
        if target in closure([source], parents) or source in closure([target], parents):
            editor.remove("related to itself or an ancestor", quads)


def add_inverses(editor: Editor) -> None:
    """Only between concepts of this file, because describing a dangling IRI would make it one."""
    skos = editor.skos
    related = skos.links(_RELATED)
    for forward, backward, links in ((_BROADER, _NARROWER, skos.broader_links), (_RELATED, _RELATED, related)):
        for source, target in sorted(set(links)):
            if source in skos.concepts and target in skos.concepts:
                editor.add("missing inverse", source, forward, target)
                editor.add("missing inverse", target, backward, source)
