"""Media types: choosing one for an answer, and taking an upload."""

import re
import shutil
import tempfile
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from pathlib import Path

import mimeparse
from fastapi import HTTPException, Request
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask
from starlette.datastructures import FormData, UploadFile

from kgtax import limits
from kgtax.errors import InputError

RDF_TYPES = {
    "text/turtle": "turtle",
    "application/ld+json": "jsonld",
    "application/n-triples": "ntriples",
    "application/rdf+xml": "rdfxml",
}
_EXTENSIONS = RDF_TYPES | {
    "application/trig": "trig",
    "application/n-quads": "nq",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "text/plain": "txt",
    "text/html": "html",
    "application/pdf": "pdf",
}
_MOST_FIELDS = 200_000
_FILE = {"type": "string", "format": "binary"}
UPLOAD = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}},
            "text/turtle": {"schema": _FILE},
        },
    }
}


def acceptable(request: Request, offered: Collection[str]) -> list[str]:
    """Those that the client takes, best first. Among equals the order stays."""
    try:
        qualities = {name: mimeparse.quality(name, request.headers.get("accept") or "*/*") for name in offered}
    except ValueError, IndexError:
        raise InputError("the Accept header is malformed") from None
    if not any(qualities.values()):
        raise HTTPException(406, f"this can be given as {', '.join(offered)}")
    return sorted(filter(qualities.__getitem__, offered), key=lambda name: -qualities[name])


def content_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def form_of(request: Request) -> FormData:
    """The gate has bounded its size, so the parser's own lower limits are lifted."""
    return await request.form(max_files=1, max_fields=_MOST_FIELDS, max_part_size=limits.REQUEST_BYTES.value)


async def fields_of(request: Request) -> dict[str, str]:
    return {name: value for name, value in (await form_of(request)).items() if isinstance(value, str)}


@asynccontextmanager
async def upload_of(request: Request, filename: str | None) -> AsyncIterator[Path]:
    """The form's `file`, or else the body, as a temporary file whose name tells its format."""
    file = (await form_of(request)).get("file") if content_type(request) == "multipart/form-data" else None
    if content_type(request) == "multipart/form-data" and not isinstance(file, UploadFile):
        raise InputError("the form has no file in the field 'file'")
    name = filename or getattr(file, "filename", None)
    if not name and content_type(request) not in _EXTENSIONS:
        raise HTTPException(415, f"give ?filename= with an extension, or a Content-Type of {', '.join(_EXTENSIONS)}")
    safe = re.sub(r"[^A-Za-z0-9._-]", "_", name or f"upload.{_EXTENSIONS[content_type(request)]}")[-100:].lstrip(".-")
    with tempfile.TemporaryDirectory(prefix="kgtax-") as folder:
        with (path := Path(folder, safe or "upload")).open("wb") as target:
            if isinstance(file, UploadFile):
                shutil.copyfileobj(file.file, target)
                await file.close()
            else:
                target.write(await request.body())
        try:
            yield path
        except InputError as error:
            raise type(error)(str(error).replace(str(path), path.name)) from None


def sent_once(path: Path, media_type: str, filename: str | None = None) -> FileResponse:
    return FileResponse(path, 200, {"Vary": "Accept"}, media_type, BackgroundTask(path.unlink), filename)
