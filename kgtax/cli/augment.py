import logging
from dataclasses import asdict
from typing import Annotated

from typer import Option

from kgtax.choices import Formality, Verbosity
from kgtax.cli import options
from kgtax.cli.inputs import SOME_ITEMS_FAILED, DocumentInput, EncoderInput, LlmInput, TaxonomyInput

log = logging.getLogger(__name__)

_FAILURES_SHOWN = 50


def augment(
    taxonomy: options.TaxonomyFile,
    *,
    output: options.Output = None,
    format: options.TaxonomyOutputFormat = None,
    docs: Annotated[
        list[str] | None, Option(metavar="DOCS", help="Ground the proposals in these documents. Repeatable.")
    ] = None,
    under: options.Under = None,
    layers: Annotated[int, Option(metavar="N", help="How many layers of proposals to have under each leaf.")] = 1,
    min_children: Annotated[int | None, Option(metavar="N", help="The fewest to ask for.  [default: 3]")] = None,
    max_children: Annotated[int | None, Option(metavar="N", help="The most to keep.  [default: 10]")] = None,
    formality: Formality = Formality.NEUTRAL,
    verbosity: Verbosity = Verbosity.NORMAL,
    domain: Annotated[str | None, Option(metavar="TEXT", help="What the vocabulary is about.")] = None,
    definitions: Annotated[bool, Option("--definitions", help="Also generate a definition for each.")] = False,
    synonyms: Annotated[bool, Option("--synonyms", help="Also generate synonyms.")] = False,
    namespace: Annotated[str | None, Option(metavar="IRI", help="Where the new concepts' IRIs begin.")] = None,
    templates: options.PromptTemplates = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the prompts and their size; ask nothing.")] = False,
    llm_input: LlmInput,
    encoder_input: EncoderInput,
    taxonomy_input: TaxonomyInput,
    document_input: DocumentInput,
) -> None:
    """Propose narrower concepts with a language model."""
    from kgtax.augmentation import augmenting
    from kgtax.formats.rendering import counted, printable
    from kgtax.formats.writing import check_writable, output_format, refuse_overwriting
    from kgtax.taxonomy.reading import TAXONOMY_FORMATS
    from kgtax.taxonomy.writing import write_taxonomy

    refuse_overwriting(output, *(docs or ()))
    output_format(output, format, TAXONOMY_FORMATS, "turtle")
    check_writable(output)
    done = augmenting.augment(
        taxonomy_input.read(taxonomy, encoder_input.doc_lang),
        llm=llm_input.chosen(),
        docs=document_input.read_with_progress(docs) if docs else None,
        under=under or (),
        layers=layers,
        min_children=min_children,
        max_children=max_children,
        formality=formality,
        verbosity=verbosity,
        domain=domain,
        definitions=definitions,
        synonyms=synonyms,
        namespace=namespace,
        templates=templates,
        dry_run=dry_run,
        **asdict(encoder_input),
    )
    if dry_run:
        for number, prompt in enumerate(done.prompts, 1):
            print(printable(f"===== Request {number}\n{prompt}\n"))
        read, written = sum(p.estimated_tokens for p in done.prompts), sum(p.most_tokens for p in done.prompts)
        print(f"{counted(len(done.prompts), 'request')}, about {read:,} tokens in and up to {written:,} out", end="")
        print(", for the first layer." if layers > 1 else ".")
        return
    write_taxonomy(done.taxonomy, output, format)
    dropped = ", ".join(f"{reason} ({count:,})" for reason, count in sorted(done.dropped.items()))
    log.info("Added %s.%s", counted(done.added, "proposed concept"), f" Dropped: {dropped}." if dropped else "")
    for failure in done.failures[:_FAILURES_SHOWN]:
        log.warning("No answer for %s", failure)
    if done.failures:
        log.warning("Branches that failed: %d. The same command asks only for those.", len(done.failures))
        raise SystemExit(SOME_ITEMS_FAILED)
    document_input.exit_if_any_rejected()
