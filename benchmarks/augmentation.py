"""What augmenting does to accuracy: with the model in this process, and with a stand-in for a large one."""

import csv
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from corpora import ONE_PATH, Corpus, cache_document_vectors, parser, print_header, print_row

import kgtax
from kgtax.augmentation.proposal import Proposal
from kgtax.augmentation.recording import with_proposals
from kgtax.augmentation.reviewing import pending
from kgtax.cache import digest
from kgtax.llm.chat import Prompt, Understood
from kgtax.taxonomy.labels import as_words


def expansions(corpus: Corpus) -> list[tuple[int, str]]:
    with (corpus.folder / "expansions.tsv").open(encoding="utf-8") as file:
        _, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [(corpus.taxonomy.find(name), phrase) for name, phrase in rows]


class StandIn:
    """Answers each branch-set with the phrases that a large model once wrote for those leaves."""

    name, in_process, is_small = "expansions.tsv", False, False

    def __init__(self, corpus: Corpus) -> None:
        self._phrases = defaultdict(list)
        for number, phrase in expansions(corpus):
            self._phrases[as_words(corpus.taxonomy.concepts[number].label)].append(phrase)
        self.identity = digest(json.dumps(self._phrases))

    def complete(self, prompts: Sequence[Prompt], understood: Understood) -> Iterator[tuple[int, str]]:
        for number, prompt in enumerate(prompts):
            yield number, json.dumps({leaf: self._phrases[leaf] for leaf in prompt.form.schema["properties"]})


def unfiltered(corpus: Corpus) -> kgtax.Taxonomy:
    proposals = [Proposal(number, phrase, time="2024-01-01T00:00:00Z") for number, phrase in expansions(corpus)]
    return with_proposals(corpus.taxonomy, proposals, StandIn.name)


def main() -> None:
    arguments = parser(__doc__, ONE_PATH)
    arguments.add_argument("--sample", type=int, default=0, help="also print this many in-process proposals")
    options = arguments.parse_args()
    cache_document_vectors()
    corpora = [Corpus(options.data / name) for name in options.corpora]
    ways = {
        "none": lambda corpus: corpus.taxonomy,
        "in-process model": lambda corpus: kgtax.augment(corpus.taxonomy).taxonomy,
        "stand-in, through augment": lambda corpus: kgtax.augment(corpus.taxonomy, llm=StandIn(corpus)).taxonomy,
        "stand-in, unfiltered": unfiltered,
    }
    print_header("Mean macro-F1: up, default (proposals a leaf)", *options.corpora)
    in_process = []
    for name, way in ways.items():
        cells = []
        for corpus in corpora:
            taxonomy = way(corpus)
            report = kgtax.evaluate(taxonomy, corpus.documents, method=["up", "default"])
            figures = [f"{each['metrics']['mean_macro_f1']:.3f}"[1:] for each in report["methods"].values()]
            cells.append(
                f"{', '.join(figures)} ({len(taxonomy.proposed) / (taxonomy.hierarchy.heights == 0).sum():.1f})"
            )
            in_process += pending(taxonomy) if name == "in-process model" else []
        print_row(name, cells)
    for row in random.Random(1).sample(in_process, options.sample):
        print(f"{row.parent}\t{row.label}")


if __name__ == "__main__":
    main()
