import gzip
import struct

import numpy as np
import pytest

from indexer import InputError, UnavailableError, build_index
from indexer.job.parsing import dependencies
from indexer.spaces import BUILDERS
from indexer.spaces.convolution import convolve
from indexer.spaces.index_vectors import index_vectors
from indexer.stores import store_at
from indexer.text.annotation import annotate
from samples import write_corpus

pytestmark = pytest.mark.slow


def cosine(store, space, *terms):
    first, second = store_at(store).knowledge_base().vectors(space, terms)
    return float(first @ second)


def test_an_index_vector_has_ten_entries_and_follows_from_its_term():
    dog, cat, again = index_vectors(["dog", "cat", "dog"], 500)
    assert sorted(dog[dog != 0]) == [-1] * 5 + [1] * 5
    assert (dog == again).all()
    assert abs(dog @ cat) <= 1


def test_circular_convolution():
    expected = [1 * 4 + 2 * 6 + 3 * 5, 1 * 5 + 2 * 4 + 3 * 6, 1 * 6 + 2 * 5 + 3 * 4]
    assert convolve(np.array([1, 2, 3]), np.array([4, 5, 6])) == pytest.approx(expected)


def test_dependencies_pass_over_prepositions():
    (text,) = annotate(["The pilot flew to Rome."])
    assert set(dependencies(text)) == {("flew", "nsubj", "pilot"), ("flew", "prep", "rome")}


@pytest.fixture(scope="module")
def roles(tmp_path_factory):
    """Doctors and nurses do what patients have done to them, among the very same words."""
    verbs, others = ["helped", "visited", "called"], ["farmer", "pilot", "teacher"]
    texts = [
        text
        for verb in verbs
        for other in others
        for text in (
            f"The doctor {verb} the {other}.",
            f"The nurse {verb} the {other}.",
            f"The {other} {verb} the patient.",
            "The river carried sand past a village.",
        )
    ]
    folder = tmp_path_factory.mktemp("roles")
    build_index(write_corpus(folder / "a.jsonl", texts * 20), folder / "store", spaces=["all"])
    return folder / "store"


@pytest.mark.parametrize("space", BUILDERS)
def test_words_in_like_contexts_are_near(roles, space):
    assert cosine(roles, space, "doctor", "nurs") > 0.95
    assert cosine(roles, space, "doctor", "river") < 0.3


@pytest.mark.parametrize("space", ["permutation", "convolution"])
def test_syntactic_spaces_know_more_than_the_window(roles, space):
    words = "help", "farmer"
    assert cosine(roles, space, *words) != pytest.approx(cosine(roles, "ri", *words), abs=0.05)


def test_convolution_tells_subjects_from_objects(roles):
    assert cosine(roles, "ri", "doctor", "patient") > 0.95
    assert cosine(roles, "convolution", "doctor", "patient") < 0.8


def test_kept_terms_get_vectors_however_rare(tmp_path, monkeypatch):
    monkeypatch.setattr("indexer.job.merge.COMMON_TERMS", 3)
    corpus = write_corpus(tmp_path / "a.jsonl", ["red green"] * 9 + ["blue red"] * 5 + ["teal red"])
    (tmp_path / "terms.txt").write_text("Teal, and absent\n")
    for name, terms in {"plain": None, "kept": tmp_path / "terms.txt"}.items():
        build_index(corpus, tmp_path / name, spaces=["ri"], keep_terms=terms)
    assert cosine(tmp_path / "plain", "ri", "teal", "teal") == 0
    assert cosine(tmp_path / "kept", "ri", "teal", "teal") == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", b"dogs 3 4\r\ncat 0 2\r\ndog 9 9\r\n"),
        ("word2vec.txt.gz", gzip.compress(b"2 2\ndogs 3 4 \nCat 0 2 \n")),
        (
            "word2vec.bin",
            b"2 2\ndog %b\ncat %b\n" % (struct.pack("<2f", 3, 4), struct.pack("<2f", 0, 2)),
        ),
    ],
    ids=["GloVe", "word2vec text", "word2vec binary"],
)
def test_importing_vectors(corpus, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    build_index(corpus, tmp_path / "store", import_spaces={"mine": tmp_path / name})
    assert cosine(tmp_path / "store", "mine", "dog", "cat") == pytest.approx(0.8, abs=1e-3)


@pytest.mark.parametrize("content", ["dog 1 2\ncat 1\n", "3 2\ndog 1 2\n", "dog nan 1\n", ""])
def test_bad_vectors_are_refused_before_any_indexing(corpus, tmp_path, content):
    (tmp_path / "bad.txt").write_text(content)
    with pytest.raises(InputError, match=r"bad\.txt"):
        build_index(corpus, tmp_path / "store", import_spaces={"mine": tmp_path / "bad.txt"})
    assert not (tmp_path / "store").exists()


def test_a_missing_parser_names_the_install_command(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("indexer.text.annotation.MODEL", "en_core_web_absent")
    with pytest.raises(UnavailableError, match="python -m spacy download"):
        build_index(corpus, tmp_path / "store", spaces=["permutation"])
