"""The routes of the review page. All but the empty page itself need the review's token."""

import tempfile
from pathlib import Path
from threading import Lock
from typing import Annotated, Literal

from fastapi import FastAPI
from fastapi.responses import HTMLResponse, Response
from pydantic import BaseModel, Field

from indexer.errors import SamesenseError
from scorer.matching.deduplication import Deduplication
from scorer.reports.pages import render
from scorer.review.session import Review
from scorer.server.guard import Guard
from scorer.server.replies import error, scripted_page

_PAGE = 25


class View(BaseModel):
    tab: Literal["ask", "matched", "held", "decided"] = "ask"
    words: str = ""
    page: Annotated[int, Field(ge=0)] = 0


class Step(BaseModel):
    action: Literal["same", "different", "forget", "skip", "undo"]
    left: str = ""
    right: str = ""


def review_application(review: Review, token: str) -> FastAPI:
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    app.add_middleware(Guard, token=token)
    app.add_middleware(Guard, token=None)  # even with the token, only as localhost
    app.add_exception_handler(SamesenseError, lambda _, problem: error(409, str(problem)))
    app.add_exception_handler(OSError, lambda _, problem: error(503, f"Not saved: {problem}"))
    turn, source = Lock(), review.lists[0].table
    suffix = {"lines": "txt"}.get(source.format, source.format)

    @app.get("/")
    def page() -> Response:
        return scripted_page("review.html")

    @app.post("/view")
    def view(body: View) -> Response:
        with turn:
            lists = {
                "matched": review.matched(),
                "held": review.held(),
                "decided": review.decided(),
            }
            found = review.search(lists.get(body.tab, []), body.words)
            start = min(body.page, max(len(found) - 1, 0) // _PAGE) * _PAGE
            questions = [review.question(*pair) for pair in found[start : start + _PAGE]]
            html = render(
                "review_view.html",
                tab=body.tab,
                counts={name: len(pairs) for name, pairs in lists.items()},
                standing=review.standing(),
                warnings=review.result().warnings,
                asked=review.next_question() if body.tab == "ask" else None,
                questions=questions,
                start=start,
                found=len(found),
                page=start // _PAGE,
                files=_files(review, suffix),
            )
        return HTMLResponse(html)

    @app.post("/step", status_code=204)
    def step(body: Step) -> None:
        with turn:
            if body.action == "undo":
                review.undo()
            elif body.action == "skip":
                review.skip(body.left, body.right)
            else:
                same = {"same": True, "different": False}.get(body.action)
                review.decide(body.left, body.right, same)

    @app.post("/file/{name}")
    def file(name: str) -> Response:
        with turn, tempfile.TemporaryDirectory() as folder:
            result, names = review.result(), _files(review, suffix)
            if name not in names:
                return error(404, f"The files are {' and '.join(names)}.")
            main, rest = (Path(folder, own) for own in names)
            if isinstance(result, Deduplication):
                result.save(main, rest)
            else:
                result.save(main, unmatched=rest)
            return Response(Path(folder, name).read_bytes(), media_type="application/octet-stream")

    return app


def _files(review: Review, suffix: str) -> list[str]:
    table = "csv" if suffix == "txt" else suffix
    if isinstance(review.result(), Deduplication):
        return [f"kept.{suffix}", f"dropped.{table}"]
    return [f"matches.{table}", f"unmatched.{table}"]
