import logging
import os
import signal
import sys

import pytest
from hypothesis import HealthCheck, settings
from llm_server import LlmServer
from serving import Server
from support import SMALL_ENCODER, TAXONOMY, Outcome

from kgtax import progress
from kgtax.cli.main import main

# Idle threads of one worker would spin on the other's core.
os.environ["OMP_NUM_THREADS"] = "1"
# A shell's background job ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.register_profile("long", settings.get_profile("quick"), derandomize=False, max_examples=5000)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    # Parallel workers share one, so that each model is converted once.
    own = tmp_path_factory.getbasetemp()
    os.environ["KGTAX_CACHE"] = str((own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "cache")
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "OPENAI_MODEL", "KGTAX_LLM", "KGTAX_LLM_URL"):
        os.environ.pop(name, None)


@pytest.fixture
def encoder():
    """The one that kgtax holds now; it keeps only the last few that it loaded."""
    from kgtax.encode.loading import load_encoder

    return load_encoder(SMALL_ENCODER, "cpu")


@pytest.fixture(scope="session")
def server(private_cache, tmp_path_factory):
    """One for all the tests that need no options of their own. Each uses document ids that no other does."""
    limits = {"KGTAX_MAX_QUERY_SECONDS": "3", "KGTAX_MAX_QUERY_ROWS": "20000", "KGTAX_MAX_REQUEST_BYTES": "1000000"}
    with Server(f"city={TAXONOMY}", "--store", tmp_path_factory.mktemp("store"), env=limits) as running:
        yield running


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command in this process, which spares each test the loading of a model."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["kgtax", *map(str, arguments)])
        logger, display = logging.getLogger("kgtax"), progress.display.get()
        on_terminate = signal.getsignal(signal.SIGTERM)
        capsys.readouterr()
        try:
            with pytest.raises(SystemExit) as ended:
                main()
        finally:
            logger.handlers, logger.propagate = [], True
            progress.display.set(display)
            signal.signal(signal.SIGTERM, on_terminate)
        return Outcome(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def llm():
    with LlmServer() as server:
        yield server
        server.shutdown()
