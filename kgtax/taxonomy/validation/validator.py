"""Validating a taxonomy against the shipped shapes and the user's own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from kgtax.choices import Engine, choose
from kgtax.errors import InputError
from kgtax.formats.blank_nodes import with_stable_blank_nodes
from kgtax.formats.rdf_reading import SYNTAX_BY_EXTENSION, Graph, read_rdf
from kgtax.formats.reading import StrPath, sources_in
from kgtax.formats.rendering import shipped_folder
from kgtax.formats.terms import KGTAX, RDF, RDFS, SH, TYPE
from kgtax.taxonomy.model import Taxonomy
from kgtax.taxonomy.reading import as_taxonomy
from kgtax.taxonomy.skos import Skos
from kgtax.taxonomy.validation.engines import check_shapes, run_shapes
from kgtax.taxonomy.validation.entailment import entailed
from kgtax.taxonomy.validation.findings import SEVERITIES, Finding, FindingReader

_OF_THE_REPORT = {NamedNode(SH + "conforms"), NamedNode(SH + "result")}


@dataclass(frozen=True)
class Report:
    taxonomy: str
    findings: tuple[Finding, ...] = field(repr=False)
    """Violations first, then by check."""
    shacl: Graph = field(repr=False)
    """The standard sh:ValidationReport, in which warnings too make sh:conforms false."""

    def count(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    @property
    def conforms(self) -> bool:
        """True when there is no violation. There may be warnings."""
        return not self.count("violation")

    def by_check(self) -> list[list[Finding]]:
        return [list(group) for _, group in groupby(self.findings, lambda f: (f.severity, f.check))]


def validate(
    taxonomy: Taxonomy | StrPath, *, shapes: Iterable[StrPath] = (), advice: bool = False, engine: str = Engine.SHIFTY
) -> Report:
    """Checks SKOS integrity and quality, and any `shapes` of your own."""
    own = [(str(path), _read_own_shapes(path)) for path in shapes]
    shipped = shipped_shapes("integrity", "quality", *(["advice"] if advice else []))
    return _validate(as_taxonomy(taxonomy), shipped, own, choose(Engine, engine))


def violations(taxonomy: Taxonomy) -> tuple[Finding, ...]:
    return _validate(taxonomy, shipped_shapes("integrity"), [], Engine.SHIFTY).findings


def shipped_shapes(*names: str) -> list[Quad]:
    return [quad for name in names for quad in _read_shapes(shipped_folder("shapes") / f"{name}.ttl")]


def _validate(taxonomy: Taxonomy, shipped: list[Quad], own: list[tuple[str, list[Quad]]], engine: Engine) -> Report:
    data = with_stable_blank_nodes(taxonomy.graph.quads)
    skos = Skos(data)
    reader = FindingReader(skos, taxonomy.lang)
    reports = [run_shapes([*data, *entailed(skos)], shipped, engine, "kgtax's shapes")]
    findings = reader.read(reports[0], shipped, built_in=True)
    for name, shapes in own:
        # The user's shapes see the statements as written, as they would in any other engine.
        reports.append(run_shapes(data, shapes, engine, name))
        findings += reader.read(reports[-1], shapes, built_in=False)
    findings.sort(key=lambda f: (SEVERITIES.index(f.severity), f.check, f.focus, f.value or "", f.detail or ""))
    return Report(taxonomy.name, tuple(findings), _merged(reports))


def _read_shapes(path: StrPath) -> list[Quad]:
    return [
        quad
        for source in sources_in(path)
        for quad in read_rdf(source, SYNTAX_BY_EXTENSION.get(source.suffix[1:], "turtle")).quads
    ]


def _read_own_shapes(path: StrPath) -> list[Quad]:
    shapes = _read_shapes(path)
    has_target = any(
        quad.predicate.value.startswith(SH + "target") or quad.object == NamedNode(RDFS + "Class") for quad in shapes
    )
    if not has_target:
        raise InputError("has no SHACL shape with a target (such as sh:targetClass), so it would check nothing", path)
    check_shapes(shapes, str(path))
    return with_stable_blank_nodes(shapes)


def _merged(reports: Sequence[list[Quad]]) -> Graph:
    whole, kind = BlankNode(), NamedNode(SH + "ValidationReport")
    quads = [Quad(whole, TYPE, kind)]
    results = []
    for quad in (quad for report in reports for quad in report):
        if quad.predicate.value == SH + "result":
            results.append(Quad(whole, quad.predicate, quad.object))
        elif quad.predicate not in _OF_THE_REPORT and quad.object != kind:
            quads.append(quad)
    conforms = Quad(whole, NamedNode(SH + "conforms"), Literal(not results))
    return Graph((conforms, *results, *quads), {"sh": SH, "rdf": RDF, "check": KGTAX + "check:"})
