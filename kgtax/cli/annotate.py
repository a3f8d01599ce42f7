import sys
from dataclasses import asdict, replace
from itertools import chain
from typing import Annotated

from typer import Argument, Option

from kgtax.choices import Method
from kgtax.cli import options
from kgtax.cli.inputs import DocumentInput, EncoderInput, TaxonomyInput
from kgtax.errors import InputError

Concepts = list[str] | None


def annotate(
    source: options.Source,
    docs: Annotated[
        list[str] | None, Argument(metavar="[DOCS]...", help="Files, folders, or - for standard input.")
    ] = None,
    *,
    text: Annotated[list[str] | None, Option(help="A text to annotate. Repeatable.")] = None,
    output: options.Output = None,
    format: Annotated[
        str | None, Option(help="table, jsonl, json, csv, tsv, xlsx, turtle, ntriples, jsonld or rdfxml.")
    ] = None,
    k: Annotated[int, Option("-k", metavar="N", help="The most concepts for a document.")] = 5,
    threshold: Annotated[float | None, Option(metavar="SCORE", help="The least score, from 0 to 1.")] = None,
    level: Annotated[int | None, Option(metavar="N", help="Choose among this level's concepts; 1 is the top.")] = None,
    min_level: Annotated[int | None, Option(metavar="N", help="Never choose a concept above this level.")] = None,
    under: options.Under = None,
    exclude: Annotated[Concepts, Option(metavar="CONCEPT", help="Not this concept or its subtree. Repeatable.")] = None,
    no_assign: Annotated[Concepts, Option(metavar="CONCEPT", help="Keep as evidence only. Repeatable.")] = None,
    also: Annotated[list[str] | None, Option(metavar="TAXONOMY", help="Another vocabulary. Repeatable.")] = None,
    method: Annotated[Method, Option(help="prior and up are the published methods.")] = Method.DEFAULT,
    background: options.Background = None,
    explain: Annotated[bool, Option("--explain", help="Give the passage and label behind each concept.")] = False,
    doc_base: Annotated[str | None, Option(metavar="IRI", help="A document's IRI is this plus its id.")] = None,
    encoder_input: EncoderInput,
    taxonomy_input: TaxonomyInput,
    document_input: DocumentInput,
) -> None:
    """Choose concepts for documents."""
    from kgtax.annotator import Annotator
    from kgtax.documents.document import as_documents
    from kgtax.documents.reading import read_documents
    from kgtax.export.writing import write_annotations
    from kgtax.formats.writing import refuse_overwriting

    if not docs and text is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("give documents: files, folders, - for standard input, or --text")
        docs = ["-"]
    docs = docs or []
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
        **asdict(encoder_input),
    )
    results = annotator.annotate(
        documents,
        k=k,
        threshold=threshold,
        level=level,
        min_level=min_level,
        under=under or (),
        exclude=exclude or (),
        no_assign=no_assign or (),
        explain=explain,
    )
    write_annotations(results, output, format=format, doc_base=doc_base)
    document_input.exit_if_any_rejected()
