"""What a request must pass before its body is read."""

import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from scorer.limits import MAX_REQUEST_BYTES
from scorer.server.loopback import is_loopback

_OPEN = ("/", "/health", "/openapi.json")
_MOST_AT_ONCE = 128
_MOST_BYTES_AT_ONCE = 2 * MAX_REQUEST_BYTES


@dataclass
class Guard:
    app: ASGIApp
    token: str | None
    _requests: int = 0
    _bytes: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        length = headers.get("content-length", "0")
        size = int(length) if length.isdecimal() and len(length) < 20 else MAX_REQUEST_BYTES + 1
        if refusal := self._refusal(scope["path"], headers, size):
            await refusal(scope, receive, send)
            return
        self._requests, self._bytes = self._requests + 1, self._bytes + size
        try:
            await self.app(scope, receive, send)
        finally:
            self._requests, self._bytes = self._requests - 1, self._bytes - size

    def _refusal(self, path: str, headers: Headers, size: int) -> JSONResponse | None:
        # A web page elsewhere can point its own name at loopback, but cannot change this header.
        if not self.token and not is_loopback(_host(headers)):
            return error(403, "Address this server as localhost, or start it with a token.")
        given, wanted = headers.get("authorization", "").encode(), f"Bearer {self.token}".encode()
        if self.token and path not in _OPEN and not secrets.compare_digest(given, wanted):
            problem = "The token is missing or wrong. Send the header Authorization: Bearer TOKEN."
            return error(401, problem, {"WWW-Authenticate": "Bearer"})
        if "transfer-encoding" in headers:
            return error(411, "The request has no stated size. Send a Content-Length header.")
        if size > MAX_REQUEST_BYTES:
            return error(413, f"The limit is {MAX_REQUEST_BYTES:,} bytes. Send smaller batches.")
        is_full = self._requests >= _MOST_AT_ONCE or self._bytes + size > _MOST_BYTES_AT_ONCE
        if is_full and path not in _OPEN:
            return error(503, "The server is busy. Try again shortly.", {"Retry-After": "1"})
        return None


def error(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, headers)


def _host(headers: Headers) -> str | None:
    try:
        return urlsplit(f"//{headers.get('host', '')}").hostname
    except ValueError:
        return None
