"""Running the augmenters."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from kgtax.choices import Augmenter, choose
from kgtax.errors import InputError
from kgtax.formats.reading import StrPath
from kgtax.languages import primary
from kgtax.learn.pbt_flow import words
from kgtax.learn.pbt_flow.thesauri import ppdb_synonyms, wordnet_synonyms

log = logging.getLogger(__name__)

Stage = Callable[[Sequence[str]], list[str]]
"""One new text for each that it is given."""

_WORDNET_FOLDERS = ("/usr/share/wordnet", "/usr/local/share/wordnet", "/opt/homebrew/share/wordnet")
_FOR_ENGLISH_ONLY = (Augmenter.TRANSLATION, Augmenter.WORDNET)


@dataclass(frozen=True)
class PbtFlow:
    augmenters: Sequence[str] = ()
    """Empty for all that can run."""
    ppdb: StrPath | None = None
    wordnet: StrPath | None = None
    translators: Sequence[str] = ("Helsinki-NLP/opus-mt-en-de", "Helsinki-NLP/opus-mt-de-en")
    """To German, and back. One model may do both."""
    masked_lm: str | None = None

    def stages(self, seed: int, device: str, lang: str | None) -> dict[Augmenter, Stage]:
        """In the authors' order. One that the user named is never left out silently."""
        from kgtax.learn.pbt_flow import neural

        if not 1 <= len(self.translators) <= 2:
            raise InputError("--translator takes one model, or two: to German, and back")
        if self.ppdb and not Path(self.ppdb).is_file():
            raise InputError("no such file", self.ppdb)
        named, english = [choose(Augmenter, name) for name in self.augmenters], primary(lang or "en") == "en"
        wordnet = self.wordnet or next((folder for folder in _WORDNET_FOLDERS if Path(folder).is_dir()), None)
        masked_lm = self.masked_lm or (neural.ENGLISH_MASKED_LM if english else neural.MULTILINGUAL_MASKED_LM)
        stages: dict[Augmenter, Stage] = {
            Augmenter.TRANSLATION: partial(neural.back_translated, self.translators, device),
            Augmenter.SWAP: partial(words.swapped, seed),
            Augmenter.PPDB: partial(words.replaced, seed, partial(ppdb_synonyms, self.ppdb or "")),
            Augmenter.WORDNET: partial(words.replaced, seed, partial(wordnet_synonyms, wordnet or "")),
            Augmenter.MLM: partial(neural.filled_in, seed, masked_lm, device),
        }
        obstacles = {
            **({} if self.ppdb else {Augmenter.PPDB: "it needs a PPDB file (--ppdb)"}),
            **({} if wordnet else {Augmenter.WORDNET: "it needs WordNet (Debian's wordnet-base, or --wordnet)"}),
            **({} if english else dict.fromkeys(_FOR_ENGLISH_ONLY, "it is for English texts")),
        }
        for name, obstacle in obstacles.items():
            if name in named:
                raise InputError(f"the augmenter {name} cannot run: {obstacle}")
            if not named:
                log.warning("PBT-Flow leaves out the stage %s: %s.", name, obstacle)
        return {name: stage for name, stage in stages.items() if name in named or not (named or name in obstacles)}


def flow[Labels](stages: Sequence[Stage], rows: Sequence[tuple[str, Labels]]) -> list[tuple[str, Labels]]:
    """n rows become n · 2^m. The originals come first."""
    grown = list(rows)
    for stage in stages:
        grown += zip(stage([text for text, _ in grown]), [labels for _, labels in grown], strict=True)
    return grown


def augmented[Labels](stages: Sequence[Stage], rows: Sequence[tuple[str, Labels]]) -> list[tuple[str, Labels]]:
    """The flow's rows without duplicates and empty texts."""
    grown, kept = flow(stages, rows), dict[str, Labels]()
    for text, labels in grown:
        if text.strip():
            kept.setdefault(text.strip(), labels)
    log.info("PBT-Flow made %d rows of %d; %d are distinct.", len(grown), len(rows), len(kept))
    return list(kept.items())
