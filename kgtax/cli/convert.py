import logging
from typing import Annotated

from typer import Option

from kgtax.choices import Layout
from kgtax.cli import options
from kgtax.cli.inputs import TaxonomyInput

log = logging.getLogger(__name__)


def convert(
    taxonomy: options.TaxonomyFile,
    *,
    output: options.Output = None,
    format: options.TaxonomyOutputFormat = None,
    layout: Annotated[Layout, Option(help="The columns of a table.")] = Layout.PARENTS,
    repair: Annotated[bool, Option("--repair", help="Mend common faults, and list each change.")] = False,
    taxonomy_input: TaxonomyInput,
) -> None:
    """Write a taxonomy in another format, or repair it."""
    from kgtax.taxonomy import writing

    changes = writing.convert(
        taxonomy_input.read(taxonomy),
        output,
        format=format,
        layout=layout,
        repair=repair,
        lang=taxonomy_input.lang,
        base=taxonomy_input.base,
    )
    if repair:
        log.info("%s", "\n".join([*map(str, changes), f"Changes made: {len(changes):,}."]))
