"""A user's own index on a real server: read as a table, written back to, and searched."""

import json
import os
import re
import secrets
import shlex
import threading
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from itertools import count
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from clusters import ENGINES, relay_to
from indexer.stores import index_at
from indexer.stores.cluster.connection import Connection
from indexer.stores.cluster.settings import ClusterAddress
from samples import REQUESTS, pairs_matched_by_time
from scorer import Columns, InputError, SearchIndex, TableWarning, UnavailableError
from scorer.files.lists import TextList
from tables import read_table, write_table
from transcripts import steps

PAGE = (Path(__file__).parents[3] / "docs" / "elasticsearch.md").read_text("utf-8")
TICKETS = {
    key: {"subject": subject, "status": status}
    for key, subject, status in re.findall(r"(?m)^\| (\d) \| (.*) \| (\w+) \|$", PAGE)
}
GROUPS = {"1": "1", "2": "2", "3": "1", "4": "4", "5": "1"}
KEYWORD, TEXT = {"type": "keyword"}, {"type": "text"}


@dataclass
class Index:
    """The user's own hands on an index."""

    server: object
    name: str

    def at(self, target=None, url=None):
        engine = "" if self.server.address.startswith("opensearch+") else "elasticsearch+"
        host = f"{'opensearch+' * (not engine)}{url}" if url else self.server.address
        return f"{engine}{host}/{target or self.name}"

    def ask(self, method, path="", body=None):
        return self.server.request(method, f"/{self.name}{path}", body)

    def put(self, documents, options=""):
        for key, source in documents.items():
            self.ask("PUT", f"/_doc/{key}?{options}", source)
        self.ask("POST", "/_refresh")

    def sources(self):
        hits = self.ask("GET", "/_search?size=100")["hits"]["hits"]
        return {hit["_id"]: hit["_source"] for hit in hits}

    def values(self, field):
        return {key: source.get(field) for key, source in self.sources().items()}


@pytest.fixture(scope="module", params=ENGINES)
def server(request, started):
    return started(request.param)


@pytest.fixture
def make(server, monkeypatch):
    """Makes an index. Pages are of two documents, so that every reading has several."""
    for module in ("user_index", "result_field"):
        monkeypatch.setattr(f"indexer.stores.cluster.{module}.PAGE", 2)
    stem, made = f"own-{secrets.token_hex(4)}", []

    def make(documents=TICKETS, shards=1, **mappings):
        made.append(index := Index(server, f"{stem}-{len(made)}"))
        settings = {"number_of_shards": shards, "number_of_replicas": 0}
        index.ask("PUT", body={"settings": settings, "mappings": mappings})
        index.put(documents)
        return index

    yield make
    for index in made:
        index.ask("DELETE")


@pytest.fixture
def relay(server, monkeypatch):
    monkeypatch.setenv("SAMESENSE_RETRY_SECONDS", "0.3")
    with relay_to(server) as relay:
        yield relay


def read(source, text="subject", **columns):
    return TextList.read(source, Columns(text=text, **columns))


def writing(address, field="group"):
    return SearchIndex(address, write_back=field)


def test_the_examples_of_the_docs(make, samesense, monkeypatch):
    index = make()
    monkeypatch.setenv("TICKETS", index.at())
    for (_, *words), shown in steps(PAGE):
        done = samesense(*map(os.path.expandvars, words))
        assert re.sub(r"\d\.\d+", "", done.stdout + done.stderr) == re.sub(r"\d\.\d+", "", shown)
    assert index.values("duplicate_group") == GROUPS | {"5": None}
    search = {"query": {"match": {"status": "open"}}, "collapse": {"field": "duplicate_group"}}
    assert len(index.ask("POST", "/_search", search)["hits"]["hits"]) == 3

    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names := {})
    assert (names["written"].documents, names["hits"][0].id) == (4, "1")

    known = {text: team for team, texts in REQUESTS.items() for text in texts}
    examples = {f"e{n}": {"subject": text, "team": known[text]} for n, text in enumerate(known)}
    new = {"subject": examples["e0"]["subject"]}
    index = make(examples | {"new": new}, properties={"team": KEYWORD})
    monkeypatch.setenv("TICKETS", index.at())
    command = re.search(r"```sh\nsamesense (classify.*?)```", PAGE, re.DOTALL)[1]
    samesense(*shlex.split(os.path.expandvars(command.replace("\\\n", ""))))
    assert index.sources() == examples | {"new": examples["e0"]}
    with pytest.raises(InputError, match="it has values"):
        read(writing(index.at(), "team"))


def test_commands_give_what_they_give_for_the_same_rows_in_a_file(make, samesense):
    pairs = [{"text1": a, "text2": b, "score": y} for a, b, y in pairs_matched_by_time(10)]
    lists = {
        "LIST": (make(TICKETS | {"0": {"subject": "Gone", "status": "spam"}}), TICKETS),
        "PAIRS": (make(dict(enumerate(pairs))), dict(enumerate(pairs))),
    }
    for name, (_, rows) in lists.items():
        write_table(Path(f"{name}.jsonl"), [{"_id": str(key), **rows[key]} for key in rows])
    for command in [
        "dedupe LIST --mark -o -",
        "dedupe LIST --all-columns -o -",
        "pairs LIST",
        "join LIST.jsonl LIST",
        "groups LIST --json",
        "score --input PAIRS",
        "evaluate PAIRS --json",
    ]:
        words = [*command.split(), "--model", "fast"]
        of_index = [lists[word][0].at() if word in lists else word for word in words]
        of_file = [f"{word}.jsonl" if word in lists else word for word in words]
        printed = samesense(*of_index, "--query", "NOT status:spam").stdout
        printed = printed.replace(lists["PAIRS"][0].at(), "PAIRS.jsonl")
        assert printed == samesense(*of_file).stdout != ""


def test_documents_of_every_shape_become_rows(make):
    documents = {
        "t10": {"id": 7, "post": {"title": "Nested"}, "notes": [{"by": "a"}, {"by": ["b", "c"]}]},
        "t9": {"post.title": "Dotted", "unmapped": "Here"},
        "t11": {"post": {"title": ["One", None, "Two"]}},
        "t12": {"post": None, "picture": "AAAA"},
    }
    properties = {"post.title": TEXT, "id": {"type": "long"}, "picture": {"type": "binary"}}
    address = make(documents, 3, dynamic=False, properties=properties).at()
    texts = read(address, "Post.Title")
    assert texts.ids == ["t9", "t10", "t11", "t12"]
    assert texts.texts == ["Dotted", "Nested", "One\nTwo", ""]
    assert texts.blank_rows() == f"{address}, document t12"
    assert texts.rows[1].cells["notes.by"] == ["a", "b", "c"]
    assert read(address, "unmapped").texts == ["Here", "", "", ""]
    compared = read(address, None, all_columns=True).text_columns
    assert set(compared) == {"post.title", "unmapped", "notes.by", "post"}
    assert read(SearchIndex(address, fields=[]), "post.title").table.columns == [
        "_id",
        "post.title",
    ]
    chosen = SearchIndex(address, '{"_source": ["id"], "query": {"term": {"id": 7}}}')
    assert read(chosen, "post.title").rows[0].cells == {
        "_id": "t10",
        "id": 7,
        "post.title": "Nested",
    }


def test_aliases_patterns_and_an_id_in_two_indices(make, fast):
    first, second = make(), make({"1": TICKETS["2"], "6": TICKETS["1"]})
    first.ask("PUT", f"/_alias/closed-{first.name}", {"filter": {"match": {"status": "closed"}}})
    assert read(first.at(f"closed-{first.name}")).ids == ["5"]

    both = first.at(f"{first.name[:-1]}*")
    fast.dedupe(writing(both)).write_back()
    password, printer = f"{first.name}/1", f"{second.name}/1"
    assert second.values("group") == {"1": printer, "6": password}
    assert first.values("group") == dict.fromkeys("135", password) | {"2": printer, "4": "4"}
    hit = fast.searcher(both).search("the printer on floor 3 is jammed")[0]
    assert (hit.id, hit.columns) == ("4", {"_index": first.name})


def test_what_cannot_be_read_is_said_plainly(make):
    properties = {
        "subject": TEXT | {"copy_to": "all", "fields": {"raw": KEYWORD}},
        "all": TEXT,
        "title": {"type": "alias", "path": "subject"},
        "status": KEYWORD,
    }
    index = make(properties=properties, _source={"excludes": ["status"]})
    for name in ("all", "title", "subject.raw", "status", "sujbect"):
        with pytest.raises(InputError, match=f"no field '{name}'.* from 'subject'.$"):
            read(index.at(), ["subject", name])
    for source, message in [
        (index.at(f"{index.name},absent"), r"no such index \[absent\]"),
        (index.at("absent-*"), "matches no index"),
        (make({}, _source={"enabled": False}).at(), "disables _source"),
        (SearchIndex(index.at(), "status:(open"), "Failed to parse query"),
        (SearchIndex(index.at(), {"trem": {}}), r"unknown query \[trem\]"),
        (SearchIndex(index.at(), '{"term": '), "not valid JSON"),
        (SearchIndex(index.at(), {"query": {"match_all": {}}, "size": 2}), "can hold only"),
        (SearchIndex(index.at(), {"_source": [1]}), "can hold only"),
        (writing(index.at()), "any update of a document would lose them"),
    ]:
        with pytest.raises(InputError, match=message):
            read(source)
    with pytest.warns(TableWarning, match="no document was found by the query"):
        assert read(SearchIndex(index.at(), "subject:absent")).ids == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("groups elasticsearch+https://ada:s3cret@127.0.0.1:1/a", "cannot hold credentials"),
        ("groups elasticsearch+https://ada:s3cret@127.0.0.1:1", "not understood"),
        ("groups opensearch+http://127.0.0.1:1", "not understood"),
        ("groups elasticsearch://ada:s3cret@127.0.0.1:1/a", "cannot hold credentials"),
        ("groups elasticsearch://127.0.0.1:1/a", "not understood"),
        ("groups https://ada:s3cret@127.0.0.1:1/a", "start it with elasticsearch+"),
        ("search https://ada:s3cret@127.0.0.1:1/a text --store mine", "with elasticsearch+"),
        ("groups a.csv --query status:open", "A query needs an index"),
        ("dedupe a.csv --write-back group", "--write-back needs an index"),
        ("dedupe a.csv", "Give --output"),
        ("pairs a.csv --other-query status:open", "needs a second index"),
        ("search faq text --query status:open", "use --where"),
    ],
    ids=count(),
)
def test_a_wrong_address_or_option_is_refused(samesense, words, message):
    said = samesense(*words.split(), status=2).stderr
    assert message in said
    assert "s3cret" not in said


def short_page(forward):
    (reply := forward())["hits"]["hits"].pop()
    return 200, reply


def failed_shard(forward):
    (reply := forward())["_shards"]["successful"] -= 1
    return 200, reply


def lost_reply(forward):
    forward()
    return None, None


def test_a_fault_is_retried_or_is_an_error_and_never_shortens_the_list(make, server, relay):
    def expired(forward):
        server.request(
            "DELETE", "/_search/scroll", {"scroll_id": json.loads(forward.body)["scroll_id"]}
        )
        return None, forward()

    index = make(shards=2)
    address = index.at(url=relay.url)
    for fault in (short_page, failed_shard, lost_reply, expired, lambda _: (429, {})):
        relay.inject("_search/scroll", fault)
        assert read(address).ids == list(TICKETS)
        assert not relay.faults
    for fault, message in [(short_page, "only 4 of 5 documents"), (failed_shard, "1 of 2 shards")]:
        relay.faults.clear()
        relay.inject("_search?", fault, 99)
        with pytest.raises(UnavailableError, match=message):
            read(address)
    assert index.ask("GET", "/_stats/search")["_all"]["total"]["search"]["scroll_current"] == 0


def test_a_shard_that_is_really_lost_is_an_error(make, server, monkeypatch):
    monkeypatch.setenv("SAMESENSE_RETRY_SECONDS", "0.1")
    index = make()
    nowhere = {"settings": {"index.routing.allocation.require._name": "absent"}}
    server.request("PUT", f"/{index.name}-lost?wait_for_active_shards=0", nowhere)
    try:
        with pytest.raises(UnavailableError, match="could not answer in full"):
            read(index.at(f"{index.name}*"))
    finally:
        server.request("DELETE", f"/{index.name}-lost")


def test_the_rows_are_those_of_one_moment(make, relay):
    index = make(shards=2)

    def after_other_writes(forward):
        for key in "12":
            index.ask("DELETE", f"/_doc/{key}")
        index.put({key: {"subject": "Changed"} for key in "03456"})
        return None, forward()

    relay.inject("_search/scroll", after_other_writes)
    assert read(index.at(url=relay.url)).texts == [its["subject"] for its in TICKETS.values()]
    assert not relay.faults


def test_a_document_that_changed_is_skipped_and_nothing_else_is_touched(make, relay, fast):
    index = make()
    result = fast.dedupe(writing(index.at(url=relay.url)))

    def just_before_the_write(forward):
        index.put({"1": {"subject": "Edited late"}})
        return None, forward()

    index.put({"3": {"subject": "Edited"}, "6": {"subject": "New"}})
    index.ask("DELETE", "/_doc/4?refresh")
    relay.inject("_bulk", just_before_the_write)
    with pytest.warns(TableWarning, match="documents 1, 3, 4: changed or deleted"):
        written = result.write_back()
    assert (written.documents, written.skipped) == (2, ("1", "3", "4"))
    assert index.sources() == {
        **{key: TICKETS[key] | {"group": GROUPS[key]} for key in "25"},
        "1": {"subject": "Edited late"},
        "3": {"subject": "Edited"},
        "6": {"subject": "New"},
    }


def test_a_change_is_reported_although_the_result_is_there_already(make, fast):
    index = make()
    fast.dedupe(writing(index.at())).write_back()
    result = fast.dedupe(writing(index.at()))
    index.ask("POST", "/_update/3", {"doc": {"subject": "Edited"}})
    with pytest.warns(TableWarning, match="document 3: changed"):
        assert result.write_back().skipped == ("3",)


def test_nothing_is_written_to_an_index_that_the_alias_has_left(make, fast):
    old, new = make(), make()
    old.ask("PUT", f"/_alias/live-{old.name}")
    result = fast.dedupe(writing(old.at(f"live-{old.name}")))
    old.ask("DELETE", f"/_alias/live-{old.name}")
    new.ask("PUT", f"/_alias/live-{old.name}")
    with pytest.warns(TableWarning, match="Run the job again"):
        assert result.write_back().documents == 0
    assert old.sources() == new.sources() == TICKETS


@pytest.mark.filterwarnings("ignore::scorer.TableWarning")
def test_no_write_of_a_busy_client_is_lost(make, fast):
    index, is_done, views = make(), threading.Event(), dict.fromkeys("24", 0)

    def count_views():
        while not is_done.is_set():
            for key in views:
                views[key] += 1
                index.ask(
                    "POST",
                    f"/_update/{key}?retry_on_conflict=9&refresh",
                    {"doc": {"views": views[key]}},
                )

    (client := threading.Thread(target=count_views)).start()
    try:
        written = fast.dedupe(writing(index.at())).write_back()
    finally:
        is_done.set()
        client.join()
    assert set(written.skipped) <= set(views)
    for key, source in index.sources().items():
        assert source.pop("group", None) == (None if key in written.skipped else GROUPS[key])
        assert source.pop("views", None) == views.get(key)
        assert source == TICKETS[key]


def test_a_stopped_job_is_finished_by_running_it_again(make, relay, fast):
    def stop(stage, done, _):
        if done == 3:
            raise KeyboardInterrupt

    index = make(properties={"group": KEYWORD})
    source = writing(index.at(url=relay.url))
    first = fast.dedupe(source, all_columns=True)
    with pytest.raises(KeyboardInterrupt):
        first.write_back(progress=stop)
    assert index.values("group") == {"1": "1", "2": "2", "3": None, "4": None, "5": None}

    again = fast.dedupe(source, all_columns=True)
    assert again == first
    relay.inject("_bulk", lost_reply)
    relay.inject(
        "_bulk", lambda _: (200, {"items": [{"update": {"status": 429, "error": "busy"}}]})
    )
    assert again.write_back().skipped == ()
    assert index.values("group") == {key: key for key in first.kept} | {
        d.id: d.kept for d in first.dropped
    }
    versions = [index.ask("GET", f"/_doc/{key}")["_version"] for key in TICKETS]
    assert versions == [2] * 5
    assert read(index.at(), None, all_columns=True).text_columns == ["subject", "status"]


def test_a_dotted_field_beside_arrays_routing_and_vectors(make, server, fast):
    is_elasticsearch = server.store_scheme == "https"
    vector = {"type": "dense_vector", "dims": 2} if is_elasticsearch else {"type": "float"}
    index = make({}, 2, _routing={"required": True}, properties={"vector": vector})
    same = {"subject": "Same", "vector": [0.5, 2.0], "big": 2**62 + 1}
    others = {"1": {"ml": {"by": "a"}}, "2": {"ml": [{"by": "a"}, {"by": "b"}]}, "3": {}}
    index.put({key: same | its for key, its in others.items()}, "routing=shop")
    assert fast.dedupe(writing(index.at(), "ml.group")).write_back().documents == 3
    search = {
        "query": {"term": {"ml.group": "1"}},
        "_source": {"excludes": ["vector"]},
        "fields": ["vector"],
    }
    hits = {hit["_id"]: hit for hit in index.ask("POST", "/_search", search)["hits"]["hits"]}
    assert {key: hit["_source"] | hit["fields"] for key, hit in hits.items()} == {
        "1": same | {"ml": {"by": "a", "group": "1"}},
        "2": same | others["2"] | {"ml.group": "1"},
        "3": same | {"ml": {"group": "1"}},
    }


NUMBERS = '"pi":3.14159265358979323846,"parts":[{"price":1.50},1e3,-0.0],"big":18446744073709551617'


def with_raw_sources(index, sources):
    """Gives what reads a source back as the server holds it, with its decimals as texts."""
    place = ClusterAddress.of_index(index.at())
    call = Connection(place, loads=partial(json.loads, parse_float=str)).call
    lines = (f'{{"index":{{"_id":"{key}"}}}}\n{source}\n' for key, source in sources.items())
    assert not call("bulk", index=index.name, body="".join(lines), refresh="true")["errors"]
    return lambda key: call("get", index=index.name, id=key)["_source"]


@pytest.mark.filterwarnings("error::scorer.TableWarning")
def test_every_other_value_is_kept_as_it_was_written(make, fast):
    index = make({}, dynamic=False, properties={"subject": TEXT, "version": KEYWORD})
    odd = r'"version":1.10,"note":"é \ud83d\ude00 \ud800 \\u0041 \" \n","empty":{},"ml":{"by":null}'
    source = f'{{"subject":"Same",{NUMBERS},{odd}}}'
    stored = with_raw_sources(index, {"1": source, "2": '{"subject":"Same"}'})
    expected = json.loads(source, parse_float=str) | {"ml": {"by": None, "group": "1"}}
    assert fast.dedupe(writing(index.at(), "ml.group")).write_back().documents == 2
    assert list(stored("1").items()) == list(expected.items())
    assert index.ask("GET", "/_count?q=version:1.10")["count"] == 1


@pytest.mark.parametrize("server", ["elasticsearch"], indirect=True)  # for its processor
@pytest.mark.parametrize("setting", ["default_pipeline", "final_pipeline"])
def test_no_pipeline_runs_again_and_no_number_is_rounded(make, server, fast, setting, recwarn):
    index = make({}, dynamic=False, properties={"subject": TEXT})
    sources = {"1": f'{{"subject":"Same",{NUMBERS}}}', "2": '{"subject":"Same","price":0.1}'}
    stored = with_raw_sources(index, sources)
    stamp = {"processors": [{"set_security_user": {"field": "author"}}]}
    server.request("PUT", f"/_ingest/pipeline/{index.name}", stamp)
    index.ask("PUT", "/_settings", {setting: index.name})
    skipped = fast.dedupe(writing(index.at())).write_back().skipped
    is_final = setting == "final_pipeline"
    assert skipped == ("1",) * is_final
    assert any("would alter" in str(warning.message) for warning in recwarn) == is_final
    for key, source in sources.items():
        result = {} if key in skipped else {"group": "1"}
        assert stored(key) == json.loads(source, parse_float=str) | result
    index.put({"3": {}})
    assert "author" in stored("3")


@pytest.mark.parametrize("server", ["elasticsearch"], indirect=True)  # for its vectors
def test_beside_vectors_a_number_that_is_a_keyword_is_left_alone(make, fast):
    properties = {"subject": TEXT, "version": KEYWORD, "vector": {"type": "dense_vector"}}
    index = make({}, properties=properties)
    sources = {"1": '"version":1.10', "2": '"version":"1.10","price":1.50'}
    with_raw_sources(
        index, {key: f'{{"subject":"Same","vector":[1,2],{its}}}' for key, its in sources.items()}
    )
    with pytest.warns(TableWarning, match="document 1: .* would alter a decimal"):
        assert fast.dedupe(writing(index.at())).write_back().skipped == ("1",)
    assert index.values("group") == {"1": None, "2": "1"}
    assert index.ask("GET", "/_count?q=version:1.10 AND _exists_:vector")["count"] == 2


def test_writing_back_fetches_only_what_the_job_reads(make, relay, samesense):
    def note_fields(forward):
        reply = forward()
        fetched.update(*(hit["_source"] for hit in reply["hits"]["hits"]))
        return None, reply

    index, fetched = make({key: its | {"votes": int(key)} for key, its in TICKETS.items()}), set()
    relay.inject("_search", note_fields, 99)
    command = "dedupe", index.at(url=relay.url), "--write-back", "group", "--model", "fast"
    said = json.loads(samesense(*command, "--keep", "max:votes", "--json").stdout)
    assert (said["written"], said["skipped"], fetched) == (5, [], {"subject", "votes"})
    assert index.values("group") == GROUPS | dict.fromkeys("135", "5")
    assert "no document was found" in samesense(*command, "--query", "status:absent").stderr

    samesense(*command, "--keep", "max:votes", "--query", '{"_source": ["status"]}')
    Path("roles.csv").write_text("left,right,decision,column\n,,ignore,status\n")
    samesense(*command, "--text", "subject", "--decisions", "roles.csv")

    against = "--query", "status:closed", "--against", index.at(), "--other-query", "status:open"
    samesense(*command, *against, "--html", "page.html")
    assert index.values("group")["5"] == f"{index.name}:1"
    assert "I forgot my password" in Path("page.html").read_text("utf-8")


def test_themes_are_written_and_a_stale_one_is_cleared(make, samesense):
    texts = [text for its in REQUESTS.values() for text in its]
    index = make({n: {"text": text} for n, text in enumerate(texts)})
    command = "groups", index.at(), "--write-back", "theme", "--model", "fast", "--count", 2
    samesense(*command)
    assert index.values("theme")["0"]
    index.ask("POST", "/_update/0?refresh", {"doc": {"text": ""}})
    samesense(*command, "--output", "themes.jsonl")
    themes = {row["_id"]: row["theme"] for row in read_table(Path("themes.jsonl"))}
    assert index.values("theme") == themes
    assert themes["0"] is None


def test_a_field_or_an_index_that_will_not_do_is_refused_before_the_work(make, fast):
    notes = {"type": "nested", "properties": {"by": KEYWORD}}
    properties = {"subject": TEXT, "status": KEYWORD, "views": {"type": "long"}, "notes": notes}
    index = make(TICKETS | {"6": {"loose": "mine"}}, dynamic=False, properties=properties)
    before = index.sources(), index.ask("GET", "/_mapping")
    for field, message in {
        "subject": "the job reads",
        "status": "it has values",
        "loose": "it has values",
        "views": "maps it as long",
        "notes.by": "nested",
        "notes.group": "nested",
        "notes": "maps it as nested",
        "subject.group": "Name a new field",
        "_id": "cannot name a field",
    }.items():
        with pytest.raises(InputError, match=message):
            read(writing(index.at(), field))
    with pytest.raises(InputError, match="not read for writing back"):
        fast.dedupe(index.at()).write_back()
    index.ask("PUT", "/_settings", {"index.blocks.write": True})
    with pytest.raises(UnavailableError, match="lift the block"):
        read(writing(index.at()))
    assert (index.sources(), index.ask("GET", "/_mapping")) == before


@pytest.mark.parametrize("server", ["elasticsearch"], indirect=True)
def test_the_roles_allow_their_jobs_and_no_more(make, server, fast, monkeypatch):
    def act_as(name):
        role = (files("mappings") / "roles" / f"{name}.json").read_text()
        roles = {"only": json.loads(role.replace("my-index", index.name))}
        key = server.request("POST", "/_security/api_key", {"name": "a", "role_descriptors": roles})
        monkeypatch.setenv("SAMESENSE_API_KEY", key["encoded"])

    index, other = make(), make({})
    act_as("index-reader")
    assert read(index.at()).ids == list(TICKETS)
    assert fast.searcher(index.at()).search("printer on floor 2")[0].id == "2"
    with pytest.raises(UnavailableError, match=f"needs the privilege index on {index.name}"):
        read(writing(index.at()))
    assert index.ask("GET", "/_stats/search")["_all"]["total"]["search"]["scroll_current"] == 0

    act_as("index-write-back")
    fast.dedupe(writing(index.at())).write_back()
    assert index.values("group") == GROUPS
    with pytest.raises(UnavailableError, match="needs the privilege view_index_metadata"):
        read(other.at())
    with pytest.raises(UnavailableError, match="needs the privilege delete"):
        index_at(index.at()).connection.call("delete", index=index.name, id="1")


def test_search_rescores_the_candidates_of_the_index(make, scorer, samesense):
    long = " ".join(f"word{n}" for n in range(1100))
    documents = TICKETS | {"6": {"subject": "password " * 30_000}, "7": {"subject": long}}
    index = make(documents)
    searcher = scorer.searcher(SearchIndex(index.at(), "status:*", fields="status"))
    best, near = searcher.search("The printer on floor 3 is jammed!", 2)
    assert (best.id, best.decision, best.columns) == ("4", "match", {"status": "open"})
    assert (near.id, near.decision) == ("2", "conflict")
    assert [hit.id for hit in searcher.search("password", where={"status": "closed"})] == ["5"]
    assert searcher.search("The lift is out of order", threshold=4) == []
    assert searcher.search('zebra* OR "(') == searcher.search(long) == []
    with pytest.raises(InputError, match="no field 'state'"):
        searcher.search("password", where={"state": "open"})
    with pytest.raises(InputError, match="type text"):
        scorer.searcher(make({}, properties={"subject": KEYWORD}).at())

    Path("new.txt").write_text("i forgot my password\nzebra\n")
    words = "--input new.txt --field subject --top 1 --json --model fast".split()
    done = samesense("search", index.at(), *words)
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == ["1"]
    assert "document 6: too long" in done.stderr
    assert "row 2: no text was found" in done.stderr


def test_a_request_reaches_only_the_indices_that_the_server_was_given(
    make, relay, samesense, monkeypatch
):
    def ask(app, listener):
        with listener, TestClient(app, base_url="http://localhost") as client:
            for name, where in requests:
                body = {"collection": name, "query": "password", "where": where}
                replies.append(client.post("/search", json=body))

    index, other, replies = make(), make({"1": TICKETS["1"]}), []
    strangers = other.name, other.at(url=relay.url), index.at(url=relay.url), "*"
    requests = [(index.name, {}), (index.name, {"status": "open"}), *((s, {}) for s in strangers)]
    monkeypatch.setattr("scorer.server.listening.serve_until_stopped", ask)
    samesense("serve", "--index", index.at(), "--query", "status:closed", "--port", 0)
    found, filtered, *refused = replies
    assert [(hit["id"], hit["columns"]) for hit in found.json()] == [("5", {})]
    assert filtered.json() == []
    assert [reply.status_code for reply in refused] == [422] * 4
    assert not relay.requests
