"""One sample's loss l(z, y) at the raw prediction z, and its derivatives in z.

Both halves of the book take their losses from here. Every method works entry by
entry. ``y`` has the shape of ``z`` or of its last axes, so one set of labels can
score many sets of predictions. The Normal loss has two predictions for each sample,
which it takes along the first axis: ``mu, log_sigma = z``.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from ngdlib._checks import Array, finite_array, require_binary

__all__ = ["Loss", "cross_entropy", "normal", "squared"]


class Loss(Protocol):
    """What the book needs to know about a loss."""

    beta: float
    """The least upper bound on the second derivative."""

    def value(self, z: ArrayLike, y: ArrayLike) -> Array:
        """The loss l(z, y)."""

    def gradient(self, z: ArrayLike, y: ArrayLike) -> Array:
        """Its first derivative in z, called g."""

    def hessian(self, z: ArrayLike, y: ArrayLike) -> Array:
        """Its second derivative in z, called h."""

    def fisher(self, z: ArrayLike, y: ArrayLike) -> Array:
        """The mean of g² when the label is drawn from the model that z describes."""


class _Squared:
    """l = ½(z − y)², with g = z − y and h = 1.

    >>> squared.value([3.0, 1.0], [1.0, 1.0])
    array([2., 0.])
    """

    beta = 1.0

    def value(self, z: Array, y: Array) -> Array:
        return 0.5 * (z - y) ** 2

    def gradient(self, z: Array, y: Array) -> Array:
        return z - y

    def hessian(self, z: Array, y: Array) -> Array:
        return np.ones_like(z)

    fisher = hessian  # h does not involve y, so it is its own mean


class _CrossEntropy:
    """l = log(1 + eᶻ) − yz for y in {0, 1}, with g = σ(z) − y and h = σ(z)σ(−z).

    Label 1 is label 0 with z mirrored. Computing it that way never subtracts two
    nearly equal numbers, so a tiny loss or gradient keeps all its digits.

    >>> cross_entropy.gradient([0.0, 50.0], [1, 1])
    array([-5.00000000e-01, -1.92874985e-22])
    """

    beta = 0.25

    def value(self, z: Array, y: Array) -> Array:
        return np.maximum((1 - 2 * y) * z, 0) + np.log1p(np.exp(-np.abs(z)))

    def gradient(self, z: Array, y: Array) -> Array:
        mirror = 1 - 2 * y
        return mirror * expit(mirror * z)

    def hessian(self, z: Array, y: Array) -> Array:
        odds = np.exp(-np.abs(z))  # of the less likely label
        return odds / (1 + odds) ** 2

    fisher = hessian


class _Normal:
    """l = log σ + ½r² + ½ log 2π, with z = (μ, log σ) and r = (y − μ)/σ.

    The gradient is (−r/σ, 1 − r²). The Fisher matrix is diag(1/σ², 2), and ``fisher``
    returns that diagonal. ``hessian`` returns the whole 2 × 2 matrix, in the first
    two axes, because it is not diagonal.

    >>> normal.gradient([0.0, 0.0], 3.0), normal.fisher([0.0, 0.0], 3.0)
    (array([-3., -8.]), array([1., 2.]))
    """

    beta = np.inf

    def value(self, z: Array, y: Array) -> Array:
        r, _ = _standardised(z, y)
        return z[1] + 0.5 * r**2 + 0.5 * np.log(2 * np.pi)

    def gradient(self, z: Array, y: Array) -> Array:
        r, per_sigma = _standardised(z, y)
        return np.array([-r * per_sigma, 1 - r**2])

    def hessian(self, z: Array, y: Array) -> Array:
        r, per_sigma = _standardised(z, y)
        mixed = 2 * r * per_sigma
        return np.array([[np.exp(-2 * z[1]), mixed], [mixed, 2 * r**2]])

    def fisher(self, z: Array, y: Array) -> Array:
        return np.array([np.exp(-2 * z[1]), np.full(z[1].shape, 2.0)])


def _standardised(z: Array, y: Array) -> tuple[Array, Array]:
    """Return (y − μ)/σ and 1/σ."""
    per_sigma = np.exp(-z[1])
    return (y - z[0]) * per_sigma, per_sigma


class _Checked:
    """A loss that checks its input. The boosting estimators use the bare formulas."""

    def __init__(self, formulas: Any) -> None:
        self._formulas, self.beta = formulas, formulas.beta

    def value(self, z: ArrayLike, y: ArrayLike) -> Array:
        return self._formulas.value(*self._check(z, y))

    def gradient(self, z: ArrayLike, y: ArrayLike) -> Array:
        return self._formulas.gradient(*self._check(z, y))

    def hessian(self, z: ArrayLike, y: ArrayLike) -> Array:
        return self._formulas.hessian(*self._check(z, y))

    def fisher(self, z: ArrayLike, y: ArrayLike) -> Array:
        return self._formulas.fisher(*self._check(z, y))

    def _check(self, z: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        z, y = finite_array("z", z), finite_array("y", y)
        two_rows = isinstance(self._formulas, _Normal)
        if two_rows and z.shape[:1] != (2,):
            raise ValueError(f"z has shape {z.shape}, but needs two rows: μ and log σ")
        # NumPy would broadcast a column against a row and return an n × n table.
        if y.ndim and (shape := z.shape[two_rows:])[-y.ndim :] != y.shape:
            raise ValueError(
                f"z has shape {shape}, which does not end in y's {y.shape}"
            )
        if isinstance(self._formulas, _CrossEntropy):
            require_binary(y)
        return z, y


squared: Loss = _Checked(_Squared())
"""½(z − y)², for regression (chapter 8)."""
cross_entropy: Loss = _Checked(_CrossEntropy())
"""log(1 + eᶻ) − yz, for a logit z and a label 0 or 1 (chapter 1)."""
normal: Loss = _Checked(_Normal())
"""The Normal's negative log-likelihood at z = (μ, log σ) (chapter 12)."""
