"""Running every repair, in an order in which none undoes another."""

from functools import partial

from kgtax.formats.blank_nodes import with_stable_blank_nodes
from kgtax.formats.rdf_reading import Graph
from kgtax.taxonomy.editor import Change, Editor
from kgtax.taxonomy.indexing import index_graph
from kgtax.taxonomy.model import Taxonomy
from kgtax.taxonomy.repairs import labels, links, schemes


def repair(taxonomy: Taxonomy, *, lang: str | None = None, base: str | None = None) -> tuple[Taxonomy, list[Change]]:
    """The mended taxonomy and each change. `lang` tags untagged labels; `base` names a missing scheme."""
    editor = Editor(Graph(tuple(with_stable_blank_nodes(taxonomy.graph.quads)), taxonomy.graph.prefixes))
    for step in (
        schemes.add_types,
        partial(labels.tidy_labels, lang=lang),
        labels.keep_one_preferred_label,
        labels.separate_kinds_of_label,
        links.take_groupings_out_of_hierarchy,
        links.break_cycles,
        links.unrelate_ancestors,
        links.add_inverses,
        partial(schemes.place_in_scheme, base=base),
        schemes.set_top_concepts,
    ):
        editor.refresh()
        step(editor)
    return index_graph(editor.graph(), taxonomy.name, wished_lang=taxonomy.lang), editor.changes
