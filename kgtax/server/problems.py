"""Errors as application/problem+json (RFC 9457)."""

from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException

from kgtax.errors import InputError, KgtaxError, LimitError, NotFoundError
from kgtax.formats.rendering import printable

MEDIA_TYPE = "application/problem+json"
HANDLED = (HTTPException, KgtaxError, RequestValidationError, ValidationError, Exception)

_STATUSES = {NotFoundError: 404, LimitError: 413, InputError: 400, KgtaxError: 503}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def problem_for(error: Exception) -> JSONResponse:
    status, detail, headers = 500, "this is a fault in kgtax; the server's log has more", {}
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, dict(error.headers or {})
    elif isinstance(error, RequestValidationError | ValidationError):
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
        status, detail = 400, "; ".join(faults)
    elif isinstance(error, KgtaxError):
        status, detail = next(code for kind, code in _STATUSES.items() if isinstance(error, kind)), str(error)
    problem = Problem(title=HTTPStatus(status).phrase, status=status, detail=printable(detail)[:2000])
    return JSONResponse(
        problem.model_dump(), status, headers | ({"Retry-After": "2"} if status == 503 else {}), MEDIA_TYPE
    )
