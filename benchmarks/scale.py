"""Very many documents, and very many concepts. Both are made up from a corpus's words."""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from corpora import Corpus, parser, print_header, print_row
from timing import KGTAX, process, seconds_for, write_corpus

import kgtax
from kgtax.classify.batch import Batch
from kgtax.classify.default import DefaultScorer, Space
from kgtax.classify.selection import Selection, Selector
from kgtax.classify.streaming import grouped, texts_of

_BRANCHING = 20


def phrases(corpus: Corpus, count: int, length: int) -> Iterator[str]:
    words = sorted({word for document in corpus.documents for word in document.text.split() if word.isalpha()})
    chance = random.Random(0)
    return (" ".join(chance.choices(words, k=length)) for _ in range(count))


def many_documents(corpus: Corpus, count: int, choice: list[str], folder: Path) -> None:
    command = (*KGTAX, "annotate", corpus.taxonomy_file, *choice)
    process(*command, "--text", "This run fills the caches.")
    print_header("Short documents", "A second", "Peak MiB")
    for size in (count // 10, count):
        cost = process(
            *command, write_corpus(folder / "in.jsonl", phrases(corpus, size, 6)), "-o", folder / "out.jsonl"
        )
        print_row(f"{size:,}", [f"{size / cost.seconds:.0f}", f"{cost.megabytes:.0f}"])


def many_concepts(corpus: Corpus, count: int, choice: list[str], folder: Path) -> None:
    rows = (f"{n + 1},{n // _BRANCHING or ''},{label}\n" for n, label in enumerate(phrases(corpus, count, 2)))
    (path := folder / "large.csv").write_text("id,parent,label\n" + "".join(rows), "utf-8")
    print_header(f"{count:,} concepts", "Seconds", "Peak MiB")
    for name in ("The first text", "Again, from the cache"):
        cost = process(*KGTAX, "annotate", path, *choice, "--text", corpus.documents[0].text)
        print_row(name, [f"{cost.seconds:.0f}", f"{cost.megabytes:.0f}"])
    scoring_beside_encoding(corpus, path)


def scoring_beside_encoding(corpus: Corpus, path: Path) -> None:
    """With the default encoders. The concepts' vectors are random, which costs the same."""
    [classifier] = kgtax.Annotator(path).classifiers
    taxonomy, encoder, size = classifier.taxonomy, classifier.encoder, len(classifier.taxonomy.concepts)
    vectors = np.random.default_rng(0).standard_normal((size, encoder.dimension), np.float32)
    space = Space(vectors, np.zeros(encoder.dimension, np.float32), np.zeros(size, np.float32))
    scorer, selector = DefaultScorer(taxonomy, space, classifier.weights), Selector(taxonomy, Selection())
    scorer.score(Batch(["This builds the index of labels."], encoder))
    batches = [Batch(texts_of(group), encoder) for group in grouped(corpus.documents[:128], [classifier])]
    encoding = sum(seconds_for(batch.embed, classifier.texts_to_embed(batch)) for batch in batches)
    scoring = seconds_for(lambda: [selector.pick(scorer.score(batch), scorer.device) for batch in batches])
    print_header("An abstract, ms", "Encoding", "Scoring")
    print_row(f"{size:,} concepts", [f"{1000 * seconds / 128:.0f}" for seconds in (encoding, scoring)])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--documents", type=int, default=1_000_000)
    arguments.add_argument("--concepts", type=int, default=300_000)
    arguments.add_argument("--encoder", help="a tiny one makes the run quick, and shows what kgtax's own code costs")
    options = arguments.parse_args()
    corpus, choice = Corpus(options.data / "wos-11967"), ["--encoder", options.encoder] if options.encoder else []
    with tempfile.TemporaryDirectory() as folder:
        if options.documents:
            many_documents(corpus, options.documents, choice, Path(folder))
        if options.concepts:
            many_concepts(corpus, options.concepts, choice, Path(folder))


if __name__ == "__main__":
    main()
