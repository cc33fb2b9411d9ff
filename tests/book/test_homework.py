"""A solution to each homework problem of the lecturers' page: its answer key."""

import re

import lightgbm
import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from scipy import stats
from scipy.optimize import minimize_scalar
from scipy.sparse.linalg import cg
from scipy.special import expit, logit
from sklearn.tree import DecisionTreeRegressor

from ngdlib.boosting import boost, curvatures
from ngdlib.descent import LogisticObjective, directions
from ngdlib.losses import cross_entropy, softmax, squared
from tests.paths import ROOT

PAGE = (ROOT / "book/appendix/teaching.md").read_text(encoding="utf-8")
PROBLEMS = re.findall(r"```\{exercise\}(.*?)```", PAGE, re.DOTALL)
QUOTED = {}

SIX_ROWS = np.arange(1.0, 7)[:, None], np.array([3.0, 1, 8, 10, 6, 8])
z, y = sp.symbols("z y", real=True)


def solves(label, *givens):
    """Mark the test that solves a problem, and quote the data that it relies on."""

    def mark(test):
        assert test.__name__.startswith("test_")
        QUOTED[f"homework-{label}"] = givens
        return test

    return mark


def test_every_problem_is_solved_as_it_is_set():
    labels = [re.search(r":label: (\S+)", problem)[1] for problem in PROBLEMS]
    assert sorted(labels) == sorted(QUOTED)
    for label, problem in zip(labels, PROBLEMS, strict=True):
        text = " ".join(problem.split())
        assert [given for given in QUOTED[label] if given not in text] == []


def test_no_solution_is_printed():
    assert "{solution}" not in PAGE


def test_each_lecture_leaves_ten_of_its_ninety_minutes():
    lectures = PAGE.split("## Lecture")[1:]
    minutes = [re.findall(r"^\| (\d+) \|", text, re.MULTILINE) for text in lectures]
    assert [sum(map(int, column)) for column in minutes] == [80] * 4


@solves("two-steps", "(1, 0), (1, 1), (1, 2), (1, 3)", "0, 1, 0, 1", "by 10")
@pytest.mark.parametrize("factor", [1, 10])
def test_only_the_gradient_step_depends_on_the_units(factor):
    X, start = np.c_[np.ones(4), factor * np.arange(4)], np.zeros(2)
    model = LogisticObjective(X, [0, 1, 0, 1])
    assert_allclose(model.gradient(start), [0, -factor / 4], atol=1e-12)
    F = np.array([[4, 6 * factor], [6 * factor, 14 * factor**2]]) / 16
    assert_allclose(model.fisher(start), F)

    plain, natural = directions.gradient(model, start), directions.fisher(model, start)
    assert_allclose(X @ plain, factor**2 * np.arange(4) / 4, atol=1e-12)
    assert_allclose(X @ natural, [-1.2, -0.4, 0.4, 1.2])
    assert model.loss(natural) < model.loss(start)
    assert (model.loss(plain) > model.loss(start)) == (factor == 10)


@solves("poisson-kl", "Poisson distribution with mean $e^z$")
def test_the_poisson_remainder_grows_with_the_mean():
    eps = sp.Symbol("varepsilon", real=True)
    loss = sp.exp(z) - y * z
    # The extra loss is linear in y, so its expectation puts the mean for y.
    kl = (loss.subs(z, z + eps) - loss).subs(y, sp.exp(z))
    assert sp.expand(kl - sp.exp(z) * (sp.exp(eps) - 1 - eps)) == 0
    chances = stats.poisson.pmf(np.arange(60)[:, None], np.exp([1, 1.5]))
    assert_allclose(float(kl.subs({z: 1, eps: 0.5})), stats.entropy(*chances.T))

    # So one row's F is eᶻxxᵀ, the Hessian, and no constant bounds the cubic term.
    assert kl.diff(eps, 2).subs(eps, 0) == loss.diff(z, 2) == sp.exp(z)
    assert sp.limit(kl.diff(eps, 3).subs(eps, 0), z, sp.oo) == sp.oo


@solves("intercept", "only an intercept", "$E - F$")
def test_the_empirical_step_is_longer_between_a_half_and_the_share():
    p, share = sp.symbols("p share")
    E, F = share * (1 - p) ** 2 + (1 - share) * p**2, p * (1 - p)
    assert sp.expand(E - F - (2 * p - 1) * (p - share)) == 0

    model = LogisticObjective(np.ones((5, 1)), [1, 1, 1, 1, 0])
    for chance in (0.1, 0.45, 0.55, 0.75, 0.85):
        w = logit([chance])
        ratio = directions.empirical_fisher(model, w) / directions.fisher(model, w)
        assert (ratio[0] > 1) == (0.5 < chance < 0.8)


@solves("diagonal", r"\rho = 0.99", "by 1,000")
def test_the_diagonal_needs_688_steps_and_conjugate_gradients_two():
    F = np.array([[1, 0.99], [0.99, 1]])
    best = minimize_scalar(lambda eta: np.linalg.norm(np.eye(2) - eta * F, 2))
    assert_allclose([best.x, best.fun], [1, 0.99], atol=1e-6)  # η = 1 shrinks it by ρ

    left = [np.linalg.matrix_power(np.eye(2) - F, steps) for steps in (687, 688)]
    assert np.linalg.norm(left[0], 2) > 1e-3 > np.linalg.norm(left[1], 2)
    assert_allclose(F @ cg(F, [1, 3], maxiter=2)[0], [1, 3])


@solves("stump", "y = (3, 1, 8, 10, 6, 8)", "z = 6", r"C = \tfrac12")
def test_the_stump_splits_after_two_rows_and_the_bound_is_exact():
    X, labels = SIX_ROWS
    g = squared.gradient(np.full(6, 6.0), labels)
    assert_allclose(g, [3, 5, -2, -4, 0, -2])
    leaves = DecisionTreeRegressor(max_depth=1).fit(X, -g).predict(X)
    assert_allclose(leaves, [-4, -4, 2, 2, 2, 2])

    for C in (0, 0.5, 1, 1.9, 2, 2.1):  # ‖Pg‖² = 48, so the loss falls for 0 < C < 2
        reached = squared.value(6 + C * leaves, labels).sum()
        assert_allclose(reached, 29 - 48 * C * (1 - C / 2))


@solves("cauchy", r"\log(1 + (z - y)^2)")
def test_the_bound_needs_no_convexity():
    r, C = sp.Symbol("r", real=True), sp.Symbol("C", positive=True)  # r = z − y
    loss = sp.log(1 + r**2)
    g, h = loss.diff(r), sp.factor(loss.diff(r, 2))
    assert sp.solveset(h >= 0, r, sp.Reals) == sp.Interval(-1, 1)
    assert sp.factor(2 - h).is_nonnegative
    assert h.subs(r, 0) == 2  # so β = 2, and the loss falls for 0 < C < 1

    slack = sp.lambdify((r, C), loss - C * (1 - C) * g**2 - loss.subs(r, r - C * g))
    assert (slack(*np.meshgrid(np.linspace(-9, 9, 100), [0.1, 0.5, 1, 3])) > 0).all()
    # A small error is multiplied by 1 − 2C, which is below −1 for C > 1.
    assert sp.limit((r - C * g) / r, r, 0) == 1 - 2 * C


@solves("same-leaves", "C = 0.1", "99%")
def test_the_same_leaves_give_a_geometric_series():
    labels, left = SIX_ROWS[1], np.arange(6) < 2  # that stump, with ‖Pg‖² = 48
    predictions, fall = np.full(6, 6.0), []
    for _ in range(31):
        fall.append(29 - squared.value(predictions, labels).sum())
        for rows in (left, ~left):
            predictions[rows] -= (
                0.1 * squared.gradient(predictions, labels)[rows].mean()
            )
    assert_allclose(fall, 48 / 2 * (1 - (1 - 0.1) ** (2 * np.arange(31))))
    assert np.argmax(np.array(fall) >= 0.99 * 48 / 2) == 22


def lightgbm_stump(X, labels, start, **options):
    """The raw values that one round of the real LightGBM adds to each row."""
    options |= {"learning_rate": 1, "num_leaves": 2, "num_threads": 1, "verbose": -1}
    options |= {"min_data_in_leaf": 0, "min_data_in_bin": 1}
    data = lightgbm.Dataset(X, labels, init_score=start)
    return lightgbm.train(options, data, 1).predict(X, raw_score=True)


@solves("newton-stump", "(0, 0, 1, 0)", "(0.5, 0.8, 0.2, 0.5)", r"\lambda = 1")
def test_the_middle_split_wins_and_the_others_lose():
    labels, p = np.array([0, 0, 1, 0]), np.array([0.5, 0.8, 0.2, 0.5])
    g, h = p - labels, p * (1 - p)

    def score(rows):
        return g[rows].sum() ** 2 / (h[rows].sum() + 1)

    x = np.arange(1, 5)
    gains = [score(x <= k) + score(x > k) - score(x > 0) for k in (1, 2, 3)]
    assert_allclose(gains, [-0.190, 0.713, -0.190], atol=5e-4)
    added = lightgbm_stump(
        x[:, None], labels, logit(p), objective="binary", lambda_l2=1
    )
    assert_allclose(added, np.array([-1.3, -1.3, 0.3, 0.3]) / 1.41, rtol=1e-6)


@solves("rare-class", "10 rows", "p = 0.01", "C = 1", "min_child_weight=1")
def test_a_rare_class_overshoots():
    start, labels = np.full(10, logit(0.01)), np.eye(10)[0]
    G = cross_entropy.gradient(start, labels).sum()
    H = cross_entropy.hessian(start, labels).sum()

    def loss(v):
        return cross_entropy.value(start + v, labels).sum()

    best = minimize_scalar(loss).x
    assert_allclose([-G / H, best], [100 / 11, np.log(11)], rtol=1e-6)
    assert_allclose([loss(0), loss(-G / H)], [4.70, 40.57], atol=5e-3)
    assert_allclose(-G / best - H, 0.276, atol=5e-4)  # λ
    assert np.ceil(1 / (H / 10)) == 102


@solves("laplace", r"\log(2b) + |y - \mu|/b", r"(\mu, \log b)")
def test_an_outlier_moves_a_laplace_centre_by_only_its_scale():
    mu, b, r = sp.Symbol("mu", real=True), *sp.symbols("b r", positive=True)
    loss = sp.log(2 * b) + sp.Abs(y - mu) / b
    gradient = sp.Matrix([loss.diff(mu), b * loss.diff(b)])
    above, below = (gradient.subs(y, mu + side * r) for side in (1, -1))
    density = sp.exp(-r / b) / (2 * b)
    F = ((above * above.T + below * below.T) * density).integrate((r, 0, sp.oo))
    assert sp.simplify(F) == sp.diag(1 / b**2, 1)
    # Constant and linear in the error r, where the Normal's are linear and quadratic.
    assert sp.expand(F.inv() * above) == sp.Matrix([-b, 1 - r / b])


@solves("exponential", "e^{-yz}", r"y = \pm 1")
def test_an_exponential_leaf_is_the_tanh_of_the_best():
    loss = sp.exp(-y * z)
    for label in (1, -1):  # |g| = h, so |G| ≤ H
        g, h = (loss.diff(z, order).subs(y, label) for order in (1, 2))
        assert g == -label * h
        assert sp.limit(h, z, -label * sp.oo) == sp.oo

    # Each label's rows have some total loss, which the leaf's value z then scales.
    plus, minus = sp.symbols("plus minus", positive=True)
    leaf = plus * loss.subs(y, 1) + minus * loss.subs(y, -1)
    newton, best = (
        (-leaf.diff(z) / leaf.diff(z, 2)).subs(z, 0),
        sp.log(plus / minus) / 2,
    )
    assert sp.simplify(leaf.diff(z).subs(z, best)) == 0
    assert sp.simplify(sp.tanh(best).rewrite(sp.exp) - newton) == 0  # always short


@solves("three-classes", "(1, 4, 3)", "(0.5, 0.25, 0.25)")
def test_the_two_diagonal_rules_and_the_full_matrix_give_three_leaves():
    labels, p = np.repeat([0, 1, 2], [1, 4, 3]), np.array([0.5, 0.25, 0.25])
    start = np.tile(np.log(p)[:, None], 8)
    G = softmax.gradient(start, labels).sum(axis=-1)
    H = softmax.hessian(start, labels).sum(axis=-1)
    assert_allclose(-G / (3 / 2 * np.diag(H)), [-1, 8 / 9, 4 / 9])
    assert_allclose(-G / (2 * np.diag(H)), [-3 / 4, 2 / 3, 1 / 3])

    for constant in (0, 5):  # adding it to every logit changes no probability
        assert_allclose(H @ (np.array([-3 / 4, 1, 1 / 2]) + constant), -G)


@solves("product", "z = ab", "y = 1", r"a = b = \tfrac12")
def test_newton_climbs_where_the_natural_gradient_descends():
    a, b, mu = sp.symbols("a b mu", positive=True)
    w, loss = sp.Matrix([a, b]), (a * b - 1) ** 2 / 2
    here = dict.fromkeys(w, sp.Rational(1, 2))
    g, H = loss.diff(w).subs(here), sp.hessian(loss, w).subs(here)
    J = sp.Matrix([a * b]).jacobian(w).subs(here)
    F = J.T * J
    assert (8 * g).tolist() == [[-3], [-3]]
    assert (4 * H).tolist() == [[1, -2], [-2, 1]]
    assert (4 * F).tolist() == [[1, 1], [1, 1]]
    assert g.dot(-H.inv() * g) > 0
    assert (F * sp.Matrix([1, -1])).is_zero_matrix  # it keeps ab, to first order

    step = (-(F + mu * sp.eye(2)).inv() * g).applyfunc(lambda v: sp.limit(v, mu, 0))
    assert (4 * step).tolist() == [[3], [3]]
    assert loss.subs(dict(zip(w, w.subs(here) + step, strict=True))) < loss.subs(here)


@solves("no-errors-left", "1,000 rows", r"$\gamma = 0.2$", "$C = 0.5$")
def test_no_errors_left():
    def kappa(C):
        return 0.2**2 * C * (1 - C * np.exp(C) / 2)

    def rounds(C, rows):
        return int(np.argmax(rows * (1 - kappa(C)) ** np.arange(5000) < 1))

    assert (rounds(0.5, 1000), rounds(0.5, 1_000_000)) == (585, 1169)
    assert rounds(0.8, 1000) == 1963  # the longer step has the weaker guarantee


@solves("mixed-groups", "$x = (1, 1, 1, 2, 2)$", "$y = (0, 1, 1, 0, 1)$")
def test_mixed_groups():
    X, labels = np.c_[[1.0, 1, 1, 2, 2]], np.array([0.0, 1, 1, 0, 1])
    g = cross_entropy.gradient(np.zeros(5), labels)
    in_span = DecisionTreeRegressor().fit(X, g).predict(X)
    assert_allclose([g @ g, in_span @ in_span], [5 / 4, 1 / 12])
    run = boost(X, labels, cross_entropy, curvatures.unit, 4, 50, max_depth=1)
    assert_allclose(run.predict([[1], [2]]), [np.log(2), 0], atol=1e-9)
    assert_allclose(run.losses[-1], np.log(27))
    edges = run.projected_norms / run.gradient_norms
    assert edges[-1] < 1e-6 < edges[0]  # it vanishes, though the gradient does not


@solves("two-row-smoother", "0.6 on its diagonal and 0.4", "f = (3, 1)", "C = 0.5")
def test_two_rows_are_best_stopped_at_the_tenth_round():
    S, f = np.array([[0.6, 0.4], [0.4, 0.6]]), np.array([3.0, 1])
    fitting, errors = np.zeros((2, 2)), []  # z = fitting @ y
    for _ in range(200):
        errors.append(np.sum((fitting @ f - f) ** 2) + np.sum(fitting**2))
        fitting += 0.5 * S @ (np.eye(2) - fitting)
    patterns = np.array([[1, 1], [1, -1]])
    assert_allclose(S @ patterns, patterns * [1, 0.2])
    assert_allclose(np.take(errors, [1, 10, -1]), [3.88, 1.665, 2], atol=5e-4)
    assert np.argmin(errors) == 10


@solves("temperature", "$4$ or $-4$", "80%")
def test_one_factor_takes_a_classifier_from_worse_than_a_coin_to_better():
    def log_loss(factor):
        return cross_entropy.value(np.full(5, 4 * factor), [1, 1, 1, 1, 0]).mean()

    best = minimize_scalar(log_loss)
    assert log_loss(1) == pytest.approx(0.818, abs=5e-4)
    assert best.x == pytest.approx(logit(0.8) / 4)  # positive, so no sign changes
    assert best.fun == pytest.approx(0.500, abs=5e-4)
    assert best.fun < np.log(2) < log_loss(1)


@solves("categories", "G = (2, -6, 3, -1)", "H = (1, 4, 6, 0.5)", "with 10 added")
def test_four_categories_are_cut_in_order():
    G, H = np.array([2, -6, 3, -1]), np.array([1, 4, 6, 0.5])

    def gain(left):
        side = np.isin(range(4), left)
        scores = sum(G[s].sum() ** 2 / H[s].sum() for s in (side, ~side))
        return scores - G.sum() ** 2 / H.sum()

    order, smoothed = np.argsort(G / H), np.argsort(G / (H + 10))
    cuts, alone = [gain(order[:k]) for k in (1, 2, 3)], [gain([k]) for k in range(4)]
    assert_allclose(cuts, [1.743, 14.112, 5.176], atol=5e-4)
    assert_allclose(max(alone + [gain([0, k]) for k in (1, 2, 3)]), cuts[1])
    assert_allclose(max(alone) / cuts[1], 0.764, atol=5e-4)
    assert ([*order], [*smoothed]) == ([3, 1, 2, 0], [1, 3, 0, 2])
    assert_allclose(gain(smoothed[:2]), cuts[1])


@solves("class-weight", "w = 20", "predicts 0.6", "four rows at $p = 0.5$")
def test_a_class_weight_multiplies_the_odds():
    def learned(q):
        best = minimize_scalar(
            lambda z: [20 * q, 1 - q] @ cross_entropy.value([z, z], [1, 0])
        )
        return expit(best.x)

    def leaf(labels, w):
        weights, start = np.where(labels, w, 1), np.zeros(4)
        G = weights @ cross_entropy.gradient(start, labels)
        return -G / (weights @ cross_entropy.hessian(start, labels))

    assert_allclose([learned(3 / 43), learned(1 / 21)], [0.6, 0.5], atol=1e-6)
    assert_allclose([leaf([1, 0, 0, 0], w) for w in (1, 20)], [-1, 34 / 23])
    assert_allclose([leaf([0, 0, 0, 0], w) for w in (1, 20)], [-2, -2])
