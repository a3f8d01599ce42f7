"""Finding a vocabulary's labels in a text: whole, or in part."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgtax.classify.batch import Batch
from kgtax.classify.structure import indicator
from kgtax.classify.words import WORD, Stems, letter_groups
from kgtax.taxonomy.labels import as_words, is_catch_all
from kgtax.taxonomy.model import Taxonomy

Matrix = NDArray[np.float32]

_QUALIFIER = re.compile(r"\s*\([^()]*\)$")
_LONGEST_ACRONYM = 4
# Less than this share of a label is chance.
_LEAST_COVERAGE = 0.3


class Label(NamedTuple):
    concept: int
    text: str
    length: int
    capitals: tuple[int, ...]
    """Words that match only in capitals: WHO is not who, and an A star is not a star."""


class Match(NamedTuple):
    label: Label
    first_word: int
    nested: bool
    """Whether it lies inside a longer match, as "stars" does in "neutron stars"."""


class Wording(NamedTuple):
    """What each text says in so many words. Each matrix is documents by concepts."""

    counts: Matrix
    phrases: Matrix
    """1 where a label of several words occurs."""
    earliness: Matrix
    """1 over the position of the first mention."""
    coverage: Matrix
    lead_coverage: Matrix
    proposed: Matrix
    """The same kinds of evidence in one figure, for the proposed concepts under each concept."""


class LabelIndex:
    def __init__(self, names: Sequence[Sequence[str]], lang: str | None) -> None:
        """`names` has each concept's."""
        self._stems, self._size = Stems(lang), len(names)
        self._phrases: dict[tuple[str, ...], list[Label]] = defaultdict(list)
        self._group_numbers: dict[str, int] = defaultdict(lambda: len(self._group_numbers))
        numbered = functools.cache(lambda word: [self._group_numbers[group] for group in letter_groups(word)])
        owners, groups = [], []
        for number, own in enumerate(names):
            seen = set()
            for text in own:
                words = WORD.findall(_QUALIFIER.sub("", as_words(text)) or text)
                stems = tuple(map(self._stems.of, words))
                if not stems or stems in seen or (len(stems) == 1 and is_catch_all(text)):
                    continue
                seen.add(stems)
                longest = _LONGEST_ACRONYM if len(words) == 1 else 1
                capitals = tuple(n for n, word in enumerate(words) if word.isupper() and len(word) <= longest)
                self._phrases[stems].append(Label(number, text, len(words), capitals))
                if len(capitals) < len(words):
                    owners.append(number)
                    groups.append(set(chain.from_iterable(map(numbered, words))))
        self._beginnings = {stems[:length] for stems in self._phrases for length in range(1, len(stems) + 1)}
        self._owners = np.array(owners, np.intp)
        self._shares = _shares(indicator(groups, len(self._group_numbers)))
        self._known_groups = functools.lru_cache(maxsize=2**16)(self._find_groups)

    def _find_groups(self, word: str) -> list[int]:
        return [self._group_numbers[group] for group in letter_groups(word) if group in self._group_numbers]

    def matches(self, words: Sequence[str]) -> Iterator[Match]:
        stems = tuple(map(self._stems.of, words))
        covered_until = 0
        for start, stem in enumerate(stems):
            if (stem,) not in self._beginnings:
                continue
            end = start + 1
            while end < len(stems) and stems[start : end + 1] in self._beginnings:
                end += 1
            for stop in range(end, start, -1):
                nested = stop <= covered_until
                for label in self._phrases.get(stems[start:stop], ()):
                    if all(words[start + n].isupper() for n in label.capitals):
                        covered_until = max(covered_until, stop)
                        yield Match(label, start, nested)

    def find(self, batch: Batch) -> Wording:
        words = [WORD.findall(passage.text) for passage in batch.passages]
        rows, height = [passage.document for passage in batch.passages], len(batch)
        counts, phrases, earliness = np.zeros((3, height, self._size), np.float32)
        read = [0] * height
        for row, passage in zip(rows, words, strict=True):
            for label, first_word, nested in self.matches(passage):
                if not nested:
                    counts[row, label.concept] += 1
                if label.length > 1:
                    phrases[row, label.concept] = 1
                if not earliness[row, label.concept]:
                    earliness[row, label.concept] = 1 / (1 + read[row] + first_word)
            read[row] += len(passage)
        in_leads = self.coverage([WORD.findall(lead) for lead in batch.leads], range(height), height)
        return Wording(counts, phrases, earliness, self.coverage(words, rows, height), in_leads, np.zeros_like(counts))

    def coverage(self, texts: Sequence[Sequence[str]], rows: Sequence[int], height: int) -> Matrix:
        """The greatest share of one of a concept's labels that one text of the row holds, in any order."""
        best = np.zeros((height, self._size), np.float32)
        step = max(1, 2**22 // max(len(self._owners), 1))
        for start in range(0, len(texts), step):
            groups = [set(chain.from_iterable(map(self._known_groups, set(w)))) for w in texts[start : start + step]]
            shares = (indicator(groups, self._shares.shape[0]) @ self._shares).tocoo()
            kept = shares.data >= _LEAST_COVERAGE
            cells = np.asarray(rows[start : start + step])[shares.row[kept]], self._owners[shares.col[kept]]
            np.maximum.at(best, cells, shares.data[kept])
        return best


class Lexicon:
    """A taxonomy's own labels, and apart from them those of its proposals, which count for less."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        names = [(c.label, *c.alt_labels, *c.hidden_labels) if c.labelled else () for c in taxonomy.concepts]
        self.own, self._proposed = LabelIndex(names, taxonomy.lang), None
        if taxonomy.proposed:
            self._proposed = LabelIndex([telling_proposals(taxonomy, n) for n in range(len(names))], taxonomy.lang)

    def wording(self, batch: Batch) -> Wording:
        if self._proposed is None:
            return self.own.find(batch)
        found = self._proposed.find(batch)
        return self.own.find(batch)._replace(
            proposed=np.log1p(found.counts) + found.coverage**2 + found.lead_coverage**2
        )


def telling_proposals(taxonomy: Taxonomy, number: int) -> list[str]:
    """The names proposed under a concept. One that holds the concept's own label tells nothing new about it."""
    names = [name for proposal in taxonomy.proposals_under(number) for name in (proposal.label, *proposal.alt_labels)]
    if not names:
        return names
    stem = Stems.shared(taxonomy.lang).of
    own = set(map(stem, WORD.findall(as_words(taxonomy.concepts[number].label))))
    return [name for name in names if not own <= set(map(stem, WORD.findall(name)))]


def _shares(labels: sparse.csr_array) -> sparse.csr_array:
    """Each letter group's share of each label. Groups that are rare in the vocabulary count for more."""
    rarity = 1 + np.log((1 + labels.shape[0]) / (1 + np.bincount(labels.indices, minlength=labels.shape[1])))
    labels.data = rarity[labels.indices].astype(np.float32)
    labels.data /= np.repeat(labels.sum(axis=1), np.diff(labels.indptr))
    return labels.T.tocsr()
