"""Turning entries that are placed by a path into entries with a key and parents."""

import functools
import logging
import re
import unicodedata
from collections import Counter, defaultdict

from kgtax import limits
from kgtax.cache import digest
from kgtax.choices import Repeats
from kgtax.errors import InputError
from kgtax.formats.terms import KGTAX
from kgtax.taxonomy.labels import is_catch_all
from kgtax.taxonomy.tables.entries import Entry

log = logging.getLogger(__name__)

Path = tuple[str, ...]


def minted_iri(base: str | None, name: str, *identity: str) -> str:
    """A readable IRI that depends on nothing but the base, the name and the identity."""
    unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    slug = "-".join(re.findall(r"[a-z0-9]+", unaccented.lower()))[:60] or "c"
    return f"{base or KGTAX + 'concept:'}{slug}-{digest(name, *identity)[:10]}"


def loosely(name: str) -> str:
    """People and spreadsheets change the case of names, add a full stop or .0, and drop leading zeros."""
    folded = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")
    return re.sub(r"^0*(\d+?)(\.0+)?$", r"\1", folded)


def resolve_paths(entries: list[Entry], base: str | None, repeats: Repeats, source: str) -> list[Entry]:
    """The entries, and one more for each concept that appears only inside a path."""
    placed = [entry for entry in entries if entry.path]
    for entry in placed:
        limits.DEPTH.check(len(entry.path), "the depth of this path", source, entry.line)
    _extend_shared_paths(placed)
    _unify_spellings(placed, source)
    by_path: dict[Path, list[Entry]] = defaultdict(list)
    for entry in placed:
        by_path[entry.path].append(entry)
    implied = []
    for entry in placed:
        for length in range(len(entry.path) - 1, 0, -1):
            if (path := entry.path[:length]) in by_path:
                break
            labels = {lang: names[:length] for lang, names in entry.path_labels.items()}
            implied.append(Entry(entry.line, path=path, path_labels=labels))
            by_path[path].append(implied[-1])
    merge = _merges_repeats(by_path, repeats, source)
    for path, same in by_path.items():
        key = next((entry.key for entry in same if entry.key), "")
        for entry in same:
            _label_from_path(entry)
            if not entry.key and key:
                entry.uri = next((other.uri for other in same if other.uri), "")
                entry.id = "" if entry.uri else key
            elif not entry.key:
                shared = merge and not is_catch_all(path[-1])
                entry.uri = minted_iri(base, path[-1], *(() if shared else path[:-1]))
    for entry in placed + implied:
        if len(entry.path) > 1:
            parents = {parent.key: parent.line for parent in by_path[entry.path[:-1]]}
            if len(parents) > 1:
                lines = " and ".join(map(str, list(parents.values())[:2]))
                raise InputError(f"its parent is unclear: lines {lines} have the same path", source, entry.line)
            entry.links.setdefault("parent", []).extend(parents)
    return entries + implied


def _extend_shared_paths(entries: list[Entry]) -> None:
    """Where rows with different labels share a path, the path leads to their parent."""
    ends_with_itself = (entry.path[-1] in (entry.label, entry.key) for entry in entries if entry.label)
    labels: dict[Path, set[str]] = defaultdict(set)
    for entry in entries:
        labels[entry.path].add(entry.label)
    # Otherwise the path may be written in codes, which are single words with digits.
    in_words = not all(re.fullmatch(r"\S*\d\S*|[A-Z]{1,3}", entry.path[-1]) for entry in entries)
    if not any(ends_with_itself) and (in_words or any(len(found) > 1 for found in labels.values())):
        for entry in entries:
            entry.path += (entry.label,) if entry.label else ()


def _unify_spellings(entries: list[Entry], source: str) -> None:
    """In the same place, "food" and "Food" are one concept, which gets the commoner spelling."""
    spellings: dict[Path, Counter[str]] = defaultdict(Counter)
    spelt = functools.cache(loosely)
    for entry in entries:
        place = tuple(map(spelt, entry.path))
        for length, name in enumerate(entry.path, 1):
            spellings[place[:length]][name] += 1
    # Rows with ids of their own say that the concepts differ, as with "CO" and "Co".
    owners: dict[Path, set[str]] = defaultdict(set)
    for entry in filter(lambda entry: entry.key, entries):
        owners[tuple(map(spelt, entry.path))].add(entry.key)
    usual = {
        place: min(names, key=lambda name: (-names[name], name))
        for place, names in spellings.items()
        if len(names) > 1 and len(owners[place]) < 2
    }
    for entry in entries if usual else ():
        place = tuple(map(spelt, entry.path))
        path = tuple(usual.get(place[:length], name) for length, name in enumerate(entry.path, 1))
        if path != entry.path:
            log.warning("%s, line %d: reading %r as %r.", source, entry.line, " > ".join(entry.path), " > ".join(path))
            entry.path_labels = {lang: path if old == entry.path else old for lang, old in entry.path_labels.items()}
            entry.path = path


def _label_from_path(entry: Entry) -> None:
    if entry.label or entry.path[-1] == entry.uri:
        return
    for lang, names in (entry.path_labels or {"": entry.path}).items():
        if len(names) == len(entry.path) and names[-1]:
            entry.texts["label", lang] = [names[-1]]


def _merges_repeats(by_path: dict[Path, list[Entry]], repeats: Repeats, source: str) -> bool:
    """Whether a name that ends several paths is one concept with several parents.

    A table exported from a polyhierarchy repeats each such name with its whole subtree, at various depths.
    A catalogue that has Shoes under both Men and Women repeats subtrees too, but at one depth.
    """
    if repeats != Repeats.AUTO:
        return repeats == Repeats.MERGE
    children: dict[Path, set[str]] = defaultdict(set)
    places: dict[str, list[Path]] = defaultdict(list)
    for path, same in by_path.items():
        children[path[:-1]].add(path[-1])
        if not same[0].key and not is_catch_all(path[-1]):
            places[path[-1]].append(path)
    repeated = [paths for paths in places.values() if len(paths) > 1]
    if not repeated:
        return False
    merge = all(children[path] == children[paths[0]] for paths in repeated for path in paths) and any(
        children[paths[0]] and len(set(map(len, paths))) > 1 for paths in repeated
    )
    reading = "one concept with several parents" if merge else "a separate concept in each place"
    other = Repeats.SEPARATE if merge else Repeats.MERGE
    log.info("%s: each of %d repeated names is %s (or use --repeats %s).", source, len(repeated), reading, other)
    return merge
