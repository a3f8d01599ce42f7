"""Loading and validating a large vocabulary, beside rdflib and pySHACL, and again at ten times the size."""

import argparse
import gzip
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pyoxigraph
from corpora import print_header, print_row

import kgtax
from kgtax.formats.rdf_writing import as_ntriples
from kgtax.formats.rendering import shipped_folder


def own(path: Path) -> tuple[float, float]:
    read, validate = kgtax.read_taxonomy, kgtax.validate
    start = time.perf_counter()
    taxonomy = read(path)
    loaded = time.perf_counter()
    validate(taxonomy)
    return loaded - start, time.perf_counter() - start


def peer(path: Path) -> tuple[float, float]:
    import pyshacl
    import rdflib

    shapes = rdflib.Graph()
    for name in ("integrity", "quality"):
        shapes.parse(shipped_folder("shapes") / f"{name}.ttl")
    start = time.perf_counter()
    graph = rdflib.Graph().parse(data=gzip.decompress(path.read_bytes()), format="xml")
    loaded = time.perf_counter()
    pyshacl.validate(graph, shacl_graph=shapes, inplace=True)
    return loaded - start, time.perf_counter() - start


def with_memory(job, path: Path) -> tuple[float, float, float]:
    return *job(path), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def alone(job, path: Path) -> tuple[float, float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(with_memory, job, path).result()


def write_copies(source: Path, copies: int, target: Path) -> None:
    """Each copy has IRIs and labels of its own."""
    taxonomy = kgtax.read_taxonomy(source)
    concepts = {concept.uri for concept in taxonomy.concepts}

    def renamed(term, copy: int):
        if isinstance(term, pyoxigraph.Literal):
            return pyoxigraph.Literal(f"{term.value} {copy}", language=term.language)
        return pyoxigraph.NamedNode(f"{term.value}-{copy}") if term.value in concepts else term

    with target.open("wb") as file:
        for n in range(copies):
            file.write(as_ntriples(pyoxigraph.Quad(*(renamed(t, n) for t in q.triple)) for q in taxonomy.graph.quads))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("vocabulary", type=Path, help="gzipped RDF/XML, such as AGROVOC")
    path = arguments.parse_args().vocabulary

    def compare(names: tuple[str, str], first: tuple[float, ...], second: tuple[float, ...]) -> None:
        for name, figures in zip(names, (first, second), strict=True):
            print_row(name, [f"{figures[0]:.2f}", f"{figures[1]:.1f}", f"{figures[2]:.0f}"])
        print_row("ratio", (f"{b / a:.1f}×" for a, b in zip(first, second, strict=True)))

    print_header("", "Load, s", "Load and validate, s", "Peak MiB")
    compare(("kgtax", "rdflib and pySHACL"), alone(own, path), alone(peer, path))
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            write_copies(path, copies, Path(folder, f"{copies}.nt"))
        compare(("kgtax, one copy", "kgtax, ten copies"), *(alone(own, Path(folder, f"{n}.nt")) for n in (1, 10)))


if __name__ == "__main__":
    main()
