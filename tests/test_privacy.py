"""With the models cached, no command connects to anything but the address that it was given."""

import os
import subprocess
import sys

import pytest
from serving import BUS, Server
from support import DOCUMENTS, SMALL, TAXONOMY, finish, start

WATCH_SOCKETS = """
import os, sys
def record(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        address = tuple(arguments[:2] if event == "socket.getaddrinfo" else arguments[1][:2])
        if str(address) != os.environ.get("SOCKET_ALLOWED"):
            with open(os.environ["SOCKET_LOG"], "a") as log:
                log.write(f"{event} {arguments}\\n")
            raise OSError("this test allows no connection")
sys.addaudithook(record)
"""


@pytest.fixture
def watched(encoder, write, monkeypatch):
    """Processes that are started from now on log their connections, and fail to make them."""
    log = write("sockets.log", "")
    # The libraries stay quiet in CI of their own accord, so the run must not look like CI.
    env = {name: value for name, value in os.environ.items() if name in ("PATH", "KGTAX_CACHE")}
    env |= {
        "HOME": str(write("home/keep", "").parent),
        "HF_HUB_CACHE": str(encoder.files.folder.parents[2]),
        "PYTHONPATH": str(write("hooks/sitecustomize.py", WATCH_SOCKETS).parent),
        "SOCKET_LOG": str(log),
    }
    monkeypatch.setattr(os, "environ", env)
    return log


def test_the_watch_sees_a_connection(watched):
    attempt = "import socket; socket.create_connection(('127.0.0.1', 9))"
    subprocess.run([sys.executable, "-c", attempt], env=os.environ, capture_output=True)
    assert "127.0.0.1" in watched.read_text()


def test_every_command(llm, watched, tmp_path):
    for arguments in [
        ("convert", TAXONOMY, "--repair", "-o", "city.jsonld"),
        ("validate", "city.jsonld", "--engine", "pyshacl"),
        ("inspect", TAXONOMY, "--density", *SMALL),
        ("augment", TAXONOMY, "-o", "deeper.ttl", *llm.options, *SMALL),
        ("review", "deeper.ttl", "-o", "sheet.xlsx"),
        ("train", "deeper.ttl", DOCUMENTS, "-o", "model", *SMALL),
        ("evaluate", "model", DOCUMENTS),
        ("annotate", "model", DOCUMENTS, "-o", "out.parquet"),
    ]:
        outcome = finish(start(*arguments, cwd=tmp_path, env={"SOCKET_ALLOWED": str(llm.server_address)}))
        assert outcome.status == 0, outcome.err
    with Server(tmp_path / "model", "--store", tmp_path / "store") as server:
        server.store("1", BUS)
        assert server.get("/ui/validation").ok and server.select("SELECT * { ?s ?p ?o } LIMIT 1")
    assert watched.read_text() == ""


def test_two_cold_runs_at_once_agree_convert_once_and_contact_nobody(watched, tmp_path):
    def run():
        return start("annotate", TAXONOMY, DOCUMENTS, *SMALL, env={"KGTAX_CACHE": str(tmp_path / "cache")})

    first, second = map(finish, [run(), run()])
    (weights,) = (tmp_path / "cache").rglob("model.bin")
    weights.write_bytes(b"cut off")
    recovered = finish(run())
    assert len(first.rows) == 12 and first.rows == second.rows == recovered.rows
    assert (first.err + second.err).count("Preparing") == 1 and "damaged" in recovered.err
    assert watched.read_text() == "" and not (tmp_path / "home" / "intel").exists()
