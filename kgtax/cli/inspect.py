from dataclasses import asdict
from typing import Annotated

from typer import Option

from kgtax.cli import options
from kgtax.cli.inputs import EncoderInput, TaxonomyInput


def inspect(
    taxonomy: options.TaxonomyFile,
    *,
    output: options.Output = None,
    format: options.ReportFormat = None,
    under: options.Under = None,
    depth: Annotated[int | None, Option(metavar="N", min=1, help="How many levels of the tree to show.")] = None,
    density: Annotated[bool, Option("--density", help="Measure D1 and D2, and advise on augmenting.")] = False,
    encoder_input: EncoderInput,
    taxonomy_input: TaxonomyInput,
) -> None:
    """Show a taxonomy's counts, languages, levels and tree."""
    from kgtax import inspection
    from kgtax.formats.writing import refuse_overwriting

    refuse_overwriting(output, taxonomy)
    read = taxonomy_input.read(taxonomy, encoder_input.doc_lang)
    summary = inspection.inspect(read, density=density, **asdict(encoder_input))
    inspection.write_inspection(read, summary, output, format, under or (), depth)
