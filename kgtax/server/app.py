"""The application, and running it."""

import logging
import os
import socket
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

import uvicorn
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware

from kgtax import __version__
from kgtax.annotator import Annotator
from kgtax.errors import InputError
from kgtax.formats.rdf_reading import check_base
from kgtax.formats.reading import StrPath
from kgtax.project import Project, name_for
from kgtax.server import problems
from kgtax.server.access import Access
from kgtax.server.gate import Gate
from kgtax.server.routes import annif, annotate, annotations, concepts, operations, pages, reconcile, sparql, validate
from kgtax.server.state import State
from kgtax.sources import Source
from kgtax.taxonomy.model import Taxonomy

log = logging.getLogger(__name__)

_SECONDS_TO_FINISH = 5


def create_app(state: State, access: Access) -> FastAPI:
    problem = {
        "description": "A problem",
        "content": {problems.MEDIA_TYPE: {"schema": problems.Problem.model_json_schema()}},
    }
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="kgtax",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        responses={"4XX": problem, 503: problem},
        telemetry={
            "auto_configure": False,
            "tracing": False,
            "metrics": False,
            "logs": False,
            "operation_spans": False,
        },
    )
    app.state.kgtax = state
    for module in (annotate, annotations, concepts, validate, sparql, annif, reconcile, operations, pages):
        app.include_router(module.router)
    for kind in problems.HANDLED:
        app.add_exception_handler(kind, lambda _, error: problems.problem_for(error))
    app.add_middleware(Gate, access=access, metrics=state.metrics)
    if access.cors:
        app.add_middleware(CORSMiddleware, allow_origins=access.cors, allow_methods=["*"], allow_headers=["*"])
    return app


def named(sources: Sequence[tuple[str | None, Source]]) -> dict[str, Source]:
    """A source without a name of its own is named after its file or folder."""
    projects: dict[str, Source] = {}
    for own, source in sources:
        if (name := own or name_for(source)) in projects:
            raise InputError(f"two projects would be named {name!r}; name them as NAME=SOURCE")
        projects[name] = source
    return projects


def serve(
    sources: Source | Sequence[Source] | Mapping[str, Source],
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    store: StrPath | None = None,
    load: Sequence[StrPath] = (),
    doc_base: str | None = None,
    token: str | None = None,
    public: bool = False,
    cors: Sequence[str] = (),
    allow_host: Sequence[str] = (),
    **annotator_options: Any,
) -> None:
    """Serves until interrupted. Other options are Annotator's. docs/server.md has the routes."""
    access = Access(
        host, token or os.environ.get("KGTAX_TOKEN") or None, public, [o.rstrip("/") for o in cors], allow_host
    )
    doc_base = doc_base and check_base(doc_base, "--doc-base")
    if not isinstance(sources, Mapping):
        sources = named(
            [(None, s) for s in ([sources] if isinstance(sources, str | os.PathLike | Taxonomy) else sources)]
        )
    if load and (store is None or len(sources) != 1):
        raise InputError("--load needs --store, and exactly one SOURCE")
    with _bound(host, port) as listener:
        projects = [Project(name, Annotator(source, **annotator_options)) for name, source in sources.items()]
        with closing(State(projects, None if store is None else str(store), doc_base)) as state:
            state.store.hold_taxonomies({project.name: project.taxonomy for project in projects})
            for path in map(str, load):
                count = state.store.call("load", project=projects[0].name, path=path, name=path, in_bulk=True)
                log.info("%s: loaded %d annotations.", path, count)
            for project in projects:
                list(project.annotator.annotate("The first request should not wait for the model."))
            config = uvicorn.Config(
                create_app(state, access),
                log_level="warning",
                lifespan="off",
                ws="none",
                server_header=False,
                timeout_graceful_shutdown=_SECONDS_TO_FINISH,
            )
            listener.listen(config.backlog)
            address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
            log.info("Serving %s at %s", ", ".join(sources), address)
            uvicorn.Server(config).run([listener])


def _bound(host: str, port: int) -> socket.socket:
    """Bound before the models load, so that a port in use is found at once."""
    # asyncio turns off Nagle's algorithm only for sockets that name their protocol.
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
        listener.bind((host, port))
    except (OSError, OverflowError) as error:
        listener.close()
        raise InputError(f"cannot listen on {host}, port {port}: {getattr(error, 'strerror', error)}") from None
    return listener
