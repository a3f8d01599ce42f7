import contextlib
import csv
import json
import os
import pty
import signal
import time
from itertools import pairwise

import pytest
import rdflib
from rdflib.compare import isomorphic
from support import CITY, DOCUMENTS, PREFIXES, SMALL, SMALL_ENCODER, TAXONOMY, finish, start

import kgtax

METHODS = ["default", "prior", "up"]
BUS = "The night bus to the hospital is always late."
ABOUT_BUSES = """
    SELECT ?id WHERE {
        ?a a oa:Annotation; oa:motivatedBy oa:classifying; oa:hasBody <https://example.org/city/buses>;
           oa:hasTarget/dcterms:identifier ?id; itsrdf:taConfidence ?score;
           prov:wasGeneratedBy [a prov:Activity; kgtax:method "default"; kgtax:encoder ?e; prov:used ?taxonomy] .
        FILTER (?score > 0.5) }"""


@pytest.fixture
def annotate(cli):
    return lambda *arguments: cli("annotate", TAXONOMY, *arguments, *SMALL)


def notations(row, key="concepts"):
    return [concept["notation"] for concept in row[key]]


def test_rows_have_the_documented_fields(annotate):
    rows = annotate(DOCUMENTS).rows
    assert [row["id"] for row in rows] == [f"n{number}" for number in range(1, 13)]
    assert list(rows[0]) == ["id", "path", "concepts"]
    assert list(rows[0]["concepts"][0]) == list(rows[0]["path"][0]) == ["uri", "notation", "label", "score"]
    taxonomy = kgtax.read_taxonomy(TAXONOMY)
    for row in rows:
        scores = [concept["score"] for concept in row["concepts"]]
        assert len(scores) == 5 and scores == sorted(scores, reverse=True) and 0 <= scores[-1] <= scores[0] <= 1
        path = [taxonomy.numbers[step["uri"]] for step in row["path"]]
        assert path[0] in taxonomy.hierarchy.tops
        assert all(parent in taxonomy.hierarchy.parents[child] for parent, child in pairwise(path))


@pytest.mark.parametrize("method", METHODS)
def test_a_result_does_not_depend_on_the_other_documents(method):
    documents = list(kgtax.read_documents(DOCUMENTS))
    annotator = kgtax.Annotator(TAXONOMY, encoder=SMALL_ENCODER, method=method)
    for together in annotator.annotate(documents[::-1]):
        (alone,) = annotator.annotate(together.document)
        assert [s.uri for s in alone.concepts + alone.path] == [s.uri for s in together.concepts + together.path]
        assert [s.score for s in alone.concepts] == pytest.approx([s.score for s in together.concepts], abs=2e-4)


@pytest.mark.parametrize("method", METHODS)
def test_options_choose_among_concepts(annotate, method):
    def row(*options):
        return annotate("--text", BUS, "--method", method, "-k", 99, *options).rows[0]

    everything = notations(row())
    assert len(everything) == 30
    assert set(notations(row("--level", 1))) == {name for name in everything if "." not in name}
    assert notations(row("--level", 2), "path")[-1].count(".") == 1
    assert notations(row("--min-level", 3)) == ["transport.public.buses", "transport.public.rail"]
    assert set(notations(row("--under", "Health and care"))) == {
        *("health", "health.elderly", "health.mental", "health.vaccination", "housing.homelessness")
    }
    assert notations(row("--under", "health"), "path")[0] == "health"
    without = row("--exclude", CITY + "transport")
    assert notations(without) == [name for name in everything if not name.startswith("transport")]
    assert not any(name.startswith("transport") for name in notations(without, "path"))
    assert notations(row("--no-assign", "Public transport")) == [n for n in everything if n != "transport.public"]
    least = row()["concepts"][3]["score"]
    assert row("--threshold", least)["concepts"] == [c for c in row()["concepts"] if c["score"] >= least]


def test_a_collection_stands_for_its_members(write):
    group = f':g a skos:Collection; skos:prefLabel "Wheels"; skos:member <{CITY}cycling>, <{CITY}parking>.'
    path = write("v.ttl", TAXONOMY.read_text() + PREFIXES + group)
    (result,) = kgtax.annotate(path, BUS, encoder=SMALL_ENCODER, under="Wheels")
    assert {suggestion.label for suggestion in result.concepts} == {"Cycling", "Parking"}


def test_deprecated_concepts_are_never_predicted(annotate):
    assert "Trolleybuses" not in annotate("--text", "Trolleybuses", "-k", 99).out


def test_labels_come_in_the_chosen_language(annotate):
    assert annotate("--text", "Bibliotheken", "--lang", "de").rows[0]["concepts"][0]["label"] == "Bibliotheken"


def test_other_languages_get_the_multilingual_encoder_or_a_warning(annotate):
    from kgtax.sources import Settings

    for settings, multilingual in ((Settings(), False), (Settings(lang="de"), True), (Settings(doc_lang="fr"), True)):
        assert ("multilingual" in settings.encoder_for(settings.read(TAXONOMY)).name) == multilingual
    outcome = annotate("--text", "Der Nachtbus zum Krankenhaus kommt immer zu spät, und niemand sagt uns, warum.")
    assert "seem to be in 'de'" in outcome.err and "--doc-lang de" in outcome.err


def test_also_gives_concepts_from_each_vocabulary(annotate, write):
    genres = write("genres.txt", "Complaint\nPraise\nQuestion")
    (alone,) = annotate("--text", BUS, "-k", 2).rows
    (row,) = annotate("--text", BUS, "-k", 2, "--also", genres, "--exclude", "Praise").rows
    assert [c["score"] for c in row["concepts"] if c["taxonomy"] == "taxonomy.ttl"] == [
        c["score"] for c in alone["concepts"]
    ]
    assert {c["label"] for c in row["concepts"] if c["taxonomy"] == "genres.txt"} == {"Complaint", "Question"}
    assert len(row["also_paths"]) == 1


def test_empty_documents_and_repeated_ids_keep_their_rows(annotate, write):
    path = write("d.jsonl", '{"id": "a", "text": " "}\n{"id": "a", "text": "Buses"}\n{"id": "c", "text": null}')
    assert [(row["id"], len(row["concepts"]), len(row["path"])) for row in annotate(path).rows] == [
        *[("a", 0, 0), ("a", 5, 3), ("c", 0, 0)]
    ]
    table = list(csv.DictReader(annotate(path, "-k", 1, "--format", "csv").out.splitlines()))
    assert [(row["id"], row["path"]) for row in table] == [
        ("a", ""),
        ("a", "Transport > Public transport > Buses"),
        ("c", ""),
    ]


def test_the_table_shows_paths_and_obeys_no_markup(annotate, write):
    out = annotate(write("d.jsonl", json.dumps({"id": "[red]\x1b[2J", "text": BUS})), "--format", "table").out
    assert "Transport > Public transport > Buses" in out and "[red]" in out and "\x1b" not in out


def test_every_rdf_syntax_holds_the_same_annotations(annotate, tmp_path):
    graphs = []
    for extension in ("ttl", "nt", "jsonld", "rdf"):
        output = tmp_path / f"a.{extension}"
        assert annotate(DOCUMENTS, "-o", output).status == 0
        graphs.append(rdflib.Graph().parse(output))
    assert all(isomorphic(graphs[0], graph) for graph in graphs[1:])
    assert [str(row.id) for row in graphs[0].query(ABOUT_BUSES)] == ["n1"]
    assert not list(graphs[0].triples((None, rdflib.DCTERMS.subject, None)))
    assert isomorphic(
        graphs[0], kgtax.to_graph(kgtax.annotate(TAXONOMY, kgtax.read_documents(DOCUMENTS), encoder=SMALL_ENCODER))
    )
    assert str(TAXONOMY.parent) not in (tmp_path / "a.ttl").read_text()


def test_subjects_are_asserted_only_past_the_users_threshold(annotate):
    out = annotate("--text", BUS, "--threshold", 0.5, "--doc-base", "http://example.org/d/", "--format", "nt").out
    pairs = rdflib.Graph().parse(data=out, format="nt").subject_objects(rdflib.DCTERMS.subject)
    assert [tuple(map(str, pair)) for pair in pairs] == [("http://example.org/d/1", CITY + "buses")]


def test_an_explanation_is_a_text_quote_selector_even_in_xml(annotate):
    out = annotate(
        "--text", f"A letter arrived this morning\x01.\n{BUS}", "-k", 1, "--explain", "--format", "rdfxml"
    ).out
    query = "SELECT ?quote { ?a oa:hasTarget/oa:hasSelector [a oa:TextQuoteSelector; oa:exact ?quote; oa:prefix ?p] }"
    assert [str(row.quote) for row in rdflib.Graph().parse(data=out, format="xml").query(query)] == [BUS]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.jsonl"], "missing.jsonl: no such file or folder"),
        (["--text", "x", "--under", "Busses"], "did you mean 'Buses'"),
        (["--text", "x", "--under", "Trolleybuses"], "is deprecated"),
        (["--text", "x", "--level", 9], "the deepest level is 3"),
        (["--text", "x", "-k", 0], "-k must be 1 or more"),
        (["--text", "x", "--threshold", 50], "from 0 to 1"),
        (["--text", "x", "--doc-base", "docs/"], "must be an absolute IRI"),
        (["--text", "x", "--format", "yaml"], "unknown format"),
        (["--text", "x", "--device", "abacus"], "cannot be used here"),
        (["--text", "x", "--background", DOCUMENTS], "--method up only"),
    ],
)
def test_bad_usage_leaves_the_output_as_it_was(annotate, write, arguments, message):
    output = write("out.jsonl", "old")
    outcome = annotate(*arguments, "-o", output)
    assert outcome.status == 2 and message in outcome.err
    assert [path.read_text() for path in output.parent.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["out.jsonl", "out.ttl", "out.xlsx"])
def test_a_broken_line_stops_the_run_or_is_skipped_and_listed(annotate, write, name):
    documents, output = write("d.jsonl", '{"text": "Buses"}\n{broken\n{"text": "Parks"}'), write(name, "old")
    stopped = annotate(documents, "-o", output)
    assert (stopped.status, output.read_text()) == (2, "old") and "d.jsonl, line 2" in stopped.err
    skipped = annotate(documents, "--on-error", "skip")
    assert (skipped.status, [row["id"] for row in skipped.rows]) == (4, ["1", "3"])
    assert "Skipped" in skipped.err and "line 2" in skipped.err


def test_the_output_may_not_be_an_input(annotate, write):
    documents = write("d.jsonl", '{"text": "Buses"}')
    assert "is also an input" in annotate(documents, "-o", documents).err


def test_python_refuses_a_misspelt_option():
    with pytest.raises(TypeError, match="treshold"):
        kgtax.annotate(TAXONOMY, BUS, treshold=0.5)


@pytest.mark.parametrize(
    ("stdin", "ids"), [('{"id": "x", "text": "Buses"}\n{"text": "Parks"}', ["x", "2"]), ("One\ntext", ["1"])]
)
def test_standard_input(encoder, stdin, ids):
    assert [row["id"] for row in finish(start("annotate", TAXONOMY, "-", *SMALL), stdin).rows] == ids


@pytest.fixture
def long_corpus(write):
    return write("long.jsonl", "".join(json.dumps({"text": f"{BUS * 9} {n}"}) + "\n" for n in range(20_000)))


@pytest.mark.parametrize("format", ["jsonl", "turtle"])
def test_a_closed_pipe_ends_the_run_quietly(encoder, long_corpus, format):
    process = start("annotate", TAXONOMY, long_corpus, "--lang", "en", "--format", format, *SMALL)
    assert process.stdout.readline()
    process.stdout.close()
    process.wait(60)
    assert process.stderr.read() == ""


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_a_long_run_shows_progress_and_an_interruption_keeps_the_old_file(encoder, long_corpus, write, interruption):
    output, (screen, terminal) = write("out/a.ttl", "old"), pty.openpty()
    process = start("annotate", TAXONOMY, long_corpus, "-o", output, *SMALL, stderr=terminal, env={"TERM": "xterm"})
    os.close(terminal)
    shown, deadline = b"", time.monotonic() + 60
    while b"/20000" not in shown and time.monotonic() < deadline:
        shown += os.read(screen, 4096)
    process.send_signal(interruption)
    # A terminal that nobody reads fills up, and stops whatever writes to it.
    with contextlib.suppress(OSError):
        while os.read(screen, 4096) and time.monotonic() < deadline + 60:
            pass
    assert process.wait(60) == 128 + interruption and b"/20000" in shown
    assert [path.read_text() for path in output.parent.iterdir() if path.suffix != ".resume"] == ["old"]
