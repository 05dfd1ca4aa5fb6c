"""What only a cluster has: addresses, credentials, shared indices, and faults."""

import os
import socket
import socketserver
import threading
import time

import pytest
import trustme

from clusters import call, indices_of, relay_to
from indexer import InputError, StoreError, UnavailableError, build_index
from indexer.stores import store_at
from indexer.stores.cluster.settings import ClusterAddress
from samples import titles_for
from tools.search_server import request


@pytest.fixture(autouse=True)
def short_patience(monkeypatch):
    monkeypatch.setenv("SAMESENSE_RETRY_SECONDS", "0.3")


@pytest.fixture(scope="module", params=["elasticsearch", "opensearch"])
def client(request):
    return request.param


@pytest.fixture(scope="module")
def store(client, new_cluster_store, corpus):
    build_index(corpus, address := new_cluster_store(client))
    return address


@pytest.fixture
def url(server):
    if "SAMESENSE_TEST_SERVER" in os.environ:
        pytest.skip("faults are only caused on a server that the tests started")
    return server.removeprefix("opensearch+")


@pytest.fixture
def relay(url):
    with relay_to(url) as relay:
        relay.address_of = lambda store: store.replace(url, relay.url)
        yield relay


def edit(change):
    def fault(forward):
        change(reply := forward())
        return 200, reply

    return fault


def refuse(status, kind):
    return lambda _: (status, {"error": {"type": kind, "reason": "test"}, "status": status})


def stall(_):
    time.sleep(1.2)
    return None, None


def test_addresses():
    address = ClusterAddress.parse("opensearch+https://a:9200,b,[::1]:1/wiki/")
    assert address.urls == ["https://a:9200", "https://b:443", "https://[::1]:1"]
    assert (address.is_opensearch, address.prefix) == (True, "wiki")
    assert str(ClusterAddress.parse("http://a:1,http://b:2")) == "http://a:1,b:2/samesense"


@pytest.mark.parametrize(
    "address",
    [
        "http://me:s3cret@a",
        "http://me:s3cret",
        "ftp://s3cret",
        "http://a/s3cret*",
        "http://a?k=s3cret",
    ],
)
def test_a_bad_address_is_refused_without_being_repeated(address):
    with pytest.raises(InputError) as raised:
        store_at(address)
    assert "s3cret" not in str(raised.value)


def test_a_second_machine_needs_only_the_address(server, store, run):
    address = f"{server}/{store.rpartition('/')[2]}"
    finished = run("score", "A dog barks.", "A puppy is barking.", "--store", address)
    assert float(finished.stdout) > 3


def test_rebuilds_keep_one_earlier_build_and_others_indices(client, new_cluster_store, corpus):
    store = new_cluster_store(client)
    prefix = store.rpartition("/")[2]
    theirs = {f"{prefix}-kb-0123abcd-articles", f"{prefix}-notes"}
    for index in theirs:
        call(store, "indices.create", index=index)
    build_index(corpus, store, shards=2, replicas=0)
    first, oldest = set(indices_of(store)) - theirs, store_at(store).knowledge_base()
    settings = call(store, "indices.get_settings", index=min(first))[min(first)]["settings"][
        "index"
    ]
    assert (settings["number_of_shards"], settings["number_of_replicas"]) == ("2", "0")

    build_index(corpus, store)
    build_index(corpus, store)
    left = set(indices_of(store))
    assert theirs < left
    assert len(left - theirs) == 4
    assert left.isdisjoint(first)
    for ask in (lambda: oldest.concepts([["dog"]]), lambda: oldest.document_frequencies(["dog"])):
        with pytest.raises(StoreError, match="load it again"):
            ask()


def test_someone_elses_index_under_our_alias_name_is_left_alone(client, new_cluster_store, corpus):
    store = new_cluster_store(client)
    call(store, "indices.create", index=f"{store.rpartition('/')[2]}-knowledge")
    with pytest.raises(StoreError, match="did not make"):
        build_index(corpus, store)
    assert len(indices_of(store)) == 1


def test_a_deleted_record_is_damage_not_an_unknown_term(client, new_cluster_store, corpus):
    build_index(corpus, store := new_cluster_store(client))
    call(store, "delete", index=indices_of(store)[1], id="df:dog", refresh=True)
    with pytest.raises(StoreError, match="is damaged"):
        store_at(store).knowledge_base()


def test_a_lost_shard_is_an_error_until_it_is_back(
    client, new_cluster_store, corpus, url, monkeypatch
):
    build_index(corpus, store := new_cluster_store(client), shards=3)
    knowledge = store_at(store).knowledge_base()
    terms = ["dog", "cat", "guitar", "violin", "river", "bread", "oven", "pet", "bow", "sea"]
    for index in indices_of(store):
        cancel = {"index": index, "shard": 1, "node": "node0", "allow_primary": True}
        request(
            "PUT",
            f"{url}/_cluster/settings",
            {"transient": {"cluster.routing.allocation.node_initial_primaries_recoveries": 0}},
        )
        request("POST", f"{url}/_cluster/reroute", {"commands": [{"cancel": cancel}]})
    try:
        for ask in (
            lambda: knowledge.concepts([terms]),
            lambda: knowledge.document_frequencies(terms),
            store_at(store).knowledge_base,
        ):
            with pytest.raises(UnavailableError, match="could not answer in full"):
                ask()
    finally:
        request(
            "PUT",
            f"{url}/_cluster/settings",
            {"transient": {"cluster.routing.allocation.node_initial_primaries_recoveries": None}},
        )
    monkeypatch.setenv("SAMESENSE_RETRY_SECONDS", "60")
    assert titles_for(store, "kitten") == ["Cat"]


def test_a_full_disk_stops_the_job_which_then_resumes(
    client, new_cluster_store, corpus, url, monkeypatch
):
    monkeypatch.setenv("SAMESENSE_RETRY_SECONDS", "600")  # waiting would not help, so none is done
    store = new_cluster_store(client)

    def block(value):  # the block that the server sets at its flood-stage watermark
        for index in indices_of(store):
            setting = {"index.blocks.read_only_allow_delete": value}
            request("PUT", f"{url}/{index}/_settings", setting)

    with pytest.raises(UnavailableError, match="disk is nearly full"):
        build_index(
            corpus, store, progress=lambda stage, *_: stage == "Uploading records" and block(True)
        )
    block(False)
    assert build_index(corpus, store).resumed
    assert titles_for(store, "kitten") == ["Cat"]


def test_an_index_deleted_during_the_upload_never_goes_live(client, new_cluster_store, corpus):
    store = new_cluster_store(client)

    def delete(stage, done, _):
        if stage == "Uploading articles" and not done:
            call(store, "indices.delete", index=indices_of(store)[0])

    with pytest.raises(StoreError, match="deleted during the upload"):
        build_index(corpus, store, progress=delete)
    build_index(corpus, store)
    assert titles_for(store, "kitten") == ["Cat"]


@pytest.mark.parametrize("scheme", ["https", "opensearch+https"])
def test_a_handshake_cut_off_is_a_lost_connection(scheme):
    class HangUp(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(1 << 16)

    with socketserver.TCPServer(("127.0.0.1", 0), HangUp) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with pytest.raises(UnavailableError, match="cannot be reached"):
            store_at(f"{scheme}://127.0.0.1:{server.server_address[1]}").knowledge_base()
        server.shutdown()


SEARCH_FAULTS = {
    "429": refuse(429, "rejected_execution_exception"),
    "503": refuse(503, "cluster_block_exception"),
    "hang-up": lambda _: (None, None),
    "silence": stall,
    "item error": edit(lambda r: r["responses"].__setitem__(0, {"status": 429, "error": {}})),
    "item dropped": edit(lambda r: r["responses"].pop(0)),
    "timed out": edit(lambda r: r["responses"][0].update(timed_out=True, hits={})),
    "shard missed": edit(
        lambda r: r["responses"][0].update(_shards={"total": 2, "successful": 1}, hits={})
    ),
}


@pytest.mark.parametrize("fault", SEARCH_FAULTS)
def test_a_search_fault_is_retried_and_if_it_lasts_is_an_error(store, relay, fault, monkeypatch):
    monkeypatch.setenv("SAMESENSE_TIMEOUT", "1" if fault == "silence" else "60")
    knowledge = store_at(relay.address_of(store)).knowledge_base()
    relay.inject("_msearch", SEARCH_FAULTS[fault])
    assert [len(v.articles) for v in knowledge.concepts([["pet"], ["unknown"], ["oven"]])] == [
        2,
        0,
        1,
    ]
    assert relay.count("_msearch") >= 2
    relay.inject("_msearch", SEARCH_FAULTS[fault], times=50)
    with pytest.raises(UnavailableError):
        knowledge.concepts([["pet"]])


def test_a_failed_item_is_neither_an_unknown_term_nor_remembered(store, relay):
    knowledge = store_at(relay.address_of(store)).knowledge_base()
    relay.inject("_mget", edit(lambda r: r["docs"].__setitem__(0, {"error": {"type": "x"}})), 50)
    with pytest.raises(UnavailableError):
        knowledge.document_frequencies(["pet"])
    relay.faults.clear()
    assert knowledge.document_frequencies(["pet"]).tolist() == [2]


def test_rejected_items_and_lost_replies_do_not_spoil_a_build(
    client, new_cluster_store, corpus, store, relay
):
    def lose_reply(forward):
        forward()
        return None, None

    address = relay.address_of(new_cluster_store(client))
    rejected = {"create": {"status": 429, "error": {"type": "rejected_execution_exception"}}}
    relay.inject("_bulk", lambda _: (200, {"items": [rejected] * 7}))
    for path in ("_bulk", "_aliases"):
        relay.inject(path, lose_reply)
    build_index(corpus, address)
    relay.inject("_aliases", lose_reply)
    build_index(corpus, address)
    assert not relay.faults
    ours, theirs = (
        store_at(s).knowledge_base().concepts([["pet", "string"]])[0] for s in (address, store)
    )
    assert ours.weights.tolist() == theirs.weights.tolist()


def test_vectors_are_fetched_in_batches_and_cached_within_a_bound(store, relay, monkeypatch):
    monkeypatch.setattr("indexer.stores.cluster.records.CACHE_BYTES", 5000)
    knowledge = store_at(relay.address_of(store)).knowledge_base()
    for _ in range(2):
        knowledge.vectors("lsa", ["dog", "cat", "unknown"])
    assert relay.count("_mget") == 1
    knowledge.vectors("lsa", [f"other{number}" for number in range(100)])
    assert knowledge.vectors("lsa", ["dog"]).any()
    assert relay.count("_mget") == 3


def test_a_dead_host_is_passed_over_and_no_host_at_all_is_an_error(store, url):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        assert titles_for(store.replace(url, f"{dead},{url}"), "kitten") == ["Cat"]
        with pytest.raises(UnavailableError, match="cannot be reached"):
            store_at(store.replace(url, dead)).knowledge_base()


@pytest.mark.parametrize(
    ("environment", "header"),
    [
        ({"SAMESENSE_API_KEY": "s3cret"}, "ApiKey s3cret"),
        ({"SAMESENSE_USER": "me", "SAMESENSE_PASSWORD": "s3cret"}, "Basic bWU6czNjcmV0"),
    ],
)
def test_credentials_are_sent_and_never_shown(
    store, relay, environment, header, monkeypatch, caplog
):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    caplog.set_level("DEBUG")
    relay.inject("", refuse(401, f"security_exception for {header}"))
    with pytest.raises(UnavailableError, match="refused the credentials") as raised:
        store_at(relay.address_of(store)).knowledge_base()
    assert [headers["authorization"] for _, headers in relay.requests] == [header]
    assert header not in str(raised.value)
    assert "s3cret" not in caplog.text.replace(f"security_exception for {header}", "")


def test_certificates_are_verified(store, url, tmp_path, monkeypatch):
    authority = trustme.CA()
    with relay_to(url, authority.issue_cert("127.0.0.1")) as relay:
        address = store.replace(url, relay.url)
        with pytest.raises(UnavailableError, match="SAMESENSE_CA_CERT"):
            store_at(address).knowledge_base()
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SAMESENSE_CA_CERT", str(tmp_path / "ca.pem"))
        assert titles_for(address, "kitten") == ["Cat"]


def test_opensearch_under_an_elasticsearch_address_gets_a_hint(url, run):
    assert "opensearch+" in run("info", "--store", url).stderr
