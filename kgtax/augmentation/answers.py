"""The JSON that a server is asked for, and reading whatever it sends instead."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from kgtax.augmentation.brief import Brief
from kgtax.llm.parsing import json_values, without_thinking
from kgtax.taxonomy.labels import as_words

Entry = dict[str, Any]
"""A child's label, and its definition and synonyms if it has them."""

_NAME_KEYS = ("class", "label", "name", "parent", "leaf", "concept", "term", "category", "title")
_NOT_CHILDREN = ("synonyms", "alt_labels")
_BULLET = re.compile(r"(\s*)(?:[-*•+]|\d+[.)])\s+(.*)")
_DEEPEST = 6


def schema(leaves: Sequence[str], brief: Brief) -> dict[str, Any]:
    def record(fields: dict[str, Any]) -> dict[str, Any]:
        return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}

    child: dict[str, Any] = {"type": "string"}
    extras = ({"definition": child} if brief.definitions else {}) | (
        {"synonyms": {"type": "array", "items": child, "maxItems": 3}} if brief.synonyms else {}
    )
    children = {"type": "array", "items": record({"label": child} | extras) if extras else child}
    return record(dict.fromkeys(leaves, children | {"maxItems": brief.max_children}))


def read_answer(text: str, leaves: Sequence[str]) -> dict[str, list[Entry]]:
    """The children of each leaf that the text answers for. It is empty if the text is no answer."""
    names = {_loosely(leaf): leaf for leaf in leaves}
    for value in json_values(text):
        found = {names[_loosely(name)]: _entries(below) for name, below in _pairs(value, names, _DEEPEST)}
        if not found and len(leaves) == 1 and isinstance(value, list) and (entries := _entries(value)):
            found = {leaves[0]: entries}
        if found:
            return found
    return _read_lists(without_thinking(text), names)


def _loosely(name: str) -> str:
    return re.sub(r"[\W_]+", "", as_words(name).casefold())


def _name_of(record: dict[str, Any]) -> str | None:
    return next((record[key] for key in _NAME_KEYS if isinstance(record.get(key), str)), None)


def _pairs(value: Any, names: dict[str, str], depth: int) -> Iterator[tuple[str, Any]]:
    """Leaves as keys, or as records with a name and a list, however they are wrapped."""
    if isinstance(value, dict):
        lists = [item for key, item in value.items() if isinstance(item, list) and key not in _NOT_CHILDREN]
        if (name := _name_of(value)) and _loosely(name) in names and lists:
            yield name, lists[0]
            return
        for key, item in value.items():
            # A parent can have the name of one of its leaves.
            inner = list(_pairs(item, names, depth - 1)) if depth else []
            yield from [(key, item)] if _loosely(key) in names and not (inner and isinstance(item, dict)) else inner
    elif isinstance(value, list) and depth:
        for item in value:
            yield from _pairs(item, names, depth - 1)


def _entries(below: Any) -> list[Entry]:
    if isinstance(below, str):
        below = below.split(",")
    if isinstance(below, dict):
        below = next((item for item in below.values() if isinstance(item, list) and item), list(below))
    entries = []
    for item in below if isinstance(below, list) else ():
        record = item if isinstance(item, dict) else {"label": item}
        if label := _name_of(record):
            definition, synonyms = record.get("definition"), record.get("synonyms")
            entries.append(
                {
                    "label": label,
                    "definition": definition if isinstance(definition, str) else None,
                    "synonyms": tuple(s for s in synonyms if isinstance(s, str)) if isinstance(synonyms, list) else (),
                }
            )
    return entries


def _read_lists(text: str, names: dict[str, str]) -> dict[str, list[Entry]]:
    """Prose of the forms "Leaf: a, b" and a heading with bullets below it."""
    found: dict[str, list[Entry]] = {}
    leaf, indent = None, -1
    for line in filter(str.strip, text.splitlines()):
        bullet = _BULLET.fullmatch(line)
        heading, _, rest = (bullet[2] if bullet else line).partition(":")
        if _loosely(heading) in names and not (leaf and bullet and len(bullet[1]) > indent):
            leaf, indent = names[_loosely(heading)], len(bullet[1]) if bullet else -1
            found[leaf] = _entries(rest.strip("* "))
        elif leaf and bullet and len(bullet[1]) > indent:
            found[leaf] += _entries([heading])
        else:
            leaf = None
    return {leaf: entries for leaf, entries in found.items() if entries}
