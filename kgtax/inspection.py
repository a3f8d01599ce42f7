"""Describing a taxonomy."""

from collections.abc import Sequence
from typing import Any

from kgtax.formats.reading import StrPath
from kgtax.formats.rendering import REPORT_FORMATS, render_report
from kgtax.formats.writing import open_output, output_format
from kgtax.taxonomy.model import Taxonomy
from kgtax.taxonomy.reading import read_taxonomy, require_concepts
from kgtax.taxonomy.summary import summarise, tree_lines


def inspect(
    taxonomy: Taxonomy | StrPath,
    *,
    density: bool = False,
    encoder: str | None = None,
    device: str = "auto",
    speed: str | None = None,
    lang: str | None = None,
    doc_lang: str | None = None,
) -> dict[str, Any]:
    """Counts, levels and languages; with `density`, also D1, D2 and advice on augmenting."""
    if not isinstance(taxonomy, Taxonomy):
        taxonomy = read_taxonomy(taxonomy, lang=lang, doc_lang=doc_lang)
    if not density:
        return summarise(taxonomy)
    from kgtax.augmentation.density import measure_density
    from kgtax.sources import Settings

    require_concepts(taxonomy)
    choice = Settings(encoder, device, speed, lang, doc_lang).encoder_for(taxonomy)
    return summarise(taxonomy) | measure_density(taxonomy, choice.plain().loaded)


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
