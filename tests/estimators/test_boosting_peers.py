"""The same predictions as scikit-learn and LightGBM.

With λ > 0, LightGBM takes a different split on an occasional sample. Those cases
check where λ enters the leaf and the gain, and would not hold for every seed.
"""

import lightgbm
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from benchmarks._tree_cases import classifier
from benchmarks.classes import real_tables
from ngdlib.boosting import boost, curvatures
from ngdlib.estimators import BoostingClassifier, BoostingRegressor
from ngdlib.losses import cross_entropy, squared

LIGHTGBM = {
    "learning_rate": 0.1,
    "max_depth": 3,
    "num_leaves": 8,
    "min_data_in_leaf": 0,
    "min_data_in_bin": 1,
    "feature_pre_filter": False,
    "num_threads": 1,
    "verbose": -1,
}


def assert_agree(ours, theirs, tolerance):
    print(f" largest difference {np.abs(np.subtract(ours, theirs)).max():.1e}")
    assert_allclose(ours, theirs, rtol=0, atol=tolerance)


def table(rng, loss, missing=0.0):
    X = rng.integers(0, 4, (2000, 5)).astype(float)
    z = X[:, 0] * X[:, 1] / 3 - X[:, 2] + np.sin(2 * X[:, 3]) + 0.2 * X[:, 4]
    X[rng.random(X.shape) < missing] = np.nan
    y = z + rng.normal(size=2000) if loss is squared else rng.random(2000) < expit(z)
    return X, y.astype(np.float32).astype(float)  # LightGBM keeps y in float32


@pytest.mark.parametrize("method", ["gradient", "newton"])
@pytest.mark.parametrize("seed", range(3))
def test_scikit_learn_at_every_stage(seed, method):
    rng = np.random.default_rng(seed)
    X, y = table(rng, squared)
    weight = rng.uniform(0.5, 2, 2000) if seed else None
    ours = BoostingRegressor(method=method, n_estimators=50, reg_lambda=0)
    theirs = GradientBoostingRegressor(n_estimators=50, random_state=0)
    stages = [list(m.fit(X, y, weight).staged_predict(X)) for m in (ours, theirs)]
    assert_agree(*stages, 1e-10)


@pytest.mark.parametrize(
    ("loss", "objective", "least"),
    [(squared, "regression", 19.5), (cross_entropy, "binary", 5.001)],
)
@pytest.mark.parametrize(("reg_lambda", "missing"), [(0, 0), (3, 0), (0, 0.1)])
@pytest.mark.parametrize("seed", range(2))
def test_lightgbm_from_a_random_margin(
    seed, reg_lambda, missing, loss, objective, least
):
    rng = np.random.default_rng(seed)
    X, y = table(rng, loss, missing)
    start = rng.normal(0, 0.01, 2000)  # removes tied gains
    options = {"reg_lambda": reg_lambda, "min_child_weight": least}
    ours = boost(X, y, loss, curvatures.hessian, 0.1, 50, start=start, **options)
    data = lightgbm.Dataset(X, y, init_score=start)
    theirs = lightgbm.train(LIGHTGBM | options | {"objective": objective}, data, 50)
    expected = theirs.predict(X, raw_score=True)
    assert_agree(ours.predict(X, start=0), expected, 1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_estimators_match_lightgbm(seed):
    rng = np.random.default_rng(seed)
    weight = rng.uniform(0.5, 2, 2000).astype(np.float32)  # these remove ties too
    for loss, model, raw, objective, least in [
        (squared, BoostingRegressor, "predict", "regression", 19.5),
        (cross_entropy, BoostingClassifier, "decision_function", "binary", 5.001),
    ]:
        X, y = table(rng, loss)
        options = {"reg_lambda": 1, "min_child_weight": least}
        ours = model(n_estimators=50, **options).fit(X, y, weight)
        data = lightgbm.Dataset(X, y, weight=weight)
        theirs = lightgbm.train(LIGHTGBM | options | {"objective": objective}, data, 50)
        expected = theirs.predict(X, raw_score=True)
        assert_agree(getattr(ours, raw)(X), expected, 1e-6)


@pytest.mark.parametrize("n_classes", [3, 5])
def test_many_classes_and_the_importances_match_lightgbm(n_classes):
    rng = np.random.default_rng(0)
    X, z = table(rng, squared)
    y = z.argsort().argsort() * n_classes // 2000
    weight = rng.uniform(0.5, 2, 2000).astype(np.float32)
    ours = BoostingClassifier(n_estimators=20, reg_lambda=0, min_child_weight=5.001)
    options = {"objective": "multiclass", "num_class": n_classes}
    options |= LIGHTGBM | {"min_child_weight": 5.001}
    theirs = lightgbm.train(options, lightgbm.Dataset(X, y, weight=weight), 20)
    assert_agree(ours.fit(X, y, weight).predict_proba(X), theirs.predict(X), 1e-6)
    gains = theirs.feature_importance("gain")
    assert_allclose(ours.feature_importances_, gains / gains.sum(), atol=1e-6)


@pytest.mark.parametrize("name", ["wine", "penguins", "digits"])
def test_many_classes_score_as_lightgbm_does_on_a_real_table(name):
    X, y, shuffles = real_tables()[name]
    folds = RepeatedStratifiedKFold(n_repeats=shuffles, random_state=0)
    same_bins = classifier("LightGBM", 100).set_params(min_data_in_bin=1)
    ours, theirs = (
        -cross_val_score(model, X, y, cv=folds, scoring="neg_log_loss").mean()
        for model in (classifier("fast", 100), same_bins)
    )
    assert ours < 1.05 * theirs
