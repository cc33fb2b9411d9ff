"""The function that Part I minimises, and its derivatives in the weights."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ngdlib._checks import Array, finite_array, require_binary, row_counts, vector
from ngdlib.descent._linalg import gram
from ngdlib.losses import cross_entropy


class LogisticObjective:
    """The mean cross-entropy of the logits ``X @ w``, plus ½ Σⱼ l2ⱼ wⱼ².

    ``y`` holds labels 0 and 1. For an intercept, give ``X`` a column of ones.
    ``sample_weight`` counts rows: weight 2 is the same as listing the row twice.
    ``l2`` is one number, or one per column. ``X`` is not copied if it is float64.

    >>> objective = LogisticObjective([[1.0], [-2.0]], [1, 0])
    >>> round(objective.loss([0.0]), 4), objective.gradient([0.0])
    (0.6931, array([-0.75]))
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        l2: ArrayLike = 0.0,
    ) -> None:
        self.X = finite_array("X", X)
        if self.X.ndim != 2 or self.X.size == 0:
            raise ValueError(
                f"X has shape {self.X.shape}, but must be a table of at least one "
                "row and one column"
            )
        n, d = self.X.shape
        self.y = vector("y", y, n, "row of X")
        require_binary(self.y)

        self.sample_weight = row_counts(sample_weight, n)
        self._share = shares(self.sample_weight)

        l2 = finite_array("l2", l2)
        self.l2 = vector("l2", l2 if l2.ndim else np.full(d, l2), d, "column of X")
        if (self.l2 < 0).any():
            raise ValueError(f"l2 must be non-negative, but contains {self.l2.min()}")

    def logits(self, w: ArrayLike) -> Array:
        """The predictions z = Xw."""
        return self.X @ self._weights(w)

    def loss(self, w: ArrayLike) -> float:
        """L(w), penalty included."""
        w = self._weights(w)
        fit = self.mean(cross_entropy.value(self.logits(w), self.y))
        return float(fit + 0.5 * (self.l2 * w) @ w)

    def gradient(self, w: ArrayLike) -> Array:
        """∇L(w) = Xᵀ(p − y)/n, plus the penalty's gradient."""
        w = self._weights(w)
        g = cross_entropy.gradient(self.logits(w), self.y)
        return self.X.T @ (self._share * g) + self.l2 * w

    def fisher(self, w: ArrayLike) -> Array:
        """F = Xᵀ diag(p(1 − p)) X / n. It describes the model, so it has no penalty."""
        return gram(self.X, self.curvatures(w))

    def curvatures(self, w: ArrayLike) -> Array:
        """Each row's weight cᵢ = pᵢ(1 − pᵢ)/n in F = Xᵀ diag(c) X."""
        return self._share * cross_entropy.hessian(self.logits(w), self.y)

    def scores(self, w: ArrayLike) -> Array:
        """Each sample's gradient of the log-likelihood, (yᵢ − pᵢ)xᵢ, as a row."""
        return -cross_entropy.gradient(self.logits(w), self.y)[:, None] * self.X

    def mean(self, rows: Array) -> Array:
        """The weighted mean of one value, or one row, per sample."""
        return self._share @ rows

    def mean_outer(self, rows: Array) -> Array:
        """The weighted mean of rᵢrᵢᵀ, given one row rᵢ per sample."""
        scaled = np.sqrt(self._share)[:, None] * rows
        return scaled.T @ scaled

    def _weights(self, w: ArrayLike) -> Array:
        return vector("w", w, self.X.shape[1], "column of X")


def shares(counts: Array) -> Array:
    relative = counts / counts.max()  # so that the sum cannot overflow
    return relative / relative.sum()


Direction = Callable[[LogisticObjective, Array], Array]
