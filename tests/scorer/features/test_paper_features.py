"""Each formula of the two papers, against a value worked out by hand."""

from math import log, sqrt

import numpy as np
import pytest

from indexer import build_index
from indexer.stores import store_at
from scorer import Featurizer
from scorer.features import GROUPS, Needs, keypairs
from scorer.features.baseline import tiled_words
from scorer.features.lemma_overlap import greedy_overlap
from scorer.features.sparsity import measures
from scorer.features.strings import longest_common_substring

pytestmark = pytest.mark.slow

# Of the 7 articles, "dog" and "puppy" are in 1 and "cat" is in 2.
RARE, COMMON = log(1 + 6.5 / 1.5), log(1 + 5.5 / 2.5)
VECTORS = "dog 1 0\npuppy 0.6 0.8\ncat 0 1\nbarks 1 0\npurrs 0.8 0.6\n"


@pytest.fixture(scope="module")
def store(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    (folder / "toy.txt").write_text(VECTORS)
    (folder / "table.txt").write_text("zorblex\tquellmark\n")
    imported = {"toy": folder / "toy.txt"}
    build_index(corpus, folder / "store", import_spaces=imported, paraphrases=folder / "table.txt")
    return folder / "store"


@pytest.fixture(scope="module")
def features(store):
    groups = [name for name, needs in GROUPS.items() if not needs & (Needs.ENCODER | Needs.LABELS)]
    (declared := store.parent / "all.toml").write_text(
        f'features = {groups}\nspaces = ["toy"]\nweightings = ["df", "idf"]\nlearner.name = "m5"'
    )
    featurizer = Featurizer.load(declared, store)

    def of(group, first, second):
        row = featurizer.features([(first, second)]).iloc[0]
        return {k.partition(".")[2]: v for k, v in row.items() if k.startswith(f"{group}.")}

    return of


def near(value):
    return pytest.approx(value, abs=2e-3)  # spaces are stored in 16 bits


def test_string_features(features):
    assert features("strings", "The red fox runs.", "the red fox is old") == near(
        {
            "longest_substring": 12,
            "token_jaccard": 3 / 6,
            "levenshtein": 6,
            "common_2grams": 2 * 2 / (3 + 4),
            "common_3grams": 2 * 1 / (2 + 3),
            "common_4grams": 0,
            "token_total": 9,
            "token_difference": 1,
            "token_relative_difference": 1 / 5,
            "character_total": 16 + 18,
            "character_difference": 2,
            "character_relative_difference": 2 / 18,
        }
    )
    assert longest_common_substring("xabcab", "cabcy") == 3


def test_annotation_features(features):
    found = features("annotations", "The cars left Paris.", "The automobile left London.")
    assert found == near(
        {
            "lemma_jaccard": 2 / 6,
            "tag_jaccard": 3 / 5,  # NNS and NN differ
            "entity_jaccard": 0,
            "sense_jaccard": 2 / 4,  # car is automobile
            "supersense_jaccard": 1,
        }
    )
    assert features("annotations", "I saw Paris and Rome.", "I saw Rome.")["entity_jaccard"] == 0.5


def test_mihalceas_measure_weighs_best_matches_by_idf(features):
    forward = (RARE * 0.6 + COMMON * 0.8) / (RARE + COMMON)
    assert features("mihalcea", "the dog and cat", "a puppy")["toy"] == near((forward + 0.8) / 2)


def test_mihalceas_measure_over_resnik_and_pmi(features, store):
    knowledge = store_at(store).knowledge_base()
    bowed = knowledge.lexicon.senses("bowed_stringed_instrument")[0]
    information = knowledge.lexicon.information_content(bowed)
    assert features("mihalcea", "violin", "cello")["resnik"] == near(min(information / 12, 1))
    assert (pmi := knowledge.pmi(["flour"], ["yeast"]).item()) > 0
    assert features("mihalcea", "flour", "yeast")["pmi"] == near(pmi / 8)


def test_head_similarity_compares_the_roots(features):
    assert features("heads", "The dog barks loudly.", "The cat purrs loudly.")["toy"] == near(0.8)


def test_paraphrase_counts(features):
    assert features("paraphrases", "a red car", "the automobile")["share"] == near(
        (1 / 3 + 0.5) / 2
    )
    assert features("paraphrases", "zorblex", "quellmark")["share"] == 1  # from the user's table


def test_greedy_lemma_aligning_overlap(features):
    table = np.array([[0.9, 0.8], [0.7, 0.1], [0.2, 0.3]])
    assert greedy_overlap(table, np.array([1, 2, 3]), np.array([2, 1])) == near((1.8 + 0.9) / 3)
    assert features("lemma_overlap", "dogs and cats", "a puppy")["toy"] == near(0.8 * RARE / 2)


def test_composition_adds_vectors(features):
    assert features("composition", "the dog and cat", "a puppy")["toy"] == near(1.4 / sqrt(2))


def test_baseline_features(features):
    assert features("baseline", "we saw a big red bus", "a big dog we saw") == near(
        {
            "longest_subsequence": 2,
            "1gram_overlap": 4 / 5,
            "2gram_overlap": 2 / 5,
            "3gram_overlap": 0,
            "4gram_overlap": 0,
            "jaccard": 4 / 7,
            "dice": 8 / 11,
            "containment": 4 / 5,
            "length_ratio": 5 / 6,
            "word_length_ratio": (12 / 5) / (15 / 6),
            "tiling": 2 * 4 / 11,
            "length_min": 5,
            "length_max": 6,
        }
    )


def test_the_longest_tile_goes_first_and_none_overlap():
    assert tiled_words("abcde", "abxbcde") == 4
    assert tiled_words("aaaa", "aa") == 2


def test_keypairs_are_the_word_pairs_that_move_labels_most(monkeypatch):
    monkeypatch.setattr(keypairs, "KEYPAIRS", 2)
    pairs = [("hot", "cold"), ("cold day", "hot"), ("big", "large"), ("sun", "moon")]
    learnt = keypairs.learn(pairs, np.array([0.0, 1, 5, 2]))  # the mean is 2
    found = dict(zip(keypairs.keypairs(learnt), learnt["sums"], strict=True))
    assert found == {("cold", "hot"): -2 - 1, ("big", "large"): 3}
    counts = keypairs.apply(learnt, [("large hot", "big cold"), ("hot cold", "day")])["count"]
    assert counts.tolist() == [2, 0]


def test_sparsity_measures():
    found = measures(np.array([[0.6, 0.8], [0, 0.5]]))
    assert found["m1"] == near([(0.8 / 1.4 + 1) / 2, (1 + 0.8 / 1.3) / 2])
    assert found["m2"][0] == near((0.64 + 1) / 2)
    assert found["m0.5"][0] == near((0.8944 / (0.7746 + 0.8944) + 1) / 2)
    assert found["m0.1"][0] == near((0.9779 / (0.9502 + 0.9779) + 1) / 2)
    assert found["hg"] == near(-log(0.36) - log(0.64) - log(0.25) - log(1e-24))
    assert found["l2"] == near(sqrt(1.25))
    assert found["col_l2"] == near([(1 + 0.5) / 2, (0.6 + sqrt(0.89)) / 2])
    assert found["col_l10"][0] == near((0.8044 + 0.5) / 2)
    assert measures(np.zeros((2, 2)))["m1"] == [0, 0]


def test_wordsim_and_its_weighted_forms(features):
    found = features("wordsim", "dog cat", "puppy")
    assert found["toy_l2"] == near(1)
    assert found["toy_df_l2"] == near(sqrt(0.6**2 + (0.8 / 2) ** 2))
    assert found["toy_idf_l2"] == near(RARE * sqrt((0.6 * RARE) ** 2 + (0.8 * COMMON) ** 2))


@pytest.mark.parametrize("aligner", ["sultan", "jacana"])
def test_hard_links_count_the_aligned_words(features, aligner):
    found = features(aligner, "A dog barks.", "A dog barks at the cat.")
    assert (found["aligned_min"], found["aligned_max"]) == near((3 / 6, 1))
    assert found["df_aligned_min"] == near((1 / 7 + 2) / (3 / 7 + 2 + 1 / 2))


def test_the_bilstm_matches_like_texts_better(features):
    same, other = (features("bilstm", "a man sings", b) for b in ("a man sang", "tax is due"))
    assert same["col_l10_min"] > other["col_l10_max"] + 0.2
