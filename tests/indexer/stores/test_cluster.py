"""What only a cluster has: addresses, shared indices, and faults."""

import json
import socket
import socketserver
import time
from base64 import b64encode

import pytest

from clusters import ENGINES, call, indices_of, prefix_of, relay_to, serving
from indexer import InputError, StoreError, UnavailableError, build_index
from indexer.stores import store_at
from indexer.stores.cluster.settings import ClusterAddress
from samples import titles_for
from scorer import Scorer


@pytest.fixture(autouse=True)
def short_patience(monkeypatch):
    monkeypatch.setenv("SAMESENSE_RETRY_SECONDS", "0.3")


@pytest.fixture(scope="module", params=ENGINES)
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def store(engine, new_cluster_store, corpus):
    build_index(corpus, address := new_cluster_store(engine))
    return address


@pytest.fixture
def server(started, engine):
    return started(engine)


@pytest.fixture
def relay(server):
    with relay_to(server) as relay:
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
    behind = ClusterAddress.parse("https://a/team/search/wiki")
    assert (behind.urls, behind.prefix) == (["https://a:443/team/search"], "wiki")


@pytest.mark.parametrize(
    ("decoded", "prefix", "address"),
    [
        ("cloud.example$abc1$def2", "", "https://abc1.cloud.example:443/samesense"),
        ("cloud.example:9243$abc1$", "/wiki", "https://abc1.cloud.example:9243/wiki"),
        ("cloud.example:443$abc1:9244$def2", "/wiki", "https://abc1.cloud.example:9244/wiki"),
    ],
)
def test_a_cloud_id_is_an_address(decoded, prefix, address):
    assert store_at(f"My_deployment:{b64encode(decoded.encode()).decode()}{prefix}").name == address


def test_a_folder_that_looks_like_a_cloud_id_stays_a_folder():
    assert store_at("backup:QuarterlyReports2026").name == "backup:QuarterlyReports2026"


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


def test_a_second_machine_needs_only_the_address(store, run):
    finished = run("score", "A dog barks.", "A puppy is barking.", "--store", store)
    assert float(finished.stdout) > 3


def test_rebuilds_keep_one_earlier_build_and_others_indices(engine, new_cluster_store, corpus):
    store = new_cluster_store(engine)
    prefix = prefix_of(store)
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


def test_someone_elses_index_under_our_alias_name_is_left_alone(engine, new_cluster_store, corpus):
    store = new_cluster_store(engine)
    call(store, "indices.create", index=f"{prefix_of(store)}-knowledge")
    with pytest.raises(StoreError, match="did not make"):
        build_index(corpus, store)
    assert len(indices_of(store)) == 1


def test_a_deleted_record_is_damage_not_an_unknown_term(engine, new_cluster_store, corpus):
    build_index(corpus, store := new_cluster_store(engine))
    call(store, "delete", index=indices_of(store)[1], id="df:dog", refresh=True)
    with pytest.raises(StoreError, match="is damaged"):
        store_at(store).knowledge_base()


def test_a_lost_shard_is_an_error_until_it_is_back(
    engine, new_cluster_store, corpus, server, monkeypatch
):
    build_index(corpus, store := new_cluster_store(engine), shards=3)
    knowledge = store_at(store).knowledge_base()
    terms = ["dog", "cat", "guitar", "violin", "river", "bread", "oven", "pet", "bow", "sea"]
    for index in indices_of(store):
        cancel = {"index": index, "shard": 1, "node": "node0", "allow_primary": True}
        server.request(
            "PUT",
            "/_cluster/settings",
            {"transient": {"cluster.routing.allocation.node_initial_primaries_recoveries": 0}},
        )
        server.request("POST", "/_cluster/reroute", {"commands": [{"cancel": cancel}]})
    try:
        for ask in (
            lambda: knowledge.concepts([terms]),
            lambda: knowledge.document_frequencies(terms),
            store_at(store).knowledge_base,
        ):
            with pytest.raises(UnavailableError, match="could not answer in full"):
                ask()
    finally:
        server.request(
            "PUT",
            "/_cluster/settings",
            {"transient": {"cluster.routing.allocation.node_initial_primaries_recoveries": None}},
        )
    monkeypatch.setenv("SAMESENSE_RETRY_SECONDS", "60")
    assert titles_for(store, "kitten") == ["Cat"]


def test_a_full_disk_stops_the_job_which_then_resumes(
    engine, new_cluster_store, corpus, server, monkeypatch
):
    monkeypatch.setenv("SAMESENSE_RETRY_SECONDS", "600")  # waiting would not help, so none is done
    store = new_cluster_store(engine)

    def block(value):  # the block that the server sets at its flood-stage watermark
        for index in indices_of(store):
            setting = {"index.blocks.read_only_allow_delete": value}
            server.request("PUT", f"/{index}/_settings", setting)

    with pytest.raises(UnavailableError, match="disk is nearly full"):
        build_index(
            corpus, store, progress=lambda stage, *_: stage == "Uploading records" and block(True)
        )
    block(False)
    assert build_index(corpus, store).resumed
    assert titles_for(store, "kitten") == ["Cat"]


def test_an_index_deleted_during_the_upload_never_goes_live(engine, new_cluster_store, corpus):
    store = new_cluster_store(engine)

    def delete(stage, done, _):
        if stage == "Uploading articles" and not done:
            call(store, "indices.delete", index=indices_of(store)[0])

    with pytest.raises(StoreError, match="deleted during the upload"):
        build_index(corpus, store, progress=delete)
    assert indices_of(store) == []
    build_index(corpus, store)
    assert titles_for(store, "kitten") == ["Cat"]


@pytest.mark.parametrize("scheme", ["https", "opensearch+https"])
def test_a_handshake_cut_off_is_a_lost_connection(scheme):
    class HangUp(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(1 << 16)

    with socketserver.TCPServer(("127.0.0.1", 0), HangUp) as server, serving(server):
        store = store_at(f"{scheme}://127.0.0.1:{server.server_address[1]}")
        with pytest.raises(UnavailableError, match="cannot be reached"):
            store.knowledge_base()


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
    engine, new_cluster_store, corpus, store, relay
):
    def lose_reply(forward):
        forward()
        return None, None

    address = relay.address_of(new_cluster_store(engine))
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


def test_a_dead_host_is_passed_over_and_no_host_at_all_is_an_error(store):
    scheme, _, rest = store.partition("://")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        dead = f"{scheme}://127.0.0.1:{unanswered.getsockname()[1]}"
        assert titles_for(f"{dead},{rest}", "kitten") == ["Cat"]
        with pytest.raises(UnavailableError, match="cannot be reached"):
            store_at(dead).knowledge_base()


def test_a_cluster_behind_a_path(store, server):
    with relay_to(server, path="/team/search") as relay:
        assert titles_for(relay.address_of(store), "kitten") == ["Cat"]


def test_opensearch_under_an_elasticsearch_address_gets_a_hint(started):
    with pytest.raises(UnavailableError, match=r"start the address with opensearch\+"):
        store_at(started("opensearch").address.removeprefix("opensearch+")).knowledge_base()


def before_any_work(*_):
    pytest.fail("the job had begun")


def test_a_prefix_kept_for_data_streams_is_refused_at_once(
    engine, new_cluster_store, server, corpus
):
    prefix = prefix_of(store := new_cluster_store(engine))
    template = {"index_patterns": [f"{prefix}-*-*"], "data_stream": {}}
    server.request("PUT", f"/_index_template/{prefix}", template)
    with pytest.raises(StoreError, match="Choose another prefix"):
        build_index(corpus, store, progress=before_any_work)
    with pytest.raises(StoreError, match="Choose another prefix"):
        Scorer.load(store=store, create=True).collection("faq", create=True)


def as_serverless(forward):
    """The refusals that Elastic documents for Serverless projects, which cannot be run here."""
    body = json.loads(forward.body) if b'"settings"' in forward.body else {}
    if refused := [name for name in body.get("settings", ()) if name.endswith(("ards", "icas"))]:
        reason = f"Settings {refused} are not available when running in serverless mode"
    elif "_source" in body.get("mappings", ()):
        reason = "Parameter [includes] is not allowed in source"
    else:
        return None, forward()
    return 400, {"error": {"type": "illegal_argument_exception", "reason": reason}}


def test_a_serverless_project_gets_no_settings_that_it_refuses(started, new_cluster_store, corpus):
    with relay_to(started("elasticsearch")) as relay:
        relay.inject("", as_serverless, times=1000)
        store = relay.address_of(new_cluster_store("elasticsearch"))
        with pytest.raises(InputError, match="chooses its own shards"):
            build_index(corpus, store, shards=2, progress=before_any_work)
        Scorer.load(store=store, create=True).collection("faq", create=True).add(["A kitten"])
        build_index(corpus, store)
        assert titles_for(store, "kitten") == ["Cat"]


def test_a_drop_during_an_add_leaves_no_index(engine, new_cluster_store, relay):
    store = new_cluster_store(engine)
    collection = Scorer.load(store=relay.address_of(store), create=True).collection(
        "faq", create=True
    )

    def drop_first(forward):
        store_at(store).collection("faq").drop()
        return None, forward()

    relay.inject("_bulk", drop_first)
    with pytest.raises(StoreError, match="no collection called 'faq'"):
        collection.add([{"id": 1, "text": "A kitten"}])
    assert indices_of(store) == [f"{prefix_of(store)}-starter"]


def test_an_add_whose_reply_is_lost_does_not_clash_with_itself(engine, new_cluster_store, relay):
    def lose_reply(forward):
        forward()
        return None, None

    store = relay.address_of(new_cluster_store(engine))
    collection = Scorer.load(store=store, create=True).collection("faq", create=True)
    relay.inject("_bulk", lose_reply)
    assert collection.add(["A kitten", "A puppy"]) == len(collection) == 2


def test_a_collection_of_the_first_release_takes_more(engine, new_cluster_store):
    """Its index has no alias to write through."""
    store = new_cluster_store(engine)
    collection = Scorer.load(store=store, create=True).collection("faq", create=True)
    collection.add([{"id": 1, "text": "A kitten"}])
    call(store, "indices.delete_alias", index=f"{prefix_of(store)}-collection-faq", name="*")
    collection.add([{"id": 2, "text": "A puppy"}])
    assert {hit.id for hit in collection.search("pets")} == {1, 2}
