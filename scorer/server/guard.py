"""What a request must pass before its body is read."""

import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from scorer.limits import MAX_REQUEST_BYTES
from scorer.server.loopback import is_loopback
from scorer.server.replies import error

OPEN_PATHS = ("/", "/health", "/openapi.json")
"""These need no token, and are answered however busy the server is."""


@dataclass
class Guard:
    app: ASGIApp
    token: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = scope["type"] == "http" and self._refusal(scope["path"], Headers(scope=scope))
        await (refusal or self.app)(scope, receive, send)

    def _refusal(self, path: str, headers: Headers) -> JSONResponse | None:
        # A web page elsewhere can point its own name at loopback, but cannot change this header.
        if not self.token and not is_loopback(_host(headers)):
            return error(403, "Address this server as localhost, or start it with a token.")
        given, wanted = headers.get("authorization", "").encode(), f"Bearer {self.token}".encode()
        if self.token and path not in OPEN_PATHS and not secrets.compare_digest(given, wanted):
            problem = "The token is missing or wrong. Send the header Authorization: Bearer TOKEN."
            return error(401, problem, {"WWW-Authenticate": "Bearer"})
        if "transfer-encoding" in headers:
            return error(411, "The request has no stated size. Send a Content-Length header.")
        length = headers.get("content-length", "0")
        if not length.isdecimal() or len(length) >= 20 or int(length) > MAX_REQUEST_BYTES:
            return error(413, f"The limit is {MAX_REQUEST_BYTES:,} bytes. Send smaller batches.")
        return None


def _host(headers: Headers) -> str | None:
    try:
        return urlsplit(f"//{headers.get('host', '')}").hostname
    except ValueError:
        return None
