"""The routes of the review page. All but the empty page itself need the review's token."""

import tempfile
from pathlib import Path
from threading import Lock
from typing import Annotated, Literal

from fastapi import FastAPI
from fastapi.responses import HTMLResponse, Response
from pydantic import BaseModel, Field

from indexer.errors import InputError, SamesenseError
from scorer.files.lists import Id, TextList
from scorer.files.pandas_frames import is_pandas
from scorer.matching.deduplication import Deduplication
from scorer.reports.pages import render, row_names
from scorer.review.session import Review
from scorer.server.guard import Guard
from scorer.server.replies import error, scripted_page

_PAGE = 25


class View(BaseModel):
    tab: Literal["ask", "matched", "held", "skipped", "decided", "any", "columns"] = "ask"
    words: str = ""
    first: str = ""
    second: str = ""
    """Two rows to show, as the page names them."""
    page: Annotated[int, Field(ge=0)] = 0


class Step(BaseModel):
    action: Literal["same", "different", "forget", "skip", "undo", "role", "accept"]
    left: str = ""
    right: str = ""
    column: str = ""
    role: str = ""


def review_application(review: Review, token: str) -> FastAPI:
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    app.add_middleware(Guard, token=token)
    app.add_middleware(Guard, token=None)  # even with the token, only as localhost
    app.add_exception_handler(SamesenseError, lambda _, problem: error(409, str(problem)))
    app.add_exception_handler(OSError, lambda _, problem: error(503, f"Not saved: {problem}"))
    turn, source = Lock(), review.lists[0].table
    suffix = {"lines": "txt"}.get(source.format, source.format)
    sides = review.lists[0], review.lists[-1]
    names, files = list(map(row_names, sides)), [Path(texts.table.name).name for texts in sides]
    if files[0] == files[1]:
        files = [texts.table.name * (len(review.lists) > 1) for texts in sides]

    @app.get("/")
    def page() -> Response:
        return scripted_page("review.html")

    @app.post("/view")
    def view(body: View) -> Response:
        with turn:
            lists = {
                "matched": review.matched(),
                "held": review.held(),
                "skipped": review.skipped(),
                "decided": review.decided(),
            }
            found = review.search(lists.get(body.tab, []), body.words)
            if body.tab == "any" and body.first:
                found = [(_id_of(sides[0], body.first), _id_of(sides[1], body.second))]
            start = min(body.page, max(len(found) - 1, 0) // _PAGE) * _PAGE
            questions = [review.question(*pair) for pair in found[start : start + _PAGE]]
            html = render(
                "review_view.html",
                tab=body.tab,
                counts={name: len(pairs) for name, pairs in lists.items()},
                standing=review.standing(),
                result=review.result(),
                to_check=review.groups_to_check(),
                columns=review.columns(),
                roles=review.roles(),
                fills=review.fill,
                names=names,
                sides=list(zip(files, map(_is_named_by_id, sides), strict=True)),
                asked=review.next_question() if body.tab == "ask" else None,
                questions=questions,
                start=start,
                found=len(found),
                page=start // _PAGE,
                downloads=_files(review, suffix),
            )
        return HTMLResponse(html)

    @app.post("/step", status_code=204)
    def step(body: Step) -> None:
        with turn:
            if body.action == "undo":
                review.undo()
            elif body.action == "accept":
                review.accept_groups()
            elif body.action == "role":
                review.set_role(body.column, body.role or None)
            elif body.action == "skip":
                review.skip(body.left, body.right)
            else:
                same = {"same": True, "different": False}.get(body.action)
                review.decide(body.left, body.right, same)

    @app.post("/file/{name}")
    def file(name: str) -> Response:
        with turn, tempfile.TemporaryDirectory() as folder:
            result, own_names = review.result(), _files(review, suffix)
            if name not in own_names:
                return error(404, f"The files are {' and '.join(own_names)}.")
            main, rest = (Path(folder, own) for own in own_names)
            if isinstance(result, Deduplication):
                result.save(main, rest)
            else:
                result.save(main, unmatched=rest)
            return Response(Path(folder, name).read_bytes(), media_type="application/octet-stream")

    return app


def _is_named_by_id(texts: TextList) -> bool:
    return texts.has_own_ids or is_pandas(texts.table.original)


def _id_of(texts: TextList, typed: str) -> Id:
    ids = {str(row.number): key for row, key in zip(texts.rows, texts.ids, strict=True)}
    if _is_named_by_id(texts):
        return typed.strip()
    if typed.strip() not in ids:
        raise InputError(
            f"{texts.table.name} has no row {typed[:20]!r}. Count any header as row 1."
        )
    return ids[typed.strip()]


def _files(review: Review, suffix: str) -> list[str]:
    table = "csv" if suffix == "txt" else suffix
    if isinstance(review.result(), Deduplication):
        return [f"kept.{suffix}", f"dropped.{table}"]
    return [f"matches.{table}", f"unmatched.{table}"]
