"""Building the Taxonomy's indexed view from a graph."""

import re
from collections import Counter
from urllib.parse import unquote

from kgtax import limits
from kgtax.errors import InputError
from kgtax.formats.blank_nodes import with_stable_blank_nodes
from kgtax.formats.rdf_reading import Graph
from kgtax.formats.terms import SKOS, local_name
from kgtax.languages import standard_case
from kgtax.taxonomy.hierarchy import Hierarchy
from kgtax.taxonomy.label_language import LanguagePreference, choose_language
from kgtax.taxonomy.model import Concept, Taxonomy
from kgtax.taxonomy.skos import Skos
from kgtax.taxonomy.statements import closure, grouped

_WORDS = re.compile(r"[^\W\d_]{3,}([ _-][^\W\d_]+)*")


def index_graph(
    graph: Graph, name: str, lang: str | None = None, wished_lang: str | None = None, scheme: str | None = None
) -> Taxonomy:
    skos = Skos(graph.quads)
    if any(key.startswith("_:") for key in skos.concepts):
        graph = Graph(tuple(with_stable_blank_nodes(graph.quads)), graph.prefixes)
        skos = Skos(graph.quads)
    schemes = [_find_scheme(skos, scheme, name)] if scheme else sorted(skos.schemes)
    keys = skos.concepts_of(schemes[0]) if scheme else skos.concepts
    current, proposed = (sorted(keys - skos.retired - skos.proposed), sorted((keys - skos.retired) & skos.proposed))
    hierarchy = build_hierarchy(skos, current)
    deepened = build_hierarchy(skos, current + proposed) if proposed else hierarchy
    limits.DEPTH.check(int(deepened.heights.max(initial=0)) + 1, "the depth of its hierarchy", name)
    labels = [skos.names[key] for key in current if key in skos.names]
    tags = Counter(tag for texts in labels for tag in {tag for tag, _ in texts} if tag)
    lang = choose_language(labels, lang, wished_lang, name)
    preference = LanguagePreference(lang)
    describe = _Describer(skos, preference)
    collections: dict[str, tuple[str, ...]] = {}
    for key in skos.members:
        members = tuple(closure(skos.members[key], skos.members))
        collections |= dict.fromkeys([key, *preference.within(skos.names.get(key))], members)
    return Taxonomy(
        name=name,
        graph=graph,
        concepts=tuple(map(describe, current)),
        deprecated=tuple(map(describe, sorted(keys & skos.retired))),
        hierarchy=hierarchy,
        proposed=tuple(map(describe, proposed)),
        deepened=deepened,
        lang=lang,
        languages={standard_case(tag): count for tag, count in sorted(tags.items())},
        schemes=tuple(schemes),
        scheme=schemes[0] if scheme else None,
        collections=collections,
    )


def reindexed(taxonomy: Taxonomy, graph: Graph) -> Taxonomy:
    """The same view of an edited graph."""
    return index_graph(graph, taxonomy.name, taxonomy.lang, scheme=taxonomy.scheme)


def build_hierarchy(skos: Skos, keys: list[str]) -> Hierarchy:
    """The hierarchy among `keys`. The children of a retired concept go to its nearest current ancestors."""
    numbers = {key: number for number, key in enumerate(keys)}
    passed_over = (skos.retired | skos.proposed) - numbers.keys()
    above_retired = grouped(link for link in skos.broader_links if link[0] in passed_over)
    links, orphaned = [], []
    for child, parent in skos.broader_links:
        if child in numbers and parent in numbers:
            links.append((numbers[child], numbers[parent]))
        elif child in numbers and parent in above_retired:
            orphaned.append((numbers[child], parent))
    has_parent = {child for child, _ in links}
    for number, parent in orphaned:
        if number not in has_parent:
            links += [(number, numbers[key]) for key in closure([parent], above_retired) if key in numbers]
    return Hierarchy(len(keys), links, {numbers[key] for key, _ in skos.top_links if key in numbers})


def _find_scheme(skos: Skos, wanted: str, source: str) -> str:
    names = {key: [text for _, text in skos.names.get(key, ())] for key in sorted(skos.schemes)}
    found = [wanted] if wanted in names else []
    found = found or [key for key in names if wanted.casefold() in map(str.casefold, [local_name(key), *names[key]])]
    if len(found) != 1:
        known = "".join(f"\n  {key}  {' / '.join(names[key][:2])}" for key in found or names)
        problem = "names several concept schemes" if found else "is not a concept scheme here"
        raise InputError(f"{wanted!r} {problem}" + (f"; choose from:{known}" if known else ""), source)
    return found[0]


class _Describer:
    def __init__(self, skos: Skos, preference: LanguagePreference) -> None:
        self._skos, self._preference = skos, preference
        self._alt, self._hidden, self._definitions, self._scope_notes, self._notations = (
            skos.texts(SKOS + name) for name in ("altLabel", "hiddenLabel", "definition", "scopeNote", "notation")
        )

    def __call__(self, key: str) -> Concept:
        within, names = self._preference.within, self._skos.names.get(key)
        notation = min(text for _, text in self._notations[key]) if key in self._notations else None
        labels = tuple(dict.fromkeys(within(names) + within(self._alt.get(key))))
        labels = labels or tuple(self._preference.ordered(names or self._alt.get(key, []))[:1])
        stand_in = "" if labels else unquote(local_name(key))
        readable = bool(labels or _WORDS.fullmatch(stand_in))
        return Concept(
            uri=key,
            label=labels[0] if labels else stand_in if readable else notation or stand_in,
            notation=notation,
            alt_labels=labels[1:],
            hidden_labels=within(self._hidden.get(key)),
            definitions=within(self._definitions.get(key)),
            scope_notes=within(self._scope_notes.get(key)),
            labelled=readable,
            replaced_by=tuple(sorted(self._skos.replacements.get(key, ()))),
        )
