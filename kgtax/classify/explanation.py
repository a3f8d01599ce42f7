"""Why a concept was chosen: the sentence, and the label, synonym or narrower concept that it answers to."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from kgtax.classify.batch import Batch, Passage, trimmed
from kgtax.classify.default import DefaultScorer
from kgtax.classify.results import Evidence
from kgtax.classify.words import WORD
from kgtax.encode.cached import CachedEncoder
from kgtax.encode.passages import SENTENCE_END
from kgtax.taxonomy.labels import as_words
from kgtax.taxonomy.model import Taxonomy

_SHORTEST_SENTENCE = 25


def explain(scorer: DefaultScorer, batch: Batch, row: int, concepts: Sequence[int]) -> list[Evidence]:
    passages = [passage for passage in batch.passages if passage.document == row]
    sentences = {passage: _sentences(passage) for passage in passages}
    named: dict[int, dict[Passage, str]] = defaultdict(dict)
    for sentence in (sentence for some in sentences.values() for sentence in some):
        for label, _, nested in scorer.labels.own.matches(WORD.findall(sentence.text)):
            if not nested:
                named[label.concept].setdefault(sentence, label.text)

    def closest(candidates: list[Passage], concept: int) -> Passage:
        vectors = batch.embed([candidate.text for candidate in candidates])
        return candidates[int(np.argmax(vectors @ scorer.space.concepts[concept]))]

    evidence = []
    for concept in concepts:
        names = _names(scorer.taxonomy, concept)
        if concept in named:
            sentence = closest(list(named[concept])[:20], concept)
            name, match = named[concept][sentence], "words"
        else:
            sentence = closest(sentences[closest(passages, concept)], concept)
            vectors = CachedEncoder(batch.encoder).encode([as_words(name) for name in names], "query")
            name, match = list(names)[int(np.argmax(vectors @ batch.embed([sentence.text])[0]))], "meaning"
        end = sentence.start + len(sentence.text)
        evidence.append(Evidence(sentence.text, sentence.start, end, name, names[name], match))
    return evidence


def _sentences(passage: Passage) -> list[Passage]:
    cuts = [0]
    for end in SENTENCE_END.finditer(passage.text):
        if end.start() - cuts[-1] >= _SHORTEST_SENTENCE:
            cuts.append(end.start())
    pieces = trimmed(passage.document, passage.text, list(pairwise([*cuts, len(passage.text)])))
    return [piece._replace(start=passage.start + piece.start) for piece in pieces]


def _names(taxonomy: Taxonomy, number: int) -> dict[str, str]:
    concept = taxonomy.concepts[number]
    narrower = [taxonomy.concepts[child] for child in taxonomy.hierarchy.children[number]]
    return {
        **{other.label: "narrower" for other in (*narrower, *taxonomy.proposals_under(number)) if other.labelled},
        **dict.fromkeys((*concept.alt_labels, *concept.hidden_labels), "synonym"),
        concept.label: "label",
    }
