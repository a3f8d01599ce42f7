"""Choosing the language of a vocabulary's labels, and the texts that are in it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from kgtax.errors import InputError
from kgtax.languages import LANGUAGE_TAG, guess_language, primary, standard_case
from kgtax.taxonomy.statements import Text

# A language that is wished for is taken if it labels nearly as many concepts as the fullest one.
_ENOUGH_COVERAGE = 0.9
_LABELS_SAMPLED = 600


def checked_tag(tag: str, option: str) -> str:
    tag = tag.replace("_", "-")
    if not LANGUAGE_TAG.fullmatch(tag):
        raise InputError(f"{option} takes a language tag such as en, fi or pt-BR, not {tag!r}")
    return standard_case(tag)


def choose_language(labels: Sequence[list[Text]], demanded: str | None, wished: str | None, source: str) -> str | None:
    """`labels` has each concept's. The result is None if they are untagged and defy guessing."""
    tag_sets = Counter(frozenset(tag for tag, _ in texts) for texts in labels)
    coverage: Counter[str] = Counter()
    for tags, count in tag_sets.items():
        coverage.update(dict.fromkeys(map(primary, tags), count))
    untagged = coverage.pop("", 0)
    if demanded:
        if primary(demanded) not in coverage and coverage and not untagged:
            cause = f"has no labels in {demanded!r}; choose --lang from {', '.join(sorted(coverage))}"
            raise InputError(f"{cause}, or use --doc-lang for the documents' language", source)
        return demanded
    fullest = max(sorted(coverage), key=coverage.__getitem__, default=None)
    if fullest is None or untagged > coverage[fullest]:
        plain = [text for texts in labels for tag, text in texts if not tag]
        return guess_language(plain[:: len(plain) // _LABELS_SAMPLED + 1])
    for candidate in (wished, "en"):
        if candidate and coverage[primary(candidate)] >= _ENOUGH_COVERAGE * coverage[fullest]:
            return candidate
    return fullest


class LanguagePreference:
    """Ranks tags: the language itself, its plain form, its other regions, no tag, English, the rest."""

    def __init__(self, lang: str | None) -> None:
        self._lang = (lang or "").lower()
        self._ranks: dict[str, int] = {}

    def _rank(self, tag: str) -> int:
        if tag not in self._ranks:
            language = primary(self._lang)
            tests = [tag == self._lang, tag == language, primary(tag) == language, not tag, primary(tag) == "en"]
            self._ranks[tag] = [*tests, True].index(True)
        return self._ranks[tag]

    def ordered(self, texts: Iterable[Text]) -> list[str]:
        """Every text, in any language, best first."""
        return [" ".join(text.split()) for _, text in sorted(texts, key=lambda t: (self._rank(t[0]), t))]

    def within(self, texts: list[Text] | None) -> tuple[str, ...]:
        """The texts that are in the language or have no tag, best first."""
        if not texts:
            return ()
        return tuple(dict.fromkeys(self.ordered([text for text in texts if self._rank(text[0]) <= 3])))
