"""Tidying the names that a model writes, and telling when two are the same."""

import re
from itertools import permutations

from kgtax.classify.words import WORD, Stems
from kgtax.taxonomy.labels import as_words

Key = frozenset[str]

_LONGEST, _MOST_WORDS = 80, 8
_DECORATION = re.compile(r"^(?:[-*•]+|\d+[.)])\s+|^[\"'`*“”]+|[\"`*“”.,;:]+$")
_MARKUP = re.compile(r"[<>{}\[\]|\\\ufffd]|://|^[=+@-]")
_JOINING = "a an the of and or for in on to with s"
_EMPTY = (
    "type kind form sort variety category class subclass subcategory subtype general generic various other misc "
    "miscellaneous common basic standard regular specific related all topic subject item product thing example"
)


def tidied(name: str, like: str = "") -> str | None:
    """The name with a capital if `like` has one, or None if it is not a name."""
    name = " ".join(name.split())
    for _ in range(2):
        name = _DECORATION.sub("", name).strip()
    if not name.isprintable() or _MARKUP.search(name) or not any(map(str.isalpha, name)):
        return None
    if len(name) > _LONGEST or len(name.split()) > _MOST_WORDS:
        return None
    return name[0].upper() + name[1:] if like[:1].isupper() and name.split()[0].islower() else name


def spelt_alike(first: Key, second: Key) -> bool:
    """Whether they differ by one more letter inside one word, as color and colour do."""
    if len(first - second) != 1 or len(second - first) != 1:
        return False
    short, long = sorted(first ^ second, key=len)
    return len(short) > 2 and long.isalpha() and any(long[:n] + long[n + 1 :] == short for n in range(1, len(long)))


def contrasted(first: Key, second: Key) -> bool:
    """Whether they differ in what encoders hardly see: a number, a letter, or a prefix such as un-."""
    marks = any(len(stem) < 3 or not stem.isalpha() for stem in first ^ second)
    return marks or any(one.endswith(other) for one, other in permutations(first ^ second, 2))


class Keys:
    """A name's key is its stems, so that order, case, endings and joining words make no difference."""

    def __init__(self, lang: str | None) -> None:
        self._stems = Stems(lang)
        self._joining = frozenset(map(self._stems.of, _JOINING.split()))
        self.empty = frozenset(map(self._stems.of, _EMPTY.split()))
        """Words that make nothing narrower."""

    def stems(self, text: str) -> list[str]:
        return [self._stems.of(word) for word in WORD.findall(text)]

    def of(self, name: str) -> Key:
        words = WORD.findall(as_words(name))
        # The A of "Vitamin A" is not an article.
        key = {self._stems.of(w) for w in words if self._stems.of(w) not in self._joining or w in ("A", "S")}
        return frozenset(key or [name.casefold()])
