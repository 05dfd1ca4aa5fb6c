import json
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import pytest

from samples import OFF_TOPIC, REQUESTS, SENTENCES
from scorer import Scorer, create_app, limits
from scorer.files.cells import as_json
from serving import serving
from transcripts import assert_is_shown, steps

PAIR = {"text1": "The valve is sealed.", "text2": "The valve is not sealed."}
MARKUP = '<img src=x onerror="alert(1)"> <b>bold</b>'


@pytest.fixture(scope="module")
def own_scorer(tmp_path_factory):
    scorer = Scorer.load(store=tmp_path_factory.mktemp("served"), create=True)
    scorer.collection("faq", create=True).add([*SENTENCES, MARKUP])
    return scorer


@pytest.fixture(scope="module")
def client(own_scorer):
    with serving(create_app(own_scorer)) as client:
        yield client


def test_replies_are_what_the_library_gives(client, own_scorer):
    pair, query = PAIR.values(), {"collection": "faq", "query": "guitar", "top": 2}
    for route, body, expected in [
        ("/score", PAIR, own_scorer.score(*pair)),
        ("/batch", {"pairs": [PAIR]}, [own_scorer.score(*pair)]),
        ("/explain", PAIR, own_scorer.explain(*pair)),
        (
            "/compare",
            {"old": "Yes.", "new": "No."},
            own_scorer.compare_texts("Yes.", "No.").to_dict(),
        ),
        ("/search", query, own_scorer.collection("faq").search("guitar", 2)),
    ]:
        assert client.post(route, json=body).json() == json.loads(as_json(expected))
        assert route in client.get("/openapi.json").json()["paths"]
    assert client.get("/health").json() == {"status": "ok", "signature": own_scorer.signature}


def test_the_reply_in_the_docs_is_the_real_one(client):
    ((words, shown),) = steps((Path(__file__).parents[3] / "docs/python.md").read_text("utf-8"))
    reply = client.post("/score", json=json.loads(words[-1])).json()
    assert_is_shown(json.dumps(reply), shown)


def test_32_clients_get_their_own_answers_even_beside_a_bad_request(client, scorer):
    pairs = [(a, b) for a in SENTENCES for b in SENTENCES]
    bodies = [{"text1": a, "text2": b} for a, b in [("a " * 30_000, "b"), *pairs]]
    with ThreadPoolExecutor(32) as pool:
        bad, *replies = pool.map(lambda body: client.post("/score", json=body), bodies)
    assert bad.status_code == 422
    expected = [result.score for result in scorer.score_pairs(pairs)]
    assert [reply.json()["score"] for reply in replies] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("route", "body", "status", "message"),
    [
        ("/score", {"text1": "a"}, 422, "text2"),
        ("/score", PAIR | {"model": "my.model"}, 422, "model"),
        ("/batch", {"pairs": "pairs.csv"}, 422, "list"),
        ("/batch", {"pairs": [PAIR] * (limits.MAX_REQUEST_PAIRS + 1)}, 422, "at most 1000"),
        ("/search", {"collection": "absent", "query": "a"}, 404, "no collection"),
        ("/search", {"collection": "../faq", "query": "a"}, 422, "cannot name"),
        ("/compare", {"old": "a", "new": "b", "format": "docx"}, 422, "markdown"),
        ("/classify", {"examples": [{"text": "a", "label": 1}] * 2, "texts": []}, 422, "two"),
        ("/absent", {}, 404, "openapi"),
    ],
)
def test_a_bad_request_gets_its_cause(client, route, body, status, message):
    reply = client.post(route, json=body)
    assert reply.status_code == status
    assert message in reply.json()["error"]


def test_too_large_a_body_is_refused_before_it_is_sent(client):
    size = limits.MAX_REQUEST_BYTES + 1
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30) as connection:
        head = f"POST /score HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n"
        connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
        assert connection.recv(100).split()[1] == b"413"


def test_a_wrong_method_is_told_the_right_one(client):
    reply = client.get("/score")
    assert (reply.status_code, reply.headers["allow"]) == (405, "POST")


@pytest.mark.parametrize(("route", "body"), [("/score", PAIR), ("/batch", {"pairs": [PAIR]})])
def test_an_unexpected_failure_is_json_too(client, route, body):
    with patch.object(Scorer, "score_pairs", side_effect=KeyError("another client's text")):
        reply = client.post(route, json=body)
    assert reply.status_code == 500
    assert reply.json() == {"error": "The server failed (KeyError). Its log has the details."}
    assert client.post(route, json=body).status_code == 200


def test_another_host_name_needs_a_token(client, own_scorer):
    named = {"host": "scores.example"}
    assert client.post("/score", json=PAIR, headers=named).status_code == 403
    with serving(create_app(own_scorer, token="long-secret")) as guarded:
        for token, status in {"wrong": 401, "long-secret": 200}.items():
            headers = named | {"authorization": f"Bearer {token}"}
            assert guarded.post("/score", json=PAIR, headers=headers).status_code == status
        assert guarded.get("/collections").status_code == 401
        assert "long-secret" not in guarded.get("/").text


def test_the_page_scores_and_searches_and_keeps_markup_as_text(client, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(str(client.base_url))
    page.get_by_role("button", name="Score").click()
    assert page.inner_text("#compare p mark.conflict") == "negation"
    page.fill("[name=text1]", MARKUP)
    page.get_by_role("button", name="Score").click()
    page.wait_for_selector("#compare svg >> text=onerror")
    page.fill("[name=query]", MARKUP)
    page.get_by_role("button", name="Search").click()
    assert page.inner_text("#search .text") == MARKUP
    assert page.locator("img, b").count() == 0
    assert all(url.startswith(str(client.base_url)) for url in requests)


def test_texts_are_classified(client):
    examples = [{"text": text, "label": label} for label in REQUESTS for text in REQUESTS[label]]
    body = {"examples": examples, "texts": ["I need a new password", OFF_TOPIC]}
    rows = client.post("/classify", json=body).json()["rows"]
    assert [(row["id"], row["label"]) for row in rows] == [(1, "password"), (2, None)]


def test_the_page_compares_two_documents_and_keeps_markup_as_text(client, page):
    page.goto(str(client.base_url))
    page.fill("[name=new]", page.input_value("[name=new]") + "\n\n" + MARKUP)
    page.get_by_role("button", name="Show the changes").click()
    assert "14 days" in page.inner_text("#documents tr.changed")
    assert MARKUP in page.locator("#documents tr.added:visible").last.inner_text()
    assert page.locator("img, b").count() == 0
