"""F1@5 from the first n labelled documents, beside Annif. The last 1,000 (or the last third) are the test."""

import tempfile
import time
from pathlib import Path

from annif_peer import Annif
from corpora import MULTI_LABEL, Corpus, cache_document_vectors, metrics, parser, print_header, print_row

import kgtax

SIZES, SIZES_FOR_ANNIF = (0, 10, 30, 100, 259, 500, 1000), (259, 1000)


def main() -> None:
    arguments = parser(__doc__, MULTI_LABEL)
    arguments.add_argument("--annif", type=Path, help="the annif command, installed with annif[omikuji]")
    options = arguments.parse_args()
    cache_document_vectors()
    print_header("F1@5, by labelled documents", *map(str, SIZES))
    for name in options.corpora:
        corpus = Corpus(options.data / name)
        test = corpus.documents[-min(1000, len(corpus.documents) // 3) :]
        with tempfile.TemporaryDirectory() as folder:
            figures, seconds = [metrics(corpus.taxonomy, test)["f1@5"]], ["-"]
            for size in SIZES[1:]:
                start = time.perf_counter()
                kgtax.train(corpus.taxonomy, corpus.documents[:size], Path(folder, "model"))
                seconds.append(f"{time.perf_counter() - start:.0f}")
                figures.append(metrics(Path(folder, "model"), test)["f1@5"])
            print_row(f"{name}, kgtax", figures)
            print_row(f"{name}, seconds to train", seconds)
            if options.annif:
                annif, theirs = Annif(options.annif, corpus.taxonomy, Path(folder)), {}
                for size in SIZES_FOR_ANNIF:
                    annif.train(corpus.documents[:size])
                    theirs[size] = annif.f1_at_5(test)
                print_row(f"{name}, Annif", (theirs.get(size, "-") for size in SIZES))


if __name__ == "__main__":
    main()
