from dataclasses import asdict
from typing import Annotated

from typer import Option

from kgtax.choices import Method
from kgtax.cli import options
from kgtax.cli.inputs import SOME_ITEMS_FAILED, DocumentInput, EncoderInput, LlmInput, SelectionInput, TaxonomyInput


def evaluate(
    source: options.Source,
    docs: options.Docs,
    *,
    output: options.Output = None,
    format: options.ReportFormat = None,
    method: Annotated[
        list[str] | None, Option(metavar="NAME", help="default, prior or up. Repeat it to compare them.")
    ] = None,
    label_column: options.LabelColumn = None,
    background: options.Background = None,
    rerank: options.Rerank = False,
    selection_input: SelectionInput,
    llm_input: LlmInput,
    encoder_input: EncoderInput,
    taxonomy_input: TaxonomyInput,
    document_input: DocumentInput,
) -> None:
    """Score predictions against the documents' own labels."""
    from kgtax import evaluator
    from kgtax.documents.reading import read_documents
    from kgtax.formats.rendering import REPORT_FORMATS
    from kgtax.formats.writing import check_writable, output_format, refuse_overwriting

    refuse_overwriting(output, source, *docs, *(background or ()))
    output_format(output, format, REPORT_FORMATS, "text")
    check_writable(output)
    report = evaluator.evaluate(
        taxonomy_input.source(source, encoder_input.doc_lang),
        document_input.read_with_progress(docs, label_column),
        method=[name.strip() for names in method or [Method.DEFAULT] for name in names.split(",")],
        background=read_documents(background) if background else None,
        rerank=llm_input.for_reranking(rerank),
        **selection_input.given(),
        **asdict(encoder_input),
    )
    evaluator.write_evaluation(report, output, format)
    document_input.exit_if_any_rejected()
    if rerank and report["methods"]["reranked"]["llm"]["failed"]:
        raise SystemExit(SOME_ITEMS_FAILED)
