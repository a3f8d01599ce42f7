"""The Reconciliation Service API, version 0.2, which OpenRefine speaks."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, TypeAdapter

from kgtax.documents.document import as_documents
from kgtax.formats.terms import SKOS
from kgtax.project import Project
from kgtax.server.media import fields_of
from kgtax.server.state import Served, State

router = APIRouter(tags=["Reconciliation"])

_TYPES = [{"id": SKOS + "Concept", "name": "Concept"}]
# A match by meaning alone ranks below a good one by name.
_BEST_BY_MEANING = 60
_FORM = {
    "application/x-www-form-urlencoded": {"schema": {"type": "object", "properties": {"queries": {"type": "string"}}}}
}


class Question(BaseModel):
    query: str = Field("", max_length=2000)
    limit: int = Field(5, ge=1)


_QUESTIONS: TypeAdapter[dict[str, Question]] = TypeAdapter(Annotated[dict[str, Question], Field(max_length=500)])


@router.get("/reconcile")
@router.get("/projects/{project}/reconcile")
async def manifest(
    request: Request, state: Served, project: str | None = None, queries: str | None = None
) -> dict[str, Any]:
    """The service manifest or, with `queries`, candidates for each."""
    chosen = state.project(project)
    if queries is not None:
        return await _reconciled(state, chosen, queries)
    base = str(request.base_url)
    return {
        "versions": ["0.2"],
        "name": f"kgtax: {chosen.name}",
        "identifierSpace": next(iter(chosen.taxonomy.schemes), SKOS + "Concept"),
        "schemaSpace": SKOS,
        "defaultTypes": _TYPES,
        "view": {"url": f"{base}ui/concepts?project={chosen.name}&uri={{{{id}}}}"},
        "suggest": {"entity": {"service_url": f"{base}projects/{chosen.name}/reconcile", "service_path": "/suggest"}},
    }


@router.post("/reconcile", openapi_extra={"requestBody": {"content": _FORM}})
@router.post("/projects/{project}/reconcile", openapi_extra={"requestBody": {"content": _FORM}})
async def reconcile(request: Request, state: Served, project: str | None = None) -> dict[str, Any]:
    """Candidates for each query: by name, and then by meaning. Only a unique exact name is a sure match."""
    return await manifest(request, state, project, (await fields_of(request)).get("queries"))


@router.get("/projects/{project}/reconcile/suggest")
def suggest(
    state: Served, project: str, prefix: str = "", cursor: Annotated[int, Query(ge=0, le=1000)] = 0
) -> dict[str, Any]:
    """Completes a concept's name."""
    chosen = state.project(project)
    return {"result": [_entity(chosen, hit.concept) for hit in chosen.search(prefix, cursor + 10)[cursor:]]}


def _entity(project: Project, number: int) -> dict[str, Any]:
    brief = project.brief(number)
    return {"id": brief["uri"], "name": brief["label"], "description": " > ".join(brief["ancestors"])}


async def _reconciled(state: State, project: Project, queries: str) -> dict[str, Any]:
    questions = _QUESTIONS.validate_json(queries)
    by_name = await run_in_threadpool(lambda: [project.search(each.query, 50) for each in questions.values()])
    exact = [[hit.concept for hit in hits if hit.fit == 1] for hits in by_name]
    unmatched = ["" if sure else each.query for each, sure in zip(questions.values(), exact, strict=True)]
    by_meaning = await state.annotate(project, list(as_documents(unmatched)))
    answers = {}
    for (key, question), hits, sure, result in zip(questions.items(), by_name, exact, by_meaning, strict=True):
        scores = {project.taxonomy.numbers[c.uri]: _BEST_BY_MEANING * c.score for c in result.concepts}
        scores |= {hit.concept: max(100 * hit.fit, scores.get(hit.concept, 0)) for hit in hits}
        best = sorted(scores, key=lambda number: -scores[number])[: question.limit]
        candidates = [
            _entity(project, n) | {"score": round(scores[n], 1), "match": [n] == sure, "type": _TYPES} for n in best
        ]
        answers[key] = {"result": candidates}
    return answers
