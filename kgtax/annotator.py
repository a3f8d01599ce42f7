"""Annotating documents: the main job, for the command line and for Python."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from kgtax.choices import Method
from kgtax.choosing import Choices, Chooser
from kgtax.classify.results import Result
from kgtax.classify.selection import Selection
from kgtax.classify.streaming import grouped, texts_of
from kgtax.classify.suitability import LanguageCheck
from kgtax.cluster import choose_on_ray
from kgtax.documents.document import Document, Documents, as_documents
from kgtax.errors import InputError
from kgtax.export.writing import write_annotations
from kgtax.formats.reading import StrPath
from kgtax.journal import Journal, journal_for
from kgtax.llm.choice import Llm
from kgtax.reranking import Reranker
from kgtax.sources import Settings, Source, open_classifiers
from kgtax.workers import choose_locally


class _Group(NamedTuple):
    documents: list[Document]
    known: dict[str, Choices]

    def open_texts(self) -> list[str]:
        return [text for text in dict.fromkeys(texts_of(self.documents)) if text not in self.known]


class Annotator:
    """Loads a taxonomy or model folder once, to annotate many documents. docs/python.md has the options."""

    def __init__(
        self,
        source: Source,
        *,
        also: Sequence[Source] = (),
        method: str = Method.DEFAULT,
        encoder: str | None = None,
        device: str = "auto",
        speed: str | None = None,
        lang: str | None = None,
        doc_lang: str | None = None,
        background: Documents | None = None,
        rerank: Llm | None = None,
        ray: str | None = None,
    ) -> None:
        if rerank is not None and method != Method.DEFAULT:
            raise InputError("--rerank needs --method default")
        if rerank is not None and ray is not None:
            raise InputError("--rerank cannot run on a Ray cluster")
        settings = Settings(encoder, device, speed, lang, doc_lang)
        background = None if background is None else list(as_documents(background))
        sources = [source, *([also] if isinstance(also, str) else also)]
        self.classifiers = [open_classifiers(each, settings, [method], background)[0] for each in sources]
        self.reranker = None if rerank is None else Reranker(rerank, device)
        chooser = partial(Chooser, self.classifiers, reranker=self.reranker)
        self._languages = LanguageCheck(self.classifiers)
        self._ray, self._cached_chooser = ray, lru_cache(maxsize=16)(chooser)

    def annotate(self, documents: Documents, **options: Any) -> Iterator[Result]:
        """One result for each document, in order. Documents are read a few batches ahead of the results."""
        return self._results(documents, self._chooser(**options), None)

    def write(
        self,
        documents: Documents,
        path: StrPath | None,
        *,
        format: str | None = None,
        doc_base: str | None = None,
        **options: Any,
    ) -> None:
        """Annotates into a file or a folder of shards. After an interruption, the same call goes on."""
        chooser = self._chooser(**options)
        with journal_for(path) as journal:
            write_annotations(self._results(documents, chooser, journal), path, format=format, doc_base=doc_base)

    def _chooser(
        self,
        *,
        k: int = 5,
        threshold: float | str | None = None,
        level: int | None = None,
        min_level: int | None = None,
        under: Sequence[str] = (),
        exclude: Sequence[str] = (),
        no_assign: Sequence[str] = (),
        explain: bool = False,
    ) -> Chooser:
        selection = Selection(k, None, level, min_level, under, exclude, no_assign)
        if explain and not all(classifier.explains for classifier in self.classifiers):
            raise InputError("--explain needs --method default, and a model that is not a network")
        return self._cached_chooser(tuple(c.completed(selection, threshold) for c in self.classifiers), explain)

    def _results(self, documents: Documents, chooser: Chooser, journal: Journal | None) -> Iterator[Result]:
        groups = (
            _Group(some, journal.recall(chooser.identity, texts_of(some)) if journal else {})
            for some in grouped(as_documents(documents), self.classifiers, self._languages)
        )
        choose = choose_locally if self._ray is None else partial(choose_on_ray, self._ray)
        for group, chosen in choose(chooser, groups, _Group.open_texts):
            fresh = dict(zip(group.open_texts(), chosen, strict=True))
            # What a failed reranker left in its first order must be asked again.
            if journal and not (self.reranker and self.reranker.failed):
                journal.record(chooser.identity, fresh)
            choices = group.known | fresh
            yield from (chooser.result(document, choices.get(document.text)) for document in group.documents)


def annotate(source: Source, documents: Documents, **options: Any) -> list[Result]:
    """Annotates in one call. It takes the options of Annotator and of Annotator.annotate, and no others."""
    loading = {name: options.pop(name) for name in Annotator.__init__.__kwdefaults__ or () if name in options}
    return list(Annotator(source, **loading).annotate(documents, **options))
