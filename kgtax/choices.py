"""The named choices of options. This module is light, so that --help can import it."""

from enum import StrEnum

from kgtax.errors import InputError


class Method(StrEnum):
    DEFAULT = "default"
    PRIOR = "prior"
    UP = "up"


class TrainingMethod(StrEnum):
    DEFAULT = "default"
    BERT = "bert"
    GAN_BERT = "gan-bert"


class Augmenter(StrEnum):
    TRANSLATION = "translation"
    SWAP = "swap"
    PPDB = "ppdb"
    WORDNET = "wordnet"
    MLM = "mlm"


class Speed(StrEnum):
    EXACT = "exact"
    BALANCED = "balanced"
    FAST = "fast"


class OnError(StrEnum):
    STOP = "stop"
    SKIP = "skip"


class Repeats(StrEnum):
    AUTO = "auto"
    MERGE = "merge"
    SEPARATE = "separate"


class Engine(StrEnum):
    SHIFTY = "shifty"
    PYSHACL = "pyshacl"


class Layout(StrEnum):
    PARENTS = "parents"
    LEVELS = "levels"
    ANNIF = "annif"


class Formality(StrEnum):
    INFORMAL = "informal"
    NEUTRAL = "neutral"
    FORMAL = "formal"


class Verbosity(StrEnum):
    TERSE = "terse"
    NORMAL = "normal"
    VERBOSE = "verbose"


def choose[Choice: StrEnum](kind: type[Choice], value: str) -> Choice:
    try:
        return kind(value)
    except ValueError:
        raise InputError(f"{value!r} is not one of {', '.join(kind)}") from None
