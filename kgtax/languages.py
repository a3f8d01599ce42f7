"""Language tags, and guessing the language of a text."""

import re
from collections.abc import Iterable

LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*")
_SAMPLE_LENGTH = 20_000


def primary(tag: str) -> str:
    return tag.partition("-")[0].lower()


def standard_case(tag: str) -> str:
    """The case that BCP 47, section 2.1.1, recommends: en-GB, zh-Hans, de-x-ab."""
    first, *rest = tag.lower().split("-")
    parts, after_singleton = [first], len(first) == 1
    for part in rest:
        after_singleton = after_singleton or len(part) == 1
        if not after_singleton and len(part) == 2:
            part = part.upper()
        elif not after_singleton and len(part) == 4:
            part = part.capitalize()
        parts.append(part)
    return "-".join(parts)


def language_name(tag: str) -> str:
    """The language's English name, or the tag if that is unknown."""
    import pycld2

    names: dict[str, str] = {code: name.replace("_", " ").title() for name, code in reversed(pycld2.LANGUAGES)}
    return names.get({"he": "iw", "nb": "no"}.get(primary(tag), primary(tag)), tag)


def language_shares(texts: Iterable[str]) -> dict[str, float]:
    """The main languages of the texts, each with its share of them. It is empty if that is unclear."""
    import pycld2

    sample = " . ".join(text[:1000] for text in texts)[:_SAMPLE_LENGTH]
    # CLD2 raises on control characters.
    printable = sample if sample.isprintable() else "".join(char if char.isprintable() else " " for char in sample)
    reliable, _, found = pycld2.detect(printable, isPlainText=True)
    return {primary(code): percent / 100 for _, code, percent, _ in found if reliable and code != "un"}


def guess_language(texts: Iterable[str]) -> str | None:
    """The language that most of the texts are in, or None if that is unclear."""
    # Latin is what species names in any vocabulary look like.
    return next((code for code, share in language_shares(texts).items() if share > 0.5 and code != "la"), None)
