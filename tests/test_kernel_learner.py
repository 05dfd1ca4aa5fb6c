import math

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from scorer.learners.kernel import KernelRegressor
from scorer.learners.kernel_predictor import Kernel


def wavy(rows, seed=0):
    features = np.random.default_rng(seed).uniform(-2, 2, (rows, 2))
    return features, np.sin(2 * features[:, 0]) + features[:, 1]


def test_it_is_a_scikit_learn_estimator():
    results = check_estimator(KernelRegressor(), on_skip=None)
    assert "passed" in {result["status"] for result in results}


def test_the_kernel():
    kernel = Kernel(
        {
            "mean": np.zeros(3),
            "deviation": np.ones(3),
            "is_context": np.array([False, False, True]),
            "landmarks": np.zeros((1, 3), np.int8),
            "gamma": np.array([0.4]),
            "context_gamma": np.array([1.0]),
            "context_weight": np.array([0.5]),
        }
    )
    expected = math.exp(-0.4 * (1 + 4) / 2) * (1 + 0.5 * math.exp(-1))
    assert kernel(np.float32([[1, 2, 1]])).item() == pytest.approx(expected)


@pytest.mark.parametrize("settings", [{}, {"exact_rows": 0, "landmarks": 80}])
def test_the_exact_and_the_sparse_fit_both_learn_a_curve(settings):
    model = KernelRegressor(noise=0.01, gamma=2, **settings).fit(*wavy(600))
    features, labels = wavy(100, seed=1)
    assert len(model.export()["landmarks"]) == settings.get("landmarks", 600)
    assert np.abs(model.predict(features) - labels).mean() < 0.05


def test_a_generous_data_set_is_not_learnt_as_a_slope():
    random = np.random.default_rng(0)
    sets = np.repeat([0, 1], 300)
    table = pd.DataFrame({"likeness": random.normal(size=600), "length": random.normal(sets, 1)})
    labels = table["likeness"] + 2 * sets
    probes = pd.DataFrame({"likeness": [0, 0], "length": [-0.5, 1.5]})
    assert abs(np.diff(KernelRegressor().fit(table, labels, sets).predict(probes))) < 0.05
    assert np.diff(KernelRegressor().fit(table, labels).predict(probes)) > 0.5
