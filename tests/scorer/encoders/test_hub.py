"""Failed downloads, from a stand-in for the hub on this machine."""

import hashlib
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants, file_download, hf_hub_url
from safetensors.numpy import save

from scorer import ModelError, UnavailableError
from scorer.encoders.files import EncoderSpec, encoder_files

SPEC = EncoderSpec("someone/encoder", "a" * 40, (1,))


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        body = self.server.files.get(self.path.rpartition("/")[2], b"")
        status, code = (200, "") if body else self.server.refusal
        if elsewhere := not body and self.server.elsewhere:
            body, status, code = b"weights", 302, ""
        self.send_response(status)
        if elsewhere:
            self.send_header("Location", f"http://{elsewhere}/weights?signature=secret")
        self.send_header("X-Error-Code", code)
        self.send_header("X-Repo-Commit", SPEC.revision)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", len(body))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def use_hub_at(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMESENSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)

    def use(port):
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.removeprefix(constants.ENDPOINT)
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{port}")
        for module in (constants, file_download):  # older clients keep a copy in the second
            url = constants.ENDPOINT + template
            monkeypatch.setattr(module, "HUGGINGFACE_CO_URL_TEMPLATE", url, raising=False)
        assert hf_hub_url(SPEC.repository, "config.json").startswith(constants.ENDPOINT)

    return use


@pytest.fixture
def hub(use_hub_at):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {"config.json": b'{"model_type": "gpt2"}', "tokenizer.json": b"{}"}
        server.refusal = 404, "EntryNotFound"
        server.elsewhere = None
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        use_hub_at(server.server_port)
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("refusal", "kind", "message"),
    [
        ((404, "EntryNotFound"), ModelError, "has no model.safetensors"),
        ((404, "RepoNotFound"), ModelError, "no encoder called someone/encoder"),
        ((404, "RevisionNotFound"), ModelError, "no revision aaa"),
        ((403, "GatedRepo"), UnavailableError, "Ask for access"),
        ((403, ""), UnavailableError, "status 403"),
    ],
)
def test_a_refused_download_names_its_cause(hub, refusal, kind, message):
    hub.refusal = refusal
    for _ in range(2):  # the client remembers some refusals
        with pytest.raises(kind, match=message) as failure:
            encoder_files(SPEC)
        assert "Connect" not in str(failure.value)


@pytest.mark.parametrize(
    ("weights", "message"),
    [(b"cut short", "is damaged. Delete .*someone--encoder"), (save({"w": np.ones(2)}), "BERT")],
    ids=["damaged", "another architecture"],
)
def test_unusable_weights_are_explained(hub, weights, message):
    hub.files["model.safetensors"] = weights
    with pytest.raises(ModelError, match=message):
        encoder_files(SPEC)


@pytest.mark.parametrize(("folder", "remedy"), [("hub", "HF_HOME"), ("cache", "SAMESENSE_CACHE")])
def test_a_cache_that_cannot_be_written_is_named(hub, tmp_path, folder, remedy):
    (tmp_path / folder).write_text("a file, where a folder should be")
    with pytest.raises(UnavailableError, match=remedy):
        encoder_files(SPEC)


@pytest.mark.parametrize("answers", [True, False])
def test_a_refusal_by_the_host_of_the_weights_names_that_host(hub, monkeypatch, answers):
    monkeypatch.setattr("time.sleep", lambda _: None)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as storage, socket.socket() as unheard:
        storage.files, storage.refusal, storage.elsewhere = {}, (403, ""), None
        threading.Thread(target=storage.serve_forever, args=[0.01], daemon=True).start()
        unheard.bind(("127.0.0.1", 0))
        hub.elsewhere = f"localhost:{storage.server_port if answers else unheard.getsockname()[1]}"
        with pytest.raises(UnavailableError, match=f"on {hub.elsewhere}, .*firewall") as failure:
            encoder_files(SPEC)
        storage.shutdown()
    assert not re.search("HF_TOKEN|secret", str(failure.value))


def test_offline_mode_is_named(hub, run, tmp_path):
    empty = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_ENDPOINT": constants.ENDPOINT}
    finished = run("download", HF_HUB_OFFLINE="1", **empty)
    assert finished.returncode == 1
    assert "HF_HUB_OFFLINE" in finished.stderr
    assert "Connect" not in finished.stderr


def test_with_no_network_it_fails_without_waiting_to_retry(use_hub_at, monkeypatch):
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        use_hub_at(unheard.getsockname()[1])
        with pytest.raises(UnavailableError, match=r"cannot be reached.*Connect and try again"):
            encoder_files(SPEC)
    assert pauses == []
