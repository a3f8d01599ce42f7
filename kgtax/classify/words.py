"""Words, their stems and their letter groups, in the vocabulary's language."""

import functools
import threading
import unicodedata

import regex
import Stemmer

from kgtax.languages import primary

# Scripts written without spaces are matched a character at a time.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
WORD = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+", regex.V1)

_GRAM_LENGTH = 4
_LONGEST_WORD = 60


def folded(word: str) -> str:
    return unicodedata.normalize("NFKC", word[:_LONGEST_WORD]).casefold()


def letter_groups(word: str) -> list[str]:
    """Overlapping groups of letters. They find a word inside a compound, or with an ending no stemmer knows."""
    padded = f" {folded(word)} "
    return [padded[start : start + _GRAM_LENGTH] for start in range(max(1, len(padded) - _GRAM_LENGTH + 1))]


class Stems:
    """Snowball stems, or case-folded words for a language that Snowball lacks."""

    def __init__(self, lang: str | None) -> None:
        code = primary(lang or "en")
        try:
            self._stemmer = Stemmer.Stemmer({"nb": "no", "nn": "no"}.get(code, code))
        except KeyError:
            self._stemmer = None
        self._lock = threading.Lock()
        self.of = functools.lru_cache(maxsize=2**16)(self._stem)

    @classmethod
    @functools.cache
    def shared(cls, lang: str | None) -> Stems:
        return cls(lang)

    def _stem(self, word: str) -> str:
        with self._lock:
            return str(self._stemmer.stemWord(folded(word))) if self._stemmer else folded(word)
