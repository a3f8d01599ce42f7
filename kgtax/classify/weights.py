"""The default method's settings: one set for every vocabulary and corpus. docs/methods.md has the formulas."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    # Parts of a concept's vector.
    about: float = 0.75
    path: float = 0.75
    qualified: float = 0.75
    synonyms: float = 1.0
    definition: float = 1.5
    scope_note: float = 0.5
    proposals: float = 0.5
    children: float = 0.7
    parents: float = 0.15

    # Parts of a document's vector, beside the whole text at 1.
    first_passage: float = 0.5
    lead: float = 0.4
    # In a text of one passage, embedding the lead again costs time and gains nothing.
    short_lead: float = 0.0

    # Terms added to the similarity, in standard deviations of the cosine between unrelated things.
    mentions: float = 0.6
    phrase: float = 0.4
    coverage: float = 1.6
    lead_coverage: float = 0.5
    proposed_words: float = 0.4
    parent_words: float = 0.2
    grouping: float = 3.0

    # From evidence to probability.
    sharpness: float = 1.5
    ceiling: float = 0.92
    thesaurus_power: float = 0.65
