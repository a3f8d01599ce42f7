"""The augmenters that swap words, or replace them from a thesaurus."""

import random
from collections.abc import Callable, Mapping, Sequence

import regex

Thesaurus = Callable[[set[str]], Mapping[str, Sequence[str]]]
"""The synonyms of those lower-case words that have any."""

_WORD = regex.compile(r"(\p{L}[\p{L}\p{M}]*)")
_MOST_CHANGED, _SHORTEST = 10, 4


class Editable:
    """A text whose words are at the odd places of `pieces`. Its chance depends on no other text."""

    def __init__(self, text: str, seed: int, purpose: str) -> None:
        self.pieces: list[str] = _WORD.split(text)
        self.chance = random.Random(f"{seed} {purpose} {text}")

    def choose(self, suits: Callable[[str], bool] = lambda word: len(word) >= _SHORTEST) -> list[int]:
        """The places of k words: 1 to 10, but at most a third, or nothing would be left of a title."""
        words = range(1, len(self.pieces), 2)
        places = [place for place in words if suits(self.pieces[place])]
        k = self.chance.randint(1, max(1, min(_MOST_CHANGED, len(words) // 3)))
        return sorted(self.chance.sample(places, min(k, len(places))))

    def replace(self, place: int, word: str) -> None:
        self.pieces[place] = word[:1].upper() + word[1:] if self.pieces[place].istitle() else word

    def __str__(self) -> str:
        return "".join(self.pieces)


def swapped(seed: int, texts: Sequence[str]) -> list[str]:
    edited = [Editable(text, seed, "swap") for text in texts]
    for text in edited:
        pieces = text.pieces
        for place in text.choose(bool) if len(pieces) > 3 else ():
            other = place + 2 if place + 2 < len(pieces) else place - 2
            pieces[place], pieces[other] = pieces[other], pieces[place]
    return list(map(str, edited))


def replaced(seed: int, thesaurus: Thesaurus, texts: Sequence[str]) -> list[str]:
    edited = [Editable(text, seed, "synonyms") for text in texts]
    synonyms = thesaurus({word.lower() for text in edited for word in text.pieces[1::2] if len(word) >= _SHORTEST})
    for text in edited:
        for place in text.choose(lambda word: word.lower() in synonyms):
            text.replace(place, text.chance.choice(synonyms[text.pieces[place].lower()]))
    return list(map(str, edited))
