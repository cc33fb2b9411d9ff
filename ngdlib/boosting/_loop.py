"""The one loop behind gradient, Newton and natural-gradient boosting."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.blas import dnrm2  # a length whose squares cannot overflow

from ngdlib._checks import Array, require_count, vector
from ngdlib.boosting._run import Run, StopReason, spread
from ngdlib.boosting._tree import Tree, TreeGrower
from ngdlib.boosting.curvatures import Curvature
from ngdlib.boosting.steps import StepRule, constant
from ngdlib.losses import Loss

# A relative difference smaller than this may be rounding.
_ROUNDING = 1e-12


def boost(
    X: ArrayLike,
    y: ArrayLike,
    loss: Loss,
    curvature: Curvature,
    step: float | StepRule,
    n_rounds: int,
    *,
    start: ArrayLike = 0.0,
    callback: Callable[[tuple[Tree, ...], float], bool | None] | None = None,
    **tree_options: Any,
) -> Run:
    """Repeat z ← z + C·v, where v is −G/(H + λ) on each leaf of a new tree.

    It takes up to ``n_rounds`` rounds on the table ``X`` and the labels ``y``. G sums
    the gradient of ``loss``, H sums ``curvature``, and C comes from ``step``.
    ``start`` is one number or one per row. A loss with k parameters needs k rows of
    it, such as ``[[mu], [log_sigma]]``, and gets k trees a round. After each round
    ``callback(trees, C)`` may return True to end the run. The ``tree_options``, such as
    ``max_depth`` and ``sample_weight``, go to :class:`TreeGrower`.

    >>> from ngdlib.boosting import curvatures
    >>> from ngdlib.losses import squared
    >>> run = boost([[0], [1]], [0, 8], squared, curvatures.unit, 0.5, n_rounds=3)
    >>> run.losses, run.predict([[1]])
    (array([32. ,  8. ,  2. ,  0.5]), array([7.]))
    """
    if not callable(curvature):
        raise TypeError(
            f"curvature must be a function such as curvatures.unit; got {curvature!r}"
        )
    require_count("n_rounds", n_rounds, least=0)
    rule = step if callable(step) else constant(step)
    grower = TreeGrower(X, **tree_options)
    weight, root_weight = grower.sample_weight, np.sqrt(grower.sample_weight)
    y = vector("y", y, len(weight), "row of X")
    z = spread(start, len(y))

    def total(z: Array) -> float:
        if not np.isfinite(z).all():
            return np.inf
        values = loss.value(z, y)
        if values.shape != y.shape:
            raise ValueError(f"start has shape {np.shape(start)}: too many parameters")
        summed = float((weight * values).sum())
        return summed if math.isfinite(summed) else np.inf

    def along(z: Array, v: Array, now: float) -> Callable[[float], float]:
        return cache(lambda C: total(z + C * v) if C else now)

    # Overflow is an outcome that the run reports, so NumPy need not warn of it.
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        losses, forest, records = [total(z)], [], []
        if losses[0] == np.inf:
            raise ValueError("the loss overflows at start: rescale y or sample_weight")
        reason = StopReason.MAX_ROUNDS
        for _ in range(n_rounds):
            g = _like(z, "gradient", loss.gradient(z, y))
            h = _like(z, "curvature", curvature(loss, z, y))
            if not (np.isfinite(g).all() and np.isfinite(h).all()):
                reason = StopReason.DIVERGED
                break
            rows = -1, len(y)  # one for each parameter, which gets a tree of its own
            trees, _, v, projected = grower._grow(g.reshape(rows), h.reshape(rows))
            v = v.reshape(z.shape)
            norms = dnrm2((root_weight * g).ravel()), dnrm2(projected)
            if norms[1] <= _ROUNDING * norms[0]:
                reason = StopReason.STALLED if g.any() else StopReason.CONVERGED
                break
            if not np.isfinite(v).all():
                reason = StopReason.ZERO_CURVATURE
                break
            loss_after = along(z, v, losses[-1])
            C = float(rule(loss_after, v.copy()))
            if C == 0 or loss_after(C) == np.inf:
                reason = StopReason.DIVERGED if C else StopReason.NO_DECREASE
                break
            z = z + C * v
            losses.append(loss_after(C))
            forest.append(trees)
            records.append((C, *norms))
            if callback is not None and callback(trees, C):
                reason = StopReason.EARLY_STOPPING
                break

    if losses[-1] - losses[0] > _ROUNDING * abs(losses[0]):
        reason = StopReason.DIVERGED
    taken, *norms_by_round = np.reshape(records, (-1, 3)).T
    return Run(
        start=np.array(start, dtype=np.float64),
        trees=tuple(forest),
        steps=taken,
        losses=np.array(losses),
        gradient_norms=norms_by_round[0],
        projected_norms=norms_by_round[1],
        stop_reason=reason,
    )


def _like(z: Array, name: str, values: ArrayLike) -> Array:
    array = np.asarray(values).astype(np.float64, casting="same_kind", copy=False)
    if array.shape != z.shape:
        raise ValueError(f"{name} has shape {array.shape}, but z has {z.shape}")
    return array
