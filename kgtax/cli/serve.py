from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kgtax.choices import Method
from kgtax.cli import options
from kgtax.cli.inputs import EncoderInput, TaxonomyInput

Repeatable = list[str] | None


def serve(
    sources: Annotated[
        list[str], Argument(metavar="SOURCE...", help="Taxonomies or model folders; NAME=SOURCE names a project.")
    ],
    *,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but loopback needs a token or --public.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", help="0 takes any that is free.")] = 8000,
    store: Annotated[str | None, Option(metavar="FOLDER", help="Where annotations and decisions are kept.")] = None,
    load: Annotated[
        Repeatable, Option(metavar="FILE", help="First store this RDF from `annotate`. Repeatable.")
    ] = None,
    doc_base: options.DocBase = None,
    token: Annotated[str | None, Option(metavar="SECRET", help="Required of clients. KGTAX_TOKEN is safer.")] = None,
    public: Annotated[bool, Option("--public", help="Anyone may read and annotate; only the token may store.")] = False,
    cors: Annotated[Repeatable, Option(metavar="ORIGIN", help="A website that may call the API. Repeatable.")] = None,
    allow_host: Annotated[Repeatable, Option(metavar="NAME", help="A name besides localhost. Repeatable.")] = None,
    method: options.Method = Method.DEFAULT,
    encoder_input: EncoderInput,
    taxonomy_input: TaxonomyInput,
) -> None:
    """Serve the API, the SPARQL endpoint and the pages."""
    from kgtax.server import app

    pairs = [each.split("=", 1) if "=" in each and not Path(each).exists() else ["", each] for each in sources]
    app.serve(
        app.named([(name, taxonomy_input.source(path, encoder_input.doc_lang)) for name, path in pairs]),
        host=host,
        port=port,
        store=store,
        load=load or (),
        doc_base=doc_base,
        token=token,
        public=public,
        cors=cors or (),
        allow_host=allow_host or (),
        method=method,
        **asdict(encoder_input),
    )
