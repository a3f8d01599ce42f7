"""A document, and the IRI that annotations point at."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import quote

from kgtax import limits
from kgtax.cache import digest
from kgtax.errors import InputError
from kgtax.formats.terms import KGTAX, escaped_iri, is_valid_iri, looks_like_iri

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    labels: tuple[str, ...] = ()
    """Gold concepts, as IRIs, notations or labels. Annotation never reads them."""

    def __post_init__(self) -> None:
        # JSON and file names can carry half a surrogate pair, which no tokenizer or writer accepts.
        object.__setattr__(self, "id", _SURROGATE.sub("\ufffd", str(self.id)))
        object.__setattr__(self, "text", _SURROGATE.sub("\ufffd", self.text))

    def iri(self, base: str | None = None) -> str:
        if looks_like_iri(self.id) and is_valid_iri(own := escaped_iri(self.id)):
            return own
        if base:
            return base + quote(self.id, safe="/")
        return f"{KGTAX}document:{quote(self.id, safe='')}:{digest(self.text)[:16]}"


def check_size(text: str, source: object, line: int | None = None) -> None:
    limits.DOCUMENT_BYTES.check(len(text.encode(errors="replace")), "the document", source, line)


def is_missing(value: object) -> bool:
    return value is None or type(value).__name__ == "NAType" or (isinstance(value, float) and math.isnan(value))


Documents = str | Document | Iterable[str | Document | None]


def as_documents(documents: Documents) -> Iterator[Document]:
    """Texts become documents numbered from 1. None and NaN, as in a data frame, are empty texts."""
    # Either would give its keys as the texts.
    if hasattr(documents, "columns") or isinstance(documents, Mapping):
        raise InputError(f"the documents are a whole {type(documents).__name__}; give a column of texts, or Documents")
    for number, item in enumerate([documents] if isinstance(documents, str | Document) else documents, 1):
        if is_missing(item):
            item = ""
        if isinstance(item, str):
            item = Document(str(number), item)
        if not isinstance(item, Document):
            raise InputError(f"document {number} is a {type(item).__name__}, not a string or a Document")
        check_size(item.text, f"document {item.id}")
        yield item
