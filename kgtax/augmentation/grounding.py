"""What the user's documents say under each leaf: phrases to show the model, and support for its proposals."""

import json
import math
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from kgtax.augmentation.names import Keys
from kgtax.augmentation.proposal import Proposal
from kgtax.classify.classifier import Classifier
from kgtax.classify.selection import Selection, Selector
from kgtax.classify.streaming import embedded, grouped, texts_of
from kgtax.classify.vectors import document_vectors
from kgtax.classify.words import WORD
from kgtax.documents.document import Document
from kgtax.encode.cached import CachedEncoder
from kgtax.encode.encoder import Vectors
from kgtax.encode.passages import SENTENCE_END
from kgtax.errors import InputError
from kgtax.taxonomy.labels import as_words

# A document falls under its best concepts that score this much, and at least this share of the best.
_LEAST_SCORE, _LEAST_SHARE = 0.05, 0.5
_TEXTS_PER_LEAF, _CHARACTERS_PER_TEXT = 60, 5000
_PHRASES_PER_LEAF, _LONGEST_PHRASE = 12, 3
_TEXTS_FOR_COMMON_WORDS, _COMMON_SHARE = 500, 0.3
# Without its words, a document supports a proposal only if it is this much nearer to it than to its parent.
_NEARER_BY = 0.03
_EXAMPLES, _EXAMPLE_LENGTH = 3, 200
_CLAUSE_END = regex.compile(r"[^\w\s\p{M}-]|\n")


class _Filed(NamedTuple):
    id: str
    text: str
    leaves: list[int]
    vector: Vectors


class Corpus:
    """The documents, filed under leaves. They wait in a temporary file, so memory stays flat."""

    def __init__(self, documents: Iterable[Document], classifier: Classifier) -> None:
        # Earlier proposals must not move documents, or a second run would have other prompts.
        classifier = replace(classifier, weights=replace(classifier.weights, proposals=0, proposed_words=0))
        self._taxonomy, self._encoder = classifier.taxonomy, classifier.encoder
        self._keys = Keys(self._taxonomy.lang)
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._samples: dict[int, list[str]] = defaultdict(list)
        self._general: list[str] = []
        selector = Selector(self._taxonomy, Selection(k=3, threshold=_LEAST_SCORE))
        for group, batches in embedded(grouped(documents, [classifier]), texts_of, [classifier]):
            for batch in batches:
                chosen = selector.pick(classifier.scorer.score(batch), self._encoder.device)
                vectors = document_vectors(batch, classifier.weights)
                for document, picks, vector in zip((d for d in group if d.text.strip()), chosen, vectors, strict=True):
                    leaves = [n for n, score in picks.concepts if score >= _LEAST_SHARE * picks.concepts[0][1]]
                    self._file(_Filed(document.id, document.text, leaves, vector))
        if not self._general:
            raise InputError("--docs has no documents with text")

    def _file(self, filed: _Filed) -> None:
        self._spool.write(json.dumps(filed[:3]).encode() + b"\n" + filed.vector.tobytes())
        opening = filed.text[:_CHARACTERS_PER_TEXT]
        if len(self._general) < _TEXTS_FOR_COMMON_WORDS:
            self._general.append(opening)
        for leaf in filed.leaves:
            if len(self._samples[leaf]) < _TEXTS_PER_LEAF:
                self._samples[leaf].append(opening)

    def _filed(self) -> Iterator[_Filed]:
        self._spool.seek(0)
        while line := self._spool.readline():
            name, text, leaves = json.loads(line)
            yield _Filed(name, text, leaves, np.frombuffer(self._spool.read(4 * self._encoder.dimension), np.float32))

    def close(self) -> None:
        self._spool.close()

    def phrases(self, leaves: Sequence[int]) -> dict[int, list[str]]:
        """Phrases that are frequent under each leaf and rare elsewhere."""
        spread = Counter(word for text in self._general for word in set(WORD.findall(text.lower())))
        enough = max(_COMMON_SHARE * len(self._general), 20)
        common = ENGLISH_STOP_WORDS | {word for word, count in spread.items() if count > enough}
        elsewhere = Counter(phrase for text in self._general for phrase in _phrases_in(text, common))
        found = {}
        for leaf in filter(self._samples.__contains__, leaves):
            texts, label = self._samples[leaf], self._keys.of(self._taxonomy.concepts[leaf].label)
            counts = Counter(phrase for text in texts for phrase in _phrases_in(text, common))
            weights = {
                phrase: count * math.log((2 + len(self._general)) / (1 + elsewhere[phrase])) * (1 + phrase.count(" "))
                for phrase, count in counts.items()
                if count >= (2 if len(texts) > 3 else 1)
            }
            best, covered = list[str](), set(label)
            for phrase in sorted(weights, key=lambda phrase: (-weights[phrase], phrase)):
                if len(best) < _PHRASES_PER_LEAF and not self._keys.of(phrase) <= covered:
                    best.append(phrase)
                    covered |= self._keys.of(phrase)
            found[leaf] = best
        return found

    def with_support(
        self, proposals: Sequence[Proposal], leaves: Sequence[int], parents: Sequence[str]
    ) -> list[Proposal]:
        """A document under a proposal's leaf supports it if one sentence has its words, or by its meaning."""
        texts = [f"This text is about {as_words(n)}." for n in (*(p.label for p in proposals), *parents)]
        own, above = np.split(CachedEncoder(self._encoder).encode(texts, "query"), 2)
        names = [[self._keys.of(name) for name in (p.label, *p.synonyms)] for p in proposals]
        under = defaultdict(list)
        for number, leaf in enumerate(leaves):
            under[leaf].append(number)
        counts, examples = Counter[int](), defaultdict(list)
        for filed in self._filed():
            if not (numbers := [number for leaf in filed.leaves for number in under.get(leaf, ())]):
                continue
            sentences = {s: set(self._keys.stems(s)) for s in SENTENCE_END.split(filed.text.strip())}
            gains = (own[numbers] - above[numbers]) @ filed.vector
            for number, gain in zip(numbers, gains.tolist(), strict=True):
                naming = next((s for s, stems in sentences.items() if any(k <= stems for k in names[number])), None)
                if naming or (gain >= _NEARER_BY and gain == gains.max()):
                    counts[number] += 1
                    quote = "".join(c for c in " ".join((naming or filed.text).split()) if c.isprintable())
                    examples[number].append((bool(naming), gain, f"{filed.id}: {quote[:_EXAMPLE_LENGTH]}"))
                    examples[number] = sorted(examples[number], reverse=True)[:_EXAMPLES]
        return [
            replace(proposal, support=counts[n], examples=tuple(quote for *_, quote in examples[n]))
            for n, proposal in enumerate(proposals)
        ]


def _phrases_in(text: str, common: frozenset[str]) -> set[str]:
    phrases: set[str] = set()
    for clause in _CLAUSE_END.split(text.lower()):
        run: list[str] = []
        for word in clause.split():
            run = [] if word in common or len(word) < 3 or word.isdigit() else [*run[1 - _LONGEST_PHRASE :], word]
            phrases.update(" ".join(run[start:]) for start in range(len(run)))
    return phrases
