"""Knowledge bases in other languages than English."""

import json
import unicodedata
import warnings
from pathlib import Path

import pytest

from clusters import ENGINES
from indexer import InputError, build_index
from indexer.corpus.editions import edition_of
from indexer.corpus.page import Page, reason_to_leave_out
from indexer.stores import store_at
from indexer.text.language import NAMES, Language
from samples import ARTICLES, GERMAN_ARTICLES
from scorer import Featurizer, KnowledgeBaseWarning, Scorer, train

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).parents[1] / "formats"
PAIRS = [("Die Häuser", "das Haus"), ("Bäume", "für den Baum"), ("die Hunde", "die Saiten")]


def json_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def articles(path, texts):
    return json_lines(path, ({"title": title, "text": text} for title, text in texts.items()))


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return articles(tmp_path_factory.mktemp("german") / "de.jsonl", GERMAN_ARTICLES)


@pytest.fixture(scope="module")
def german(source):
    build_index(source, source.with_name("store"), language="de-AT", spaces=["all"])
    return source.with_name("store")


@pytest.fixture(scope="module")
def system(source):
    (path := source.with_name("concepts.toml")).write_text(
        'features = ["esa", "lexical"]\n[learner]\nname = "fixed"\n'
        'settings = { weights = { "esa.cosine" = 4 } }'
    )
    return path


@pytest.mark.parametrize(
    ("code", "text", "terms"),
    [
        ("de", "Für die Häuser, fur das Haus an der STRASSE, Straße", "haus haus strass strass"),
        ("de", "schon schön the", "schon the"),
        ("fr", "L\u2019homme qu'il a chantée, chanter", "homm chant chant"),
        ("it", "dell'arte", "arte"),
        ("ru", "Красивый и красивая", "красив красив"),
        ("tr", "IRMAK ırmak İzmir'de", "ırmak ırmak izmir"),  # noqa: RUF001
    ],
)
def test_terms_follow_the_language(code, text, terms):
    language = Language.named(code)
    assert language.terms_of(text) == terms.split()
    assert language.terms_of(unicodedata.normalize("NFD", text)) == terms.split()


@pytest.mark.parametrize("code", NAMES)
def test_every_language_has_its_parts(code):
    language, edition = Language.named(code), edition_of(code)
    assert len(language.stop_words) > 100
    assert language.terms_of(f"{max(filter(str.isalpha, language.stop_words))} 1969") == ["1969"]
    assert len(edition.suffixes) == (1 if code == "en" else 2)
    assert reason_to_leave_out(Page("Category:X", "Text"), edition) == "other namespace"
    assert reason_to_leave_out(Page("2001: A Space Odyssey", "Text"), edition) is None


def test_german_pages_that_are_no_articles_are_left_out(tmp_path):
    pages = {
        "Haus": "{{Begriffsklärungshinweis}}[[Datei:A.jpg|mini|Giraffe]]Häuser[[Kategorie:Zebra]]",
        "Bank": "* Möbel\n* Geld\n{{Begriffsklärung}}",
        "Gebäude": "#WEITERLEITUNG [[Haus]]",
    }
    xml = (f"<page><title>{t}</title><text>{text}</text></page>" for t, text in pages.items())
    (tmp_path / "dump.xml").write_text(f"<mediawiki>{''.join(xml)}</mediawiki>", encoding="utf-8")
    plain = [
        {"title": "Kategorie:Tier", "text": "Tiere"},
        {"title": "Benutzer Diskussion:Eva", "text": "Tiere"},
        {"title": "Maus (Begriffsklärung)", "text": "Tiere"},
        {"title": "Kiefer", "text": "Kiefer steht für:\nKnochen"},
        {"title": "Tau", "text": "Seil", "namespace": 0, "template": ["Vorlage:Begriffsklärung"]},
    ]
    sources = [tmp_path / "dump.xml", json_lines(tmp_path / "plain.jsonl", plain)]
    report = build_index(sources, tmp_path / "store", language="de")
    assert report.skipped == {"disambiguation": 4, "other namespace": 2, "redirect": 1}
    assert (report.manifest.articles, report.manifest.terms) == (1, 1)


def test_features_and_reasons_use_the_stores_terms(german, system):
    rows = Featurizer.load(system=system, store=german).features(PAIRS)
    assert rows["esa.cosine"].tolist() == pytest.approx([1, 1, 0])
    assert rows["lexical.term_1grams"].tolist() == [1, 1, 0]
    scorer = train(system=system, store=german).scorer
    assert [concept.title for concept in scorer.explain(*PAIRS[1]).concepts] == ["Baum"]
    assert scorer.vectors(["Dächern"], "concepts").titles == ("Haus",)


def test_scoring_stems_a_word_with_its_accents(tmp_path, system):
    source = articles(tmp_path / "fr.jsonl", {"Voix": "chanter", "Mer": "nager"})
    build_index(source, tmp_path / "store", language="fr")
    featurizer = Featurizer.load(system=system, store=tmp_path / "store")
    assert featurizer.features([("Chantée", "voix")])["esa.cosine"][0] == pytest.approx(1)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_cluster_gives_the_same(engine, new_cluster_store, source, german, system):
    address = new_cluster_store(engine)
    build_index(source, address, language="de", spaces=["all"])
    here, there = (store_at(store).knowledge_base() for store in (german, address))
    assert (there.manifest, there.language) == (here.manifest, here.language)
    expected, found = (
        Featurizer.load(system=system, store=store).features(PAIRS).filter(like=".").values
        for store in (german, address)
    )
    assert found == pytest.approx(expected, abs=1e-5)


def test_a_model_that_needs_another_language_says_so(german, system, tmp_path):
    with pytest.warns(KnowledgeBaseWarning, match=r"needs .* English \(en\), but .* in German"):
        Scorer.load(store=german)
    train(output=tmp_path / "de.model", system=system, store=german)
    with pytest.warns(KnowledgeBaseWarning, match=r"needs .* German \(de\), but .* in English"):
        Scorer.load(tmp_path / "de.model")
    with warnings.catch_warnings(action="error"):
        Scorer.load(tmp_path / "de.model", german)
    with pytest.raises(InputError, match="--from-scratch"):
        train([(f"Haus {n}", "Baum", n % 6) for n in range(60)], store=german)
    with pytest.raises(InputError, match="needs a knowledge base in English"):
        Featurizer.load(system="nuig-m5all3", store=german)


def test_bad_requests_name_the_remedy(source, german, tmp_path):
    with pytest.raises(InputError, match=r"no language with the code 'xx'.*de \(German\)"):
        build_index(source, tmp_path / "store", language="xx")
    with pytest.raises(InputError, match="reads only English"):
        build_index(source, tmp_path / "store", language="de", spaces=["permutation"])
    assert list(store_at(german).knowledge_base().manifest.spaces) == ["lsa", "ri", "lsa-ri"]


def test_a_forgotten_language_is_noticed(tmp_path):
    source = articles(tmp_path / "de.jsonl", {t: f"{x} " * 12 for t, x in GERMAN_ARTICLES.items()})
    (warning,) = build_index(source, tmp_path / "store").warnings
    assert "do not look like English" in warning
    assert build_index(source, tmp_path / "store", language="de").warnings == ()


def test_an_interrupted_job_is_not_resumed_in_another_language(source, german, tmp_path):
    def stop(step, done, total):
        if step == "Saving":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_index(source, tmp_path / "store", progress=stop)
    report = build_index(source, tmp_path / "store", language="de", spaces=["all"])
    assert report.manifest == store_at(german).knowledge_base().manifest


def test_an_english_store_is_written_as_it_was(small_store):
    written, released = (
        json.loads((store / "manifest.json").read_bytes())
        for store in (small_store, RELEASED / "1" / "store")
    )
    assert written["version"] == 1
    assert written["knowledge_base"].keys() == released["knowledge_base"].keys()
    assert written["knowledge_base"]["articles"] == len(ARTICLES)
    assert written["knowledge_base"]["fingerprint"] == "500c25d4ed16"  # as the first release gave


def test_a_stored_german_knowledge_base_opens():
    knowledge = store_at(RELEASED / "store-2").knowledge_base()
    knowledge.verify()
    (found,) = knowledge.concepts([knowledge.language.terms_of("für die Bäume")])
    assert (knowledge.manifest.version, knowledge.titles(found.articles)) == (2, ["Baum"])
