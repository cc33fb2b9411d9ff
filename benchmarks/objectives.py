"""Floored formulas against LightGBM's own objectives, on real tables."""

import warnings
from collections.abc import Iterator
from typing import Any

import lightgbm as lgb
import numpy as np
import sympy as sp
from sklearn.datasets import load_diabetes
from sklearn.model_selection import KFold, train_test_split

from benchmarks import timing
from benchmarks._tree_cases import TABLES, real_table
from ngdlib._checks import Array
from ngdlib.boosting import curvatures, custom_objective
from ngdlib.losses import Loss, best_constant
from ngdlib.losses.symbolic import from_formula

TREES = {"num_leaves": 8, "min_child_weight": 0, "n_jobs": 1, "verbose": -1}
ROUNDS = 10, 20, 50, 100, 200, 500, 1000


def formulas(delta: float) -> dict[str, Any]:
    """By LightGBM's names. Each is 0 for a perfect fit, so a ratio means something."""
    return {
        "l1": lambda z, y: abs(z - y),
        "quantile": lambda z, y: sp.Max(0.9 * (y - z), 0.1 * (z - y)),
        "huber": lambda z, y: ((z - y) ** 2 - sp.Max(abs(z - y) - delta, 0) ** 2) / 2,
        "poisson": lambda z, y: sp.exp(z) - y * z + y * sp.log(y) - y,
        "gamma": lambda z, y: z + y * sp.exp(-z) - sp.log(y) - 1,
    }


def spread(y: Array) -> float:
    return float(np.abs(y - np.median(y)).mean())


def held_out(X: Array, y: Array, loss: Loss, rounds: int, **options: Any) -> Array:
    """Each row's raw score from a model that has not seen it, and was stopped early."""
    z, stops = np.empty(len(y)), [n for n in ROUNDS if n <= rounds]
    for rest, test in KFold(shuffle=True, random_state=0).split(X):
        train, judge = train_test_split(rest, random_state=0)
        start, data = 0.0, lgb.Dataset(X[train], y[train])
        if callable(options["objective"]):
            start = float(best_constant(loss, y[train]))
            data.set_init_score(np.full(len(train), start))
        model = lgb.train(TREES | options, data, rounds)
        stages = start + np.array(
            [model.predict(X, num_iteration=n, raw_score=True) for n in stops]
        )
        best = np.argmin([loss.value(at[judge], y[judge]).sum() for at in stages])
        z[test] = stages[best, test]
    return z


def ratios(X: Array, y: Array, name: str, rounds: int) -> str:
    loss = from_formula(formulas(spread(y))[name])

    def floored(y: Array, M: float) -> Array:
        objective = custom_objective(loss, curvatures.floored(M))
        return held_out(X, y, loss, rounds, objective=objective)

    ours = [floored(y, 1 if name in ("poisson", "gamma") else spread(y))]
    if name in ("l1", "quantile"):
        ours.append(floored(y, spread(y) / 2))
        ours.append(np.exp(floored(np.log(y), spread(np.log(y)) / 2)))
    alpha = spread(y) if name == "huber" else 0.9
    peer = loss.value(held_out(X, y, loss, rounds, objective=name, alpha=alpha), y)
    return ", ".join(f"{loss.value(z, y).sum() / peer.sum():.2f}" for z in ours)


def report(smoke: bool) -> Iterator[str]:
    yield "### Held-out loss of a floored formula ÷ that of LightGBM's own objective"
    tables = {"diabetes": load_diabetes(return_X_y=True)}
    tables |= {} if smoke else {name: real_table(name) for name in TABLES}
    warnings.filterwarnings("ignore", "the curvature sums")  # TREES sets no limit on H
    rounds = ROUNDS[0 if smoke else -1]
    yield timing.table(
        [
            {"Table": f"{table}, {len(X):,} × {X.shape[1]}"}
            | {f"`{name}`": ratios(X, y, name, rounds) for name in formulas(1)}
            for table, (X, y) in tables.items()
        ]
    )
