"""The one shape of every error that the server sends, and of every page."""

import secrets
from collections.abc import Mapping

from starlette.responses import HTMLResponse, JSONResponse

from scorer.reports.pages import render


def error(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, headers)


def scripted_page(template: str, **values: object) -> HTMLResponse:
    """Only the page's own script may run, and no other site may frame it."""
    nonce = secrets.token_urlsafe()
    policy = (
        f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; "
        "connect-src 'self'; img-src data:; frame-ancestors 'none'"
    )
    html = render(template, nonce=nonce, **values)
    return HTMLResponse(html, headers={"Content-Security-Policy": policy})
