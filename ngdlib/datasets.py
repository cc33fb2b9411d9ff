"""The book's synthetic data."""

import csv
import json
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from ngdlib._checks import Array, require_count

__all__ = [
    "SixRows",
    "Split",
    "six_labels",
    "six_targets",
    "ten_step_reference",
    "ten_step_sample",
    "two_gaussians",
]

_DATA = files("ngdlib") / "data"


class Split(NamedTuple):
    """``X_train`` and ``y_train`` to learn from; ``X_test`` and ``y_test`` held out."""

    X_train: Array
    y_train: Array
    X_test: Array
    y_test: Array


def two_gaussians(seed: int | np.random.Generator, n_per_class: int = 100) -> Split:
    """Draw class 1 from N((1, 1), I) and class 0 from N((−1, −1), I).

    Each class has ``n_per_class`` rows, and a random quarter of all the rows, rounded
    down, is held out. ``seed`` is a number or a NumPy generator.

    >>> data = two_gaussians(seed=0)
    >>> data.X_train.shape, data.X_test.shape
    ((150, 2), (50, 2))
    """
    require_count("n_per_class", n_per_class, least=2)
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat([1.0, 0.0], n_per_class))
    X = (2 * y - 1)[:, None] + rng.standard_normal((len(y), 2))
    cut = len(y) - len(y) // 4
    return Split(X[:cut], y[:cut], X[cut:], y[cut:])


def ten_step_sample() -> Split:
    """The sample of the two Gaussians, drawn in R, that Part I works with."""
    with (_DATA / "ten_steps.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    X = np.array([[float(row["x1"]), float(row["x2"])] for row in rows])
    y = np.array([float(row["y"]) for row in rows])
    train = np.array([row["split"] == "train" for row in rows])
    return Split(X[train], y[train], X[~train], y[~train])


def ten_step_reference() -> dict[str, Any]:
    """What R computed on ``ten_step_sample()``, with no intercept.

    ``"gradient"`` and ``"centered_fisher"`` are runs of ten updates from w = 0 with
    step size ``"step"``. Each holds ``"train_losses"``, taken *before* each update,
    and ``"final_weights"`` and ``"test_loss"``, taken after the last one. ``"glm"``
    holds the converged fit's ``"coef"`` and their standard errors ``"se"``.
    """
    return dict(json.loads((_DATA / "ten_steps.json").read_text(encoding="utf-8")))


class SixRows(NamedTuple):
    """A table to work by hand: ``x`` is 1 to 6, and the predictions begin at ``z``."""

    x: NDArray[np.int_]
    y: NDArray[np.int_]
    z: Array


def six_targets() -> SixRows:
    """The regression rows of chapters 8 to 11, which start at their mean."""
    return SixRows(np.arange(1, 7), np.array([2, 4, 3, 9, 7, 11]), np.full(6, 6.0))


def six_labels() -> SixRows:
    """The labelled rows of chapters 8 to 11, whose z are logits."""
    p = [0.1, 0.2, 0.5, 0.5, 0.5, 0.5]
    return SixRows(np.arange(1, 7), np.array([0, 0, 1, 0, 1, 1]), logit(p))
