import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from samples import pairs_matched_by_time
from scorer import Featurizer, InputError, PairFeatures, PairRegressor, train

ROWS = pairs_matched_by_time(90)
PAIRS, LABELS = [row[:2] for row in ROWS], np.array([row[2] for row in ROWS])


def test_features_work_in_a_pipeline():
    pipeline = make_pipeline(PairFeatures(), StandardScaler(), LogisticRegression())
    assert cross_val_score(pipeline, np.array(PAIRS), LABELS, cv=3).mean() > 0.8


def test_features_are_the_featurizers_whatever_the_columns_are_called():
    frame = pd.DataFrame(PAIRS[:3], columns=["ours", "theirs"])
    found = PairFeatures().set_output(transform="pandas").fit_transform(frame)
    pd.testing.assert_frame_equal(
        found, Featurizer.load().features(PAIRS[:3]), check_column_type=False
    )


@pytest.mark.slow
def test_the_regressor_predicts_what_train_does_on_the_labels_scale():
    regressor = clone(PairRegressor()).fit(PAIRS, 10 + 10 * LABELS)
    scores = np.array([result.score for result in train(ROWS).scorer.score_pairs(PAIRS[:5])])
    assert regressor.predict(PAIRS[:5]) == pytest.approx(10 + 2 * scores, abs=1e-2)
    assert cross_val_score(PairRegressor(from_scratch=True), PAIRS, LABELS, cv=3).mean() > 0.3


def test_labels_must_match_the_pairs():
    with pytest.raises(InputError, match="each of the 90 pairs"):
        PairRegressor().fit(PAIRS, LABELS[1:])
