from typing import Annotated

from typer import Option

from kgtax.cli import options
from kgtax.cli.inputs import TaxonomyInput


def inspect(
    taxonomy: options.TaxonomyFile,
    *,
    output: options.Output = None,
    format: options.ReportFormat = None,
    under: options.Under = None,
    depth: Annotated[int | None, Option(metavar="N", min=1, help="How many levels of the tree to show.")] = None,
    taxonomy_input: TaxonomyInput,
) -> None:
    """Show a taxonomy's counts, languages, levels and tree."""
    from kgtax import inspection
    from kgtax.formats.writing import refuse_overwriting

    refuse_overwriting(output, taxonomy)
    read = taxonomy_input.read(taxonomy)
    inspection.write_inspection(read, inspection.inspect(read), output, format, under or (), depth)
