"""Stored annotations, and people's decisions."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from kgtax.documents.document import Document, check_size
from kgtax.errors import InputError, NotFoundError
from kgtax.formats.terms import is_valid_iri
from kgtax.server.media import RDF_TYPES, UPLOAD, acceptable, sent_once, upload_of
from kgtax.server.routes.annotate import Text
from kgtax.server.state import Chosen, Served, State

router = APIRouter(prefix="/annotations", tags=["Stored annotations"])

Named = Annotated[str, Query(description="A document's IRI, or its id.")]


class Finding(BaseModel, extra="forbid"):
    document: Text
    project: str | None = None


class Deciding(BaseModel, extra="forbid"):
    document: Text | str = Field(description="Its id and text, or the IRI or id of one that is stored.")
    project: str | None = None
    accept: list[str] = []
    reject: list[str] = []
    withdraw: list[str] = []


def _stored(state: State, project: str, name: str) -> list[str]:
    """Texts from different corpora can have one id."""
    iris = (
        [name]
        if is_valid_iri(name) and state.store.call("describe", project=project, documents=[name], whole_text=False)
        else []
    )
    return iris or state.store.call("with_id", id=name)


@router.get("")
def read(
    state: Served,
    project: Chosen,
    document: Annotated[str | None, Query(description="A document's IRI, or its id.")] = None,
    concept: Annotated[str | None, Query(description="Only documents about this concept or any under it.")] = None,
    threshold: Annotated[float, Query(ge=0, le=1)] = 0,
    offset: Annotated[int, Query(ge=0, le=100_000)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> dict[str, Any]:
    """Documents with their machine annotations and decisions. The whole text comes only with `document`."""
    if document is None:
        concepts = None if concept is None else project.subtree(project.find(concept))
        iris = state.store.call(
            "documents", project=project.name, concepts=concepts, least=threshold, offset=offset, limit=limit
        )
    else:
        iris = _stored(state, project.name, document)[offset : offset + limit]
    return {"documents": state.store.call("describe", project=project.name, documents=iris, whole_text=bool(document))}


@router.post("/find")
def find(body: Finding, state: Served) -> dict[str, Any]:
    """What is stored for the document with this id and text, whose IRI may depend on both."""
    iris = [body.document.document().iri(state.store.doc_base)]
    return {
        "documents": state.store.call(
            "describe", project=state.project(body.project).name, documents=iris, whole_text=False
        )
    }


@router.post("/decisions")
def decide(body: Deciding, request: Request, state: Served) -> dict[str, Any]:
    """Accepts or rejects concepts for a document, or withdraws such a decision. To add a concept, accept it."""
    project = state.project(body.project)
    state.require_writable(request)
    verdicts: dict[str, bool | None] = {}
    for names, verdict in ((body.accept, True), (body.reject, False), (body.withdraw, None)):
        for name in names:
            # A decision can be withdrawn after its concept has left the vocabulary.
            is_gone = verdict is None and is_valid_iri(name) and name not in project.taxonomy.numbers and "/" in name
            uri = name if is_gone else project.taxonomy.concepts[project.find(name)].uri
            if verdicts.setdefault(uri, verdict) != verdict:
                raise InputError(f"there are two decisions on {name!r}")
    if isinstance(body.document, Text):
        check_size(body.document.text, "document")
        document: Document | str = body.document.document()
    elif len(found := _stored(state, project.name, body.document)) == 1:
        document = found[0]
    else:
        raise NotFoundError(f"{len(found)} stored documents have that name; give the IRI, or the id and text")
    state.store.decide(project.name, [(document, verdicts)])
    iri = document if isinstance(document, str) else document.iri(state.store.doc_base)
    return {"documents": state.store.call("describe", project=project.name, documents=[iri], whole_text=False)}


@router.delete("")
def delete(
    request: Request,
    state: Served,
    project: Chosen,
    document: Named,
    decisions: Annotated[bool, Query(description="Also delete people's decisions on it.")] = False,
) -> dict[str, int]:
    """Deletes a document's machine annotations. Its text goes with the last annotation."""
    state.require_writable(request)
    if len(iris := _stored(state, project.name, document)) > 1:
        raise InputError(f"{len(iris)} documents have that id; name one by its IRI, such as {iris[0]}")
    return {"deleted": state.store.call("delete", project=project.name, documents=iris, decisions_too=decisions)}


@router.post("", openapi_extra=UPLOAD)
async def load(request: Request, state: Served, project: Chosen, filename: str | None = None) -> dict[str, int]:
    """Loads RDF from `kgtax annotate` or from an export. It replaces those documents' machine annotations."""
    state.require_writable(request)
    async with upload_of(request, filename) as path:
        if path.suffix.lower() in (".gz", ".zip"):
            raise InputError("unpack it first, or load it with `kgtax serve --load`", path.name)
        arguments = {"project": project.name, "path": str(path), "name": path.name, "in_bulk": False}
        return {"loaded": await run_in_threadpool(state.store.call, "load", **arguments)}


@router.get("/export", response_class=Response, responses={200: {"content": {name: {} for name in RDF_TYPES}}})
def export(request: Request, state: Served, project: Chosen) -> Response:
    """All of a project's annotations and decisions, with the documents' texts, as RDF."""
    # RDF/XML cannot hold every text.
    media_type = acceptable(request, [name for name, syntax in RDF_TYPES.items() if syntax != "rdfxml"])[0]
    path, _ = state.store.to_file("export", project=project.name, syntax=RDF_TYPES[media_type])
    return sent_once(path, media_type, f"{project.name}-annotations.{RDF_TYPES[media_type]}")


@router.get("/corpus", response_class=Response, responses={200: {"content": {"application/x-ndjson": {}}}})
def corpus(state: Served, project: Chosen) -> Response:
    """The documents that have accepted concepts, as JSON Lines for `kgtax train`."""
    return sent_once(
        state.store.to_file("corpus", project=project.name)[0], "application/x-ndjson", f"{project.name}.jsonl"
    )
