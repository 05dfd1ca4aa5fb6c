import math

import numpy as np
import pandas as pd
import pytest

from samples import SENTENCES, long_text
from scorer import Featurizer, InputError


@pytest.fixture(scope="module")
def featurizer():
    return Featurizer.load()


@pytest.fixture(scope="module")
def wordnet(tmp_path_factory):
    system = tmp_path_factory.mktemp("system") / "wordnet.toml"
    system.write_text('features = ["wordnet"]\n[learner]\nname = "kernel"\n')
    return Featurizer.load(system)


@pytest.fixture
def features(featurizer):
    return lambda a, b: featurizer.features([(a, b)]).iloc[0]


def test_lexical_overlaps(features):
    found = features("the red fox runs", "The red fox is running fast.")
    assert found["lexical.word_1grams"] == pytest.approx(2 * 3 / (4 + 6))
    assert found["lexical.word_2grams"] == pytest.approx(2 * 2 / (3 + 5))
    assert found["lexical.term_1grams"] == pytest.approx(2 * 3 / (3 + 4))
    assert found["lexical.length_ratio"] == pytest.approx(4 / 6)
    assert found["lexical.idf_coverage_max"] == pytest.approx(1)


def test_near_spellings_count_in_part(features):
    # 8 letters in common, in words of 9 and 8: 16/17, on a scale that starts at 0.6.
    found = features("quellmark", "quelmark")
    assert found["lexical.spelling_coverage_min"] == pytest.approx((16 / 17 - 0.6) / 0.4)


def test_numbers(features):
    found = features("Ship twelve crates and 40 bags", "Ship 12 crates and 50 bags by 2030")
    assert found["numbers.unshared_min"] == pytest.approx(math.log(2))
    assert found["numbers.unshared_max"] == pytest.approx(math.log(3))
    assert found["numbers.gap_min"] == pytest.approx(10 / 50)
    assert found["numbers.gap_max"] == pytest.approx(1990 / 2030)


def test_negation(features):
    assert features("It isn\u2019t sealed", "It is sealed")["negation.one_sided_overlap"] == 1
    both = features("It isn't sealed", "It was never sealed")
    assert (both["negation.both"], both["negation.one_sided"]) == (1, 0)


@pytest.mark.parametrize(
    ("a", "b", "feature"),
    [
        ("mice", "mouse", "lemma_coverage_min"),
        ("car", "automobile", "synonym_coverage_min"),
        ("oak", "tree", "hypernyms_min"),
        ("violin", "cello", "siblings_min"),
        ("hot", "cold", "antonym"),
    ],
)
def test_wordnet_relations(wordnet, a, b, feature):
    values = wordnet.features([(a, b), (a, "invoice")])[f"wordnet.{feature}"]
    assert values.tolist() == [pytest.approx(1, abs=1e-4), 0]


@pytest.mark.parametrize("feature", ["esa.cosine", "distributional.lsa_cosine"])
def test_the_corpus_relates_texts_that_share_no_word(features, feature):
    related, unrelated = (features("guitar chords", b)[feature] for b in ("bass riff", "tax law"))
    assert related > unrelated + 0.03


def test_swapped_words_cross(features):
    assert features("dogs chase cats", "dogs chase cats.")["alignment.crossings_max"] == 0
    assert features("dogs chase cats", "cats chase dogs")["alignment.crossings_min"] > 0.5


def test_aligning_in_bands_changes_nothing(features, monkeypatch):
    pair = long_text(90, seed=1), long_text(70, seed=2)
    whole = features(*pair)
    monkeypatch.setattr("scorer.aligners.greedy._CELLS_AT_ONCE", 500)
    assert features(*pair).to_numpy() == pytest.approx(whole.to_numpy(), abs=1e-4)


def test_the_table_is_finite_and_keeps_a_frames_index(featurizer):
    frame = pd.DataFrame({"text1": ["?!", "the", ""], "text2": SENTENCES[:3]}, index=list("xyz"))
    table = featurizer.features(frame)
    assert list(table.index) == list("xyz")
    assert np.isfinite(table.to_numpy()).all()
    assert not table.loc["z"].any()


def test_an_unknown_system_lists_the_known_ones():
    with pytest.raises(InputError, match="Choose from: default, fast, multilingual, nuig"):
        Featurizer.load("nonesuch")
