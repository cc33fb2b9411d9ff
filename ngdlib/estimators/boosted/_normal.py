"""Boosted trees that predict a Normal distribution for each row (chapter 12)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from ngdlib._checks import Array
from ngdlib.boosting import StopReason
from ngdlib.estimators._inputs import CheckedScore, numeric_target
from ngdlib.estimators.boosted._booster import NEGLIGIBLE, Booster
from ngdlib.estimators.boosted._folds import SD_FLOOR, Folds
from ngdlib.estimators.boosted._repeats import repeated_rows
from ngdlib.estimators.boosted._units import Units
from ngdlib.estimators.boosted._validation import EarlyStopping, hold_out
from ngdlib.losses import normal

_MOST_FOLDS = 10


@dataclass(kw_only=True, eq=False, repr=False)
class NormalBoostingRegressor(CheckedScore, RegressorMixin, Booster):
    """Boosted trees for a Normal's μ and log σ, under its negative log-likelihood.

    Each round fits one tree to the natural gradient for μ, which is y − μ, and one to
    that for log σ. With early stopping it does so in several folds, each of which holds
    out other rows. The sd is learned from the held-out errors, and the prediction is
    the folds' average.

    ``max_depth``, ``min_samples_leaf``, ``reg_lambda``, ``max_bins``, ``random_state``
    and ``verbose`` are as in :class:`BoostingClassifier`, and so are ``n_estimators_``,
    ``stop_reason_`` and ``feature_importances_``.

    Parameters
    ----------
    n_estimators : int, default=500
        The most rounds to take.
    learning_rate : float, default=0.1
        The multiple of its trees that a round adds. Above 1, it counts as 1.
    n_iter_no_change : int or None, default=20
        Stop after this many rounds without a new lowest validation loss, and keep the
        rounds up to the lowest. None holds no row out, so intervals grow too narrow.
    validation_fraction : float, default=0.2
        The share of rows, or of groups, that a fold holds out. The number of folds is
        its reciprocal, rounded up, and at most 10.

    Attributes
    ----------
    train_loss_ : ndarray
        The mean loss of the folds' average on all the rows, at the start and after
        each round kept. No step is halved, so it can rise.
    validation_loss_ : ndarray
        The same, with each row scored by a fold that holds it out. It is empty
        without early stopping.

    Examples
    --------
    >>> X, y = [[0], [0], [1], [1]], [1, 3, 10, 20]
    >>> model = NormalBoostingRegressor(learning_rate=0.5, n_iter_no_change=None)
    >>> mean, sd = model.fit(X, y).predict([[0], [1]], return_std=True)
    >>> mean.round(3), sd.round(3)
    (array([ 2., 15.]), array([1., 5.]))
    """

    n_estimators: int = 500
    n_iter_no_change: int | None = 20

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit the trees to the table ``X`` and the target ``y``.

        A ``sample_weight`` of 2 counts a row twice. ``groups`` labels each row, say by
        customer, and early stopping holds out whole groups. By default a row's copies
        are a group, unless they look like an experiment's replicates.
        """
        X, y, weight, groups = self._training_rows(X, y, sample_weight, groups)
        y = numeric_target(y)
        if (y == y[0]).all():
            raise ValueError(
                f"y is constant (n_samples={len(y)}), so it has no spread to predict"
            )
        self._units = Units.of(y, weight)
        held_out = [np.zeros(len(y), bool)]
        if self.n_iter_no_change:
            share, one_class = self.validation_fraction, np.zeros(len(y), int)
            n_folds = math.ceil(min(1 / share, _MOST_FOLDS))
            groups = repeated_rows(X, y) if groups is None else groups
            held_out = hold_out(one_class, groups, share, self.random_state, n_folds)
        y = self._units.standardise(y)
        folds = Folds(X, y, weight, held_out, **self._tree_options())
        self._boost(folds, weight)
        return self

    def predict(
        self, X: ArrayLike, return_std: bool = False
    ) -> Array | tuple[Array, Array]:
        """The mean for each row of ``X``, or (mean, sd) with ``return_std``."""
        return self._moments(self._raw(X), self.n_estimators_, return_std)

    def staged_predict(
        self, X: ArrayLike, return_std: bool = False
    ) -> Iterator[Array | tuple[Array, Array]]:
        """Yield ``predict(X, return_std)`` after each round."""
        stages = enumerate(self._staged_raw(X), 1)
        return (self._moments(z, t, return_std) for t, z in stages)

    def _boost(self, folds: Folds, weight: Array) -> None:
        stopping, reason = EarlyStopping(self.n_iter_no_change), StopReason.MAX_ROUNDS
        C = min(float(self.learning_rate), 1.0)  # 1 takes a leaf's mean all the way
        rounds, losses = [], []
        self._shifts: list[float] = []

        def record() -> bool:
            shift, held_loss = folds.calibration()
            self._shifts.append(shift)
            z = self._calibrated(folds.z.mean(axis=0), -1)
            losses.append(np.average(normal.value(z, folds.y), weights=weight))
            return bool(stopping.patience) and stopping.ends_with(held_loss)

        record()
        with self._progress() as advance:
            for _ in range(self.n_estimators):
                trees, v = folds.grow(self._shifts[-1])
                if np.abs(v).max() < NEGLIGIBLE:
                    reason = StopReason.STALLED
                    break
                folds.z += C * v
                rounds.append(tuple(trees))
                advance()
                if record():
                    reason = StopReason.EARLY_STOPPING
                    break
        steps = np.full(len(rounds), C / len(folds.z))  # this averages the folds
        self._keep([[0], [0]], rounds, steps, np.array(losses), stopping, reason)

    def _calibrated(self, z: Array, t: int) -> Array:
        """The (μ, log σ) that the trees' sum z stands for after round t."""
        return np.array([z[0], np.maximum(z[1] + self._shifts[t], np.log(SD_FLOOR))])

    def _moments(
        self, z: Array, t: int, return_std: bool
    ) -> Array | tuple[Array, Array]:
        mu, rho = self._calibrated(z, t)
        mean, sd = self._units.restore(mu), np.exp(rho) * self._units.sd
        return (mean, sd * self._units.size) if return_std else mean

    def _in_units_of_y(self, losses: Array) -> Array:
        return losses + (np.log(self._units.sd) + np.log(self._units.size))
