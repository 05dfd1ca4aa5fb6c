"""The one shape of every error that the server sends."""

from collections.abc import Mapping

from starlette.responses import JSONResponse


def error(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, headers)
