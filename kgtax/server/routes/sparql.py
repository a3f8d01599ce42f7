"""The SPARQL 1.1 Protocol, for queries only."""

import asyncio
from typing import Any

import pyoxigraph
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from pyoxigraph import RdfFormat
from starlette.datastructures import ImmutableMultiDict

from kgtax.errors import InputError, OverloadedError
from kgtax.formats.terms import escaped_iri, is_valid_iri
from kgtax.server.media import RDF_TYPES, acceptable, content_type, form_of, sent_once
from kgtax.server.state import Served, State

router = APIRouter(tags=["SPARQL"])

_RESULT_TYPES = [
    "application/sparql-results+json",
    "application/sparql-results+xml",
    *RDF_TYPES,
    "text/csv",
    "text/tab-separated-values",
    "application/json",
    "application/xml",
]
_GRAPH_PARAMETERS = ("default-graph-uri", "named-graph-uri")
_SECONDS_IN_LINE = 5
_places = asyncio.Semaphore(8)
_ANSWERS: dict[int | str, dict[str, Any]] = {200: {"content": {name: {} for name in _RESULT_TYPES}}}
_TEXT = {"type": "string"}
_BODY = {
    "application/sparql-query": {"schema": _TEXT},
    "application/x-www-form-urlencoded": {"schema": {"type": "object", "properties": {"query": _TEXT}}},
}


@router.get("/sparql", response_class=Response, responses=_ANSWERS)
async def query_by_get(request: Request, state: Served, query: str | None = None) -> Response:
    """Runs a query over the taxonomies and annotations. Without one, it gives the service description."""
    if query is None and "update" not in request.query_params:
        return _description(request, state)
    return await _run(request, state, request.query_params.multi_items())


@router.post("/sparql", response_class=Response, responses=_ANSWERS, openapi_extra={"requestBody": {"content": _BODY}})
async def query_by_post(request: Request, state: Served) -> Response:
    """Runs a query that is sent as a form, or as the body."""
    given, kind = request.query_params.multi_items(), content_type(request)
    if kind == "application/x-www-form-urlencoded":
        given += [(name, str(value)) for name, value in (await form_of(request)).multi_items()]
    elif kind in ("application/sparql-query", "application/sparql-update"):
        try:
            given.append((kind.rpartition("-")[2], (await request.body()).decode()))
        except UnicodeDecodeError:
            raise InputError("the query is not UTF-8") from None
    else:
        raise HTTPException(415, f"send the query as {' or '.join(_BODY)}")
    return await _run(request, state, given)


async def _run(request: Request, state: State, given: list[tuple[str, str]]) -> Response:
    parameters = ImmutableMultiDict(given)
    if "update" in parameters:
        raise HTTPException(403, "this endpoint is read-only")
    if len(parameters.getlist("query")) != 1:
        raise InputError("give exactly one query")
    types, datasets = acceptable(request, _RESULT_TYPES), [parameters.getlist(name) for name in _GRAPH_PARAMETERS]
    try:
        await asyncio.wait_for(_places.acquire(), _SECONDS_IN_LINE)
    except TimeoutError:
        raise OverloadedError("too many queries are running") from None
    try:
        arguments = {"query": parameters["query"], "datasets": datasets, "types": types}
        path, media_type = await run_in_threadpool(state.store.to_file, "query", **arguments)
    finally:
        _places.release()
    if media_type is None:
        raise HTTPException(406, "this form of query has no result of the types in the Accept header")
    return sent_once(path, media_type)


def _description(request: Request, state: State) -> Response:
    media_type = acceptable(request, [*RDF_TYPES, "text/html"])[0]
    if media_type == "text/html":
        return RedirectResponse("ui/sparql")
    endpoint = escaped_iri(str(request.url.replace(query="")))
    turtle = state.templates.render("service.ttl.j2", projects=state.projects)
    triples = pyoxigraph.parse(
        turtle, RdfFormat.TURTLE, base_iri=endpoint if is_valid_iri(endpoint) else "http://localhost/sparql"
    )
    content = pyoxigraph.serialize(triples, format=RdfFormat.from_media_type(media_type))
    return Response(content, headers={"Vary": "Accept"}, media_type=media_type)
