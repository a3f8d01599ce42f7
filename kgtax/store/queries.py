"""Running a SPARQL query: read-only, within limits, and without any outgoing request."""

import functools
import random
import re
import string
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import pyoxigraph
from pyoxigraph import Literal, NamedNode, QueryResultsFormat, QueryTriples, RdfFormat

from kgtax import limits
from kgtax.errors import InputError, first_line
from kgtax.formats.terms import KGTAX, PREFIXES

CLASSIFY, SCORE = NamedNode(KGTAX + "classify"), NamedNode(KGTAX + "score")
Classify = Callable[[str, str | None], list[tuple[str, float]]]
"""From a text and a project to concepts and scores, best first."""


def uses_keyword(query: str, keyword: str) -> bool:
    """Whether the query stops parsing once the word is spelt otherwise everywhere.

    In an IRI, a string or a name any spelling will do, so Oxigraph's own parser tells where it is a keyword.
    The new spelling is random, so that a query cannot declare it as a prefix.
    """
    respelt = functools.cache(lambda _: "".join(random.SystemRandom().choices(string.ascii_lowercase[6:], k=7)))
    changed, count = re.subn(keyword, lambda found: respelt(found[0]), query, flags=re.IGNORECASE)
    try:
        if count:
            pyoxigraph.Store().query(changed, prefixes=PREFIXES, custom_functions=_functions(lambda *_: []))
    except SyntaxError:
        return True
    except OSError, RuntimeError, ValueError:
        return False
    return False


def run_query(
    store: pyoxigraph.Store, classify: Classify, query: str, datasets: list[list[str]], types: list[str], path: str
) -> str | None:
    """Writes the result to `path` in the first of `types` that suits it, and returns that type."""
    if uses_keyword(query, "service"):
        raise InputError("the query uses SERVICE, which this endpoint never calls, or else it has a syntax error")
    options: dict[str, Any] = {"prefixes": PREFIXES, "custom_functions": _functions(classify)}
    try:
        default, named = ([NamedNode(iri) for iri in iris] for iris in datasets)
        if default or named:
            options |= {"default_graph": default, "named_graphs": named}
        else:
            # Oxigraph lets the union override FROM. It never fetches a graph that FROM names.
            options["use_default_graph_as_union"] = not uses_keyword(query, "from")
        results = store.query(query, **options)
        kind: Any = RdfFormat if isinstance(results, QueryTriples) else QueryResultsFormat
        if (chosen := next((name for name in types if kind.from_media_type(name)), None)) is None:
            return None
        _write(results, kind, kind.from_media_type(chosen), Path(path))
    except (SyntaxError, ValueError, RuntimeError) as error:
        raise InputError(f"the query cannot be run (the endpoint is read-only): {first_line(error)}") from None
    return chosen


def _write(results: Any, kind: Any, wanted: Any, path: Path) -> None:
    """Through a format with one row a line, in which rows can be counted as they come."""
    rows = path.with_suffix(".rows")
    try:
        with rows.open("wb") as file:
            is_graph = kind is RdfFormat
            results.serialize(_Counting(file, 0 if is_graph else -1), RdfFormat.N_TRIPLES if is_graph else kind.TSV)
        if is_graph:
            triples = pyoxigraph.parse(path=rows, format=RdfFormat.N_TRIPLES, lenient=True)
            pyoxigraph.serialize(triples, path, wanted, prefixes={} if wanted == RdfFormat.JSON_LD else PREFIXES)
        else:
            pyoxigraph.parse_query_results(path=rows, format=kind.TSV).serialize(path, wanted)
    finally:
        rows.unlink(missing_ok=True)


class _Counting:
    def __init__(self, file: IO[bytes], rows: int) -> None:
        self._file, self._rows = file, rows

    def write(self, content: bytes) -> int:
        self._rows += content.count(b"\n")
        limits.QUERY_ROWS.check(self._rows, "the result", None)
        limits.QUERY_BYTES.check(self._file.tell(), "the result", None)
        return self._file.write(content)

    def flush(self) -> None:
        self._file.flush()


def _functions(classify: Classify) -> dict[NamedNode, Callable[..., Any]]:
    """As with SPARQL's own functions, a wrong argument leaves the result unbound."""
    remembered = functools.lru_cache(maxsize=1024)(classify)

    def ranked(text: Any, project: Any) -> list[tuple[str, float]]:
        return remembered(text.value, None if project is None else project.value) if isinstance(text, Literal) else []

    def concept(text: Any, rank: Any = None, project: Any = None) -> NamedNode | None:
        found, place = ranked(text, project), "1" if rank is None else rank.value
        return NamedNode(found[int(place) - 1][0]) if place.isdecimal() and 0 < int(place) <= len(found) else None

    def score(text: Any, concept: Any, project: Any = None) -> Literal | None:
        found = dict(ranked(text, project))
        return Literal(found.get(concept.value, 0.0)) if found else None

    return {CLASSIFY: concept, SCORE: score}
