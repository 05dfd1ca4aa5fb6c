import math

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from scorer.learners.kernel import KernelRegressor
from scorer.learners.kernel_predictor import Kernel, Space, landmarks_of


def wavy(rows, seed=0):
    features = np.random.default_rng(seed).uniform(-2, 2, (rows, 2))
    return features, np.sin(2 * features[:, 0]) + features[:, 1]


def test_it_is_a_scikit_learn_estimator():
    results = check_estimator(KernelRegressor(), on_skip=None)
    assert "passed" in {result["status"] for result in results}


def test_the_kernel():
    arrays = {
        "mean": np.zeros(4),
        "deviation": np.ones(4),
        "is_context": np.array([False, False, False, True]),
        "measure_axes": np.array([[0.6], [0.8], [0]]),
        "context_axes": np.ones((1, 1)),
        "landmarks": np.int8([[2, 1, 0, 0]]),
        "steps": np.full(4, 0.5),
        "gamma": np.array([0.75]),
        "context_gamma": np.array([1.0]),
        "context_weight": np.array([0.5]),
    }
    # Measures are scaled by sqrt(0.75 / 3). They reach 5 along the axis, and 2 away from it.
    points = Space(arrays).points(np.array([[3.0, 4, 2, 1]]))
    assert points.tolist() == [pytest.approx([2.5, 1, 1, 0])]
    expected = math.exp(-(1.5**2 + 0.5**2)) * (1 + 0.5 * math.exp(-1))
    assert Kernel(arrays)(points).item() == pytest.approx(expected)


def test_a_few_axes_serve_for_many_features_that_move_together():
    mixing = np.random.default_rng(2).normal(size=(2, 30))
    features, labels = wavy(600)
    model = KernelRegressor(noise=0.01, gamma=2, measure_axes=2).fit(features @ mixing, labels)
    features, labels = wavy(100, seed=1)
    assert model.export()["landmarks"].shape == (600, 2 + 2)
    assert np.abs(model.predict(features @ mixing) - labels).mean() < 0.05


@pytest.mark.parametrize("settings", [{}, {"exact_rows": 0, "landmarks": 80}])
def test_the_exact_and_the_sparse_fit_both_learn_a_curve(settings):
    model = KernelRegressor(noise=0.01, gamma=2, **settings).fit(*wavy(600))
    features, labels = wavy(100, seed=1)
    assert len(model.export()["landmarks"]) == settings.get("landmarks", 600)
    assert np.abs(model.predict(features) - labels).mean() < 0.05


def test_landmarks_go_where_a_rougher_fit_is_wrong():
    features, labels = wavy(600)
    is_odd = np.linalg.norm(features - 1, axis=1) < 0.3
    model = KernelRegressor(noise=0.01, gamma=2, exact_rows=0, landmarks=80)
    arrays = model.fit(features, labels + 3 * is_odd).export()
    space = Space(arrays)
    odd = space.points(space.standardize(features[is_odd]))
    distances = np.linalg.norm(odd[:, None] - landmarks_of(arrays), axis=2)
    assert (distances.min(axis=1) < 0.02).all()


def test_a_generous_data_set_is_not_learnt_as_a_slope():
    random = np.random.default_rng(0)
    sets = np.repeat([0, 1], 300)
    table = pd.DataFrame({"likeness": random.normal(size=600), "length": random.normal(sets, 1)})
    labels = table["likeness"] + 2 * sets
    probes = pd.DataFrame({"likeness": [0, 0], "length": [-0.5, 1.5]})
    assert abs(np.diff(KernelRegressor().fit(table, labels, sets).predict(probes))) < 0.05
    assert np.diff(KernelRegressor().fit(table, labels).predict(probes)) > 0.5
