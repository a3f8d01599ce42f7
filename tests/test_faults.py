"""Each writing command, when the machine lets it down."""

import resource
import signal
import subprocess
import sys

import pytest
from support import DOCUMENTS, SMALL, TAXONOMY, finish, start

from kgtax.formats.writing import open_output, output_folder

COMMANDS = {
    "annotate": (TAXONOMY, DOCUMENTS, *SMALL, "-o", "out.parquet"),
    "validate": (TAXONOMY, "-o", "out.html"),
    "convert": (TAXONOMY, "-o", "out.xlsx"),
    "inspect": (TAXONOMY, "-o", "out.html"),
    "augment": (TAXONOMY, *SMALL, "-o", "out.ttl"),
    "review": ("proposed.ttl", "-o", "out.xlsx"),
    "train": (TAXONOMY, DOCUMENTS, *SMALL, "-o", "model"),
    "evaluate": (TAXONOMY, DOCUMENTS, *SMALL, "-o", "out.json"),
}
# Sends the signal at the worst moment: when all is written, and the new is about to take the old one's place.
SABOTEUR = """
import os, sys
def strike(event, arguments):
    if event == "os.rename" and str(arguments[0]).endswith(".part") and os.getcwd() in str(arguments[0]):
        os.kill(os.getpid(), int(os.environ["STRIKE"]))
sys.addaudithook(strike)
"""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(params=COMMANDS)
def command(request, cli, llm, tmp_path, monkeypatch):
    """Its arguments, in a folder where it has run once."""
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("KGTAX_LLM_URL", llm.url)
    if request.param == "review":
        cli("augment", TAXONOMY, *SMALL, "-o", "proposed.ttl")
    arguments = (request.param, *COMMANDS[request.param])
    assert cli(*arguments).status == 0
    return arguments


def test_a_full_disk_an_interrupt_and_a_kill_leave_the_old_output(command, cli, write, tmp_path):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    folder, hooks = tmp_path / "work", str(write("hooks/sitecustomize.py", SABOTEUR).parent)
    before = contents(folder)
    full = finish(start(*command, preexec_fn=fill_disk, env={"PYTHONDONTWRITEBYTECODE": "1"}))
    assert full.status == 2 and "cannot be written" in full.err, full.err
    interrupted = finish(start(*command, env={"PYTHONPATH": hooks, "STRIKE": str(signal.SIGINT.value)}))
    assert interrupted.status == 130 and "Traceback" not in full.err + interrupted.err, full.err + interrupted.err
    assert contents(folder) == before
    killed = finish(start(*command, env={"PYTHONPATH": hooks, "STRIKE": str(signal.SIGKILL.value)}))
    assert killed.status == -signal.SIGKILL and set(before.values()) <= set(contents(folder).values())
    assert cli(*command).status == 0 and contents(folder).keys() == before.keys()


def test_a_folder_that_a_kill_left_aside_comes_back(tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    (aside := tmp_path / f".model.{ended.pid}.0123abcd.old").mkdir()
    (aside / "file").write_text("old")
    with pytest.raises(KeyError), output_folder(tmp_path / "model"):
        raise KeyError
    assert (tmp_path / "model" / "file").read_text() == "old"


def test_two_writers_at_once_leave_one_whole_file(tmp_path):
    with open_output(tmp_path / "out") as first, open_output(tmp_path / "out") as second:
        first.write(b"first")
        second.write(b"second")
    assert contents(tmp_path) == {tmp_path / "out": b"first"}


def test_a_cache_that_cannot_be_written_only_costs_time(encoder, cli, write, monkeypatch):
    monkeypatch.setenv("KGTAX_CACHE", str(write("file", "") / "cache"))
    outcome = cli("annotate", TAXONOMY, "--text", "The bus is late.", *SMALL)
    assert outcome.rows[0]["concepts"][0]["label"] == "Buses" and "set KGTAX_CACHE" in outcome.err
