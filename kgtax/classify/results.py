"""What annotation gives back."""

from dataclasses import asdict, dataclass, field
from typing import Any

from kgtax.documents.document import Document


@dataclass(frozen=True)
class Run:
    """All that a score depends on, besides the document."""

    method: str
    encoder: str
    encoder_revision: str
    speed: str
    taxonomy: str
    taxonomy_fingerprint: str
    schemes: tuple[str, ...]
    lang: str | None
    settings: str
    """A hash of the method's own parameters, such as a model's fitted numbers."""
    level: int | None = None
    reranker: str | None = None


@dataclass(frozen=True)
class Evidence:
    passage: str
    start: int
    end: int
    """The passage is text[start:end]."""
    label: str
    via: str
    """What `label` is to the concept: its label, a synonym, or a narrower concept."""
    match: str
    """'words' if the passage contains the label; 'meaning' if it is only close to it."""


@dataclass(frozen=True)
class Suggestion:
    uri: str
    notation: str | None
    label: str
    score: float
    ancestors: tuple[str, ...] = field(repr=False)
    """The labels above the concept, from the top."""
    run: Run = field(repr=False)
    evidence: Evidence | None = field(default=None, repr=False)

    def as_dict(self, *, name_taxonomy: bool = False) -> dict[str, Any]:
        fields = {"uri": self.uri, "notation": self.notation, "label": self.label, "score": self.score}
        taxonomy = {"taxonomy": self.run.taxonomy} if name_taxonomy else {}
        return fields | taxonomy | ({"evidence": asdict(self.evidence)} if self.evidence else {})


@dataclass(frozen=True)
class Result:
    document: Document = field(repr=False)
    concepts: tuple[Suggestion, ...]
    """Best first."""
    paths: tuple[tuple[Suggestion, ...], ...] = field(repr=False)
    """One for each taxonomy, from the top."""
    thresholded: bool = field(default=False, repr=False)
    """Whether the concepts passed a threshold that the user chose."""

    @property
    def id(self) -> str:
        return self.document.id

    @property
    def path(self) -> tuple[Suggestion, ...]:
        return self.paths[0]

    def as_dict(self) -> dict[str, Any]:
        """The row of the JSON Lines output."""
        several = len(self.paths) > 1
        first, *others = ([step.as_dict(name_taxonomy=several) for step in path] for path in self.paths)
        concepts = [suggestion.as_dict(name_taxonomy=several) for suggestion in self.concepts]
        return {"id": self.id, "path": first, "concepts": concepts} | ({"also_paths": others} if several else {})
