"""The four rows of Ebiele et al., and the default ranker, on uat rolled up to level 2."""

import logging
import time
from dataclasses import replace

from corpora import Corpus, metrics_after_training, parser, print_header, print_row

import kgtax

METRICS = [f"{name}@{k}" for k in (5, 10) for name in ("precision", "recall", "f1")]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    arguments.add_argument("--translator", default=["google/flan-t5-base"], nargs="+")
    arguments.add_argument("--ppdb")
    arguments.add_argument("--abstracts", action="store_true", help="whole texts instead of titles; needs a GPU")
    options = arguments.parse_args()
    logging.basicConfig()
    logging.getLogger("kgtax").setLevel(logging.INFO)
    corpus = Corpus(options.data / "uat")
    documents = [d if options.abstracts else replace(d, text=d.text.partition("\n")[0]) for d in corpus.documents]
    labelled, validation, test = documents[:259], documents[259:389], documents[-1000:]
    unlabelled = [replace(document, labels=()) for document in documents[389:1389]]
    flow = kgtax.PbtFlow(translators=options.translator, ppdb=options.ppdb)
    rows = {
        "Default ranker": (labelled, {}),
        "BERT": (labelled, {"method": "bert", "validation": validation}),
        "BERT + PBT-Flow": (labelled, {"method": "bert", "validation": validation, "pbt_flow": flow}),
        "GAN-BERT": (labelled + unlabelled, {"method": "gan-bert", "validation": validation}),
        "GAN-BERT + PBT-Flow": (
            labelled + unlabelled,
            {"method": "gan-bert", "validation": validation, "pbt_flow": flow},
        ),
    }
    print_header("", *METRICS, "minutes")
    for name, (training, settings) in rows.items():
        start = time.perf_counter()
        figures = metrics_after_training(corpus.taxonomy, training, test, level=2, encoder=options.encoder, **settings)
        print_row(name, [*map(figures.get, METRICS), f"{(time.perf_counter() - start) / 60:.1f}"])


if __name__ == "__main__":
    main()
