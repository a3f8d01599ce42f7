"""A real Ray cluster on loopback."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from manual import commands
from support import CITY, DOCUMENTS, ROOT, SMALL, SMALL_ENCODER, TAXONOMY, finish, start

from kgtax.encode.hub import locate_model

BIN = Path(sys.executable).parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def cluster(private_cache, tmp_path_factory):
    # Without this file, Ray's head asks the clouds' metadata services where it runs, even with reporting off.
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    with pytest.MonkeyPatch.context() as patch:
        # Despite its name, this keeps every process on 127.0.0.1 on any system.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_AUTH_MODE", "token")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        env = os.environ | {"HOME": str(home), "HF_HUB_CACHE": str(locate_model(SMALL_ENCODER).folder.parents[2])}
        options = f"--head --block --port {(port := free_port())} --num-cpus 2 --num-gpus 0 --include-dashboard false"
        command = [BIN / "ray", "start", *options.split(), "--object-store-memory", "200000000"]
        head = psutil.Popen(command, env=env | {"PYTHONUNBUFFERED": "1"}, stdout=subprocess.PIPE, text=True)
        try:
            assert any("runtime started" in line for line in head.stdout)
            head.address = f"127.0.0.1:{port}"
            yield head
        finally:
            for process in (*head.children(recursive=True), head):
                with suppress(psutil.Error):
                    process.kill()


def busy_worker(head):
    for process in head.children(recursive=True):
        with suppress(psutil.Error):
            if "MapWorker" in (title := " ".join(process.cmdline())) and ".submit" in title:
                return process
    return None


def test_the_results_are_one_processs_even_when_a_worker_is_killed(cluster, cli, write, tmp_path):
    letters = [
        json.dumps({"text": f"Letter {n}. " + "The bus was late again. " * 12 if n % 50 else ""}) for n in range(800)
    ]
    arguments = ("annotate", TAXONOMY, DOCUMENTS, write("letters.jsonl", "\n".join(letters)), *SMALL)
    run = start(*arguments, "--ray", cluster.address, "-o", tmp_path / "shards")
    while (worker := busy_worker(cluster)) is None:
        assert run.poll() is None, finish(run).err
        time.sleep(0.1)
    worker.kill()
    outcome = finish(run)
    assert outcome.status == 0, outcome.err
    rows = [json.loads(line) for line in (tmp_path / "shards" / "annotations-00000.jsonl").open()]
    for row, alone in zip(rows, cli(*arguments).rows, strict=True):
        assert row["id"] == alone["id"]
        assert row["concepts"] == [c | {"score": pytest.approx(c["score"], abs=2e-4)} for c in alone["concepts"]]


def test_the_manuals_shards_load_into_a_triple_store(cluster, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for program, *arguments in commands(ROOT / "docs" / "cluster.md"):
        arguments = [cluster.address if word == "head:6379" else word for word in arguments]
        arguments = [name for word in arguments for name in (tmp_path.glob(word) if word.endswith("*.nt") else [word])]
        options = SMALL if program == "kgtax" else ()
        done = subprocess.run([BIN / program, *arguments, *options], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    assert CITY + "buses" in done.stdout


def test_a_cluster_that_is_not_there(cli):
    arguments = ("annotate", TAXONOMY, DOCUMENTS, *SMALL, "--ray")
    assert "running cluster" in cli(*arguments, "local").err
    assert cli(*arguments, f"127.0.0.1:{free_port()}").status == 3
