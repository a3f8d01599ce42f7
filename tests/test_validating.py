import csv

import pyshacl
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from support import PREFIXES, ROOT, SHARED, TAXONOMY, graphs, needs_public_data

import kgtax
from kgtax.formats.rdf_writing import as_ntriples
from kgtax.taxonomy.repairs.repairing import repair
from kgtax.taxonomy.validation import engines, validator

SOUND = """
:s a skos:ConceptScheme; skos:hasTopConcept :a.
:a a skos:Concept; skos:prefLabel "A"@en.
:b a skos:Concept; skos:prefLabel "B"@en; skos:broader :a.
:c a skos:Concept; skos:prefLabel "C"@en; skos:broader :b.
"""
FAULTS = [
    ("S9", ":s skos:related :c."),
    ("S13", ':a skos:altLabel "A"@en.'),
    ("S13", ':a skos:hiddenLabel "A"@en.'),
    ("S13", ':a xl:altLabel [xl:literalForm "A"@en].'),
    ("S14", ':a skos:prefLabel "Aa"@en.'),
    ("S14", ':name rdfs:subPropertyOf skos:prefLabel. :a :name "Aa"@en.'),
    ("S27", ":c skos:related :a."),
    ("S27", ":a skos:relatedMatch :c."),
    ("S37", ":g skos:member :a; skos:broader :a."),
    ("S46", ":a skos:exactMatch :x. :y skos:exactMatch :x; skos:narrowMatch :a."),
    ("cycle", ":c skos:narrower :b."),
    ("cycle", ":c skos:broader :c."),
    ("redundant-broader", ":a skos:narrower :c."),
    ("orphan", ':d a skos:Concept; skos:prefLabel "D"@en.'),
    ("top-concept-with-parent", ":b skos:topConceptOf :s."),
    ("no-top-concepts", ":t a skos:ConceptScheme."),
    ("dangling-link", ":c skos:related :nowhere."),
    ("deprecated-in-use", ':b :retired "2020".'),
    ("related-to-itself", ":a skos:related :a."),
    ("misspelt-term", ':a skos:preflabel "A"@en.'),
    ("misspelt-term", ":a a <https://www.w3.org/2004/02/skos/core#Concept>."),
    ("missing-label", ":d a skos:Concept; skos:broader :a."),
    ("duplicate-label", ':d skos:prefLabel "C"@en; skos:broader :a.'),
    ("empty-label", ':a skos:altLabel ""@en.'),
    ("stray-whitespace", ':a skos:altLabel "An  a"@en.'),
    ("no-language", ':a skos:altLabel "Aa".'),
    ("language-gap", ':a skos:prefLabel "Ah"@de.'),
    ("duplicate-notation", ':a skos:notation "1". :b skos:notation "1".'),
]
NEEDS_A_PERSON = {
    *("S46", "redundant-broader", "no-top-concepts", "dangling-link", "deprecated-in-use", "misspelt-term"),
    *("missing-label", "duplicate-label", "language-gap", "duplicate-notation"),
}


@pytest.fixture
def vocabulary(write):
    return lambda extra="": write("v.ttl", PREFIXES + SOUND + extra)


def checks(source, **options):
    return {finding.check for finding in kgtax.validate(source, **options).findings}


def test_sound_vocabularies_have_no_findings(vocabulary):
    assert checks(TAXONOMY) == checks(vocabulary()) == checks(vocabulary(':a skos:prefLabel "A"@en-GB.')) == set()


def test_the_fast_engine_runs_the_shipped_shapes_itself():
    shapes = validator.shipped_shapes("integrity", "quality", "advice")
    assert "ValidationReport" in engines._shifty(kgtax.read_taxonomy(TAXONOMY).graph.quads, shapes)


@pytest.mark.parametrize(("check", "fault"), FAULTS)
def test_each_fault_is_found_by_both_engines(vocabulary, check, fault):
    report = kgtax.validate(vocabulary(fault))
    found = [finding for finding in report.findings if finding.check == check]
    assert found and all(finding.fix for finding in found)
    assert report.conforms == (not check.startswith("S"))
    assert report.findings == kgtax.validate(vocabulary(fault), engine="pyshacl").findings


def test_advice(vocabulary):
    path = vocabulary(
        ':b skos:altLabel "A"@en; skos:related <urn:d>; skos:closeMatch :c; skos:inScheme :s. :c skos:inScheme :s.'
        '<urn:d> skos:prefLabel "D"@en; skos:broader :a; skos:broaderTransitive :c.'
    )
    fast, reference = (kgtax.validate(path, advice=True, engine=engine) for engine in ("shifty", "pyshacl"))
    assert fast.findings == reference.findings
    assert {f.check for f in fast.findings if f.severity == "info"} == {
        *("undocumented", "overlapping-label", "unlabelled-scheme", "related-siblings", "unmapped", "not-http"),
        *("one-way-link", "only-transitive", "mapping-within-scheme"),
    }


def test_the_shapes_work_in_pyshacl_without_kgtax(vocabulary):
    shapes = str(ROOT / "shapes" / "integrity.ttl")
    assert pyshacl.validate(str(vocabulary()), shacl_graph=shapes)[0]
    assert not pyshacl.validate(str(vocabulary(":c skos:related :a.")), shacl_graph=shapes)[0]


def test_exit_status(cli, vocabulary):
    warned = vocabulary(":a skos:related :a.")
    assert (cli("validate", warned).status, cli("validate", warned, "--strict").status) == (0, 1)
    assert cli("validate", vocabulary(":c skos:related :a.")).status == 1


def test_reports(cli, vocabulary):
    path = vocabulary(':c skos:related :a. :a skos:related :c; skos:altLabel " <b>"@en.')
    text = cli("validate", path).out
    assert "VIOLATION S27 (1)" in text and "A <http://example.org/a>: C <http://example.org/c>" in text
    assert "Fix: Remove the skos:related" in text
    summary = cli("validate", path, "--format", "json").json
    assert (summary["conforms"], summary["violations"], summary["warnings"]) == (False, 1, 1)
    page = cli("validate", path, "--format", "html").out
    assert "&lt;b&gt;" in page and "<b>" not in page
    shacl = cli("validate", path, "--format", "shacl").out
    graph = rdflib.Graph().parse(data=shacl, format="turtle")
    assert [value.toPython() for value in graph.objects(None, rdflib.SH.conforms)] == [False]
    assert len(list(graph.objects(None, rdflib.SH.result))) == 3
    assert shacl == cli("validate", path, "--format", "shacl").out


@pytest.mark.parametrize("engine", ["shifty", "pyshacl"])
def test_own_shapes(cli, write, vocabulary, engine):
    rule = '[sh:path skos:definition; sh:minCount 1; sh:message "Define it."]'
    shapes = write("own.ttl", PREFIXES + f":S a sh:NodeShape; sh:targetClass skos:Concept; sh:property {rule}.")
    outcome = cli("validate", vocabulary(), "--shapes", shapes, "--engine", engine)
    assert outcome.status == 1
    assert "MinCount on skos:definition (3): Define it." in outcome.out


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        (":S a sh:NodeShape.", "would check nothing"),
        (':S sh:targetClass skos:Concept; sh:property [sh:path :p; sh:minCount "x"].', "cannot be run"),
        (':S sh:targetClass skos:Concept; sh:sparql [sh:select "SELEKT"].', "cannot be run"),
    ],
)
def test_broken_shapes_never_pass(cli, write, vocabulary, shapes, message):
    outcome = cli("validate", vocabulary(), "--shapes", write("own.ttl", PREFIXES + shapes))
    assert outcome.status == 2 and message in outcome.err


@pytest.mark.parametrize(("check", "fault"), [fault for fault in FAULTS if fault[0] not in NEEDS_A_PERSON])
def test_repair_mends_the_fault_and_adds_none(vocabulary, check, fault):
    mended, _ = repair(kgtax.read_taxonomy(vocabulary(fault)), lang="en")
    assert checks(mended) == set()


def test_repair_lists_each_change(cli, write, tmp_path):
    source = write("v.ttl", PREFIXES + ':b skos:prefLabel "Bee"@en, "B"@en; skos:broader :a. :a skos:prefLabel "A"@en.')
    outcome = cli("convert", source, "--repair", "--base", "http://example.org/", "-o", tmp_path / "out.ttl")
    before, after = (set(kgtax.read_taxonomy(path).graph.quads) for path in (source, tmp_path / "out.ttl"))
    assert f"Changes made: {len(before ^ after)}." in outcome.err
    assert 'several preferred labels: added <http://example.org/b> skos:altLabel "Bee"@en' in outcome.err
    assert b"<http://example.org/> <http://www.w3.org/2004/02/skos/core#hasTopConcept>" in as_ntriples(after)


@settings(max_examples=40)
@given(graphs(most=6), st.data())
def test_any_tangle_is_repaired_in_one_go(write, graph, data):
    size, links = graph
    kinds = st.sampled_from(["broader", "narrower", "related"])
    turtle = "".join(f':c{n} a skos:Concept; skos:prefLabel "C{n}"@en.' for n in range(size))
    turtle += "".join(f":c{a} skos:{data.draw(kinds)} :c{b}. " for a, b in links)
    mended, _ = repair(kgtax.read_taxonomy(write("v.ttl", PREFIXES + turtle)))
    assert checks(mended) <= {"redundant-broader"}
    assert repair(mended)[1] == []


@needs_public_data
def test_the_examples_of_the_skos_reference(cli):
    folder = SHARED / "vocabs" / "skos-reference"
    rows = list(csv.DictReader((folder / "EXPECTED.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(rows) == 51
    for row in rows:
        outcome = cli("validate", folder / row["file"], "--format", "json")
        violated = {f["check"] for f in outcome.json["findings"] if f["severity"] == "violation"}
        assert (outcome.status, violated) == ((0, set()) if row["condition"] == "-" else (1, {row["condition"]})), row


@needs_public_data
@pytest.mark.parametrize("name", ["coar-resource-types.rdf.gz", "dpv-1.0.jsonld.gz", "uat.rdf.gz"])
def test_engines_agree_on_published_vocabularies(name):
    taxonomy = kgtax.read_taxonomy(SHARED / "vocabs" / name)
    findings = kgtax.validate(taxonomy).findings
    assert findings and findings == kgtax.validate(taxonomy, engine="pyshacl").findings
