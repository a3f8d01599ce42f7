"""What the user asks of the language model."""

from dataclasses import dataclass

from kgtax.choices import Formality, Verbosity, choose
from kgtax.errors import InputError

_MOST_CHILDREN = 50


@dataclass(frozen=True)
class Brief:
    min_children: int = 3
    max_children: int = 10
    formality: str = Formality.NEUTRAL
    verbosity: str = Verbosity.NORMAL
    domain: str | None = None
    definitions: bool = False
    synonyms: bool = False

    def __post_init__(self) -> None:
        choose(Formality, self.formality)
        choose(Verbosity, self.verbosity)
        if not 1 <= self.min_children <= self.max_children <= _MOST_CHILDREN:
            raise InputError(f"--min-children and --max-children must be in that order, from 1 to {_MOST_CHILDREN}")

    @classmethod
    def children(cls, least: int | None, most: int | None) -> tuple[int, int]:
        """A bound that the user left out gives way to the one that they gave."""
        if most is None:
            most = max(cls.max_children, least or 0)
        return min(cls.min_children, most) if least is None else least, most
