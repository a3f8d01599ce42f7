"""What every request passes: access, the limits on size and load, safe headers, and the metrics."""

import asyncio
import time

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgtax import limits
from kgtax.errors import KgtaxError, OverloadedError
from kgtax.server.access import Access
from kgtax.server.metrics import Metrics
from kgtax.server.problems import problem_for

_POLICY = "default-src 'none'; style-src 'self' 'unsafe-inline'; script-src 'self'; connect-src 'self'; img-src data:; "
_SAFE_HEADERS = [
    (b"content-security-policy", f"{_POLICY}form-action 'self'; base-uri 'none'; frame-ancestors 'none'".encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]
# Together, the requests under way may be as large as this many of the largest.
_LARGEST_AT_ONCE = 8
_NEVER_TURNED_AWAY = ("/health", "/metrics")
_SECONDS_FOR_A_BODY = 120


class Gate:
    def __init__(self, app: ASGIApp, access: Access, metrics: Metrics) -> None:
        self._app, self._access, self._metrics = app, access, metrics
        self._most_requests, self._most_bytes = limits.REQUESTS.value, _LARGEST_AT_ONCE * limits.REQUEST_BYTES.value
        self._requests = self._bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start, status, body = time.perf_counter(), 500, bytearray()

        async def send_safely(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message["headers"], *_SAFE_HEADERS]
            await send(message)

        self._requests += 1
        try:
            try:
                if not await self._admit(scope, receive, body):
                    return
            except (HTTPException, KgtaxError) as error:
                await problem_for(error)(scope, receive, send_safely)
                return
            unread = [{"type": "http.request", "body": bytes(body)}]

            async def replay() -> Message:
                return unread.pop() if unread else await receive()

            await self._app(scope, replay, send_safely)
        finally:
            self._requests, self._bytes = self._requests - 1, self._bytes - len(body)
            route = getattr(scope.get("route"), "path", "other")
            self._metrics.requests.labels(route, status).inc()
            self._metrics.seconds.labels(route).observe(time.perf_counter() - start)

    async def _admit(self, scope: Scope, receive: Receive, body: bytearray) -> bool:
        """Reads the body. False if the client has left."""
        headers = Headers(scope=scope)
        scope.setdefault("state", {})["may_write"] = self._access.admit(scope["method"], scope["path"], headers)
        if self._requests > self._most_requests and scope["path"] not in _NEVER_TURNED_AWAY:
            raise OverloadedError("the server has too many requests under way")
        limits.REQUEST_BYTES.check(int(headers.get("content-length", 0)), "the request", None)
        try:
            async with asyncio.timeout(_SECONDS_FOR_A_BODY):
                while (message := await receive())["type"] == "http.request":
                    body += (piece := message.get("body", b""))
                    self._bytes += len(piece)
                    limits.REQUEST_BYTES.check(len(body), "the request", None)
                    if piece and self._bytes > self._most_bytes:
                        raise OverloadedError("the server has too much text waiting")
                    if not message.get("more_body"):
                        return True
        except TimeoutError:
            raise HTTPException(408, "the request's body came too slowly") from None
        return False
