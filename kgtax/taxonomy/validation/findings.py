"""A SHACL report as findings that a person can read, with labels in place of bare IRIs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad

from kgtax.formats.terms import KGTAX, SH, SKOS, key_of, local_name, shortened
from kgtax.languages import standard_case
from kgtax.taxonomy.label_language import LanguagePreference
from kgtax.taxonomy.skos import LABEL_PROPERTIES, Skos

SEVERITIES = ("violation", "warning", "info")

_WHOLE_GRAPH = NamedNode(SKOS + "Concept")
_LINKS = tuple(SKOS + name for name in ("broader", "narrower", "related", "hasTopConcept"))

Description = dict[str, Any]


@dataclass(frozen=True)
class Finding:
    check: str
    severity: str
    message: str
    fix: str
    focus: str
    """The IRI of the resource at fault."""
    focus_label: str | None
    value: str | None
    """The offending literal, or the IRI of the other resource involved."""
    value_label: str | None
    detail: str | None


def _descriptions(quads: Sequence[Quad]) -> dict[Any, Description]:
    described: dict[Any, Description] = defaultdict(dict)
    for quad in quads:
        # Of several values, such as a shape's message and its constraint's, the short one is the specific one.
        description, iri = described[quad.subject], quad.predicate.value
        if iri not in description or len(str(quad.object)) < len(str(description[iri])):
            description[iri] = quad.object
    return described


def _text(description: Description, iri: str) -> str:
    return str(getattr(description.get(iri), "value", ""))


class FindingReader:
    def __init__(self, skos: Skos, lang: str | None) -> None:
        self._skos, self._preference = skos, LanguagePreference(lang)

    def read(self, report: Sequence[Quad], shapes: Sequence[Quad], *, built_in: bool) -> list[Finding]:
        by_shape = _descriptions(shapes)
        fixes = {_text(d, SH + "name"): _text(d, KGTAX + "fix") for d in by_shape.values() if KGTAX + "fix" in d}
        by_node = _descriptions(report)
        findings = []
        for result in (by_node[quad.object] for quad in report if quad.predicate.value == SH + "result"):
            shape = by_shape.get(result.get(SH + "sourceShape"), {})
            check = _text(shape, SH + "name") or _name_for(result)
            severity = local_name(_text(result, SH + "resultSeverity")).lower()
            said = _text(result, SH + "resultMessage")
            message = _text(shape, SH + "message") if built_in else said or check
            fix = fixes.get(check, "")
            focus, value = result[SH + "focusNode"], result.get(SH + "value")
            severity = severity if severity in SEVERITIES else "violation"
            detail = said if focus == _WHOLE_GRAPH and said not in ("", message) else None
            for subject, other in self._at_fault(focus, value) if built_in else [(focus, value)]:
                what, its_label = (None, None) if other in (None, subject) else self._shown(other)
                findings.append(Finding(check, severity, message, fix, *self._shown(subject), what, its_label, detail))
        return _without_mirror_images(findings, set(self._skos.broader_links)) if built_in else findings

    def _at_fault(self, focus: Any, value: Any) -> Iterator[tuple[Any, Any]]:
        """Some shapes focus on a label or on the whole graph; people want to know which concept."""
        if focus == _WHOLE_GRAPH:
            yield from ((NamedNode(iri), None) for iri in value.value.split(" "))
        elif isinstance(focus, Literal):
            yield from ((holder, focus) for holder in self._holders.get(focus, [focus]))
        elif key_of(focus) not in self._skos.concepts and value == focus:
            yield focus, self._referrers.get(focus)
        else:
            yield focus, value

    @cached_property
    def _holders(self) -> dict[Literal, list[Any]]:
        holders = defaultdict(list)
        for iri in (*LABEL_PROPERTIES, SKOS + "notation"):
            for quad, literal in self._skos.label_statements(iri):
                holders[literal].append(quad.subject)
        return dict(holders)

    @cached_property
    def _referrers(self) -> dict[Any, Any]:
        return {quad.object: quad.subject for iri in _LINKS for quad in self._skos.using(iri)}

    def _shown(self, term: Any) -> tuple[str, str | None]:
        if isinstance(term, Literal):
            return str(Literal(term.value)) + (f"@{standard_case(term.language)}" if term.language else ""), None
        key = key_of(term) or str(term)
        return key, self._skos.name_of(key, self._preference)


def _name_for(result: Description) -> str:
    """For a shape without sh:name: its own name, or else what it constrains."""
    shape, path = result.get(SH + "sourceShape"), result.get(SH + "resultPath")
    if isinstance(shape, NamedNode):
        return local_name(shape.value)
    component = local_name(_text(result, SH + "sourceConstraintComponent")).removesuffix("ConstraintComponent")
    return f"{component} on {shortened(path.value)}" if isinstance(path, NamedNode) else component


def _without_mirror_images(findings: list[Finding], broader: set[tuple[str, str]]) -> list[Finding]:
    """A link that is stated in both directions is one finding, not two, and is reported on the child."""
    unique: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda f: ((f.focus, f.value) not in broader, f.focus, f.value or "")):
        unique.setdefault((finding.check, finding.detail, frozenset([finding.focus, finding.value])), finding)
    return list(unique.values())
