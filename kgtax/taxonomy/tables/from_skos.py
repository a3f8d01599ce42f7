"""A taxonomy as the rows of a table, in the layouts that kgtax also reads."""

from collections.abc import Iterator

from kgtax.choices import Layout
from kgtax.formats.terms import SKOS, public_iri
from kgtax.languages import standard_case
from kgtax.taxonomy.model import Concept, Taxonomy
from kgtax.taxonomy.skos import Skos
from kgtax.taxonomy.statements import grouped
from kgtax.taxonomy.tables.cells import join_cell, separators_of
from kgtax.taxonomy.tables.columns import LINK_PROPERTIES, TEXT_PROPERTIES

Columns = dict[str, list[str]]


def table_rows(taxonomy: Taxonomy, layout: Layout, kind: str) -> list[list[str]]:
    if layout == Layout.ANNIF and kind == "tsv":
        return [[f"<{public_iri(c.uri)}>", c.label, *filter(None, [c.notation])] for c in _outline(taxonomy)]
    columns = _level_columns(taxonomy) if layout == Layout.LEVELS else _concept_columns(taxonomy, layout)
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def path_lines(taxonomy: Taxonomy) -> Iterator[str]:
    for concept, path in _placements(taxonomy):
        yield f"{public_iri(concept.uri)} : {join_cell(path, '>')}\n"


def _outline(taxonomy: Taxonomy) -> list[Concept]:
    """Each current concept once, below its main parent."""
    return list(dict.fromkeys(concept for concept, _ in _placements(taxonomy, main_only=True)))


def _placements(taxonomy: Taxonomy, *, main_only: bool = False) -> list[tuple[Concept, list[str]]]:
    """A path for each link, not every path there is: those can be exponentially many."""
    concepts, hierarchy = taxonomy.concepts, taxonomy.hierarchy
    chains = [
        [*(hierarchy.main_path(parent) if parent is not None else ()), number]
        for number, main in enumerate(hierarchy.main_parents)
        for parent in ([main] if main_only or main is None else hierarchy.parents[number])
    ]
    chains.sort(key=lambda chain: [(concepts[n].label.casefold(), n) for n in chain])
    return [(concepts[chain[-1]], [concepts[n].label for n in chain]) for chain in chains]


def _level_columns(taxonomy: Taxonomy) -> Columns:
    placements = _placements(taxonomy)
    suffix = f"_{taxonomy.lang}" if taxonomy.lang and taxonomy.languages else ""
    columns = {"uri": [public_iri(concept.uri) for concept, _ in placements]}
    for level in range(max((len(path) for _, path in placements), default=1)):
        columns[f"level_{level + 1}{suffix}"] = ["".join(path[level : level + 1]) for _, path in placements]
    return columns


def _concept_columns(taxonomy: Taxonomy, layout: Layout) -> Columns:
    skos = Skos(taxonomy.graph.quads)
    concepts = _outline(taxonomy) + ([*taxonomy.proposed, *taxonomy.deprecated] if layout == Layout.PARENTS else [])
    keys = [concept.uri for concept in concepts]

    def column(role: str, values: dict[str, list[str]]) -> list[str]:
        return [join_cell(sorted(set(values.get(key, ()))), separators_of(role)) for key in keys]

    def links(role: str, pairs: list[tuple[str, str]]) -> list[str]:
        return column(role, grouped((source, public_iri(target)) for source, target in pairs))

    notations = {key: [text for _, text in texts] for key, texts in skos.texts(SKOS + "notation").items()}
    columns = {"uri": list(map(public_iri, keys)), "notation": column("notation", notations)}
    texts = _texts_by_column(skos, keys)
    for (role, lang), values in texts.items():
        name = f"{role}_{standard_case(lang)}" if lang else role
        if role == "label":
            columns[name] = ["".join(values.get(key, ())) for key in keys]
        elif layout == Layout.PARENTS:
            columns[name] = column(role, values)
    if layout == Layout.PARENTS:
        optional = {
            "parent": links("parent", skos.broader_links),
            **{role: links(role, skos.links(iri)) for role, iri in LINK_PROPERTIES.items()},
            "status": ["deprecated" if k in skos.retired else "proposed" if k in skos.proposed else "" for k in keys],
        }
        columns |= {name: cells for name, cells in optional.items() if any(cells) or name == "parent"}
    first = [name for name in columns if name in ("uri", "notation", "parent")]
    return {name: columns[name] for name in (*first, *columns)}


def _texts_by_column(skos: Skos, keys: list[str]) -> dict[tuple[str, str], dict[str, list[str]]]:
    """A cell holds one preferred label, so any further one goes among the alternative labels."""
    columns: dict[tuple[str, str], dict[str, list[str]]] = {}
    for role, iri in TEXT_PROPERTIES.items():
        texts = skos.names if role == "label" else skos.texts(iri)
        for key in keys:
            for lang, text in sorted(set(texts.get(key, ()))):
                taken = role == "label" and key in columns.get((role, lang), ())
                columns.setdefault(("alt_labels" if taken else role, lang), {}).setdefault(key, []).append(text)
    order = list(TEXT_PROPERTIES)
    return dict(sorted((columns or {("label", ""): {}}).items(), key=lambda c: (order.index(c[0][0]), c[0][1])))
