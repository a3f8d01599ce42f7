"""Paths and small builders that the tests share."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import strategies as st

ROOT = Path(__file__).parent.parent
TAXONOMY = ROOT / "examples" / "taxonomy.ttl"
DOCUMENTS = ROOT / "examples" / "documents.jsonl"
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SMALL = ("--encoder", SMALL_ENCODER)
CITY = "https://example.org/city/"

SHARED = Path(os.environ.get("KGTAX_TEST_DATA", ROOT.parent / "shared"))
needs_public_data = pytest.mark.skipif(
    not (SHARED / "vocabs").is_dir(), reason="needs published vocabularies; set KGTAX_TEST_DATA to their folder"
)

PREFIXES = """
@prefix : <http://example.org/> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def json(self):
        return json.loads(self.out)


def start(*arguments, python=(), env=None, **options):
    """The command in a process of its own."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, *python, "-m", "kgtax", *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | (env or {}), encoding="utf-8", **(pipes | options))


def finish(process, stdin=""):
    out, err = process.communicate(stdin, timeout=300)
    return Outcome(process.returncode, out, err)


def outline(taxonomy):
    """Each label with its parents' labels."""
    concepts = taxonomy.concepts
    return sorted(
        (concept.label, sorted(concepts[parent].label for parent in taxonomy.hierarchy.parents[number]))
        for number, concept in enumerate(concepts)
    )


@st.composite
def graphs(draw, acyclic=False, most=12):
    """A number of concepts, and links from child to parent."""
    size = draw(st.integers(1, most))
    links = draw(st.sets(st.tuples(st.integers(0, size - 1), st.integers(0, size - 1)), max_size=2 * size))
    if acyclic:
        order = draw(st.permutations(range(size)))
        links = {(order[max(link)], order[min(link)]) for link in links if link[0] != link[1]}
    return size, sorted(links)
