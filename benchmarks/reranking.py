"""How many documents --rerank asks about, what an LLM does with them, and the most that one could gain."""

from corpora import ONE_PATH, Corpus, cache_document_vectors, parser, print_header, print_row

import kgtax
from kgtax.reranking import is_uncertain


def main() -> None:
    arguments = parser(__doc__, ONE_PATH)
    arguments.add_argument("--llm-url")
    arguments.add_argument("--llm")
    arguments.add_argument("--documents", type=int, default=200, help="how many of each corpus the LLM is tried on")
    options = arguments.parse_args()
    cache_document_vectors()
    print_header("", "share asked", "P@1", "P@1 if never wrong", "sample: P@1", "sample: P@1 reranked")
    for name in options.corpora:
        corpus, asked, first, possible = Corpus(options.data / name), 0, 0, 0
        for result in kgtax.annotate(corpus.taxonomy, corpus.documents):
            uncertain = is_uncertain([concept.score for concept in result.concepts])
            right = [concept.notation in result.document.labels for concept in result.concepts]
            asked, first, possible = (
                asked + uncertain,
                first + right[0],
                possible + (any(right) if uncertain else right[0]),
            )
        llm = kgtax.Llm(options.llm, options.llm_url)
        report = kgtax.evaluate(corpus.taxonomy, corpus.documents[: options.documents], rerank=llm)
        tried = [each["metrics"]["precision@1"] for each in report["methods"].values()]
        print_row(name, [*(count / len(corpus.documents) for count in (asked, first, possible)), *tried])


if __name__ == "__main__":
    main()
