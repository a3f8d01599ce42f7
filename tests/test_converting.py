import openpyxl
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import Literal
from rdflib.compare import isomorphic
from support import PREFIXES, TAXONOMY, graphs, outline

import kgtax

SYNTAXES = {"ttl": "turtle", "nt": "nt", "nq": "nt", "trig": "trig", "n3": "n3", "rdf": "xml", "jsonld": "json-ld"}
AWKWARD = r"""
:a a skos:Concept; skos:prefLabel "A \"x\"@en-gb"@en-GB, "甲"@zh-Hans; skos:note " two\r\nlines\\", " ";
   :n 1.50E0, 01, "1.0"^^xsd:decimal, "2020-01-01T00:00:00+00:00"^^xsd:dateTime, ""; :list (1 2), [:p [:q 1]].
"""
TEXTS = st.text(st.sampled_from("ab é|;>\\\"',=+-@#<&\t"), min_size=1, max_size=8).map(lambda t: " ".join(t.split()))


@pytest.mark.parametrize("extension", SYNTAXES)
def test_rdf_keeps_every_triple_as_written_and_is_the_same_each_time(write, tmp_path, monkeypatch, extension):
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)
    source, first, second = write("v.ttl", PREFIXES + AWKWARD), tmp_path / f"1.{extension}", tmp_path / f"2.{extension}"
    kgtax.convert(source, first)
    kgtax.convert(first, second)
    assert first.read_bytes() == second.read_bytes()
    assert "en-GB" in first.read_text() and "zh-Hans" in first.read_text()
    literals = [
        {q.object for q in kgtax.read_taxonomy(p).graph.quads if isinstance(q.object, Literal)} for p in (source, first)
    ]
    assert literals[0] == literals[1]
    # rdflib rewrites bare numbers in Turtle, so it must see both files in the same syntax.
    kgtax.convert(source, reference := tmp_path / ("r.ttl" if extension in ("ttl", "trig", "n3") else "r.nt"))
    assert isomorphic(rdflib.Graph().parse(first, format=SYNTAXES[extension]), rdflib.Graph().parse(reference))


def test_named_graphs_survive_where_the_syntax_has_them(cli, write):
    source = write("v.trig", PREFIXES + ":g { :a a skos:Concept } :h { :a a skos:Concept }")
    assert cli("convert", source, "--format", "nquads").out.count("\n") == 2
    assert cli("convert", source, "--format", "ntriples").out.count("\n") == 1


def test_what_rdf_xml_cannot_hold_is_refused_and_the_old_file_kept(cli, write):
    output = write("out.rdf", "old")
    outcome = cli("convert", write("v.ttl", PREFIXES + r':a skos:prefLabel "a\u0001".'), "-o", output)
    assert (outcome.status, output.read_text()) == (2, "old")
    assert "U+0001" in outcome.err


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx"])
@settings(max_examples=25)
@given(graph=graphs(acyclic=True, most=5), data=st.data())
def test_tables_round_trip(write, tmp_path, extension, graph, data):
    size, links = graph
    turtle = PREFIXES + "".join(f":c{child} skos:broader :c{parent}. " for child, parent in links)
    for number in range(size):
        label, synonym, note, code = data.draw(st.lists(TEXTS.filter(bool), min_size=4, max_size=4, unique=True))
        turtle += f":c{number} a skos:Concept; skos:prefLabel {Literal(label)}@en; skos:altLabel {Literal(synonym)}@en;"
        turtle += f" skos:definition {Literal(note)}@en; skos:notation {Literal(code)}."
    before = kgtax.read_taxonomy(write("v.ttl", turtle))
    kgtax.convert(before, table := tmp_path / f"v.{extension}")
    after = kgtax.read_taxonomy(table)
    assert (after.concepts, after.hierarchy.parents) == (before.concepts, before.hierarchy.parents)


@pytest.mark.parametrize(("name", "layout"), [("v.txt", "parents"), ("v.csv", "levels"), ("v.xlsx", "parents")])
def test_other_layouts_keep_iris_and_hierarchy_and_stay_valid(tmp_path, name, layout):
    kgtax.convert(TAXONOMY, tmp_path / name, layout=layout)
    first = (tmp_path / name).read_bytes()
    before, after = kgtax.read_taxonomy(TAXONOMY), kgtax.read_taxonomy(tmp_path / name)
    assert (outline(after), list(after.numbers)) == (outline(before), list(before.numbers))
    assert kgtax.validate(after).conforms
    kgtax.convert(TAXONOMY, tmp_path / name, layout=layout)
    assert (tmp_path / name).read_bytes() == first


def test_annif_layouts(cli):
    assert (
        "<https://example.org/city/buses>\tBuses\t"
        in cli("convert", TAXONOMY, "--format", "tsv", "--layout", "annif").out
    )
    assert cli("convert", TAXONOMY, "--format", "csv", "--layout", "annif").out.startswith(
        "uri,notation,label_de,label_en\r"
    )


def test_formulas_stay_text(cli, write, tmp_path):
    source = write("v.ttl", PREFIXES + ':a a skos:Concept; skos:prefLabel "=1+1".')
    assert ",'=1+1" in cli("convert", source, "--format", "csv").out
    kgtax.convert(source, tmp_path / "v.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "v.xlsx").active["D2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
