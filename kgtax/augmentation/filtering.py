"""Dropping the proposals that would add nothing, or add it in the wrong place."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from kgtax.augmentation.names import Key, Keys, contrasted, spelt_alike, tidied
from kgtax.augmentation.proposal import Proposal
from kgtax.encode.cached import CachedEncoder
from kgtax.encode.encoder import Encoder, Vectors, unit_rows
from kgtax.languages import primary
from kgtax.taxonomy.labels import as_words, is_catch_all
from kgtax.taxonomy.model import Taxonomy

# Cosines are measured from the mean between unrelated labels, where 0 is that mean and 1 is identity.
_NEAR_REPEAT, _OTHER_SPELLING = 0.92, 0.7
_SIBLING_MARGIN = 0.03
_SYNONYM_OF_A_SMALL_MODEL = 0.7
_LONGEST_DEFINITION = 500
_CELLS_PER_STEP = 2**22


class Sieve:
    """`wary` is for a small model, whose proposals must also show that they belong under their parent."""

    def __init__(self, taxonomy: Taxonomy, encoder: Encoder, rejected: Iterable[str], *, wary: bool) -> None:
        self._taxonomy, self._encoder, self._wary = taxonomy, CachedEncoder(encoder), wary
        self._concepts, self._hierarchy = taxonomy.with_proposed, taxonomy.deepened
        self._keys, self._rejected = Keys(taxonomy.lang), list(rejected)
        everything = (*self._concepts, *taxonomy.deprecated)
        names = [name for c in everything for name in (c.label, *c.alt_labels, *c.hidden_labels)]
        self._names = list(dict.fromkeys(map(as_words, [*names, *self._rejected])))
        self._taken = set(map(self._keys.of, self._names))
        self.dropped: Counter[str] = Counter()

    def sift(self, proposals: Sequence[Proposal], most_children: int) -> list[Proposal]:
        """What is kept does not depend on the order of `proposals`, and sifting them again keeps none."""
        candidates = []
        for proposal in proposals:
            label = tidied(proposal.label, self._concepts[proposal.parent].label)
            if reason := self._fault_in_wording(label, proposal.parent) if label else "not a name":
                self.dropped[reason] += 1
            else:
                candidates.append(replace(proposal, label=label or ""))
        if not candidates:
            return []
        vectors = self._embed([candidate.label for candidate in candidates])
        fits, faults = self._fits(candidates, vectors)
        best_fit: dict[Key, float] = {}
        for candidate, fit, fault in zip(candidates, fits, faults, strict=True):
            key = self._keys.of(candidate.label)
            best_fit[key] = max(best_fit.get(key, -2), -2 if fault else fit)
        existing = self._embed(self._names)
        near_existing = self._near(vectors, existing, [c.label for c in candidates], self._names)
        near_new = self._near(vectors, vectors, *[[c.label for c in candidates]] * 2)
        children = Counter({c.parent: len(self._hierarchy.children[c.parent]) for c in candidates})
        kept: set[int] = set()
        for n in sorted(range(len(candidates)), key=lambda n: (candidates[n].rank, -fits[n], candidates[n].parent)):
            candidate, key = candidates[n], self._keys.of(candidates[n].label)
            if faults[n]:
                self.dropped[faults[n]] += 1
            elif key in self._taken or fits[n] < best_fit[key] or near_existing[n] or kept.intersection(near_new[n]):
                self.dropped["repeat"] += 1
            elif children[candidate.parent] >= most_children:
                self.dropped["more than --max-children"] += 1
            else:
                kept.add(n)
                self._taken.add(key)
                children[candidate.parent] += 1
        return [candidates[n] for n in sorted(kept)]

    def _fault_in_wording(self, label: str, parent: int) -> str:
        key, concept = self._keys.of(label), self._concepts[parent]
        above = [self._concepts[n].label for n in self._hierarchy.with_ancestors([parent])]
        if is_catch_all(label):
            return "catch-all"
        if any(key - self._keys.empty <= self._keys.of(name) for name in (concept.label, *concept.alt_labels)):
            return "restates the parent"
        if key <= self._keys.empty.union(*map(self._keys.of, above)):
            return "restates the parent"
        return "repeat" if key in self._taken else ""

    def _fits(self, candidates: list[Proposal], vectors: Vectors) -> tuple[list[float], list[str]]:
        """Each candidate's cosine with its parent, and why it belongs elsewhere if it does."""
        hierarchy, size = self._hierarchy, len(self._taxonomy.concepts)
        # Proposals that exist already are no rivals of the vocabulary's own leaves, so a second run decides alike.
        labels = [as_words(concept.label) for concept in self._concepts]
        placed = [
            label if p is None else f"{label} ({labels[p]})"
            for label, p in zip(labels, hierarchy.main_parents, strict=True)
        ]
        rivals = unit_rows(self._embed(labels) + self._embed(placed))
        telling = np.array([c.labelled and not is_catch_all(c.label) for c in self._concepts])
        fits, faults = [], []
        for candidate, vector in zip(candidates, vectors, strict=True):
            parent, key = candidate.parent, self._keys.of(candidate.label)
            siblings = np.array([s for p in hierarchy.parents[parent] for s in hierarchy.children[p]] or hierarchy.tops)
            siblings = siblings[telling[siblings]]
            fit, fault = float(rivals[parent] @ vector), ""
            names_parent = self._keys.of(labels[parent]) <= key
            for sibling in siblings[rivals[siblings] @ vector > fit + _SIBLING_MARGIN]:
                if not names_parent or self._keys.of(labels[sibling]) <= key:
                    fault = "fits a sibling better"
            if self._wary and not fault:
                closer = set(np.flatnonzero(rivals[:size] @ vector > fit + 1e-5).tolist())
                if parent < size and closer - hierarchy.with_ancestors([parent]) - {parent}:
                    fault = "fits another concept better"
                elif primary(self._taxonomy.lang or "en") == "en" and not self._keeps_head(
                    labels[parent], candidate.label
                ):
                    fault = "not plainly a kind of its parent"
            fits.append(round(fit, 4))
            faults.append(fault)
        return fits, faults

    def _keeps_head(self, parent: str, label: str) -> bool:
        """In English, "green tea" is a tea, and "tea cup" is not."""
        own, above = self._keys.stems(label.split(" with ")[0]), self._keys.stems(parent.split(" of ")[0])
        return bool(own and above) and own[-1].endswith(above[-1])

    def _near(self, vectors: Vectors, others: Vectors, names: list[str], other_names: list[str]) -> list[list[int]]:
        """For each name, the others that say the same."""
        own = self._embed([as_words(concept.label) for concept in self._taxonomy.concepts[:200]])
        unrelated = float(np.percentile(own @ own.T, 10)) if len(own) > 3 else 0
        step = max(1, _CELLS_PER_STEP // len(others))
        near: list[list[int]] = [[] for _ in names]
        for start in range(0, len(names), step):
            closeness = (vectors[start : start + step] @ others.T - unrelated) / max(1 - unrelated, 1e-6)
            for row, column in np.argwhere(closeness >= _OTHER_SPELLING).tolist():
                keys = self._keys.of(names[start + row]), self._keys.of(other_names[column])
                if spelt_alike(*keys) or (closeness[row, column] >= _NEAR_REPEAT and not contrasted(*keys)):
                    near[start + row].append(column)
        return near

    def with_tidy_descriptions(self, proposals: list[Proposal]) -> list[Proposal]:
        """A synonym must be no concept's label."""
        tidy = []
        for proposal in proposals:
            synonyms = []
            for name in filter(None, map(tidied, proposal.synonyms)):
                is_new = self._keys.of(name) not in self._taken
                if is_new and (not self._wary or self._cosine(name, proposal.label) >= _SYNONYM_OF_A_SMALL_MODEL):
                    self._taken.add(self._keys.of(name))
                    synonyms.append(name)
            definition = " ".join((proposal.definition or "").split())
            usable = definition.isprintable() and 0 < len(definition) <= _LONGEST_DEFINITION
            tidy.append(replace(proposal, synonyms=tuple(synonyms), definition=definition if usable else None))
        return tidy

    def _cosine(self, first: str, second: str) -> float:
        return float(np.dot(*self._embed([first, second])))

    def _embed(self, texts: Sequence[str]) -> Vectors:
        return self._encoder.encode(texts, "query")
