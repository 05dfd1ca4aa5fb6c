"""The web page and the HTTP API. They need the `serve` extra."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from indexer.extras import missing_extra

if TYPE_CHECKING:
    from fastapi import FastAPI

    from scorer.scoring import Scorer


def create_app(scorer: "Scorer", *, token: str | None = None) -> "FastAPI":
    """An ASGI application. Without a token, it answers only requests addressed to loopback."""
    require_extra()
    from scorer.server.routes import application

    return application(scorer, token)


def require_extra() -> None:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise missing_extra("Serving a page", "serve", "fastapi", "uvicorn")
