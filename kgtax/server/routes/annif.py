"""Annif's REST API, version 1."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from kgtax import __version__, limits
from kgtax.documents.document import Document, as_documents
from kgtax.errors import InputError
from kgtax.formats.terms import public_iri
from kgtax.languages import language_shares
from kgtax.project import Project
from kgtax.server.media import fields_of
from kgtax.server.state import Served, State

router = APIRouter(prefix="/v1", tags=["Annif's API"])


class Choosing(BaseModel):
    limit: int = Field(10, ge=0, le=2**31 - 1)
    threshold: float = Field(0, ge=0, le=1)
    language: str | None = None


class Suggesting(Choosing):
    text: str


class Text(BaseModel):
    text: str
    document_id: str | None = None


class Texts(BaseModel):
    documents: list[Text] = Field(max_length=32)


class Subject(BaseModel):
    uri: str


class Indexed(BaseModel):
    text: str = ""
    subjects: list[Subject] = []


class Detecting(BaseModel):
    text: str
    languages: list[Annotated[str, Field(min_length=2, max_length=3)]] = Field(min_length=1, max_length=5)


def _vocabulary(project: Project) -> dict[str, Any]:
    return {
        "vocab_id": project.name,
        "languages": project.languages,
        "size": len(project.taxonomy.concepts),
        "loaded": True,
    }


def _project(project: Project) -> dict[str, Any]:
    return {
        "project_id": project.name,
        "name": project.taxonomy.name,
        "language": project.lang,
        "backend": {"backend_id": f"kgtax-{project.classifier.run.method}"},
        "vocab": _vocabulary(project),
        "vocab_language": project.lang,
        "is_trained": True,
        "modification_time": None,
        "metadata_fields": [],
    }


@router.get("/")
async def about() -> dict[str, str]:
    """The API's title, and kgtax's version."""
    return {"title": "Annif REST API", "version": __version__}


@router.get("/vocabs")
async def vocabs(state: Served) -> dict[str, Any]:
    """Each project's vocabulary."""
    return {"vocabs": list(map(_vocabulary, state.projects.values()))}


@router.get("/projects")
async def projects(state: Served) -> dict[str, Any]:
    """The taxonomies and models that are served."""
    return {"projects": list(map(_project, state.projects.values()))}


@router.get("/projects/{project_id}")
async def project(project_id: str, state: Served) -> dict[str, Any]:
    """One of them."""
    return _project(state.project(project_id))


_FORM = {"content": {"application/x-www-form-urlencoded": {"schema": Suggesting.model_json_schema()}}, "required": True}


@router.post("/projects/{project_id}/suggest", openapi_extra={"requestBody": _FORM})
async def suggest(project_id: str, request: Request, state: Served) -> dict[str, Any]:
    """Subjects for one text."""
    project, form = state.project(project_id), Suggesting.model_validate(await fields_of(request))
    return {"results": (await _suggestions(state, project, [form.text], form))[0]}


@router.post("/projects/{project_id}/suggest-batch")
async def suggest_batch(
    project_id: str, body: Texts, options: Annotated[Choosing, Query()], state: Served
) -> list[dict[str, Any]]:
    """Subjects for up to 32 texts."""
    found = await _suggestions(state, state.project(project_id), [each.text for each in body.documents], options)
    return [
        {"results": results, "document_id": each.document_id}
        for results, each in zip(found, body.documents, strict=True)
    ]


async def _suggestions(
    state: State, project: Project, texts: Sequence[str], options: Choosing
) -> list[list[dict[str, Any]]]:
    if (lang := options.language or project.lang) not in project.languages:
        raise InputError(f"the vocabulary has no labels in {lang[:20]!r}")
    limits.SUGGESTIONS.check(
        len(texts) * min(options.limit, len(project.taxonomy.concepts)), "documents times limit", None
    )
    results = await state.annotate(
        project, list(as_documents(texts)), k=max(options.limit, 1), threshold=options.threshold
    )
    return [
        [
            {"uri": public_iri(c.uri), "label": project.label(c.uri, lang), "notation": c.notation, "score": c.score}
            for c in result.concepts[: options.limit]
        ]
        for result in results
    ]


@router.post("/projects/{project_id}/learn", status_code=204)
def learn(project_id: str, body: list[Indexed], request: Request, state: Served) -> None:
    """Stores the subjects as accepted, for the next `kgtax train`. As in Annif, unknown ones are passed over."""
    project = state.project(project_id)
    state.require_writable(request)
    documents = as_documents(Document("learnt", each.text) for each in body)
    subjects = [{s.uri: True for s in each.subjects if s.uri in project.taxonomy.numbers} for each in body]
    state.store.decide(project.name, [(d, s) for d, s in zip(documents, subjects, strict=True) if s and d.text.strip()])


@router.post("/detect-language")
def detect_language(body: Detecting) -> dict[str, Any]:
    """The share of the text in each of the languages; the rest is under null."""
    found = language_shares([body.text])
    shares: dict[str | None, float] = {language: found.get(language.lower(), 0) for language in body.languages}
    shares[None] = max(0, round(1 - sum(shares.values()), 2))
    return {"results": [{"language": name, "score": shares[name]} for name in sorted(shares, key=lambda n: -shares[n])]}
