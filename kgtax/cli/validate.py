from typing import Annotated

from typer import Option

from kgtax.choices import Engine
from kgtax.cli import options
from kgtax.cli.inputs import TaxonomyInput
from kgtax.errors import InputError

_HAS_VIOLATIONS = 1
_EXAMPLES = 5


def validate(
    taxonomy: options.TaxonomyFile,
    *,
    output: options.Output = None,
    format: Annotated[str | None, Option(help="text, json, html, or shacl or any RDF syntax.")] = None,
    shapes: Annotated[list[str] | None, Option(metavar="FILE", help="Also run these shapes. Repeatable.")] = None,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 on warnings too.")] = False,
    advice: Annotated[bool, Option("--advice", help="Add the checks that are a matter of taste.")] = False,
    show_all: Annotated[bool, Option("--all", help="List every finding, not a few of each kind.")] = False,
    engine: Annotated[Engine, Option(help="pySHACL is the reference, and slower.")] = Engine.SHIFTY,
    taxonomy_input: TaxonomyInput,
) -> None:
    """Check a taxonomy with SHACL."""
    from kgtax.formats.writing import refuse_overwriting
    from kgtax.taxonomy.validation import validator
    from kgtax.taxonomy.validation.reports import write_validation

    if taxonomy_input.scheme:
        raise InputError("validation covers the whole file; leave out --scheme")
    refuse_overwriting(output, taxonomy, *(shapes or ()))
    report = validator.validate(taxonomy_input.read(taxonomy), shapes=shapes or (), advice=advice, engine=engine)
    write_validation(report, output, format, examples=None if show_all else _EXAMPLES)
    if not report.conforms or (strict and report.count("warning")):
        raise SystemExit(_HAS_VIOLATIONS)
