"""Boosted trees that predict a number."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from ngdlib._checks import Array
from ngdlib.estimators._inputs import CheckedScore, numeric_target
from ngdlib.estimators.boosted._guarded import GuardedBooster
from ngdlib.estimators.boosted._units import Units
from ngdlib.losses import squared


class BoostingRegressor(CheckedScore, RegressorMixin, GuardedBooster):
    """Boosted trees for the squared loss ½(z − y)².

    It starts at the mean of y. A leaf is the sum of its rows' residuals, divided by
    their number plus λ.

    It has the parameters and defaults of :class:`BoostingClassifier`, and that class's
    ``n_estimators_``, ``stop_reason_`` and ``feature_importances_``. Here h = 1, so
    ``method`` makes no difference and ``min_child_weight`` counts rows, by weight.

    Attributes
    ----------
    train_loss_ : ndarray
        Half the mean squared error, at the start and after each round kept.
    validation_loss_ : ndarray
        The same on the held-out rows. It is empty without early stopping.

    Examples
    --------
    >>> model = BoostingRegressor().fit([[1], [2], [3], [np.nan]], [5, 5, 5, 9])
    >>> model.predict([[2], [np.nan]]).round(1)
    array([5., 9.])
    """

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
        self._units = Units.of(y, weight)
        y = self._units.standardise(y)
        self._boost(X, y, weight, groups, squared, start=0.0)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The predicted mean of each row of ``X``."""
        z = self._raw(X)
        return self._units.restore(z)

    def staged_predict(self, X: ArrayLike) -> Iterator[Array]:
        """Yield what ``predict`` would return for ``X`` after each round."""
        return (self._units.restore(z) for z in self._staged_raw(X))

    def _in_units_of_y(self, losses: Array) -> Array:
        with np.errstate(over="ignore"):  # y can be representable when y² is not
            return (np.sqrt(losses) * self._units.sd * self._units.size) ** 2
