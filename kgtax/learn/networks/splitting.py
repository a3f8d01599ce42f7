"""The rows that a network trains on, and those that only tell it when to stop."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kgtax.errors import InputError
from kgtax.evaluation.gold import Gold
from kgtax.learn.examples import Examples

Row = tuple[str, Gold]

_VALIDATION_SHARE, _FEWEST = 0.2, 5
_FEWEST_CONCEPTS_OF_THE_PAPER = 4


@dataclass(frozen=True)
class Split:
    training: list[Row]
    validation: list[Row]
    unlabelled: list[str]


def split(
    examples: Examples,
    validation: Examples | None,
    seed: int,
    augment: Callable[[Sequence[Row]], list[Row]] | None = None,
    unlabel_sparse: bool = False,
) -> Split:
    """Only training rows are augmented, and no validation text is among the results."""
    rows = list(zip(examples.texts, examples.gold, strict=True))
    if len(rows) < _FEWEST:
        raise InputError(f"a network needs at least {_FEWEST} labelled documents, and there are {len(rows)}")
    if validation is None:
        held = random.Random(seed).sample(rows, round(_VALIDATION_SHARE * len(rows)))
    else:
        held = list(zip(validation.texts, validation.gold, strict=True))
    if not held:
        raise InputError("--validation has no labelled documents")
    kept_apart = {text for text, _ in held}
    training = [row for row in rows if row[0] not in kept_apart]
    if not training:
        raise InputError("every labelled document is also in --validation")
    training = [row for row in augment(training) if row[0] not in kept_apart] if augment else training
    unlabelled = [text for text in examples.unlabelled if text not in kept_apart]
    if unlabel_sparse:
        originals = set(examples.texts)
        sparse = {
            text for text, gold in training if len(gold) < _FEWEST_CONCEPTS_OF_THE_PAPER and text not in originals
        }
        unlabelled += [text for text, _ in training if text in sparse]
        training = [row for row in training if row[0] not in sparse]
    return Split(training, held, unlabelled)
