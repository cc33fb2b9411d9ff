"""Boosted trees that predict a class."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import ClassifierMixin

from ngdlib._checks import Array
from ngdlib.estimators._inputs import CheckedScore, many_classes
from ngdlib.estimators.boosted._guarded import GuardedBooster
from ngdlib.losses import cross_entropy, softmax


class BoostingClassifier(CheckedScore, ClassifierMixin, GuardedBooster):
    """Boosted trees for two classes or more, under cross-entropy.

    Two classes take one tree a round, for the logit. K classes, up to 200, take a tree
    each, for the logits of a softmax. A leaf is −G/(H + λ), where G sums its rows'
    p − y and H their curvatures h. NaN in X is a missing value.

    Parameters
    ----------
    method : {"newton", "gradient"}, default="newton"
        "newton" is LightGBM's h = p(1 − p), times K/(K − 1) for K > 2. "gradient" is
        h = 1, which makes smaller leaf values and so learns more slowly.
    n_estimators : int, default=100
        The most rounds to take.
    learning_rate : float, default=0.1
        The multiple of its trees that a round adds, halved until the loss falls.
    max_depth : int, default=3
        The most splits from root to leaf, up to 12.
    min_samples_leaf : int, default=1
        The fewest rows in a leaf, whatever their weights.
    min_child_weight : float, default=0.001
        The least H in a leaf.
    reg_lambda : float, default=1.0
        The λ in each leaf's value and each split's gain. It shrinks the values.
    max_bins : int, default=255
        The most bins for a feature, from 2 to 255.
    n_iter_no_change : int or None, default=None
        Stop after this many rounds without a new lowest validation loss, and keep
        the rounds up to the lowest. None trains on every row and does not stop early.
    validation_fraction : float, default=0.2
        The share of rows, or of groups, held out for early stopping.
    random_state : int, RandomState or None, default=None
        Chooses those rows. Nothing else is random.
    verbose : int, default=0
        Show a progress bar unless it is 0.

    Attributes
    ----------
    classes_ : ndarray of shape (K,)
        The labels, in order.
    n_estimators_ : int
        The number of rounds kept.
    stop_reason_ : ngdlib.boosting.StopReason
        Why the fit ended, such as "max_rounds" or "early_stopping".
    train_loss_ : ndarray
        The mean loss at the start and after each round kept.
    validation_loss_ : ndarray
        The same on the held-out rows. It is empty without early stopping.
    feature_importances_ : ndarray
        Each column's share of the gain of all the splits.

    Examples
    --------
    >>> X, y = [[1], [2], [3], [4], [5]], ["ant", "ant", "bee", "cat", "cat"]
    >>> BoostingClassifier().fit(X, y).predict([[0], [3], [9]]).tolist()
    ['ant', 'bee', 'cat']
    """

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit the trees to the table ``X`` and the labels ``y``.

        A ``sample_weight`` of 2 counts a row twice. ``groups`` labels each row, say by
        customer, and early stopping holds out whole groups. By default a row's copies
        are a group, unless they look like an experiment's replicates.
        """
        X, y, weight, groups = self._training_rows(X, y, sample_weight, groups)
        self.classes_, y = many_classes(y)
        logs = np.log([weight[y == k].sum() for k in range(len(self.classes_))])
        if len(logs) == 2:
            self._boost(X, y, weight, groups, cross_entropy, logs[1] - logs[0])
        else:
            log_shares = logs[:, None] - np.log(weight.sum())
            self._boost(X, y, weight, groups, _QuickSoftmax(), log_shares)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """The logit of ``classes_[1]`` for ``X``, or for K > 2 a column for each."""
        return self._raw(X).T

    def predict_proba(self, X: ArrayLike) -> Array:
        """The probabilities of ``X``, with a column for each of ``classes_``."""
        return _probabilities(self._raw(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest label of each row of ``X``."""
        return self._labels(self._raw(X))

    def staged_decision_function(self, X: ArrayLike) -> Iterator[Array]:
        """Yield what ``decision_function`` would return for ``X`` after each round."""
        return map(np.transpose, self._staged_raw(X))

    def staged_predict_proba(self, X: ArrayLike) -> Iterator[Array]:
        """Yield what ``predict_proba`` would return for ``X`` after each round."""
        return map(_probabilities, self._staged_raw(X))

    def staged_predict(self, X: ArrayLike) -> Iterator[NDArray[Any]]:
        """Yield what ``predict`` would return for ``X`` after each round."""
        return map(self._labels, self._staged_raw(X))

    def _labels(self, z: Array) -> NDArray[Any]:
        return self.classes_[_probabilities(z).argmax(axis=1)]


class _QuickSoftmax:
    """The plain formulas, which make a fit on a few hundred rows a quarter shorter.

    They check nothing, and round a tiny 1 − p to 0, which a fit can afford.
    """

    beta, hessian = softmax.beta, softmax.hessian
    _z: Array | None = None

    def value(self, z: Any, y: Any) -> Array:
        z = z - z.max(axis=0)
        return np.log(np.exp(z).sum(axis=0)) - z[y.astype(int), np.arange(len(y))]

    def gradient(self, z: Any, y: Any) -> Array:
        return self._p_at(z) - (np.arange(len(z))[:, None] == y)

    def fisher(self, z: Any, y: Any) -> Array:
        p = self._p_at(z)
        return p * (1 - p)

    def _p_at(self, z: Array) -> Array:
        if z is not self._z:  # a round asks for g and for h at the same z
            self._z, self._p = z, _softmax(z)
        return self._p


def _softmax(z: Array) -> Array:
    odds = np.exp(z - z.max(axis=0))  # SciPy's takes twice as long on a small table
    return odds / odds.sum(axis=0)


def _probabilities(z: Array) -> Array:
    if z.ndim == 1:
        return np.column_stack([expit(-z), expit(z)])
    return _softmax(z).T
