from typing import Annotated

from typer import Argument, Option

from kgtax.cli import options
from kgtax.cli.inputs import TaxonomyInput


def review(
    taxonomy: options.TaxonomyFile,
    decisions: Annotated[str | None, Argument(metavar="[DECISIONS]", help="A filled-in sheet to apply.")] = None,
    *,
    output: options.Output = None,
    format: Annotated[str | None, Option(help="csv, tsv or xlsx for a sheet; as for convert with DECISIONS.")] = None,
    taxonomy_input: TaxonomyInput,
) -> None:
    """Write proposed concepts to a sheet, or apply the decisions made in one."""
    from kgtax.augmentation import reviewing
    from kgtax.formats.writing import refuse_overwriting

    refuse_overwriting(output, decisions or taxonomy)
    reviewing.review(taxonomy_input.read(taxonomy), decisions, output, format=format, encoding=taxonomy_input.encoding)
