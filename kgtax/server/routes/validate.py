"""Validating an uploaded vocabulary."""

import os
import subprocess
import sys
import threading
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from kgtax import limits
from kgtax.errors import InputError, OverloadedError
from kgtax.server.media import RDF_TYPES, UPLOAD, acceptable, upload_of

router = APIRouter(tags=["Concepts"])

_FORMATS = {"application/json": "json", "text/html": "html", "text/plain": "text", **RDF_TYPES}
_UNPACKED_TIMES_THE_LIMIT, _TIMES_A_QUERY = 10, 4
_places = threading.BoundedSemaphore(2)


@router.post("/validate", openapi_extra=UPLOAD, responses={200: {"content": {name: {} for name in _FORMATS}}})
async def validate(request: Request, filename: str | None = None, advice: bool = False) -> Response:
    """The report of `kgtax validate`: JSON, HTML, text or SHACL. `conforms` says whether it is valid."""
    media_type = acceptable(request, _FORMATS)[0]
    if not _places.acquire(blocking=False):
        raise OverloadedError("other vocabularies are being validated")
    try:
        async with upload_of(request, filename) as path:
            report = await run_in_threadpool(_validated, path, _FORMATS[media_type], advice)
    finally:
        _places.release()
    return Response(report, headers={"Vary": "Accept"}, media_type=media_type)


def _validated(path: Path, format: str, advice: bool) -> bytes:
    """In a process of its own, which can be stopped and gives its memory back."""
    command = [sys.executable, "-P", "-m", "kgtax", "validate", str(path), "--format", format, *["--advice"] * advice]
    size = min(limits.FILE_BYTES.value, _UNPACKED_TIMES_THE_LIMIT * limits.REQUEST_BYTES.value)
    try:
        done = subprocess.run(
            command,
            env=os.environ | {limits.FILE_BYTES.variable: str(size)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMES_A_QUERY * limits.QUERY_SECONDS.value,
        )
    except subprocess.TimeoutExpired:
        raise InputError("takes too long to validate here; run `kgtax validate` on it", path.name) from None
    if done.returncode not in (0, 1) or not done.stdout:
        said = done.stderr.decode(errors="replace").partition("error: ")[2].strip()
        raise InputError(said if done.returncode == InputError.exit_status else f"{path.name}: could not be validated")
    return done.stdout
