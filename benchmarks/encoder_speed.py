"""kgtax beside plain sentence-transformers, on abstracts; and how soon a warm command answers."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from corpora import Corpus, parser, print_header, print_row
from sentence_transformers import SentenceTransformer

import kgtax
from kgtax.encode.loading import ENGLISH_ENCODER, load_encoder


def timed(job: Callable[[], object]) -> tuple[float, object]:
    start = time.perf_counter()
    outcome = job()
    return time.perf_counter() - start, outcome


def command(*arguments: object) -> float:
    line = [sys.executable, "-m", "kgtax", *map(str, arguments)]
    return timed(lambda: subprocess.run(line, check=True, capture_output=True))[0]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--texts", type=int, default=128, help="for the slow paths; kgtax gets five times as many")
    arguments.add_argument("--device", default="cpu")
    options = arguments.parse_args()
    corpus = Corpus(options.data / "wos-11967")
    many = corpus.documents[: 5 * options.texts]
    texts = [document.text for document in many[: options.texts]]
    peer = SentenceTransformer(ENGLISH_ENCODER, device=options.device)
    peer.encode(texts[:2])
    plain, expected = timed(lambda: peer.encode(texts, normalize_embeddings=True))

    def row(name: str, seconds: float, count: int, cosine: str = "-") -> None:
        print_row(name, [f"{count / seconds:.1f}", f"{count / seconds * plain / len(texts):.1f}×", cosine])

    print_header("", "Documents a second", "Ratio", "Mean cosine to fp32")
    row("sentence-transformers, defaults", plain, len(texts))
    for speed in ("exact", "balanced"):
        encoder = load_encoder(ENGLISH_ENCODER, options.device, speed)
        encoder.encode(texts[:4], "document")
        seconds, vectors = timed(lambda encoder=encoder: encoder.encode(texts, "document"))
        row(f"kgtax's encoder, {speed}", seconds, len(texts), f"{(vectors * expected).sum(axis=1).mean():.4f}")
    annotator = kgtax.Annotator(corpus.taxonomy, device=options.device)
    list(annotator.annotate(texts[:2]))
    row("annotating in Python", timed(lambda: list(annotator.annotate(many)))[0], len(many))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "texts")).write_text("\n".join(document.text for document in many), "utf-8")
        line = ("annotate", corpus.taxonomy_file, path, "--doc-format", "lines", "--device", options.device)
        row("`kgtax annotate`, whole process", command(*line), len(many))
    print_header("Warm start", "Seconds, median of 5")
    one_text = ("annotate", Corpus(options.data / "uat").taxonomy_file, "--text", "A planet transits a red dwarf.")
    for name, line in (("`kgtax --help`", ("--help",)), ("one text against UAT", one_text)):
        print_row(name, [f"{statistics.median(command(*line) for _ in range(5)):.2f}"])


if __name__ == "__main__":
    main()
