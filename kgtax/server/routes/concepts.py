"""Searching for concepts, and looking one up."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from kgtax.server.state import Chosen

router = APIRouter(tags=["Concepts"])


@router.get("/concepts")
def concepts(
    project: Chosen,
    q: Annotated[str | None, Query(description="Part of a label, synonym or notation, in any language.")] = None,
    uri: Annotated[str | None, Query(description="One concept's IRI, notation or label.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 20,
) -> dict[str, Any]:
    """With `uri`, one concept in full. With `q`, the best matches. With neither, the top concepts."""
    if uri is not None:
        return project.details(project.find(uri))
    if q is None:
        return {"concepts": project.briefs(project.taxonomy.hierarchy.tops)}
    return {"concepts": [project.brief(hit.concept) | {"matched": hit.name} for hit in project.search(q, limit)]}
