"""A taxonomy or model under a name: all that the server shows of one."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

from kgtax.annotator import Annotator
from kgtax.errors import InputError, NotFoundError
from kgtax.formats.reading import format_suffix
from kgtax.formats.terms import KGTAX, public_iri
from kgtax.languages import primary
from kgtax.sources import Source
from kgtax.taxonomy.label_language import LanguagePreference
from kgtax.taxonomy.model import Taxonomy
from kgtax.taxonomy.search import ConceptSearch
from kgtax.taxonomy.skos import Skos

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*")


def name_for(source: Source) -> str:
    name = source.name if isinstance(source, Taxonomy) else Path(source).resolve().name
    if isinstance(source, Taxonomy) or not Path(source).is_dir():
        name = re.sub(rf"{re.escape(format_suffix(name))}(\.gz)?$", "", name, flags=re.IGNORECASE)
    return "-".join(NAME.findall(name)) or "project"


class Project:
    def __init__(self, name: str, annotator: Annotator) -> None:
        if not NAME.fullmatch(name):
            raise InputError(f"a project's name has only letters, digits, dots and dashes, unlike {name!r}")
        self.name, self.annotator, self.classifier = name, annotator, annotator.classifiers[0]
        self.taxonomy = self.classifier.taxonomy
        self.lang = primary(self.taxonomy.lang or "en")
        self.languages = sorted({self.lang, *map(primary, self.taxonomy.languages)})
        self._skos = Skos(self.taxonomy.graph.quads)
        self.search = ConceptSearch(self.taxonomy, self._skos).search

    def find(self, name: str) -> int:
        key = name.replace(f"{KGTAX}blank:", "_:", 1)
        if not self.taxonomy.matches(key):
            raise NotFoundError(f"the project {self.name} has no concept {name[:200]!r}")
        return self.taxonomy.find(key)

    def label(self, uri: str, lang: str) -> str:
        own = self.taxonomy.concepts[self.taxonomy.numbers[uri]].label
        return own if lang == self.lang else self._skos.name_of(uri, LanguagePreference(lang)) or own

    def brief(self, number: int) -> dict[str, Any]:
        concepts, hierarchy = self.taxonomy.concepts, self.taxonomy.hierarchy
        return {
            "uri": public_iri(concepts[number].uri),
            "notation": concepts[number].notation,
            "label": concepts[number].label,
            "ancestors": [concepts[above].label for above in hierarchy.main_path(number)[:-1]],
            "narrower_count": len(hierarchy.children[number]),
        }

    def briefs(self, numbers: Any) -> list[dict[str, Any]]:
        return sorted(map(self.brief, numbers), key=lambda brief: brief["label"].casefold())

    def details(self, number: int) -> dict[str, Any]:
        concept, hierarchy = self.taxonomy.concepts[number], self.taxonomy.hierarchy
        return self.brief(number) | {
            "labels": dict(sorted(self._skos.names.get(concept.uri, ()))),
            "synonyms": concept.alt_labels,
            "definitions": concept.definitions,
            "scope_notes": concept.scope_notes,
            "broader": self.briefs(hierarchy.parents[number]),
            "narrower": self.briefs(hierarchy.children[number]),
            "proposed": [proposal.label for proposal in self.taxonomy.proposals_under(number)],
        }

    def subtree(self, number: int) -> list[str]:
        below = self.taxonomy.hierarchy.with_descendants([number]) - {number}
        return [public_iri(self.taxonomy.concepts[n].uri) for n in (number, *sorted(below))]

    @cached_property
    def validation(self) -> dict[str, object]:
        from kgtax.taxonomy.validation.reports import report_values
        from kgtax.taxonomy.validation.validator import validate

        return report_values(validate(self.taxonomy), "html")

    @cached_property
    def inspection(self) -> dict[str, Any]:
        from kgtax.augmentation.density import measure_density
        from kgtax.taxonomy.summary import summarise, tree_lines

        taxonomy = self.taxonomy
        return (
            summarise(taxonomy)
            | measure_density(taxonomy, self.classifier.choice.plain().loaded)
            | {"tree": list(tree_lines(taxonomy))}
        )
