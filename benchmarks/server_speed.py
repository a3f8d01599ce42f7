"""The server beside the command line, and its store with a million annotations."""

import json
import random
import statistics
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests
from corpora import Corpus, parser, print_header, print_row
from timing import KGTAX, process, seconds_for, serving, write_corpus

import kgtax
from kgtax.classify.results import Result, Suggestion

_CLIENTS, _PER_DOCUMENT = 32, 5
_SUBTREE = """SELECT ?id ?score {{ ?concept skos:broader* <{}> .
  ?annotation oa:hasBody ?concept ; itsrdf:taConfidence ?score ; oa:hasTarget/dcterms:identifier ?id }} LIMIT 100"""
_own = threading.local()


def post(url: str, **options) -> dict:
    if not hasattr(_own, "session"):
        _own.session = requests.Session()
    answer = _own.session.post(url, **options)
    answer.raise_for_status()
    return answer.json()


def annotating(corpus: Corpus, count: int, folder: Path) -> None:
    texts, command = [d.text for d in corpus.documents[-count:]], (*KGTAX, "annotate", corpus.taxonomy_file)
    starting = min(process(*command, "--text", "A text.").seconds for _ in range(2))
    output = folder / "out.jsonl"
    alone = process(*command, write_corpus(folder / "in.jsonl", texts), "-o", output).seconds - starting
    encoder, rows = kgtax.Annotator(corpus.taxonomy).classifiers[0].encoder, []
    with serving(corpus.taxonomy_file) as url, ThreadPoolExecutor(_CLIENTS) as pool:

        def ask(text: str) -> dict:
            return post(url + "/annotate", json={"text": text})["results"][0]

        together = seconds_for(lambda: rows.extend(pool.map(ask, texts)))
        pairs = [
            (seconds_for(ask, text[:90]), seconds_for(encoder.encode, [text[:90]], "document")) for text in texts[:100]
        ]
    same = sum(row["concepts"] == json.loads(line)["concepts"] for row, line in zip(rows, output.open(), strict=True))
    by_http, by_encoder = (1000 * statistics.median(each) for each in zip(*pairs, strict=True))
    print_header("", "HTTP", "Beside", "Ratio")
    rates = [
        f"{count / together:.1f}",
        f"the command line, once started: {count / alone:.1f}",
        f"{alone / together:.2f}×",
    ]
    print_row(f"Documents a second, {_CLIENTS} clients; {same} of {count} rows the same", rates)
    print_row("A short text, ms", [f"{by_http:.1f}", f"the encoder: {by_encoder:.1f}", f"{by_http / by_encoder:.2f}×"])


def storing(corpus: Corpus, count: int, folder: Path) -> None:
    taxonomy, chance = corpus.taxonomy, random.Random(0)
    run = kgtax.Annotator(taxonomy, speed="fast").classifiers[0].run

    def invented(number: int) -> Result:
        concepts = chance.sample(taxonomy.concepts, _PER_DOCUMENT)
        found = tuple(Suggestion(c.uri, c.notation, c.label, round(chance.random(), 4), (), run) for c in concepts)
        return Result(kgtax.Document(str(number), "text"), found, ((),))

    kgtax.write_annotations(map(invented, range(count // _PER_DOCUMENT)), path := folder / "annotations.nt")
    print_header("Stored annotations", "Storing a document, ms", "Subtree query, slowest of the top concepts, ms")
    for held, loading in ((0, ()), (count, ("--load", path))):
        with serving(corpus.taxonomy_file, "--speed", "fast", "--store", folder / "store", *loading) as url:
            bodies = ({"text": f"Star {held + n}", "store": True} for n in range(200))
            writes = [seconds_for(post, url + "/annotate", json=body) for body in bodies]
            queries = [_SUBTREE.format(taxonomy.concepts[top].uri) for top in taxonomy.hierarchy.tops]
            reads = [seconds_for(post, url + "/sparql", data={"query": query}) for query in queries]
        print_row(f"{held:,}", [f"{1000 * statistics.median(writes):.1f}", f"{1000 * max(reads):.0f}"])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--texts", type=int, default=400)
    arguments.add_argument("--annotations", type=int, default=1_000_000)
    options = arguments.parse_args()
    corpus = Corpus(options.data / "uat")
    with tempfile.TemporaryDirectory() as folder:
        if options.texts:
            annotating(corpus, options.texts, Path(folder))
        if options.annotations:
            storing(corpus, options.annotations, Path(folder))


if __name__ == "__main__":
    main()
