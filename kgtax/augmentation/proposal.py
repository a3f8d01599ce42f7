"""A narrower concept that a model suggested."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Proposal:
    parent: int
    """A number in the taxonomy's deepened hierarchy."""
    label: str
    definition: str | None = None
    synonyms: tuple[str, ...] = ()
    rank: int = 0
    """Its place among the model's suggestions for that parent."""
    prompt_hash: str = ""
    time: str = ""
    support: int | None = None
    """How many of the user's documents support it; None if they gave none."""
    examples: tuple[str, ...] = ()
