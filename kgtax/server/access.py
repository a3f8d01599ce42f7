"""Who may ask what."""

import base64
import ipaddress
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import Headers

from kgtax.errors import InputError

_OPEN_TO_ALL = ("/health", "/ready")
_SHORTEST_TOKEN = 8


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    token: str | None = None
    public: bool = False
    cors: Sequence[str] = ()
    allow_host: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.token is not None and len(self.token) < _SHORTEST_TOKEN:
            raise InputError(f"the token must have at least {_SHORTEST_TOKEN} characters")
        if not (is_loopback(self.host) or self.token or self.public):
            raise InputError(f"to serve on {self.host}, set KGTAX_TOKEN, or give --public to let anyone read")
        if "*" in self.cors and not (self.token or self.public):
            raise InputError("--cors '*' would let any website write; add --public or a token")

    def admit(self, method: str, path: str, headers: Headers) -> bool:
        """Whether the request may write. Raises if it may not even read."""
        if path in _OPEN_TO_ALL:
            return False
        # A website can point its own name at 127.0.0.1, but cannot know the token.
        if not (self.token or self.public) and not self._is_own_name(headers.get("host", "")):
            raise HTTPException(403, "this server answers only as localhost; --allow-host adds a name")
        if self._comes_from_another_site(method, headers):
            raise HTTPException(403, "requests from other websites are refused; --cors allows one")
        if self.token and secrets.compare_digest(_credential(headers), self.token.encode()):
            return True
        if self.token and not self.public:
            challenge = {"WWW-Authenticate": 'Basic realm="kgtax", Bearer realm="kgtax"'}
            raise HTTPException(401, "give the token as a bearer token, or as the password", challenge)
        return not self.public

    def _is_own_name(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        return is_loopback(name) or name in map(str.lower, self.allow_host)

    def _comes_from_another_site(self, method: str, headers: Headers) -> bool:
        if (origin := headers.get("origin")) is not None:
            is_own = origin.partition("://")[2].lower() == headers.get("host", "").lower()
            return not (is_own or origin in self.cors or "*" in self.cors)
        # Images and scripts send no Origin. Following a link is the one thing that another site may do.
        is_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
        return headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not is_link


def _credential(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
    try:
        return base64.b64decode(value).partition(b":")[2]
    except ValueError:
        return b""
