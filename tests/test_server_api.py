import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import rdflib
from annif_client import AnnifClient
from serving import BUS, FLOOD, Server, problem
from support import CITY, DOCUMENTS, PREFIXES, SMALL, TAXONOMY

OA = rdflib.Namespace("http://www.w3.org/ns/oa#")


def test_concurrent_clients_get_the_command_lines_results(server, cli):
    documents = [json.loads(line) for line in DOCUMENTS.read_text().splitlines()]

    def ask(document):
        return server.post("/annotate", documents=[document], explain=True).json()["results"][0]

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(ask, documents)) == cli("annotate", TAXONOMY, DOCUMENTS, "--explain", *SMALL).rows


def test_one_clients_bad_options_fail_no_other(server):
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda name: server.post("/annotate", text=BUS, under=[name]), ["Transport", "Nil"] * 8)
        assert [answer.status_code for answer in answers] == [200, 400] * 8


@pytest.mark.parametrize("kind", ["text/turtle", "application/ld+json", "application/n-triples", "application/rdf+xml"])
def test_rdf_by_content_negotiation(server, kind):
    answer = server.post("/annotate", f"application/json;q=0.5, {kind}", text=BUS + "\x07", k=1, explain=True)
    graph = rdflib.Graph().parse(data=answer.content, format=kind)
    assert [str(body) for body in graph.objects(None, OA.hasBody)] == [CITY + "buses"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({}, 400, "either documents or text"),
        ({"text": BUS, "k": 0}, 400, "body.k"),
        ({"text": BUS, "treshold": 0.5}, 400, "treshold"),
        ({"text": BUS, "level": 9}, 400, "deepest level is 3"),
        ({"text": BUS, "threshold": "auto"}, 400, "trained"),
        ({"text": BUS, "project": "town"}, 404, "choose from city"),
        ({"text": "x" * 1_000_001}, 413, "KGTAX_MAX_REQUEST_BYTES"),
    ],
)
def test_a_bad_request_is_told_why(server, body, status, cause):
    assert cause in problem(server.post("/annotate", **body), status)


def test_concepts_are_found_in_any_language_and_looked_up(server):
    assert server.get("/concepts", q="hochwass").json()["concepts"][0]["label"] == "Flooding"
    assert server.get("/concepts", q="SMOG").json()["concepts"][0]["notation"] == "environment.air"
    buses = server.get("/concepts", uri=CITY + "buses").json()
    assert (buses["ancestors"], buses["labels"]["de"]) == (["Transport", "Public transport"], "Busse")
    assert len(server.get("/concepts").json()["concepts"]) == 6
    assert "Nil" in problem(server.get("/concepts", uri="Nil"), 404)


def test_an_upload_is_validated(server):
    def validate(content):
        return server.request("POST", "/validate", files={"file": ("../my words.ttl", content)})

    assert validate(TAXONOMY.read_bytes()).json()["conforms"]
    assert not validate(PREFIXES + ':a a skos:Concept ; skos:prefLabel "A"@en, "B"@en .').json()["conforms"]
    assert problem(validate(PREFIXES + ":a :b"), 400).startswith("_my_words.ttl")


def test_health_and_metrics(server):
    server.post("/annotate", text=BUS)
    assert server.get("/health").ok and server.get("/ready").ok
    assert 'kgtax_requests_total{route="/annotate",status="200"}' in server.get("/metrics").text


def test_annifs_own_client_works(server):
    annif = AnnifClient(server.url + "/v1/")
    assert [project["project_id"] for project in annif.projects] == ["city"]
    assert annif.get_project("city")["vocab"]["languages"] == ["de", "en"]
    assert [found["uri"] for found in annif.suggest("city", BUS, limit=1)] == [CITY + "buses"]
    assert len(annif.suggest("city", BUS)) == 10 > len(annif.suggest("city", BUS, threshold=0.2))
    batch = annif.suggest_batch("city", [{"document_id": "a", "text": FLOOD}, {"text": ""}], limit=1)
    assert [(row["document_id"], [c["label"] for c in row["results"]]) for row in batch] == [
        ("a", ["Flooding"]),
        (None, []),
    ]
    annif.learn("city", [{"text": "Taught by Annif's client.", "subjects": [{"uri": CITY + "buses", "label": "x"}]}])
    assert "Taught by Annif's client." in server.get("/annotations/corpus").text
    assert annif.detect_language(FLOOD + BUS, ["en", "fi"])["results"][0]["language"] == "en"
    with pytest.raises(ValueError, match="town"):
        annif.suggest("town", BUS)
    german = server.request("POST", "/v1/projects/city/suggest", data={"text": BUS, "language": "de"})
    assert german.json()["results"][0]["label"] == "Busse"


def test_reconciliation_is_sure_only_of_an_exact_name(server):
    manifest = server.get("/reconcile").json()
    queries = json.dumps({"q0": {"query": "air POLLUTION"}, "q1": {"query": "bicycle lanes", "limit": 2}})
    found = server.request("POST", "/reconcile", data={"queries": queries}).json()
    best = [(answer["result"][0]["name"], answer["result"][0]["match"]) for answer in found.values()]
    assert best == [("Air quality", True), ("Cycling", False)]
    assert server.get(manifest["view"]["url"].replace("{{id}}", CITY + "air").removeprefix(server.url)).ok
    suggesting = "".join(manifest["suggest"]["entity"].values()).removeprefix(server.url)
    assert server.get(suggesting, prefix="libr").json()["result"][0]["name"] == "Libraries"


def test_several_projects_and_no_store(write):
    with Server(TAXONOMY, write("pets.txt", "Pets > Dogs\nPets > Cats\n")) as server:
        assert "name one of taxonomy, pets" in problem(server.post("/annotate", text=BUS), 400)
        puppy = server.post("/annotate", text="A puppy barks.", project="pets").json()["results"][0]
        assert puppy["concepts"][0]["label"] == "Dogs"
        assert "--store" in problem(server.post("/annotate", text=BUS, project="pets", store=True), 403)
        assert server.select('SELECT ?c { ?c skos:prefLabel ?l FILTER (STR(?l) IN ("Dogs", "Buses")) }')[1:]


def test_schemathesis_finds_no_server_error(tmp_path):
    with Server(TAXONOMY, "--store", tmp_path / "store") as server:
        options = ["--checks", "not_a_server_error,content_type_conformance", "--phases", "coverage,fuzzing"]
        # Each validation starts a process, which is too slow to repeat here.
        options += ["--max-examples", "10", "--seed", "1", "--exclude-path", "/validate"]
        command = [Path(sys.executable).with_name("schemathesis"), "run", server.url + "/openapi.json", *options]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:]
