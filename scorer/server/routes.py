"""The routes. A request holds texts and a collection's name, never a path, a model or a host."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, TypeVar

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, Response
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException

from indexer.errors import InputError, SamesenseError
from indexer.stores.items import NoCollectionError
from scorer.answers.grading import Grade, Share
from scorer.collecting import Collection
from scorer.decision import THRESHOLD
from scorer.documents.changes import Comparison
from scorer.engine.explanations import Explanation
from scorer.engine.results import Result
from scorer.files.cells import as_json
from scorer.limits import MAX_REQUEST_EXAMPLES, MAX_REQUEST_PAIRS, MAX_SEARCH_RESULTS
from scorer.matching import TOP
from scorer.matching.answers import Hit, search_notes
from scorer.matching.collection import CollectionInfo
from scorer.reports.pages import render
from scorer.scoring import Scorer
from scorer.searching import Searcher
from scorer.server.guard import Guard
from scorer.server.intake import Intake
from scorer.server.replies import error, scripted_page
from scorer.server.workers import Workers
from scorer.themes import CONFIDENCE
from scorer.themes.classification import Prediction
from scorer.version import VERSION

Cell = str | int | float | bool

_PAIR_OVERHEAD = 40
"""What any pair costs to score, in characters."""


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")

    def characters(self) -> int:
        """About how much text it has to read."""
        return len(str(self))


Body = TypeVar("Body", bound=_Body)


class TextPair(_Body):
    text1: str
    text2: str


class Batch(_Body):
    pairs: Annotated[list[TextPair], Field(max_length=MAX_REQUEST_PAIRS)]

    def characters(self) -> int:
        return sum(_PAIR_OVERHEAD + len(pair.text1) + len(pair.text2) for pair in self.pairs)


class Query(_Body):
    collection: str
    query: str
    top: Annotated[int, Field(ge=1, le=MAX_SEARCH_RESULTS)] = TOP
    where: Annotated[dict[str, Cell | list[Cell]], Field(max_length=50)] = {}

    def characters(self) -> int:
        return self.top * (_PAIR_OVERHEAD + len(self.query))


class Versions(_Body):
    old: str
    new: str
    format: Literal["text", "markdown", "html"] = "text"
    threshold: float = THRESHOLD
    ignore_links: bool = False


class Example(_Body):
    text: str
    label: Cell


class Routing(_Body):
    examples: Annotated[list[Example], Field(min_length=2, max_length=MAX_REQUEST_EXAMPLES)]
    texts: Annotated[list[str], Field(max_length=MAX_REQUEST_PAIRS)]
    threshold: Annotated[float, Field(ge=0, le=1)] = CONFIDENCE

    def characters(self) -> int:
        texts = [*self.texts, *(example.text for example in self.examples)]
        return sum(_PAIR_OVERHEAD + len(text) for text in texts)


class Labels(BaseModel):
    rows: list[Prediction]
    warnings: list[str]


class Answer(_Body):
    answer: str
    reference: Cell | None = None
    references: Annotated[list[Cell], Field(max_length=MAX_REQUEST_PAIRS)] = []
    question: str = ""


class Answers(_Body):
    rows: Annotated[list[Answer], Field(min_length=1, max_length=MAX_REQUEST_PAIRS)]


class Grades(BaseModel):
    rows: list[Grade]
    correct: Share
    warnings: list[str]


def application(scorer: Scorer, token: str | None, searchers: Sequence[Searcher]) -> FastAPI:
    # The interactive documentation would load its scripts from another site.
    app = FastAPI(title="samesense", version=VERSION, docs_url=None, redoc_url=None)
    app.add_middleware(Intake)
    app.add_middleware(Guard, token=token)  # the last added is the first to run
    for kind in (SamesenseError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _failure)
    workers = Workers(scorer)
    opened: dict[str, Collection | Searcher] = {searcher.name: searcher for searcher in searchers}
    if len(opened) < len(searchers):
        raise InputError("Two of the indices have the same name. Reach one of them by an alias.")

    def hits(body: Query) -> list[Hit]:
        if body.collection not in opened:
            opened[body.collection] = scorer.collection(body.collection)
        return opened[body.collection].search(body.query, body.top, where=body.where)

    def comparison(body: Versions) -> Comparison:
        return scorer.compare_texts(**body.model_dump())

    def labels(body: Routing) -> dict[str, Any]:
        examples = [example.model_dump() for example in body.examples]
        found = scorer.classify(examples, body.texts, threshold=body.threshold)
        return {"rows": found.rows, "warnings": found.warnings}

    def grades(body: Answers) -> dict[str, Any]:
        found = scorer.grade(body.model_dump()["rows"])
        return {"rows": found.rows, "correct": found.correct, "warnings": found.warnings}

    def collection_list() -> list[CollectionInfo]:
        try:
            return scorer.collections()
        except InputError:  # the starter holds none
            return []

    def batch(body: Batch) -> list[Result]:
        return list(scorer.score_pairs([(pair.text1, pair.text2) for pair in body.pairs]))

    def explain(body: TextPair) -> Explanation:
        return scorer.explain(body.text1, body.text2)

    def post(
        path: str, kind: type[Body], reply: Callable[[Body], object], model: Any = None
    ) -> None:
        """A route with a `model` answers in JSON. Any other gives the page a piece of HTML."""

        def work(body: Body) -> Response:
            return _json(reply(body)) if model else HTMLResponse(reply(body))

        async def route(body: Body) -> Response:
            return await workers.call(lambda: work(body), body.characters())

        route.__annotations__["body"] = kind
        app.post(path, name=path[1:], response_model=model, include_in_schema=bool(model))(route)

    @app.post("/score", response_model=Result)
    async def score(body: TextPair) -> Response:
        return _json(await workers.score((body.text1, body.text2)))

    post("/batch", Batch, batch, list[Result])
    post("/explain", TextPair, explain, Explanation)
    post("/search", Query, hits, list[Hit])
    post("/compare", Versions, lambda body: comparison(body).to_dict(), dict[str, Any])
    post("/classify", Routing, labels, Labels)
    post("/grade", Answers, grades, Grades)
    post("/page/explain", TextPair, lambda body: _part("explanation", explain(body)))
    post("/page/search", Query, lambda body: _hits_part(hits(body)))
    post("/page/compare", Versions, lambda body: render("versions.html", result=comparison(body)))

    @app.get("/collections", response_model=list[CollectionInfo])
    async def collections() -> Response:
        return _json(await workers.call(collection_list))

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "signature": scorer.signature}

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return scripted_page("serve.html", needs_token=bool(token))

    return app


def _json(value: object) -> Response:
    return Response(as_json(value).encode(errors="backslashreplace"), media_type="application/json")


def _part(macro: str, result: object) -> str:
    return render("part.html", macro=macro, result=result)


def _hits_part(hits: list[Hit]) -> str:
    return _part("hits", {"hits": hits, "notes": search_notes(hits)})


def _failure(_: Request, problem: Exception) -> Response:
    if isinstance(problem, RequestValidationError):
        first: dict[str, Any] = problem.errors()[0]
        place = ".".join(str(part)[:40] for part in first["loc"])
        return error(422, f"{place}: {first['msg']}. Send JSON, as /openapi.json describes.")
    if isinstance(problem, HTTPException):
        message = f"{problem.detail}. /openapi.json lists the routes."
        return error(problem.status_code, message, problem.headers)
    if isinstance(problem, NoCollectionError):
        return error(404, str(problem))
    return error(422 if isinstance(problem, InputError) else 503, str(problem))
