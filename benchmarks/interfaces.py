"""Annotating through each interface, on small and large inputs; and how long each command takes."""

import tempfile
from pathlib import Path

import requests
from corpora import Corpus, parser, print_header, print_row
from timing import KGTAX, process, seconds_for, serving, write_corpus

import kgtax

_CHARACTERS_IN_100_PAGES = 300_000


def annotating(corpus: Corpus, folder: Path) -> None:
    abstracts = [document.text for document in corpus.documents]
    inputs = {
        "1 title": [abstracts[0].partition("\n")[0]],
        "500 titles": [text.partition("\n")[0] for text in abstracts[1:501]],
        "100 abstracts": abstracts[501:601],
        "100 pages": ["\n".join(abstracts[601:])[:_CHARACTERS_IN_100_PAGES]],
    }
    annotator = kgtax.Annotator(corpus.taxonomy)
    list(annotator.annotate("This loads the models."))
    print_header("Seconds", "Python", "HTTP", "Command line")
    with serving(corpus.taxonomy_file) as url:
        for name, texts in inputs.items():
            times = [
                seconds_for(list, annotator.annotate(texts)),
                seconds_for(requests.post, url + "/annotate", json={"documents": [{"text": text} for text in texts]}),
                process(*KGTAX, "annotate", corpus.taxonomy_file, write_corpus(folder / "in.jsonl", texts)).seconds,
            ]
            print_row(name, (f"{seconds:.2f}" for seconds in times))


def commands(corpus: Corpus, folder: Path) -> None:
    taxonomy = corpus.taxonomy_file
    print_header("Command", "Seconds")
    for name, *arguments in (
        ("--help",),
        ("inspect", taxonomy),
        ("validate", taxonomy),
        ("convert", taxonomy, "-o", folder / "out.ttl"),
    ):
        statuses = (0, 1) if name == "validate" else (0,)
        print_row(name, [f"{process(*KGTAX, name, *arguments, statuses=statuses).seconds:.2f}"])


def main() -> None:
    corpus = Corpus(parser(__doc__).parse_args().data / "uat")
    with tempfile.TemporaryDirectory() as folder:
        annotating(corpus, Path(folder))
        commands(corpus, Path(folder))


if __name__ == "__main__":
    main()
