"""Writing a validation report as text, JSON, HTML or standard SHACL."""

from dataclasses import asdict

from kgtax.formats.rdf_reading import SYNTAX_BY_EXTENSION
from kgtax.formats.rdf_writing import write_graph
from kgtax.formats.reading import StrPath
from kgtax.formats.rendering import REPORT_FORMATS, render_report
from kgtax.formats.writing import open_output, output_format
from kgtax.taxonomy.validation.validator import Report

VALIDATION_FORMATS = {**REPORT_FORMATS, "shacl": "turtle", **SYNTAX_BY_EXTENSION}


def write_validation(
    report: Report, path: StrPath | None = None, format: str | None = None, *, examples: int | None = None
) -> None:
    """As text, `examples` limits how many findings of each check are shown."""
    kind = output_format(path, format, VALIDATION_FORMATS, "text")
    with open_output(path) as output:
        if kind in REPORT_FORMATS.values():
            output.write(render_report("validation", kind, report_values(report, kind, examples)))
        else:
            write_graph(report.shacl, kind, output)


def report_values(report: Report, kind: str, examples: int | None = None) -> dict[str, object]:
    counts = {"violations": report.count("violation"), "warnings": report.count("warning")}
    summary = {"taxonomy": report.taxonomy, "conforms": report.conforms, **counts}
    if kind == "json":
        return summary | {"findings": [asdict(finding) for finding in report.findings]}
    return summary | {"groups": report.by_check(), "examples": examples}
