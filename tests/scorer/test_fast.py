"""The model that runs no network: what it keeps apart, and that it needs nothing fetched."""

import json
from pathlib import Path

import numpy as np
import pytest

from indexer.arrays import offsets_of, row_sums
from samples import SENTENCES, long_text
from scorer import Decision, InputError, ModelError, train
from scorer.aligners.tiled import word_matches
from scorer.analysis import Pairs, Resources
from scorer.analysis.vocabulary import Vocabulary
from scorer.encoders import STATIC, EncoderSpec, embeddings, open_encoder
from scorer.systems import System


def share_merged(scorer, pairs):
    return np.mean([result.decision is Decision.MATCH for result in scorer.score_pairs(pairs)])


def hard_pairs(mark):
    lines = (Path(__file__).parent / "engine" / "hard_pairs.txt").read_text("utf-8").splitlines()
    rows = [line.split(" ", 2) for line in lines if not line.startswith("#")]
    return [tuple(texts.split(" | ")) for _, its_mark, texts in rows if its_mark == mark]


def test_it_runs_with_an_empty_cache_and_no_network(run, tmp_path):
    nowhere = {name: str(tmp_path / name) for name in ("SAMESENSE_CACHE", "HF_HOME")}
    (tmp_path / "list.txt").write_text(
        "The shop is open.\nThe shop is not open.\nThe shop's open!\n"
    )
    offline = {"SAMESENSE_MODEL": "fast", "HF_HUB_OFFLINE": "1", **nowhere}
    assert run("download", "--model", "fast", **offline).returncode == 0
    finished = run("pairs", "list.txt", "--threshold", "1", "--json", **offline)
    found = {(m["left"], m["right"]): m for m in map(json.loads, finished.stdout.splitlines())}
    assert found[1, 2]["conflicts"][0]["kind"] == "negation"
    assert not any(map(Path.exists, map(Path, nowhere.values())))


def test_hard_pairs_that_differ_are_kept_apart(fast):
    assert share_merged(fast, hard_pairs("~")) == 0


def test_most_hard_pairs_that_mean_the_same_are_merged(fast):
    assert share_merged(fast, hard_pairs("=")) >= 0.75


@pytest.mark.parametrize(
    "negation", ["did not serve as", "was unable to be", "failed to be", "refused to become"]
)
def test_a_negation_in_other_words_is_never_a_match(fast, negation):
    frame = "Conroy {} the president of the river improvement company for many years."
    assert fast.score(frame.format("was"), frame.format(negation)).score < 4


@pytest.mark.parametrize(
    ("frame", "first", "second"),
    [
        ("A woman {} the piano in the hall.", "plays", "is playing"),
        ("Two children {} a kite at the beach.", "fly", "are flying"),
        ("A cat {} on the warm roof.", "sleeps", "sleeping"),
        ("The printer on the second floor {} out of paper.", "is", ""),
        ("How {} reset my password?", "do I", "can I"),
    ],
)
def test_near_copies_that_differ_only_in_grammar_match(fast, frame, first, second):
    result = fast.score(frame.format(first), frame.format(second))
    assert result.decision is Decision.MATCH
    assert result.relation != "same"


@pytest.mark.parametrize(
    ("frame", "first", "second"),
    [
        ("A woman {} the piano in the hall.", "plays", "was playing"),
        ("A woman {} the piano in the hall.", "played", "is playing"),
        ("Two children {} in the park.", "played", "are playing"),
        ("The workers {} the gates at noon.", "close", "will close"),
        ("The new shop on the corner is {}.", "open", "opening"),
        ("We paid for the {} last week.", "trains", "training"),
        ("Please cancel my hotel {}.", "book", "booking"),
        ("I read a book {} the mayor.", "by", "about"),
        ("This parcel is {} my sister.", "for", "from"),
        ("The cat is {} the box.", "in", "on"),
        ("Flights {} London are cancelled.", "into", "in"),
        ("I cannot sign {} on my phone.", "in", ""),
        ("{} wants to cancel the order.", "He", "She"),
        ("How {} reset my password?", "can I", "did they"),
    ],
)
def test_other_small_changes_of_grammar_are_kept_apart(fast, frame, first, second):
    assert fast.score(frame.format(first), frame.format(second)).score < 4


def test_few_refutations_are_merged(fast, gold):
    assert share_merged(fast, gold.inferences("refutations.test")[0]) <= 0.1


def test_it_agrees_with_people_on_the_dev_set(fast, gold):
    dev = gold.held_out[0]
    scores = [result.score for result in fast.score_pairs(dev.pairs)]
    assert np.corrcoef(scores, dev.labels)[0, 1] > 0.87


def test_a_long_text_is_read_to_its_end(fast):
    body = long_text(3000)
    same = fast.score(f"{body} The loan was approved.", f"{body} The loan has been approved.")
    other = fast.score(f"{body} The loan was approved.", f"{body} The loan was not approved.")
    assert other.conflicts[0].kind == "negation"
    assert other.score < same.score < 5


def test_contributions_add_up_to_the_score(fast):
    explained = fast.explain("A man is playing a guitar.", "A man plays the guitar.")
    assert explained.base + sum(explained.contributions.values()) == pytest.approx(explained.score)
    assert ("guitar", "guitar") in [(a.span1.text, a.span2.text) for a in explained.alignment]


def test_labels_can_be_learnt_on_top_of_it(fast):
    rows = [(a, b, 5 * (at % 2)) for at, a in enumerate(SENTENCES) for b in SENTENCES[:at]]
    trained = train(rows, model="fast").scorer
    pairs, labels = [row[:2] for row in rows], np.array([row[2] for row in rows])
    before, after = ([r.score for r in s.score_pairs(pairs)] for s in (fast, trained))
    assert np.abs(after - labels).mean() < np.abs(before - labels).mean()


def test_words_that_the_table_lacks_do_not_look_alike():
    vectors = embeddings(open_encoder(STATIC), ["\U0001f600", "\U0001f621", "\U0001f600", "\ud800"])
    assert vectors[0] @ vectors[1] < 0.7
    assert np.array_equal(vectors[0], vectors[2])


def test_a_table_from_a_later_release_is_refused():
    with pytest.raises(ModelError, match="Upgrade samesense"):
        open_encoder(EncoderSpec(STATIC.repository, "99", STATIC.layers))


def test_the_screen_needs_the_groups_that_it_guards():
    with pytest.raises(InputError, match="'screen' needs"):
        System.from_dict({"name": "mine", "features": ["screen"], "learner": {"name": "kernel"}})


@pytest.mark.parametrize("words", [3, 40, 600])
def test_tiles_find_what_one_table_of_cosines_finds(starter, words):
    texts = (long_text(words, 1), f"{SENTENCES[0]} {long_text(words // 2, 2)}")
    pairs = Pairs([texts, SENTENCES[2:4]], Resources(starter, open_encoder(STATIC), (), ()))
    vocabulary, (start, middle, end) = pairs.shared(Vocabulary), pairs.offsets[:3]
    vectors = vocabulary.directions[vocabulary.rows]
    table, found = vectors[start:middle] @ vectors[middle:end].T, word_matches(pairs)
    expected = np.concatenate([table.max(axis=1), table.max(axis=0)])
    assert found.similarity[:end] == pytest.approx(expected, abs=0.005)
    chosen = table[np.arange(middle), found.partner[:middle]]
    assert chosen == pytest.approx(table.max(axis=1), abs=0.005)


def test_sums_of_runs_of_rows():
    table = np.array([[1.0, 0], [10, 1], [100, 2]])
    sums = row_sums(table, np.array([2, 0, 0, 1, 1]), offsets_of([2, 0, 1, 2]))
    assert sums.tolist() == [[101, 2], [0, 0], [1, 0], [20, 2]]
