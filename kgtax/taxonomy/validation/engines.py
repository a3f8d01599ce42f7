"""Running shapes over data. pySHACL is the reference; Shifty gives the same results much sooner."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyoxigraph
from pyoxigraph import Quad, RdfFormat

from kgtax.choices import Engine
from kgtax.errors import InputError, first_line
from kgtax.formats.rdf_writing import as_ntriples, to_rdflib


def run_shapes(data: Sequence[Quad], shapes: Sequence[Quad], engine: Engine, shapes_name: str) -> list[Quad]:
    """The statements of a standard SHACL report."""
    report = _shifty(data, shapes) if engine == Engine.SHIFTY else None
    report = report or _pyshacl(data, shapes, shapes_name)
    return list(pyoxigraph.parse(report, RdfFormat.TURTLE))


def check_shapes(shapes: Sequence[Quad], name: str) -> None:
    """Checks shapes against SHACL's own rules, because Shifty passes over a malformed constraint."""
    import pyshacl
    from pyshacl.errors import ReportableRuntimeError

    logger = logging.getLogger("pyshacl-validate")
    logger.disabled, was_disabled = True, logger.disabled
    try:
        pyshacl.validate(to_rdflib([]), shacl_graph=to_rdflib(shapes), meta_shacl=True)
    except ReportableRuntimeError as error:
        details = re.findall(r"(?:Result Path|Message): (.*)", str(error))[:2] or [first_line(error)]
        raise InputError(f"these shapes cannot be run: {': '.join(details)}", name) from None
    finally:
        logger.disabled = was_disabled


def _shifty(data: Sequence[Quad], shapes: Sequence[Quad]) -> str | None:
    """None if Shifty has any doubt about the shapes."""
    # The public wrapper loads the report into rdflib, which takes longer than the validation.
    from shifty._shifty import PreparedValidator

    try:
        validator = PreparedValidator(as_ntriples(shapes), None, "nt", None)
        if validator.diagnostics:
            return None
        result = validator.validate_w3c(
            as_ntriples(data),
            None,
            "nt",
            graph_mode="data",
            run_infer=False,
            sort_results=False,
            on_unsupported="error",
        )
    except ValueError, RuntimeError:
        return None
    return None if result.diagnostics else result.report_turtle


def _pyshacl(data: Sequence[Quad], shapes: Sequence[Quad], shapes_name: str) -> str:
    import pyshacl

    with _literals_as_written():
        try:
            _, report, _ = pyshacl.validate(to_rdflib(data), shacl_graph=to_rdflib(shapes), inplace=True)
            if isinstance(report, Exception):
                raise report
        except Exception as error:  # Besides its own errors, it passes on those of SPARQL and regex parsers.
            raise InputError(f"these shapes cannot be run: {first_line(error)}", shapes_name) from None
    return str(report.serialize(format="nt"))


@contextmanager
def _literals_as_written() -> Iterator[None]:
    import rdflib

    previous, rdflib.NORMALIZE_LITERALS = rdflib.NORMALIZE_LITERALS, False
    try:
        yield
    finally:
        rdflib.NORMALIZE_LITERALS = previous
