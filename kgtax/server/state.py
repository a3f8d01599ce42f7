"""What the routes share."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request

from kgtax.classify.results import Result
from kgtax.documents.document import Document, as_documents
from kgtax.errors import InputError, NotFoundError
from kgtax.formats.rendering import Templates
from kgtax.formats.terms import public_iri
from kgtax.project import Project
from kgtax.server.batching import Batcher
from kgtax.server.metrics import Metrics
from kgtax.store.annotations import AnnotationStore

# How far down the list kgtax:classify and kgtax:score can see.
_CONCEPTS_FOR_QUERIES = 100


class State:
    def __init__(self, projects: Sequence[Project], store: str | None, doc_base: str | None) -> None:
        self.projects = {project.name: project for project in projects}
        self.batcher, self.templates = Batcher(), Templates()
        self.metrics = Metrics(self.batcher.waiting)
        self.store = AnnotationStore(store, self._classify_for_a_query, doc_base)

    def project(self, name: str | None) -> Project:
        if not name and len(self.projects) > 1:
            raise InputError(f"several projects are served; name one of {', '.join(self.projects)}")
        if name and name not in self.projects:
            raise NotFoundError(f"there is no project {name[:100]!r}; choose from {', '.join(self.projects)}")
        return self.projects[name or next(iter(self.projects))]

    async def annotate(self, project: Project, documents: Sequence[Document], **options: Any) -> list[Result]:
        results = await self.batcher.annotate(project.annotator, list(as_documents(documents)), **options)
        self.metrics.documents.labels(project.name).inc(len(results))
        return results

    def _classify_for_a_query(self, text: str, name: str | None) -> Future[Any]:
        ranked: Future[Any] = Future()

        def finish(done: Future[list[Result]]) -> None:
            concepts = () if done.exception() else done.result()[0].concepts
            ranked.set_result([(public_iri(concept.uri), concept.score) for concept in concepts])

        with suppress(InputError):
            # Checked here, so that a text past the limit cannot fail the others in its batch.
            documents = list(as_documents(text))
            self.batcher.submit(self.project(name).annotator, documents, k=_CONCEPTS_FOR_QUERIES).add_done_callback(
                finish
            )
            return ranked
        ranked.set_result([])
        return ranked

    def why_not_writable(self, request: Request) -> str | None:
        if not request.state.may_write:
            return "this server is public and read-only"
        return None if self.store.is_kept else "nothing can be stored; start the server with --store FOLDER"

    def require_writable(self, request: Request) -> None:
        if cause := self.why_not_writable(request):
            raise HTTPException(403, cause)

    def close(self) -> None:
        self.store.close()
        self.batcher.close()


async def _state_of(request: Request) -> State:
    state: State = request.app.state.kgtax
    return state


Served = Annotated[State, Depends(_state_of)]


async def _project_of(state: Served, project: str | None = None) -> Project:
    return state.project(project)


Chosen = Annotated[Project, Depends(_project_of)]
