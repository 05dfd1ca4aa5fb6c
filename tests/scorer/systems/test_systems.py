"""The papers' six systems, and users' own, from declaration to score."""

import json
import math

import numpy as np
import pytest

from samples import SENTENCES, long_text, pairs_matched_by_time, write_tsv
from scorer import Featurizer, InputError, ModelError, Scorer, SmallInputWarning, StoreError, train
from scorer.systems.domains import Domain, nearest, top_words
from scorer.systems.system import BUILT_IN

PAPERS = [name for name in BUILT_IN if name.startswith(("uniba", "nuig"))]
ODD = [
    ("?!", "the"),
    ("", "a dog"),
    ("字", "naïve 1,200.5"),
    ("A dog.", "a  dog ."),
    ("x", "\ud800 y"),
]


def graded(words, flip=False):
    """Pairs that share from 0 to 5 of their 5 words, labelled by how many."""
    random, rows = np.random.default_rng(0), []
    for shared in [*range(6)] * 8:
        drawn = random.permutation(words.split()).tolist()
        second = drawn[:shared] + drawn[5 : 10 - shared]
        rows.append((" ".join(drawn[:5]), " ".join(second), 5 - shared if flip else shared))
    return rows


PETS = "dog cat puppy kitten mice house bark purr hunt chase guard pet"
MUSIC = "guitar violin string bow player orchestra conductor strum pluck musician group tune"


def scores(scorer, pairs):
    return [result.score for result in scorer.score_pairs(pairs)]


@pytest.mark.parametrize("system", PAPERS)
def test_each_system_trains_saves_and_keeps_the_promises(system, full_store, tmp_path):
    data = {"pets": graded(PETS), "music": graded(MUSIC)}
    trained = train(data, tmp_path / "model", system=system, store=full_store).scorer
    loaded = Scorer.load(tmp_path / "model", full_store)
    pairs = [*ODD, *(row[:2] for row in pairs_matched_by_time(30))]
    found = scores(loaded, pairs)
    assert found == scores(trained, pairs)
    assert found == pytest.approx(scores(loaded, [pair[::-1] for pair in pairs]), abs=1e-3)
    assert all(math.isfinite(score) and 0 <= score <= 5 for score in found)
    assert (found[1], found[3]) == (0, 5)
    evaluation = loaded.evaluate(graded(PETS))
    assert evaluation.weighted_pearson > 0.6
    assert evaluation.baseline == "word cosine"


def test_the_unsupervised_system_is_five_times_a_cosine(full_store):
    scorer = train(system="uniba-dsm-perm", store=full_store).scorer
    pair = "a dog and a cat", "a young cat"
    cosine = Featurizer.load("uniba-dsm-perm", full_store).features([pair]).iloc[0, 0]
    assert scorer.score(*pair).score == pytest.approx(5 * cosine)


def test_top_words_choose_the_domain():
    assert top_words([("b a b", "c b a")]) == ("b", "a", "c")
    domains = [Domain("first", ("a", "b")), Domain("second", ("b", "c", "d"))]
    assert [nearest(domains, words) for words in ("bcd", "ab", "b")] == [1, 0, 0]


@pytest.mark.slow
def test_micro_training_scores_an_input_as_its_nearest_set_would(small_store):
    data = {"pets": graded(PETS), "music": graded(MUSIC, flip=True)}
    scorer = train(data, system="nuig-m5dom1", store=small_store).scorer
    unidentical = {name: [row for row in rows if row[0] != row[1]] for name, rows in data.items()}
    assert all(found.pearson > 0.9 for found in scorer.evaluate(unidentical).sets)
    with pytest.warns(SmallInputWarning, match="as if like music"):
        scorer.score("a violin", "a guitar")


def test_sets_with_most_top_words_in_common_are_pooled(small_store):
    words = " ".join(f"w{number}" for number in range(70))
    data = {"one": graded(words), "two": graded(words)[::-1], "pets": graded(PETS)}
    model = train(data, system="nuig-m5dom1", store=small_store).scorer._engine.model
    assert [stage.pairs for stage in model.stages] == [96, 96, 48]


def test_a_system_of_ones_own_mixes_any_groups_and_learners(run, tmp_path):
    (tmp_path / "mine.toml").write_text(
        'features = ["embedding", "baseline", "keypairs", "sultan"]\n'
        '[learner]\nname = "stacking"\n'
        'settings = { level0 = [{ name = "kernel" }, { name = "m5" }], folds = 3 }'
    )
    write_tsv(tmp_path / "pets.tsv", graded(PETS))
    assert run("train", "pets.tsv", "--system", "mine.toml", "-o", "mine.model").returncode == 0
    (tmp_path / "mine.toml").unlink()
    evaluation = json.loads(run("evaluate", "pets.tsv", "--model", "mine.model", "--json").stdout)
    assert evaluation["weighted_pearson"] > 0.9
    table = run("features", "-i", "pets.tsv", "--model", "mine.model", "--json").stdout
    assert {"keypairs.count", "embedding.cosine"} <= json.loads(table.splitlines()[0]).keys()


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ('features = ["esaa"]\nlearner.name = "m5"', "no feature group 'esaa'"),
        ('features = ["esa"]\nlearner.name = "m6"', "no learner 'm6'"),
        ('features = ["esa"]\nlearner = { name = "m5", settings = { x = 1 } }', "no setting 'x'"),
        ('feature = ["esa"]', "no key 'feature'"),
        ("features = [", "does not declare a system"),
    ],
)
def test_a_wrong_declaration_says_what_is_wrong(tmp_path, declared, message):
    (tmp_path / "mine.toml").write_text(declared)
    with pytest.raises(InputError, match=message):
        train(graded(PETS), system=tmp_path / "mine.toml")


def test_a_missing_space_names_the_command():
    with pytest.raises(StoreError, match=r"samesense index .* --spaces all"):
        Featurizer.load("uniba-stacking")


def test_a_system_is_not_a_model():
    with pytest.raises(ModelError, match="--system nuig-m5all3"):
        Scorer.load("nuig-m5all3")


def test_the_papers_systems_refuse_long_texts():
    with pytest.raises(InputError, match="the limit of nuig-m5dom1 is 1,000"):
        train([*graded(PETS), (long_text(1000), SENTENCES[0], 1)], system="nuig-m5dom1")
