"""Passwords, API keys, roles and certificates, each checked by Elasticsearch itself."""

import json
import select
import socket
import socketserver
import ssl
from base64 import b64encode
from contextlib import contextmanager
from importlib.resources import files

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from clusters import ENGINES, call, indices_of, prefix_of, relay_to, serving
from indexer import InputError, UnavailableError, build_index
from indexer.stores import store_at
from samples import titles_for
from scorer import Scorer

pytestmark = pytest.mark.filterwarnings("ignore::scorer.KnowledgeBaseWarning")

ROWS = [{"id": 1, "text": "A kitten"}, {"id": 2, "text": "A violin"}]


@pytest.fixture(scope="module")
def server(started):
    return started("elasticsearch")


@pytest.fixture(scope="module")
def store(server, new_cluster_store, corpus):
    build_index(corpus, address := new_cluster_store("elasticsearch"))
    Scorer.load(store=address).collection("faq", create=True).add(ROWS)
    return address


def shipped_role(name, store):
    text = (files("mappings") / "roles" / f"{name}.json").read_text()
    return json.loads(text.replace("samesense-", f"{prefix_of(store)}-"))


def role_with(store, *privileges):
    return {"indices": [{"names": [f"{prefix_of(store)}-*"], "privileges": privileges}]}


@pytest.fixture
def act_as(server, monkeypatch):
    """Use a new API key that has only this role."""

    def act_as(role):
        body = {"name": "test", "role_descriptors": {"only": role}}
        key = server.request("POST", "/_security/api_key", body)["encoded"]
        monkeypatch.setenv("SAMESENSE_API_KEY", key)

    return act_as


def before_any_work(*_):
    pytest.fail("the work had begun")


def test_a_users_password_is_checked_and_never_shown(server, store, monkeypatch, caplog):
    server.request("PUT", "/_security/role/reader", shipped_role("reader", store))
    server.request("PUT", "/_security/user/ada", {"password": "s3cret: é", "roles": ["reader"]})
    caplog.set_level("DEBUG")
    monkeypatch.setenv("SAMESENSE_USER", "ada")
    monkeypatch.setenv("SAMESENSE_PASSWORD", "s3cret: é")
    assert titles_for(store, "kitten") == ["Cat"]

    monkeypatch.setenv("SAMESENSE_PASSWORD", "s3cret!")
    with pytest.raises(UnavailableError, match="refused the credentials") as raised:
        store_at(store).knowledge_base()
    for secret in ("s3cret", b64encode(b"ada:s3cret!").decode()):
        assert secret not in f"{raised.value}{raised.value.__cause__}{caplog.text}"


@pytest.mark.parametrize("key", ["", b64encode(b"no:such-key").decode()])
def test_a_wrong_key_or_none_is_refused(key, store, monkeypatch):
    monkeypatch.delenv("SAMESENSE_USER")
    monkeypatch.delenv("SAMESENSE_PASSWORD")
    monkeypatch.setenv("SAMESENSE_API_KEY", key)
    with pytest.raises(UnavailableError, match="refused the credentials"):
        store_at(store).knowledge_base()


def test_the_writers_role_is_enough_for_every_change(new_cluster_store, corpus, act_as):
    act_as(shipped_role("writer", store := new_cluster_store("elasticsearch")))
    faq = Scorer.load(store=store, create=True).collection("faq", create=True)
    assert (faq.add(ROWS), faq.add(["A kitten"]), faq.remove([2]), len(faq)) == (2, 1, 1, 1)
    faq.drop()
    for _ in range(3):  # the third deletes the first
        build_index(corpus, store)
    assert titles_for(store, "kitten") == ["Cat"]
    assert len(indices_of(store)) == 4


def test_the_readers_role_scores_and_searches_but_cannot_write(store, corpus, act_as):
    act_as(shipped_role("reader", store))
    scorer = Scorer.load(store=store, create=True)
    faq = scorer.collection("faq", create=True)
    assert scorer.explain("A cat purrs.", "A kitten is purring.").score > 3
    assert [collection.texts for collection in scorer.collections()] == [2]
    assert faq.search("cat")[0].id == 1

    index = f"{prefix_of(store)}-collection-faq"
    for change, missing in [
        (lambda: build_index(corpus, store, progress=before_any_work), "write, manage"),
        (lambda: faq.add(ROWS, progress=before_any_work), "write, maintenance"),
        (lambda: faq.remove([1]), "write, maintenance"),
        (lambda: scorer.collection("new", create=True), "write, manage"),
        (faq.drop, "delete_index"),
        (lambda: call(store, "delete", index=index, id="1"), "delete"),  # past our own checks
    ]:
        with pytest.raises(UnavailableError, match=f"privileges? {missing} on {prefix_of(store)}"):
            change()
    assert len(faq) == 2


@pytest.mark.parametrize(
    ("held", "missing"), [("read", "view_index_metadata"), ("view_index_metadata", "read")]
)
def test_a_reader_that_lacks_a_privilege_is_told_which(held, missing, store, act_as):
    act_as(role_with(store, held))
    with pytest.raises(UnavailableError, match=f"needs the privilege {missing} on"):
        Scorer.load(store=store)


def test_a_writer_that_could_not_refresh_writes_nothing(store, act_as):
    act_as(role_with(store, "read", "view_index_metadata", "write"))
    faq = Scorer.load(store=store).collection("faq")
    with pytest.raises(UnavailableError, match="needs the privilege maintenance on"):
        faq.add([{"id": 3, "text": "An oven"}], progress=before_any_work)
    assert store_at(store).collection("faq").get(["3"]) == [None]


def test_a_hidden_collection_is_not_taken_for_an_absent_one(store, act_as):
    role = shipped_role("reader", store)
    role["indices"][0]["names"].remove(f"{prefix_of(store)}-collection-*")
    act_as(role)
    with pytest.raises(UnavailableError, match=r"view_index_metadata on \S+-collection-faq"):
        Scorer.load(store=store).collection("faq")


def test_each_tls_failure_gives_its_reason(store, tmp_path, monkeypatch):
    with pytest.raises(UnavailableError, match=r"mismatch.*a name that is in its certificate"):
        store_at(store.replace("127.0.0.1", "localhost")).knowledge_base()
    monkeypatch.delenv("SAMESENSE_CA_CERT")
    with pytest.raises(UnavailableError, match=r"verify failed: .*SAMESENSE_CA_CERT must name"):
        store_at(store).knowledge_base()
    (tmp_path / "notes.txt").write_text("no certificate")
    monkeypatch.setenv("SAMESENSE_CA_CERT", str(tmp_path / "notes.txt"))
    with pytest.raises(InputError, match="holds no certificate"):
        store_at(store).knowledge_base()


def without_key_usage(authority):
    """The authority's certificate as Elasticsearch wrote them before April 2025."""
    old = x509.load_pem_x509_certificate(authority.cert_pem.bytes())
    key = serialization.load_pem_private_key(authority.private_key_pem.bytes(), None)
    kept = [e for e in old.extensions if not isinstance(e.value, x509.KeyUsage)]
    validity = old.not_valid_before_utc, old.not_valid_after_utc
    new = x509.CertificateBuilder(old.issuer, old.subject, key.public_key(), 1, *validity, kept)
    return new.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


@pytest.fixture(params=ENGINES)
def behind_tls(request, started, new_cluster_store, tmp_path, monkeypatch):
    """A store on either engine, behind a relay whose authority has no keyUsage."""
    server, authority = started(request.param), trustme.CA()
    store_at(store := new_cluster_store(request.param)).establish()
    (tmp_path / "ca.pem").write_bytes(without_key_usage(authority))
    with relay_to(server, authority.issue_cert("127.0.0.1")) as relay:
        address = relay.address_of(store)
        with pytest.raises(UnavailableError, match=r"verify failed: .*SAMESENSE_CA_CERT"):
            store_at(address).collections()
        monkeypatch.setenv("SAMESENSE_CA_CERT", str(tmp_path / "ca.pem"))
        yield address


def test_an_older_authority_is_trusted_under_python_3_13s_rules(behind_tls, monkeypatch):
    def strict_context(create=ssl.create_default_context, **options):
        context = create(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict_context)
    assert store_at(behind_tls).collections() == []


@contextmanager
def tunnelling_proxy():
    """Yields its port, and the head of each request that it got."""
    heads = []

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            heads.append(head := self.request.recv(1 << 16).decode())
            port = int(head.split()[1].removeprefix("127.0.0.1:"))
            with socket.create_connection(("127.0.0.1", port)) as far:
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                other = {far: self.request, self.request: far}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy, serving(proxy):
        proxy.daemon_threads = True
        yield proxy.server_address[1], heads


def test_https_proxy_is_used_unless_no_proxy_lists_the_host(behind_tls, monkeypatch):
    with tunnelling_proxy() as (port, heads):
        monkeypatch.setenv("https_proxy", f"http://me:s3cret%21@127.0.0.1:{port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert store_at(behind_tls).collections() == heads == []
        monkeypatch.setenv("no_proxy", "")
        assert store_at(behind_tls).collections() == []
        assert b64encode(b"me:s3cret!").decode() in heads[0]
    with pytest.raises(UnavailableError, match="through the proxy") as raised:
        store_at(behind_tls).collections()
    assert "s3cret" not in str(raised.value)
