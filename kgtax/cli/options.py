"""Options that several commands share, so that each has one name and one meaning."""

from typing import Annotated

from typer import Argument, Option

from kgtax import choices
from kgtax.choices import OnError, Repeats, Speed

TaxonomyFile = Annotated[str, Argument(metavar="TAXONOMY", help="SKOS in any RDF syntax, or a table.")]
Source = Annotated[str, Argument(metavar="SOURCE", help="A taxonomy file, or a folder that `train` wrote.")]
Docs = Annotated[list[str], Argument(metavar="DOCS...", help="Files, folders, or - for standard input.")]
OptionalDocs = Annotated[
    list[str] | None, Argument(metavar="[DOCS]...", help="Files, folders, or - for standard input.")
]
Output = Annotated[
    str | None, Option("--output", "-o", metavar="FILE", help="Where to write. The extension implies the format.")
]

Lang = Annotated[str | None, Option(metavar="TAG", help="The language of the labels to use.")]
Scheme = Annotated[str | None, Option(metavar="IRI", help="Use only this concept scheme (IRI or name).")]
Base = Annotated[str | None, Option(metavar="IRI", help="Base for relative IRIs, and for those of a table's rows.")]
TaxonomyFormat = Annotated[str | None, Option(metavar="FORMAT", help="For a taxonomy whose extension doesn't tell.")]
RepeatedNames = Annotated[Repeats, Option(help="Whether a name in several paths of a table is one concept.")]
Encoding = Annotated[str, Option(metavar="NAME", help="The encoding of text files.")]

DocBase = Annotated[str | None, Option(metavar="IRI", help="A document's IRI is this plus its id.")]
Method = Annotated[choices.Method, Option(help="prior and up are the published methods.")]
DocLang = Annotated[str | None, Option(metavar="TAG", help="The documents' language, if it isn't English.")]
DocFormat = Annotated[str | None, Option(metavar="FORMAT", help="For documents whose extension doesn't tell.")]
DocEncoding = Annotated[str | None, Option(metavar="NAME", help="The documents' encoding, if not --encoding.")]
TextColumn = Annotated[list[str] | None, Option(metavar="NAME", help="The column or field with the text. Repeatable.")]
IdColumn = Annotated[str | None, Option(metavar="NAME", help="The column or field with the id.")]
LabelColumn = Annotated[str | None, Option(metavar="NAME", help="The column or field with the gold concepts.")]
OnBadDocument = Annotated[OnError, Option(help="Stop at a broken document, or skip and list it.")]

Encoder = Annotated[str | None, Option(metavar="NAME_OR_FOLDER", help="A sentence-transformers model.")]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda, cuda:1 or mps.")]
EncoderSpeed = Annotated[
    Speed | None, Option(help="exact is fp32; fast skims with a small model.  [default: balanced]")
]
LlmUrl = Annotated[
    str | None, Option(metavar="URL", help="An OpenAI-compatible server. Without one, a small model runs here.")
]
LlmName = Annotated[
    str | None, Option(metavar="MODEL", help="The server's model, or a chat model's hub name or folder.")
]
LlmTimeout = Annotated[float, Option(metavar="SECONDS", help="How long to wait for the server's answer.")]
LlmConcurrency = Annotated[int, Option(metavar="N", help="The most requests to the server at once.")]
Rerank = Annotated[bool, Option("--rerank", help="Let an LLM choose among the best few, where they are close.")]
Concepts = list[str] | None
MostConcepts = Annotated[int, Option("-k", metavar="N", help="The most concepts for a document.")]
Threshold = Annotated[str | None, Option(metavar="SCORE", help="The least score: 0 to 1, or auto for a model's own.")]
Level = Annotated[int | None, Option(metavar="N", help="Choose among this level's concepts; 1 is the top.")]
MinLevel = Annotated[int | None, Option(metavar="N", help="Never choose a concept above this level.")]
Exclude = Annotated[Concepts, Option(metavar="CONCEPT", help="Not this concept or its subtree. Repeatable.")]
NoAssign = Annotated[Concepts, Option(metavar="CONCEPT", help="Keep as evidence only. Repeatable.")]
Background = Annotated[
    list[str] | None, Option(metavar="DOCS", help="Unrelated texts, from which `up` estimates its thresholds.")
]
Under = Annotated[list[str] | None, Option(metavar="CONCEPT", help="Only this concept and its subtree. Repeatable.")]
TaxonomyOutputFormat = Annotated[
    str | None, Option("--format", help="turtle, rdfxml, ntriples, nquads, trig, n3, jsonld, csv, tsv, xlsx or txt.")
]
PromptTemplates = Annotated[str | None, Option(metavar="FOLDER", help="Your own versions of the prompt templates.")]
ReportFormat = Annotated[str | None, Option("--format", metavar="FORMAT", help="text, json or html.")]
