"""Slow, stalled and vanished clients, over real sockets. The benchmark has the timings."""

import json
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress

import onnxruntime
import pytest

from samples import long_text
from scorer import Scorer, create_app, limits
from scorer.server import intake
from serving import serving

pytestmark = pytest.mark.slow

PAIR = {"text1": "The valve is sealed.", "text2": "The valve is not sealed."}
LONG_PAIR = {"text1": long_text(3000, 1), "text2": long_text(3000, 2)}


@pytest.fixture
def client(scorer):
    with serving(create_app(scorer)) as client:
        yield client


@pytest.fixture
def connect(client):
    """Opens a connection to the server, and sends these bytes."""
    with ExitStack() as opened:
        yield lambda sent: opened.enter_context(connection(client.base_url.port, sent))


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(intake, "STALL_SECONDS", 0.3)


def connection(port, sent):
    opened = socket.socket()
    opened.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    opened.settimeout(60)
    opened.connect(("127.0.0.1", port))
    opened.sendall(sent)
    return opened


def head(size, route="/score"):
    headers = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {size}"
    return f"POST {route} HTTP/1.1\r\n{headers}\r\n\r\n".encode()


def request(body, route="/score"):
    return head(len(encoded := json.dumps(body)), route) + encoded.encode()


def status_of(opened):
    return int(opened.recv(100).split()[1])


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


MANY_UNREAD_REPLIES = b"GET /openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n" * 1200


class LongRuns:
    """Holds up ONNX Runtime's calls on long texts until released, and counts them."""

    def __init__(self, monkeypatch):
        self.started, self.release = [], threading.Event()
        run = onnxruntime.InferenceSession.run

        def held(session, outputs, inputs, *rest):
            if any(array.shape[-1] > 100 for array in inputs.values()):
                self.started.append(threading.current_thread())
                assert self.release.wait(60)
            return run(session, outputs, inputs, *rest)

        monkeypatch.setattr(onnxruntime.InferenceSession, "run", held)


@pytest.fixture
def long_runs(monkeypatch, client):
    runs = LongRuns(monkeypatch)
    yield runs
    runs.release.set()


def test_stalled_uploads_take_no_ones_place(client, connect):
    for size in [limits.MAX_REQUEST_BYTES] * 3:
        connect(head(size) + b" " * (size - 1))
    for _ in range(intake.MOST_AT_ONCE + 1):
        connect(head(100) + b"{")
    assert client.post("/score", json=PAIR).status_code == 200
    assert client.post("/batch", json={"pairs": [PAIR] * 100}).status_code == 200


def test_a_stalled_upload_is_ended_with_its_cause(impatient, connect):
    reply = connect(head(100) + b"{").makefile("rb").read()
    assert reply.startswith(b"HTTP/1.1 408")
    assert "too slowly" in json.loads(reply.partition(b"\r\n\r\n")[2])["error"]


def test_an_upload_that_trickles_has_a_deadline_too(connect, monkeypatch):
    monkeypatch.setattr(intake, "UPLOAD_SECONDS", 0.3)
    trickling = connect(head(10_000))
    trickling.settimeout(0.02)
    for _ in range(1000):
        with suppress(TimeoutError):
            assert status_of(trickling) == 408
            return
        trickling.sendall(b" ")
    pytest.fail("the upload was never ended")


def test_when_uploads_fill_the_memory_the_oldest_goes(client, connect, monkeypatch):
    monkeypatch.setattr(intake, "MOST_UPLOADING_BYTES", 1500)
    monkeypatch.setattr(intake, "STALL_SECONDS", 600)
    monkeypatch.setattr(intake, "UPLOAD_SECONDS", 600)
    body = json.dumps(PAIR).encode().ljust(1001)
    oldest = connect(head(1001) + body[:-1])
    client.get("/health")  # by its reply, the server has read what came before
    newest = connect(head(1001) + body[:-1])
    assert status_of(oldest) == 408
    newest.sendall(body[-1:])
    assert status_of(newest) == 200


@pytest.mark.parametrize("sent", [b"", b"POST /score HTTP/1.1\r\nHo"])
def test_a_client_that_never_finishes_its_headers_is_dropped(impatient, connect, sent):
    assert connect(sent).recv(1) == b""


def test_a_client_that_reads_no_replies_is_dropped(impatient, client, connect):
    wait_until(lambda: client.get("/health", headers={"connection": "close"}))
    connect(MANY_UNREAD_REPLIES)
    wait_until(lambda: client.server.server_state.total_requests > 100)
    wait_until(lambda: not client.server.server_state.connections)
    assert client.server.server_state.total_requests < 1200


def test_work_may_take_longer_than_a_client_may(impatient, connect, long_runs):
    waiting = connect(request({"text1": long_text(200), "text2": "A boat"}))
    wait_until(lambda: long_runs.started)
    time.sleep(4 * intake.STALL_SECONDS)
    long_runs.release.set()
    assert status_of(waiting) == 200


@pytest.mark.parametrize("model", ["scorer", "precise"])
def test_short_requests_pass_any_number_of_long_ones(model, request, monkeypatch):
    monkeypatch.setattr(intake, "MOST_AT_ONCE", 6)
    with serving(create_app(request.getfixturevalue(model))) as client, ExitStack() as opened:
        runs = LongRuns(monkeypatch)
        opened.callback(runs.release.set)
        sent = head(len(body := json.dumps(LONG_PAIR))) + body.encode()
        for _ in range(6):
            opened.enter_context(connection(client.base_url.port, sent))
        wait_until(lambda: runs.started)
        time.sleep(1)  # for the long requests to get as far as they can without the encoder
        refused = client.post("/score", json=LONG_PAIR)
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        for route, body in [("/score", PAIR), ("/explain", PAIR), ("/batch", {"pairs": [PAIR]})]:
            assert client.post(route, json=body, timeout=30).status_code == 200


@pytest.mark.parametrize("route", ["/score", "/explain", "/batch"])
def test_work_under_way_stops_when_its_client_goes(client, connect, long_runs, route):
    leaving = connect(
        request({"pairs": [LONG_PAIR] * 3} if route == "/batch" else LONG_PAIR, route)
    )
    wait_until(lambda: long_runs.started)
    leaving.close()
    wait_until(lambda: not client.server.server_state.tasks)
    long_runs.release.set()
    time.sleep(1)
    assert len(long_runs.started) == len(set(long_runs.started))  # no thread began a second call


def test_a_waiting_pair_is_never_scored_once_its_client_goes(client, connect, monkeypatch):
    scored, release = [], threading.Event()
    score_pairs = Scorer.score_pairs

    def held(scorer, pairs):
        scored.extend(text for text, _ in pairs)
        assert release.wait(60)
        return score_pairs(scorer, pairs)

    monkeypatch.setattr(Scorer, "score_pairs", held)
    state = client.server.server_state
    for number in (1, 2):  # these occupy both scoring threads
        connect(request(PAIR | {"text1": "staying"}))
        wait_until(lambda number=number: len(scored) == number)
    leaving = [connect(request(PAIR | {"text1": "leaving"})) for _ in range(10)]
    wait_until(lambda: len(state.tasks) == 12)
    for opened in leaving:
        opened.close()
    wait_until(lambda: len(state.tasks) == 2)
    release.set()
    assert client.post("/score", json=PAIR).status_code == 200
    assert "leaving" not in scored


def test_sigterm_waits_for_work_but_not_for_clients(scorer):
    command = [sys.executable, "-m", "scorer", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, ExitStack() as end:
        end.callback(server.kill)
        port = int(server.stderr.readline().split(":")[2].split()[0])
        stalled = [b"", b"POST /sc", head(5_000_000) + b"{", MANY_UNREAD_REPLIES]
        for sent in stalled:
            end.enter_context(connection(port, sent))
        working = end.enter_context(connection(port, request(LONG_PAIR)))
        assert status_of(end.enter_context(connection(port, request(PAIR)))) == 200
        server.send_signal(signal.SIGTERM)
        assert status_of(working) == 200
        assert server.wait(intake.STALL_SECONDS / 2) == 128 + signal.SIGTERM
        assert server.stderr.read() == ""
