"""How a network is trained. The defaults are the paper's, where it states them."""

from dataclasses import dataclass

from kgtax.errors import InputError

DEFAULT_ENCODER, MULTILINGUAL_ENCODER = "google-bert/bert-base-uncased", "google-bert/bert-base-multilingual-cased"


@dataclass(frozen=True)
class Schedule:
    epochs: int = 100
    patience: int = 5
    batch_size: int = 16
    learning_rate: float = 5e-5
    max_tokens: int = 256

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not value > (7 if name == "max_tokens" else 0):
                raise InputError(f"--{name.replace('_', '-')} is too small: {value}")
