"""Accuracy without labels: the published methods, the default, unlabelled training, and an ablation."""

from collections import Counter
from dataclasses import replace
from functools import cache
from unittest.mock import patch

from corpora import (
    MULTI_LABEL,
    ONE_PATH,
    Corpus,
    cache_document_vectors,
    metrics,
    metrics_after_training,
    parser,
    print_header,
    print_row,
    unlabelled,
)

import kgtax
from kgtax.classify.weights import Weights

INGREDIENTS = {
    "the sentence “This text is about …”": ["about"],
    "the path": ["path", "qualified"],
    "synonyms": ["synonyms"],
    "definitions and scope notes": ["definition", "scope_note"],
    "children in the parent": ["children"],
    "the parent in its children": ["parents", "parent_words"],
    "the first passage and the lead": ["first_passage", "lead"],
    "whole labels in the text": ["mentions", "phrase"],
    "parts of labels in the text": ["coverage", "lead_coverage"],
    "the penalty on grouping concepts": ["grouping"],
}


def without(corpus: Corpus, names: list[str]) -> float:
    from kgtax import sources

    weights, classifier = replace(Weights(), **dict.fromkeys(names, 0.0)), sources.Classifier
    with patch.object(sources, "Classifier", lambda *arguments: classifier(*arguments, weights=weights)):
        return metrics(corpus.taxonomy, corpus.judged)[corpus.headline]


def skewed(documents: list[kgtax.Document]) -> list[kgtax.Document]:
    """The documents of a tenth of the classes, and one in twenty of the others."""
    classes = sorted(Counter(document.labels[:1] for document in documents))
    favoured = set(classes[::10])
    return [d for n, d in enumerate(documents) if d.labels[:1] in favoured or n % 20 == 0]


def main() -> None:
    arguments = parser(__doc__, (*ONE_PATH, "wos-11967", *MULTI_LABEL))
    arguments.add_argument("--no-ablation", action="store_true")
    arguments.add_argument("--methods", nargs="+", default=("prior", "up", "default", "train"))
    options = arguments.parse_args()
    cache_document_vectors()
    corpora = {name: Corpus(options.data / name) for name in options.corpora}

    @cache
    def figures(name: str, method: str) -> dict:
        corpus = corpora[name]
        if method == "train":
            return metrics_after_training(corpus.taxonomy, unlabelled(corpus.documents), corpus.judged)
        return metrics(corpus.taxonomy, corpus.judged, method)

    print_header("Mean macro-F1 (one path), or F1@5", *corpora)
    for method in options.methods:
        print_row(method, (figures(name, method)[corpus.headline] for name, corpus in corpora.items()))
    for method in ("default", "train"):
        print_row(f"calibration error, {method}", (figures(name, method)["calibration_error"] for name in corpora))
    print_header("Macro-F1 by level", *(one_path := [name for name in corpora if corpora[name].one_path]))
    for method in options.methods:
        rows = ([f"{v:.3f}"[1:] for k, v in figures(n, method).items() if k.startswith("macro")] for n in one_path)
        print_row(method, map(" ".join, rows))

    print_header("Change on the second half, after training on", *corpora)
    samples = {"the first half": list, "its first 50": lambda half: half[:50], "a skewed part of it": skewed}
    halves = [(c, c.documents[: len(c.documents) // 2], c.documents[len(c.documents) // 2 :]) for c in corpora.values()]
    before = [metrics(corpus.taxonomy, second)[corpus.headline] for corpus, _, second in halves]
    for name, sample in samples.items():
        after = [metrics_after_training(c.taxonomy, unlabelled(sample(a)), b)[c.headline] for c, a, b in halves]
        print_row(name, (f"{new - old:+.3f}" for new, old in zip(after, before, strict=True)))
    if not options.no_ablation:
        print_header("Change in the default without", *corpora)
        for ingredient, names in INGREDIENTS.items():
            changes = (without(c, names) - figures(name, "default")[c.headline] for name, c in corpora.items())
            print_row(ingredient, (f"{change:+.3f}" for change in changes))


if __name__ == "__main__":
    main()
