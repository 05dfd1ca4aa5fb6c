import bz2
import gzip
import io
import json

import pyarrow as pa
import pytest
from pyarrow import parquet

from indexer import InputError, build_index
from indexer.corpus import wikiextractor
from indexer.corpus.page import Page
from indexer.corpus.wikitext import to_plain_text
from indexer.stores import store_at
from scorer import Scorer
from tools.gold import DATA

TEXTS = {"Otter": "Otters swim & fish.", "Yew": "A yew is a tree."}


def xml_page(title, text, namespace=0, extra=""):
    revision = f"<revision><text>{text}</text></revision>"
    return f"<page><title>{title}</title><ns>{namespace}</ns>{extra}{revision}</page>"


XML = [
    '<?xml version="1.0"?>\n<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">',
    xml_page("Otter", "{{Infobox|a=b}}'''Otters''' [[Swimming|swim]] &amp;amp; [[fish]]."),
    xml_page("Otters", "#REDIRECT [[Otter]]", extra='<redirect title="Otter"/>'),
    xml_page("Mercury", "* a planet\n* a metal\n{{Disambiguation|geo}}"),
    xml_page("Talk:Otter", "Nice page.", namespace=1),
    xml_page("Yew", "A yew is a tree.&lt;ref&gt;A book&lt;/ref&gt;[[Category:Plants]]"),
    "</mediawiki>",
]
LEFT_OUT = {"redirect": 1, "disambiguation": 1, "other namespace": 1}


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def cirrus():
    pages = [
        {"namespace": 0, "title": title, "text": text, "redirect": [{"title": "Other"}]}
        for title, text in TEXTS.items()
    ]
    pages += [
        {"namespace": 14, "title": "Plants", "text": "All plants."},
        {"namespace": 0, "title": "Mercury", "text": "A planet", "template": ["Template:Dmbox"]},
    ]
    return gzip.compress(json_lines(r for page in pages for r in ({"index": {"_id": "1"}}, page)))


def extracted():
    pages = {**TEXTS, "Mercury": "Mercury may refer to:", "Category:Plants": "All.", "Void": ""}
    return {title: f"{title}\n\n{text}\n" for title, text in pages.items()}


def as_parquet():
    table, sink = (
        pa.table({"title": list(TEXTS), "text": list(TEXTS.values())}),
        pa.BufferOutputStream(),
    )
    parquet.write_table(table, sink)
    return sink.getvalue().to_pybytes()


EXTRACTOR_LEFT_OUT = {"disambiguation": 1, "other namespace": 1, "empty": 1}
DOCS = "".join(f'<doc id="1" url="u" title="{t}">\n{x}</doc>\n' for t, x in extracted().items())
CORPORA = {
    "xml": ({"dump.xml": "".join(XML).encode()}, LEFT_OUT),
    "multistream": (
        {
            "dump.xml-p1p9.bz2": b"".join(bz2.compress(part.encode()) for part in XML),
            "dump-index.txt.bz2": bz2.compress(b"0:1:Otter\n"),
        },
        LEFT_OUT,
    ),
    "cirrus": ({"content.json.gz": cirrus()}, {"disambiguation": 1, "other namespace": 1}),
    "doc": ({"wiki_00": DOCS.encode()}, EXTRACTOR_LEFT_OUT),
    "cirrus-extract": (
        {"wiki_00": DOCS.replace('">', '" language="en" revision="7">').encode()},
        EXTRACTOR_LEFT_OUT,
    ),
    "extractor json": (
        {
            "wiki_00": json_lines(
                {"url": "u", "title": t, "text": x} for t, x in extracted().items()
            )
        },
        EXTRACTOR_LEFT_OUT,
    ),
    "parquet": ({"part-0.parquet": as_parquet()}, {}),
    "text": (
        {f"{t}.txt": x.encode() for t, x in TEXTS.items()}
        | {"package.json": b'{\n  "name": "docs"\n}'},
        {},
    ),
}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    (folder / "a.jsonl").write_bytes(json_lines({"title": t, "text": x} for t, x in TEXTS.items()))
    return build_index(folder / "a.jsonl", folder / "store").manifest


@pytest.mark.slow
@pytest.mark.parametrize("kind", CORPORA)
def test_every_format_gives_the_same_knowledge_base(kind, expected, tmp_path):
    files, left_out = CORPORA[kind]
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    report = build_index(tmp_path, tmp_path / "store")
    assert (report.manifest, report.skipped) == (expected, left_out)
    assert report.ignored_files == (kind in ("multistream", "text"))


def test_a_store_inside_its_source_folder_is_not_read(tmp_path):
    (tmp_path / "note.txt").write_text("Otters swim.")
    for _ in range(2):
        assert build_index(tmp_path, tmp_path / "store").manifest.articles == 1


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("dump.xml", "".join(XML[:-1]).encode()),
        ("dump.xml.bz2", bz2.compress("".join(XML).encode())[:-20]),
        ("wiki_00", DOCS[:-8].encode()),
        ("part.parquet", as_parquet()[:-20]),
        ("note.txt", b"caf\xe9"),
        ("photo.jpg", b"\xff\xd8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_cut_or_foreign_file_is_named(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        build_index(tmp_path / name, tmp_path / "store")
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize("title", ['"Heroes"', 'The "A" > B', "Plain", 'x="y"'])
@pytest.mark.parametrize("attributes", ["", ' language="en" revision="7"'])
def test_a_doc_title_is_read_whole_and_alone(title, attributes):
    content = f'<doc id="1" url="u" title="{title}"{attributes}>\n{title}\n\nText.\n</doc>\n'
    assert list(wikiextractor.read(io.BytesIO(content.encode()), "f")) == [Page(title, "Text.")]


@pytest.mark.parametrize(
    ("markup", "is_article"),
    [
        ("{{Disambiguation <!-- c -->}}", False),
        ("{{<!-- c -->\n disambig\n|geo}}", False),
        ("{{Template:Human_name  disambiguation|Smith}}", False),
        ("{{Letter-Number Combination Disambiguation}}", False),
        ("{{Disambiguation cleanup}}", False),
        ("{{hndis}}", False),
        ("__DISAMBIG__", False),
        ("{{Italic disambiguation}}", True),
        ("{{Italic dab}}", True),
        ("{{Disambiguation needed|date=May}}", True),
        ("{{Other uses|Mercury (disambiguation)}}", True),
        ("<!-- {{Disambiguation}} --><nowiki>{{dab}} __DISAMBIG__</nowiki>", True),
    ],
)
def test_only_a_page_that_lists_meanings_is_a_disambiguation(markup, is_article):
    page = to_plain_text(Page("Mercury", f"{markup}Mercury is a film.", True))
    assert page.left_out == (None if is_article else "disambiguation")


def test_only_prose_is_kept_of_markup():
    markup = (
        "== Life ==\n[[File:A.jpg|thumb|A [[caption]]]]It is <b>''very''</b> old<!-- ? -->, see "
        "[http://example.org this].<br>__NOTOC__\n{| class=x\n| cell\n|}\n* one"
    )
    assert (
        to_plain_text(Page("T", markup, True)).text.split()
        == "It is very old, see this. one".split()
    )


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::scorer.KnowledgeBaseWarning")
@pytest.mark.parametrize(
    ("pattern", "pages"),
    [
        ("*shortened.bz2", 206),
        ("*table-markup*", 5),
        ("*doc-simple", 1102),
        ("*doc-en", 738),
        ("*-json", 35),
        ("*.parquet", 1000),
    ],
)
def test_real_samples_index_and_score(pattern, pages, tmp_path):
    if not (sources := list((DATA / "wikipedia" / "formats").glob(pattern))):
        pytest.skip("needs samples of Wikipedia's formats; set SAMESENSE_DATA (see docs/data.md)")
    report = build_index(sources, tmp_path)
    assert report.manifest.articles + sum(report.skipped.values()) == pages
    # Words that occur in nearly every page's markup, and seldom in its prose.
    markup = store_at(tmp_path).knowledge_base().document_frequencies(["accessd", "reflist", "px"])
    assert markup.max() <= report.manifest.articles / 20
    assert Scorer.load(store=tmp_path).score("A dog barks.", "A puppy is barking.").score > 3
