"""The pages for people."""

import io
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, HTMLResponse

from kgtax.augmentation.decisions import apply_decisions, checked_decision
from kgtax.augmentation.reviewing import pending
from kgtax.formats.rdf_writing import write_graph
from kgtax.formats.rendering import printable, shipped_folder
from kgtax.server.media import fields_of
from kgtax.server.routes import annotations
from kgtax.server.state import Served

router = APIRouter(include_in_schema=False)

_DOCUMENTS_PER_PAGE = 20
# Lower scores are the tail that k fills up with.
_LEAST_SCORE_LISTED = 0.2


class _Page:
    def __init__(self, request: Request, state: Served, project: str | None = None) -> None:
        self.request, self.state = request, state
        self.project = state.project(project or next(iter(state.projects)))

    def render(self, template: str, **values: Any) -> Response:
        site = {
            "layout": "site.html.j2",
            "project": self.project,
            "projects": list(self.state.projects),
            "here": self.request.url.path,
            "read_only": self.state.why_not_writable(self.request),
        }
        return HTMLResponse(printable(self.state.templates.render(f"{template}.html.j2", **site | values)))


Page = Annotated[_Page, Depends()]


@router.get("/")
def annotating(page: Page) -> Response:
    return page.render("site_annotate")


@router.get("/ui/concepts")
def browsing(page: Page, q: str = "", uri: str = "", offset: Annotated[int, Query(ge=0, le=100_000)] = 0) -> Response:
    project = page.project
    if not uri:
        hits = [project.brief(hit.concept) for hit in project.search(q, 100)]
        return page.render("site_browse", q=q, concepts=hits if q else project.briefs(project.taxonomy.hierarchy.tops))
    number = project.find(uri)
    rows = annotations.read(page.state, project, None, uri, _LEAST_SCORE_LISTED, offset, _DOCUMENTS_PER_PAGE + 1)[
        "documents"
    ]
    return page.render(
        "site_concept",
        concept=project.details(number),
        path=list(map(project.brief, project.taxonomy.hierarchy.main_path(number)[:-1])),
        documents=rows[:_DOCUMENTS_PER_PAGE],
        subtree=set(project.subtree(number)),
        following=offset + _DOCUMENTS_PER_PAGE if rows[_DOCUMENTS_PER_PAGE:] else None,
    )


@router.get("/ui/proposals")
def proposals(page: Page) -> Response:
    return page.render("site_proposals", rows=pending(page.project.taxonomy))


@router.post("/ui/proposals")
async def reviewed(page: Page) -> Response:
    """The served taxonomy stays as it is; the result is a download."""
    fields, taxonomy = await fields_of(page.request), page.project.taxonomy
    decisions = []
    for concept in taxonomy.proposed:
        verdict, label = fields.get(f"decision {concept.uri}", ""), fields.get(f"label {concept.uri}", concept.label)
        if verdict or label != concept.label:
            decisions.append(checked_decision(concept.uri, verdict, label))
    output = io.BytesIO()
    await run_in_threadpool(lambda: write_graph(apply_decisions(taxonomy, decisions).graph, "turtle", output))
    headers = {"Content-Disposition": f'attachment; filename="{page.project.name}-reviewed.ttl"'}
    return Response(output.getvalue(), headers=headers, media_type="text/turtle")


@router.get("/ui/validation")
def validation(page: Page) -> Response:
    return page.render("validation", **page.project.validation)


@router.get("/ui/density")
def density(page: Page) -> Response:
    return page.render("inspection", **page.project.inspection)


@router.get("/ui/sparql")
def console(page: Page) -> Response:
    return page.render("site_sparql", top=page.project.brief(page.project.taxonomy.hierarchy.tops[0]))


@router.get("/docs")
def api(page: Page) -> Response:
    return page.render("site_api", api=page.request.app.openapi())


@router.get("/static/{name}")
async def static(name: Literal["site.css", "site.js", "annotate.js", "console.js", "proposals.js"]) -> Response:
    return FileResponse(
        shipped_folder("templates") / name, media_type=f"text/{'css' if 'css' in name else 'javascript'}"
    )
