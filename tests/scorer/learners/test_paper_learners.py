import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC, SVR
from sklearn.utils.estimator_checks import check_estimator

from scorer import InputError
from scorer.learners import make_learner
from scorer.learners.linear import stepwise_line
from scorer.learners.m5 import M5PrimeRegressor, best_split, expected_error
from scorer.learners.predictors import TwoStepPredictor

pytestmark = pytest.mark.slow

RANDOM = np.random.default_rng(0)
TABLE = RANDOM.uniform(-1, 3, size=(900, 4))
KINKED = np.abs(TABLE[:, 0] - 1) + 0.5 * TABLE[:, 1]
NOISE = RANDOM.normal(scale=0.05, size=900)


def column(*values):
    return np.array(values, dtype=float)[:, None]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "name", ["m5", "linear", "tree", "gaussian-process", "svr", "two-steps", "stacking"]
)
def test_scikit_learns_own_checks(name):
    check_estimator(make_learner(name))


def test_the_split_most_reduces_the_deviation():
    # Column 1 leaves deviations of 0 and 1. Column 0 at best leaves 0 and 4.99.
    table = np.array([[1, 10], [3, 20], [2, 30], [4, 40]], dtype=float)
    assert best_split(table, np.array([0.0, 0, 10, 12])) == (1, 25)
    assert best_split(column(7, 7, 7, 7), np.arange(4.0)) is None


def test_the_expected_error_grows_with_the_parameters():
    assert expected_error(10, 40, 2) == pytest.approx(2 * 14 / 8)
    assert expected_error(4, 16, 4) == pytest.approx(2 * 10)


def test_smoothing_blends_a_leaf_with_its_parent():
    table, labels = column(*[0] * 3, *[1] * 3, *[2] * 3, *[3] * 3), np.repeat([0.0, 4], 6)
    rough = M5PrimeRegressor(smoothing=0).fit(table, labels)
    assert rough.predict(column(1, 2)) == pytest.approx([0, 4])
    # The root's line is 1.6 x - 0.4, and the leaf's 6 rows stand against 15.
    smooth = M5PrimeRegressor().fit(table, labels)
    assert smooth.predict(column(1)) == pytest.approx((6 * 0 + 15 * 1.2) / 21)


def test_a_straight_line_is_pruned_to_one_leaf():
    labels = 2 * TABLE[:, 0] - TABLE[:, 2] + 1 + NOISE
    (line,) = M5PrimeRegressor().fit(TABLE, labels).export()["lines"]
    assert line == pytest.approx([2, 0, -1, 0, 1], abs=0.01)
    assert len(M5PrimeRegressor(prune=False).fit(TABLE, labels).export()["lines"]) > 100


def test_trimming_keeps_a_line_from_running_beyond_its_rows():
    table = column(*range(101))
    trimmed = M5PrimeRegressor(trim=0.1, min_split=0.9).fit(table, np.clip(table[:, 0], 10, 90))
    assert trimmed.predict(column(-50, 40, 1000)) == pytest.approx([10, 40, 90])


def test_trees_follow_a_kink_that_a_line_cannot():
    def error(name):
        model = make_learner(name).fit(TABLE[:600], (KINKED + NOISE)[:600])
        return np.std(model.predict(TABLE[600:]) - KINKED[600:])

    assert max(error("m5"), error("tree")) < error("linear") / 2


def test_a_term_that_explains_little_is_dropped():
    table = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]] * 2, dtype=float)
    noise = table[:, 0] * table[:, 1]
    # Dropping a slope of s raises the criterion by 5 s^2 and lowers it by 2.
    assert stepwise_line(table, table @ [3, 0.6] + noise + 1) == pytest.approx([3, 0, 1])
    assert stepwise_line(table, table @ [3, 0.7] + noise + 1) == pytest.approx([3, 0.7, 1])


def test_a_line_is_found_among_more_features_than_rows():
    table = np.random.default_rng(1).normal(size=(140, 100))
    labels = 2 * table[:, 7] + 1 + NOISE[:140]
    predicted = make_learner("linear").fit(table[:40], labels[:40]).predict(table[40:])
    assert predicted == pytest.approx(labels[40:], abs=0.3)


def test_pruning_removes_a_tree_of_noise():
    assert make_learner("tree").fit(TABLE, NOISE).predict(TABLE).std() < NOISE.std() / 3


@pytest.mark.parametrize(
    ("settings", "kernel"),
    [
        ({"kernel": "rbf"}, {"kernel": "rbf", "gamma": 0.01}),
        ({}, {"kernel": "linear"}),
        ({"degree": 2}, {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 0}),
    ],
)
def test_the_machines_agree_with_exact_solvers(settings, kernel):
    scaled, span = minmax_scale(TABLE), np.ptp(KINKED)
    targets = (KINKED - KINKED.mean()) / span
    for name, exact, within in [
        ("gaussian-process", KernelRidge(**kernel), 1e-3),
        ("svr", SVR(epsilon=1e-3, **kernel), 0.05),
    ]:
        expected = exact.fit(scaled, targets).predict(scaled) * span + KINKED.mean()
        found = make_learner(name, settings).fit(TABLE, KINKED).predict(TABLE)
        assert found == pytest.approx(expected, abs=within)


@pytest.mark.parametrize("count", [2, 4])
def test_two_steps_picks_the_set_as_libsvm_does_and_uses_its_regressor(count):
    sets = ((TABLE[:, 3] + 1) / 4 * count).astype(int)
    labels = TABLE[:, 0] * (-1) ** sets
    model = make_learner("two-steps", {"gamma": 1.0}).fit(TABLE, labels, sets)
    chosen = TwoStepPredictor(model.export()).choose(TABLE)
    scaled = minmax_scale(TABLE)
    assert chosen.tolist() == SVC(gamma=1).fit(scaled, sets).predict(scaled).tolist()
    assert model.predict(TABLE) == pytest.approx(TABLE[:, 0] * (-1) ** chosen, abs=0.05)


def test_stacking_distrusts_a_learner_that_only_memorises():
    memoriser = {"name": "m5", "settings": {"prune": False, "smoothing": 0, "min_split": 2}}
    stack = make_learner("stacking", {"level0": [memoriser, {"name": "linear"}], "folds": 3})
    stack.fit(TABLE[:200], TABLE[:200, 0] + 10 * NOISE[:200])
    of_memoriser, of_line, _ = stack.export()["level1.line"]
    assert abs(of_memoriser) < 0.3 < 0.7 < of_line


def test_a_wrong_setting_lists_the_right_ones():
    with pytest.raises(InputError, match=r"no setting 'depth'.*min_split"):
        make_learner("m5", {"depth": 3})


@pytest.mark.parametrize("settings", [{"min_split": 0}, {"smoothing": -1}, {"trim": 0.5}])
def test_m5_refuses_settings_out_of_range(settings):
    with pytest.raises(InputError, match="out of range"):
        M5PrimeRegressor(**settings).fit(np.eye(6), np.arange(6))
