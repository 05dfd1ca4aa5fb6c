import pickle
import random

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.model_selection import cross_val_score

from indexer.arrays import unit_rows
from samples import OFF_TOPIC, REQUESTS
from scorer import Columns, InputError, TextClassifier
from scorer.themes import clustering, layout

TEXTS = [text for texts in REQUESTS.values() for text in texts]
LABELS = [label for label, texts in REQUESTS.items() for _ in texts]
EXAMPLES = pd.DataFrame({"text": TEXTS, "label": LABELS})
ASKED = ["I need a new password", "Has my package been shipped?", "Give me my money back"]
MARKUP = '<img src=x onerror="alert(1)"> I lost my password'


def blobs(count, rows):
    chance = np.random.default_rng(0)
    truth = chance.integers(count, size=rows)
    return unit_rows(chance.normal(size=(count, 64))[truth] + chance.normal(size=(rows, 64))), truth


def test_themes_are_found_and_named_and_an_outlier_is_in_none(scorer):
    found = scorer.groups([*TEXTS, OFF_TOPIC, " "])
    assert adjusted_rand_score(LABELS, [row.group for row in found.rows[:15]]) == 1
    assert found.ungrouped == (16, 17)
    assert "row 17" in found.warnings[0]
    for row, word in [(0, "password"), (5, "parcel"), (10, "refund")]:
        theme = found.themes[found.rows[row].group - 1]
        assert word in theme.name.lower()
        assert set(theme.typical) < set(TEXTS[row : row + 5])
        assert theme.size == 5
    assert "Password" in found.themes[found.rows[0].group - 1].concepts


def test_the_order_of_rows_does_not_change_the_themes(scorer):
    shuffled = random.Random(0).sample(TEXTS, len(TEXTS))
    first, second = ({r.text: r.theme for r in scorer.groups(t).rows} for t in (TEXTS, shuffled))
    assert first == second


@pytest.mark.parametrize("count", [1, 2, 7, 15])
def test_a_count_is_met(scorer, count):
    themes = scorer.groups(TEXTS, count).themes
    assert len({theme.name for theme in themes}) == count


@pytest.mark.parametrize("count", [0, 16])
def test_an_impossible_count_is_refused(scorer, count):
    with pytest.raises(InputError, match="15 different texts"):
        scorer.groups(TEXTS * 2, count)


@pytest.mark.parametrize(
    ("texts", "sizes"),
    [
        ([], []),
        ([""], []),
        (["oak"], []),
        (["???"] * 4, [4]),
        ([*TEXTS, *[OFF_TOPIC] * 3], [5, 5, 5, 3]),
    ],
)
def test_small_lists_and_copies(scorer, texts, sizes):
    found = scorer.groups(texts)
    assert [theme.size for theme in found.themes] == sizes
    assert found.to_html().count("--share:") == len(sizes)


def test_rows_beyond_the_tree_join_their_neighbours(monkeypatch):
    monkeypatch.setattr(clustering, "MOST_IN_TREE", 300)
    vectors, truth = blobs(8, 2000)
    assert adjusted_rand_score(truth, clustering.cluster(vectors)) > 0.99


def test_the_silhouette_is_scikit_learns():
    vectors, truth = blobs(4, 60)
    truth[0] = 4
    expected = silhouette_score(vectors, truth, metric="cosine")
    assert clustering._silhouette(vectors, truth) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("count", [0, 1, 2, 40])
def test_each_theme_is_in_one_region_with_its_like(count):
    centres, truth = blobs(3, count)
    regions = layout.regions(centres)
    assert sorted(at for region in regions for at in region) == list(range(count))
    assert all(len(set(truth[region])) == 1 for region in regions)


def test_a_click_on_the_map_shows_the_rows_as_text(scorer, page, tmp_path):
    scorer.groups([*TEXTS, MARKUP]).save(html=tmp_path / "map.html")
    page.goto((tmp_path / "map.html").as_uri())
    row = page.locator("td").get_by_text(MARKUP)
    assert not row.is_visible()
    page.click(".map a[href='#theme-1']")
    assert row.is_visible()
    assert page.locator("img").count() == 0


def test_rows_get_a_label_and_a_reason_or_none(scorer):
    rows = scorer.classify(EXAMPLES, [*ASKED, OFF_TOPIC, ""]).rows
    assert [row.label for row in rows] == [*REQUESTS, None, None]
    assert rows[2].example in ("Can I get my money back?", "Please refund my money")
    assert rows[3].confidence < 0.2 < 0.8 < min(row.confidence for row in rows[:3])
    outlier, blank = scorer.classify(EXAMPLES, [OFF_TOPIC, ""], threshold=0).rows
    assert outlier.label == rows[3].guess
    assert outlier.confidence == pytest.approx(rows[3].confidence, abs=1e-4)
    assert (blank.label, blank.confidence, blank.example) == (None, 0, None)


def test_labels_that_the_texts_do_not_predict_get_little_confidence(scorer):
    arbitrary = EXAMPLES.assign(label=[0, 1, 2] * 5)
    rows = scorer.classify(pd.concat([arbitrary] * 3), ASKED).rows
    assert np.mean([row.confidence for row in rows]) < 0.65
    assert {type(row.guess) for row in rows} == {int}


def test_one_example_a_label_is_enough(scorer):
    rows = scorer.classify(EXAMPLES[::5][:2], ASKED[:2]).rows
    assert [row.guess for row in rows] == ["password", "delivery"]


def test_doubtful_examples_are_named(scorer):
    examples = EXAMPLES.assign(label=[None, "Password", *LABELS[2:]])
    unused, twins = scorer.classify(examples, ASKED).warnings
    assert "row 1:" in unused
    assert twins == "The label 'Password' is read as 'password'."


@pytest.mark.parametrize(
    ("examples", "options", "message"),
    [
        (EXAMPLES[:5], {}, "at least two"),
        (EXAMPLES, {"columns": Columns(all_columns=True)}, "read as texts too"),
        (EXAMPLES, {"threshold": 4}, "from 0 to 1"),
        (EXAMPLES, {"columns": Columns(label="team")}, "no 'team' column"),
    ],
)
def test_bad_examples_are_refused(scorer, examples, options, message):
    with pytest.raises(InputError, match=message):
        scorer.classify(examples, ASKED, **options)


def test_a_frame_keeps_its_index_and_columns(scorer):
    frame = pd.DataFrame({"text": ASKED, "label": pd.Categorical(["a", "b", "a"])}, index=[7, 7, 2])
    labelled = scorer.classify(EXAMPLES, frame).to_frame()
    pd.testing.assert_frame_equal(labelled[list(frame)], frame)
    assert list(labelled["samesense_label"]) == list(REQUESTS)


def test_the_estimator_agrees_with_classify_and_can_be_cloned_and_pickled(scorer):
    fitted = pickle.loads(pickle.dumps(TextClassifier().fit(EXAMPLES[["text"]], LABELS)))
    assert list(fitted.predict(ASKED)) == list(REQUESTS)
    assert fitted.predict_proba(ASKED).sum(axis=1) == pytest.approx(1)
    expected = [row.confidence for row in scorer.classify(EXAMPLES, ASKED).rows]
    assert fitted.confidence(ASKED) == pytest.approx(expected, abs=0.01)
    assert cross_val_score(TextClassifier(), TEXTS, LABELS, cv=2).mean() > 0.9
    with pytest.raises(InputError, match="list of texts"):
        fitted.predict("one text")


@pytest.mark.parametrize("space", ["encoder", "lsa", "concepts"])
def test_vectors_have_unit_length_and_put_like_texts_together(scorer, space, tmp_path):
    found = scorer.vectors(["a violin concerto", "music for strings", "tax law", ""], space)
    cosines = found.matrix @ found.matrix.T
    assert cosines.diagonal() == pytest.approx([1, 1, 1, 0], abs=1e-5)
    assert cosines[0, 1] > cosines[0, 2]
    assert "row 4" in found.warnings[0]
    found.save(tmp_path / "v.parquet")
    saved = pd.read_parquet(tmp_path / "v.parquet")
    assert list(saved["id"]) == [1, 2, 3, 4]
    if space == "concepts":
        assert "tax" in saved["concepts"][2][0].lower()
        assert list(saved["weights"][2]) == sorted(saved["weights"][2], reverse=True)
    else:
        assert np.array_equal(np.stack(saved["vector"]), found.matrix)


def test_a_matrix_comes_with_its_ids(scorer, tmp_path):
    found = scorer.vectors([{"id": "b", "text": "oak"}, {"id": "a", "text": "pine"}])
    matrix, ids = found.save(tmp_path / "v.npy")
    assert np.array_equal(np.load(matrix), found.matrix)
    assert ids.read_text().split() == ["id", "b", "a"]
    with pytest.raises(InputError, match=r"\.parquet or \.npy"):
        found.save(tmp_path / "v.csv")
    with pytest.raises(InputError, match="encoder, concepts, lsa"):
        scorer.vectors(["oak"], "ri")
