"""Which fields of a record, or columns of a row, make a document."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass

from kgtax.documents.document import Document, check_size, is_missing
from kgtax.errors import InputError
from kgtax.formats.table_reading import column_key

_IDS = ("id", "documentid", "docid", "uri", "iri", "url", "identifier", "recordid", "key", "doi")
_TITLES = ("title", "headline")
_BODIES = ("text", "fulltext", "content", "body", "abstract", "summary", "description", "document", "review")
_LABELS = ("labels", "subjecturis", "subjects", "label", "concepts", "subject", "categories", "category")
_IRI_LIST = re.compile(r"(<?[a-z][a-z0-9+.-]*:[^\s|;]+\s*)+")


@dataclass(frozen=True)
class Fields:
    """The names that the user gave; the usual ones are tried for the others."""

    text: tuple[str, ...] = ()
    id: str | None = None
    labels: str | None = None

    def is_known(self, name: str) -> bool:
        given = (*self.text, self.id or "", self.labels or "")
        key = column_key(name)
        return bool(key) and key in (*_IDS, *_TITLES, *_BODIES, *_LABELS, *map(column_key, given))

    def document(self, record: Mapping[str, object], default_id: str, source: str, line: int) -> Document:
        chosen = self.among(tuple(record), source, line)
        parts = [part for name in chosen.text for part in _strings(record[name], name, source, line)]
        text = "\n".join(filter(str.strip, parts))
        check_size(text, source, line)
        ids = _strings(record[chosen.id], chosen.id, source, line) if chosen.id else []
        labels = parse_labels(record[chosen.labels]) if chosen.labels else ()
        return Document(next(filter(None, map(str.strip, ids)), default_id), text, labels)

    def among(self, names: tuple[str, ...], source: str, line: int) -> Fields:
        """The fields to read, out of the names that a record has."""
        try:
            return _among(self, names)
        except InputError as error:
            raise InputError(f"{error.cause}; it has {', '.join(map(repr, names)) or 'none'}", source, line) from None


@functools.lru_cache(maxsize=64)
def _among(given: Fields, names: tuple[str, ...]) -> Fields:
    by_key = {column_key(name): name for name in reversed(names)}

    def pick(named: str | None, usual: tuple[str, ...]) -> str | None:
        if named and named not in names and column_key(named) not in by_key:
            raise InputError(f"there is no field or column {named!r}")
        if named:
            return named if named in names else by_key[column_key(named)]
        return next((by_key[key] for key in usual if key in by_key), None)

    # Beside a field that holds the whole text, an abstract would only repeat it.
    bodies = [pick(None, ("text",))] if "text" in by_key else [by_key.get(key) for key in _BODIES]
    text = [pick(name, ()) for name in given.text] or [pick(None, _TITLES), *bodies]
    if not any(text):
        raise InputError("no field or column is named text, title or abstract (name one with --text-column)")
    return Fields(tuple(filter(None, text)), pick(given.id, _IDS), pick(given.labels, _LABELS))


def _strings(value: object, name: str, source: str, line: int) -> list[str]:
    values = value if isinstance(value, list) else [value]
    if any(isinstance(item, dict | list | bool) for item in values):
        raise InputError(f"{name!r} must be text, but it is {str(value)[:40]}", source, line)
    # A column that was saved without its type holds bytes, and a data frame marks what is missing with NaN.
    return [
        item.decode(errors="replace") if isinstance(item, bytes) else str(item)
        for item in values
        if not is_missing(item)
    ]


def parse_labels(value: object) -> tuple[str, ...]:
    """From a list, Annif's subject objects, IRIs between spaces, or names between | or ;."""
    if isinstance(value, str):
        names = value.split() if _IRI_LIST.fullmatch(value.strip()) else re.split(r"[|;]", value)
    else:
        items = value if isinstance(value, list) else [value]
        plain = ((item.get("uri") or item.get("label")) if isinstance(item, dict) else item for item in items)
        names = [str(item) for item in plain if item is not None]
    trimmed = (re.sub(r"^<(\S+)>$", r"\1", name.strip()) for name in names)
    return tuple(dict.fromkeys(filter(None, trimmed)))
