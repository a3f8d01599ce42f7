import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from serving import BUS, Server, problem
from support import TAXONOMY

TOKEN = "a-long-secret"
STORING = {"text": BUS, "store": True}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
    ],
)
def test_another_website_can_neither_read_nor_write(server, headers):
    assert problem(server.request("GET", "/annotations", headers=headers), 403)
    assert problem(server.request("POST", "/annotate", headers=headers, json=STORING), 403)


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--host", "0.0.0.0"], "KGTAX_TOKEN"), (["--token", "short"], "at least 8"), (["--cors", "*"], "any website")],
)
def test_unsafe_options_are_refused(cli, options, cause):
    outcome = cli("serve", TAXONOMY, *options)
    assert outcome.status == 2 and cause in outcome.err


def test_a_port_in_use_is_named(cli, server):
    outcome = cli("serve", TAXONOMY, "--port", port := server.url.rpartition(":")[2])
    assert outcome.status == 2 and f"port {port}" in outcome.err


def test_a_token_guards_everything_but_health(tmp_path):
    with Server(TAXONOMY, "--store", tmp_path, env={"KGTAX_TOKEN": TOKEN}) as server:
        assert server.get("/health").ok
        for path in ("/", "/sparql", "/metrics", "/annotations", "/v1/projects"):
            assert problem(server.get(path), 401)
        assert problem(server.request("GET", "/", headers={"Authorization": "Bearer é"}), 401)
        assert server.request("POST", "/annotate", json=STORING, headers={"Authorization": f"Bearer {TOKEN}"}).ok
        assert server.request("GET", "/", auth=("anyone", TOKEN)).ok


def test_public_is_read_only_and_cors_names_one_site(tmp_path):
    site = "https://library.example"
    with Server(TAXONOMY, "--store", tmp_path, "--public", "--cors", site) as server:
        answer = server.request("POST", "/annotate", json={"text": BUS}, headers={"Origin": site})
        assert answer.ok and answer.headers["access-control-allow-origin"] == site
        assert problem(server.request("GET", "/concepts", headers={"Origin": "https://other.example"}), 403)
        for method, path, options in [
            ("POST", "/annotate", {"json": STORING}),
            ("POST", "/annotations/decisions", {"json": {"document": {"text": BUS}, "accept": ["Buses"]}}),
            ("POST", "/annotations", {"data": "x"}),
            ("DELETE", "/annotations?document=1", {}),
            ("POST", "/v1/projects/taxonomy/learn", {"json": []}),
        ]:
            assert "read-only" in problem(server.request(method, path, **options), 403)


def test_a_body_of_unstated_size_is_cut_off(server):
    with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2]))) as client:
        client.sendall(b"POST /annotate HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n")
        client.sendall(b"100000\r\n" + b" " * 0x100000 + b"\r\n")
        assert client.recv(100).startswith(b"HTTP/1.1 413")


def test_overload_is_turned_away():
    with Server(TAXONOMY, env={"KGTAX_MAX_REQUESTS": "2"}) as server, ThreadPoolExecutor(12) as pool:
        texts = [" ".join(f"{BUS} {n} {m}" for m in range(300)) for n in range(12)]
        answers = list(pool.map(lambda text: server.post("/annotate", text=text), texts))
        assert {answer.status_code for answer in answers} == {200, 503}
        assert all(answer.ok or answer.headers["retry-after"] for answer in answers)
        assert server.post("/annotate", text=BUS).ok
