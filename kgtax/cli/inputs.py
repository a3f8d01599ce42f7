"""The options for reading a taxonomy and documents, as groups that a command takes whole."""

import functools
import inspect
import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgtax.choices import OnError, Repeats
from kgtax.cli import options
from kgtax.errors import InputError
from kgtax.llm.choice import Llm
from kgtax.progress import progress

if TYPE_CHECKING:
    from kgtax.documents.document import Document
    from kgtax.taxonomy.model import Taxonomy

log = logging.getLogger(__name__)

SOME_ITEMS_FAILED = 4


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of each dataclass parameter as options. Groups may share a field."""
    own = inspect.signature(command).parameters
    groups = {
        name: p.annotation for name, p in own.items() if isinstance(p.annotation, type) and is_dataclass(p.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = {name: p for name, p in own.items() if name not in groups}
    for fields in members.values():
        flat |= {name: p.replace(kind=p.KEYWORD_ONLY) for name, p in fields.items()}

    @functools.wraps(command)
    def run(**values: Any) -> None:
        built = {name: group(**{key: values[key] for key in members[name]}) for name, group in groups.items()}
        command(**{name: built[name] if name in built else values[name] for name in own})

    run.__signature__ = inspect.Signature(list(flat.values()))  # type: ignore[attr-defined]
    run.__annotations__ = {name: parameter.annotation for name, parameter in flat.items()}
    return run


@dataclass
class TaxonomyInput:
    lang: options.Lang = None
    scheme: options.Scheme = None
    base: options.Base = None
    taxonomy_format: options.TaxonomyFormat = None
    repeats: options.RepeatedNames = Repeats.AUTO
    encoding: options.Encoding = "utf-8"

    def read(self, path: str, doc_lang: str | None = None) -> Taxonomy:
        from kgtax.taxonomy.reading import read_taxonomy

        return read_taxonomy(
            path,
            lang=self.lang,
            doc_lang=doc_lang,
            scheme=self.scheme,
            base=self.base,
            encoding=self.encoding,
            format=self.taxonomy_format,
            repeats=self.repeats,
        )

    def source(self, path: str, doc_lang: str | None) -> Taxonomy | str:
        """A model folder is left for the library to open."""
        if Path(path).is_dir() and self.scheme:
            raise InputError("a model folder keeps the scheme that it was trained with; leave out --scheme", path)
        return path if Path(path).is_dir() else self.read(path, doc_lang)


@dataclass
class DocumentInput:
    text_column: options.TextColumn = None
    id_column: options.IdColumn = None
    doc_format: options.DocFormat = None
    encoding: options.Encoding = "utf-8"
    doc_encoding: options.DocEncoding = None
    on_error: options.OnBadDocument = OnError.STOP
    rejected: int = field(default=0, init=False)

    def read(self, paths: list[str], label_column: str | None = None) -> Iterator[Document]:
        from kgtax.documents.reading import read_documents

        return read_documents(
            paths,
            text_column=self.text_column or (),
            id_column=self.id_column,
            label_column=label_column,
            encoding=self.doc_encoding or self.encoding,
            format=self.doc_format,
            on_error=self._reject if self.on_error == OnError.SKIP else None,
        )

    def read_with_progress(self, paths: list[str], label_column: str | None = None) -> Iterator[Document]:
        from kgtax.documents.reading import count_documents

        documents = self.read(paths, label_column)
        return _counted(documents, count_documents(paths) if sys.stderr.isatty() else None)

    def _reject(self, error: InputError) -> None:
        self.rejected += 1
        log.warning("Skipped %s", error)

    def exit_if_any_rejected(self) -> None:
        if self.rejected:
            log.warning("Documents skipped: %d.", self.rejected)
            raise SystemExit(SOME_ITEMS_FAILED)


def _counted(documents: Iterable[Document], total: int | None) -> Iterator[Document]:
    with progress("Documents", total) as advance:
        for document in documents:
            yield document
            advance(1)


@dataclass
class EncoderInput:
    encoder: options.Encoder = None
    device: options.Device = "auto"
    speed: options.EncoderSpeed = None
    lang: options.Lang = None
    doc_lang: options.DocLang = None


@dataclass
class LlmInput:
    llm_url: options.LlmUrl = None
    llm: options.LlmName = None
    llm_timeout: options.LlmTimeout = Llm.timeout
    llm_concurrency: options.LlmConcurrency = Llm.concurrency

    def chosen(self) -> Llm:
        return Llm(self.llm, self.llm_url, self.llm_timeout, self.llm_concurrency)

    def for_reranking(self, wanted: bool) -> Llm | None:
        if not wanted and (self.llm or self.llm_url):
            raise InputError("--llm and --llm-url need --rerank")
        return self.chosen() if wanted else None


@dataclass
class SelectionInput:
    k: options.MostConcepts = 5
    threshold: options.Threshold = None
    level: options.Level = None
    min_level: options.MinLevel = None
    under: options.Under = None
    exclude: options.Exclude = None
    no_assign: options.NoAssign = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}
