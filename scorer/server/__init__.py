"""The web page and the HTTP API. They need the `serve` extra."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from indexer.extras import missing_extra

if TYPE_CHECKING:
    from fastapi import FastAPI

    from scorer.scoring import Scorer
    from scorer.searching import Searcher


def create_app(
    scorer: "Scorer", *, token: str | None = None, searchers: Sequence["Searcher"] = ()
) -> "FastAPI":
    """An ASGI application. Without a token, it answers only requests addressed to loopback.

    `POST /search` finds each of the `searchers` by its name, as it does a collection.
    """
    require_extra()
    from scorer.server.routes import application

    return application(scorer, token, searchers)


def require_extra() -> None:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise missing_extra("Serving a page", "serve", "fastapi", "uvicorn")
