import sys
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Option

from kgtax.choices import Method
from kgtax.cli import options
from kgtax.cli.inputs import SOME_ITEMS_FAILED, DocumentInput, EncoderInput, LlmInput, SelectionInput, TaxonomyInput
from kgtax.errors import InputError


def annotate(
    source: options.Source,
    docs: options.OptionalDocs = None,
    *,
    text: Annotated[list[str] | None, Option(help="A text to annotate. Repeatable.")] = None,
    output: options.Output = None,
    format: Annotated[
        str | None, Option(help="table, jsonl, json, csv, tsv, xlsx, parquet, turtle, ntriples, jsonld or rdfxml.")
    ] = None,
    also: Annotated[list[str] | None, Option(metavar="TAXONOMY", help="Another vocabulary. Repeatable.")] = None,
    method: options.Method = Method.DEFAULT,
    background: options.Background = None,
    explain: Annotated[bool, Option("--explain", help="Give the passage and label behind each concept.")] = False,
    doc_base: options.DocBase = None,
    rerank: options.Rerank = False,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Ray cluster: HOST:PORT, or auto.")] = None,
    selection_input: SelectionInput,
    llm_input: LlmInput,
    encoder_input: EncoderInput,
    taxonomy_input: TaxonomyInput,
    document_input: DocumentInput,
) -> None:
    """Choose concepts for documents."""
    from kgtax.annotator import Annotator
    from kgtax.documents.document import as_documents
    from kgtax.documents.reading import read_documents
    from kgtax.formats.writing import refuse_overwriting

    if not docs and text is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("give documents: files, folders, - for standard input, or --text")
        docs = ["-"]
    docs = docs or []
    if ray and output not in (None, "-") and not Path(output or "").suffix:
        output = f"{output}/"
    refuse_overwriting(output, source, *docs, *(also or ()), *(background or ()))
    # A bar would tear the results apart where both go to the terminal.
    read = document_input.read if output is None and sys.stdout.isatty() else document_input.read_with_progress
    documents = chain(as_documents(text or ()), read(docs) if docs else ())
    others = replace(taxonomy_input, scheme=None, taxonomy_format=None)
    annotator = Annotator(
        taxonomy_input.source(source, encoder_input.doc_lang),
        also=[others.source(path, encoder_input.doc_lang) for path in also or ()],
        method=method,
        background=read_documents(background) if background else None,
        ray=ray,
        rerank=llm_input.for_reranking(rerank),
        **asdict(encoder_input),
    )
    annotator.write(documents, output, format=format, doc_base=doc_base, explain=explain, **selection_input.given())
    document_input.exit_if_any_rejected()
    if annotator.reranker and annotator.reranker.failed:
        raise SystemExit(SOME_ITEMS_FAILED)
