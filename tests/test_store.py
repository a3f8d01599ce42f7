import json
import random
import shutil
import subprocess
import sys
import time

import pytest
from serving import BUS, FLOOD, Server, problem
from support import CITY, DOCUMENTS, ROOT, SMALL, TAXONOMY

from kgtax.errors import InputError
from kgtax.store.annotations import AnnotationStore

AWKWARD = 'He said "bus" }; DROP ALL ; \\u0022 \\ \x00\u2028 <b>😀</b>'
# The writer has no model to load, so that twenty lives are quick. It writes as the server does.
WRITER = """
import itertools, sys
from kgtax.documents.document import Document
from kgtax.store.annotations import AnnotationStore
store = AnnotationStore(sys.argv[1], None)
for n in itertools.count():
    id = f"{sys.argv[2]}-{n}"
    store.decide("city", [(Document(id, "text " * 200), {"urn:a": True, "urn:b": True, "urn:c": False})])
    print(id, flush=True)
"""


def decide(server, document, **verdicts):
    answer = server.post("/annotations/decisions", document=document, **verdicts)
    assert answer.ok, answer.text
    return answer.json()["documents"][0]


def test_nothing_is_stored_unless_asked(server):
    server.post("/annotate", documents=[{"id": "unasked", "text": BUS}])
    assert server.stored("unasked") == []


def test_annotating_again_replaces_the_machines_and_keeps_decisions(server):
    server.store("urn:test:again", BUS, explain=True)
    decide(server, "urn:test:again", accept=["Cycling"], reject=["Buses"])
    server.store("urn:test:again", FLOOD, k=1)
    [row] = server.stored("urn:test:again")
    assert [concept["uri"] for concept in row["concepts"]] == [CITY + "flooding"]
    assert (row["text"], row["accepted"], row["rejected"]) == (FLOOD, [CITY + "cycling"], [CITY + "buses"])
    assert server.select("SELECT ?passage { ?passage oa:hasSource <urn:test:again> }") == []


def test_a_decision_overrules_a_threshold(server):
    def subjects():
        return server.select("SELECT ?concept { <urn:test:overruled> dcterms:subject ?concept }")

    server.store("urn:test:overruled", BUS, k=1, threshold=0.1)
    assert subjects() == [(CITY + "buses",)]
    decide(server, "urn:test:overruled", accept=["Buses"])
    assert subjects() == [(CITY + "buses",)]
    decide(server, "urn:test:overruled", reject=["Buses"])
    server.store("urn:test:overruled", BUS, k=1, threshold=0.1)
    assert subjects() == []
    assert "urn:test:overruled" not in server.get("/annotations", concept="Transport", limit=1000).text
    assert decide(server, "urn:test:overruled", withdraw=["Buses"])["rejected"] == []


def test_text_stays_text(server):
    server.store(AWKWARD, AWKWARD, explain=True)
    assert [(row["id"], row["text"]) for row in server.stored(AWKWARD)] == [(AWKWARD, AWKWARD)]


def test_deleting_keeps_decisions_unless_told(server):
    server.store("doomed", BUS, k=2)
    decide(server, "doomed", accept=["Buses"])
    assert server.request("DELETE", "/annotations?document=doomed").json() == {"deleted": 2}
    assert server.stored("doomed")[0]["accepted"] == [CITY + "buses"]
    server.request("DELETE", "/annotations?document=doomed&decisions=true")
    assert server.stored("doomed") == []


def test_loading_exporting_and_training(server, cli, tmp_path):
    cli("annotate", TAXONOMY, DOCUMENTS, "-o", annotations := tmp_path / "annotations.ttl", *SMALL)
    for _ in range(2):
        assert server.request("POST", "/annotations", files={"file": ("a.ttl", annotations.read_bytes())}).ok
    assert len(server.stored("n3")[0]["concepts"]) == 5
    assert "no annotations" in problem(
        server.request("POST", "/annotations?filename=t.ttl", data=TAXONOMY.read_bytes()), 400
    )
    decide(server, {"id": "taught", "text": FLOOD}, accept=["Flooding"], reject=["Buses"])
    (exported := tmp_path / "exported.nt").write_bytes(
        server.get("/annotations/export", "application/n-triples").content
    )
    with Server(f"city={TAXONOMY}", "--store", tmp_path / "copy", "--load", exported) as copy:
        again = copy.get("/annotations/export", "application/n-triples").content
        assert sorted(again.split(b"\n")) == sorted(exported.read_bytes().split(b"\n"))
        (corpus := tmp_path / "corpus.jsonl").write_bytes(copy.get("/annotations/corpus").content)
    assert {"id": "taught", "text": FLOOD, "labels": [CITY + "flooding"]} in map(json.loads, corpus.open())
    assert cli("train", TAXONOMY, corpus, "-o", tmp_path / "model", *SMALL).status == 0


def test_a_killed_server_keeps_what_it_acknowledged(tmp_path):
    first = Server(TAXONOMY, "--store", tmp_path)
    expected = first.store("kept", BUS)
    first.process.kill()
    with Server(TAXONOMY, "--store", tmp_path) as second:
        assert [c["uri"] for c in second.stored("kept")[0]["concepts"]][:2] == [c["uri"] for c in expected["concepts"]][
            :2
        ]
        with pytest.raises(InputError, match="in use by another"):
            AnnotationStore(str(tmp_path), None).call("projects")


def test_twenty_kills_during_writes_lose_nothing_and_tear_nothing(tmp_path):
    chance, acknowledged = random.Random(1), []
    for life in range(20):
        with subprocess.Popen(
            [sys.executable, "-c", WRITER, tmp_path, str(life)], stdout=subprocess.PIPE, text=True
        ) as writer:
            acknowledged.append(writer.stdout.readline().strip())
            time.sleep(chance.random() / 10)
            # Alternately the store's own process, whose parent starts another, and then the parent.
            if life % 2:
                subprocess.run(["pkill", "-9", "-P", str(writer.pid)], check=True)
            writer.kill()
            acknowledged += [line.strip() for line in writer.stdout if line.endswith("\n")]
    store = AnnotationStore(str(tmp_path), None)
    iris = store.call("documents", project="city", concepts=None, least=0, offset=0, limit=100_000)
    rows = store.call("describe", project="city", documents=iris, whole_text=False)
    store.close()
    assert {row["id"] for row in rows} >= set(acknowledged)
    assert all((row["accepted"], row["rejected"]) == (["urn:a", "urn:b"], ["urn:c"]) for row in rows)


def test_a_store_of_format_1_opens_whole(tmp_path):
    shutil.copytree(ROOT / "tests" / "stored" / "store-1", tmp_path / "store")
    with Server(f"city={TAXONOMY}", "--store", tmp_path / "store") as server:
        exported = server.get("/annotations/export", "application/n-triples").text
        assert server.stored("letter")[0]["accepted"] == [CITY + "buses"]
    assert sorted(exported.splitlines()) == (ROOT / "tests" / "stored" / "store-1.nt").read_text().splitlines()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.txt", "mine", "is not a kgtax store"),
        ("store.json", '{"format": 99}', "upgrade"),
        ("store.json", "{", "cannot"),
    ],
)
def test_a_folder_that_is_not_our_store_is_left_alone(write, name, content, cause):
    path = write(f"store/{name}", content)
    with pytest.raises(InputError, match=cause):
        AnnotationStore(str(path.parent), None).call("projects")
    assert [file.read_text() for file in path.parent.iterdir()] == [content]
