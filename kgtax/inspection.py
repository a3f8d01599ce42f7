"""Describing a taxonomy."""

from collections.abc import Sequence
from typing import Any

from kgtax.formats.reading import StrPath
from kgtax.formats.rendering import REPORT_FORMATS, render_report
from kgtax.formats.writing import open_output, output_format
from kgtax.taxonomy.model import Taxonomy
from kgtax.taxonomy.reading import as_taxonomy
from kgtax.taxonomy.summary import summarise, tree_lines


def inspect(taxonomy: Taxonomy | StrPath) -> dict[str, Any]:
    """Counts, levels and languages."""
    return summarise(as_taxonomy(taxonomy))


def write_inspection(
    taxonomy: Taxonomy,
    summary: dict[str, Any],
    path: StrPath | None,
    format: str | None,
    under: Sequence[str] = (),
    depth: int | None = None,
) -> None:
    kind = output_format(path, format, REPORT_FORMATS, "text")
    tree = {} if kind == "json" else {"tree": list(tree_lines(taxonomy, under, depth))}
    with open_output(path) as output:
        output.write(render_report("inspection", kind, summary | tree))
