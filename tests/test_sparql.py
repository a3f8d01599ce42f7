import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pyoxigraph
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from manual import blocks
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from serving import BUS, FLOOD, problem
from SPARQLWrapper import CSV, GET, JSON, POST, POSTDIRECTLY, TSV, TURTLE, XML, SPARQLWrapper
from support import CITY, ROOT

from kgtax.store.queries import uses_keyword

BUSES = f"<{CITY}buses>"
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }"


@pytest.fixture
def bystander():
    """A listener of our own, which nothing may call."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize("how", ["get", "form", "direct"])
@pytest.mark.parametrize("kind", [JSON, XML, CSV, TSV])
def test_sparqlwrapper_in_each_form_and_format(server, how, kind):
    client = SPARQLWrapper(server.url + "/sparql", returnFormat=kind)
    client.setMethod(GET if how == "get" else POST)
    if how == "direct":
        client.setRequestMethod(POSTDIRECTLY)
    client.setQuery(f"SELECT ?label {{ <{CITY}air> skos:prefLabel ?label }}")
    result = client.queryAndConvert()
    assert "Luftqualität" in (result.toxml() if kind == XML else str(result) if kind == JSON else result.decode())


def test_the_other_query_forms(server):
    client = SPARQLWrapper(server.url + "/sparql", returnFormat=JSON)
    client.setQuery(f"ASK {{ {BUSES} a skos:Concept }}")
    assert client.queryAndConvert()["boolean"] is True
    client.setReturnFormat(TURTLE)
    for query in (f"DESCRIBE {BUSES}", f"CONSTRUCT WHERE {{ {BUSES} ?p ?o }}"):
        client.setQuery(query)
        assert (None, None, rdflib.Literal("Busse", "de")) in rdflib.Graph().parse(data=client.queryAndConvert())
    description = rdflib.Graph().parse(data=server.get("/sparql", "text/turtle").text)
    assert (None, None, rdflib.URIRef("urn:kgtax:classify")) in description


def test_rdflibs_store(server):
    graph = rdflib.Graph(SPARQLStore(server.url + "/sparql"), "urn:kgtax:graph:taxonomy:city")
    assert graph.value(rdflib.URIRef(CITY + "buses"), rdflib.SKOS.notation) == rdflib.Literal("transport.public.buses")
    assert len(graph) > 100


def test_a_subtree_is_one_path_query(server):
    server.store("subtree-bus", BUS, k=1)
    server.store("subtree-flood", FLOOD, k=1)
    pattern = f"?a oa:hasBody/skos:broader* <{CITY}transport> ; oa:hasTarget/dcterms:identifier ?id"
    assert server.select(f'SELECT ?id {{ {pattern} FILTER STRSTARTS(?id, "subtree") }}') == [("subtree-bus",)]


def test_a_query_classifies_also_through_another_engine(server):
    pattern = f'BIND (kgtax:classify("{BUS}") AS ?c) BIND (kgtax:score("{BUS}", ?c) AS ?s)'
    best = server.post("/annotate", text=BUS).json()["results"][0]["concepts"][0]
    assert server.select(f"SELECT ?c ?s {{ {pattern} }}") == [(best["uri"], str(best["score"]))]
    assert server.select('SELECT ?c { BIND (kgtax:classify("bus", -1) AS ?c) }') == [(None,)]
    federated = f"PREFIX kgtax: <urn:kgtax:> SELECT ?c {{ SERVICE <{server.url}/sparql> {{ {pattern} }} }}"
    assert [row["c"].value for row in pyoxigraph.Store().query(federated)] == [best["uri"]]
    assert [str(row.c) for row in rdflib.Graph().query(federated)] == [best["uri"]]


@pytest.mark.parametrize("page", ["rdf.md", "server.md"])
def test_the_manuals_queries_find_something(server, page):
    server.store("manual", BUS)
    queries = blocks(ROOT / "docs" / page, "sparql")
    assert queries
    for query in queries:
        if "SERVICE" in query:
            rows = list(pyoxigraph.Store().query(query.replace("http://127.0.0.1:8000", server.url)))
        else:
            rows = server.select(query)
        assert rows and None not in list(rows[0]), query


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "SELECT * {sErViCeSILENT<URL>{?s ?p ?o}}",
        "PREFIX : <URL> SELECT * { ?s ?p 1SERVICE:x { ?a ?b ?c } }",
        "SELECT * { FILTER (1<2)SERVICE#>\n<URL> { ?s ?p ?o } }",
        "SELECT * { \\u0053ERVICE <URL> { ?s ?p ?o } }",
        "ASK { FILTER EXISTS { SERVICE <URL> { ?s ?p ?o } } }",
        "LOAD <URL>",
        "INSERT DATA { <urn:a> <urn:b> <urn:c> }",
    ],
)
def test_no_query_calls_out_or_writes(server, bystander, query):
    assert problem(server.get("/sparql", query=query.replace("URL", bystander)), 400)


def test_from_names_only_the_stores_own_graphs(server, bystander):
    assert server.select(f"SELECT * FROM <{bystander}> {{ ?s ?p ?o }}") == []
    assert server.select("SELECT * FROM <urn:kgtax:graph:taxonomy:city> { ?s ?p ?o } LIMIT 1")
    assert problem(server.request("POST", "/sparql", data={"update": "CLEAR ALL"}), 403)


@given(st.lists(st.sampled_from(["?service", "<urn:service>", '"SERVICE <urn:a> {}"', "service:service"]), min_size=1))
def test_the_word_service_is_harmless_outside_its_place(values):
    query = f"PREFIX service: <urn:> SELECT * {{ ?s ?p {', '.join(values)} }} # service"
    assert not uses_keyword(query, "service")


def test_a_runaway_query_is_stopped_and_starves_nothing(server):
    with ThreadPoolExecutor() as pool:
        runaway, written = pool.submit(server.get, "/sparql", query=ENDLESS), 0
        while not runaway.done():
            server.store(f"beside-{(written := written + 1)}", BUS)
            assert server.select(f'SELECT ?d {{ ?d dcterms:identifier "beside-{written}" }}')
            time.sleep(0.1)
    assert "time limit of 3 s" in problem(runaway.result(), 400)
    assert written > 1 and all(server.stored(f"beside-{n + 1}") for n in range(written))


def test_limits_and_bad_queries(server):
    assert "KGTAX_MAX_QUERY_ROWS" in server.get("/sparql", query="SELECT ?a { ?a ?b ?c . ?d ?e ?f }").json()["detail"]
    assert "1:" in problem(server.get("/sparql", query="SELECT {"), 400)
    assert problem(server.get("/sparql", "text/turtle", query="ASK {}"), 406)
    assert problem(server.request("POST", "/sparql", data={"query": "ASK " + "{" * 100_000 + "}" * 100_000}), 400)
    assert server.get("/ready").ok
