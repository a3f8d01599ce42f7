"""Synonyms from PPDB and from WordNet, in their published file formats."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from kgtax import limits
from kgtax.errors import InputError
from kgtax.formats.reading import StrPath, sources_in

_NOT_PARAPHRASES = ("Exclusion", "Independent", "OtherRelated")
_MOST_PARAPHRASES = 10
# WordNet lists a word's commonest senses first; the rare ones would change the meaning.
_SENSES = 2


def _lines(path: StrPath) -> Iterator[tuple[int, str]]:
    for source in sources_in(path):
        yield from enumerate(source.checked_lines(limits.DOCUMENT_BYTES, "this line", in_total=False), 1)


def ppdb_synonyms(path: StrPath, words: set[str]) -> dict[str, list[str]]:
    """A line is: LHS ||| phrase ||| paraphrase ||| features ||| alignment [||| entailment]. The best come first."""
    synonyms: dict[str, list[str]] = defaultdict(list)
    for number, line in _lines(path):
        fields = [field.strip() for field in line.split("|||")]
        if len(fields) < 3 and line.strip():
            raise InputError("this is not a PPDB line, whose fields have ||| between them", path, number)
        if line.strip() and (word := fields[1].lower()) in words and fields[-1] not in _NOT_PARAPHRASES:
            is_new = fields[2].lower() not in ("", word, *synonyms[word]) and "[" not in fields[2]
            if is_new and len(synonyms[word]) < _MOST_PARAPHRASES:
                synonyms[word].append(fields[2])
    return {word: found for word, found in synonyms.items() if found}


def wordnet_synonyms(folder: StrPath, words: set[str]) -> dict[str, list[str]]:
    """From the database files that wndb(5) describes. A word takes its part of speech with the most tagged senses."""
    best: dict[str, tuple[int, str, list[str]]] = {}
    parts = ("noun", "verb", "adj", "adv")
    synsets = {}
    try:
        for part in parts:
            for _, line in _lines(Path(folder, f"index.{part}")):
                if (word := line.partition(" ")[0]) in words:
                    fields = line.split()
                    tagged, *offsets = fields[-int(fields[2]) - 1 :]
                    if word not in best or int(tagged) > best[word][0]:
                        best[word] = int(tagged), part, offsets[:_SENSES]
        wanted = {(part, offset) for _, part, offsets in best.values() for offset in offsets}
        for part in parts:
            for _, line in _lines(Path(folder, f"data.{part}")):
                if (part, line[:8]) in wanted:
                    fields = line.split()
                    lemmas = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
                    synsets[part, line[:8]] = [lemma.partition("(")[0].replace("_", " ") for lemma in lemmas]
        synonyms = {
            word: sorted({lemma for offset in offsets for lemma in synsets[part, offset] if lemma.lower() != word})
            for word, (_, part, offsets) in best.items()
        }
    except ValueError, LookupError:
        raise InputError("these are not WordNet's database files, or they are damaged", folder) from None
    return {word: found for word, found in synonyms.items() if found}
