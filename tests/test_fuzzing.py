"""Our own parsers on jumbled input. `pytest tests/test_fuzzing.py --hypothesis-profile long` takes minutes."""

import socket
import threading
from contextlib import suppress

import pyoxigraph
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import kgtax
from kgtax.augmentation.answers import read_answer
from kgtax.store.queries import run_query

HEADERS = ["id", "parent", "label", "uri", "path", "level 1", "level 2", "label_de", "notation", "synonyms", "related"]
HEADERS += ["replaced by", "deprecated", "status", "exact match", "text", "labels", "label (German)", "label_", ""]
CELLS = ["", " ", "1", "1.2", "2", "A", "a", "B", "A > B", " > ", "A|B", ";", "\\", '"', "\n", "yes", "é", "語", "#"]
CELLS += ["http://example.org/a", "<urn:a>", "http://[", "a b:c", "%", "\ufeff", "\x0b", "=1", "proposed", "\t"]
ANSWER = [
    "Tea",
    '"Tea"',
    ":",
    ",",
    "{",
    "}",
    "[",
    "]",
    "\n",
    "- ",
    "1. ",
    "**",
    "```json",
    "<think>",
    "</think>",
    "null",
]
ANSWER += ['"label"', '"children"', '"synonyms"', '"definition"', '"Green"', "\\ud800", '"', "1e999", " ", "#"]
QUERY = [
    "SERVICE",
    "service",
    "SILENT",
    "<URL>",
    ":x",
    "service:x",
    "{?s ?p ?o}",
    "{}",
    " ",
    "\n",
    "#",
    '"',
    "'''",
    ".",
]
QUERY += ["?s ?p ", "1", "true", "?", "FILTER(1<2)", "\\u0053ERVICE", "SERV", "ICE", "OPTIONAL{", "}", '"a"@en', "_:"]


def jumbled(pieces, most):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


def survives(path):
    """It is refused with a message, or read into something that can be written and read again."""
    with suppress(kgtax.InputError):
        assert all(isinstance(document.iri(), str) for document in kgtax.read_documents(path))
    try:
        taxonomy = kgtax.read_taxonomy(path)
    except kgtax.InputError as error:
        assert path.name in str(error)
        return
    kgtax.convert(taxonomy, skos := path.with_suffix(".ttl"))
    assert len(kgtax.read_taxonomy(skos).concepts) == len(taxonomy.concepts)


@given(
    st.lists(st.sampled_from(HEADERS), min_size=1, max_size=4),
    st.lists(st.lists(jumbled(CELLS, 2), max_size=4), max_size=5),
    st.sampled_from(",;\t"),
)
def test_tables(write, header, rows, separator):
    survives(write("table.csv", "\n".join(map(separator.join, [header, *rows]))))


@given(jumbled([*CELLS, " > ", "\n", "\n", " - ", " : "], 20))
def test_paths(write, text):
    survives(write("paths.txt", text))


@given(jumbled(ANSWER, 25))
def test_answers(text):
    found = read_answer(text, ["Tea"])
    assert set(found) <= {"Tea"} and all(isinstance(entry["label"], str) for some in found.values() for entry in some)


@pytest.fixture(scope="module")
def listener():
    """Its address, and the calls that it got."""

    def hang_up():
        with suppress(OSError):
            while True:
                calls.append(connection := server.accept()[0])
                connection.close()

    calls = []
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=hang_up, daemon=True).start()
        yield f"http://127.0.0.1:{server.getsockname()[1]}/", calls


@given(jumbled(QUERY, 3), jumbled(QUERY, 2), jumbled(QUERY, 2), jumbled(QUERY, 2))
@example("", "", "<URL>", "")
def test_the_sparql_guard(listener, tmp_path, before, between, target, after):
    url, calls = listener
    query = f"PREFIX : <URL> PREFIX service: <URL> SELECT * {{ {before}SERVICE{between}{target}{{?s ?p ?o}}{after} }}"
    (store := pyoxigraph.Store()).update("INSERT DATA { GRAPH <urn:g> { <urn:a> <urn:b> 1, true, 'a'@en } }")
    with suppress(kgtax.InputError):
        run_query(store, lambda *_: [], query.replace("URL", url), [[], []], ["text/csv"], str(tmp_path / "result"))
    assert not calls
