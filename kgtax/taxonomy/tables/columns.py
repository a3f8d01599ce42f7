"""What each column of a taxonomy table holds, going by its name."""

import functools
import re
from typing import NamedTuple

from kgtax.formats.table_reading import column_key
from kgtax.formats.terms import DCTERMS, SKOS
from kgtax.languages import primary
from kgtax.taxonomy.skos import REJECTED_NARROWER

TEXT_PROPERTIES = {
    "label": SKOS + "prefLabel",
    "alt_labels": SKOS + "altLabel",
    "hidden_labels": SKOS + "hiddenLabel",
    "definition": SKOS + "definition",
    "scope_note": SKOS + "scopeNote",
    "rejected_narrower": REJECTED_NARROWER,
}
LINK_PROPERTIES = {
    "related": SKOS + "related",
    "replaced_by": DCTERMS + "isReplacedBy",
    **{f"{kind}_match": f"{SKOS}{kind}Match" for kind in ("exact", "close", "broad", "narrow", "related")},
}

_THING = "(concept|category|term|topic|subject|class|node|tag)"
_NAMES = {
    "parent": rf"(parent|broader)s?{_THING}?s?(id|code|uri|iri|notation|key|name|label)?s?|bt",
    "uri": rf"(\w*code|{_THING})?(uri|iri)",
    "id": rf"(unique|{_THING})?(id|identifier|key)",
    "notation": rf"{_THING}?(notation|code)",
    "label": rf"(pref(erred)?|{_THING}|display)?(label|name|term|title)|{_THING}|descriptor|heading",
    "alt_labels": r"(alt(ernative|ernate)?(label|name|term)|synonym|alias|variant)(s|es)?|used?for|uf",
    "hidden_labels": r"hidden(labels?)?",
    "definition": r"(definition|description)s?",
    "scope_note": r"(scope)?notes?|sn",
    "rejected_narrower": "rejectednarrower",
    "path": rf"(full|{_THING})?(path|hierarchy|breadcrumbs?)",
    "depth": r"level|depth",
    "deprecated": r"(is)?(deprecated|retired|obsolete)(date|on)?",
    "status": r"status",
    **{role: column_key(role) + "(terms?|concepts?)?" for role in LINK_PROPERTIES},
}
_LEVEL = re.compile(r"(?:level|lvl|tier|l|cat|category)(\d{1,3})(?:[a-z]*code|name|label|category)?")
_SUBCATEGORY = re.compile(rf"((?:sub)+){_THING}")
_IN_A_LANGUAGE = {*TEXT_PROPERTIES, "level"}


class Column(NamedTuple):
    role: str
    lang: str = ""
    level: int = 0


def recognise(name: str) -> Column | None:
    name = re.sub(r"^(skos|owl|dct|dcterms):", "", name, flags=re.IGNORECASE)
    if column := _by_name(name):
        return column
    if (lang := _language(name)) is not None and primary(lang) in _languages().values():
        return Column("label", lang)
    for gap in re.finditer(r"[\s_@:.(\[-]+", name):
        column, lang = _by_name(name[: gap.start()]), _language(name[gap.end() :].rstrip(")]"))
        if column and lang and column.role in _IN_A_LANGUAGE:
            return column._replace(lang=lang)
    return None


def recognise_all(header: list[str]) -> dict[int, Column]:
    columns = {position: column for position, name in enumerate(header) if (column := recognise(name))}
    label_columns = [position for position, column in columns.items() if column.role == "label"]
    for position in label_columns:
        key = column_key(header[position])
        if any(_SUBCATEGORY.fullmatch(column_key(name)) and column_key(name).endswith(key) for name in header):
            columns[position] = Column("level", level=1)
        elif key == "no" and sum(bool(columns[other].lang) for other in label_columns) == 1:
            del columns[position]  # A row number, not Norwegian.
    if not {"label", "level", "path"} & {column.role for column in columns.values()}:
        # Code lists call their labels descriptions.
        return {p: c._replace(role="label") if c.role == "definition" else c for p, c in columns.items()}
    return columns


def _by_name(name: str) -> Column | None:
    key = column_key(name)
    if level := _LEVEL.fullmatch(key):
        return Column("level", level=int(level[1]))
    if subcategory := _SUBCATEGORY.fullmatch(key):
        return Column("level", level=len(subcategory[1]) // 3 + 1)
    return next((Column(role) for role, pattern in _NAMES.items() if re.fullmatch(pattern, key)), None)


def _language(name: str) -> str | None:
    if name.lower() in _languages():
        return _languages()[name.lower()]
    is_tag = re.fullmatch(r"(?!id$|url$|uri$)[a-z]{2,3}([-_]([a-z]{2}|[a-z]{4}|\d{3}))*", name.lower())
    return name.lower().replace("_", "-") if is_tag else None


@functools.cache
def _languages() -> dict[str, str]:
    """Two-letter codes by the language's English name."""
    import pycld2

    renamed = {"iw": "he", "jw": "jv"}
    return {name.lower(): renamed.get(code, code) for name, code in pycld2.LANGUAGES if len(code) == 2}
