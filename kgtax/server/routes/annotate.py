"""Annotating texts."""

import io
import threading
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, model_validator

from kgtax import limits
from kgtax.classify.results import Result
from kgtax.documents.document import Document
from kgtax.documents.reading import read_documents
from kgtax.export.writing import write_rdf
from kgtax.server.media import RDF_TYPES, UPLOAD, acceptable, upload_of
from kgtax.server.state import Served

router = APIRouter(tags=["Annotating"])

# PDFium is not safe for threads.
_extracting = threading.Lock()
Names = Annotated[list[str], Field(max_length=100)]


class Text(BaseModel):
    id: str | int | None = None
    text: str

    def document(self, number: int = 1) -> Document:
        return Document(str(number if self.id is None else self.id), self.text)


class Annotating(BaseModel, extra="forbid"):
    documents: list[Text] | None = None
    text: str | None = Field(None, description="One text, instead of `documents`.")
    project: str | None = Field(None, description="Needed only when several are served.")
    store: bool = False
    k: int = Field(5, ge=1)
    threshold: Annotated[float, Field(ge=0, le=1)] | Literal["auto"] | None = None
    level: int | None = Field(None, ge=1, le=10_000)
    min_level: int | None = Field(None, ge=1, le=10_000)
    under: Names = []
    exclude: Names = []
    no_assign: Names = []
    explain: bool = False

    @model_validator(mode="after")
    def _has_texts(self) -> Annotating:
        if (self.documents is None) == (self.text is None):
            raise ValueError("give either documents or text")
        return self


@router.post("/annotate", responses={200: {"content": {name: {} for name in RDF_TYPES}}})
async def annotate(body: Annotating, request: Request, state: Served) -> Response:
    """Chooses concepts for one text or many. The Accept header chooses between JSON and Web Annotations in RDF."""
    project, media_type = state.project(body.project), acceptable(request, ["application/json", *RDF_TYPES])[0]
    if body.store:
        state.require_writable(request)
    texts = [Text(text=body.text or "")] if body.documents is None else body.documents
    limits.SUGGESTIONS.check(len(texts) * min(body.k, len(project.taxonomy.concepts)), "documents times k", None)
    options = body.model_dump(exclude={"documents", "text", "project", "store"})
    results = await state.annotate(project, [text.document(n) for n, text in enumerate(texts, 1)], **options)
    if body.store:
        await run_in_threadpool(state.store.write, project.name, results)
    if media_type not in RDF_TYPES:
        return JSONResponse({"results": [result.as_dict() for result in results]}, headers={"Vary": "Accept"})
    content = await run_in_threadpool(_as_rdf, results, RDF_TYPES[media_type], state.store.doc_base)
    return Response(content, headers={"Vary": "Accept"}, media_type=media_type)


def _as_rdf(results: list[Result], syntax: str, doc_base: str | None) -> bytes:
    write_rdf(results, syntax, output := io.BytesIO(), doc_base)
    return output.getvalue()


@router.post("/extract", openapi_extra=UPLOAD)
async def extract(request: Request, filename: str | None = None) -> dict[str, Any]:
    """The documents in an uploaded file of any format that `kgtax annotate` reads, as `/annotate` takes them."""
    async with upload_of(request, filename) as path:
        return {"documents": await run_in_threadpool(_documents_in, path)}


def _documents_in(path: Path) -> list[dict[str, str]]:
    documents, size = [], 0
    with _extracting:
        for document in read_documents(path):
            size += len(document.text) + 100
            limits.REQUEST_BYTES.check(size, "its text", path.name)
            documents.append({"id": document.id, "text": document.text})
    return documents
